"""Numbers as people write them: 1234.5, 1234,5, 1,234.5, 1.234,5, 1 234, $5, ($5) or 12 kg."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", ".", "\u2013", "\u2014"}
DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}|\d{1,2}:\d\d|\d\d?[ -][A-Z][a-z]{2}[ -]\d\d")

_MONEY = "$€£¥₹"
_UNCLEAR = r"[+-]?[1-9]\d{0,2}([.,])\d{3}"  # 1.234 is about one, or over a thousand
_UNIT = re.compile(rf"(?<![^-])[{_MONEY}] ?|(?<=\d)( ?[{_MONEY}%]| [^\W\d_]{{1,4}})$")


def _grammar(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}([{thousands} '\u2019]\d{{3}})+|\d+"
    return re.compile(rf"[+-]?(({whole})([{decimal}]\d*)?|[{decimal}]\d+)([eE][+-]?\d+)?")


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}


def split_unit(cell: str) -> tuple[str, str]:
    """Return a cell's number in plain characters, and the currency sign or short unit beside it."""
    cell = unicodedata.normalize("NFKC", cell).strip().replace("\u2212", "-")
    if cell.startswith("(") and cell.endswith(")"):  # Accountants write a loss in brackets.
        cell = f"-{cell[1:-1]}"
    unit = _UNIT.search(cell)
    return (_UNIT.sub("", cell), unit[0].strip()) if unit else (cell, "")


def to_number(cell: str, decimal: str) -> float | None:
    """Return the number in `cell`, given its decimal mark, or None if it holds none."""
    cell, _ = split_unit(cell)
    if not _GRAMMARS[decimal].fullmatch(cell):
        return None
    return float(re.sub(rf"[^\deE+\-{decimal}]", "", cell).replace(",", "."))


@lru_cache(maxsize=4096)
def _decimal_marks(cell: str) -> tuple[str, ...]:
    """Return the decimal marks under which `cell` is a number."""
    number, unit = split_unit(cell)
    if unit and unit in _MONEY and (unclear := re.fullmatch(_UNCLEAR, number)):
        return ("." if unclear[1] == "," else ",",)  # $1,200 has no three decimals.
    return tuple(mark for mark, grammar in _GRAMMARS.items() if grammar.fullmatch(number))


def is_number(cell: str) -> bool:
    return bool(_decimal_marks(cell))


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING


def is_word(cell: str) -> bool:
    """Say whether `cell` holds something other than a number or a sign that one is missing."""
    return not (is_number(cell) or is_missing(cell))


def is_name(cell: str) -> bool:
    """Say whether `cell` holds a word that is no date."""
    return is_word(cell) and not DATE.match(cell)


def proven_mark(cells: Iterable[str]) -> str | None:
    """Return the decimal mark of the cells that can be read in only one way, if there are any."""
    marked = (cell for cell in cells if "." in cell or "," in cell)
    votes = Counter(marks[0] for marks in map(_decimal_marks, marked) if len(marks) == 1)
    return max(sorted(votes, reverse=True), key=votes.__getitem__, default=None)


def unclear_among(cells: Iterable[str], usual: str) -> str | None:
    """Return a cell such as 1,234 that only the `usual` decimal mark makes over a thousand."""
    unclear = (c for c in cells if usual not in c and re.fullmatch(_UNCLEAR, split_unit(c)[0]))
    return next(unclear, None)


def plain_numbers(cells: pa.ChunkedArray, decimal: str) -> np.ndarray | None:
    """Return floats, with NaN for missing ones, if the cells have no units and no other marks."""
    if decimal == ".":
        with suppress(pa.ArrowInvalid):
            return pc.cast(cells, pa.float64()).to_numpy()
    if not pc.any(pc.match_substring(cells, "." if decimal == "," else ",")).as_py():
        cells = pc.ascii_trim_whitespace(cells)
        missing = pc.is_in(pc.ascii_lower(cells), pa.array(MISSING))
        with suppress(pa.ArrowInvalid):
            plain = pc.if_else(missing, "nan", pc.replace_substring(cells, ",", "."))
            return pc.cast(plain, pa.float64()).to_numpy()
    return None


def written_numbers(cells: list[str], decimal: str) -> np.ndarray:
    """Return floats: NaN for a missing one, and infinity for a word or for a second unit."""
    parts = list(map(split_unit, cells))
    units = Counter(unit for number, unit in parts if unit and is_number(number))
    allowed = {"", *(unit for unit, _ in units.most_common(1))}
    values = [to_number(number, decimal) if unit in allowed else None for number, unit in parts]
    numbers = [np.inf if value is None else value for value in values]
    return np.where(list(map(is_missing, cells)), np.nan, numbers)
