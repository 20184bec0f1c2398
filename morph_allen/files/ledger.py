"""A folder's record of what we wrote there, and from what. A file's name alone is no proof that it is ours."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from morph_allen.errors import InputError
from morph_allen.files.digests import digest_of, digest_of_file
from morph_allen.files.paths import PathLike
from morph_allen.files.writing import replacing

LEDGER_NAME = ".morph-allen.jsonl"


class Entry(NamedTuple):
    """`content` is the file's digest. `made_from` stands for all that it depends on, and `origin` for its source."""

    name: str
    content: str
    made_from: str = ""
    origin: str = ""


class Ledger:
    """An entry is added just before its file appears, so that a kill at any moment leaves no file unexplained."""

    def __init__(self, folder: PathLike) -> None:
        self._folder = Path(folder)
        self._path = self._folder / LEDGER_NAME
        self._entries = self._read()

    def files(self) -> list[Path]:
        """The files that are still as we wrote them."""
        return [path for path in map(self._folder.joinpath, self._entries) if self.entry_for(path)]

    def entry_for(self, path: Path) -> Entry | None:
        """`None` unless the file is still as we wrote it."""
        entries = self._entries.get(self._name(path))
        if not entries or not path.is_file() or path.is_symlink():
            return None
        content = digest_of_file(path)
        return next((entry for entry in reversed(entries) if entry.content == content), None)

    def is_fresh(self, path: Path, made_from: str) -> bool:
        entry = self.entry_for(path)
        return entry is not None and entry.made_from == made_from

    def refuse_foreign(self, path: Path) -> None:
        if os.path.lexists(path) and not self.entry_for(path):
            raise InputError(
                f"{path}: morph-allen did not write this, or it has been changed since. "
                "Choose another folder, or use --force to replace it."
            )

    @contextmanager
    def replacing(self, path: Path, made_from: str = "", origin: str = "") -> Iterator[Path]:
        """Yields a path to write to. The file then appears whole, and on record."""
        with replacing(path) as partial:
            yield partial
            self._add(Entry(self._name(path), digest_of_file(partial), made_from, origin))

    def take_all(self, source: Path, force: bool, paths: Iterable[Path] | None = None, last: str = "") -> None:
        """Copies a folder's files here, or only `paths`, as one set that takes the place of our earlier files."""
        paths = sorted(
            (path for path in paths or source.rglob("*") if path.is_file()), key=lambda path: path.name == last
        )
        targets = {path: self._folder / path.relative_to(source) for path in paths}
        contents = {path: digest_of_file(path) for path in paths}
        for path, target in targets.items():
            if not (force or (target.is_file() and digest_of_file(target) == contents[path])):
                self.refuse_foreign(target)
        outdated = set(self.files()) - set(targets.values())
        whole = digest_of({self._name(targets[path]): content for path, content in contents.items()})
        for path, target in targets.items():
            with self.replacing(target, made_from=whole) as partial:
                shutil.copyfile(path, partial)
        for path in outdated:
            path.unlink()
        self.tidy()

    def is_whole(self) -> bool:
        """Whether all the files of the set that `take_all` brought are there, unchanged."""
        entries = list(filter(None, map(self.entry_for, self.files())))
        return {entry.made_from for entry in entries} == {digest_of({e.name: e.content for e in entries})}

    def tidy(self) -> None:
        """Keeps each file's latest entry, so that the record stays small."""
        on_disk = self._read()
        if any(len(entries) > 1 for entries in on_disk.values()):
            self._entries = on_disk
            current = [
                entries[0] if len(entries) == 1 else self.entry_for(self._folder / name)
                for name, entries in on_disk.items()
            ]
            with replacing(self._path) as partial:
                partial.write_text("".join(map(_line, filter(None, current))))

    def _name(self, path: Path) -> str:
        return path.relative_to(self._folder).as_posix()

    def _add(self, entry: Entry) -> None:
        with self._path.open("a") as file:
            file.write(_line(entry))
        self._entries.setdefault(entry.name, []).append(entry)

    def _read(self) -> dict[str, list[Entry]]:
        entries: dict[str, list[Entry]] = {}
        for line in self._path.read_bytes().splitlines() if self._path.is_file() else []:
            with suppress(ValueError, TypeError):  # A line that was cut short proves nothing.
                entry = Entry(**json.loads(line))
                if not Path(entry.name).is_absolute() and ".." not in Path(entry.name).parts:
                    entries.setdefault(entry.name, []).append(entry)
        return entries


def _line(entry: Entry) -> str:
    return json.dumps(entry._asdict()) + "\n"
