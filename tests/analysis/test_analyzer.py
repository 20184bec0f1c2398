import itertools
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import CASES, DEV, TEST, assert_same_analyses, forms_of

import morph_allen
from morph_allen import InputError
from morph_allen.analysis.annotation import annotate
from morph_allen.annotating.formats.conllu import ConlluWriter
from morph_allen.annotating.formats.interface import Options
from morph_allen.corpus import conllu
from morph_allen.corpus.sentence import Sentence
from morph_allen.decoding import lemmatizer
from morph_allen.files.reading import Block
from morph_allen.network import onnx_network

SENTENCES = forms_of(DEV) + forms_of(TEST)
FORMS = st.text(st.characters(exclude_characters='\t\n\r\0"', exclude_categories=["Cs"]), min_size=1, max_size=80)


@pytest.fixture(params=["model", "multi_team"])
def either(request):
    return request.getfixturevalue(request.param)


def test_a_word_has_its_lemma_features_and_confidence(analyzer):
    word = analyzer.analyze(["Çocuklar", "kitabı", "okudu", "."])[1]
    assert (word.form, word.lemma, word.features, word.upos) == ("kitabı", "kitap", ("N", "3", "ACC", "SG"), None)
    assert 0.5 < word.confidence <= 1
    assert analyzer.analyze([]) == []
    assert [[word.lemma for word in words] for words in analyzer.analyze_text("Ben geldim. O gitti.")] == [
        ["ben", "gel", "."],
        ["o", "git", "."],
    ]


def test_an_analysis_does_not_depend_on_the_batch(either):
    together = list(morph_allen.load(either).analyze_many(SENTENCES[:40]))
    analyzer = morph_allen.load(either)
    assert_same_analyses(together, [analyzer.analyze(forms) for forms in SENTENCES[39::-1]][::-1])


def test_nor_on_the_caches_which_stay_bounded(model, analyzer, monkeypatch):
    expected = list(analyzer.analyze_many(SENTENCES))
    monkeypatch.setattr(lemmatizer, "_CACHED_PAIRS", 10)
    monkeypatch.setattr(onnx_network, "_CACHED_FORMS", 20)
    small = morph_allen.load(model)
    assert_same_analyses(expected, map(small.analyze, SENTENCES))
    assert len(small.network._forms) <= 20 and len(small._find._lemmatizer._cache) < 50


def test_nor_on_the_threads(model, analyzer):
    with ThreadPoolExecutor(8) as pool:
        assert_same_analyses(analyzer.analyze_many(SENTENCES), pool.map(morph_allen.load(model).analyze, SENTENCES))


def test_gold_annotation_has_no_effect(either):
    gold = list(conllu.read(DEV))
    blank = [sentence.unannotated() for sentence in gold]
    assert_same_analyses(*(annotate(morph_allen.load(either), sentences) for sentences in (gold, blank)))


def test_analyze_many_is_lazy(analyzer):
    assert next(analyzer.analyze_many(itertools.repeat(["Ben", "geldim"])))[1].lemma == "gel"


def test_unseen_characters_are_copied(either):
    (forms,) = forms_of(CASES / "copy-unseen.conllu")
    for word in morph_allen.load(either).analyze(forms):
        assert 0 < len(word.lemma) <= len(word.form) and set(word.lemma.lower()) <= set(word.form.lower())
    assert morph_allen.load(either).analyze(["빙셥쐴"])[0].lemma == "빙셥쐴"


def test_an_address_is_its_own_lemma(analyzer):
    forms = ["https://example.org/kitapları", "www.example.org/evlerde", "ben@example.org"]
    assert [word.lemma for word in analyzer.analyze([*forms, "kitapları"])] == [*forms, "kitap"]


def test_long_input_is_not_cut(either):
    forms = [form for forms in SENTENCES * 8 for form in forms][:5000] + ["ab" * 5000]
    words = morph_allen.load(either).analyze(forms)
    assert [word.form for word in words] == forms and words[-1].lemma == forms[-1]


