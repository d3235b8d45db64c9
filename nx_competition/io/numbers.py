"""Numbers as people write them: 1234.5, 1234,5, 1,234.5, 1.234,5, 1 234, $5 or 12 kg."""

import re
import unicodedata

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", ".", "\u2013", "\u2014"}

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
