"""Where annotated files go: all into one output, or each into a file of its own in a folder."""

import os
import re
import sys
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path

from morph_allen.annotating.pipeline import Pipeline
from morph_allen.annotating.progress import FileProgress
from morph_allen.errors import InputError, describe
from morph_allen.files.digests import digest_of, digest_of_file
from morph_allen.files.ledger import Ledger
from morph_allen.files.paths import STANDARD_STREAM, as_text, stem
from morph_allen.files.writing import refuse_inputs, writing

_SUFFIXES = {"conllu": ".conllu", "jsonl": ".jsonl", "table": ".txt"}


@dataclass
class Destination:
    """`resources` are the model's archive and the lexicon. `settings` is whatever else decides the analyses."""

    pipeline: Pipeline
    progress: FileProgress
    out: str
    resources: list[Path]
    settings: list[str | None]
    force: bool = False

    def write(self, sources: list[str]) -> None:
        failed = self._write_each(sources) if self._is_folder(sources) else self._write_together(sources)
        if failed:
            raise InputError(f"{failed} of {len(sources)} files could not be annotated.")

    def _is_folder(self, sources: list[str]) -> bool:
        out = Path(self.out)
        several_into_bare_name = len(sources) > 1 and not out.suffix and not out.exists()
        is_named_so = self.out.endswith(("/", os.sep))
        return self.out != STANDARD_STREAM and (out.is_dir() or is_named_so or several_into_bare_name)

    def _write_together(self, sources: list[str]) -> int:
        """An output file is written only if every input is good, since it would otherwise look complete."""
        is_in_place = len(sources) == 1 and self.out != STANDARD_STREAM
        refuse_inputs([self.out], [*self.resources, *([] if is_in_place else sources)])
        failed = 0
        with writing(self.out) as file:
            for source, document in zip(sources, _distinct_names(sources), strict=True):
                try:
                    self.progress.write(self.pipeline(source, document), file)
                except (InputError, FileNotFoundError, IsADirectoryError, PermissionError) as error:
                    failed += _report(error, len(sources))
            if failed and self.out != STANDARD_STREAM:
                raise InputError(f"{self.out} was not written. With -o FOLDER/, each good file gets its own output.")
        return failed

    def _write_each(self, sources: list[str]) -> int:
        from importlib.metadata import version

        targets, ledger = self._targets(sources), Ledger(self.out)
        contents = [digest_of_file(path) if path.is_file() else os.urandom(8).hex() for path in self.resources]
        setup = digest_of(version("morph-allen"), contents, self.settings, asdict(self.pipeline.options))
        failed = skipped = 0
        for source, target in targets.items():
            try:
                skipped += not self._write_one(source, target, ledger, setup)
            except (InputError, OSError) as error:
                failed += _report(error, len(targets))
        ledger.tidy()
        if skipped:
            print(f"Skipped {skipped} of {len(targets)} files, whose output was already finished.", file=sys.stderr)
        return failed

    def _write_one(self, source: str, target: Path, ledger: Ledger, setup: str) -> bool:
        """Returns whether there was anything to do."""
        # A pipe can be read only once, so what came from one is never taken to be fresh.
        is_file = source != STANDARD_STREAM and os.path.isfile(source)
        content = digest_of_file(source) if is_file else os.urandom(8).hex()
        made_from, place = digest_of(setup, content), digest_of(os.path.realpath(source))
        if entry := ledger.entry_for(target):
            if entry.made_from == made_from:
                self.progress.skip()
                return False
            # The same input may have been edited, or moved, but hardly both.
            if not (self.force or {place, content} & set(entry.origin.split())):
                raise InputError(
                    f"{target}: holds the annotation of another file than {source}. "
                    "Choose another folder, or use --force to replace it."
                )
        elif not self.force:
            ledger.refuse_foreign(target)
        with (
            ledger.replacing(target, made_from, f"{place} {content}") as partial,
            partial.open("w", encoding="utf-8", newline="\n") as file,
        ):
            self.progress.write(self.pipeline(source, _document_name(source)), file)
        return True

    def _targets(self, sources: list[str]) -> dict[str, Path]:
        suffix = _SUFFIXES[self.pipeline.options.output_format]
        targets = {source: Path(self.out, _stem(source) + suffix) for source in sources}
        counts = Counter(targets.values())
        for source, target in targets.items():
            if counts[target] > 1:
                raise InputError(
                    f"{source}: another input would be written to {target} too. Rename one, or run them apart."
                )
        refuse_inputs(targets.values(), [*self.resources, *sources])
        return targets


def _stem(source: str) -> str:
    return "stdin" if source == STANDARD_STREAM else stem(source)


def _document_name(source: str) -> str:
    return re.sub(r"[\s/]", "", as_text(_stem(source)))


def _distinct_names(sources: list[str]) -> list[str]:
    """A name for each file, so that no two sentences of one output have the same id."""
    names: dict[str, None] = {}
    for number, name in enumerate(map(_document_name, sources), 1):
        while name in names:
            name = f"{name}-{number}"
        names[name] = None
    return list(names)


def _report(error: Exception, num_files: int) -> int:
    if num_files == 1:
        raise error
    print(describe(error), file=sys.stderr)
    return 1
