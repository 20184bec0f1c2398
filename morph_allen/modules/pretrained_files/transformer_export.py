"""Turns a frozen transformer into the files of an `OnnxTransformer`."""

import json
import logging
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch

from morph_allen.modules.pretrained_files.smoothing import smoothed
from morph_allen.network.graph import OUTPUT_PREFIX, Graph
from morph_allen.network.onnx_transformer import FRAMING_NAME, GRAPH_NAME, SCALES_NAME, TABLE_NAME, TOKENIZER_NAME
from morph_allen.network.subwords import Framing

_ROWS_AT_A_TIME = 10_000
_SAMPLED_WINDOWS, _SAMPLED_SUBWORDS = 24, 32
_TOLERANCE = 1e-3


class MiddleLayers(torch.nn.Module):
    """A model as it is traced: from the vectors of one window's subwords."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, subwords: torch.Tensor) -> torch.Tensor:
        return mean_of_layers(self.model, inputs_embeds=subwords)


def mean_of_layers(model: Any, **inputs: torch.Tensor) -> torch.Tensor:
    """The mean of the upper half of a model's layers."""
    layers = model(**inputs, output_hidden_states=True).hidden_states
    return torch.stack(layers[-max(1, model.config.num_hidden_layers // 2) :]).mean(0).float()


@torch.no_grad()
def onnx_files(model: Any, tokenizer: Any, framing: Framing, in_int8: bool) -> dict[str, bytes]:
    """The table of subwords is in int8 either way. With a scale for each row, that hardly changes it."""
    table, scales = [], []
    for rows in model.get_input_embeddings().weight.split(_ROWS_AT_A_TIME):
        scales.append(rows.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127)
        table.append((rows / scales[-1]).round().to(torch.int8))
    return {
        GRAPH_NAME: _graph(model, framing, in_int8),
        TOKENIZER_NAME: tokenizer.backend_tokenizer.to_str().encode(),
        FRAMING_NAME: json.dumps(framing._asdict()).encode(),
        TABLE_NAME: torch.cat(table).numpy().tobytes(),
        SCALES_NAME: torch.cat(scales).numpy().astype("<f4").tobytes(),
    }


def _graph(model: Any, framing: Framing, in_int8: bool) -> bytes:
    from onnxruntime.quantization import QuantType, quantize_dynamic

    layers, embed = MiddleLayers(model).eval(), model.get_input_embeddings()
    short, long = (torch.tensor([framing.start + [framing.unknown] * count + framing.end]) for count in (3, 7))
    sample = _random_windows(framing, embed.num_embeddings) if in_int8 else []
    output, axes = f"{OUTPUT_PREFIX}states", {1: "length"}
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"), _quiet():
        exact, quantized = Path(folder, "exact.onnx"), Path(folder, "quantized.onnx")
        names: dict[str, Any] = {"input_names": ["subwords"], "output_names": [output]}
        axes_by_name = {"subwords": axes, output: axes}
        with smoothed(model, lambda: [layers(embed(ids)) for ids in sample]):
            torch.onnx.export(
                layers, (embed(short),), exact, dynamic_axes=axes_by_name, opset_version=17, dynamo=False, **names
            )
        found = Graph(exact.read_bytes())({"subwords": embed(long).numpy()})["states"]
        if not np.allclose(found, mean_of_layers(model, input_ids=long), atol=_TOLERANCE):
            raise ValueError("the graph disagrees with torch on a length that it was not traced with")
        if not in_int8:
            return exact.read_bytes()
        # Seven bits, since processors without VNNI would overflow with eight, and give other vectors.
        quantize_dynamic(exact, quantized, ["MatMul"], per_channel=True, reduce_range=True, weight_type=QuantType.QInt8)
        return quantized.read_bytes()


def _random_windows(framing: Framing, num_subwords: int) -> list[torch.Tensor]:
    """Enough to show the sizes of each layer's inputs. They owe nothing to the treebank, so stages get equal files."""
    # A vocabulary has its commonest subwords first.
    drawn = num_subwords ** np.random.default_rng(0).random((_SAMPLED_WINDOWS, min(_SAMPLED_SUBWORDS, framing.room)))
    return [torch.tensor([framing.start + ids + framing.end]) for ids in drawn.astype(int).tolist()]


@contextmanager
def _quiet() -> Iterator[None]:
    """ONNX Runtime gives its advice to the root logger."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(before)
