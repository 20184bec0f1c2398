"""Exports a model's network to ONNX, and checks the graphs against torch."""

import io
import logging
import random
import sys
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

from morph_allen.archive.members import GRAPH_FOLDER
from morph_allen.models.morph_model import MorphModel
from morph_allen.modules.decoder import IMPOSSIBLE, Decoder
from morph_allen.modules.token_embedders.embedder import Tensors
from morph_allen.modules.token_embedders.transformer import TransformerEmbedder
from morph_allen.morphology.forms import clipped
from morph_allen.morphology.treebank import Example, clues_of
from morph_allen.network.graph import OUTPUT_PREFIX
from morph_allen.network.onnx_network import OnnxNetwork, graph_name
from morph_allen.network.onnx_transformer import TRANSFORMER
from morph_allen.network.protocol import Network, State

_TRACED_SENTENCES = [["Ab", "cde", "f"], ["ghij", "."]]
_TOLERANCE = 1e-4


class _NotExportable(Exception):
    pass


def export(model: MorphModel, folder: str, examples: list[Example]) -> dict[str, str | None] | None:
    """Writes the graphs if they agree with torch, and returns their alphabets. Otherwise the model runs on torch."""
    alphabets = {
        "tags": model.tag_decoder.alphabet if model.tag_decoder else None,
        "lemmas": model.lemma_decoder.alphabet if model.lemma_decoder else None,
    }
    try:
        if model.network.lemmas_need_context or (
            model.tag_decoder and not getattr(model.encoder, "can_be_exported", False)
        ):
            raise _NotExportable("a part reads strings, or the sentence")
        with torch.no_grad(), warnings.catch_warnings(action="ignore"):
            graphs = _graphs(model, clues_of(examples[:1]))
        kept = {
            f"{TRANSFORMER}/{name}": data for own in _transformer(model).values() for name, data in own.files.items()
        }
        exported = OnnxNetwork(graphs | kept, model.manifest.inventory, alphabets)
        sample = [example.part(slice(200)) for example in random.Random(0).choices(examples, k=24)]
        for batch in (sample, sample[:3], [sample[0].part(slice(1))]):
            outputs = (
                _outputs(network, batch, model.manifest.inventory.bundles) for network in (model.network, exported)
            )
            for expected, found in zip(*outputs, strict=True):
                if expected.shape != found.shape or not np.allclose(np.exp(expected), np.exp(found), atol=_TOLERANCE):
                    raise _NotExportable("the graphs disagree with torch on shapes that they were not traced with")
    except Exception as error:  # A config can name any part, and each library fails in its own way.
        logging.getLogger("allennlp").info("The export to ONNX failed.", exc_info=True)
        cause = error if isinstance(error, _NotExportable) else "a part cannot be traced; out.log has the details"
        print(f"Not exported to ONNX ({cause}). The model will run on torch.", file=sys.stderr)
        return None
    Path(folder, GRAPH_FOLDER).mkdir(exist_ok=True)
    for name, data in graphs.items():
        Path(folder, GRAPH_FOLDER, name).write_bytes(data)
    return alphabets


def _transformer(model: MorphModel) -> dict[str, TransformerEmbedder]:
    return getattr(model.encoder, "onnx_transformer", {})


def _graphs(model: MorphModel, clues: np.ndarray) -> dict[str, bytes]:
    network, graphs = model.network, {}

    def trace(name: str, function: Callable[[Tensors], Tensors], inputs: Tensors) -> Tensors:
        graphs[graph_name(name)] = _traced(model, function, inputs)
        return function(inputs)

    def trace_step(name: str, decoder: Decoder, state: Tensors) -> None:
        def step(inputs: Tensors) -> Tensors:
            scores, changed = decoder.step({key: inputs[key] for key in state}, inputs["previous"])
            return {"log_probabilities": scores.log_softmax(-1)} | changed

        trace(name, step, state | {"previous": torch.zeros(len(next(iter(state.values()))), dtype=torch.long)})

    if (tags := model.tag_decoder) and (encoder := model.encoder):
        batch = network.sentence_batch(_TRACED_SENTENCES, [0, 0], clues[[0] * sum(map(len, _TRACED_SENTENCES))])
        vectors = trace("forms", lambda forms: {"form_vectors": encoder.embed_forms(forms)}, batch.forms)

        for transformer in _transformer(model).values():
            vectors[TRANSFORMER] = transformer.compute(_TRACED_SENTENCES)

        def start_tags(inputs: Tensors) -> Tensors:
            of_words = {name: own.standardised(inputs[TRANSFORMER]) for name, own in _transformer(model).items()}
            return tags.start(encoder.in_context(inputs["form_vectors"], inputs, of_words, tags.attends_to_sentence))

        trace_step("tag_step", tags, trace("context", start_tags, batch.layout | vectors))
    if lemmas := model.lemma_decoder:
        bundles = (model.manifest.inventory.bundles * 3)[:3]
        inputs = network.tensors(network.featuriser.lemma_inputs(_TRACED_SENTENCES[0], bundles, [0] * 3))
        trace_step("lemma_step", lemmas, trace("lemma_start", lambda inputs: lemmas.start(inputs, None), inputs))
    return graphs


class _Function(torch.nn.Module):
    """A function of named tensors, in the positional form that tracing needs."""

    def __init__(self, model: MorphModel, function: Callable[[Tensors], Tensors], names: list[str]) -> None:
        super().__init__()
        self._model, self._function, self._names = model, function, names

    def forward(self, *tensors: torch.Tensor) -> tuple[torch.Tensor, ...]:
        return tuple(self._function(dict(zip(self._names, tensors, strict=True))).values())


def _traced(model: MorphModel, function: Callable[[Tensors], Tensors], inputs: Tensors) -> bytes:
    outputs = {OUTPUT_PREFIX + name: tensor for name, tensor in function(inputs).items()}
    free_axes = {
        name: {axis: f"{name}_{axis}" for axis in range(tensor.dim())} for name, tensor in (inputs | outputs).items()
    }
    torch.onnx.export(
        _Function(model, function, list(inputs)).eval(),
        tuple(inputs.values()),
        data := io.BytesIO(),  # type: ignore[arg-type]
        input_names=list(inputs),
        output_names=list(outputs),
        dynamic_axes=free_axes,
        opset_version=17,
        dynamo=False,
    )
    return data.getvalue()


def _outputs(network: Network, examples: list[Example], bundles: list[str]) -> list[np.ndarray]:
    """The log-probabilities of each decoder's first steps, after symbols that are the same for any network."""
    sentences = [clipped(example.forms) for example in examples]
    forms, outputs = [form for forms in sentences for form in forms], []

    def follow(step: Callable[[State, np.ndarray], tuple[np.ndarray, State]], state: State) -> None:
        chance, previous = np.random.default_rng(0), np.zeros(len(forms), dtype=np.int64)
        for _ in range(3):
            log_probabilities, state = step(state, previous)
            outputs.append(log_probabilities)
            previous = (chance.random(log_probabilities.shape) * (log_probabilities > IMPOSSIBLE / 2)).argmax(1)

    if network.tag_alphabet:
        follow(network.tag_step, network.start_tags(network.encode(sentences, 0, clues_of(examples))))
    if network.lemma_alphabet:
        follow(
            network.lemma_step, network.start_lemmas(forms, random.Random(0).choices(bundles, k=len(forms)), 0, None)
        )
    return outputs
