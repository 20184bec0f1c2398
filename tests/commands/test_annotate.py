import gzip
import json
import shutil
import subprocess
import unicodedata
from pathlib import Path

import pytest
from support import BIN, CASES, CLEAN, DEV, STORED, TRAIN, run, shared, validated, word_rows


def analyses(text):
    return [(unicodedata.normalize("NFC", row[2]), row[5]) for row in word_rows(text)]


def unpredicted(text, columns):
    rows = [line.split("\t") for line in text.split("\n")]
    return [[cell for at, cell in enumerate(row) if not (row[0].isdigit() and at in columns)] for row in rows]


@pytest.fixture(scope="module")
def clean(model):
    return run("annotate", model, CLEAN).stdout


@pytest.mark.parametrize("path", sorted(CASES.glob("same-*")), ids=lambda path: path.stem)
def test_the_same_analyses_as_the_clean_file(model, clean, path):
    found = run("annotate", model, path).stdout
    assert analyses(found) == analyses(clean)
    assert [row[1] for row in word_rows(found)] == [row[1] for row in word_rows(path.read_text("utf-8-sig"))]


@pytest.mark.parametrize("path", sorted(CASES.glob("keep-*")), ids=lambda path: path.stem)
def test_all_but_the_predicted_columns_is_kept(model, ud_model, path):
    for folder, columns in ((model, {2, 5}), (ud_model, {2, 3, 4, 5})):
        assert unpredicted(run("annotate", folder, path).stdout, columns) == unpredicted(
            path.read_bytes().decode(), columns
        )


@pytest.mark.parametrize("name", ["refuse-spaces.conllu", "missing.conllu"])
def test_a_failure_is_one_line_and_leaves_the_output_as_it_was(model, tmp_path, name):
    (tmp_path / "out").write_text("old")
    said = run("annotate", model, CASES / name, "-o", tmp_path / "out", ok=False).stderr
    assert said.startswith(f"{CASES / name}:") and said.count("\n") == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_empty_input_standard_input_and_the_same_path(model, clean, tmp_path):
    assert run("annotate", model, CASES / "empty.conllu").stdout == ""
    assert run("annotate", model, stdin=CLEAN.read_text("utf-8")).stdout == clean
    (path := tmp_path / "in.conllu.gz").write_bytes(gzip.compress(CLEAN.read_bytes()))
    run("annotate", model, path, "-o", path)
    assert gzip.decompress(path.read_bytes()).decode() == clean


def test_keep_existing_fills_only_the_gaps(model):
    path = CASES / "partial-annotation.conllu"
    kept = analyses(run("annotate", model, path, "--keep-existing").stdout)
    assert kept[:2] == [("çocuk", "N;NOM;PL;3"), ("kitap", "N;3;NOM;SG")] and kept[3] == (".", "_")
    assert kept[2][0] == "OKU" and kept[2][1].startswith("V;")
    assert analyses(run("annotate", model, path).stdout)[2][0] == "oku"


def test_a_given_bundle_guides_the_lemma():
    lines = "".join(f"1\tsobam\t_\t_\t_\t{feats}\t_\t_\t_\t_\n\n" for feats in ("N;3;NOM;SG;PSS1S", "N;3;NOM;SG"))
    assert [lemma for lemma, _ in analyses(run("annotate", STORED, "--keep-existing", stdin=lines).stdout)] == [
        "soba",
        "sobam",
    ]


def test_keep_existing_completes_a_ud_bundle_and_refuses_another_scheme(ud_model):
    line = "1\tkitapları\t_\tNOUN\t_\t_\t_\t_\t_\t_\n"
    assert word_rows(run("annotate", ud_model, "--keep-existing", stdin=line).stdout)[0][2:6] == [
        "kitap",
        "NOUN",
        "N",
        "Case=Acc|Number=Plur",
    ]
    assert "dev.conllu:3: " in run("annotate", ud_model, DEV, "--keep-existing", ok=False).stderr


def test_a_lexicon_overrides_the_model_and_context_chooses_among_its_entries(model, tmp_path):
    (tmp_path / "own.tsv").write_text(
        "çocuklar\tADJ\tkid\nokudu\t*\tread\nkitap\tADV\tx\nkitap\tN;NOM;SG;3\tbook\n", "utf-8"
    )
    found = analyses(run("annotate", model, CLEAN, "--lexicon", tmp_path / "own.tsv").stdout)
    assert (found[0], found[3], found[4][0], found[4][1][0]) == (("kid", "ADJ"), ("book", "N;3;NOM;SG"), "read", "V")


def test_confidence_and_alternatives_go_into_misc_once(model):
    once = run("annotate", model, "--input=text", "--top=2", stdin="Zorp|a=b.").stdout
    assert [item.partition("=")[0] for item in word_rows(once)[0][9].split("|")][-3:] == [
        "TokenRange",
        "Confidence",
        "Analysis2",
    ]
    again = run("annotate", model, "--confidence", stdin=once).stdout
    assert "Analysis2" not in again and again.count("Confidence=") == once.count("Confidence=")


def test_text_and_tokens_in_jsonl_and_a_table_out(model):
    assert run("annotate", model, "--input=text", stdin="Ben geldim.").stdout.startswith(
        "# newdoc id = stdin\n# newpar\n# sent_id = stdin:0\n# text = Ben geldim.\n"
    )
    word = json.loads(run("annotate", model, "--input=text", "--output=jsonl", stdin="Ben geldim.").stdout)["words"][1]
    assert (word["lemma"], word["start"], word["end"]) == ("gel", 4, 10)
    table = run("annotate", model, "--input=tokens", "--output=table", stdin="Ben geldim \x1b[2J").stdout
    assert table.split("\n")[1].split()[:2] == ["geldim", "gel"] and "\x1b" not in table


def test_a_folder_gets_one_output_each_and_survives_a_bad_file(model, clean, tmp_path):
    inputs = [CASES / "refuse-spaces.conllu", shutil.copy(CLEAN, tmp_path / "good.conllu")]
    said = run("annotate", model, *inputs, "-o", tmp_path / "out", ok=False).stderr
    assert "refuse-spaces.conllu:4:" in said and "1 of 2 files" in said
    assert {path.name: path.read_text("utf-8") for path in (tmp_path / "out").glob("[!.]*")} == {"good.conllu": clean}
    assert "Skipped 1 of 1" in run("annotate", model, inputs[1], "-o", tmp_path / "out").stderr
    assert (
        "another input"
        in run("annotate", model, CLEAN, shutil.copy(CLEAN, tmp_path), "-o", tmp_path / "out", ok=False).stderr
    )


def test_processes_change_no_answer_and_a_closed_pipe_is_quiet(model, tmp_path):
    (path := tmp_path / "large.conllu").write_bytes(Path(TRAIN).read_bytes() * 12)
    assert run("annotate", model, path, "--threads=1").stdout == run("annotate", model, path, "--threads=3").stdout
    with subprocess.Popen(
        [BIN / "morph-allen", "annotate", model, path], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_ud_output_passes_uds_validator(ud_model, tmp_path):
    run("annotate", ud_model, shared("ud/tr_imst-ud-dev.conllu.gz"), "--top=3", "-o", tmp_path / "out.conllu")
    assert validated(tmp_path / "out.conllu").endswith("*** PASSED ***")
