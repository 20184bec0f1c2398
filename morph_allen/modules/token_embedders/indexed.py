"""Runs any of AllenNLP's own TokenEmbedders."""

import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import Instance, Token, TokenIndexer, Vocabulary
from allennlp.data.batch import Batch
from allennlp.data.fields import TextField
from allennlp.data.token_indexers import PretrainedTransformerIndexer
from allennlp.modules import TokenEmbedder
from allennlp.modules.text_field_embedders import BasicTextFieldEmbedder
from allennlp.nn import util

from morph_allen.modules.token_embedders.embedder import SentenceEmbedder


@TokenEmbedder.register("indexed")
class IndexedEmbedder(SentenceEmbedder):
    """Pairs a TokenIndexer with a TokenEmbedder. The config's `vocabulary` counts the training forms for it."""

    def __init__(self, vocab: Vocabulary, indexer: TokenIndexer, embedder: Lazy[TokenEmbedder]) -> None:
        super().__init__()
        self._vocab, self._indexers = vocab, {"tokens": indexer}
        self._embedder = BasicTextFieldEmbedder({"tokens": embedder.construct(vocab=vocab)})
        words = ["some", "unfamiliar", "words"]
        try:
            with torch.no_grad():
                if isinstance(indexer, PretrainedTransformerIndexer):
                    raise ValueError("it would take each word for a single subword")
                if self([words]).shape != (len(words), self.get_output_dim()):
                    raise ValueError("the shapes differ")
        except Exception as error:  # Each pair that does not fit fails in its own way.
            raise ConfigurationError(
                f"this 'indexer' and embedder do not give one vector for each word ({error!r:.150}). They must be "
                "of one kind, and take whole words: for a transformer, that is 'pretrained_transformer_mismatched'."
            ) from error

    def get_output_dim(self) -> int:
        return self._embedder.get_output_dim()

    def forward(self, sentences: list[list[str]]) -> torch.Tensor:
        batch = Batch(list(map(self._instance, sentences)))
        batch.index_instances(self._vocab)
        device = next(self.parameters(), torch.empty(0)).device
        for module in self.modules():
            if hasattr(module, "reset_states"):  # ELMo would remember the batch before.
                module.reset_states()
        # shape: (num_sentences, sentence_length, dim)
        vectors = self._embedder(util.move_to_device(batch.as_tensor_dict()["words"], device))
        return torch.cat([row[: len(forms)] for row, forms in zip(vectors, sentences, strict=True)])

    def _instance(self, forms: list[str]) -> Instance:
        return Instance({"words": TextField(list(map(Token, forms)), self._indexers)})
