"""The largest input that is accepted. docs/limits.md states these figures."""

from collections.abc import Iterable, Sequence

from morph_allen.errors import InputError

WORD_CHARACTERS = 100_000
SENTENCE_WORDS = 50_000
REQUEST_BYTES = 1_000_000
REQUEST_ANALYSES = 50_000
ARCHIVE_BYTES = 32 * 2**30
ARCHIVE_FILES = 10_000


def checked_copy(words: Iterable[str]) -> list[str]:
    """A caller's sentence as a list of our own, since the caller may go on to change theirs."""
    if isinstance(words, str):
        raise InputError("expected a list of words, found one string. Use analyze_text for raw text.")
    if not isinstance(words, Iterable):
        raise InputError(f"expected a list of words, found {type(words).__name__}.")
    check_forms(forms := list(words))
    return forms


def check_forms(forms: Sequence[str]) -> None:
    """Refuses a sentence that is past a limit, or that CoNLL-U could not hold."""
    if len(forms) > SENTENCE_WORDS:
        raise InputError(f"the sentence has {len(forms):,} words; the limit is {SENTENCE_WORDS:,}.")
    try:
        text = "".join(forms)
        text.encode()
    except (TypeError, UnicodeEncodeError):
        raise InputError("every word must be a string of valid Unicode.") from None
    if "" in forms:
        raise InputError(f"word {forms.index('') + 1} is empty.")
    if "\t" in text or "\n" in text or "\r" in text:
        raise InputError("a word holds a tab or a line break.")
    if len(text) > WORD_CHARACTERS and (longest := max(map(len, forms))) > WORD_CHARACTERS:
        raise InputError(f"a word has {longest:,} characters; the limit is {WORD_CHARACTERS:,}.")


def check_text(text: object) -> None:
    if not isinstance(text, str):
        raise InputError(f"expected text as a string, found {type(text).__name__}.")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError("the text must be valid Unicode.") from None
