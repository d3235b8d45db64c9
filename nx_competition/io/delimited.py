"""Split delimited text into cells, with Arrow's CSV parser."""

import re
from array import array
from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from .numbers import is_number
from .source import Source

LAYOUT_ROWS = 200  # rows that decide a file's layout
MOST_COLUMNS = 50_000
MOST_UNEVEN = 2 * 10**6  # rows whose length is not the usual one
MOST_PADDING = 2 * 10**7  # empty cells that may be added to make all rows equally long

_QUOTED = r'"(?>[^"]*(?:""[^"]*)*)"'
_SPACES_AND_DECIMAL_COMMA = re.compile(r"\S+\s+\S+\s+-?\d+,\d+")


def split_text(source: Source, text: str, delimiter: str | None) -> tuple[pa.Table, str]:
    """Return a row of strings for each row of `text`, and the delimiter. Short rows hold nulls."""
    if hint := re.match(r'"?sep=([!#-~\t])"?[ \t]*(?=\n)', text, re.IGNORECASE):  # as for Excel
        delimiter, text = delimiter or hint[1], text[hint.end() :]
    text = _without_open_quotes_in_comments(text)
    sample = _sample(text)
    delimiter = delimiter or _find_delimiter(sample)
    widths = Counter(len(_cells(line, delimiter)) for line in sample)
    text = _without_padding(text, delimiter)
    try:
        table = _parse_ragged(source, text, delimiter, max(widths, key=widths.__getitem__))
    except pa.ArrowInvalid:
        _check_quotes(source, text, delimiter)
        raise source.error(
            f"has a row of over 16 MB, or over {MOST_UNEVEN:,} rows of another length than the "
            "first ones. Give all rows the same cells."
        ) from None
    if '"' in text and len(table) < text.count("\n") + (not text.endswith("\n")):
        _check_quotes(source, text, delimiter)
    return table, delimiter


def take_rows(table: pa.Table, rows: np.ndarray) -> pa.Table:
    """Return ``table.take(rows)``, without copying if the rows come in a few runs."""
    breaks = np.flatnonzero(np.diff(rows) != 1) + 1
    if len(breaks) > 50 or not len(rows):
        return table.take(rows)
    return pa.concat_tables(table.slice(run[0], len(run)) for run in np.split(rows, breaks))


def _parse(text: str, delimiter: str, width: int, on_other_width: Any = None) -> pa.Table:
    names = list(map(str, range(width)))
    return pyarrow.csv.read_csv(
        pa.py_buffer(text.encode(errors="replace") or b"\n"),
        # Only without threads does Arrow number the rows that have another width.
        pyarrow.csv.ReadOptions(column_names=names, block_size=1 << 24, use_threads=False),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values='"' in text,
            ignore_empty_lines=False,
            invalid_row_handler=on_other_width,
        ),
        pyarrow.csv.ConvertOptions(
            check_utf8=False, column_types=dict.fromkeys(names, pa.string())
        ),
    )


def _parse_ragged(source: Source, text: str, delimiter: str, width: int) -> pa.Table:
    """Parse the rows of the usual `width`, then the others padded to one width, and merge them."""
    texts: list[str] = []
    widths, lines = array("i"), array("i")

    def set_aside(row: Any) -> str:
        texts.append(row.text)
        widths.append(row.actual_columns)
        lines.append(row.number)
        return "skip" if len(texts) <= MOST_UNEVEN else "error"

    if width > MOST_COLUMNS:
        raise source.error(f"has {width:,} columns, and the limit is {MOST_COLUMNS:,}. Use fewer.")
    table = _parse(text, delimiter, width, set_aside)
    if not texts:
        return table
    width, count = max(width, max(widths)), len(table) + len(texts)
    if width > MOST_COLUMNS or (width > 100 and width * count > len(text) + MOST_PADDING):
        raise source.error(
            f"has {max(widths):,} cells, unlike the other rows. Write one edge or one record in "
            "each row.",
            lines[np.argmax(widths)],
        )
    rows = zip(texts, widths, strict=True)
    padded = "".join(f"{row}{delimiter * (width - own)}\n" for row, own in rows)
    both = pa.concat_tables([table, _parse(padded, delimiter, width)], promote_options="default")
    is_other = np.zeros(count, bool)
    is_other[np.subtract(lines, 1)] = True
    order = np.empty(count, int)
    order[~is_other] = np.arange(len(table))
    order[is_other] = np.arange(len(table), count)
    return take_rows(both, order)


