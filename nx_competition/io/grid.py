"""`Grid`: the cells of a delimited file or a worksheet, as columns of text."""

import re
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from . import numbers
from .delimited import LAYOUT_ROWS, take_rows
from .headings import key
from .names import matches, tidy
from .source import FileError, Source, listing

_PLAIN_NUMBER = r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][+-]\d\d?)?"


def extent(cells: list[str]) -> int:
    """Return the length of a row, less the empty cells at its end."""
    return max((i + 1 for i, cell in enumerate(cells) if cell), default=0)


def is_numbering(cells: list[str]) -> bool:
    """Say whether a row is 0, 1, ..., as pandas heads unnamed columns, after its index if any."""
    counts = cells if cells[0] else cells[1:]
    return counts == [str(i) for i in range(len(counts))]


def filled(column: Any) -> np.ndarray:
    """Return a mask of the cells that hold more than spaces."""
    return pc.not_equal(pc.ascii_trim_whitespace(column), "").fill_null(False).to_numpy()


class Grid:
    """Rows of text, with their numbers in the file. Row 0 is data until `take_header` is called.

    Attributes
    ----------
    lines : numpy.ndarray
        Each row's number in the file, from 1.
    header_line : int
        That of the header, or 0.
    caption : list of str
        The cells of a comment just above the rows, where some programs write the header.
    offset : int
        The number of empty columns to the left of the table.
    """

    def __init__(self, source: Source, table: pa.Table, delimiter: str | None) -> None:
        self.source, self.table, self.delimiter = source, table, delimiter
        self.lines = np.arange(1, len(table) + 1, dtype=np.int32)
        self.header: list[str] = []
        self.caption: list[str] = []
        self.header_line = self.offset = 0

    def __len__(self) -> int:
        return len(self.table)

    @property
    def width(self) -> int:
        return self.table.num_columns

    def rows(self, positions: Any) -> list[list[str]]:
        """Return a few rows, with their cells stripped."""
        columns = take_rows(self.table, np.asarray(positions, int)).to_pydict().values()
        return [[(cell or "").strip() for cell in row] for row in zip(*columns, strict=True)]

    @cached_property
    def head(self) -> list[list[str]]:
        """The first rows. There are fewer of them if they are long."""
        return self.rows(range(min(len(self), LAYOUT_ROWS, max(12, 20_000 // self.width))))

    def extents(self) -> np.ndarray:
        """Return the `extent` of every row."""
        extents = np.zeros(len(self), np.int32)
        for i, column in enumerate(self.table.columns, 1):
            extents[filled(column)] = i
        return extents

    def drop(self, positions: Any) -> None:
        """Remove some rows."""
        count = len(positions)
        if np.array_equal(positions, np.arange(count)):  # The first rows go without any copy.
            self.table, self.lines = self.table[count:], self.lines[count:]
        else:
            kept = np.delete(np.arange(len(self)), positions)
            self.table, self.lines = take_rows(self.table, kept), self.lines[kept]
        self.__dict__.pop("head", None)

    def trim(self) -> None:
        """Remove the empty columns on both sides."""
        columns = self.table.columns
        while len(columns) > 1 and _is_empty(columns[-1]):
            columns.pop()
        while len(columns) > 1 and _is_empty(columns[0]):
            del columns[0]
            self.offset += 1
        self.table = pa.table({str(i): column.fill_null("") for i, column in enumerate(columns)})
        self.caption = self.caption[self.offset :]
        self.__dict__.pop("head", None)

    def starts_with_numbering(self, exact: int) -> bool:
        """Say whether row 1 is 0, 1, ... and the rows below show that to be a header.

        They do by an index, by a column of words, or by anything but whole numbers in one of the
        first `exact` columns.
        """
        first, *below = self.head
        if not below or not is_numbering(first):
            return False
        for i, cells in enumerate(zip(*below, strict=True)):
            unlike = [
                c for c in cells if numbers.is_word(c) or (i < exact and re.search("[.,]", c))
            ]
            if 2 * len(unlike) > len(cells) and first[i] not in cells:
                return True
        return not first[0]

    def take_header(self) -> None:
        """Make the first row the header."""
        if len(self) == 1:
            raise self.error("there is a header but no data below it. Check the file.", 0)
        self.header = tidy(pa.array(self.head[0])).to_pylist()
        self.header_line = int(self.lines[0])
        self.drop([0])
        if self._lacks_corner():
            self.header = ["", *self.header[:-1]]
        headed = extent(self.header)
        if headed < self.width and not all(map(numbers.is_number, self.header[:headed])):
            self._check_lengths(headed)
        if is_numbering(self.header):
            self.source.notes.append(f"Took {listing(filter(None, self.header), 4)} as headings.")

    def _lacks_corner(self) -> bool:
        """Say whether the rows start with names that have no heading, as R writes them."""
        names = [row[0] for row in self.head]
        if extent(self.header) != self.width - 1 or len(set(names)) < len(names):
            return False
        if names == self.header[: len(names)]:
            return True
        counts = names == [str(i + 1) for i in range(len(names))]
        quoted = self.delimiter is not None and self.source.text.startswith('"')
        return (quoted or (counts and self.delimiter == " ")) and all(row[-1] for row in self.head)

    def _check_lengths(self, expected: int) -> None:
        """Refuse a row with more cells than headings, since its cells may have shifted."""
        if self.delimiter is None or (extents := self.extents()).max() <= expected:
            return
        header_text = self.source.text.split("\n", self.header_line)[self.header_line - 1]
        if header_text.count(self.delimiter) < extents.max() - 1 or self.delimiter == " ":
            row = int(np.argmax(extents > expected))
            raise self.error(
                f"has {extents[row]} cells, where {expected} are expected. Put quotation marks "
                f"around cells that hold {self.delimiter!r}, or use --delimiter.",
                row,
            )

    def heading(self, column: int) -> str:
        """Return what to call a column."""
        if self.header and is_numbering(self.header):  # "column 1" would be unclear beside these.
            return self.header[column] or "the index"
        return (self.header[column] if self.header else "") or f"column {column + self.offset + 1}"

    def unique_heading(self, column: int) -> str:
        """Return the `heading`, with the column's number if an earlier column has the same."""
        heading = self.heading(column)
        return f"{heading} {column + 1}" if heading in self.header[:column] else heading

    def find(self, name: str | int, option: str) -> int:
        """Return the position of the column with this heading or, failing that, number from 1."""
        name = str(name).strip()
        for same in (str, key):
            found = [i for i, heading in enumerate(self.header) if same(heading) == same(name)]
            if len(found) == 1:
                return found[0]
        numbered = range(self.offset + 1, self.offset + self.width + 1)
        if name.isdecimal() and int(name) in numbered:
            return numbered.index(int(name))
        choices = f"one of {listing(self.header, 20)}, or " * bool(self.header)
        choices += f"a number from {numbered[0]} to {numbered[-1]}"
        raise self.source.error(f"has no one column {name!r}. Give {option} {choices}.")

    def error(self, message: str, row: Any) -> FileError:
        """Return an error about a row, counted from 0, that names its place in the file."""
        return self.source.error(message, int(self.lines[row]))

    def cell(self, row: Any, column: int) -> str:
        return self.table[column][int(row)].as_py().strip()

    def texts(self, column: int) -> list[str]:
        return tidy(self.table[column]).to_pylist()

    def numbers(self, column: int) -> np.ndarray:
        """Return a column as floats: NaN where a cell is empty, infinity where it is no number."""
        cells = self.table[column]
        customary = "," if self.delimiter == ";" else "."
        given = self.source.decimal
        plain = numbers.plain_numbers(cells, given or self._proven_mark or customary)
        if plain is not None:
            return plain
        coded = cells.dictionary_encode().combine_chunks()
        distinct = coded.dictionary.to_pylist()
        mark = given or numbers.proven_mark(distinct) or self._proven_mark
        if not mark and (unclear := numbers.unclear_among(distinct, customary)):
            raise self.error(
                f"the mark in {unclear.strip()!r} may be for decimals or for thousands. Name the "
                "decimal mark with --decimal . or --decimal ,",
                pc.index(cells, unclear).as_py(),
            )
        return numbers.written_numbers(distinct, mark or customary)[coded.indices.to_numpy()]

    @cached_property
    def _proven_mark(self) -> str | None:
        """The decimal mark that the first rows of a text file show."""
        return self.delimiter and numbers.proven_mark({cell for row in self.head for cell in row})


def _is_empty(column: pa.ChunkedArray) -> bool:
    return not (matches(column[:LAYOUT_ROWS], r"\S").any() or filled(column.drop_null()).any())


def typed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return a column as numbers if it holds only plain ones, or else as text: 007 is text."""
    cells = tidy(column)
    if not matches(cells, rf"^({_PLAIN_NUMBER}|NA|NaN|n/a|)$").all():
        return cells
    kind = pa.float64() if matches(cells, "[.eE]").any() else pa.int64()
    return pc.cast(pc.if_else(matches(cells, r"\d"), cells, None), kind)


def typed_rows(table: pa.Table) -> list[dict[str, Any]]:
    """Return the filled cells of each row, by heading."""
    rows = pa.table(list(map(typed, table.columns)), table.column_names).to_pylist()
    return [{name: cell for name, cell in row.items() if cell not in (None, "")} for row in rows]
