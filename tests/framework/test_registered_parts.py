"""Each name that AllenNLP registers works by config alone, or is refused with the reason."""

import json
import sys

import pytest
from allennlp.commands.train import TrainModel
from allennlp.common import Params
from allennlp.data import BatchSampler, DataLoader, TokenIndexer
from allennlp.modules import Seq2SeqEncoder
from allennlp.training import Checkpointer, Trainer, TrainerCallback
from allennlp.training.learning_rate_schedulers import LearningRateScheduler
from allennlp.training.momentum_schedulers import MomentumScheduler
from allennlp.training.moving_average import MovingAverage
from allennlp.training.optimizers import Optimizer
from embedding_files import write_transformer
from support import TRAIN, head, shared

import morph_allen
import morph_allen.plugin
from morph_allen import InputError

RNN = {"hidden_size": 8}
STACK = RNN | {"num_layers": 2}
EMBEDDING = {"embedding_dim": 4}
WARMUP = {"num_warmup_steps": 1, "num_training_steps": 4}


class Refused(str):
    """A part of the message with which a name is refused."""


# For each kind of part: its place in a config, and the options that its names need.
KINDS = {
    Trainer: ("trainer.type", {"no_op": Refused("takes no steps")}),
    Checkpointer: ("trainer.checkpointer", {}),
    MovingAverage: ("trainer.moving_average", {}),
    MomentumScheduler: ("trainer.momentum_scheduler", {"inverted_triangular": {"cool_down": 1, "warm_up": 1}}),
    Optimizer: (
        "trainer.optimizer",
        {
            "multi": {
                "optimizers": {"default": {"type": "adam"}},
                "parameter_groups": [[["lemma"], {"lr_scale": 0.5}]],
            },
            "sgd": {"lr": 0.1},
            "huggingface_adafactor": {"lr": 0.01, "relative_step": False},
            "sparse_adam": Refused("sparse"),
        },
    ),
    LearningRateScheduler: (
        "trainer.learning_rate_scheduler",
        {
            **dict.fromkeys(["linear_with_warmup"], {"warmup_steps": 1}),
            **dict.fromkeys(["cosine_with_warmup", "cosine_hard_restarts_with_warmup"], WARMUP),
            "constant_with_warmup": {"num_warmup_steps": 1},
            "combined": {"schedulers": [[1, {"type": "exponential"}], [1, {"type": "exponential"}]]},
            "step": {"step_size": 1},
            "multi_step": {"milestones": [1]},
            "noam": {"model_size": 8, "warmup_steps": 1},
            "cosine": {"t_initial": 2},
        },
    ),
    TrainerCallback: (
        "trainer.callbacks",
        {"wandb": Refused("'wandb', which is not installed"), "mixed_precision_backward": Refused("use_amp")},
    ),
    DataLoader: (
        "data_loader",
        {
            **dict.fromkeys(["simple", "multiprocess", "evaluation"], {"batch_size": 2}),
            "epochs": {"batch_words": 10},
            "multitask": Refused("multitask"),
        },
    ),
    BatchSampler: (
        "data_loader.batch_sampler",
        {"bucket": {"batch_size": 2}, "max_tokens_sampler": {"max_tokens": 20}},
    ),
    Seq2SeqEncoder: (
        "model.encoder.context",
        {
            **dict.fromkeys(["gru", "lstm", "rnn", "augmented_lstm", "residual_bilstm"], RNN),
            **dict.fromkeys(["alternating_lstm", "stacked_bidirectional_lstm"], STACK),
            "feedforward": {"feedforward": {"num_layers": 1, "hidden_dims": 8, "activations": "relu"}},
            "pytorch_transformer": {"num_layers": 1, "feedforward_hidden_dim": 8},
            "compose": {"encoders": [{"type": "pass_through"}, {"type": "gru", **RNN}]},
            "gated-cnn-encoder": {"layers": [[[2, 64]]]},
            "bidirectional_language_model_transformer": {"hidden_dim": 8, "num_layers": 1},
        },
    ),
}
NAMES = [(kind, name) for kind in KINDS for name in kind.list_available()]


@pytest.fixture(scope="module")
def few(tmp_path_factory):
    return head(TRAIN, 6, tmp_path_factory.mktemp("few") / "in.conllu")


def trained(tmp_path, path, overrides, **options):
    overrides = {"trainer.num_epochs": 2, "export": False, "stages": {}, **overrides}
    if "data_loader" not in overrides:
        overrides["data_loader.min_batches"] = 1
    return morph_allen.train(path, tmp_path / "run", dev=path, recipe="fast", overrides=overrides, **options)


def metrics_in(tmp_path):
    return json.loads((tmp_path / "run" / "metrics.json").read_text())


@pytest.fixture(autouse=True)
def no_pictures(monkeypatch):
    monkeypatch.setattr("morph_allen.training.progress.Progress.draw", lambda _: None)
    monkeypatch.setitem(sys.modules, "wandb", None)


