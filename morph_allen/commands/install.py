"""`morph-allen install`: makes a model for a language, or lists those that can be made."""

import argparse
import sys

from morph_allen import recipes
from morph_allen.archive.members import ARCHIVE_NAME
from morph_allen.commands.options import add_device
from morph_allen.corpus.ud_catalogue import UD_RELEASE, UdTreebank, treebank_named, treebanks_by_name, ud_treebanks
from morph_allen.errors import stop_cleanly_on_signals, unknown_name
from morph_allen.experiments.installing import MOST_WORDS, install, minutes_to_train


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("name", nargs="?", metavar="LANGUAGE|TREEBANK", help="such as fr, French or fr_sequoia; without it, a list")
    add("--recipe", metavar="NAME|FILE", help="default, unless another is named; this replaces an installed model")
    add("--force", action="store_true", help="train again, even if the model is installed")
    add_device(parser)


def run(args: argparse.Namespace) -> None:
    if args.name is None:
        print(_listing())
        return
    if (treebank := treebank_named(args.name)) is None:
        raise unknown_name("language or treebank", args.name.lower(), treebanks_by_name())
    if _is_installed(treebank) and not (args.force or args.recipe):
        print(f"{treebank.name} is already installed. --force trains it again.", file=sys.stderr)
    else:
        stop_cleanly_on_signals()
        recipe = args.recipe or "default"
        recipes.locate(recipe)
        print(_plan(treebank, recipe), file=sys.stderr)
        install(treebank, recipe=recipe, device=args.device)
    name = treebank.code if treebank.is_usual else treebank.name
    print(f"{treebank.language} is installed. In place of a model's path, write: {name}", file=sys.stderr)
    print(treebank.model_folder)


def _is_installed(treebank: UdTreebank) -> bool:
    return (treebank.model_folder / ARCHIVE_NAME).is_file()


def _plan(treebank: UdTreebank, recipe: str) -> str:
    words = f"{treebank.train_words:,} words"
    if treebank.train_words > MOST_WORDS:
        words = f"{MOST_WORDS:,} of its {words}"
    time = f"about {minutes_to_train(treebank)} min on two cores"
    time = f"That takes {time}." if recipe == "default" else f"The recipe default would take {time}."
    return f"Fetching {treebank.repository} from UD {UD_RELEASE}, to train on {words}. {time}"


def _listing() -> str:
    rows = [("language", "code", "treebank", "words", "minutes", "")] + [
        (
            own.language,
            own.code * own.is_usual,
            own.name,
            f"{own.train_words:,}",
            str(minutes_to_train(own)),
            "installed" * _is_installed(own),
        )
        for own in sorted(ud_treebanks().values(), key=lambda own: (own.language, not own.is_usual))
    ]
    return "\n".join("{:<28}{:<6}{:<22}{:>10}{:>9}  {}".format(*row).rstrip() for row in rows)
