"""Instances that AllenNLP's own loaders and samplers accept."""

from collections.abc import Iterable
from typing import Any

from allennlp.data import DatasetReader, Field, Instance

from morph_allen.corpus.sentence import Sentence
from morph_allen.morphology.treebank import Example


class WordsField(Field):
    """A sentence that reaches the model as strings, which turns each distinct form of a batch into ids once.

    Its length is the number of words, which is what samplers sort by.
    """

    __slots__ = ["words"]

    def __init__(self, words: Sentence | Example) -> None:
        self.words = words

    def __len__(self) -> int:
        return len(self.words.forms)

    def get_padding_lengths(self) -> dict[str, int]:
        return {}

    def as_tensor(self, padding_lengths: dict[str, int]) -> Sentence | Example:
        return self.words

    def batch_tensors(self, tensor_list: list[Any]) -> list[Any]:
        return tensor_list

    def empty_field(self) -> "WordsField":
        return WordsField(Example([], [], []))

    def human_readable_repr(self) -> list[str]:
        return self.words.forms


def instance_of(**fields: Sentence | Example) -> Instance:
    """The names are those of the model's arguments: `examples` to learn from, and `sentences` to analyse."""
    return Instance({name: WordsField(words) for name, words in fields.items()})


class PreparedReader(DatasetReader):
    """Hands a loader the instances that training has prepared, whatever path it asks for."""

    def __init__(self, instances: list[Instance], is_shared_out: bool = True) -> None:
        super().__init__(manual_distributed_sharding=not is_shared_out)
        self._instances = instances

    def _read(self, file_path: str) -> Iterable[Instance]:
        return self._instances
