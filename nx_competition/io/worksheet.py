"""The cells of an Excel workbook as text, and the choice of its sheet."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, CellError

from .headings import key
from .source import FileError, Source, listing

MOST_CELLS = 2 * 10**7  # from A1 to a sheet's last row and column

_DAMAGE = CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError

Rows = list[list[str]]


def read_worksheet(source: Source, is_header: Callable[[list[str]], bool]) -> pa.Table:
    """Return the sheet that holds the table, from A1 on, and set ``source.sheet`` to its name."""
    file = io.BytesIO(source.data)
    try:
        _check_size(source)
        book = CalamineWorkbook.from_filelike(file)
        sheets = {
            name: _rows(book, name, source.decimal or ".")
            for name in book.sheet_names
            if source.sheet is None or key(name) == key(source.sheet)
        }
    except FileError:
        raise
    except _DAMAGE as error:
        raise source.error(f"is not an Excel workbook ({error}). Save it again as .xlsx.") from None
    if not sheets:
        names = listing(book.sheet_names)
        raise source.error(f"has no sheet {source.sheet!r}. Give --sheet one of {names}.")
    source.sheet = _choose(source, sheets, is_header)
    columns = list(zip(*sheets[source.sheet], strict=True)) or [()]
    return pa.table({str(i): pa.array(cells, pa.string()) for i, cells in enumerate(columns)})


def _check_size(source: Source) -> None:
    """Refuse a workbook past the limits. Calamine would abort if it ran out of memory."""
    with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        source.check_unpacked(sum(part.file_size for part in archive.infolist()), len(source.data))
        for part in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
            filled = re.findall(rb'c r="([A-Z]{1,7})(\d{1,10})"[^>/]*>', archive.read(part))
            rows = max((int(row) for _, row in filled), default=0)
            last = max({column for column, _ in filled}, key=lambda c: (len(c), c), default=b"")
            columns = sum((letter - 64) * 26**place for place, letter in enumerate(last[::-1]))
            if rows * columns > MOST_CELLS:
                raise source.error(
                    f"a sheet reaches to {last.decode()}{rows}, past the limit of {MOST_CELLS:,} "
                    "cells. Delete any stray cells there, or save the sheet as CSV."
                )


def _rows(book: CalamineWorkbook, name: str, decimal: str) -> Rows:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    return [[_as_text(cell, decimal) for cell in row] for row in rows]


def _as_text(value: object, decimal: str) -> str:
    if isinstance(value, float):
        # Excel keeps 15 digits, so a longer whole number is written in a way that shows the loss.
        whole = value.is_integer() and abs(value) < 1e15
        text = f"{value:.0f}" if whole else f"{value:.16E}" if abs(value) >= 1e15 else repr(value)
        return text.replace(".", decimal)
    return value.value if isinstance(value, CellError) else str(value)


def _choose(source: Source, sheets: dict[str, Rows], is_header: Callable[[list[str]], bool]) -> str:
    """Name the one sheet with the expected header, or else the one with nearly all the cells."""
    sizes = {name: sum(sum(map(bool, row)) for row in rows) for name, rows in sheets.items()}
    filled = sorted(filter(sizes.__getitem__, sheets), key=sizes.__getitem__, reverse=True)
    if len(filled) < 2:
        return next(iter(filled or sheets))
    headed = [name for name in filled if any(map(is_header, sheets[name][:30]))]
    if len(headed) > 1 or (not headed and sizes[filled[0]] < 4 * sizes[filled[1]]):
        choices = listing(headed or filled)
        raise source.error(f"the sheets {choices} could each hold the data. Choose with --sheet.")
    chosen = (headed or filled)[0]
    others = listing(name for name in filled if name != chosen)
    source.caution(f"Read the sheet {chosen}, and not {others} (see --sheet).")
    return chosen
