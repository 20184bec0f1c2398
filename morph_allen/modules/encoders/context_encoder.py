"""The encoder of every recipe: embed each word, then read the sentence."""

import torch
from allennlp.common import FromParams, Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.modules import Seq2SeqEncoder, TokenEmbedder
from allennlp.nn import util

from morph_allen.modules.dropout import Dropout
from morph_allen.modules.encoders.encoder import EncodedWords, Encoder, SentenceBatch
from morph_allen.modules.encoders.forgetting import Forgetting
from morph_allen.modules.row_sums import summed_rows
from morph_allen.modules.token_embedders.characters import SpellingEncoder
from morph_allen.modules.token_embedders.embedder import FormEmbedder, SentenceEmbedder, Tensors
from morph_allen.modules.token_embedders.transformer import TransformerEmbedder
from morph_allen.morphology.inventory import Inventory
from morph_allen.network.featuriser import NUM_CLUES


class DatasetEmbedder(torch.nn.Embedding, FromParams):
    """A vector for each treebank (Smith et al. 2018)."""

    def __init__(self, inventory: Inventory, embedding_dim: int) -> None:
        super().__init__(len(inventory.treebanks), embedding_dim)
        torch.nn.init.normal_(self.weight, std=0.1)


class ClueEmbedder(torch.nn.Embedding, FromParams):
    """A vector for each of the clues that come with a word, such as a splitter's."""

    def __init__(self, embedding_dim: int) -> None:
        super().__init__(NUM_CLUES, embedding_dim)
        torch.nn.init.normal_(self.weight, std=0.1)


