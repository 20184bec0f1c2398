"""A pretrained transformer, through AllenNLP's embedder."""

import os
from typing import Any

import numpy as np
import torch
from allennlp.modules import TokenEmbedder
from allennlp.modules.token_embedders import PretrainedTransformerEmbedder

from morph_allen.errors import InputError, import_extra
from morph_allen.modules.assets import asset_folder, is_loading
from morph_allen.modules.decoder import padded
from morph_allen.modules.token_embedders.contextual import ContextualEmbedder

_CACHED_FORMS = 100_000
_MOST_SUBWORDS = 24
_LONGEST_WINDOW = 512


class _MeanOfLastLayers(torch.nn.Module):
    def __init__(self, count: int) -> None:
        super().__init__()
        self._count = count

    def forward(self, layers: tuple[torch.Tensor, ...]) -> torch.Tensor:
        return torch.stack(layers[-self._count :]).mean(0)


@TokenEmbedder.register("transformer")
class TransformerEmbedder(ContextualEmbedder):
    """The mean of a transformer's middle layers, over each word's subwords.

    The archive names a frozen hub model. It holds the whole of one that is fine-tuned or comes from a folder.

    # Parameters

    model_name : `str`
        A name on the Hugging Face hub, or a local folder.
    depth : `float`
        The share of the layers that is kept. The upper half of those is averaged.
    """

    def __init__(self, serialization_dir: str, model_name: str, trainable: bool = False, depth: float = 0.67) -> None:
        assets, loading = asset_folder(serialization_dir, "transformer", model_name), is_loading(serialization_dir)
        is_stored = assets.is_dir() if loading else trainable or os.path.isdir(model_name)
        from_assets = loading and is_stored
        embedder, tokenizer = _open(str(assets) if from_assets else model_name, depth, trainable, not from_assets)
        super().__init__(embedder.get_output_dim(), trainable)
        self.pretrained = embedder
        if is_stored and not loading:
            embedder.config.save_pretrained(assets)
            tokenizer.tokenizer.save_pretrained(assets)
        if not is_stored:
            self.register_state_dict_post_hook(_leave_out_pretrained)
            self.register_load_state_dict_pre_hook(_keep_pretrained)
        self._start = [token.text_id for token in tokenizer.single_sequence_start_tokens]
        self._end = [token.text_id for token in tokenizer.single_sequence_end_tokens]
        positions = getattr(embedder.config, "max_position_embeddings", _LONGEST_WINDOW + 2) - 2
        self._room = min(_LONGEST_WINDOW, positions) - len(self._start) - len(self._end)
        self._tokenizer = tokenizer.tokenizer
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
        states = self.pretrained(ids.masked_fill(~mask, self._tokenizer.pad_token_id or 0), mask).float()
        rows, columns, words = torch.from_numpy(np.array(places)).to(device).T
        sums = states.new_zeros(word, states.size(-1)).index_add(0, words, states[rows, columns])
        return sums / torch.bincount(words, minlength=word).unsqueeze(1)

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


def _open(name: str, depth: float, trainable: bool, load_weights: bool) -> tuple[Any, Any]:
    transformers = import_extra("transformers", "transformers")
    from allennlp.common import cached_transformers
    from allennlp.data.tokenizers import PretrainedTransformerTokenizer

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        layers = max(1, round(depth * config.num_hidden_layers)) if load_weights else config.num_hidden_layers
        embedder = PretrainedTransformerEmbedder(
            name,
            train_parameters=trainable,
            last_layer_only=False,
            load_weights=load_weights,
            transformer_kwargs={"num_hidden_layers": layers, "dtype": torch.float32},
        )
        tokenizer = PretrainedTransformerTokenizer(name)
    except Exception as error:  # The hub's client, the HTTP library and transformers each have their own.
        cause = str(error).partition("\n")[0]
        if os.path.isdir(name):
            raise InputError(f"{name}: not a transformer with safetensors weights ({cause})") from error
        raise InputError(
            f"cannot get the transformer '{name}': it is not a folder, and the Hugging Face hub cannot be reached "
            f"or lacks it ({cause}). To train without the hub, name a local folder with --transformer FOLDER or "
            "TRANSFORMER=FOLDER; the model then carries the transformer with it."
        ) from error
    finally:
        cached_transformers._clear_caches()
    embedder._scalar_mix = _MeanOfLastLayers(max(1, layers // 2))
    # The table of subwords is most of the weights, and a treebank could tune few of its rows.
    embedder.transformer_model.get_input_embeddings().requires_grad_(False)
    return embedder, tokenizer


def _leave_out_pretrained(module: TransformerEmbedder, state: dict[str, Any], prefix: str, _: Any) -> None:
    for name in [name for name in state if name.startswith(f"{prefix}pretrained.")]:
        del state[name]


def _keep_pretrained(module: TransformerEmbedder, state: dict[str, Any], prefix: str, *_: Any) -> None:
    state.update(module.pretrained.state_dict(prefix=f"{prefix}pretrained."))
