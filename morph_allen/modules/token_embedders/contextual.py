"""What the pretrained contextual embedders share."""

import sys

import torch
from tqdm import tqdm

from morph_allen.modules.token_embedders.embedder import SentenceEmbedder
from morph_allen.network.batching import chunks

_BATCH_WORDS = 600
_SENTENCES_FOR_STATISTICS = 500


class ContextualEmbedder(SentenceEmbedder):
    """Standardises each dimension by the training data. Frozen, it runs once for each training sentence."""

    def __init__(self, output_dim: int, trainable: bool = False) -> None:
        super().__init__()
        self._trainable = trainable
        self._prepared: dict[tuple[str, ...], torch.Tensor] = {}
        self._mean: torch.Tensor
        self._scale: torch.Tensor
        self.register_buffer("_mean", torch.zeros(output_dim))
        self.register_buffer("_scale", torch.ones(output_dim))

    def compute(self, sentences: list[list[str]]) -> torch.Tensor:
        """The pretrained model's vectors, of shape (num_words, dim)."""
        raise NotImplementedError

    def get_output_dim(self) -> int:
        return len(self._mean)

    def train(self, mode: bool = True) -> "ContextualEmbedder":
        return super().train(mode and self._trainable)

    def forward(self, sentences: list[list[str]]) -> torch.Tensor:
        keys = list(map(tuple, sentences))
        if self._prepared:
            # Training puts some sentences in small letters. Each is computed when it is first met.
            self._prepared |= self._computed([key for key in dict.fromkeys(keys) if key not in self._prepared])
            vectors = torch.cat([self._prepared[key] for key in keys]).to(self._mean)
        else:
            with torch.set_grad_enabled(self._trainable and torch.is_grad_enabled()):
                vectors = self.compute(sentences)
        return self.standardised(vectors)

    def standardised(self, vectors: torch.Tensor) -> torch.Tensor:
        return (vectors - self._mean) * self._scale

    def forget_prepared(self) -> None:
        self._prepared = {}

    @torch.no_grad()
    def prepare(self, sentences: list[list[str]]) -> None:
        self.eval()
        keys = list(dict.fromkeys(map(tuple, sentences)))
        sample = keys[:_SENTENCES_FOR_STATISTICS]
        wanted = sorted(sample if self._trainable else keys, key=lambda key: sum(map(len, key)))
        found: dict[tuple[str, ...], torch.Tensor] = {}
        interval = 0.2 if sys.stderr.isatty() else 30
        with tqdm(
            desc="embedding", total=sum(map(len, wanted)), unit=" words", leave=False, mininterval=interval
        ) as bar:
            for batch in chunks(wanted, _BATCH_WORDS):
                found |= self._computed(batch)
                bar.update(sum(map(len, batch)))
        deviation, mean = torch.std_mean(torch.cat([found[key] for key in sample]).float(), dim=0, correction=0)
        self._mean.copy_(mean)
        self._scale.copy_(1 / (deviation + 1e-3))
        self._prepared = {} if self._trainable else found

    @torch.no_grad()
    def _computed(self, keys: list[tuple[str, ...]]) -> dict[tuple[str, ...], torch.Tensor]:
        if not keys:
            return {}
        # Half precision halves the memory that the training data takes.
        vectors = self.compute(list(map(list, keys))).half().cpu()
        return dict(zip(keys, vectors.split(list(map(len, keys))), strict=True))
