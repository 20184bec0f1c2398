"""The treebanks of one UD release, and the names by which users know them and their installed models."""

import csv
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from morph_allen.files.paths import cache_folder

UD_RELEASE = "2.17"
RENAMED_IN_UD = {"cs_pdt": "cs_pdtc", "fr_spoken": "fr_rhapsodie", "kmr_mg": "kmr_kurmanji", "pl_sz": "pl_pdb"}


class UdTreebank(NamedTuple):
    """`is_usual` marks the one treebank that its language's name stands for."""

    name: str
    repository: str
    train_words: int
    is_usual: bool

    @property
    def code(self) -> str:
        return self.name.partition("_")[0]

    @property
    def language(self) -> str:
        return self.repository.removeprefix("UD_").partition("-")[0].replace("_", " ")

    @property
    def model_folder(self) -> Path:
        return cache_folder() / "models" / self.name


@cache
def ud_treebanks() -> dict[str, UdTreebank]:
    """Those with their text and 1,000 training words or more."""
    with Path(__file__).with_name("ud_treebanks.tsv").open(encoding="utf-8") as file:
        _, *rows = csv.reader(file, delimiter="\t")
    return {name: UdTreebank(name, repository, int(words), bool(usual)) for name, repository, words, usual in rows}


@cache
def treebanks_by_name() -> dict[str, UdTreebank]:
    """By their own names, their earlier ones, and their language's code and English name, all in lower case."""
    names = ud_treebanks() | {old: ud_treebanks()[new] for old, new in RENAMED_IN_UD.items() if new in ud_treebanks()}
    for treebank in filter(attrgetter("is_usual"), ud_treebanks().values()):
        names |= dict.fromkeys((treebank.code, _key(treebank.language)), treebank)
    return names


def treebank_named(name: str) -> UdTreebank | None:
    return treebanks_by_name().get(_key(name))


def _key(name: str) -> str:
    return name.lower().replace(" ", "_").replace("-", "_")
