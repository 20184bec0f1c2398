"""The ELMoForManyLangs models (Che et al. 2018), which the Multi-Team paper used."""

import json
from pathlib import Path
from typing import Any

import torch
from allennlp.modules import Highway, TokenEmbedder
from allennlp.modules.elmo_lstm import ElmoLstm

from morph_allen.modules.assets import asset_folder, is_loading
from morph_allen.modules.pretrained_files.kinds import faults_named
from morph_allen.modules.token_embedders.contextual import ContextualEmbedder
from morph_allen.modules.token_embedders.embedder import Tensors
from morph_allen.network.featuriser import numbered_distinct, sentence_layout

_SENTENCE_MARKS = ("<bos>", "<eos>")
# The published models' values for what the weights' shapes do not show. A config in the folder overrides them.
_PUBLISHED = {"cell_clip": 3, "proj_clip": 3, "activation": "relu", "max_characters_per_token": 50}
_RENAMED = {
    "word_emb_layer.embedding": "words",
    "char_emb_layer.embedding": "characters",
    "forward_layer": "lstm.forward_layer",
    "backward_layer": "lstm.backward_layer",
}


@TokenEmbedder.register("elmo_many_langs")
class ElmoManyLangsEmbedder(ContextualEmbedder):
    """The mean of the three layers of the model in the folder `path`. Its pickles are read as tensors only."""

    def __init__(self, serialization_dir: str, path: str) -> None:
        description = asset_folder(serialization_dir, "elmo", path) / "description.json"
        with faults_named(path, "an ELMoForManyLangs model"):
            weights = None if is_loading(serialization_dir) else _import(Path(path), description)
            about = json.loads(description.read_bytes())
            layers = _layers(about)
            if weights:
                layers.load_state_dict(weights)
        super().__init__(2 * about["shapes"]["projection.weight"][0])
        self._layers: Any = layers.requires_grad_(False)
        self._words, self._characters = about["words"], about["characters"]
        self._width = about["max_characters_per_token"]
        self._activation = torch.tanh if about["activation"] == "tanh" else torch.relu

    def compute(self, sentences: list[list[str]]) -> torch.Tensor:
        marked = [["<bos>", *(form[: self._width - 2] for form in forms), "<eos>"] for forms in sentences]
        forms, rows = numbered_distinct(form for forms in marked for form in forms)
        layout = {
            name: torch.from_numpy(array).to(self._mean.device) for name, array in sentence_layout(marked, rows).items()
        }
        # shape: (num_sentences, sentence_length, dim / 2)
        tokens = self._embed(forms)[layout["rows"]]
        mask = torch.arange(tokens.size(1), device=tokens.device) < layout["sentence_lengths"].unsqueeze(1)
        self._layers["lstm"].reset_states()
        # shape: (num_layers, num_sentences, sentence_length, dim)
        states = torch.cat([torch.cat([tokens, tokens], dim=-1).unsqueeze(0), self._layers["lstm"](tokens, mask)])
        return torch.cat([row[1 : len(forms) + 1] for row, forms in zip(states.mean(0), sentences, strict=True)])

    def _embed(self, forms: list[str]) -> torch.Tensor:
        layers, device, parts = self._layers, self._mean.device, []
        if "words" in layers:
            parts.append(layers["words"](torch.tensor(_ids(forms, self._words), device=device)))
        if "characters" in layers:
            # The published code swaps the two marks, and the weights expect that.
            spelled = [["<eow>", *([form] if form in _SENTENCE_MARKS else form), "<bow>"] for form in forms]
            ids = [_ids(marks + ["<pad>"] * (self._width - len(marks)), self._characters) for marks in spelled]
            # shape: (num_forms, character_dim, width)
            embedded = layers["characters"](torch.tensor(ids, device=device)).transpose(1, 2)
            pooled = [self._activation(convolution(embedded).amax(-1)) for convolution in layers["convolutions"]]
            parts.append(layers["highways"](torch.cat(pooled, dim=-1)))
        return layers["projection"](torch.cat(parts, dim=-1))


def _ids(items: list[str], table: dict[str, int]) -> list[int]:
    return [table.get(item, table["<oov>"]) for item in items]


def _import(folder: Path, description: Path) -> Tensors:
    """Returns the weights under this module's names, and writes down all else that it takes to build it."""
    weights = {}
    for file in ("token_embedder.pkl", "encoder.pkl"):
        with faults_named(str(folder / file), "a file of tensors alone"):
            for name, tensor in torch.load(folder / file, map_location="cpu", weights_only=True).items():
                for old, new in _RENAMED.items():
                    name = name.replace(old, new)
                weights[name] = tensor
    about: dict[str, Any] = _PUBLISHED | {"shapes": {name: list(tensor.shape) for name, tensor in weights.items()}}
    config_name = Path(json.loads((folder / "config.json").read_bytes()).get("config_path", "")).name
    if config := next((path for path in folder.rglob("*.json") if path.name == config_name), None):
        sections = json.loads(config.read_bytes())
        about |= {key: (sections["encoder"] | sections["token_embedder"]).get(key, about[key]) for key in _PUBLISHED}
    for table, file in (("words", "word.dic"), ("characters", "char.dic")):
        about[table] = _dictionary(folder / file) if f"{table}.weight" in weights else {}
    description.parent.mkdir(parents=True, exist_ok=True)
    description.write_text(json.dumps(about))
    return weights


def _dictionary(path: Path) -> dict[str, int]:
    entries = (line.rpartition("\t") for line in path.read_text(encoding="utf-8").split("\n") if line.strip())
    return {entry or "\u3000": int(number) for entry, _, number in entries}


def _layers(about: dict[str, Any]) -> torch.nn.ModuleDict:
    shapes = about["shapes"]

    def numbered(pattern: str) -> list[list[int]]:
        return [shapes[pattern.format(n)] for n in range(len(shapes)) if pattern.format(n) in shapes]

    dim, inputs = shapes["projection.weight"]
    cells = numbered("lstm.forward_layer_{}.state_projection.weight")
    clips = {"memory_cell_clip_value": about["cell_clip"], "state_projection_clip_value": about["proj_clip"]}
    layers = {"projection": torch.nn.Linear(inputs, dim), "lstm": ElmoLstm(dim, dim, cells[0][1], len(cells), **clips)}
    layers |= {name: torch.nn.Embedding(*shapes[f"{name}.weight"]) for name in ("words", "characters") if about[name]}
    if filters := numbered("convolutions.{}.weight"):
        layers["convolutions"] = torch.nn.ModuleList(
            torch.nn.Conv1d(size, count, width) for count, size, width in filters
        )
        layers["highways"] = Highway(sum(shape[0] for shape in filters), len(numbered("highways._layers.{}.weight")))
    return torch.nn.ModuleDict(layers)
