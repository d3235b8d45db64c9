"""Names stay as typed, but for differences that nobody can see or that a program has made."""

import unicodedata
from decimal import Decimal
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from .source import Source

# What R, pandas, databases and spreadsheets write where they have no value.
NO_VALUE = ["NA", "N/A", "n/a", "NaN", "nan", "<NA>", "NULL", "null", "None", r"\N"]
NO_VALUE += ["#N/A", "#REF!", "#VALUE!", "#NAME?"]

# A spreadsheet writes 1.23457E+11 for a long number, and a float holds only 16 digits.
ROUNDED = r"^\d([.,]\d+)?(E\+(1[1-9]|[2-9]\d)|e\+(1[6-9]|[2-9]\d))$"
_AS_FLOAT = r"^(\d{1,16}\.0+|\d(\.\d+)?[eE]\+\d\d)$"


def tidy(names: Any) -> Any:
    """Remove padding, no-break spaces and the second way to store an accent from Arrow strings."""
    names = pc.utf8_trim(names, " \t\n\0\xa0\u200b\u3000\ufeff")
    if pc.all(pc.string_is_ascii(names)).as_py() is not False:
        return names
    spaced = pc.replace_substring(names, "\xa0", " ").to_pylist()
    return pa.array([unicodedata.normalize("NFC", name) for name in spaced], pa.string())


def as_integers(names: pa.Array) -> pa.Array:
    """If all names are whole numbers and only some are written as 2.0 or 1e+05, respell those."""
    digits = pc.or_(pc.ascii_is_decimal(names), pc.is_in(names, pa.array(["", *NO_VALUE])))
    others = names.filter(pc.invert(digits))
    if not 0 < len(others) < len(names) or not matches(others[:1], _AS_FLOAT).all():
        return names
    if not matches(others, _AS_FLOAT).all():
        return names
    values = list(map(Decimal, others.to_pylist()))
    if any(value != int(value) for value in values):
        return names
    return pc.replace_with_mask(names, pc.invert(digits), pa.array(str(int(v)) for v in values))


def matches(cells: Any, pattern: str) -> Any:
    """Return a NumPy mask of the Arrow strings in which a regular expression is found."""
    return pc.match_substring_regex(cells, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def warn_of_lookalikes(source: Source, names: pa.Array) -> None:
    """Warn of distinct `names` that differ only in case, letter width or a mark at either end."""
    plain = pc.all(pc.string_is_ascii(names)).as_py()
    folded = pc.ascii_lower(names) if plain else pc.utf8_lower(pc.utf8_normalize(names, "NFKC"))
    folded = pc.ascii_ltrim(pc.ascii_rtrim(folded, "."), "#% ")
    if folded.equals(names) or pc.count_distinct(folded).as_py() == len(names):
        return
    seen: dict[str, str] = {}
    for name, fold in zip(names.to_pylist(), folded.to_pylist(), strict=True):
        if seen.setdefault(fold, name) != name:
            pair = f"{seen[fold]!r} and {name!r}"
            source.caution(f"{pair} are kept apart. If they are one, spell them alike.")
            return
