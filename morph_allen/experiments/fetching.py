"""Downloads a treebank from its public repository into the cache."""

import http.client
import shutil
import string
import sys
import tempfile
import urllib.error
import urllib.request
from pathlib import Path

from tqdm import tqdm

from morph_allen.corpus import conllu
from morph_allen.corpus.ud_catalogue import ud_treebanks
from morph_allen.errors import InputError
from morph_allen.experiments.catalogue import LICENCE_NAME, Remote
from morph_allen.files.digests import digest_of
from morph_allen.files.ledger import Ledger
from morph_allen.files.paths import cache_folder

SPLITS = ("train", "dev", "test")

_TIMEOUT_SECONDS = 60
_LICENCE_LINES = 8
# UD cuts its largest training files into parts. Unless they are listed here, they are lettered from a.
_TRAINING_PARTS = {
    "UD_Czech-PDTC": "ct ca lt la mt ma va ft st wt0 wt1 wt2".split(),
    "UD_German-HDT": "a-1 a-2 b-1 b-2".split(),
}
_LEAST_LETTERED_PARTS = {"UD_Russian-SynTagRus": 3}


def fetch(remote: Remote, force: bool = False) -> Path:
    """The treebank's folder in the cache. Files appear there only when all have arrived whole."""
    source = digest_of(remote.url(remote.file_name("test")))[:8]
    folder = cache_folder() / "treebanks" / f"{remote.name}-{remote.scheme}-{source}"
    ledger = Ledger(folder)
    is_cached = ledger.is_whole()
    if is_cached and not (remote.can_change or force):
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".download") as scratch:
        try:
            _download_all(remote, Path(scratch))
        except InputError as error:
            if not is_cached:
                raise
            print(f"{error} Using the copy that was fetched earlier, which may be out of date.", file=sys.stderr)
            return folder
        ledger.take_all(Path(scratch), force)
    return folder


def print_licence(remote: Remote, folder: Path) -> None:
    licence = folder / LICENCE_NAME
    if licence.exists():
        lines = [line for line in licence.read_text("utf-8", "replace").split("\n") if line.strip()]
        print(f"Licence ({licence}):", *lines[:_LICENCE_LINES], sep="\n  ", file=sys.stderr)
    else:
        print(
            f"No licence file was found. See https://github.com/UniversalDependencies/{remote.repository}.",
            file=sys.stderr,
        )


def _download_all(remote: Remote, folder: Path) -> None:
    found = {split: _download_split(remote, split, folder) for split in SPLITS}
    # Many UD treebanks have no dev file, and some have only a test file.
    needed = {"train": found["dev"] or remote.name in ud_treebanks(), "test": not any(found.values())}
    for split in SPLITS:
        if not found[split] and (remote.scheme == "um" or needed.get(split)):
            raise _not_found(remote, split)
    _download(remote.url(LICENCE_NAME), folder / LICENCE_NAME)


def _download_split(remote: Remote, split: str, folder: Path) -> bool:
    target = folder / remote.file_name(split)
    if not _download(remote.url(target.name), target) and split == "train":
        _download_parts(remote, target)
    try:
        if target.exists() and not sum(len(sentence.words) for sentence in conllu.read(target)):
            raise InputError("it has no sentences.")
    except InputError as error:
        raise InputError(f"{remote.url(target.name)}: the download is not CoNLL-U: {error}") from None
    return target.exists()


def _download_parts(remote: Remote, target: Path) -> None:
    parts = _TRAINING_PARTS.get(remote.repository) or list(string.ascii_lowercase)
    least = len(_TRAINING_PARTS.get(remote.repository, [])) or _LEAST_LETTERED_PARTS.get(remote.repository, 2)
    urls = [remote.url(remote.file_name(f"train-{part}")) for part in parts]
    count = next((count for count, url in enumerate(urls) if not _download(url, target)), len(urls))
    has_hole = count + 1 < len(urls) and _download(urls[count + 1], target)
    if has_hole or 0 < count < least:
        raise _not_found(remote, f"train-{parts[count]}")


def _not_found(remote: Remote, split: str) -> InputError:
    url = remote.url(remote.file_name(split))
    return InputError(f"{url}: not found. If the repository was renamed, give it with --repository.")


def _download(url: str, target: Path) -> bool:
    """Appends the file to `target`. Returns whether it exists."""
    try:
        with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response, target.open("ab") as file:
            with tqdm.wrapattr(file, "write", total=response.length, desc=url.rpartition("/")[2]) as counted:
                shutil.copyfileobj(response, counted)
            if response.length:
                raise http.client.HTTPException(f"the connection closed with {response.length:,} bytes to go")
    except (OSError, http.client.HTTPException) as error:
        if isinstance(error, urllib.error.HTTPError) and error.code == 404:
            return False
        raise InputError(f"{url}: the download failed ({getattr(error, 'reason', error)}).") from None
    return True