@pytest.mark.parametrize(("kind", "name"), NAMES, ids=[f"{kind.__name__}-{name}" for kind, name in NAMES])
def test_every_registered_name(kind, name, few, tmp_path):
    place, needs = KINDS[kind]
    options = needs.get(name, {})
    part = {"type": name} | ({} if isinstance(options, Refused) else options)
    overrides = {place: name if kind is Trainer else [part] if kind is TrainerCallback else part}
    if kind is MomentumScheduler:
        overrides["trainer.optimizer"] = {"type": "sgd", "lr": 0.1, "momentum": 0.9}
    if isinstance(options, Refused):
        with pytest.raises(InputError, match=options):
            trained(tmp_path, few, overrides)
    else:
        assert len(trained(tmp_path, few, overrides).analyze(["Ev", "."])) == 2
        assert len({epoch["loss"] for epoch in metrics_in(tmp_path)["history"]}) == 2


@pytest.mark.parametrize("name", TokenIndexer.list_available())
def test_every_token_indexer(name, few, tmp_path):
    if name == "elmo_characters":
        files = {"options_file": "options.json", "weight_file": "lm_weights.hdf5"}
        embedder = {"type": "elmo_token_embedder"} | {k: str(shared(f"embeddings/elmo/{v}")) for k, v in files.items()}
        options = {}
    elif name.startswith("pretrained_transformer"):
        options = {"model_name": write_transformer(tmp_path / "bert")}
        options["max_length"] = 16
        embedder = {"type": name, **options}
    elif name == "characters":
        options = {"min_padding_length": 1}
        embedder = {"type": "character_encoding", "embedding": EMBEDDING | {"vocab_namespace": "token_characters"}}
        embedder["encoder"] = {"type": "boe", **EMBEDDING}
    else:
        options, embedder = (
            ({"hidden_dim": 4}, {"type": "pass_through", "hidden_dim": 4}) if name == "spacy" else ({}, EMBEDDING)
        )
    overrides = {
        "model.encoder.embedders.own": {"type": "indexed", "indexer": {"type": name, **options}, "embedder": embedder}
    }
    if name in ("spacy", "pretrained_transformer"):
        with pytest.raises(InputError, match="one vector for each word"):
            trained(tmp_path, few, overrides)
    else:
        assert len(trained(tmp_path, few, overrides).analyze(["Ev", "yepyeni"])) == 2


def test_a_plain_allennlp_trainer_and_loader_stop_on_the_loss(few, tmp_path):
    trainer = {"type": "gradient_descent", "optimizer": "adam", "num_epochs": 3, "validation_metric": "-loss"}
    loader = {"batch_sampler": {"type": "bucket", "batch_size": 2}}
    morph_allen.train(
        few, tmp_path / "run", dev=few, recipe="multi_team_small", overrides={"trainer": trainer, "data_loader": loader}
    )
    assert metrics_in(tmp_path)["best_epoch"] == 2 and metrics_in(tmp_path)["best_validation_loss"] > 0


def test_every_optimizer_gets_the_same_learning_rates(few, tmp_path):
    def rates(name):
        overrides = {"trainer.optimizer.type": name, "trainer.learning_rate_scheduler": None}
        params = Params.from_file("fast", overrides, {"TRAIN_PATH": few})
        run = TrainModel.from_params(params, serialization_dir=str(tmp_path), local_rank=0)
        return [group["lr"] for group in run.trainer.optimizer.param_groups]

    assert rates("fused_adamw") == rates("adamw") == rates("adam") and len(set(rates("adam"))) == 3


def test_a_callback_decides_when_to_validate(few, tmp_path):
    callback = {"type": "should_validate_callback", "validation_interval": 2}
    trained(tmp_path, few, {"trainer.num_epochs": 4, "trainer.callbacks": [callback]})
    assert ["lemma_accuracy" in epoch for epoch in metrics_in(tmp_path)["history"]] == [True, False, True, False]


def test_the_vocabulary_decides_which_words_are_known(few, tmp_path):
    inventory = trained(tmp_path, few, {"vocabulary.min_count": {"tokens": 2}}).manifest.inventory
    assert inventory.words and min(inventory.word_counts) >= 2
    with pytest.raises(InputError, match="counts only"):
        trained(tmp_path, few, {"vocabulary.min_count": {"labels": 2}}, force=True)


@pytest.mark.parametrize(
    ("package", "overrides", "extra"),
    [
        ("tensorboardX", {"trainer.callbacks": ["tensorboard"]}, "tensorboard"),
        ("transformers.optimization", {"trainer.learning_rate_scheduler": {"type": "constant"}}, "transformers"),
    ],
)
def test_a_part_that_needs_an_extra_names_it(few, tmp_path, monkeypatch, package, overrides, extra):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(InputError, match=rf"\[{extra}\]"):
        trained(tmp_path, few, overrides)


def test_an_export_that_fails_is_one_plain_line(few, tmp_path, capfd):
    context = {"type": "pytorch_transformer", "num_layers": 1, "feedforward_hidden_dim": 8}
    trained(tmp_path, few, {"model.encoder.context": context, "export": True})
    printed, said = capfd.readouterr()
    assert printed == "" and "The model will run on torch." in said and "Error" not in said
