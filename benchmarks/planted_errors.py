"""Plants errors in 1% of a treebank's words, and counts how many `check` lists among the first 4% of all words."""

import argparse
import random
import tempfile
import time
from pathlib import Path

from morph_allen.corpus import conllu
from morph_allen.corpus.sentence import FEATS, LEMMA, UPOS
from morph_allen.experiments.checking import doubts_in


def planted(sentences: list) -> dict[str, list[int]]:
    """Returns the lines of the errors. Half are another word's tags, and half a slip of the finger in the lemma."""
    chance, words = random.Random(0), [(sentence, row) for sentence in sentences for row in sentence.words]
    errors = {"tags": [], "lemmas": []}
    for number, (sentence, row) in enumerate(chance.sample(words, len(words) // 100)):
        if number % 2:
            others = (chance.choice(words)[1] for _ in words)
            other = next(own for own in others if (own[UPOS], sorted(own[FEATS])) != (row[UPOS], sorted(row[FEATS])))
            row[UPOS : FEATS + 1] = other[UPOS : FEATS + 1]
        elif len(row[LEMMA]) > 2 and chance.random() < 0.5:
            row[LEMMA] = row[LEMMA][:-1]
        else:
            row[LEMMA] += row[LEMMA][-1]
        errors["tags" if number % 2 else "lemmas"].append(sentence.line_of(row))
    return errors


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank")
    treebank = list(conllu.read(parser.parse_args().treebank))
    lines, start = planted(treebank), time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        conllu.write(treebank, path := Path(folder, "planted.conllu"))
        first = {doubt.line for doubt in doubts_in(path, seed=1)[: sum(len(own.words) for own in treebank) // 25]}
    for kind, own in lines.items():
        print(f"{kind}: {len(first.intersection(own))} of {len(own)} found")
    print(f"{time.process_time() - start:.0f} s of processor time")
