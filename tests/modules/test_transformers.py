import shutil
import tarfile

import huggingface_hub.constants
import pytest
import torch
from allennlp.models.archival import load_archive
from embedding_files import write_transformer
from support import DEV, assert_same_analyses, forms_of, head, train

import morph_allen
from morph_allen import InputError, recipes
from morph_allen.modules.token_embedders.transformer import TransformerEmbedder
from morph_allen.network.onnx_network import OnnxNetwork

SIZES = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2, "num_hidden_layers": 3}


@pytest.mark.parametrize(
    ("kind", "options"),
    [("xlnet", {"d_model": 16, "n_layer": 3, "n_head": 2, "d_inner": 16}), ("modernbert", SIZES | {"pad_token_id": 0})],
)
def test_other_encoders_tell_words_apart(tmp_path, kind, options):
    embedder = TransformerEmbedder(str(tmp_path), write_transformer(tmp_path / kind, kind, **options)).eval()
    assert not torch.allclose(embedder([["ab"]]), embedder([["cd"]]))


@pytest.mark.parametrize(
    ("kind", "options", "cause"),
    [("mt5", {"d_model": 16, "d_ff": 16, "num_layers": 1}, "only an encoder"), ("canine", SIZES, "each subword")],
)
def test_what_cannot_work_is_refused_with_the_cause(tmp_path, kind, options, cause):
    with pytest.raises(InputError, match=cause):
        TransformerEmbedder(str(tmp_path), write_transformer(tmp_path / kind, kind, **options))


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Puts a new random model at the head of `some/model`, in a hub cache that is all there is of the hub."""
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    repository = tmp_path / "hub" / "models--some--model"
    (repository / "refs").mkdir(parents=True)

    def publish(revision):
        (repository / "refs" / "main").write_text(revision)
        return write_transformer(repository / "snapshots" / revision)

    return publish


def test_a_model_keeps_to_its_revision_of_the_transformer(tmp_path, publish):
    publish("a" * 40)
    model = train(tmp_path / "run", head(DEV, 8, tmp_path / "in.conllu"), recipe="accurate", transformer="some/model")
    before = morph_allen.load(model).analyze(["Ben", "geldim"])
    publish("b" * 40)
    assert_same_analyses([before], [morph_allen.load(model).analyze(["Ben", "geldim"])])


def test_no_service_is_asked_to_convert_a_model(tmp_path, publish, monkeypatch):
    shutil.move(f"{publish('a' * 40)}/model.safetensors", tmp_path)
    asked = []
    # The hub's client stays offline, but transformers is to think that it could ask.
    monkeypatch.setattr("transformers.modeling_utils.is_offline_mode", lambda: False)
    monkeypatch.setattr("transformers.modeling_utils.auto_conversion", lambda *args, **_: asked.append(args))
    with pytest.raises(InputError) as refusal:
        TransformerEmbedder(str(tmp_path), "some/model")
    assert asked == [] and "safetensors" in str(refusal.value)


def test_accurate_annotates_without_torch_and_whatever_the_batch(tmp_path):
    path, source = head(DEV, 8, tmp_path / "in.conllu"), write_transformer(tmp_path / "bert")
    model = train(tmp_path / "run", path, recipe="accurate", transformer=source)
    shutil.rmtree(source)
    analyzer, sentences = morph_allen.load(model), forms_of(path)
    assert isinstance(analyzer.network, OnnxNetwork)
    assert_same_analyses(map(analyzer.analyze, sentences), analyzer.analyze_many(sentences))
    assert_same_analyses(
        map(analyzer.analyze, sentences), load_archive(model).model.eval().analyzer.analyze_many(sentences)
    )


@pytest.mark.parametrize("runtime", ["onnx", "onnx_int8"])
def test_a_graph_keeps_the_transformers_vectors(tmp_path, runtime):
    source, sentences = write_transformer(tmp_path / "bert"), [["ab", "[SEP]", "c"], ["defg"] * 20]
    exact, exported = (TransformerEmbedder(str(tmp_path), source, runtime=own).eval() for own in ("torch", runtime))
    assert exported.files and torch.allclose(exact(sentences), exported(sentences), atol=0.05)


def test_a_splitter_shares_the_models_transformer(tmp_path):
    (tmp_path / "own.jsonnet").write_text("(import 'accurate.jsonnet') + { transformer_splits:: true }")
    options = {"recipe": tmp_path / "own.jsonnet", "transformer": write_transformer(tmp_path / "bert")}
    model = train(
        tmp_path / "run", head(DEV, 30, tmp_path / "in.conllu"), {"stages.splitter.length.steps": 200}, **options
    )
    with tarfile.open(model / "model.tar.gz") as archive:
        assert [name for name in archive.getnames() if "layers.onnx" in name] == ["network/transformer/layers.onnx"]
    for analyzer in (morph_allen.load(model), load_archive(model / "model.tar.gz").model.eval().analyzer):
        assert b"transformer" in analyzer.splitter_files["network/context.onnx"]
        assert list(map(len, analyzer.analyze_text("Ben geldim. O gitti."))) == [3, 3]


def test_on_a_gpu_a_splitters_transformer_is_still_one_that_can_be_exported(tmp_path):
    (tmp_path / "own.jsonnet").write_text("(import 'accurate.jsonnet') + { transformer_splits:: true }")
    config = recipes.evaluate(tmp_path / "own.jsonnet", {"TRAIN_PATH": str(DEV), "NUM_GPUS": "1"})
    own, splitters = (part["model"]["encoder"]["embedders"] for part in (config, config["stages"]["splitter"]))
    assert (own["transformer"]["runtime"], splitters["transformer"]["runtime"]) == ("torch", "onnx_int8")
