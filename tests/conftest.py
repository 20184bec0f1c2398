import gc
import os

import pytest
from hypothesis import settings
from support import DEV, TRAIN, head, once, rewritten, to_ud, train

import morph_allen

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")
# As in our command. With torch imported, a full collection is slow.
gc.set_threshold(200_000, 20, 20)


@pytest.fixture(scope="session")
def common(tmp_path_factory):
    """A folder that all of pytest's workers share, which also takes the place of the user's cache."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MORPH_ALLEN_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def model(common):
    return once(
        common,
        "default",
        lambda out: train(out, dev=DEV, overrides={"trainer.num_epochs": 16, "stages.splitter.length.steps": 300}),
    )


@pytest.fixture(scope="session")
def analyzer(model):
    return morph_allen.load(model)


@pytest.fixture(scope="session")
def ud_model(common):
    def make(out):
        path = rewritten(TRAIN, common / "tr_toy-ud-train.conllu", to_ud)
        train(out, path, recipe="fast", overrides={"trainer.num_epochs": 15})

    return once(common, "ud", make)


@pytest.fixture(scope="session")
def multi_team(common):
    """Multi-Team, trained on a dozen sentences until it knows them."""

    def make(out):
        path = head(TRAIN, 12, common / "dozen.conllu")
        overrides = {
            "trainer.num_epochs": 6,
            "data_loader.min_batches": 40,
            "data_loader.batch_words": 30,
            "data_loader.repeat": True,
        }
        (common / "plain.jsonnet").write_text(
            "(import 'multi_team_small.jsonnet') + { dropout:: 0, sizes+:: { hidden: 64 } }"
        )
        train(
            out,
            path,
            dev=path,
            recipe=str(common / "plain.jsonnet"),
            overrides=overrides | {"trainer.optimizer.lr": 0.02},
        )

    return once(common, "multi_team", make)
