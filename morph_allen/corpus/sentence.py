"""A sentence as its CoNLL-U lines, so that whatever is not predicted is written back as it came."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
BLANK = "_"

Row = list[str]


class Token(NamedTuple):
    row: Row
    words: list[Row]

    @property
    def is_multiword(self) -> bool:
        return "-" in self.row[ID]


@dataclass(slots=True)
class Sentence:
    """`rows` holds every line, a comment as a single column. `words` holds those with a whole-number ID.

    `readings` has, by a word's position, what is analysed in place of its form: "government" for "govern-ment".
    `fields` are those of the document that the sentence is from, such as its id.
    """

    rows: list[Row]
    words: list[Row]
    line: int = 1
    ends_in_blank_line: bool = True
    readings: dict[int, str] | None = None
    fields: dict[str, Any] | None = None

    @classmethod
    def of_forms(cls, forms: Iterable[str], comments: Iterable[str] = (), line: int = 1) -> "Sentence":
        words = [[str(number), form, *[BLANK] * 8] for number, form in enumerate(forms, 1)]
        return cls([*([comment] for comment in comments), *words], words, line)

    @property
    def forms(self) -> list[str]:
        return [word[FORM] for word in self.words]

    def forms_as_read(self) -> list[str]:
        forms = self.forms
        for position, reading in (self.readings or {}).items():
            forms[position] = reading
        return forms

    def comment(self, key: str) -> str | None:
        """The value of the comment `# key = value`."""
        for row in self.rows:
            if len(row) > 1:
                break
            name, _, value = row[0][1:].partition("=")
            if name.strip() == key:
                return value.strip()
        return None

    def to_json(self) -> list[str]:
        return self.forms

    def has_ranges(self) -> bool:
        return any(len(row) > 1 and "-" in row[ID] for row in self.rows)

    def tokens(self) -> Iterator["Token"]:
        """The tokens as the text has them: each range line with its words, and each other word by itself."""
        covered = 0
        for row in self.rows:
            if len(row) == 1:
                continue
            first, is_range, last = row[ID].partition("-")
            if is_range:
                yield Token(row, self.words[int(first) - 1 : int(last)])
                covered = int(last)
            elif first.isdigit() and int(first) > covered:
                yield Token(row, [row])

    def line_of(self, row: Row) -> int:
        return self.line + next(offset for offset, other in enumerate(self.rows) if other is row)

    def copy(self) -> "Sentence":
        rows = [row.copy() for row in self.rows]
        return replace(self, rows=rows, words=[row for row in rows if row[ID].isdigit()])

    def unannotated(self) -> "Sentence":
        """A copy with no lemma or tag on any line."""
        copy = self.copy()
        for row in copy.rows:
            if len(row) > 1:
                row[LEMMA : FEATS + 1] = [BLANK] * 4
        return copy
