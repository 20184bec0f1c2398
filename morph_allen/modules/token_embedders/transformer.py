"""A pretrained transformer."""

import os
import sys
from pathlib import Path
from typing import Any

import torch
from allennlp.modules import TokenEmbedder

from morph_allen.archive.members import GRAPH_FOLDER
from morph_allen.errors import unknown_name
from morph_allen.modules.assets import asset_folder, is_loading
from morph_allen.modules.decoder import padded
from morph_allen.modules.pretrained_files.transformer_export import mean_of_layers, onnx_files
from morph_allen.modules.pretrained_files.transformers_hub import open_transformer, snapshot
from morph_allen.modules.token_embedders.contextual import ContextualEmbedder
from morph_allen.network.onnx_transformer import TRANSFORMER, OnnxTransformer
from morph_allen.network.subwords import Framing, Subwords

_LONGEST_WINDOW = 512
_RUNTIMES = ("torch", "onnx", "onnx_int8")


@TokenEmbedder.register("transformer")
class TransformerEmbedder(ContextualEmbedder):
    """The mean of a transformer's middle layers, over each word's subwords.

    The archive names a frozen hub model, and its revision. It holds the whole of one that is fine-tuned or comes
    from a folder.

    # Parameters

    model_name : `str`
        A name on the Hugging Face hub, or a local folder.
    depth : `float`
        The share of the layers that is kept. The upper half of those is averaged.
    runtime : `str`
        `torch`, or for a frozen model `onnx` or `onnx_int8`. With these two the archive holds the transformer's graph,
        and the whole model can be exported. int8 is about twice as fast, and its vectors differ a little.
    with_last_subword : `bool`
        Sets the vector of a word's last subword, which has most of its ending, beside the mean.
    """

    def __init__(
        self,
        serialization_dir: str,
        model_name: str,
        trainable: bool = False,
        depth: float = 0.67,
        runtime: str = "torch",
        with_last_subword: bool = False,
    ) -> None:
        assets, loading = asset_folder(serialization_dir, "transformer", model_name), is_loading(serialization_dir)
        graphs = Path(serialization_dir, GRAPH_FOLDER, TRANSFORMER)
        if runtime not in _RUNTIMES:
            raise unknown_name("runtime", runtime, _RUNTIMES)
        self.files: dict[str, bytes] = {}
        is_graph = runtime != "torch" and not trainable
        if is_graph and graphs.is_dir():
            self._use({path.name: path.read_bytes() for path in graphs.iterdir()})
            return
        is_stored = (assets / "config.json").exists() if loading else trainable or os.path.isdir(model_name)
        folder = _source(model_name, assets, loading)
        model, tokenizer = open_transformer(folder, model_name, None if loading and is_stored else depth)
        framing = _framing(model, tokenizer)._replace(with_last=with_last_subword)
        if is_graph and not loading and (files := _converted(model, tokenizer, framing, runtime, graphs)):
            self._use(files)
            return
        super().__init__(model.config.hidden_size * (1 + with_last_subword), trainable)
        self.pretrained = torch.nn.ModuleDict({"transformer_model": model.requires_grad_(trainable)})
        # The table of subwords is most of the weights, and a treebank could tune few of its rows.
        model.get_input_embeddings().requires_grad_(False)
        if is_stored and not loading:
            model.config.save_pretrained(assets)
            tokenizer.save_pretrained(assets)
        if not is_stored:
            self.register_state_dict_post_hook(_leave_out_pretrained)
            self.register_load_state_dict_pre_hook(_keep_pretrained)
        options = {"add_special_tokens": False, "return_attention_mask": False, "split_special_tokens": True}
        self._subwords = Subwords(lambda texts: tokenizer(texts, **options)["input_ids"], framing)
        self._padding = tokenizer.pad_token_id or 0

    def _use(self, files: dict[str, bytes]) -> None:
        self.files, self.onnx = files, OnnxTransformer(files)
        super().__init__(self.onnx([["a"]]).shape[1])

    def compute(self, sentences: list[list[str]]) -> torch.Tensor:
        device = self._mean.device
        if self.files:
            return torch.from_numpy(self.onnx(sentences)).to(device)
        windows = self._subwords(sentences)
        ids, lengths = padded(windows.ids, device)
        mask = torch.arange(ids.size(1), device=device) < torch.from_numpy(lengths).to(device).unsqueeze(1)
        inputs = {"input_ids": ids.masked_fill(~mask, self._padding), "attention_mask": mask.long()}
        # shape: (num_windows, num_subwords, dim)
        states = mean_of_layers(self.pretrained["transformer_model"], **inputs)
        rows, columns, words = (
            torch.tensor(own, device=device) for own in (windows.rows, windows.columns, windows.words)
        )
        # shape: (num_subwords, dim)
        vectors = states[rows, columns]
        sums = states.new_zeros(sum(map(len, sentences)), states.size(-1)).index_add(0, words, vectors)
        means = sums / torch.bincount(words).unsqueeze(1)
        return torch.cat([means, vectors[windows.lasts]], dim=-1) if self._subwords.framing.with_last else means


def _framing(model: Any, tokenizer: Any) -> Framing:
    marked = tokenizer("a", return_special_tokens_mask=True)
    ids, is_special = marked["input_ids"], marked["special_tokens_mask"]
    start, end = ids[: is_special.index(0)], ids[len(ids) - is_special[::-1].index(0) :]
    # A model with relative positions states no limit, or -1. Some reserve their first two positions.
    positions = getattr(model.config, "max_position_embeddings", -1)
    window = min(_LONGEST_WINDOW, positions - 2) if positions > 0 else _LONGEST_WINDOW
    return Framing(start, end, window - len(start) - len(end), tokenizer.unk_token_id or 0)


def _converted(model: Any, tokenizer: Any, framing: Framing, runtime: str, folder: Path) -> dict[str, bytes] | None:
    """Leaves the files in `folder` too, which appears only when they are all there."""
    try:
        files = onnx_files(model, tokenizer, framing, in_int8=runtime == "onnx_int8")
    except OSError:
        raise
    except Exception as error:  # Each kind of model fails in its own way.
        print(f"This transformer will run on torch, since it cannot be exported ({error!s:.100}).", file=sys.stderr)
        return None
    (partial := folder.with_suffix(".partial")).mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (partial / name).write_bytes(data)
    partial.rename(folder)
    return files


def _source(name: str, assets: Path, loading: bool) -> Path:
    """The folder to read a transformer from. The assets keep which revision of a hub model it is."""
    if (assets / "config.json").exists() and loading:
        return assets
    if os.path.isdir(name) and not loading:
        return Path(name)
    record = assets / "revision.txt"
    folder = snapshot(name, record.read_text() if record.exists() else None, prefer_cache=loading)
    if not loading:
        assets.mkdir(parents=True, exist_ok=True)
        record.write_text(folder.name)
    return folder


def _leave_out_pretrained(module: TransformerEmbedder, state: dict[str, Any], prefix: str, _: Any) -> None:
    for name in [name for name in state if name.startswith(f"{prefix}pretrained.")]:
        del state[name]


def _keep_pretrained(module: TransformerEmbedder, state: dict[str, Any], prefix: str, *_: Any) -> None:
    state.update(module.pretrained.state_dict(prefix=f"{prefix}pretrained."))
