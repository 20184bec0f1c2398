"""Options that several verbs share."""

import argparse
from importlib import import_module

from morph_allen.devices import DEVICES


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


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", choices=DEVICES, help="by default, a GPU where one works and is of use")


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a run folder, its model.tar.gz, or an installed language")
    parser.add_argument("--lexicon", metavar="TSV", help="your own entries: form, bundle and lemma, with tabs between")
    parser.add_argument("--treebank", metavar="NAME", help="whose conventions to follow, if trained on several")
    add_device(parser)
    add_include_package(parser)
