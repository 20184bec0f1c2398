"""The CoNLL-U DatasetReader."""

from collections.abc import Iterable
from typing import Any

from allennlp.data import DataLoader, DatasetReader, Instance
from allennlp.data.data_loaders import SimpleDataLoader
from overrides import overrides

from morph_allen.corpus.sentence import Sentence
from morph_allen.corpus.word_table import read_treebank
from morph_allen.dataset_readers.fields import instance_of
from morph_allen.errors import InputError


@DatasetReader.register("conllu")
class ConlluReader(DatasetReader):
    """Yields one instance a sentence, with every line kept. It also reads a table of form, lemma and tag.

    Every process of a distributed run reads the whole file. The training loader shares out the batches.
    """

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(manual_distributed_sharding=True, **kwargs)

    @overrides(check_signature=False)
    def _read(self, file_path: str) -> Iterable[Instance]:
        return map(self.text_to_instance, read_treebank(file_path))

    @overrides(check_signature=False)
    def text_to_instance(self, sentence: Sentence) -> Instance:
        return instance_of(sentences=sentence)


@DataLoader.register("evaluation", constructor="from_file")
class EvaluationLoader(SimpleDataLoader):
    """Batches a file that is to be scored, and refuses one with nothing to score."""

    @classmethod
    def from_file(cls, reader: DatasetReader, data_path: str, batch_size: int = 1024) -> "EvaluationLoader":
        instances = [instance for instance in reader.read(data_path) if any(map(len, instance.fields.values()))]
        if not instances:
            raise InputError(f"{data_path}:1: the file has no sentences, so there is nothing to score.")
        return cls(instances, batch_size)


def sentence_of(instance: Instance) -> Sentence:
    return instance["sentences"].words
