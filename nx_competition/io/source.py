"""A user's file: its bytes, its text, and what we have to say about it."""

import bz2
import gzip
import lzma
import os
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeAlias

from ..warn import warn

PathLike: TypeAlias = str | os.PathLike[str]

UNPACKED_BYTES = 10**8  # Any compressed file may unpack to this size,
UNPACKED_RATIO = 100  # and a larger one to this many times its own.

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
# With more candidates, short Western files with an accent or two are taken for other scripts.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


class FileError(ValueError):
    """A file is broken or ambiguous. The message is one line: file, row, cause and remedy."""


class FileWarning(UserWarning):
    """A part of a file that may be data was not used."""


@dataclass
class Source:
    """A file, with the options that say how it was saved, and notes on how it was read."""

    path: Path
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    header: bool | None = None
    sheet: str | None = None
    notes: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        spelled_out = {"tab": "\t", r"\t": "\t", "space": " "}
        mark = self.delimiter = spelled_out.get(self.delimiter or "", self.delimiter)
        if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n'):
            raise ValueError(f"The delimiter is one character, tab or space, not {mark!r}.")
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"The decimal mark is '.' or ',', not {self.decimal!r}.")

    @classmethod
    def at(cls, path: PathLike, **options: Any) -> Self:
        return cls(Path(path).expanduser(), **options)

    @property
    def suffix(self) -> str:
        """The extension in lower case, less that of any compression."""
        path = Path(self.path.name.lower())
        return (Path(path.stem) if path.suffix in _OPENERS else path).suffix

    @property
    def is_workbook(self) -> bool:
        return self.suffix in (".xlsx", ".xlsm")

    def error(self, message: str, row: int | None = None) -> FileError:
        place = "" if row is None else f", row {row}"
        return FileError(" ".join(f"{self.path}{place}: {message}".splitlines()))

    def caution(self, note: str) -> None:
        """Add a note that `finish` also gives as a warning, because data may be lost."""
        self.notes.append(note)
        self.cautions.append(note)

    def finish(self) -> list[str]:
        """Give the warnings, now that the file has proved readable, and return all notes."""
        for note in self.cautions:
            warn(f"{self.path}: {note}", FileWarning)
        return self.notes

    def check_unpacked(self, size: int, packed: int) -> None:
        """Refuse compressed data that grows past the limit."""
        if size > max(UNPACKED_BYTES, UNPACKED_RATIO * packed):
            raise self.error(
                f"unpacks to more than the limit of {UNPACKED_BYTES // 10**6} MB and "
                f"{UNPACKED_RATIO} times its size. If you trust it, save it as a plain file."
            )

    @cached_property
    def data(self) -> bytes:
        """The file's bytes, decompressed."""
        opener = _OPENERS.get(self.path.suffix.lower())
        if opener is None:
            return self.path.read_bytes()
        data = bytearray()
        with self.path.open("rb") as packed, opener(packed) as file:
            try:
                while block := file.read(1 << 22):
                    data += block
                    self.check_unpacked(len(data), packed.tell())
            except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
                raise self.error(f"cannot be decompressed ({error}). Fetch it again.") from None
        return bytes(data)

    @cached_property
    def text(self) -> str:
        """The whole text, with Unix line ends."""
        import chardet

        options: dict[str, Any] = {"max_bytes": len(self.data) + 1, "include_encodings": _ENCODINGS}
        encoding = self.encoding or chardet.detect(self.data, **options)["encoding"]
        if encoding is None:
            raise self.error("is not a text file. Unpack it, or save it as CSV.")
        try:
            text = self.data.decode(encoding).removeprefix("\ufeff")
        except (UnicodeError, LookupError) as error:
            raise self.error(f"{error}. Name the file's encoding with --encoding.") from None
        if encoding == "Windows-1252" and not self.encoding:
            self.notes.append("Read as Windows-1252. If names look wrong, use --encoding.")
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def listing(items: Iterable[object], most: int = 8) -> str:
    """Join the first few of `items` for a message."""
    texts = list(map(str, items))
    return ", ".join(texts[:most]) + (f" and {len(texts) - most:,} more" * (len(texts) > most))


def counted(count: int, noun: str) -> str:
    """Return ``1 row`` or ``2 rows``."""
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
