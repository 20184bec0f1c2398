import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
import torch
from embedding_files import write_transformer
from support import DEV, assert_same_analyses, forms_of, head, run, shared, train

import morph_allen
from morph_allen.modules.token_embedders.elmo import ElmoEmbedder
from morph_allen.modules.token_embedders.elmo_many_langs import ElmoManyLangsEmbedder
from morph_allen.modules.token_embedders.transformer import TransformerEmbedder

SENTENCES = [["ab", "cab", "é", "x" * 40], ["b"]]
WRITE_RANDOM_MODEL = """
import json, sys, torch
from pathlib import Path
from elmoformanylangs import Embedder
from elmoformanylangs.frontend import Model
from elmoformanylangs.modules.embedding_layer import EmbeddingLayer

folder, sentences = Path(sys.argv[1]), json.loads(sys.argv[2])
encoder = dict(name="elmo", projection_dim=6, cell_clip=3, proj_clip=0.5, dim=10, n_layers=2)
tokens = dict(name="cnn", activation="relu", filters=[[1, 4], [3, 5]], n_highway=2)
tokens.update(word_dim=5, char_dim=4, max_characters_per_token=12)
config = dict(encoder=encoder, token_embedder=tokens, dropout=0.1)
(folder / "sizes.json").write_text(json.dumps(config))
(folder / "config.json").write_text(json.dumps(dict(config_path="/gone/sizes.json")))
layers = []
for name, size, items in (("word", 5, ["ab", "b"]), ("char", 4, [*"abc", "<bow>", "<eow>"])):
    table = {item: n for n, item in enumerate([*items, "<oov>", "<bos>", "<eos>", "<pad>"])}
    (folder / f"{name}.dic").write_text("".join(f"{item}\\t{n}\\n" for item, n in table.items()))
    layers.append(EmbeddingLayer(size, table))
torch.manual_seed(0)
model = Model(config, *layers)
for weight in model.parameters():
    weight.data.normal_(std=0.5)
torch.save(model.token_embedder.state_dict(), folder / "token_embedder.pkl")
torch.save(model.encoder.state_dict(), folder / "encoder.pkl")
print(json.dumps([row for vectors in Embedder(str(folder)).sents2elmo(sentences) for row in vectors.tolist()]))
"""


def assert_survives_a_move(tmp_path, source, **options):
    folder = train(tmp_path / "run", path := head(DEV, 8, tmp_path / "in.conllu"), dev=path, **options)
    before = list(morph_allen.load(folder).analyze_many(forms_of(path)))
    shutil.rmtree(source)
    moved = morph_allen.load(shutil.move(folder / "model.tar.gz", tmp_path / "moved.tar.gz"))
    assert_same_analyses(before, map(moved.analyze, forms_of(path)))
    return moved


def test_elmo_gives_its_reference_vectors(tmp_path):
    folder = shared("embeddings/elmo")
    # The reference carries state from batch to batch, so only its first batch started afresh.
    sentences = [group[0].split() for group in json.loads((folder / "sentences.json").read_text())]
    expected = []
    for number in range(len(sentences)):
        with h5py.File(folder / f"lm_embeddings_{number}.hdf5") as file:
            expected.append(np.concatenate(file["0"][...], axis=-1))
    embedder = ElmoEmbedder(str(tmp_path), str(folder)).eval()
    mix = embedder.elmo._elmo.scalar_mix_0
    mix.scalar_parameters[2].data.fill_(50)  # The reference holds the top layer.
    for _ in range(2):
        assert embedder(sentences).numpy() == pytest.approx(np.concatenate(expected), abs=1e-5)


def test_an_elmo_model_needs_no_file_after_training(tmp_path):
    source = shutil.copytree(shared("embeddings/elmo"), tmp_path / "elmo", copy_function=shutil.copyfile)
    source.chmod(0o755)
    assert_survives_a_move(tmp_path, source, recipe="multi_team_small", embeddings=[str(source)])


def test_elmo_for_many_langs_agrees_with_its_own_package(tmp_path):
    package = Path(sys.prefix, "reference")
    if not package.exists():
        pytest.skip("scripts/test installs elmoformanylangs")
    (source := tmp_path / "elmo").mkdir()
    command = [sys.executable, "-c", WRITE_RANDOM_MODEL, source, json.dumps(SENTENCES)]
    expected = json.loads(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(package)}))
    assert ElmoManyLangsEmbedder(str(tmp_path), str(source)).eval()(SENTENCES).numpy() == pytest.approx(
        np.array(expected), abs=1e-5
    )
    assert_survives_a_move(tmp_path, source, recipe="fast", embeddings=[str(source)])


def test_a_frozen_embedder_runs_once_a_sentence(tmp_path, monkeypatch):
    embedder, computed = TransformerEmbedder(str(tmp_path), write_transformer(tmp_path / "bert")), []
    compute = embedder.compute
    monkeypatch.setattr(embedder, "compute", lambda sentences: computed.extend(sentences) or compute(sentences))
    embedder.prepare(SENTENCES * 2)
    first, second = embedder.train()(SENTENCES), embedder(SENTENCES)
    assert sorted(computed) == sorted(SENTENCES) and torch.equal(first, second)


@pytest.mark.parametrize("fine_tuned", [False, True])
def test_accurate_carries_a_local_transformer_and_takes_any_sentence(tmp_path, fine_tuned):
    source = write_transformer(tmp_path / "bert")
    overrides = {"model.encoder.embedders.transformer.trainable": fine_tuned}
    analyzer = assert_survives_a_move(tmp_path, source, recipe="accurate", transformer=source, overrides=overrides)
    words = analyzer.analyze(["\u200b", "x" * 500, *["kitap"] * 100])
    assert len(words) == 102 and all(0 <= word.confidence <= 1 for word in words)


def test_without_the_hub_accurate_names_the_way_out(tmp_path):
    offline = os.environ | {
        "HF_HUB_OFFLINE": "1",
        "HF_HOME": str(tmp_path / "hub"),
        "HF_HUB_CACHE": str(tmp_path / "hub"),
    }
    said = run("train", DEV, "--recipe=accurate", "-o", tmp_path / "run", env=offline, ok=False).stderr
    assert "hub cannot be reached" in said and "--transformer FOLDER" in said