@pytest.mark.parametrize("case", [str.upper, str.title])
def test_capitals_lose_little(analyzer, case):
    changed = [[case(form.replace("i", "İ") if case is str.upper else form) for form in forms] for forms in SENTENCES]
    plain, found = ([word[1:3] for words in analyzer.analyze_many(s) for word in words] for s in (SENTENCES, changed))
    assert sum(a == b for a, b in zip(plain, found, strict=True)) > 0.97 * len(plain)


def test_alternatives_follow_the_best_and_share_what_is_left(either):
    analyzer = morph_allen.load(either)
    plain, words = analyzer.analyze(["Zorpa", "yazı", "blikmiş"]), analyzer.analyze(["Zorpa", "yazı", "blikmiş"], top=4)
    assert_same_analyses([plain], [words])
    for word in words:
        confidences = [option.confidence for option in (word, *word.alternatives)]
        assert 1 < len({option[:6] for option in (word, *word.alternatives)}) == len(confidences) <= 4
        assert confidences == sorted(confidences, reverse=True) and sum(confidences) <= 1 + 1e-6


@pytest.mark.parametrize("words", ["a string", ["a", ""], ["a\tb"], [1], ["\ud800"], ["a"] * 50_001], ids=range(6))
def test_bad_sentences_are_refused(analyzer, words):
    with pytest.raises(InputError):
        analyzer.analyze(words)


@given(st.lists(FORMS, min_size=1, max_size=6))
def test_any_sentence_gives_valid_conllu(analyzer, forms):
    sentence = Sentence.of_forms(forms)
    (words,) = annotate(analyzer, [sentence], top=2)
    written = ConlluWriter(Options(confidence=True)).sentence(sentence, words, "out", ())
    (parsed,) = conllu.parse(Block("out", 1, 0, written))
    assert parsed.forms == forms and all(0 <= word.confidence <= 1 for word in words)


def test_loading_imports_neither_torch_nor_allennlp(model):
    code = f"import sys, morph_allen; morph_allen.load({str(model)!r}).analyze(['a'])\n"
    code += "print({'torch', 'allennlp'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_spacy_component(model, ud_model):
    import spacy

    for path, morph in ((ud_model, "Case=Acc|Number=Sing"), (model, "UniMorph=3,ACC,N,SG")):
        nlp = spacy.blank("tr")
        nlp.add_pipe("morph_allen", config={"model": str(path)})
        token = list(nlp.pipe(["", "Çocuklar \n kitabı okudu."]))[1][2]
        assert (token.lemma_, token.pos_, str(token.morph)) == ("kitap", "NOUN", morph)


def test_a_generator_may_reuse_its_list(analyzer):
    def reusing():
        words = []
        for forms in SENTENCES[:3]:
            words += forms
            yield words
            words.clear()

    assert_same_analyses(analyzer.analyze_many(reusing()), analyzer.analyze_many(SENTENCES[:3]))


@pytest.mark.parametrize(
    "call",
    [
        lambda analyzer: analyzer.analyze(None),
        lambda analyzer: analyzer.analyze(["a"], top="2"),
        lambda analyzer: analyzer.analyze_text(b"a"),
        lambda analyzer: list(analyzer.analyze_many(None)),
    ],
)
def test_an_argument_of_the_wrong_type_is_an_input_error(analyzer, call):
    with pytest.raises(InputError):
        call(analyzer)


def test_leaving_out_the_candidates_that_cannot_win_changes_no_analysis(analyzer):
    forms = [form[::-1] if position % 3 else form for own in SENTENCES for position, form in enumerate(own)]
    lengths = list(map(len, SENTENCES))
    full, pruned = (analyzer.analyze_flat(forms, lengths, with_confidence=own) for own in (True, False))
    assert (pruned.lemmas, pruned.bundles) == (full.lemmas, full.bundles)
    assert len(pruned._candidates.owners) < len(full._candidates.owners)
