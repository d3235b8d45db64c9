"""The rows of an Excel workbook, as text."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from .delimited import Row
from .names import key
from .source import Source, listing


def read_worksheet(source: Source) -> list[Row]:
    """Return the rows of the sheet asked for, or of the one with the most cells."""
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
            book = openpyxl.load_workbook(
                io.BytesIO(source.read_bytes()), read_only=True, data_only=True
            )
            sheets = {
                sheet.title: list(_sheet_rows(sheet, source.decimal or "."))
                for sheet in book.worksheets
                if source.sheet is None or key(sheet.title) == key(source.sheet)
            }
    except (zipfile.BadZipFile, KeyError, SyntaxError, ValueError, TypeError) as error:
        raise source.error(f"is not an Excel workbook ({error}). Save it again as .xlsx.") from None
    if not sheets:
        raise source.error(
            f"has no sheet {source.sheet!r}. Give --sheet one of {listing(book.sheetnames)}."
        )
    title = max(sheets, key=lambda name: sum(sum(map(bool, row)) for _, row in sheets[name]))
    if sum(map(bool, sheets.values())) > 1:
        source.notes.append(f"Read the largest sheet, {title!r}; --sheet picks another.")
    return sheets[title]


def _sheet_rows(sheet: Any, decimal: str) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs state them wrongly
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = [_as_text(value, decimal) for value in values]
        if any(cells):
            yield number, cells


def _as_text(value: object, decimal: str) -> str:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else str(value).replace(".", decimal)
    return "" if value is None else str(value).strip()
