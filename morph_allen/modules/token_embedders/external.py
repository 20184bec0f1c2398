"""Whichever pretrained embeddings the user supplies."""

import json
import sys
from pathlib import Path

import torch
from allennlp.modules import TokenEmbedder

from morph_allen.errors import InputError, unknown_name
from morph_allen.modules.assets import asset_folder, is_loading
from morph_allen.modules.pretrained_files.kinds import ELMO, KINDS, kind_of
from morph_allen.modules.token_embedders.elmo import ElmoEmbedder
from morph_allen.modules.token_embedders.elmo_many_langs import ElmoManyLangsEmbedder
from morph_allen.modules.token_embedders.embedder import SentenceEmbedder
from morph_allen.modules.token_embedders.word_vectors import WordVectors
from morph_allen.morphology.inventory import Inventory

_ELMOS = {"elmo": ElmoEmbedder, "elmo_many_langs": ElmoManyLangsEmbedder}


@TokenEmbedder.register("external")
class ExternalEmbedder(SentenceEmbedder):
    """Takes the first of `kinds` that is among `paths` or, with `concatenate`, all of them.

    The default order is the Multi-Team paper's: ELMo, Polyglot, fastText, and then word2vec.
    `trainable` applies to word vectors. ELMo stays frozen.
    """

    def __init__(
        self,
        serialization_dir: str,
        paths: list[str],
        kinds: list[str] | None = None,
        concatenate: bool = False,
        embedding_dim: int | None = None,
        trainable: bool = False,
        inventory: Inventory | None = None,
    ) -> None:
        super().__init__()
        choice = asset_folder(serialization_dir, "choice", repr((paths, kinds, concatenate))) / "choice.json"
        if not is_loading(serialization_dir):
            chosen = _choose(paths, kinds or list(KINDS), concatenate)
            choice.parent.mkdir(parents=True, exist_ok=True)
            choice.write_text(json.dumps(chosen))
        chosen = json.loads(choice.read_bytes())
        embedders = [
            _ELMOS[name](serialization_dir, path)
            if name in _ELMOS
            else WordVectors(serialization_dir, path, None, trainable, inventory)
            for name, path in chosen
        ]
        self._embedders = torch.nn.ModuleList(embedders)
        self._dim = sum(embedder.get_output_dim() for embedder in embedders)
        if embedding_dim not in (None, self._dim):
            named = ", ".join(path for _, path in chosen)
            raise InputError(f"{named}: the vectors have size {self._dim}, but the config says {embedding_dim}.")

    def get_output_dim(self) -> int:
        return self._dim

    def forward(self, sentences: list[list[str]]) -> torch.Tensor:
        device = next(self.parameters(), torch.empty(0)).device
        return torch.cat([embedder(sentences).to(device) for embedder in self._embedders], dim=-1)


def _choose(paths: list[str], kinds: list[str], concatenate: bool) -> list[tuple[str, str]]:
    for kind in set(kinds).difference(KINDS):
        raise unknown_name("kind of embeddings", kind, KINDS)
    found = {path: kind_of(path) for path in paths}
    chosen = [path for kind in kinds for path in paths if found[path] == kind][: None if concatenate else 1]
    if not chosen:
        raise InputError(f"{', '.join(paths)}: this config needs {' or '.join(kinds)} embeddings, and these are not.")
    print("Embeddings:", ", ".join(f"{path} ({found[path]})" for path in chosen), file=sys.stderr)
    return [(_embedder_for(path, found[path]), path) for path in chosen]


def _embedder_for(path: str, kind: str) -> str:
    if kind != ELMO:
        return "word_vectors"
    return "elmo_many_langs" if any(Path(path).glob("*.pkl")) else "elmo"
