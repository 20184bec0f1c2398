"""Writes a passage's tokens as CoNLL-U sentences, with their comments, spacing and offsets."""

import re
from collections.abc import Mapping, Sequence
from itertools import zip_longest

import numpy as np

from morph_allen.corpus import limits
from morph_allen.corpus.sentence import BLANK, ID, MISC, Sentence
from morph_allen.errors import InputError
from morph_allen.files.reading import Block
from morph_allen.network.batching import spans
from morph_allen.splitting.passages import LONGEST_PASSAGE, Passage, passages
from morph_allen.splitting.pieces import following, preceding
from morph_allen.splitting.spacing import guessed_spaces
from morph_allen.splitting.splitter import Splitter
from morph_allen.splitting.tokens import Tokens

_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n"}
# The white space after a paragraph's first blank line comes before the next one. A passage may end between the two.
_UP_TO_BLANK_LINE = re.compile(r"(?:[^\S\r\n]*+(?:\r\n|[\r\n])){2}|\s*")
_TOKEN_RANGE = re.compile(r"TokenRange=([0-9]{1,18}):([0-9]{1,18})")


def sentences_of(passage: Passage, splitter: Splitter, document: str, by_lines: bool = False) -> list[Sentence]:
    tokens = splitter.split(passage.block.text, by_lines)
    return _written(passage, tokens, document, by_lines) if tokens else []


def sentences_of_each(
    texts: list[Block], names: list[str], splitter: Splitter, are_sentences: Sequence[bool] = ()
) -> list[list[Sentence]]:
    """The sentences of many documents. Short ones are split together, as paragraphs, which is faster.

    `are_sentences` marks those that are known to be one sentence.
    """
    short = [text.text if len(text.text) <= LONGEST_PASSAGE else "" for text in texts]
    tokens, start, found = splitter.split("\n\n".join(short)), 0, []
    for text, own, name, is_sentence in zip_longest(texts, short, names, are_sentences):
        if tokens and own.strip():
            part = tokens.between(start, start + len(own))
            part = part._replace(ends_sentence=part.ends_paragraph) if is_sentence else part
            found.append(_written(Passage(text, True, True), part, name, False))
        else:
            found.append([s for passage in passages([text], splitter) for s in sentences_of(passage, splitter, name)])
        start += len(own) + 2
    return found


def sentence_lengths(runs: list[list[str]], splitter: Splitter) -> list[list[int]]:
    """For each run of given tokens, the number of tokens in each of its sentences."""
    spaced = [form + " " * space for forms in runs for form, space in zip(forms, guessed_spaces(forms), strict=True)]
    bounds = list(spans(map(len, runs)))
    for _, end in bounds:
        spaced[end - 1] += "\n\n"
    starts = np.cumsum([0, *map(len, spaced)])
    tokens = splitter.split("".join(spaced))
    # A sentence that starts inside a given token is no sentence.
    firsts = np.isin(starts, tokens.starts[preceding(tokens.ends_sentence)] if tokens else [])
    return [np.diff([0, *(firsts[start + 1 : end].nonzero()[0] + 1), end - start]).tolist() for start, end in bounds]


def _written(passage: Passage, tokens: Tokens, document: str, by_lines: bool) -> list[Sentence]:
    block = passage.block
    forms, misc, starts = tokens.forms, _misc(block.text, tokens, block.offset, by_lines), tokens.starts.tolist()
    spaced = [form + " " if space else form for form, space in zip(forms, tokens.is_spaced.tolist(), strict=True)]
    sentences, first, starts_paragraph = [], 0, passage.starts_paragraph
    for last in tokens.ends_sentence.nonzero()[0].tolist():
        comments = [f"# newdoc id = {document}"] * (passage.starts_document and not first)
        comments += ["# newpar"] * (starts_paragraph and not by_lines)
        comments += [
            f"# sent_id = {document}:{block.offset + starts[first]}",
            f"# text = {''.join(spaced[first : last + 1]).rstrip(' ')}",
        ]
        if by_lines:  # No other passage is long enough to be past a limit.
            try:
                limits.check_forms(forms[first : last + 1])
            except InputError as error:
                raise block.error(block.line_at(starts[first]), error) from None
        sentences.append(_sentence(comments, forms, misc, range(first, last + 1), tokens.words, tokens.readings))
        first, starts_paragraph = last + 1, bool(tokens.ends_paragraph[last])
    return sentences


