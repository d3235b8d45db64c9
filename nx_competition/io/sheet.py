"""The user's own table, written again with the columns of its clusters added."""

import io
import warnings
from copy import copy
from pathlib import Path
from typing import Any

import numpy as np

from .destination import replacing
from .exported import Findings, free_name
from .grid import Grid, typed
from .numbers import is_number
from .source import FileError
from .tables import Table
from .writers import as_csv, encode_csv


def sheet_columns(table: Table, findings: Findings) -> dict[str, list[Any]]:
    """Return every column as typed, then those of the result. A skipped row has no cluster."""
    grid = table.grid
    own = {heading: grid.texts(i) for i, heading in enumerate(_headings(grid, findings))}
    return own | _added(table, findings)


def _headings(grid: Grid, findings: Findings) -> list[str]:
    headings = [grid.unique_heading(i) for i in range(grid.width)]
    taken = [*findings.columns, *headings]
    return [free_name(h, taken) if h.casefold() in findings.columns else h for h in headings]


def _added(table: Table, findings: Findings) -> dict[str, list[Any]]:
    columns = np.full((len(findings.columns), len(table.grid)), None)
    columns[:, table.rows] = np.array(list(findings.columns.values()), object)
    return dict(zip(findings.columns, columns.tolist(), strict=True))


def write_sheet(table: Table, findings: Findings, path: Path) -> None:
    """Write a .csv, .tsv or .xlsx file. A workbook keeps its other sheets and its formatting."""
    suffix = path.suffix.lower()
    with replacing(path) as file:
        if suffix != ".xlsx":
            file.write(encode_csv(as_csv(sheet_columns(table, findings), suffix)))
        elif table.grid.source.is_workbook and table.grid.header_line:
            _extended_workbook(table, findings).save(file)
        else:
            _new_workbook(table, findings).save(file)


def _extended_workbook(table: Table, findings: Findings) -> Any:
    import openpyxl

    grid = table.grid
    try:
        with warnings.catch_warnings(action="ignore"):  # These are about styles.
            # A formula would lose its stored value, so the value takes its place.
            book = openpyxl.load_workbook(io.BytesIO(grid.source.data), data_only=True)
        sheet = book[grid.source.sheet]
    except (LookupError, OSError, SyntaxError, TypeError, ValueError) as error:
        raise grid.source.error(f"its formatting cannot be copied ({error}). Write .csv.") from None
    for i, heading in enumerate(_headings(grid, findings)):
        if heading != grid.unique_heading(i):
            sheet.cell(grid.header_line, grid.offset + i + 1).value = heading
    last = grid.offset + grid.width
    for column, (heading, values) in enumerate(_added(table, findings).items(), last + 1):
        top = _put(sheet, grid.header_line, column, heading)
        top.font = copy(sheet.cell(grid.header_line, last).font)
        for row, value in zip(grid.lines.tolist(), values, strict=True):
            _put(sheet, row, column, value)
    return book


def _new_workbook(table: Table, findings: Findings) -> Any:
    import openpyxl

    book = openpyxl.Workbook()
    if len(table.grid) >= 2**20 or table.grid.width > 16_000:
        raise FileError("A worksheet holds 1,048,576 rows and 16,384 columns. Write .csv.")
    for i, (heading, values) in enumerate(sheet_columns(table, findings).items()):
        cells = _with_numbers(table, i, values) if i < table.grid.width else values
        for row, value in enumerate([heading, *cells], 1):
            _put(book.active, row, i + 1, value)
    return book


def _with_numbers(table: Table, column: int, texts: list[str]) -> list[Any]:
    """Return the cells of a measurement, or of any column of plain numbers, as numbers."""
    grid = table.grid
    measured = grid.unique_heading(column) in table.columns
    values = grid.numbers(column).tolist() if measured else typed(grid.table[column]).to_pylist()
    return [value if is_number(text) else text for value, text in zip(values, texts, strict=True)]


def _put(sheet: Any, row: int, column: int, value: Any) -> Any:
    """Fill a cell, and keep text from becoming a formula."""
    from openpyxl.utils.exceptions import IllegalCharacterError

    try:
        cell = sheet.cell(row, column, None if value == "" else value)
    except (IllegalCharacterError, AttributeError):
        raise FileError(
            f"A worksheet cannot take {value!r} in row {row}: it has a control character, or the "
            "cell is merged. Write .csv."
        ) from None
    if isinstance(cell.value, str):
        cell.data_type = "s"
    return cell
