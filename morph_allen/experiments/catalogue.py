"""The treebanks that can be fetched by name, and where their files lie."""

import csv
import os
import re
from pathlib import Path
from typing import NamedTuple

from morph_allen.corpus.ud_catalogue import RENAMED_IN_UD, ud_treebanks
from morph_allen.errors import InputError, unknown_name

LICENCE_NAME = "LICENSE.txt"
CURRENT = "master"

_SERVER = "https://raw.githubusercontent.com"


class Remote(NamedTuple):
    """`scheme` is `um` for SIGMORPHON 2019's UniMorph conversion, and `ud` for UD itself."""

    name: str
    repository: str
    scheme: str
    revision: str = CURRENT

    @classmethod
    def named(cls, name: str, scheme: str, repository: str | None = None) -> "Remote":
        """A treebank that was not in the shared task comes from UD, whatever `scheme` says."""
        name, scheme = (name[:-3], name[-2:]) if name.endswith(("-um", "-ud")) else (name, scheme)
        if repository is None:
            known = {row[0]: row[1] for row in _sigmorphon_treebanks()}
            if scheme == "ud" or name not in known:
                known |= {treebank.name: treebank.repository for treebank in ud_treebanks().values()}
                name, scheme = RENAMED_IN_UD.get(name, name), "ud"
            if name not in known:
                raise unknown_name("treebank", name, known)
            repository = known[name]
        if not re.fullmatch(r"\w+ UD_[\w-]+", f"{name} {repository}"):
            raise InputError("expected a name such as tr_boun, and a repository such as UD_Turkish-BOUN.")
        return cls(name, repository, scheme)

    @property
    def can_change(self) -> bool:
        return self.scheme == "ud" and self.revision == CURRENT

    def file_name(self, split: str) -> str:
        return f"{self.name}-{self.scheme}-{split}.conllu"

    def url(self, file: str) -> str:
        server = os.environ.get("MORPH_ALLEN_MIRROR", _SERVER).rstrip("/")
        if self.scheme == "um" and file != LICENCE_NAME:
            return f"{server}/sigmorphon/2019/master/task2/{self.repository}/{file}"
        return f"{server}/UniversalDependencies/{self.repository}/{self.revision}/{file}"


def _sigmorphon_treebanks() -> list[list[str]]:
    with Path(__file__).with_name("sigmorphon_treebanks.tsv").open(encoding="utf-8") as file:
        return list(csv.reader(file, delimiter="\t"))
