"""`morph-allen pair`: ranks treebanks as donors."""

import argparse
import os

from morph_allen.experiments.pairing import rank_donors


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("treebank", metavar="TREEBANK", help="the target's training file")
    parser.add_argument("candidates", nargs="+", metavar="CANDIDATE", help="the possible donors' files")


def run(args: argparse.Namespace) -> None:
    candidates = [path for path in args.candidates if not os.path.samefile(path, args.treebank)]
    ranked = rank_donors(args.treebank, candidates)
    for path, words, share in ranked:
        print(f"{path}\t{words} words in common\t{share:.2%}")
    if not ranked:
        print(f"No overlap: no candidate has a word in common with {args.treebank}. Train on it alone.")
