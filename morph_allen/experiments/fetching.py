"""Downloads a treebank from its public repository into the cache."""

import http.client
import os
import re
import shutil
import tempfile
import urllib.error
import urllib.request
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from morph_allen.corpus import conllu
from morph_allen.corpus.files import cache_folder
from morph_allen.errors import InputError, unknown_name

SPLITS = ("train", "dev", "test")
LICENCE_NAME = "LICENSE.txt"

_SERVER = "https://raw.githubusercontent.com"
_TIMEOUT_SECONDS = 60


class Remote(NamedTuple):
    """`scheme` is `um` for SIGMORPHON 2019's UniMorph conversion, and `ud` for the current UD release."""

    name: str
    repository: str
    scheme: str

    @classmethod
    def named(cls, name: str, scheme: str, repository: str | None = None) -> "Remote":
        name, scheme = (name[:-3], name[-2:]) if name.endswith(("-um", "-ud")) else (name, scheme)
        known = dict(line.split("\t") for line in Path(__file__).with_name("treebanks.tsv").read_text().splitlines())
        if not repository and name not in known:
            raise unknown_name("treebank", name, known)
        if not re.fullmatch(r"\w+ UD_[\w-]+", f"{name} {repository or known[name]}"):
            raise InputError("expected a name such as tr_boun, and a repository such as UD_Turkish-BOUN.")
        return cls(name, repository or known[name], scheme)

    def url(self, file: str) -> str:
        server = os.environ.get("MORPH_ALLEN_MIRROR", _SERVER).rstrip("/")
        if self.scheme == "um" and file != LICENCE_NAME:
            return f"{server}/sigmorphon/2019/master/task2/{self.repository}/{file}"
        return f"{server}/UniversalDependencies/{self.repository}/master/{file}"


def fetch(remote: Remote) -> Path:
    """The treebank's folder in the cache. It appears only when every file has arrived whole."""
    folder = cache_folder() / "treebanks" / f"{remote.name}-{remote.scheme}"
    if folder.is_dir():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".download") as scratch:
        partial = Path(scratch, "files")
        partial.mkdir()
        found = [_fetch_split(remote, split, partial) for split in SPLITS]
        # Many UD treebanks have no dev file, and some have only a test file.
        if not (all(found) if remote.scheme == "um" else any(found)):
            missing = f"{remote.name}-{remote.scheme}-{SPLITS[found.index(False)]}.conllu"
            raise InputError(
                f"{remote.url(missing)}: not found. If the repository was renamed, give it with --repository."
            )
        _download(remote.url(LICENCE_NAME), partial / LICENCE_NAME)
        shutil.move(partial, folder)
    return folder


def _fetch_split(remote: Remote, split: str, folder: Path) -> bool:
    stem = f"{remote.name}-{remote.scheme}-{split}"
    target = folder / f"{stem}.conllu"
    if not _download(remote.url(target.name), target):
        # UD cuts its largest training files into parts.
        for part in "abcdefghijklmnopqrstuvwxyz" if split == "train" else "":
            if not _download(remote.url(f"{stem}-{part}.conllu"), target):
                break
    try:
        if target.exists() and not sum(len(sentence.words) for sentence in conllu.read(target)):
            raise InputError("it has no sentences")
    except InputError as error:
        raise InputError(f"{remote.url(target.name)}: the download is not CoNLL-U: {error}") from None
    return target.exists()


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
        raise InputError(f"{url}: the download failed ({getattr(error, 'reason', error)}). Nothing was kept.") from None
    return True
