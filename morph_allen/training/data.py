"""Reads a run's treebanks, and decides what is trained on and what is held out."""

import random
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any

from allennlp.common import FromParams, Params
from allennlp.data import DatasetReader

from morph_allen.corpus.sentence import Sentence
from morph_allen.dataset_readers.conllu_reader import sentence_of
from morph_allen.decoding.settings import SearchSettings
from morph_allen.errors import InputError
from morph_allen.morphology.folding import Folding, alphabet_of
from morph_allen.morphology.inventory import Inventory
from morph_allen.morphology.lexicon import Lexicon
from morph_allen.morphology.schemes import UNIMORPH, Scheme, recognise
from morph_allen.morphology.treebank import Example, Treebank

_HELD_OUT_SHARE = 0.1
_MOST_HELD_OUT = 1000


@dataclass(frozen=True)
class Sources(FromParams):
    """The top-level keys of a config that say what is read.

    `max_words` caps each treebank. `language` chooses the rules for raw text, in a model with no splitter.
    `text_paths` are labelled by the model at `teacher_path`, or by the stage `teacher`, up to `max_text_words`.
    `data_checksums` is filled in by `allennlp train`, for the record.
    """

    dataset_reader: DatasetReader
    train_data_path: str
    validation_data_path: str | None = None
    donor_data_paths: list[str] | None = None
    dictionary_paths: list[str] | None = None
    text_paths: list[str] | None = None
    teacher_path: str | None = None
    max_text_words: int = 300_000
    max_words: int | None = None
    max_donor_words: int | None = None
    underscore_is_lemma: bool = False
    language: str | None = None
    data_checksums: list[str] | None = None

    @classmethod
    def popped_from(cls, params: Params) -> "Sources":
        own = {key.name: params.pop(key.name, keep_as_dict=True) for key in fields(cls) if key.name in params}
        return cls.from_params(Params(own))


@dataclass(frozen=True)
class TrainingData:
    """`treebanks` has the target first, then the donors. Where `dev_is_held_out`, the target is without `dev`.

    `renewed` makes the target's examples anew, where they are to differ from pass to pass.
    """

    scheme: Scheme
    treebanks: list[Treebank]
    dev: Treebank | None
    dev_is_held_out: bool
    renewed: Callable[[random.Random], list[Example]] | None = None

    @classmethod
    def read(cls, sources: Sources, fold: bool) -> "TrainingData":
        reader, dev_path = sources.dataset_reader, sources.validation_data_path
        paths = [sources.train_data_path, *(sources.donor_data_paths or [])]
        caps = [sources.max_words, *[sources.max_donor_words or sources.max_words] * len(paths[1:])]
        sentences = [first_words(reader, path, cap) for path, cap in zip(paths, caps, strict=True)]
        if dev_path:
            paths, sentences = [*paths, dev_path], [*sentences, first_words(reader, dev_path, None)]
        schemes = list(map(recognise, sentences, paths))
        scheme = schemes[0] or UNIMORPH
        for path, other in zip(paths, schemes, strict=True):
            if other and other is not scheme:
                raise InputError(f"{path}: its tags are {other.title}, but those of {paths[0]} are {scheme.title}.")
        indices = [*range(len(caps)), 0]
        treebanks = [
            Treebank.of(path, own, scheme, index, sources.underscore_is_lemma)
            for path, own, index in zip(paths, sentences, indices, strict=False)
        ]
        if fold:
            forms = Counter(
                form for own in treebanks[: len(caps)] for example in own.examples for form in example.forms
            )
            folding = Folding(alphabet_of(forms))
            treebanks = [treebank.folded(folding) for treebank in treebanks]
        if dev_path:
            return cls(scheme, treebanks[:-1], treebanks[-1], False)
        target, *donors = treebanks
        positions = random.Random(0).sample(range(len(target.examples)), len(target.examples))
        count = min(_MOST_HELD_OUT, max(1, int(_HELD_OUT_SHARE * len(positions))), len(positions) - 1)
        held_out, kept = target.part(sorted(positions[:count])), target.part(sorted(positions[count:]))
        return cls(scheme, [kept, *donors], held_out if count else None, bool(count))

    @property
    def examples(self) -> list[Example]:
        return [example for treebank in self.treebanks for example in treebank.examples]

    @property
    def held_out(self) -> list[Example]:
        return self.dev.examples if self.dev and self.dev_is_held_out else []

    def inventory(self, trains_on_held_out: bool, is_known: Callable[[str], bool]) -> Inventory:
        target, *donors = self.treebanks
        if trains_on_held_out:
            target = replace(target, examples=target.examples + self.held_out)
        return Inventory.of([target, *donors], self.scheme, self.held_out, is_known)

    def lexicons(self, inventory: Inventory, with_held_out: bool) -> list[Lexicon]:
        """A teacher's guesses are no part of any."""
        examples = [example for treebank in self.treebanks if not treebank.is_guessed for example in treebank.examples]
        examples += self.held_out if with_held_out else []
        return [Lexicon.of(inventory, examples, index) for index in range(len(self.treebanks))]

    def announce(self, trains_on_held_out: bool) -> None:
        lines = [f"Tags: {self.scheme.title}", *(treebank.summary() for treebank in self.treebanks)]
        if self.held_out:
            later = " They join the last part of training." if trains_on_held_out else ""
            lines.append(f"No dev file: holding out {len(self.held_out):,} sentences for dev scores.{later}")
        else:
            lines.append(self.dev.summary() if self.dev else "No dev file, and too few sentences to hold any out.")
        print(*lines, sep="\n", file=sys.stderr)


def folds(model_config: dict[str, Any]) -> bool:
    return (model_config.get("search") or {}).get("fold", SearchSettings.fold)


def first_words(reader: DatasetReader, path: str, max_words: int | None) -> list[Sentence]:
    sentences: list[Sentence] = []
    words = 0
    for sentence in map(sentence_of, reader.read(path)):
        words += len(sentence.words)
        if max_words and words > max_words and sentences:
            print(f"{path}: this recipe reads only the first {max_words:,} words.", file=sys.stderr)
            break
        sentences.append(sentence)
    return sentences
