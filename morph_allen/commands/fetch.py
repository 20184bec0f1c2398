"""`morph-allen fetch`: downloads a treebank, and prints its folder."""

import argparse
import shlex
import shutil
import sys
from pathlib import Path

from morph_allen.experiments.catalogue import Remote
from morph_allen.experiments.fetching import fetch, print_licence
from morph_allen.files.digests import digest_of_file
from morph_allen.files.ledger import Ledger


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("name", metavar="NAME", help="a short name such as tr_imst")
    add("--ud", action="store_true", help="the current UD release, in place of SIGMORPHON 2019's UniMorph version")
    add("--repository", metavar="UD_NAME", help="the UD repository of a treebank outside the shared task")
    add("-o", "--out", metavar="FOLDER", help="also copy the files here")
    add("--force", action="store_true", help="download again, and replace files that have been changed")


def run(args: argparse.Namespace) -> None:
    remote = Remote.named(args.name, "ud" if args.ud or args.repository else "um", args.repository)
    folder = fetch(remote, args.force)
    print_licence(remote, folder)
    if args.out:
        _copy(sorted(folder.glob("*.conllu")), Path(args.out), args.force)
        folder = Path(args.out)
    train, dev = (folder / remote.file_name(split) for split in ("train", "dev"))
    if train.exists():
        command = [
            "morph-allen",
            "train",
            str(train),
            *(["--dev", str(dev)] * dev.exists()),
            "-o",
            f"runs/{remote.name}",
        ]
        print(f"Next:\n  {shlex.join(command)}", file=sys.stderr)
    else:
        print(f"{remote.name} has no training file.", file=sys.stderr)
    print(folder)


def _copy(sources: list[Path], folder: Path, force: bool) -> None:
    ledger = Ledger(folder)
    changed = [path for path in sources if not _is_same(path, folder / path.name)]
    if not force:
        for path in changed:
            ledger.refuse_foreign(folder / path.name)
    for path in changed:
        with ledger.replacing(folder / path.name) as partial:
            shutil.copyfile(path, partial)
    ledger.tidy()


def _is_same(source: Path, target: Path) -> bool:
    return target.is_file() and digest_of_file(source) == digest_of_file(target)
