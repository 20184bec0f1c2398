"""No file of the user's is lost, and no stale result is kept."""

import os
import shutil
import signal
import subprocess

import pytest
from support import BIN, CLEAN, DEV, FIXTURES, TOY, run, wait_until, word_rows


@pytest.fixture
def story(tmp_path):
    (tmp_path / "story.txt").write_text("Ben geldim\n")
    return tmp_path / "story.txt"


def into_folder(source, *options, model=TOY, **more):
    return run("annotate", model, source, "--input=tokens", "-o", f"{source.parent}/out/", *options, **more)


@pytest.mark.parametrize("is_our_own_edited", [False, True])
def test_a_file_that_is_not_as_we_wrote_it_needs_force(story, tmp_path, is_our_own_edited):
    into_folder(story) if is_our_own_edited else (tmp_path / "out").mkdir()
    (gold := tmp_path / "out" / "story.conllu").write_text("gold")
    os.utime(gold, (0, 0))
    assert "--force" in into_folder(story, ok=False).stderr and gold.read_text() == "gold"
    into_folder(story, "--force")
    assert "geldim" in gold.read_text()


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1"])
def test_an_open_stream_is_appended_to(tmp_path, name):
    (tmp_path / "all").write_text("earlier\n")
    with (tmp_path / "all").open("a") as file:
        subprocess.run([BIN / "morph-allen", "annotate", TOY, CLEAN, "-o", name], stdout=file, check=True)
    assert (tmp_path / "all").read_text("utf-8") == "earlier\n" + run("annotate", TOY, CLEAN).stdout


@pytest.mark.parametrize(
    "command",
    [
        "annotate run a.conllu -o run/model.tar.gz --force",
        "annotate run a.conllu --lexicon own.tsv -o link",
        "annotate run a.conllu b.conllu -o b.conllu",
        "annotate run a.conllu -o read-only",
        "score a.conllu a.conllu --train b.conllu --report b.conllu",
        "score a.conllu a.conllu --model run --report run/model.tar.gz",
        "score a-dev.conllu a.conllu --report a-train.conllu",
    ],
)
def test_no_output_replaces_an_input_or_a_read_only_file(tmp_path, command):
    shutil.copytree(TOY, tmp_path / "run")
    for name in ("a.conllu", "b.conllu", "a-dev.conllu", "a-train.conllu", "read-only"):
        shutil.copy(DEV, tmp_path / name)
    (tmp_path / "read-only").chmod(0o444)
    (tmp_path / "own.tsv").write_text("a\t*\tb\n")
    (tmp_path / "link").symlink_to("own.tsv")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    said = run(*command.split(), cwd=tmp_path, ok=False).stderr
    assert "would overwrite the input" in said or "read-only." in said
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGHUP])
def test_no_partial_file_stays_for_good(tmp_path, stop):
    command = [BIN / "morph-allen", "annotate", TOY, "-o", tmp_path / "out"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)
    ) as process:
        wait_until(lambda: any(tmp_path.iterdir()))
        process.send_signal(stop)
        process.wait()
    assert any(tmp_path.iterdir()) == (stop == signal.SIGKILL)
    run("annotate", TOY, CLEAN, "-o", tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_another_input_of_the_same_name_is_refused(story, tmp_path):
    into_folder(story)
    (tmp_path / "2024").mkdir()
    (other := tmp_path / "2024" / "story.txt").write_text("O gitti\n")
    os.utime(other, (0, 0))
    said = run("annotate", TOY, other, "--input=tokens", "-o", tmp_path / "out", ok=False).stderr
    assert "another file" in said and "geldim" in (tmp_path / "out" / "story.conllu").read_text()


def test_a_result_is_reused_only_for_the_same_content_model_and_options(story, tmp_path):
    def is_skipped(*options, **more):
        return "Skipped" in into_folder(story, *options, **more).stderr

    (lexicon := tmp_path / "own.tsv").write_text("Ben\t*\tme\n")
    assert [is_skipped(), is_skipped(), is_skipped("--top=2"), is_skipped()] == [False, True, False, False]
    assert not is_skipped(model=FIXTURES / "format-1") and not is_skipped("--lexicon", lexicon)
    lexicon.write_text("Ben\t*\tus\n")
    assert not is_skipped("--lexicon", lexicon)
    story.write_text("Sen geldin\n")
    os.utime(story, (0, 0))
    assert not is_skipped("--lexicon", lexicon) and "geldin" in (tmp_path / "out" / "story.conllu").read_text()
    assert len((tmp_path / "out" / ".morph-allen.jsonl").read_text().splitlines()) == 1


def test_the_figures_of_an_earlier_analysis_are_removed():
    line = "1\tevde\t_\t_\t_\t_\t_\t_\t_\tGloss=house\n"
    earlier = run("annotate", TOY, "--top=2", stdin=line).stdout
    assert "Analysis2" in earlier and word_rows(run("annotate", TOY, stdin=earlier).stdout)[0][9] == "Gloss=house"


def test_ids_are_unique_across_files(story, tmp_path):
    (tmp_path / "more").mkdir()
    output = run("annotate", TOY, story, shutil.copy(story, tmp_path / "more"), "--input=tokens").stdout
    assert len({line for line in output.splitlines() if line.startswith("# sent_id")}) == 2


@pytest.mark.parametrize("name", [os.fsdecode(b"caf\xe9"), "n" * 240], ids=["latin-1", "long"])
def test_any_file_name_will_do(tmp_path, name):
    (source := tmp_path / f"{name}.txt").write_text("Ben geldim.")
    run("annotate", TOY, source, "--input=text", "-o", f"{tmp_path}/out/")
    assert "geldim" in (tmp_path / "out" / f"{name}.conllu").read_text("utf-8")
