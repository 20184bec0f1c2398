"""Reads a run's treebanks, and decides what is trained on and what is held out."""

import random
import sys
from dataclasses import dataclass

from allennlp.data import DatasetReader

from morph_allen.corpus.sentence import Sentence
from morph_allen.dataset_readers.conllu_reader import sentence_of
from morph_allen.errors import InputError
from morph_allen.morphology.inventory import Inventory
from morph_allen.morphology.lexicon import Lexicon
from morph_allen.morphology.schemes import UNIMORPH, Scheme, recognise
from morph_allen.morphology.treebank import Example, Treebank

_HELD_OUT_SHARE = 0.1
_MOST_HELD_OUT = 1000


@dataclass
class TrainingData:
    """`treebanks` has the whole target first, then the donors. `examples` leaves out what is `held_out` as `dev`."""

    scheme: Scheme
    treebanks: list[Treebank]
    examples: list[Example]
    dev: Treebank | None
    held_out: list[Example]

    @classmethod
    def read(
        cls,
        reader: DatasetReader,
        paths: list[str],
        dev_path: str | None,
        caps: list[int | None],
        underscore_is_lemma: bool,
    ) -> "TrainingData":
        """`paths` has the target first, and `caps` the most words to read from each."""
        sentences = {path: _first_words(reader, path, cap) for path, cap in zip(paths, caps, strict=True)}
        if dev_path:
            sentences.setdefault(dev_path, _first_words(reader, dev_path, None))
        schemes = {path: recognise(found, path) for path, found in sentences.items()}
        scheme = schemes[paths[0]] or UNIMORPH
        for path, other in schemes.items():
            if other and other is not scheme:
                raise InputError(f"{path}: its tags are {other.title}, but those of {paths[0]} are {scheme.title}.")
        treebanks = [Treebank.of(p, sentences[p], scheme, index, underscore_is_lemma) for index, p in enumerate(paths)]
        target, donated = treebanks[0], [example for donor in treebanks[1:] for example in donor.examples]
        if dev_path:
            dev = Treebank.of(dev_path, sentences[dev_path], scheme, 0, underscore_is_lemma)
            return cls(scheme, treebanks, target.examples + donated, dev, [])
        positions = random.Random(0).sample(range(len(target.examples)), len(target.examples))
        count = min(_MOST_HELD_OUT, max(1, int(_HELD_OUT_SHARE * len(positions))), len(positions) - 1)
        held_out, kept = target.part(sorted(positions[:count])), target.part(sorted(positions[count:]))
        return cls(scheme, treebanks, kept.examples + donated, held_out if count else None, held_out.examples)

    def lexicons(self, inventory: Inventory, with_held_out: bool) -> list[Lexicon]:
        examples = self.examples + self.held_out if with_held_out else self.examples
        return [Lexicon.of(inventory, examples, index) for index in range(len(self.treebanks))]

    def announce(self, held_out_returns: bool) -> None:
        lines = [f"Tags: {self.scheme.title}", *(treebank.summary() for treebank in self.treebanks)]
        if self.held_out:
            later = " They join the last third of training." if held_out_returns else ""
            lines.append(f"No dev file: holding out {len(self.held_out):,} sentences for dev scores.{later}")
        else:
            lines.append(self.dev.summary() if self.dev else "No dev file, and too few sentences to hold any out.")
        print(*lines, sep="\n", file=sys.stderr)


def _first_words(reader: DatasetReader, path: str, max_words: int | None) -> list[Sentence]:
    sentences: list[Sentence] = []
    words = 0
    for sentence in map(sentence_of, reader.read(path)):
        words += len(sentence.words)
        if max_words and words > max_words and sentences:
            print(f"{path}: this recipe reads only the first {max_words:,} words.", file=sys.stderr)
            break
        sentences.append(sentence)
    return sentences
