"""Where annotated files go: all into one output, or each into a file of its own in a folder."""

import os
import sys
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path

from morph_allen.annotating.formats import format_of
from morph_allen.annotating.formats.interface import Source
from morph_allen.annotating.inputs import Input, distinct_sources
from morph_allen.annotating.pipeline import Output, Pipeline
from morph_allen.annotating.progress import FileProgress
from morph_allen.errors import InputError, describe
from morph_allen.files.digests import digest_of, digest_of_file
from morph_allen.files.ledger import Ledger
from morph_allen.files.paths import STANDARD_STREAM
from morph_allen.files.writing import refuse_inputs, writing


@dataclass
class Destination:
    """`resources` are the model's archive and the lexicon. `settings` is whatever else decides the analyses."""

    pipeline: Pipeline
    progress: FileProgress
    out: str
    resources: list[Path]
    settings: list[str | None]
    force: bool = False

    def write(self, inputs: list[Input], may_be_several: bool) -> None:
        failed = self._write_each(inputs) if self._is_folder(may_be_several) else self._write_together(inputs)
        if failed:
            raise InputError(f"{failed} of {len(inputs)} files could not be annotated.")

    def _is_folder(self, may_be_several: bool) -> bool:
        out = Path(self.out)
        several_into_bare_name = may_be_several and not out.suffix and not out.exists()
        is_named_so = self.out.endswith(("/", os.sep))
        return self.out != STANDARD_STREAM and (out.is_dir() or is_named_so or several_into_bare_name)

    def _write_together(self, inputs: list[Input]) -> int:
        """An output file is written only if every input is good, since it would otherwise look complete."""
        sources, pipeline = distinct_sources(inputs), self.pipeline
        if len(sources) > 1 and pipeline.options.output_format == "xml" and any(map(pipeline.is_rewritten, sources)):
            raise InputError("several XML files cannot be written as one. Use -o FOLDER/.")
        is_in_place = len(sources) == 1 and self.out != STANDARD_STREAM and pipeline.keeps_all(sources[0])
        refuse_inputs([self.out], [*self.resources, *([] if is_in_place else [own.path for own in sources])])
        failed, output = 0, Output(pipeline, self.out != STANDARD_STREAM)
        with writing(self.out) as file:
            for source in sources:
                try:
                    self.progress.write(output.of(source), file)
                except (InputError, FileNotFoundError, IsADirectoryError, PermissionError) as error:
                    failed += _report(error, len(sources))
            file.write(output.closing)
            if failed and self.out != STANDARD_STREAM:
                raise InputError(f"{self.out} was not written. With -o FOLDER/, each good file gets its own output.")
        return failed

    def _write_each(self, inputs: list[Input]) -> int:
        from importlib.metadata import version

        targets, ledger = self._targets(inputs), Ledger(self.out)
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

    def _write_one(self, own: Input, target: Path, ledger: Ledger, setup: str) -> bool:
        """Returns whether there was anything to do."""
        source = own.path
        # A pipe can be read only once, so what came from one is never taken to be fresh.
        is_file = source != STANDARD_STREAM and os.path.isfile(source)
        content = digest_of_file(source) if is_file else os.urandom(8).hex()
        made_from, place = digest_of(setup, content, format_of(source)), digest_of(os.path.realpath(source))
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
            output = Output(self.pipeline, is_file=True)
            self.progress.write(output.of(Source(source, own.name)), file)
            file.write(output.closing)
        return True

    def _targets(self, inputs: list[Input]) -> dict[Input, Path]:
        targets = {own: Path(self.out, f"{own.place}{self.pipeline.writer.suffix}") for own in inputs}
        counts = Counter(targets.values())
        for source, target in targets.items():
            if counts[target] > 1:
                raise InputError(
                    f"{source.path}: another input would be written to {target} too. Rename one, or run them apart."
                )
        refuse_inputs(targets.values(), [*self.resources, *(own.path for own in inputs)])
        return targets


def _report(error: Exception, num_files: int) -> int:
    if num_files == 1:
        raise error
    print(describe(error), file=sys.stderr)
    return 1
