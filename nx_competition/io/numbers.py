"""Numbers as people write them: 1234.5, 1234,5, 1,234.5, 1.234,5, 1 234, $5 or 12 kg."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", ".", "\u2013", "\u2014"}

_UNCLEAR = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"  # 1.234 is about one, or over a thousand
_UNIT = re.compile(r"^[$€£¥] ?|(?<=\d)( ?[$€£¥%]| [^\W\d_]{1,4})$")


def _grammar(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}([{thousands} '\u2019]\d{{3}})+|\d+"
    return re.compile(rf"[+-]?(({whole})([{decimal}]\d*)?|[{decimal}]\d+)([eE][+-]?\d+)?")


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}


def split_unit(cell: str) -> tuple[str, str]:
    """Return a cell's number in plain characters, and the currency sign or short unit beside it."""
    cell = unicodedata.normalize("NFKC", cell).strip().replace("\u2212", "-")
    unit = _UNIT.search(cell)
    return (_UNIT.sub("", cell), unit[0].strip()) if unit else (cell, "")


def to_number(cell: str, decimal: str) -> float | None:
    """Return the number in `cell`, given its decimal mark, or None if it holds none."""
    cell, _ = split_unit(cell)
    if not _GRAMMARS[decimal].fullmatch(cell):
        return None
    return float(re.sub(rf"[^\deE+\-{decimal}]", "", cell).replace(",", "."))


def decimal_marks(cell: str) -> set[str]:
    """Return the decimal marks under which `cell` is a number."""
    number, _ = split_unit(cell)
    return {mark for mark, grammar in _GRAMMARS.items() if grammar.fullmatch(number)}


def is_number(cell: str) -> bool:
    return bool(decimal_marks(cell))


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING


def is_word(cell: str) -> bool:
    """Say whether `cell` holds something other than a number or a sign that one is missing."""
    return not (is_number(cell) or is_missing(cell))


def proven_mark(cells: Iterable[str]) -> str | None:
    """Return the decimal mark of the cells that can be read in only one way, if there are any."""
    marked = (cell for cell in cells if "." in cell or "," in cell)
    votes = Counter(marks.pop() for marks in map(decimal_marks, marked) if len(marks) == 1)
    return max(sorted(votes), key=votes.__getitem__, default=None)


class Usual(NamedTuple):
    """A file's decimal mark, for columns that do not show theirs."""

    mark: str
    proven: bool  # by other cells; if not, it is only the custom of such files


class UnclearNumber(Exception):
    def __init__(self, cell: str) -> None:
        self.cell = cell


def read_numbers(cells: pa.ChunkedArray, decimal: str | None, usual: Usual) -> np.ndarray:
    """Return floats: NaN where a cell is empty, and infinity where it holds no number."""
    if (decimal or usual.mark) == ".":
        with suppress(pa.ArrowInvalid):
            return pc.cast(cells, pa.float64()).to_numpy()
    coded = cells.dictionary_encode().combine_chunks()
    distinct = pc.utf8_trim_whitespace(coded.dictionary)
    missing = pc.is_in(pc.utf8_lower(distinct), pa.array(MISSING))
    mark = decimal or usual.mark
    if not pc.any(pc.match_substring(distinct, "." if mark == "," else ",")).as_py():
        with suppress(pa.ArrowInvalid):
            plain = pc.if_else(missing, "nan", pc.replace_substring(distinct, ",", "."))
            return pc.cast(plain, pa.float64()).to_numpy()[coded.indices.to_numpy()]

    texts = coded.dictionary.to_pylist()
    mark = decimal or proven_mark(texts) or _usual_for(texts, usual)
    parts = list(map(split_unit, texts))
    units = Counter(unit for number, unit in parts if unit and is_number(number))
    allowed = {"", *(unit for unit, _ in units.most_common(1))}
    values = [to_number(number, mark) if unit in allowed else None for number, unit in parts]
    numbers = np.array([np.inf if value is None else value for value in values])
    return np.where(missing, np.nan, numbers)[coded.indices.to_numpy()]


def _usual_for(cells: list[str], usual: Usual) -> str:
    """Return the usual mark, unless only custom says that 1.234 or 1,234 is over a thousand."""
    for cell in [] if usual.proven else cells:
        if usual.mark not in cell and re.match(_UNCLEAR, split_unit(cell)[0]):
            raise UnclearNumber(cell)
    return usual.mark
