import pytest

from morph_allen import InputError
from morph_allen.corpus.sentence import Sentence
from morph_allen.morphology.casing import Casing
from morph_allen.morphology.folding import Folding
from morph_allen.morphology.text_rules import TextRules, language_of
from morph_allen.splitting.rules import RuleLabeller
from morph_allen.splitting.splitter import Splitter


def split(rules, text):
    tokens = Splitter(RuleLabeller(rules, Folding("")), Casing(False), lambda _: False).split(text)
    return " ".join(form + " ‖" * end for form, end in zip(tokens.forms, tokens.ends_sentence.tolist(), strict=True))


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "We can’t\r\ngo, Mr. Smith. So", "We ca n’t go , Mr. Smith . ‖ So ‖"),
        ("en", "WE DON'T KNOW.", "WE DO N'T KNOW . ‖"),
        ("tr", "Çocuk do\u0308ndu\u0308. Sonra", "Çocuk do\u0308ndu\u0308 . ‖ Sonra ‖"),
        ("hsb", "To je (dom).", "To je ( dom ) . ‖"),
        ("ko", "To je (dom).", "To je ( dom ) . ‖"),
        ("en", "a " + "(!" * 5000, "a " + "(!" * 5000 + " ‖"),
    ],
    ids=range(6),
)
def test_the_rules_of_the_language_or_the_multilingual_ones(language, text, expected):
    assert split(TextRules(language), text) == expected


def test_treebank_forms_become_exceptions_unless_usually_split():
    sentences = [Sentence.of_forms(forms) for forms in (["e-mail", "so."], ["so", "."], ["so", "."])]
    assert split(TextRules.of("en", sentences), "An e-mail, so.") == "An e-mail , so . ‖"


def test_the_language_is_a_code_and_comes_from_a_standard_name():
    assert (language_of("x/tr_imst-ud-train.conllu.gz"), language_of("my_data.conllu")) == ("tr", "xx")
    with pytest.raises(InputError, match="not a language code"):
        TextRules("../os")
