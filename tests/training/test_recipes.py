import json
import shutil

import pytest
import torch
from allennlp.commands.evaluate import evaluate_from_archive
from allennlp.commands.train import TrainModel
from allennlp.common import Params
from embedding_files import VECTORS, write_polyglot, write_text_vectors, write_transformer
from support import DEV, ENGLISH, TOY, TRAIN, head, shared, train

import morph_allen
import morph_allen.plugin
from morph_allen import InputError, recipes
from morph_allen.modules.token_embedders.word_vectors import WordVectors
from morph_allen.network.onnx_network import OnnxNetwork


@pytest.fixture(scope="module")
def variables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    (folder / "text.txt").write_text("Ben geldim. O gitti.")
    small = head(TRAIN, 6, folder / "small.conllu")
    embeddings = [
        write_polyglot(folder / "poly.pkl"),
        write_text_vectors(folder / "fast.vec"),
        write_text_vectors(folder / "w2v.txt"),
    ]
    return {
        "TRAIN_PATH": small,
        "DEV_PATH": small,
        "DONOR_PATHS": head(ENGLISH, 3, folder / "donor.conllu"),
        "EMBEDDINGS_PATH": ",".join(embeddings),
        "LEMMATIZER_PATH": str(train(folder / "lemmatizer", small, recipe="cbnu_lemmatizer")),
        "TEXT_PATHS": str(folder / "text.txt"),
        "TEACHER_PATH": str(TOY),
        "TRANSFORMER": write_transformer(folder / "transformer"),
    }


def config(folder, text):
    (folder / "own.jsonnet").write_text(text)
    return str(folder / "own.jsonnet")


@pytest.mark.parametrize("name", recipes.by_name())
def test_every_config_builds_learns_and_predicts(name, variables, tmp_path):
    if name == "multi_team_elmo":
        variables = variables | {"EMBEDDINGS_PATH": str(shared("embeddings/elmo"))}
    shrunk = "+ { sizes+:: { hidden: 16 } }" if name.startswith("multi_team_") else ""
    params = Params.from_file(config(tmp_path, f"(import '{name}.jsonnet') {shrunk}"), ext_vars=variables)
    params["stages"] = {}
    if name == "cbnu":
        params["model"]["lemma_decoder"] = {"type": "pretrained", "path": variables["LEMMATIZER_PATH"]}
    training = TrainModel.from_params(params=params, serialization_dir=str(tmp_path), local_rank=0)
    model, examples = training.model, next(iter(training.trainer.data_loader))["examples"][:2]
    before = model.eval()(examples=examples)["loss"].item()
    optimizer = torch.optim.Adam(model.parameters(), 1e-4 if name == "multi_team" else 1e-3)
    for _ in range(3):
        optimizer.zero_grad()
        model.train()(examples=examples)["loss"].backward()
        optimizer.step()
    assert [name for name, weight in model.named_parameters() if weight.requires_grad and weight.grad is None] == []
    assert model.eval()(examples=examples)["loss"].item() < before
    assert [word.form for word in model.analyzer.analyze(["Ev", "."])] == ["Ev", "."]


def test_multi_team_has_the_papers_settings():
    found = Params.from_file("multi_team", ext_vars={"TRAIN_PATH": "a", "DONOR_PATHS": "b"}).as_flat_dict()
    expected = {
        "model.tag_decoder.teacher_forcing": 0.5,
        "model.lemma_decoder.teacher_forcing": 0.5,
        "model.encoder.dropout": 0.25,
        "trainer.patience": 4,
        "model.encoder.word_encoder.encoder.input_size": 128,
        "model.encoder.embedders.word.embedding_dim": 256,
        "model.encoder.dataset_embedder.embedding_dim": 32,
        "model.encoder.word_encoder.encoder.hidden_size": 512,
        "model.encoder.context.hidden_size": 512,
        "model.tag_decoder.decoder_net.target_embedding_dim": 128,
        "model.tag_decoder.decoder_net.decoding_dim": 1024,
        "stopping.min_epochs": 100,
        "max_words": 250_000,
    }
    assert found.items() >= expected.items()


def test_the_tagger_keeps_its_lemmatizer_as_it_was(variables, tmp_path, monkeypatch):
    shutil.copytree(variables["LEMMATIZER_PATH"], tmp_path / "first")
    monkeypatch.setenv("LEMMATIZER_PATH", str(tmp_path / "first"))
    run = train(tmp_path / "run", head(DEV, 9, tmp_path / "other.conllu"), recipe="cbnu_tagger")
    shutil.rmtree(tmp_path / "first")
    first, both = (
        morph_allen.load(path).network.lemma_decoder.state_dict().values()
        for path in (variables["LEMMATIZER_PATH"], run)
    )
    assert all(torch.equal(own, kept) for own, kept in zip(first, both, strict=True))
    assert "bundle_accuracy" not in evaluate_from_archive(variables["LEMMATIZER_PATH"], variables["DEV_PATH"])


def test_hard_attention_can_learn(variables, tmp_path):
    own = "(import 'multi_team_hard_attention.jsonnet') + (import 'lib/multi_team_small.libsonnet')"
    recipe = config(tmp_path, own + " + { dropout:: 0, sizes+:: { hidden: 48 } }")
    overrides = {
        "trainer.num_epochs": 4,
        "trainer.optimizer.lr": 0.02,
        "data_loader": {"type": "epochs", "batch_words": 30, "min_batches": 30},
    }
    path = variables["TRAIN_PATH"]
    morph_allen.train(path, tmp_path / "run", dev=path, recipe=recipe, overrides=overrides)
    assert evaluate_from_archive(tmp_path / "run", path)["lemma_accuracy"] > 90


