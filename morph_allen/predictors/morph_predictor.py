"""Lets `allennlp predict` annotate CoNLL-U, and JSON lines of sentences or tokens."""

import json
from typing import Any

from allennlp.common.util import JsonDict
from allennlp.data import Instance
from allennlp.predictors import Predictor
from overrides import overrides

from morph_allen.analysis.annotation import annotate
from morph_allen.analysis.requests import Request, answer, sentences_of_requests
from morph_allen.corpus import conllu
from morph_allen.dataset_readers.conllu_reader import sentence_of
from morph_allen.errors import InputError


@Predictor.register("morph")
class MorphPredictor(Predictor):
    """Answers JSON with JSON, and sentences from the dataset reader with CoNLL-U."""

    @overrides
    def load_line(self, line: str) -> JsonDict:
        try:
            inputs = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise InputError(f"not JSON ({error}). For CoNLL-U, add --use-dataset-reader.") from None
        Request.of(inputs)
        return inputs

    @overrides
    def dump_line(self, outputs: JsonDict) -> str:
        return outputs["conllu"] if "conllu" in outputs else json.dumps(outputs, ensure_ascii=False) + "\n"

    @overrides
    def predict_json(self, inputs: JsonDict) -> JsonDict:
        return self.predict_batch_json([inputs])[0]

    @overrides
    def predict_batch_json(self, inputs: list[JsonDict]) -> list[JsonDict]:
        analyzer, requests = self._model.analyzer, list(map(Request.of, inputs))
        return answer(analyzer, requests, sentences_of_requests(analyzer, requests))

    @overrides
    def predict_instance(self, instance: Instance) -> JsonDict:
        return self.predict_batch_instance([instance])[0]

    @overrides
    def predict_batch_instance(self, instances: list[Instance]) -> list[dict[str, Any]]:
        sentences = [sentence_of(instance).copy() for instance in instances]
        analyses = annotate(self._model.analyzer, sentences)
        return [
            {"words": [word.to_json() for word in words], "conllu": conllu.serialize(sentence)}
            for sentence, words in zip(sentences, analyses, strict=True)
        ]
