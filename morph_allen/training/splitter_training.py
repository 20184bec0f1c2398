"""Trains the one Model as a splitter: its words are pieces of text, and its lemmas the words of a token."""

from dataclasses import replace

from allennlp.commands.train import TrainModel

from morph_allen.archive.manifest import Manifest
from morph_allen.dataset_readers.piece_examples import PieceExamples
from morph_allen.errors import InputError
from morph_allen.morphology.lexicon import Lexicon
from morph_allen.morphology.schemes import UNIMORPH
from morph_allen.morphology.treebank import Treebank, treebank_name
from morph_allen.training.data import TrainingData, first_words
from morph_allen.training.treebank_training import TreebankTraining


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
        self._pieces = PieceExamples(sentences)
        treebank = Treebank(treebank_name(path), path, [], self._pieces.examples(), False, self._pieces.alphabet)
        return TrainingData(UNIMORPH, [treebank], None, False, renewed=self._pieces.examples)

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
