import csv
import io

from support import TRAIN, run

from morph_allen.corpus import conllu


def test_planted_errors_come_first(tmp_path):
    sentences = list(conllu.read(TRAIN))
    stops = [(own, own.words[-1]) for own in (sentences[3], sentences[8])]
    stops[0][1][5], stops[1][1][2] = sentences[0].words[0][5], "wrong"
    conllu.write(sentences, tmp_path / "in.conllu")
    (tmp_path / "short.jsonnet").write_text("(import 'fast.jsonnet') + { length+: { steps: 150 } }")
    listed = run("check", tmp_path / "in.conllu", "--recipe", tmp_path / "short.jsonnet", "--seed=1").stdout
    rows = list(csv.DictReader(io.StringIO(listed), delimiter="\t"))[:10]
    found = {int(row["line"]): (row["suggested_lemma"], row["suggested_tags"]) for row in rows}
    assert [found.get(own.line_of(row)) for own, row in stops] == [(row[1], "_") for _, row in stops]
