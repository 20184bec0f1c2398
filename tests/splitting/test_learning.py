"""What a splitter learns from a treebank, shown on made-up languages."""

import json
import os
import random

import pytest
from support import TRAIN, blanking, once, rewritten, run, train, validated, with_a_tree

import morph_allen
from morph_allen.corpus import conllu
from morph_allen.files.reading import Block

CHANCE = random.Random(0)
STEMS = ["".join(CHANCE.choice("bklmnprst") + CHANCE.choice("aeiou") for _ in range(3)) for _ in range(150)]
HAN = ["".join(chr(0x4E00 + CHANCE.randrange(60)) for _ in range(CHANCE.randint(2, 3))) for _ in range(25)]
THAI = ["กิน", "ข้าว", "น้ำ", "ไป", "โรงเรียน", "แมว"]


def sentence(tokens, spaced=True):
    """Each token is a form, or a form and its words. `_` joins a token to the next."""
    lines, count = [], 0
    for token in tokens:
        form, *words = token if isinstance(token, tuple) else (token,)
        misc = "SpaceAfter=No" if form.endswith("_") or not spaced else "_"
        form = form.rstrip("_")
        if words:
            lines.append(f"{count + 1}-{count + len(words)}\t{form}" + "\t_" * 7 + f"\t{misc}")
        for word in words or [form]:
            count += 1
            upos = "PUNCT" if word in ".。" else "AUX" if word == "dir" else "NOUN"
            lines.append(f"{count}\t{word}\t{word.lower()}\t{upos}\t_\t_\t_\t_\t_\t{'_' if words else misc}")
    return "\n".join(lines) + "\n\n"


def made_up(chance):
    def noun():
        return chance.choice(STEMS)

    def phrase():
        stem = noun()
        options = [[stem], [(f"{stem}dir", stem, "dir")], ["ha noi"], ["do_", "n't"], ["Dr.", stem.title()]]
        # "des" is two words after "fin", and one after "vu".
        return chance.choice([*options, ["fin", ("des", "de", "les"), stem], ["vu", "des", stem], ["ha", stem]])

    if chance.random() < 0.3:
        words = chance.choice([HAN, THAI])
        return sentence([*chance.choices(words, k=5), "。"], spaced=False)
    return sentence([noun().title(), *phrase(), *phrase(), f"{noun()}_", "."])


@pytest.fixture(scope="module")
def trained(common):
    def make(out):
        chance = random.Random(1)
        for name, count in (("train", 500), ("dev", 30)):
            (common / f"{name}.conllu").write_text("".join(made_up(chance) for _ in range(count)), "utf-8")
        environment = os.environ | {"TRAIN_PATH": str(common / "train.conllu"), "DEV_PATH": str(common / "dev.conllu")}
        overrides = {"trainer.num_epochs": 3, "stages.splitter.length.steps": 400}
        run("train", "fast", "-s", out, "-o", json.dumps(overrides), program="allennlp", env=environment)

    return once(common, "made_up", make)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Kalo fin des bomi vu des rate.", "Kalo|fin|de|les|bomi|vu|des|rate|."),
        ("Kalo zuzuwadir rate. Kalo ZUZUWADIR rate.", "Kalo|zuzuwa|dir|rate|. Kalo|ZUZUWA|DIR|rate|."),
        ("Kalo ha\nnoi ha bomi.", "Kalo|ha noi|ha|bomi|."),
        ("Kalo don’t Dr. Rate bomi.", "Kalo|do|n’t|Dr.|Rate|bomi|."),
        (
            f"{HAN[3]}{HAN[4]}。{HAN[0]}{HAN[1][0]}\n{HAN[1][1:]}{HAN[2]}。",
            f"{HAN[3]}|{HAN[4]}|。 {HAN[0]}|{HAN[1]}|{HAN[2]}|。",
        ),
        ("แมวกินข้าวไปโรงเรียน。", "แมว|กิน|ข้าว|ไป|โรงเรียน|。"),
    ],
)
def test_what_the_treebank_shows_is_learned(trained, text, expected):
    sentences = morph_allen.load(trained).analyze_text(text)
    assert " ".join("|".join(word.form for word in words) for words in sentences) == expected


def test_the_words_of_a_token_share_its_offsets_and_cut_tokens_have_their_own(trained):
    (words,) = morph_allen.load(trained).analyze_text("Kalo fin des bomi don't rate.")
    assert [(word.start, word.end) for word in words[2:7]] == [(9, 12), (9, 12), (13, 17), (18, 20), (20, 23)]


def test_given_tokens_are_expanded_but_analyze_keeps_its_words(trained):
    import spacy

    tokens = ["Kalo", "fin", "des", "bomi", "."]
    assert "3-4\tdes\t" in run("annotate", trained, "--input=tokens", stdin=" ".join(tokens)).stdout
    assert [word.form for word in morph_allen.load(trained).analyze(tokens)] == tokens
    nlp = spacy.blank("xx")
    nlp.add_pipe("morph_allen", config={"model": str(trained)})
    assert [token.lemma_ for token in nlp(" ".join(tokens))][1:3] == ["fin", "de+les"]


def test_the_output_passes_uds_validator(trained, tmp_path):
    text = f"Kalo fin des  bomi don't.\n\nKalo ha\nnoi rate 👍.\n{HAN[0]}\n{HAN[1]}。"
    sentences = conllu.parse(Block("out", 1, 0, run("annotate", trained, "--input=text", stdin=text).stdout))
    conllu.write(map(with_a_tree, sentences), tmp_path / "out.conllu")
    assert validated(tmp_path / "out.conllu").endswith("*** PASSED ***")


def test_training_scores_raw_text_too(trained):
    metrics = json.loads((trained / "metrics.json").read_text())
    assert metrics["text_validation_words_f1"] > 97 and metrics["text_validation_sentences_f1"] > 90


def test_a_treebank_that_marks_no_spaces_still_teaches_punctuation(tmp_path):
    path = rewritten(TRAIN, tmp_path / "in.conllu", blanking(9))
    analyzer = morph_allen.load(
        train(tmp_path / "run", path, recipe="fast", overrides={"stages.splitter.length.steps": 100})
    )
    assert [s.forms for s in analyzer.sentences_in("Ben geldim. O gitti.")] == [
        ["Ben", "geldim", "."],
        ["O", "gitti", "."],
    ]
