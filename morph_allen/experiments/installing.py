"""Trains a model on a treebank of the UD release, and keeps it in the cache under the treebank's name."""

import math
import random
import shutil
import sys
import tempfile
from itertools import accumulate
from pathlib import Path
from typing import Any

from more_itertools import chunked

from morph_allen.archive.members import ARCHIVE_NAME, UNFINISHED
from morph_allen.corpus import conllu
from morph_allen.corpus.ud_catalogue import UD_RELEASE, UdTreebank
from morph_allen.experiments.catalogue import LICENCE_NAME, Remote
from morph_allen.experiments.fetching import fetch, print_licence
from morph_allen.files.paths import cache_folder

# On two cores, `default` learns from so many words within a quarter of an hour.
MOST_WORDS = 100_000
_MOST_DEV_WORDS = 10_000
_SECONDS_FOR_10_000_WORDS, _GROWTH = 75, 0.8
# Sentences are drawn in runs, so that the splitter sees how one follows another.
_SENTENCES_IN_A_RUN = 50


def minutes_to_train(treebank: UdTreebank) -> int:
    """An estimate for `default`."""
    return math.ceil(_SECONDS_FOR_10_000_WORDS * (min(treebank.train_words, MOST_WORDS) / 10_000) ** _GROWTH / 60)


def install(treebank: UdTreebank, **options: Any) -> None:
    """`options` are those of a training job. An earlier model stays until the new one is whole."""
    from morph_allen.training.job import Job

    remote = Remote(treebank.name, treebank.repository, "ud", f"r{UD_RELEASE}")
    source = fetch(remote)
    print_licence(remote, source)
    with tempfile.TemporaryDirectory(dir=cache_folder(), prefix=".install") as scratch:
        train, dev = (
            _sampled(source / remote.file_name(split), Path(scratch), most)
            for split, most in (("train", MOST_WORDS), ("dev", _MOST_DEV_WORDS))
        )
        assert train
        folder = treebank.model_folder
        try:
            Job(train, folder, dev, force=True, **options).run()
        except BaseException:
            shutil.rmtree(folder / UNFINISHED if (folder / ARCHIVE_NAME).exists() else folder, ignore_errors=True)
            raise
    if (source / LICENCE_NAME).exists():
        shutil.copyfile(source / LICENCE_NAME, folder / LICENCE_NAME)


def _sampled(path: Path, folder: Path, most_words: int) -> Path | None:
    """The file itself or, if it is too large, a sample from all over it, since treebanks are sorted by genre."""
    if not path.exists():
        return None
    sizes = [sum(len(own.words) for own in run) for run in chunked(conllu.read(path), _SENTENCES_IN_A_RUN)]
    if sum(sizes) <= most_words:
        return path
    order = random.Random(0).sample(range(len(sizes)), len(sizes))
    totals = accumulate(sizes[number] for number in order)
    kept = {number for number, total in zip(order, totals, strict=True) if total <= most_words} or {order[0]}
    runs = enumerate(chunked(conllu.read(path), _SENTENCES_IN_A_RUN))
    conllu.write((own for number, run in runs if number in kept for own in run), folder / path.name)
    print(f"{path.name}: using {sum(sizes[number] for number in kept):,} of its {sum(sizes):,} words.", file=sys.stderr)
    return folder / path.name
