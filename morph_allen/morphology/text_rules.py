"""What a model with no learned splitter stores about splitting its language."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from morph_allen.corpus.sentence import FORM, Sentence
from morph_allen.errors import InputError
from morph_allen.files.paths import PathLike, stem

MULTILINGUAL = "xx"


@dataclass(frozen=True)
class TextRules:
    """`forms` are treebank forms that are not plain letters or digits. Those that spaCy would split are exceptions."""

    language: str = MULTILINGUAL
    forms: list[str] = field(default_factory=list)
    has_multiword_tokens: bool = False

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z]{2,3}", self.language):
            raise InputError(f"'{self.language}' is not a language code. Use two or three letters, such as tr or hsb.")

    @classmethod
    def of(cls, language: str, sentences: list[Sentence]) -> "TextRules":
        whole = Counter(row[FORM] for sentence in sentences for row in sentence.words)
        # "no." must not become an exception if the treebank more often has "no" and then ".".
        apart = Counter(first + second for sentence in sentences for first, second in pairwise(sentence.forms))
        forms = [
            form
            for form, count in whole.items()
            if count > apart[form]
            and 1 < len(form) < 50
            and not form.isalpha()
            and not form.isdigit()
            and form.split() == [form]
        ]
        return cls(language, forms, any(sentence.has_ranges() for sentence in sentences))


def language_of(path: PathLike) -> str:
    """The language in a treebank file's standard name, such as `tr_imst-ud-train.conllu`."""
    named = re.fullmatch(r"([a-z]{2,3})_\w+-u[dm]-\w+", stem(path))
    return named[1] if named else MULTILINGUAL
