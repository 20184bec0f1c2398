"""Runs any of AllenNLP's own TokenEmbedders."""

import torch
from allennlp.common import Lazy
from allennlp.data import Instance, Token, TokenIndexer, Vocabulary
from allennlp.data.batch import Batch
from allennlp.data.fields import TextField
from allennlp.modules import TokenEmbedder
from allennlp.modules.text_field_embedders import BasicTextFieldEmbedder
from allennlp.nn import util

from morph_allen.archive.manifest import Manifest
from morph_allen.modules.assets import is_loading
from morph_allen.modules.token_embedders.embedder import SentenceEmbedder


@TokenEmbedder.register("indexed")
class IndexedEmbedder(SentenceEmbedder):
    """Pairs a TokenIndexer with a TokenEmbedder. The indexer's vocabulary comes from the training forms."""

    def __init__(
        self, vocab: Vocabulary, serialization_dir: str, indexer: TokenIndexer, embedder: Lazy[TokenEmbedder]
    ) -> None:
        super().__init__()
        self._vocab, self._indexers = vocab, {"tokens": indexer}
        if not is_loading(serialization_dir):
            forms = [form for lexicon in Manifest.read(serialization_dir).lexicons for form in lexicon.form_counts()]
            vocab.extend_from_instances([self._instance(forms)])
        self._embedder = BasicTextFieldEmbedder({"tokens": embedder.construct(vocab=vocab)})

    def get_output_dim(self) -> int:
        return self._embedder.get_output_dim()

    def forward(self, sentences: list[list[str]]) -> torch.Tensor:
        batch = Batch(list(map(self._instance, sentences)))
        batch.index_instances(self._vocab)
        device = next(self.parameters(), torch.empty(0)).device
        # shape: (num_sentences, sentence_length, dim)
        vectors = self._embedder(util.move_to_device(batch.as_tensor_dict()["words"], device))
        return torch.cat([row[: len(forms)] for row, forms in zip(vectors, sentences, strict=True)])

    def _instance(self, forms: list[str]) -> Instance:
        return Instance({"words": TextField(list(map(Token, forms)), self._indexers)})