@Encoder.register("context")
class ContextEncoder(Encoder):
    """
    # Parameters

    context : `Seq2SeqEncoder`
        Reads the sentence. Its `input_size` or `input_dim` is filled in.
    embedders : `dict[str, TokenEmbedder]`
        Each a `FormEmbedder` or a `SentenceEmbedder`. `indexed` makes one of any other TokenEmbedder.
    word_encoder : `SpellingEncoder`, optional
        Its final states are one more embedding, and decoders can attend to all of its states.
    width : `int`, optional
        If given, the embeddings are summed, each through a linear layer if it has another size.
        Otherwise they are concatenated.
    pretrained_dropout : `float`
        Further dropout on what the `SentenceEmbedder`s give.
    forgetting : `Forgetting`, optional
        Hides rare words and their affixes from the `FormEmbedder`s in training.
    """

    def __init__(
        self,
        inventory: Inventory,
        vocab: Vocabulary,
        serialization_dir: str,
        context: Lazy[Seq2SeqEncoder],
        embedders: dict[str, TokenEmbedder],
        word_encoder: SpellingEncoder | None = None,
        dataset_embedder: DatasetEmbedder | None = None,
        clue_embedder: ClueEmbedder | None = None,
        width: int | None = None,
        dropout: float = 0.0,
        pretrained_dropout: float = 0.0,
        forgetting: Forgetting | None = None,
    ) -> None:
        super().__init__()
        for name, embedder in embedders.items():
            if not isinstance(embedder, FormEmbedder | SentenceEmbedder):
                raise ConfigurationError(f"the embedder '{name}' needs an indexer: wrap it in the type 'indexed'.")
        embedders = dict(sorted(embedders.items()))
        self._form_embedders = torch.nn.ModuleDict({n: e for n, e in embedders.items() if isinstance(e, FormEmbedder)})
        self._sentence_embedders = torch.nn.ModuleDict(
            {n: e for n, e in embedders.items() if n not in self._form_embedders}
        )
        self._word_encoder = word_encoder
        self._dataset_embedder = dataset_embedder
        self._clue_embedder = clue_embedder
        self._forgetting = forgetting
        sizes = {name: embedder.get_output_dim() for name, embedder in embedders.items()}
        if word_encoder:
            sizes["word_encoder"] = word_encoder.get_output_dim()
        if dataset_embedder:
            sizes["dataset_embedder"] = dataset_embedder.embedding_dim
        if clue_embedder:
            sizes["clue_embedder"] = clue_embedder.embedding_dim
        self._width = width
        resized = {name: size for name, size in sizes.items() if width not in (None, size)}
        self._resize = torch.nn.ModuleDict({name: torch.nn.Linear(size, width or 0) for name, size in resized.items()})
        size = width or sum(sizes.values())
        self._context = context.construct(input_size=size, input_dim=size)
        if (expected := self._context.get_input_dim()) != size:
            raise ConfigurationError(
                f"the 'context' takes size {expected}, but the embedders give {size}. Leave it out."
            )
        self._dropout, self._pretrained_dropout = Dropout(dropout), Dropout(pretrained_dropout)

    def get_output_dim(self) -> int:
        return self._context.get_output_dim()

    def get_spelling_dim(self) -> int:
        return self._word_encoder.get_output_dim() if self._word_encoder else 0

    @property
    def onnx_transformer(self) -> dict[str, TransformerEmbedder]:
        """By its name, if there is one."""
        embedders = self._sentence_embedders.items()
        return dict([(name, own) for name, own in embedders if isinstance(own, TransformerEmbedder) and own.files][:1])

    @property
    def can_be_exported(self) -> bool:
        """Whether `embed_forms`, `in_context` and a transformer on ONNX Runtime are all that it does."""
        return len(self._sentence_embedders) == len(self.onnx_transformer) and not self._word_encoder

    def forward(self, batch: SentenceBatch, with_sentences: bool) -> EncodedWords:
        rows = batch.layout["rows"].flatten()[batch.layout["word_slots"]]
        of_words = {
            name: self._pretrained_dropout(
                embedder(batch.lemmas if embedder.reads_lemmas else batch.sentences).to(rows.device)
            )
            for name, embedder in self._sentence_embedders.items()
        }
        spelling: Tensors = {}
        if self._word_encoder:
            states, mask = self._word_encoder(batch.forms)
            of_words["word_encoder"] = self._word_encoder.final_states(states, mask).index_select(0, rows)
            spelling = {"spelling": self._dropout(states).index_select(0, rows), "spelling_mask": mask[rows]}
            spelling["spelled"] = self._dropout(of_words["word_encoder"])
        form_vectors = self.embed_forms(batch.forms) if self._form_embedders else None
        return self.in_context(form_vectors, batch.layout, of_words, with_sentences)._replace(**spelling)

    def embed_forms(self, forms: Tensors) -> torch.Tensor:
        forms = self._forgetting(forms) if self._forgetting else forms
        return self._join(self._resized({name: embed(forms) for name, embed in self._form_embedders.items()}))

    def in_context(
        self, form_vectors: torch.Tensor | None, layout: Tensors, of_words: Tensors, with_sentences: bool = False
    ) -> EncodedWords:
        # shape: (num_sentences, sentence_length)
        rows = layout["rows"]
        # shape: (num_words,)
        slots = layout["word_slots"]
        # shape: (num_sentences, sentence_length, dim) each
        parts = [] if form_vectors is None else [torch.nn.functional.embedding(rows, form_vectors)]
        for vectors in self._resized(of_words):
            filled = vectors.new_zeros(rows.size(0) * rows.size(1), vectors.size(1)).index_put((slots,), vectors)
            parts.append(filled.view(rows.size(0), rows.size(1), -1))
        if self._dataset_embedder:
            (vectors,) = self._resized({"dataset_embedder": self._dataset_embedder(layout["sentence_treebanks"])})
            parts.append(vectors.unsqueeze(1).expand(-1, rows.size(1), -1))
        if self._clue_embedder:
            parts += self._resized({"clue_embedder": summed_rows(self._clue_embedder, layout["clues"])})
        mask = util.get_mask_from_sequence_lengths(layout["sentence_lengths"], rows.size(1))
        states = self._dropout(self._context(self._dropout(self._join(parts)), mask))

        # shape: (num_words,)
        sentences = torch.div(slots, rows.size(1), rounding_mode="trunc")
        words = EncodedWords(states.flatten(0, 1).index_select(0, slots), layout["sentence_treebanks"][sentences])
        if with_sentences:
            return words._replace(sentence=states.index_select(0, sentences), sentence_mask=mask[sentences])
        return words

    def _resized(self, parts: Tensors) -> list[torch.Tensor]:
        return [self._resize[name](part) if name in self._resize else part for name, part in parts.items()]

    def _join(self, parts: list[torch.Tensor]) -> torch.Tensor:
        return sum(parts[1:], parts[0]) if self._width else torch.cat(parts, dim=-1)
