"""Split delimited text into rows: find the delimiter, and pass over comments."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from .numbers import is_number
from .source import Source

Row = tuple[int, list[str]]  # a line number and its cells
SAMPLE = 200  # rows that decide a file's layout

_MARKED = r"[ \t]*[#%]"
_COMMENT = _MARKED + r"([\s#%]|$)"  # a mark that touches a word may be a name: #python
_SPACES_AND_DECIMAL_COMMA = re.compile(r"\S+\s+\S+\s+\d+,\d+")


def _lines(text: str) -> Iterator[str]:
    return (match[0] for match in re.finditer(r".*\n|.+", text))


class DelimitedText:
    """The rows of a CSV, TSV or space-separated file."""

    def __init__(self, source: Source) -> None:
        self.source, text = source, source.text
        delimiter = source.delimiter
        if hint := re.match(r'"?sep=(.)"?[ \t]*\n', text, re.IGNORECASE):  # written for Excel
            delimiter, text = delimiter or hint[1], text[hint.end() - 1 :]
        filled = (line.strip(" \n") for line in _lines(text) if line.strip())
        sample = list(islice((line for line in filled if not re.match(_COMMENT, line)), SAMPLE))
        unmarked = [line for line in sample if not re.match(_MARKED, line)]
        numbered = unmarked and all(re.match(r"\s*\d+\b", line) for line in unmarked[1:])
        self.comment = _MARKED if numbered and len(unmarked) > 1 else _COMMENT
        self.delimiter = delimiter or _find_delimiter(
            unmarked if self.comment == _MARKED else sample
        )
        self.text = _single_spaced(text) if self.delimiter == " " else text

    def rows(self) -> Iterator[Row]:
        """Yield each row that is neither blank nor a comment, with its cells stripped."""
        lines = (line.strip(" \n") + "\n" for line in _lines(self.text))
        is_comment = re.compile(self.comment).match
        number = start = 0  # the last line read, and the first of the row being read

        def feed() -> Iterator[str]:
            nonlocal number, start
            for number, line in enumerate(lines, 1):
                if start or not is_comment(line):
                    start = start or number
                    yield line

        try:
            for cells in _reader(feed(), self.delimiter, strict=True):
                cells = [cell.strip() for cell in cells]
                if self.delimiter == " " and "#" in cells:
                    del cells[cells.index("#") :]
                if any(cells):
                    yield start, cells
                start = 0
        except csv.Error as error:
            raise self.source.error(
                f"a quoted cell does not end properly ({error}). Close the quotation marks, and "
                "double any that are part of a name.",
                start,
            ) from None

    def comment_above(self, number: int) -> list[str]:
        """Return the cells of the comment just above line `number`, if there is one."""
        line = next(islice(_lines(self.text), number - 2, None)) if number > 1 else ""
        if not re.match(_MARKED, line):
            return []
        return [cell.strip() for cell in _split(line.strip("#% \t\n"), self.delimiter)]

    def columns(self, first: int, width: int) -> list[pa.ChunkedArray] | None:
        """Return the columns of `rows` from line `first` on, as Arrow's fast parser finds them.

        Cells are not stripped. Return None if the file is too irregular for that parser.
        """
        if '"' in self.text and f'{self.delimiter} "' in self.text:
            return None
        top = sum(len(line.encode()) for line in islice(_lines(self.text), first - 1))
        data = self.text.encode()
        skipped: list[int] = []

        def on_other_width(row: Any) -> str:
            skipped.append(1)
            return "skip" if not row.text.strip() or re.match(self.comment, row.text) else "error"

        names = list(map(str, range(width)))
        try:
            table = pyarrow.csv.read_csv(
                pa.py_buffer(data)[top:],
                pyarrow.csv.ReadOptions(column_names=names, block_size=1 << 22),
                pyarrow.csv.ParseOptions(
                    delimiter=self.delimiter,
                    ignore_empty_lines=False,
                    invalid_row_handler=on_other_width,
                ),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False, column_types=dict.fromkeys(names, pa.string())
                ),
            )
        except pa.ArrowInvalid:
            return None
        if '"' in self.text:  # Arrow lets an open quote swallow the lines below
            lines = data.count(b"\n", top) + (not data.endswith(b"\n"))
            if len(table) + len(skipped) != lines or data.count(b'"', top) % 2:
                return None
        if self.delimiter == " " and data.find(b" # ", top) >= 0:
            return None
        marked = data.find(b"#", top) >= 0 or data.find(b"%", top) >= 0
        if marked and re.compile(f"\n{self.comment}".encode()).search(data, top):
            if '"' in self.text:
                return None
            starts = pc.binary_join_element_wise(table[0], "", self.delimiter)
            table = table.filter(pc.invert(pc.match_substring_regex(starts, "^" + self.comment)))
        blank = pc.equal(pc.utf8_trim_whitespace(table[0]), "")
        if pc.any(blank).as_py():
            for column in table.columns[1:]:
                blank = pc.and_(blank, pc.equal(pc.utf8_trim_whitespace(column), ""))
            table = table.filter(pc.invert(blank))
        return table.columns


def _reader(lines: Any, delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _split(line: str, delimiter: str) -> list[str]:
    line = line.replace("\t", " ").strip() if delimiter == " " else line
    return next(_reader([line[: csv.field_size_limit()]], delimiter), [])


def _find_delimiter(lines: list[str]) -> str:
    """Choose the mark that splits most lines alike. Spaces come last: names hold them too."""
    best, most = " ", 0
    lines = re.sub(r'"[^"]*"', "text", "\n".join(lines)).split("\n")
    for delimiter in "\t;,|":
        widths = Counter(line.count(delimiter) + 1 for line in lines)
        whole = widths.pop(1, 0)
        if widths and widths.total() >= whole and max(widths.values()) > most:
            best, most = delimiter, max(widths.values())
    if best == "," and all(
        _SPACES_AND_DECIMAL_COMMA.fullmatch(line) for line in lines if "," in line
    ):
        return " "
    if best == "\t":  # numbers set apart by tabs here and spaces there, or by runs of tabs
        words = [line.split() for line in lines]
        if len(set(map(len, words))) == 1 and all(map(is_number, words[0] + words[-1])):
            return " "
    return best


def _single_spaced(text: str) -> str:
    """Turn tabs into spaces and, unless there are quoted names, runs of spaces into one."""
    text = text.replace("\t", " ")
    if '"' in text:
        return text
    while "  " in text:
        text = text.replace("  ", " ")
    return text.replace(" \n", "\n").replace("\n ", "\n").strip(" ")
