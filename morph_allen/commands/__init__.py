"""The `morph-allen` command. Each verb is a module with `add_arguments` and `run`, imported only when it is used."""

import argparse
import atexit
import gc
import os
import sys
from importlib import import_module

from morph_allen.errors import reported

VERBS = {
    "install": "make a model for a language, from its UD treebank",
    "train": "train a model on a treebank",
    "annotate": "give each word its lemma and features",
    "score": "compare predicted CoNLL-U with gold",
    "check": "list the words of a treebank whose annotation is most likely wrong",
    "pair": "rank treebanks as donors for another",
    "fetch": "download a SIGMORPHON 2019 or UD treebank",
    "sweep": "train and score recipes x treebanks x seeds",
    "serve": "serve a model as a JSON API and a demo page",
}


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object) -> None:  # type: ignore[override]
        from importlib.metadata import version

        print(f"morph-allen {version('morph-allen')}")
        parser.exit()


def main(argv: list[str] | None = None) -> None:
    argv = sys.argv[1:] if argv is None else argv
    # numpy multiplies nothing large here, and starting its threads would delay every command.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Sentences are many small lists without cycles, which the collector would otherwise keep visiting.
    gc.set_threshold(200_000, 20, 20)
    # Its last pass, over every module, would be an eighth of the time that one sentence takes.
    atexit.register(gc.freeze)
    parser = argparse.ArgumentParser("morph-allen", description="Lemmas and morphological features from a treebank.")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    verbs = parser.add_subparsers(required=True, metavar="COMMAND")
    own_parsers = {verb: verbs.add_parser(verb, help=summary, description=summary) for verb, summary in VERBS.items()}
    with reported():
        if not argv or argv[0] not in VERBS:
            parser.parse_args(argv or ["--help"])
        module = import_module(f"{__name__}.{argv[0]}")
        module.add_arguments(own_parsers[argv[0]])
        module.run(own_parsers[argv[0]].parse_intermixed_args(argv[1:]))
