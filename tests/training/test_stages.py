import json
import os

import pytest
from allennlp.commands.evaluate import evaluate_from_archive
from allennlp.common.checks import ConfigurationError
from support import FEW_STEPS, TRAIN, head, run, train

from morph_allen.training.stages import with_shared_keys
from morph_allen.training.treebank_training import TreebankTraining


def test_plain_allennlp_trains_cbnu_until_it_knows_its_data(tmp_path):
    path = head(TRAIN, 5, tmp_path / "in.conllu")
    (tmp_path / "own.jsonnet").write_text("""(import 'cbnu.jsonnet') + {
      width:: 32, dropout:: 0,
      stages+: { lemmatizer+: {
        width:: 32, transformer_tiny+:: { num_layers: 1, feedforward_hidden_dim: 64, dropout_prob: 0 },
        model+: { synthetic_stem_rate: 0 }, trainer+: { learning_rate_scheduler+: { warmup_steps: 50 } },
      } },
      data_loader+: { batch_words: 30, min_batches: 100 }, trainer+: { num_epochs: 3 },
    }""")
    environment = os.environ | {"TRAIN_PATH": path, "DEV_PATH": path}
    run("train", tmp_path / "own.jsonnet", "-s", tmp_path / "run", program="allennlp", env=environment)
    scores = evaluate_from_archive(tmp_path / "run", path)
    assert scores["lemma_accuracy"] > 80 and scores["bundle_accuracy"] > 90
    assert len(list(tmp_path.rglob("model.tar.gz"))) == 1


def test_a_users_folder_may_have_a_stages_name(tmp_path):
    (users := tmp_path / "run" / "lemmatizer" / "rules.py").parent.mkdir(parents=True)
    users.write_text("mine")
    train(tmp_path / "run", head(TRAIN, 5, tmp_path / "in.conllu"), recipe="cbnu")
    assert users.read_text() == "mine"


def test_an_interrupted_run_keeps_its_finished_stages(tmp_path, monkeypatch):
    path, original, started = head(TRAIN, 5, tmp_path / "in.conllu"), TreebankTraining.run, []

    def run_but_for_the_first_tagger(self):
        started.append("tagger" if self.model.tag_decoder else "lemmatizer")
        if started == ["lemmatizer", "tagger"]:
            raise KeyboardInterrupt
        return original(self)

    monkeypatch.setattr(TreebankTraining, "run", run_but_for_the_first_tagger)
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "run", path, recipe="cbnu", seed=5)
    train(tmp_path / "run", path, recipe="cbnu", seed=5)
    assert started == ["lemmatizer", "tagger", "tagger"]
    stage = json.loads((tmp_path / "run" / "config.json").read_text())["stages"]["lemmatizer"]
    assert (stage["pytorch_seed"], stage["trainer"]["num_epochs"]) == (5, FEW_STEPS["trainer.num_epochs"])


def test_a_stage_comes_after_those_that_it_names():
    stages = {"a": {"after": ["b", "c"]}, "b": {}, "c": None}
    assert list(with_shared_keys({"stages": stages})["stages"]) == ["b", "a"]
    with pytest.raises(ConfigurationError, match="after the other"):
        with_shared_keys({"stages": stages | {"b": {"after": ["a"]}}})