def _check_quotes(source: Source, text: str, delimiter: str) -> None:
    """Refuse a quotation mark that is left open, since Arrow lets it swallow the rows below."""
    mark = re.escape(delimiter)
    for cell in re.finditer(rf'(?<![^{mark}\n])(?:{_QUOTED}(?= *(?:{mark}|$))|("))', text, re.M):
        if cell[1] and not re.compile(r'"[^"\n]*"').match(text, cell.start()):
            raise source.error(
                "a quoted cell does not end properly. Close the quotation marks, and double any "
                "that are part of a name.",
                text.count("\n", 0, cell.start()) + 1,
            )


def _without_open_quotes_in_comments(text: str) -> str:
    """Remove the quotation marks of opening comment lines that do not close them."""
    top = re.match(r"(?:(?:[#%].*)?\n)*", text)[0]  # type: ignore[index]
    if '"' not in top:
        return text
    lines = (line.replace('"', "") if line.count('"') % 2 else line for line in top.split("\n"))
    return "\n".join(lines) + text[len(top) :]


def _sample(text: str) -> list[str]:
    """Return the first lines that hold data, with a word in place of each quoted cell."""
    start = text[: text.find("\n", 100_000) + 1 or None]
    start = re.sub(rf"(?<![^\s,;|]){_QUOTED}", "text", start)
    lines = [line.strip(" ") for line in start.split("\n") if line.strip()]
    unmarked = [line for line in lines if line[0] not in "#%"]
    no_remarks = [line for line in lines if not re.match(r"[#%]([\s#%]|$)", line)]
    return (unmarked if len(unmarked) > 1 else no_remarks)[:LAYOUT_ROWS] or [""]


def _cells(line: str, delimiter: str) -> list[str]:
    return line.split(None if delimiter == " " and line else delimiter)


def _find_delimiter(lines: list[str]) -> str:
    """Choose the mark that splits most lines alike. Spaces come last: names hold them too."""
    best, most = " ", 0
    for delimiter in "\t;,|":
        widths = Counter(line.count(delimiter) + 1 for line in lines)
        unsplit = widths.pop(1, 0)
        if widths and widths.total() >= unsplit and max(widths.values()) > most:
            best, most = delimiter, max(widths.values())
    if best == ",":
        with_commas = (line for line in lines if "," in line)
        return " " if all(map(_SPACES_AND_DECIMAL_COMMA.fullmatch, with_commas)) else best
    if best == "\t" and all(map(is_number, lines[0].split() + lines[-1].split())):
        even = len({len(line.split()) for line in lines}) == 1
        no_empty_cell = all(all(line.split("\t")) for line in lines)
        return " " if even or no_empty_cell else best  # Numbers are set apart by either.
    return best


def _without_padding(text: str, delimiter: str) -> str:
    """Remove the spaces that Arrow would misread, and the remarks that follow a spaced row."""
    if delimiter != " ":
        padded_quotes = '"' in text and f'{delimiter} "' in text
        return _remove(r'(?<!\w) +(?=")', text, delimiter) if padded_quotes else text
    text = text.replace("\t", " ")
    if "#" in text and " # " in text:
        text = _remove(r" # .*", text, delimiter)
    if '"' in text:
        return _remove(r"(?<![^ \n]) +| +$", text, delimiter)
    blank = np.frombuffer(text.encode(errors="replace"), np.uint8) <= ord(" ")
    if (blank[1:] & blank[:-1]).any():  # One look is quicker than the three searches below.
        while "  " in text:
            text = text.replace("  ", " ")
        text = text.replace(" \n", "\n").replace("\n ", "\n")
    return text.strip(" ")


def _remove(pattern: str, text: str, delimiter: str) -> str:
    """Remove the matches of `pattern` that lie outside quoted cells."""
    quoted = rf"(?<![^\s{re.escape(delimiter)}]){_QUOTED}"
    return re.sub(f"({quoted})|{pattern}", r"\1", text, flags=re.M)
