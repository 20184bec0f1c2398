"""Tables as spreadsheets save them: with commas, semicolons or tabs, and perhaps a title above the header."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice

from more_itertools import rstrip

from morph_allen.errors import InputError
from morph_allen.files.paths import PathLike, shown_name
from morph_allen.files.reading import SENTENCE_CHARACTERS, after_last_line, read_blocks

_LINES_ABOVE_HEADER = 20
_DELIMITERS = ",;\t"
# A table of one column has no delimiter, and its cells may hold any of the three.
_NO_DELIMITER = "\x1f"
# A spreadsheet would run such a cell. A lone sign, a row of dashes and a plain number are harmless.
_FORMULA = re.compile(r"(?![=+@]\Z|-+\Z|[+-][0-9]+(?:[.,][0-9]+)?\Z)\s*[=+@-]|[\t\r]")


def inert(cell: str) -> str:
    """The cell as text that no spreadsheet runs."""
    return f"'{cell}" if not cell[:1].isalnum() and _FORMULA.match(cell) else cell


def unquoted(cell: str) -> str:
    """Undoes a spreadsheet's quoting. The csv module would also take a lone quotation mark, a real form, for one."""
    cell = cell.strip(" ")
    return cell[1:-1].replace('""', '"') if len(cell) > 2 and cell[0] == cell[-1] == '"' else cell


class Spreadsheet:
    """The header is the first line that `is_header` accepts, and it shows the delimiter. `None` if there is none."""

    def __init__(self, path: PathLike, is_header: Callable[[list[str]], bool]) -> None:
        csv.field_size_limit(SENTENCE_CHARACTERS)
        self.path = shown_name(path)
        self._lines = (line for block in read_blocks(path, after_last_line, 2**16) for line in io.StringIO(block.text))
        self.header: list[str] | None = None
        self.is_empty = True
        for number, line in enumerate(islice(self._lines, _LINES_ABOVE_HEADER), 1):
            self.is_empty &= not line.strip()
            for delimiter in sorted(_NO_DELIMITER + _DELIMITERS, key=line.count, reverse=True):
                cells = [cell.strip() for cell in next(csv.reader([line.rstrip("\n")], delimiter=delimiter), [])]
                if is_header(cells):
                    self.header_line, self.delimiter = number, delimiter
                    self.header = list(rstrip(cells, lambda cell: not cell))
                    return

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """The rows below the header, each with the line on which it starts."""
        reader, line = csv.reader(self._lines, delimiter=self.delimiter, strict=True), self.header_line + 1
        try:
            for cells in reader:
                yield line, cells
                line = self.header_line + reader.line_num + 1
        except csv.Error as error:
            cause = "A cell that starts with a quotation mark must end with one, and double those inside it."
            raise self.error(line, f"the row cannot be read ({error}). {cause}") from None

    def error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.path}:{line}: {cause}")
