"""Raw text, split into sentences and words by spaCy's rules."""

import re
import threading
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from morph_allen.corpus import limits
from morph_allen.corpus.sentence import FORM, ID, MISC, Sentence
from morph_allen.errors import InputError
from morph_allen.files.paths import PathLike, stem
from morph_allen.files.reading import Block, read_blocks

MULTILINGUAL = "xx"

_BLOCK_CHARACTERS = 2**15
_PIECE_CHARACTERS = 2**17
_KNOWN_STRINGS = 10_000
# spaCy's rules take quadratic time on a long run of punctuation, so a longer run stays one word.
_LONG_RUN = re.compile(r"(?<!\S)\S{200,}")
_PARAGRAPH_BREAK = re.compile(r"(?:\r\n|\r(?!\n)|\n)[^\S\r\n]*[\r\n]")
_WHITESPACE = re.compile(r"[^\S ]")
_CUTS = [re.compile(f".*{end}", re.DOTALL) for end in (r"\n[ \t\r]*\n", r"[.!?。؟।]\s", r"[。！？]", r"\n", r"\s")]


@dataclass
class TextRules:
    """What a model stores about splitting its language.

    `forms` are treebank forms that are not plain letters or digits. Those that spaCy would split become exceptions.
    """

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
        apart = Counter(a[FORM] + b[FORM] for s in sentences for a, b in zip(s.words, s.words[1:], strict=False))
        forms = [
            form
            for form, count in whole.items()
            if count > apart[form]
            and 1 < len(form) < 50
            and not form.isalpha()
            and not form.isdigit()
            and form.split() == [form]
        ]
        return cls(language, forms, any("-" in row[ID] for s in sentences for row in s.rows if len(row) > 1))


def language_of(path: PathLike) -> str:
    """The language in a treebank file's standard name, such as `tr_imst-ud-train.conllu`."""
    named = re.fullmatch(r"([a-z]{2,3})_\w+-u[dm]-\w+", stem(path))
    return named[1] if named else MULTILINGUAL


def blocks(path: PathLike) -> Iterator[Block]:
    """Line ends are kept as they are, so that offsets count the file's own characters."""
    return read_blocks(path, _cut, _BLOCK_CHARACTERS, keep_line_ends=True)


def _cut(text: str) -> int:
    cuts = _CUTS if len(text) >= _BLOCK_CHARACTERS else _CUTS[:1]
    return next((match.end() for cut in cuts if (match := cut.match(text))), 0)


class TextSplitter:
    """Safe to share between threads."""

    def __init__(self, rules: TextRules) -> None:
        self._rules = rules
        self._lock = threading.Lock()
        self._start_afresh()

    def split(self, text: str, offset: int = 0, name: str = "text") -> Iterator[Sentence]:
        """Yields sentences with their comments, spacing and character offsets. `offset` is where `text` starts."""
        for start, paragraph in _paragraphs(text):
            for spans in self._spans(paragraph):
                yield _sentence(paragraph, spans, offset + start, name)

    def _spans(self, paragraph: str) -> list[list[tuple[int, int]]]:
        if self._has_rules:
            paragraph = _LONG_RUN.sub(lambda run: "x" * len(run[0]), paragraph)
        with self._lock:
            # spaCy remembers every string that it meets.
            if len(self._tokenizer.vocab.strings) > _KNOWN_STRINGS:
                self._start_afresh()
            tokens = self._sentencizer(self._tokenizer(_WHITESPACE.sub(" ", paragraph)))
            table = tokens.to_array(["IDX", "LENGTH", "SENT_START"]).tolist()
        sentences: list[list[tuple[int, int]]] = [[]]
        for start, length, starts_sentence in table:
            if starts_sentence == 1:
                sentences.append([])
            if paragraph[start : start + length].strip():
                sentences[-1].append((start, start + length))
        return [spans for spans in sentences if spans]

    def _start_afresh(self) -> None:
        import spacy

        try:
            language = spacy.util.get_lang_class(self._rules.language)()
        except ImportError:  # spaCy lacks the language, or the segmenter that it would need.
            language = spacy.blank(MULTILINGUAL)
        language.vocab.lex_attr_getters = {spacy.attrs.IS_PUNCT: spacy.lang.lex_attrs.is_punct}
        self._tokenizer: Any = language.tokenizer
        self._sentencizer = spacy.pipeline.Sentencizer(
            punct_chars=[*spacy.pipeline.Sentencizer.default_punct_chars, "…", "..."]
        )
        self._has_rules = isinstance(self._tokenizer, spacy.tokenizer.Tokenizer)
        if self._has_rules:
            for form in [form for form in self._rules.forms if len(self._tokenizer(form)) > 1]:
                self._tokenizer.add_special_case(form, [{"ORTH": form}])


def _paragraphs(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    for stop in [*(match.end() for match in _PARAGRAPH_BREAK.finditer(text)), len(text)]:
        while start < stop:
            end = stop
            if stop - start > _PIECE_CHARACTERS:
                end = start + (_cut(text[start : start + _PIECE_CHARACTERS]) or _PIECE_CHARACTERS)
            yield start, text[start:end]
            start = end


def _sentence(paragraph: str, spans: list[tuple[int, int]], offset: int, name: str) -> Sentence:
    text = " ".join(paragraph[spans[0][0] : spans[-1][1]].split())
    comments = [f"# sent_id = {name}:{offset + spans[0][0]}", f"# text = {text}"]
    sentence = Sentence.of_forms((paragraph[start:end] for start, end in spans), comments)
    for row, (start, end) in zip(sentence.words, spans, strict=True):
        if end - start > limits.WORD_CHARACTERS:
            limit = f"the limit of {limits.WORD_CHARACTERS:,} characters"
            raise InputError(f"the word at character {offset + start:,} is longer than {limit}.")
        spacing = "SpaceAfter=No|" if paragraph[end : end + 1].strip() else ""
        row[MISC] = f"{spacing}TokenRange={offset + start}:{offset + end}"
    return sentence
