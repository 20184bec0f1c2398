"""`morph-allen fetch`: downloads a treebank, and prints its folder."""

import argparse
import shlex
import shutil
import sys
from pathlib import Path

from morph_allen.corpus import files
from morph_allen.experiments.fetching import LICENCE_NAME, Remote, fetch

_LICENCE_LINES = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("name", metavar="NAME", help="a short name such as tr_imst")
    add("--ud", action="store_true", help="the current UD release, in place of SIGMORPHON 2019's UniMorph version")
    add("--repository", metavar="UD_NAME", help="the UD repository of a treebank outside the shared task")
    add("-o", "--out", metavar="FOLDER", help="also copy the files here")


def run(args: argparse.Namespace) -> None:
    remote = Remote.named(args.name, "ud" if args.ud or args.repository else "um", args.repository)
    folder = fetch(remote)
    licence = folder / LICENCE_NAME
    if licence.exists():
        lines = [line for line in licence.read_text("utf-8", "replace").split("\n") if line.strip()]
        print(f"Licence ({licence}):", *lines[:_LICENCE_LINES], sep="\n  ", file=sys.stderr)
    else:
        print(
            f"No licence file was found. See https://github.com/UniversalDependencies/{remote.repository}.",
            file=sys.stderr,
        )
    if args.out:
        for path in folder.glob("*.conllu"):
            _copy(path, Path(args.out, path.name))
        folder = Path(args.out)
    train, dev = (folder / f"{remote.name}-{remote.scheme}-{split}.conllu" for split in ("train", "dev"))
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
    print(folder)


def _copy(source: Path, target: Path) -> None:
    if target.exists():
        print(f"{target} is already there, and is left as it is.", file=sys.stderr)
        return
    with files.replacing(target) as partial:
        shutil.copyfile(source, partial)