def test_the_lemmas_that_an_encoder_reads_follow_the_weights(variables, tmp_path):
    overrides = {"stages": {}, "model.encoder.embedders.lemma": {"type": "lemma", "embedding_dim": 4}}
    params = Params.from_file("fast", overrides, variables)
    model = TrainModel.from_params(params=params, serialization_dir=str(tmp_path), local_rank=0).model.eval()
    forms = [["evlerdekiler", "masalardaki", "okuyacaklar"]]
    before = model.network.sentence_batch(forms, [0]).lemmas
    with torch.no_grad():
        for weight in model.lemma_decoder.parameters():
            weight.normal_()
    assert model.train().network.sentence_batch(forms, [0]).lemmas != before


def test_multi_team_trains_its_word_vectors_and_neither_paper_recases(variables, tmp_path):
    vectors = write_text_vectors(tmp_path / "a.vec")
    path = tmp_path / "in.conllu"
    path.write_text("1\tev\tev\t_\t_\tN\t_\t_\t_\t_\n2\tgel\tgel\t_\t_\tV\t_\t_\t_\t_\n\n")
    analyzer = morph_allen.load(train(tmp_path / "run", path, recipe="multi_team_small", embeddings=[vectors]))
    (embedder,) = (module for module in analyzer.network.encoder.modules() if isinstance(module, WordVectors))
    trained, untouched = embedder([["ev", "kitap"]]).tolist()
    assert trained != VECTORS[0].tolist() and untouched == VECTORS[1].tolist()
    for settings in (analyzer.manifest.settings, morph_allen.load(variables["LEMMATIZER_PATH"]).manifest.settings):
        assert not (settings.recase or settings.grounded_lemmas)


def test_a_config_for_an_earlier_release_keeps_its_word_dropout(variables, tmp_path):
    own = "(import 'multi_team.jsonnet') + { model+: { encoder+: { embedders+: { word+: { dropout_alpha: 3 } } } } }"
    params = Params.from_file(config(tmp_path, own), ext_vars={"TRAIN_PATH": "a"}).as_flat_dict()
    assert params["model.encoder.forgetting.word_alpha"] == 3 and not any("dropout_alpha" in key for key in params)


def test_allennlps_own_parts_can_be_named(variables, tmp_path):
    own = """(import 'multi_team_small.jsonnet') + { model+: {
      encoder+: { embedders+: { word: { type: 'indexed', indexer: 'single_id', embedder: { embedding_dim: 8 } } } },
      tag_decoder+: { decoder_net: {
        type: 'lstm_cell', decoding_dim: 160, target_embedding_dim: 8, attention: 'dot_product',
      } },
    } }"""
    run = train(tmp_path / "run", variables["TRAIN_PATH"], recipe=config(tmp_path, own))
    assert len(morph_allen.load(run).analyze(["Ev", "yeni"])) == 2


def test_an_export_with_lengths_baked_in_is_caught(variables, tmp_path, capsys):
    run = train(
        tmp_path / "run",
        variables["TRAIN_PATH"],
        overrides={"model.encoder.context": {"type": "gru", "hidden_size": 8}},
    )
    assert "Not exported" in capsys.readouterr().err
    assert not isinstance(morph_allen.load(run).network, OnnxNetwork)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("model+: { tag_decoder: { type: 'bundel' } }", "own.jsonnet:2: unknown type 'bundel' for model.tag_decoder"),
        ("model+: { colour: 1 }", "own.jsonnet:2: unknown option 'colour'"),
        ("model+: { 1 }", r"own.jsonnet:2:\d+"),
        ("width:: error 'no width'", "own.jsonnet:2.*no width"),
        ("data_loader+: { batch_words: 'many' }", "own.jsonnet:2: .*batch_words"),
    ],
)
def test_a_wrong_config_is_named_with_its_line(variables, tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        train(
            tmp_path / "run",
            variables["TRAIN_PATH"],
            recipe=config(tmp_path, f"(import 'default.jsonnet') + {{\n{change}\n}}"),
        )
    assert not (tmp_path / "run").exists()


def test_wrong_options_are_refused(tmp_path):
    with pytest.raises(InputError, match="Did you mean 'accurate'"):
        train(tmp_path, recipe="acurate")
    with pytest.raises(InputError, match="makes no use of --transformer"):
        train(tmp_path, transformer="some/model")


def test_patience_waits_for_the_least_number_of_epochs(variables, tmp_path):
    overrides = {
        "trainer.num_epochs": 20,
        "trainer.optimizer.lr": 0,
        "trainer.patience": 1,
        "stopping": {"min_epochs": 4},
        "export": False,
    }
    run = train(
        tmp_path / "run", variables["TRAIN_PATH"], dev=variables["DEV_PATH"], recipe="fast", overrides=overrides
    )
    assert len(json.loads((run / "metrics.json").read_text())["history"]) == 4


@pytest.mark.parametrize(
    ("name", "width"), [("word2vec/euclidean_vectors.bin", 100), ("fasttext/non_ascii_fasttext.bin", 300)]
)
def test_cbnu_is_sized_by_the_kind_of_its_vectors(name, width):
    given = {"TRAIN_PATH": "a", "LEMMATIZER_PATH": "b", "EMBEDDINGS_PATH": str(shared(f"embeddings/{name}"))}
    assert Params.from_file("cbnu_tagger", ext_vars=given)["model"]["encoder"]["width"] == width


def test_a_windows_drive_does_not_part_a_list_of_paths():
    given = {"TRAIN_PATH": "a", "DONOR_PATHS": r"C:\one.conllu,D:/two.conllu:three"}
    assert Params.from_file("default", ext_vars=given)["donor_data_paths"] == [
        r"C:\one.conllu",
        "D:/two.conllu",
        "three",
    ]
