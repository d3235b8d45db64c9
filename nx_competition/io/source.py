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
from typing import Self, TypeAlias

PathLike: TypeAlias = str | os.PathLike[str]

_DECOMPRESS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": gzip.decompress,
    ".bz2": bz2.decompress,
    ".xz": lzma.decompress,
}
# With more candidates, short Western files with an accent or two are taken for other scripts.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


class FileError(ValueError):
    """A file is broken or ambiguous. The message is one line: file, row, cause and remedy."""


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

    def __post_init__(self) -> None:
        self.delimiter = {"tab": "\t", r"\t": "\t", "space": " "}.get(
            self.delimiter or "", self.delimiter
        )
        if self.delimiter is not None and not (
            len(self.delimiter) == 1 and self.delimiter.isascii() and self.delimiter not in '"\r\n'
        ):
            raise ValueError(
                f"The delimiter is one character, tab or space, not {self.delimiter!r}."
            )
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"The decimal mark is '.' or ',', not {self.decimal!r}.")

    @classmethod
    def at(cls, path: PathLike, **options: object) -> Self:
        return cls(Path(path).expanduser(), **options)  # type: ignore[arg-type]

    @property
    def suffix(self) -> str:
        """The extension in lower case, less that of any compression."""
        path = Path(self.path.name.lower())
        return (Path(path.stem) if path.suffix in _DECOMPRESS else path).suffix

    @property
    def is_workbook(self) -> bool:
        return self.suffix in (".xlsx", ".xlsm")

    def error(self, message: str, row: int | None = None) -> FileError:
        place = "" if row is None else f", row {row}"
        return FileError(" ".join(f"{self.path}{place}: {message}".splitlines()))

    def read_bytes(self) -> bytes:
        data = self.path.read_bytes()
        try:
            return _DECOMPRESS.get(self.path.suffix.lower(), bytes)(data)
        except (OSError, EOFError, ValueError, lzma.LZMAError, zlib.error) as error:
            raise self.error(f"cannot be decompressed ({error}). Fetch it again.") from None

    @cached_property
    def text(self) -> str:
        """The whole text, with Unix line ends."""
        import chardet

        data = self.read_bytes()
        encoding = (
            self.encoding
            or chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)[
                "encoding"
            ]
        )
        if encoding is None:
            raise self.error("is not a text file. Unpack it, or save it as CSV.")
        try:
            text = data.decode(encoding).removeprefix("\ufeff")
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
    return f"{count:,} {noun}" + "s" * (count != 1)
