"""Folding, recasing and the grounds for a lemma, on small made-up treebanks."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DEV, TOY, TRAIN, forms_of

import morph_allen
from morph_allen.morphology.folding import Folding, alphabet_of
from morph_allen.morphology.recasing import Recaser

FRENCH = Folding(alphabet_of({"l'": 5, "été": 3, "offices-là": 2, "«": 2, '"': 1, "un": 3, "œuvre": 1}))
TURKISH = Folding(alphabet_of({"konuş": 3, "insan": 3, "İzmir": 1, "’": 2}))
RUSSIAN = Folding(alphabet_of({"книги": 9, "мой": 9, "дом": 9, "web": 1}))
ARABIC = Folding(alphabet_of({"ذهب": 3, "إلى": 3}))
POINTED = Folding(alphabet_of({"ذَهَبَ": 3}))
ODD = "’«—ﬁﺫ\xad\u200b\u200d\u0301\u0307\u064e\u0640…ș…oоｏİI\xa0 "
FORMS = st.text(st.sampled_from(ODD + "aeiиذ") | st.characters(exclude_categories=["Cs", "Cc"]), min_size=1, max_size=6)


@pytest.mark.parametrize(
    ("folding", "typed", "expected"),
    [
        (FRENCH, "l’", "l'"),
        (FRENCH, "ofﬁces‑là", "offices-là"),
        (FRENCH, "of\xadfices\u200b", "offices"),
        (FRENCH, unicodedata.normalize("NFD", "été"), "été"),
        (FRENCH, "“", "«"),
        (FRENCH, "œuvre", "œuvre"),
        (FRENCH, "👍🏽", "👍🏽"),
        (FRENCH, "❤️", "❤️"),
        (TURKISH, "'", "’"),
        (TURKISH, "konuș", "konuş"),
        (TURKISH, "İnsan".lower(), "insan"),
        (RUSSIAN, "кни\u0301ги", "книги"),
        (RUSSIAN, "мой", "мой"),
        (RUSSIAN, "дoм", "дом"),
        (ARABIC, "ذَهَبَ", "ذهب"),
        (ARABIC, "ﺫﻫﺐ", "ذهب"),
        (POINTED, "ذَهَبَ", "ذَهَبَ"),
    ],
)
def test_a_form_is_folded_to_the_treebanks_own_spelling(folding, typed, expected):
    assert folding(["un", typed]) == ["un", expected]


@given(st.sampled_from([FRENCH, TURKISH, RUSSIAN, ARABIC, POINTED]), st.lists(FORMS, max_size=4))
def test_folding_twice_changes_nothing(folding, forms):
    folded = folding(forms)
    assert folding(folded) == folded and all(folded) and len(folded) == len(forms)


@pytest.fixture(scope="module", params=["new", "stored by 0.2.0"])
def either(request, model):
    return morph_allen.load(model if request.param == "new" else TOY)


@given(st.lists(st.sampled_from([*ODD, "Ben", "geldim", ".", " "]), max_size=12).map("".join))
def test_offsets_point_at_the_typed_form(either, text):
    for word in (word for words in either.analyze_text(text) for word in words):
        assert text[word.start : word.end].split() == word.form.split()


@pytest.mark.parametrize(
    "retype",
    [
        lambda form: unicodedata.normalize("NFD", form),
        lambda form: f"{form[:2]}\xad{form[2:]}" if len(form) > 3 else form,
        lambda form: form.replace("ş", "ș"),
    ],
)
def test_retyped_words_keep_their_form_and_get_the_clean_analysis(either, retype):
    for forms in forms_of(DEV)[:20]:
        typed = list(map(retype, forms))
        assert either.analyze(typed) == [
            word._replace(form=own) for word, own in zip(either.analyze(forms), typed, strict=True)
        ]


def test_a_word_broken_at_a_lines_end_has_the_lemma_of_the_whole(either):
    (whole,), (broken,) = (either.analyze_text(text) for text in ("Ben kitapları okudum.", "Ben kitap-\nları okudum."))
    assert (broken[1].form, broken[1].lemma) == ("kitap-ları", whole[1].lemma)


@pytest.mark.parametrize("form", ["2024", "244", "3,5", "Москва", "東京"])
def test_numbers_keep_their_digits_and_other_scripts_their_letters(either, form):
    assert either.analyze(["Ben", form, "okudum", "."])[1].lemma == form


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("BEN KİTAP OKUDUM .", True),
        (" ".join(forms_of(TRAIN)[0]).title(), True),
        ("Theresa May", False),
        ("NATO , UNHCR , WHO", False),
    ],
)
def test_names_and_abbreviations_are_not_taken_for_headings(analyzer, words, expected):
    recaser = Recaser(analyzer.manifest.inventory.casing, analyzer.lexicon)
    assert recaser.is_in_capitals(words.split()) == expected
