"""Headings, which are matched loosely, and names, which stay as typed."""

import re
import unicodedata
import warnings
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from .source import Source


def key(heading: str) -> str:
    """Return a heading without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", heading).casefold())


def words(heading: str) -> list[str]:
    """Return the words and numbers of a heading such as ``edgeWeight (kg)``, in lower case."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).casefold())


def tidy(names: Any) -> Any:
    """Remove from Arrow strings the differences that nobody can see.

    Those are padding, no-break spaces and the two ways to store an accented letter.
    """
    names = pc.utf8_trim(names, " \t\n\0\xa0\u200b\u3000\ufeff")
    if pc.all(pc.string_is_ascii(names)).as_py() is not False:
        return names
    spaced = pc.replace_substring(names, "\xa0", " ").to_pylist()
    return pa.array([unicodedata.normalize("NFC", name) for name in spaced])


def warn_of_lookalikes(source: Source, names: pa.Array) -> None:
    """Warn of distinct `names` that differ only in case, letter width or a final full stop."""
    folded = pc.utf8_rtrim(pc.utf8_lower(pc.utf8_normalize(names, "NFKC")), ".")
    if folded.equals(names) or pc.count_distinct(folded).as_py() == len(names):
        return
    seen: dict[str, str] = {}
    for name, fold in zip(names.to_pylist(), folded.to_pylist(), strict=True):
        if seen.setdefault(fold, name) != name:
            warnings.warn(
                f"{source.path}: {seen[fold]!r} and {name!r} are kept apart. If they are one, "
                "spell them alike.",
                stacklevel=2,
            )
            return
