"""Options that several verbs share."""

import argparse
import sys
from importlib import import_module
from types import SimpleNamespace
from typing import Any


def positive(text: str) -> int:
    if not text.isdigit() or not int(text):
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, found '{text}'")
    return int(text)


def add_include_package(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--include-package", action="append", default=[], metavar="NAME", help="import your own registered parts"
    )


def include_packages(names: list[str]) -> None:
    from morph_allen.errors import InputError

    for name in names:
        try:
            import_module("allennlp.common.util").import_module_and_submodules(name)
        except ModuleNotFoundError as error:
            raise InputError(f"--include-package {name}: {error}.") from None


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a run folder or its model.tar.gz")
    parser.add_argument("--lexicon", metavar="TSV", help="your own entries: form, bundle and lemma, with tabs between")
    parser.add_argument("--treebank", metavar="NAME", help="whose conventions to follow, if trained on several")
    add_include_package(parser)


def import_spacy_alone() -> None:
    """spaCy imports torch wherever it is installed, at a cost of seconds and 200 MB. Its tokenizer needs neither
    that nor its command line, which costs another 15 MB.

    This is for our own commands only: in a user's program it would cut spaCy off from torch for good.
    """
    if "torch" not in sys.modules:
        stand_ins: dict[str, Any] = {"torch": None, "spacy.cli.info": SimpleNamespace(info=None)}
        sys.modules.update(stand_ins)
        try:
            import_module("spacy")
        finally:
            for name in stand_ins:
                del sys.modules[name]
