"""A delimited file or a worksheet as columns of text, less its title, comments and blank rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .delimited import SAMPLE, DelimitedText, Row
from .names import key, tidy
from .numbers import UnclearNumber, Usual, is_number, is_word, proven_mark, read_numbers
from .source import FileError, Source, counted, listing
from .worksheet import read_worksheet

_TITLE_ROWS = 30  # the header is looked for this far down
_BATCH = 100_000
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|totale|mean|average):?", re.IGNORECASE)


def _extent(cells: list[str]) -> int:
    return max((i + 1 for i, cell in enumerate(cells) if cell), default=0)


def _recur(above: list[list[str]], below: list[list[str]]) -> bool:
    names = {cell for cells in below for cell in cells[:2]}
    return any(cell in names and is_word(cell) for cells in above for cell in cells)


def is_numbering(cells: list[str]) -> bool:
    """Say whether a row is 0, 1, ..., as pandas heads unnamed columns, after its index if any."""
    numbers = cells if cells[0] else cells[1:]
    return numbers == [str(i) for i in range(len(numbers))]


class Grid:
    """The table in a file. Its first row is data until `take_header` is called.

    `is_header` recognises a header by its words, wherever among the first rows it stands.
    """

    def __init__(self, source: Source, is_header: Callable[[list[str]], bool]) -> None:
        self.source = source
        self.header: list[str] = []
        self._text = None if source.is_workbook else DelimitedText(source)
        self._rows = self._text.rows if self._text else read_worksheet(source).__iter__
        self._sample = list(islice(self._rows(), SAMPLE))
        if not self._sample:
            raise source.error("holds no data. Check that it is the right file.")
        top = self._count_titles(is_header)
        if top:
            title = " ".join(filter(None, self._sample[0][1]))
            source.notes.append(f"Skipped {counted(top, 'title row')}: {title[:60]!r}.")
        del self._sample[:top]
        if self._text and source.header is None:
            above = self._text.comment_above(self._sample[0][0])
            if len(above) == self.width and is_header(above) and not is_header(self.head[0]):
                self.header = above  # as SNAP and numpy.savetxt write it

    def _count_titles(self, is_header: Callable[[list[str]], bool]) -> int:
        """Count the rows above the table. Rows whose names come up again below are data."""
        rows = [cells for _, cells in self._sample]
        usual = Counter(map(_extent, reversed(rows))).most_common(1)[0][0]
        filled = [sum(map(bool, cells)) for cells in rows]
        top = 0
        for i, cells in enumerate(rows[: min(_TITLE_ROWS, len(rows) - 1)]):
            fullest = max(filled[:i], default=usual) < filled[i] >= usual - 1
            over_numbers = not any(map(is_number, cells)) and any(map(is_number, rows[i + 1]))
            heads = is_header(cells) or (fullest and over_numbers and _extent(cells) == usual)
            if heads and self.source.header is not False and not _recur(rows[:i], rows[i:]):
                return i
            if not any(map(is_word, cells)):
                break
            lone = usual > 1 and filled[i] == 1 and (cells[0] or usual > 2)
            prose = self.delimiter == " " and len(cells) > usual and all(map(is_word, cells[2:3]))
            blank_below = self._sample[i + 1][0] > self._sample[i][0] + 1
            set_apart = blank_below and usual not in map(_extent, rows[: i + 1])
            unlike = (set_apart or (prose and i == top)) and not _recur(
                rows[: i + 1], rows[i + 1 :]
            )
            if unlike or (lone and i == top):
                top = i + 1
        return top

    @property
    def delimiter(self) -> str | None:
        return self._text.delimiter if self._text else None

    @cached_property
    def head(self) -> list[list[str]]:
        """The first rows of data, all `width` long."""
        width = self.width
        return [(cells + [""] * width)[:width] for _, cells in self._sample]

    @property
    def width(self) -> int:
        return len(self.header) or max(_extent(cells) for _, cells in self._sample)

    def ragged_row(self) -> int | None:
        """Return the first of the first rows whose length is not the most common one."""
        extents = [_extent(cells) for _, cells in self._sample]
        usual = Counter(extents).most_common(1)[0][0]
        return next((row for row, extent in enumerate(extents) if extent != usual), None)

    def starts_with_numbering(self, exact: int) -> bool:
        """Say whether row 1 is 0, 1, ... and the rows below show that to be a header.

        They do by an index, by a column of words, or by anything but whole numbers in one of the
        first `exact` columns.
        """
        first, *below = self.head
        if not below or not is_numbering(first):
            return False
        if not first[0]:
            return True
        for column, cells in enumerate(zip(*below, strict=True)):
            unlike = sum(
                is_word(c) or (column < exact and bool(re.search("[.,]", c))) for c in cells
            )
            if 2 * unlike > len(cells) and first[column] not in cells:
                return True
        return False

    def take_header(self) -> None:
        """Make the first row the header."""
        if len(self._sample) == 1:
            raise self.error("there is a header but no data below it. Check the file.", 0)
        cells = tidy(pa.array(self._sample.pop(0)[1])).to_pylist()
        extents = {_extent(row) for _, row in self._sample}
        names = [row[0] for _, row in self._sample]
        short = extents == {len(cells) + 1} and len(set(names)) == len(names)
        quoted = self._text and self._text.text.startswith('"')
        if (short and quoted) or (names == cells[: len(names)] and max(extents) > len(cells)):
            cells = ["", *cells]  # R leaves out the heading of its row names
        self.header = cells[: max(_extent(cells), min(len(cells), max(extents)))]
        if is_numbering(self.header):
            self.source.notes.append(f"Took {listing(filter(None, self.header), 4)} as headings.")
        self._forget()

    def _forget(self) -> None:
        for cached in ("head", "columns", "_usual_mark"):
            self.__dict__.pop(cached, None)

    def skip_units(self) -> None:
        """Pass over a second header row: one with words over the numbers, and no number."""
        if not self.header or len(self._sample) < 3:
            return
        first, *below = self.head
        numeric = [
            any(cells) and not any(map(is_word, cells)) for cells in zip(*below[:20], strict=True)
        ]
        tops = [cell for cell, over_numbers in zip(first, numeric, strict=True) if over_numbers]
        others = [
            cell for cell, over_numbers in zip(first, numeric, strict=True) if not over_numbers
        ]
        worded = sum(map(is_word, tops))
        if worded and not any(map(is_number, first)) and (worded > 1 or not any(others)):
            self.source.notes.append(
                f"Skipped a second header row: {listing(filter(None, first), 3)}."
            )
            del self._sample[0]
            self._forget()

    def heading(self, column: int) -> str:
        if self.header and is_numbering(self.header):  # "column 1" would be unclear beside these
            return self.header[column] or "the index"
        return (self.header[column] if self.header else "") or f"column {column + 1}"

    def find(self, name: str | int, option: str) -> int:
        """Return the position of the column with this heading or, failing that, number from 1."""
        name = str(name).strip()
        for same in (str, key):
            found = [i for i, heading in enumerate(self.header) if same(heading) == same(name)]
            if len(found) == 1:
                return found[0]
        if name.isdecimal() and 1 <= int(name) <= self.width:
            return int(name) - 1
        choices = f"one of {listing(self.header, 20)}, or " * bool(self.header)
        raise self.source.error(
            f"has no one column {name!r}. Give {option} {choices}a number from 1 to {self.width}."
        )

    def _body(self) -> Iterator[Row]:
        first = self._sample[0][0]
        return (row for row in self._rows() if row[0] >= first)

    def error(self, message: str, row: int) -> FileError:
        """Return an error about a row of data, counted from 0, that names its place in the file."""
        return self.source.error(message, next(islice(self._body(), row, None))[0])

    @cached_property
    def columns(self) -> list[pa.ChunkedArray]:
        """All data, as `width` columns of text. Cells may have spaces around them."""
        first, cells = self._sample[0]
        columns = self._text.columns(first, len(cells)) if self._text else None
        if columns is None or len(columns) < self.width or any(map(_filled, columns[self.width :])):
            columns = self._gather()
        columns = columns[: self.width]
        last = [column[-1].as_py().strip() for column in columns]
        label = next(filter(None, last), "")
        once = _TOTAL.fullmatch(label) and sum(_count(column, label) for column in columns) == 1
        if once and len(columns[0]) > 2 and sum(map(is_word, last)) == 1:
            self.source.notes.append(f"Skipped the last row, {label!r}.")
            return [column[:-1] for column in columns]
        return columns

    def _gather(self) -> list[pa.ChunkedArray]:
        width, rows, chunks = self.width, self._body(), []
        while batch := list(islice(rows, _BATCH)):
            for number, cells in batch:
                if len(cells) > width and any(cells[width:]):
                    raise self.source.error(
                        f"has {_extent(cells)} cells, where {width} are expected. Put quotation "
                        f"marks around cells that hold {self.delimiter or ','!r}, or use "
                        "--delimiter.",
                        number,
                    )
                cells += [""] * (width - len(cells))
            columns = islice(zip(*(cells for _, cells in batch), strict=False), width)
            chunks.append([pa.array(column, pa.string()) for column in columns])
        return [pa.chunked_array(column) for column in zip(*chunks, strict=True)]

    def __len__(self) -> int:
        return len(self.columns[0])

    def cell(self, row: int, column: int) -> str:
        return self.columns[column][row].as_py().strip()

    def texts(self, column: int) -> list[str]:
        return tidy(self.columns[column]).to_pylist()

    def numbers(self, column: int) -> np.ndarray:
        """Return a column as floats: NaN where a cell is empty, infinity where it is no number."""
        cells = self.columns[column]
        try:
            return read_numbers(cells, self.source.decimal, self._usual_mark)
        except UnclearNumber as unclear:
            raise self.error(
                f"the mark in {unclear.cell.strip()!r} may be for decimals or for thousands. Name "
                "the decimal mark with --decimal . or --decimal ,",
                pc.index(cells, unclear.cell).as_py(),
            ) from None

    @cached_property
    def _usual_mark(self) -> Usual:
        """The decimal mark that the table's first rows prove, or that goes with its delimiter."""
        if self._text and (mark := proven_mark({cell for row in self.head for cell in row})):
            return Usual(mark, proven=True)
        return Usual("," if self.delimiter == ";" else ".", proven=False)


def _filled(column: pa.ChunkedArray) -> bool:
    return _count(column, "") < len(column)


def _count(column: pa.ChunkedArray, text: str) -> int:
    return pc.sum(pc.equal(pc.utf8_trim_whitespace(column), text)).as_py()
