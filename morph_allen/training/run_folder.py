"""A run's folder: what may be written there, and how a finished run takes the place of an earlier one."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from morph_allen.archive.members import ARCHIVE_NAME, GRAPH_FOLDER, SPLITTER_FOLDER, UNFINISHED
from morph_allen.errors import InputError
from morph_allen.files.ledger import Ledger
from morph_allen.files.paths import PathLike
from morph_allen.modules.assets import ASSETS
from morph_allen.training.progress import CURVES_NAME
from morph_allen.training.trainer import CHECKPOINT_NAME

# Its name is ours alone, so it also proves that we made the folder.
_MARK = ".morph-allen-run"
_SCAFFOLDING = [
    CHECKPOINT_NAME,
    "*_state_e*.th",
    "metrics_epoch_*.json",
    ASSETS,
    GRAPH_FOLDER,
    SPLITTER_FOLDER,
    ".*",
    "tmp*",
]
_RESULTS = ["config.json", "meta.json", "morph.json", "metrics.json", "best.th", "vocabulary/*", "out.log", CURVES_NAME]


class RunFolder:
    """Training works in `work`, so that a failure cannot touch what the folder held."""

    def __init__(self, path: PathLike, force: bool = False) -> None:
        self.path, self._force = Path(path), force
        self.work = self.path / UNFINISHED

    def refuse_foreign(self) -> None:
        """Fails now if the results would replace a file that is not ours, not when training is over."""
        ledger = Ledger(self.path)
        for path in (path for pattern in (*_RESULTS, ARCHIVE_NAME) for path in self.path.glob(pattern)):
            if not path.name.startswith("."):
                ledger.refuse_foreign(path)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Holds the folder for this process. `work` is removed afterwards, unless it is to be gone on with."""
        existed = self.path.exists()
        if not self._force:
            if (self.path / ARCHIVE_NAME).exists():
                raise InputError(
                    f"{self.path}: holds a finished run. Choose another folder, or use --force to replace it."
                )
            self.refuse_foreign()
        if (
            self.work.exists()
            and not (self.work / _MARK).exists()
            and (self.work.is_file() or any(self.work.iterdir()))
        ):
            raise InputError(
                f"{self.work}: training needs this name for its own work. Move it, or choose another folder."
            )
        self.work.mkdir(parents=True, exist_ok=True)
        (self.work / _MARK).touch()
        lock = FileLock(self.work / ".lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise InputError(f"{self.path}: another process is training there.") from None
        is_done = False
        try:
            yield
            is_done = True
        finally:
            lock.release()  # Windows cannot delete a file that is held.
            if is_done or not has_progress(self.work):
                _remove_work(self.work)
            if not existed:
                with suppress(OSError):
                    self.path.rmdir()

    def move_in(self, finished: Path) -> None:
        """The archive goes last, since it is what marks a run as finished. The user's own files stay."""
        scaffolding = {path for pattern in _SCAFFOLDING for path in finished.glob(pattern)}
        results = [path for top in set(finished.iterdir()) - scaffolding for path in (top, *top.rglob("[!.]*"))]
        Ledger(self.path).take_all(finished, self._force, results, last=ARCHIVE_NAME)


def has_progress(folder: Path) -> bool:
    return any(any(folder.rglob(name)) for name in (CHECKPOINT_NAME, "training_state_e*.th", ARCHIVE_NAME))


def _remove_work(work: Path) -> None:
    """The mark goes last, so that what a kill leaves is still known to be ours."""
    for path in sorted(work.iterdir(), key=lambda path: path.name == _MARK):
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    work.rmdir()
