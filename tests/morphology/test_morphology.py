import gzip
import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import CASES, shared

from morph_allen import InputError
from morph_allen.corpus import conllu
from morph_allen.corpus.sentence import Sentence
from morph_allen.morphology.casing import CASINGS, TITLE, Casing
from morph_allen.morphology.edits import EditAlphabet, common_endings
from morph_allen.morphology.givens import Given
from morph_allen.morphology.glossary import spelt_out
from morph_allen.morphology.inventory import Inventory
from morph_allen.morphology.lexicon import Lexicon
from morph_allen.morphology.patterns import TagPattern
from morph_allen.morphology.schemes import UD, UNIMORPH, recognise
from morph_allen.morphology.treebank import Treebank
from morph_allen.morphology.user_lexicon import read_user_lexicon

WORDS = st.text(st.sampled_from("abAIıİißΣς#") | st.characters(exclude_categories=["Cs"]), min_size=1, max_size=12)


def sentence(*words):
    made = Sentence.of_forms(form for form, _, _ in words)
    for row, (_, lemma, feats) in zip(made.words, words, strict=True):
        row[2], row[5] = lemma, feats
    return made


@given(WORDS, WORDS, st.booleans(), st.sampled_from([0, 10]))
def test_the_edit_actions_rebuild_any_lemma(form, lemma, dotted_i, uses):
    endings = common_endings([(form, lemma)] * uses, Casing(dotted_i))
    alphabet = EditAlphabet(sorted(set(lemma)), Casing(dotted_i), endings)
    assert alphabet.decode([form], [[action] for action in alphabet.encode(form, lemma)]) == [lemma]


def test_a_common_ending_is_one_action():
    pairs = [(f"{stem}ies", f"{stem}y") for stem in "bcdfghjklm"] + [("mice", "mouse")]
    endings = common_endings(pairs, Casing(False))
    assert [(ending.cut, ending.text) for ending in endings] == [(3, "y")]
    alphabet = EditAlphabet("eosuy", Casing(False), endings)
    assert len(alphabet.encode("ponies", "pony")) == 1 < len(alphabet.encode("mice", "mouse"))


@given(WORDS, st.booleans())
def test_no_casing_changes_the_length(form, dotted_i):
    assert {len(Casing(dotted_i).apply(casing, form)) for casing in CASINGS} == {len(form)}


def test_dropping_a_suffix_takes_two_actions():
    assert len(EditAlphabet("ışk", Casing(True)).encode("Işıklardan", "ışık")) == 2


def test_turkish_and_german_letters_survive():
    assert (Casing(True).lower("İLIK"), Casing(True).apply(TITLE, "izmir")) == ("ilık", "İzmir")
    assert Casing(False).lower("Iß") == "iß"


def test_bundles_have_one_order():
    assert UNIMORPH.tags(UNIMORPH.parse("_", "_", "SG;{FIN/NFIN};V;SG")).feats == "V;SG;{FIN/NFIN}"
    tags = UD.tags(UD.parse("NUM", "a|b", "NumType=Card|Number=Sing|Case=Nom"))
    assert tags[1:] == ("NUM", "a|b", "Case=Nom|Number=Sing|NumType=Card")


def test_the_scheme_is_recognised_and_may_not_change():
    assert recognise([sentence(("a", "a", "_"))], "in") is None
    assert recognise([sentence(("a", "a", "Case=Nom"))], "in") is UD
    with pytest.raises(InputError, match="in:2: .*cannot be mixed"):
        recognise([sentence(("a", "a", "N;SG"), ("b", "b", "Case=Nom"))], "in")


def test_gaps_differ_from_blank_values():
    (example,) = Treebank.of("in", list(conllu.read(CASES / "partial-annotation.conllu")), UNIMORPH).examples
    assert example.bundles == ["N\t3\tNOM\tPL", None, "", ""]
    assert example.lemmas == ["çocuk", None, "OKU", "."]
    words = [sentence(("_", "_", "N"), ("a", "_", "N"), ("b", "_", "_"))]
    assert Treebank.of("in", words, UNIMORPH).examples[0].lemmas == ["_", None, None]
    assert Treebank.of("in", words, UNIMORPH, underscore_is_lemma=True).examples[0].lemmas == ["_", "_", None]


def test_a_decomposed_treebank_is_learnt_composed():
    word = unicodedata.normalize("NFD", "göz")
    treebank = Treebank.of("in", [sentence((word, word, "N"))], UNIMORPH)
    assert treebank.decomposed and treebank.examples[0].forms == treebank.examples[0].lemmas == ["göz"]


def test_one_odd_lemma_does_not_override_a_hundred():
    treebank = Treebank.of(
        "in", [sentence(("cats", "odd", "N"), *[("cats", "cat", "N")] * 100, ("go", "go", "V"))], UNIMORPH
    )
    lexicon = Lexicon.of(Inventory.of([treebank], UNIMORPH), treebank.examples, 0)
    assert lexicon.lemmas("cats", "N") == [("cat", 100), ("odd", 1)]
    assert lexicon.known_lemmas == {"cat", "odd", "go"}


def test_a_user_lexicon_as_a_spreadsheet_saves_it(tmp_path):
    (tmp_path / "own.tsv").write_bytes(
        b'\xef\xbb\xbfLemma\tBundle\tForm\tNote\r\nmouse\t"PL;N"\tmice \tok\r\n\t\t\r\ny\t*\tx\t\r\n'
    )
    expected = {"mice": [Given("mouse", TagPattern("N\tPL"))], "x": [Given("y")]}
    assert read_user_lexicon(tmp_path / "own.tsv", UNIMORPH, {"N", "PL"}) == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [("mice,N,mouse", "expected 3 tab-separated"), ("mice\tN;PLL\tmouse", "unknown feature 'PLL'. Did you mean 'PL'")],
)
def test_a_bad_lexicon_line_is_named(tmp_path, line, message):
    (tmp_path / "own.tsv").write_text(f"# mine\n{line}\n")
    with pytest.raises(InputError, match=f"own.tsv:2: {message}"):
        read_user_lexicon(tmp_path / "own.tsv", UNIMORPH, {"N", "PL"})


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("IN+ESS", "inside+essive"),
        ("{ACC/DAT}", "accusative or dative"),
        ("PSS1S", "possessor: first person singular"),
        ("UPOS=NOUN", "noun"),
        ("Mood=Prs", "mood: persuasive"),
        ("Number[psor]=Sing", "singular (of the possessor)"),
        ("PronType=Int,Rel", "kind: interrogative or relative"),
        ("Voice=CauPass", "voice: causative and passive"),
        ("ODD", "ODD"),
    ],
)
def test_features_are_spelt_out(code, words):
    assert spelt_out(code) == words


def test_no_universal_feature_of_the_shared_treebanks_lacks_words():
    texts = (gzip.decompress(path.read_bytes()).decode() for path in shared("").rglob("*.conllu.gz"))
    columns = {feats for text in texts for feats in set(re.findall(r"(?m)^[0-9]+(?:\t[^\t]*){4}\t([^\t]*)", text))}
    features = {feature for feats in columns for feature in re.split("[|;]", feats)}
    # HebBinyan is not universal, and UD defines no Definite=2.
    assert {own for own in features if spelt_out(own) == own and "HebBinyan" not in own} <= {"_", "Definite=2"}
