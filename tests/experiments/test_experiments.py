import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from embedding_files import write_text_vectors
from support import CASES, DEV, FEW_STEPS, TEST, TRAIN, forms_of, head, run, shared

import morph_allen
from morph_allen import InputError
from morph_allen.errors import import_extra
from morph_allen.experiments import installing
from morph_allen.experiments.pairing import rank_donors

CORPUS = Path(DEV).read_bytes()
SHARED_TASK = "/sigmorphon/2019/master/task2/UD_Turkish-IMST/tr_imst-um-{}.conllu"
UD = "/UniversalDependencies/UD_Turkish-IMST/master/{}"


@pytest.fixture
def served(monkeypatch):
    """Maps a path on a local server to the bytes that it sends, or to those and the length that it claims."""
    contents = {SHARED_TASK.format(split): CORPUS for split in ("train", "dev", "test")} | {
        UD.format("LICENSE.txt"): b"CC BY-NC-SA"
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            found = contents.get(self.path)
            data, length = found if isinstance(found, tuple) else (found or b"", len(found or b""))
            self.send_response(200 if found else 404)
            self.send_header("Content-Length", str(length))
            self.end_headers()
            self.wfile.write(data)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("MORPH_ALLEN_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield contents
        server.shutdown()


def test_fetch_shows_the_licence_and_then_uses_the_cache(served, tmp_path):
    first = run("fetch", "tr_imst")
    assert "CC BY-NC-SA" in first.stderr and Path(first.stdout.strip(), "tr_imst-um-dev.conllu").read_bytes() == CORPUS
    served.clear()
    run("fetch", "tr_imst", "-o", tmp_path / "data")
    assert (tmp_path / "data" / "tr_imst-um-train.conllu").read_bytes() == CORPUS


def test_fetch_joins_a_ud_training_file_in_parts(served):
    served |= {UD.format(f"tr_imst-ud-train-{part}.conllu"): CORPUS for part in "ab"}
    assert Path(run("fetch", "tr_imst", "--ud").stdout.strip(), "tr_imst-ud-train.conllu").read_bytes() == CORPUS * 2


@pytest.mark.parametrize(
    ("sent", "message"),
    [((CORPUS, 10**6), "download failed"), (b"<html>", "not CoNLL-U"), (None, "not found")],
    ids=range(3),
)
def test_a_broken_download_leaves_nothing(served, tmp_path, sent, message):
    served[SHARED_TASK.format("test")] = sent
    assert message in run("fetch", "tr_imst", ok=False).stderr
    assert list((tmp_path / "cache" / "treebanks").iterdir()) == []


@pytest.mark.parametrize("lacking", [None, "a-1", "b-2"])
def test_fetch_gets_all_the_parts_or_nothing(served, lacking):
    path = "/UniversalDependencies/UD_German-HDT/master/de_hdt-ud-{}.conllu"
    served |= {path.format(f"train-{part}"): CORPUS for part in {"a-1", "a-2", "b-1", "b-2"} - {lacking}}
    served[path.format("test")] = CORPUS
    result = run("fetch", "de_hdt", "--repository=UD_German-HDT", ok=not lacking)
    if lacking:
        assert f"train-{lacking}.conllu: not found" in result.stderr
    else:
        assert Path(result.stdout.strip(), "de_hdt-ud-train.conllu").read_bytes() == CORPUS * 4


def test_fetch_follows_the_current_release_and_keeps_the_users_changes(served, tmp_path):
    command, copy = ["fetch", "tr_imst", "--ud", "-o", tmp_path / "data"], tmp_path / "data" / "tr_imst-ud-train.conllu"
    for release in (CORPUS, CORPUS * 2):
        served[UD.format("tr_imst-ud-train.conllu")] = release
        run(*command)
        assert copy.read_bytes() == release
    served.clear()
    assert "may be out of date" in run(*command).stderr
    copy.write_text("corrected")
    assert "--force" in run(*command, ok=False).stderr and copy.read_text() == "corrected"


def test_an_unknown_treebank_suggests_the_nearest(served):
    assert "Did you mean 'tr_imst'?" in run("fetch", "tr_imts", ok=False).stderr


@pytest.mark.parametrize(
    ("target", "donors"), [("fi_pud", "fi"), ("lt_hse", "lv"), ("be_hse", "ru uk"), ("af_afribooms", "nl")]
)
def test_pair_agrees_with_the_paper(target, donors):
    best = rank_donors(
        shared(f"treebanks/{target}-um-train.conllu.gz"), list(map(str, shared("treebanks/donors").iterdir()))
    )[0]
    assert Path(best.path).name[:2] in donors.split()


def test_pair_ignores_punctuation_and_says_when_nothing_overlaps():
    assert run("pair", DEV, CASES / "keep-structure.conllu", TEST, DEV).stdout.split("\t")[::2][0] == TEST
    assert run("pair", DEV, CASES / "keep-structure.conllu").stdout.startswith("No overlap")


def test_a_sweep_survives_a_failed_run_and_skips_finished_ones(tmp_path):
    for name, source in (("good", DEV), ("bad", CASES / "refuse-spaces.conllu")):
        shutil.copy(source, tmp_path / f"{name}-um-train.conllu")
        shutil.copy(TEST, tmp_path / f"{name}-um-test.conllu")
    command = ["sweep", tmp_path, "--recipe=fast", "--overrides", json.dumps(FEW_STEPS), "-o", tmp_path / "out"]
    first = run(*command, ok=False)
    assert "bad-um-train.conllu:4: expected 10" in first.stderr and "0 (1 failed)" in first.stdout

    from distributed import LocalCluster

    with LocalCluster(
        n_workers=1, processes=False, dashboard_address="127.0.0.1:0", host="127.0.0.1", protocol="tcp"
    ) as cluster:
        second = run(*command, "--treebank=good", "--seeds=2", "--scheduler", cluster.scheduler_address)
    assert "Skipping 1 finished" in second.stderr and " ± " in second.stdout
    assert (tmp_path / "out" / "results.md").read_text("utf-8") == second.stdout


def test_a_missing_extra_says_what_to_install():
    with pytest.raises(InputError, match=r"pip install \".\[sweep\]\""):
        import_extra("not_installed_anywhere", "sweep")


def test_a_sweep_gives_each_variant_what_it_uses_and_trains_a_changed_one_again(tmp_path):
    for split in ("train", "dev"):
        head(DEV, 8, tmp_path / f"toy-um-{split}.conllu")
    recipes = [tmp_path / "plain.jsonnet", tmp_path / "both.jsonnet"]
    for path, variant in zip(recipes, ("multi_team_plain", "multi_team_e_d"), strict=True):
        path.write_text(f"(import '{variant}.jsonnet') + {{ sizes+:: {{ hidden: 16 }} }}")
    command = ["sweep", tmp_path, *(f"--recipe={path}" for path in recipes), "--overrides", json.dumps(FEW_STEPS)]
    command += [
        f"--with=toy={head(TEST, 4, tmp_path / 'donor')}",
        "--embeddings",
        write_text_vectors(tmp_path / "a.vec"),
    ]
    run(*command, "-o", tmp_path / "out")
    configs = [(tmp_path / "out" / path.stem / "toy" / "seed-1" / "config.json").read_text() for path in recipes]
    assert [("/donor" in text, "a.vec" in text) for text in configs] == [(False, False), (True, True)]
    recipes[0].write_text(recipes[0].read_text().replace("16", "8"))
    said = run(*command, "-o", tmp_path / "out").stderr
    assert "Skipping 1 finished" in said and "plain on toy, seed 1: done" in said


RELEASE = "/UniversalDependencies/UD_Turkish-BOUN/r2.17/{}"


@pytest.fixture
def short_recipe(tmp_path):
    (path := tmp_path / "short.jsonnet").write_text("(import 'fast.jsonnet') + { length+: { steps: 60 }, stages: {} }")
    return path


def test_an_installed_model_goes_by_its_names(served, short_recipe, tmp_path, monkeypatch):
    assert "Run: morph-allen install tr" in run("annotate", "tr", DEV, ok=False).stderr
    served |= {RELEASE.format("tr_boun-ud-train.conllu"): CORPUS, RELEASE.format("LICENSE.txt"): b"CC BY-NC-SA"}
    messages = run("install", "Turkish", "--recipe", short_recipe).stderr
    assert messages.index(" min on two cores") < messages.index("CC BY-NC-SA") < messages.index("Scores on")
    served.clear()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tr").mkdir()
    assert morph_allen.load("tr").analyze(["geldi"]) == morph_allen.load("tr_boun").analyze(["geldi"])
    assert "already installed" in run("install", "tr").stderr
    assert [line.split()[2] for line in run("install").stdout.splitlines() if line.endswith("installed")] == ["tr_boun"]


def test_a_failed_training_installs_nothing(served, tmp_path):
    served[RELEASE.format("tr_boun-ud-train.conllu")] = b"1\ta" + b"\t_" * 8 + b"\n"
    assert "nothing to learn" in run("install", "tr", ok=False).stderr
    assert not list((tmp_path / "cache").glob("models/*")) and not list((tmp_path / "cache").glob(".*"))


def test_a_large_treebank_is_sampled_from_all_over(tmp_path, monkeypatch):
    monkeypatch.setattr(installing, "_SENTENCES_IN_A_RUN", 5)
    every, kept = forms_of(TRAIN), forms_of(installing._sampled(Path(TRAIN), tmp_path, 400))
    assert 300 < sum(map(len, kept)) <= 400 and max(map(every.index, kept)) > len(every) / 2