def expanded(sentences: list[Sentence], splitter: Splitter) -> list[Sentence]:
    """Sentences of given tokens, with a range line for each token that holds several words."""
    if not (words := splitter.expand([sentence.forms for sentence in sentences])):
        return sentences
    forms = [form for sentence in sentences for form in sentence.forms]
    misc = [row[MISC] for sentence in sentences for row in sentence.words]
    bounds = spans(len(sentence.words) for sentence in sentences)
    return [
        _sentence([row[0] for row in sentence.rows if len(row) == 1], forms, misc, range(*own), words, {})
        for sentence, own in zip(sentences, bounds, strict=True)
    ]


def _sentence(
    comments: list[str],
    forms: list[str],
    misc: list[str],
    own: range,
    words_by_token: Mapping[int, list[str]],
    readings: Mapping[int, str],
) -> Sentence:
    """The sentence of the tokens at the positions `own`. The other arguments may cover many sentences."""
    _ = BLANK
    sentence = Sentence([[comment] for comment in comments], [])
    rows, words = sentence.rows, sentence.words
    for position in own:
        if position in words_by_token:
            parts, number = words_by_token[position], len(words) + 1
            rows.append([f"{number}-{number + len(parts) - 1}", forms[position], _, _, _, _, _, _, _, misc[position]])
            words += [[str(number), part, _, _, _, _, _, _, _, _] for number, part in enumerate(parts, number)]
            rows += words[-len(parts) :]
        else:
            row = [str(len(words) + 1), forms[position], _, _, _, _, _, _, _, misc[position]]
            if position in readings:
                sentence.readings = (sentence.readings or {}) | {len(words): readings[position]}
            words.append(row)
            rows.append(row)
    return sentence


def offsets_of(sentence: Sentence) -> list[tuple[int, int] | None]:
    """For each word, the characters of its token, where the sentence tells them."""
    offsets: list[tuple[int, int] | None] = [None] * len(sentence.words)
    for token in sentence.tokens():
        for word in token.words:
            if found := _TOKEN_RANGE.search(word[MISC]) or _TOKEN_RANGE.search(token.row[MISC]):
                offsets[int(word[ID]) - 1] = int(found[1]), int(found[2])
    return offsets


def _misc(text: str, tokens: Tokens, offset: int, by_lines: bool) -> list[str]:
    starts, ends = (tokens.starts + offset).tolist(), (tokens.ends + offset).tolist()
    misc = [
        f"TokenRange={start}:{end}" if space else f"SpaceAfter=No|TokenRange={start}:{end}"
        for start, end, space in zip(starts, ends, tokens.is_spaced.tolist(), strict=True)
    ]
    nexts = following(tokens.starts, len(text))
    code_points = np.frombuffer(f"{text} ".encode("utf-32-le"), dtype="<u4")
    is_unusual = tokens.is_spaced & ((nexts > tokens.ends + 1) | (code_points[tokens.ends] != ord(" ")))
    before = {0: text[: tokens.starts[0]]}
    for row in is_unusual.nonzero()[0].tolist():
        space = text[tokens.ends[row] : nexts[row]]
        after = space[: space.find("\n") + 1 or None] if by_lines else _UP_TO_BLANK_LINE.match(space)[0]  # type: ignore[index]
        misc[row], before[row + 1] = f"SpacesAfter={_escaped(after)}|{misc[row]}", space[len(after) :]
    for row, space in before.items():
        if space and row < len(misc) and not by_lines:
            misc[row] = misc[row].replace("TokenRange", f"SpacesBefore={_escaped(space)}|TokenRange")
    return misc


def _escaped(space: str) -> str:
    return "".join(_ESCAPES.get(character) or f"\\u{ord(character):04X}" for character in space)
