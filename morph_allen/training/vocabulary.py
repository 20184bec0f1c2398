"""AllenNLP's Vocabulary for a treebank. It decides which words have ids, and serves any `indexed` embedder."""

import tarfile
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.data import Instance, Token, TokenIndexer, Vocabulary
from allennlp.data.fields import TextField
from allennlp.data.token_indexers import SingleIdTokenIndexer

from morph_allen.morphology.casing import Casing
from morph_allen.morphology.forms import clipped
from morph_allen.training.data import Sources, TrainingData, folds

_WORDS = "tokens"


def vocabulary_of(data: TrainingData, config: dict[str, Any], model_config: dict[str, Any]) -> Vocabulary:
    """Counts the training forms, never those of the dev set."""
    indexers = {str(number): TokenIndexer.from_params(own) for number, own in enumerate(_indexers_in(model_config))}
    if indexers and config.get("type") == "empty":
        raise ConfigurationError("an 'indexed' embedder needs a vocabulary. Leave out the type 'empty'.")
    if not any(getattr(indexer, "namespace", None) == _WORDS for indexer in indexers.values()):
        indexers[_WORDS] = SingleIdTokenIndexer(_WORDS)
    counted = {getattr(indexer, "namespace", getattr(indexer, "_namespace", _WORDS)) for indexer in indexers.values()}
    for option in ("min_count", "max_vocab_size"):
        if isinstance(config.get(option), dict) and (others := set(config[option]) - counted):
            raise ConfigurationError(
                f"'{option}' names {sorted(others)}, but the vocabulary counts only {sorted(counted)}."
            )
    instances = (Instance({"words": TextField(list(map(Token, clipped(e.forms))), indexers)}) for e in data.examples)
    with tempfile.TemporaryDirectory() as folder:
        if Path(config.get("directory", "")).is_file():  # As `allennlp build-vocab` writes it.
            with tarfile.open(config["directory"]) as archive:
                archive.extractall(folder, filter="data")
            inner = Path(folder, "vocabulary")
            config = config | {"directory": str(inner) if inner.is_dir() else folder}
        return Vocabulary.from_params(Params(dict(config), "vocabulary."), instances=instances)


def known_words(vocabulary: Vocabulary, config: dict[str, Any]) -> Callable[[str], bool]:
    """Whether a word in lower case is in the vocabulary, in any case. Unless the config sets limits, all are."""
    if set(config) <= {"type"}:
        return bool
    tokens = list(vocabulary.get_token_to_index_vocabulary(_WORDS))
    return {word for dotted_i in (False, True) for word in Casing(dotted_i).lower_all(tokens)}.__contains__


def make_vocab_from_params(
    original: Callable[..., Vocabulary], params: Params, serialization_dir: str, print_statistics: bool = False
) -> Vocabulary:
    """The hook behind `allennlp build-vocab`, and the first step of distributed training."""
    if params.get("type", None) != "treebank":
        return original(params, serialization_dir, print_statistics)
    config = params.duplicate().as_dict(quiet=True)
    vocabulary = vocabulary_of(
        TrainingData.read(Sources.popped_from(params), folds(config["model"])),
        config.get("vocabulary", {}),
        config["model"],
    )
    vocabulary.save_to_files(str(Path(serialization_dir, "vocabulary")))
    return vocabulary


def _indexers_in(config: Any) -> Iterator[Params]:
    if isinstance(config, dict):
        if config.get("type") == "indexed" and (indexer := config.get("indexer")) is not None:
            yield Params({"type": indexer} if isinstance(indexer, str) else indexer).duplicate()
        for inner in config.values():
            yield from _indexers_in(inner)
