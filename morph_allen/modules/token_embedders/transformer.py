"""A pretrained transformer."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import torch
from allennlp.modules import TokenEmbedder

from morph_allen.modules.assets import asset_folder, is_loading
from morph_allen.modules.decoder import padded
from morph_allen.modules.pretrained_files.transformers_hub import open_transformer, snapshot
from morph_allen.modules.token_embedders.contextual import ContextualEmbedder

_CACHED_FORMS = 100_000
_MOST_SUBWORDS = 24
_LONGEST_WINDOW = 512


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
    """

    def __init__(self, serialization_dir: str, model_name: str, trainable: bool = False, depth: float = 0.67) -> None:
        assets, loading = asset_folder(serialization_dir, "transformer", model_name), is_loading(serialization_dir)
        is_stored = (assets / "config.json").exists() if loading else trainable or os.path.isdir(model_name)
        folder = _source(model_name, assets, loading)
        model, self._tokenizer = open_transformer(folder, model_name, None if loading and is_stored else depth)
        super().__init__(model.config.hidden_size, trainable)
        self.pretrained = torch.nn.ModuleDict({"transformer_model": model.requires_grad_(trainable)})
        # The table of subwords is most of the weights, and a treebank could tune few of its rows.
        model.get_input_embeddings().requires_grad_(False)
        if is_stored and not loading:
            model.config.save_pretrained(assets)
            self._tokenizer.save_pretrained(assets)
        if not is_stored:
            self.register_state_dict_post_hook(_leave_out_pretrained)
            self.register_load_state_dict_pre_hook(_keep_pretrained)
        self._layers_averaged = max(1, model.config.num_hidden_layers // 2)
        marked = self._tokenizer("a", return_special_tokens_mask=True)
        ids, is_special = marked["input_ids"], marked["special_tokens_mask"]
        self._start, self._end = ids[: is_special.index(0)], ids[len(ids) - is_special[::-1].index(0) :]
        # A model with relative positions states no limit, or -1. Some reserve their first two positions.
        positions = getattr(model.config, "max_position_embeddings", -1)
        window = min(_LONGEST_WINDOW, positions - 2) if positions > 0 else _LONGEST_WINDOW
        self._room = window - len(self._start) - len(self._end)
        self._subwords: dict[str, list[int]] = {}

    def compute(self, sentences: list[list[str]]) -> torch.Tensor:
        self._split_new_forms(sentences)
        windows: list[list[int]] = []
        # For each subword: its window, its place there, and its word.
        places: list[tuple[int, int, int]] = []
        word = 0
        for forms in sentences:
            for position, subwords in enumerate(map(self._subwords.__getitem__, forms)):
                if not position or len(windows[-1]) + len(subwords) > self._room:
                    windows.append(self._start.copy())
                places += [(len(windows) - 1, len(windows[-1]) + at, word) for at in range(len(subwords))]
                windows[-1] += subwords
                word += 1
        device = self._mean.device
        ids, lengths = padded([window + self._end for window in windows], device)
        mask = torch.arange(ids.size(1), device=device) < torch.from_numpy(lengths).to(device).unsqueeze(1)
        # shape: (num_windows, num_subwords, dim)
        states = self._states(ids.masked_fill(~mask, self._tokenizer.pad_token_id or 0), mask)
        rows, columns, words = torch.from_numpy(np.array(places)).to(device).T
        sums = states.new_zeros(word, states.size(-1)).index_add(0, words, states[rows, columns])
        return sums / torch.bincount(words, minlength=word).unsqueeze(1)

    def _states(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        output = self.pretrained["transformer_model"](
            input_ids=ids, attention_mask=mask.long(), output_hidden_states=True
        )
        return torch.stack(output.hidden_states[-self._layers_averaged :]).mean(0).float()

    def _split_new_forms(self, sentences: list[list[str]]) -> None:
        """A word with no subwords, such as a zero-width space, reads as the unknown one."""
        if len(self._subwords) > _CACHED_FORMS:
            self._subwords.clear()
        if not (new := list({form for forms in sentences for form in forms if form not in self._subwords})):
            return
        options = {"add_special_tokens": False, "return_attention_mask": False, "split_special_tokens": True}
        half, unknown = min(_MOST_SUBWORDS, self._room // 2) // 2, [self._tokenizer.unk_token_id or 0]
        for form, ids in zip(new, self._tokenizer([" " + form for form in new], **options)["input_ids"], strict=True):
            self._subwords[form] = (ids if len(ids) <= 2 * half else ids[:half] + ids[-half:]) or unknown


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
