import gzip
import io
import json
import pickle
import sys
import tarfile

import onnx
import pytest
from allennlp.models.archival import load_archive
from support import FIXTURES, TEST, forms_of

import morph_allen
import morph_allen.plugin
from morph_allen import InputError
from morph_allen.corpus import limits

STORED = FIXTURES / "format-1" / "model.tar.gz"
LOADERS = pytest.mark.parametrize("load", [morph_allen.load, load_archive])


def altered(tmp_path, changes, extra=None):
    """A copy of the stored archive, in which `changes` maps names to functions of their bytes."""
    with tarfile.open(STORED) as source, tarfile.open(tmp_path / "model.tar.gz", "w:gz") as target:
        for member in source:
            data = changes.get(member.name, bytes)(source.extractfile(member).read()) if member.isfile() else b""
            member.size = len(data)
            target.addfile(member, io.BytesIO(data))
        if extra:
            target.addfile(extra, io.BytesIO())
    return tmp_path / "model.tar.gz"


def with_model_options(tmp_path, **options):
    def change(data):
        config = json.loads(data)
        return json.dumps(config | {"model": config["model"] | options}).encode()

    return altered(tmp_path, {"config.json": change})


@pytest.mark.parametrize("open_analyzer", [morph_allen.load, lambda path: load_archive(path).model.eval().analyzer])
@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_model_of_each_format_opens_and_gives_the_same_output(open_analyzer, version):
    folder = FIXTURES / f"format-{version}"
    expected = [json.loads(line)["words"] for line in (folder / "expected.jsonl").read_text("utf-8").splitlines()]
    found = [
        [word.to_json() for word in words]
        for words in open_analyzer(folder).analyze_many(forms_of(TEST)[: len(expected)])
    ]
    assert found == [
        [w | {"confidence": pytest.approx(w["confidence"], abs=1e-3)} for w in words] for words in expected
    ]


def test_a_stored_splitter_still_splits():
    sentences = morph_allen.load(FIXTURES / "format-3").sentences_in("Ben geldim. O gitti.")
    assert [sentence.forms for sentence in sentences] == [["Ben", "geldim", "."], ["O", "gitti", "."]]


@LOADERS
def test_a_newer_format_asks_for_an_upgrade(tmp_path, load):
    with pytest.raises(InputError, match="format version 99.*Upgrade"):
        load(altered(tmp_path, {"format.json": lambda _: b'{"format_version": 99}'}))


@LOADERS
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data[:-4],
        lambda data: data[:-30_000] + bytes([data[-30_000] ^ 1]) + data[-29_999:],
        lambda data: b"",
        lambda data: gzip.compress(b"words"),
    ],
)
def test_a_damaged_archive_is_refused(tmp_path, load, damage):
    (tmp_path / "model.tar.gz").write_bytes(damage(STORED.read_bytes()))
    with pytest.raises(InputError, match="damaged, cut short or not a model"):
        load(tmp_path)


@LOADERS
@pytest.mark.parametrize(
    ("name", "kind"), [("../out", tarfile.REGTYPE), ("{}/out", tarfile.REGTYPE), ("out", tarfile.SYMTYPE)]
)
def test_nothing_is_written_outside(tmp_path, load, name, kind):
    member = tarfile.TarInfo(name.format(tmp_path))
    member.type, member.linkname = kind, str(tmp_path)
    with pytest.raises(InputError, match="refused"):
        load(altered(tmp_path, {}, member))
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["", "vocabulary", "config.json", "meta.json/inner"])
def test_members_may_not_collide(tmp_path, name):
    with pytest.raises(InputError, match="damaged"):
        load_archive(altered(tmp_path, {}, tarfile.TarInfo(name)))


@LOADERS
def test_the_unpacked_size_is_limited(load, monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", 1000)
    with pytest.raises(InputError, match="past the limit"):
        load(STORED)


def test_weights_are_never_unpickled(tmp_path):
    class Payload:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    with pytest.raises(InputError, match="cannot open the model"):
        load_archive(altered(tmp_path, {"weights.safetensors": lambda _: pickle.dumps(Payload())}))
    assert not (tmp_path / "ran").exists()


def test_the_config_is_not_jsonnet(tmp_path):
    with pytest.raises(InputError, match="cannot open the model"):
        load_archive(altered(tmp_path, {"config.json": lambda data: data + b" + {}"}))


@pytest.mark.parametrize("decoder", [{"type": "planted.Decoder"}, "planted.Decoder", {"type": "subprocess.Popen"}])
def test_no_module_is_imported_for_the_archive(tmp_path, monkeypatch, decoder):
    (tmp_path / "planted.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError, match="--include-package"):
        load_archive(with_model_options(tmp_path, tag_decoder=decoder))
    assert "planted" not in sys.modules


@pytest.mark.parametrize(
    "options", [{"options_file": "http://127.0.0.1:1/x"}, {"transformer_kwargs": {"trust_remote_code": True}}]
)
def test_a_config_may_not_reach_outside(tmp_path, options):
    with pytest.raises(InputError, match="its config"):
        load_archive(with_model_options(tmp_path, encoder=options))


def test_a_graph_may_not_read_local_files(tmp_path, monkeypatch):
    def with_outside_weights(data):
        onnx.save(onnx.load_from_string(data), tmp_path / "g.onnx", save_as_external_data=True, location="local.bin")
        return (tmp_path / "g.onnx").read_bytes()

    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="damaged"):
        morph_allen.load(altered(tmp_path, {"network/forms.onnx": with_outside_weights}))
