"""Trains `default` on a treebank with every second word blanked, and on every second sentence, and scores both."""

import argparse
from pathlib import Path

from morph_allen.corpus import conllu
from morph_allen.corpus.sentence import BLANK, FEATS, LEMMA
from morph_allen.experiments.runs import Experiment, find_treebanks, results_of
from morph_allen.experiments.table import results_table

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("treebank")
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("-o", "--out", type=Path, default=Path("runs/gaps"))
    args = parser.parse_args()
    splits = find_treebanks(args.folder, [args.treebank])[args.treebank]
    sentences = list(conllu.read(splits["train"]))
    conllu.write(sentences[::2], args.out / "half-the-sentences.conllu")
    for row in [row for sentence in sentences for row in sentence.words][1::2]:
        row[LEMMA : FEATS + 1] = [BLANK] * 4
    conllu.write(sentences, args.out / "half-the-words.conllu")
    experiments = [
        Experiment("default", path.stem, seed, splits | {"train": str(path)}, str(args.out / f"{path.stem}-{seed}"), {})
        for path in sorted(args.out.glob("half-*.conllu"))
        for seed in range(1, args.seeds + 1)
    ]
    print(results_table(results_of(experiments, None, 2)))
