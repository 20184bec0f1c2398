"""Trains the one Model as a splitter: its words are pieces of text, and its lemmas the words of a token."""

import random
from collections.abc import Callable
from dataclasses import replace

from allennlp.commands.train import TrainModel

from morph_allen.archive.manifest import Manifest
from morph_allen.corpus.sentence import Sentence
from morph_allen.dataset_readers.piece_examples import PieceExamples
from morph_allen.errors import InputError
from morph_allen.morphology.lexicon import Lexicon
from morph_allen.morphology.schemes import UNIMORPH, recognise
from morph_allen.morphology.treebank import Example, Treebank, count_words, treebank_name
from morph_allen.training.data import TrainingData, first_words
from morph_allen.training.further_data import taught_sentences
from morph_allen.training.treebank_training import TreebankTraining

_TAUGHT_FOR_EACH = 3
_MOST_TYPINGS = 3


@TrainModel.register("splitter")
class SplitterTraining(TreebankTraining):
    """Learns from every sentence of the training file. The model that it serves scores it on the dev file."""

    def _read(self, fold: bool) -> TrainingData:
        sources, path = self._sources, self._sources.train_data_path
        sentences = [
            own for own in first_words(sources.dataset_reader, path, sources.max_words) if "".join(own.forms).strip()
        ]
        if not sentences:
            raise InputError(f"{path}:1: the file has no sentences, so there is nothing to learn from.")
        self._pieces = PieceExamples(sentences, self._taught(sentences))
        examples = self._pieces.examples()
        renewed: Callable[[random.Random], list[Example]] = self._pieces.examples
        if distinct := self._settings.distinct_pieces:
            count = min(max(1, round(distinct / count_words(examples))), _MOST_TYPINGS)
            typings = [self._pieces.examples(random.Random(seed)) for seed in range(count)]
            examples, renewed = typings[0], lambda chance: chance.choice(typings)
        treebank = Treebank(treebank_name(path), path, [], examples, False, self._pieces.alphabet)
        return TrainingData(UNIMORPH, [treebank], None, False, renewed=renewed)

    def _taught(self, sentences: list[Sentence]) -> list[Sentence]:
        """A sample of the text that a teacher has split and tagged, if there is one."""
        sources = self._sources
        if not sources.text_paths:
            return []
        dev_path = sources.validation_data_path
        known = sentences + (first_words(sources.dataset_reader, dev_path, None) if dev_path else [])
        scheme = recognise(sentences, sources.train_data_path) or UNIMORPH
        taught = taught_sentences(sources, scheme, known, self._folder)
        return random.Random(0).sample(taught, min(len(taught), _TAUGHT_FOR_EACH * len(sentences)))

    def _announce(self, trains_on_held_out: bool) -> None:
        """The data is the same as the next stage's, which describes it."""

    def _manifest(self) -> Manifest:
        manifest = self.model.manifest
        return replace(manifest, lexicons=[Lexicon(manifest.inventory, {}, [])], splitter=self._pieces.facts.to_json())

    def _exported(self) -> dict[str, str | None]:
        if not (alphabets := super()._exported()):
            raise InputError(
                "a splitter must be exported to ONNX. Use parts that can be, or set stages.splitter to null."
            )
        return alphabets
