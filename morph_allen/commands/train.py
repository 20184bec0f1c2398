"""`morph-allen train`: builds a config and calls AllenNLP's trainer."""

import argparse

from morph_allen.commands.options import add_device, add_include_package, include_packages, positive
from morph_allen.errors import stop_cleanly_on_signals


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("train", metavar="TRAIN", help="the training file: CoNLL-U, or a table of form, lemma and tag")
    add("-o", "--out", required=True, metavar="RUN", help="the folder for the model")
    add("--dev", help="a dev file; without one, a part of TRAIN is held out")
    add(
        "--recipe", default="default", metavar="NAME|FILE", help="default, accurate, multi_team, cbnu, ..., or a config"
    )
    add(
        "--with",
        action="append",
        default=[],
        dest="donors",
        metavar="DONOR",
        help="a related treebank to learn from too",
    )
    add("--dictionary", action="append", default=[], metavar="TSV", help="forms with their lemmas, and perhaps tags")
    add("--text", action="extend", nargs="+", default=[], metavar="FILE", help="plain text, for the distilled recipe")
    add("--teacher", metavar="MODEL", help="the model that labels that text; by default, accurate is trained for it")
    add("--epochs", type=positive, metavar="N", help="train for at most this many epochs")
    add("--seed", type=int, metavar="N")
    add("--embeddings", action="append", default=[], metavar="PATH", help="ELMo, Polyglot, fastText or word2vec")
    add("--transformer", metavar="NAME", help="a Hugging Face name or a folder, for the accurate recipe")
    add("--language", metavar="CODE", help="for splitting raw text; by default, from a name such as tr_imst-ud-train")
    add("--processes", type=positive, default=1, metavar="N", help="train data-parallel, on N GPUs or N CPU processes")
    add(
        "--overrides",
        default="",
        metavar="JSON",
        help="changes to the config, such as '{\"trainer.optimizer.lr\": 0.002}'",
    )
    add("--force", action="store_true", help="replace a finished run, once the new one is complete")
    add_device(parser)
    add_include_package(parser)


def run(args: argparse.Namespace) -> None:
    from morph_allen.training.job import Job

    stop_cleanly_on_signals()
    include_packages(args.include_package)
    Job(**vars(args)).run()
