"""Files to write: checked before the work, and replaced only once they are whole."""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from .source import FileError, PathLike

RESULT_SUFFIXES = (".csv", ".tsv", ".json", ".gexf", ".graphml")
PICTURE_SUFFIXES = (".png", ".svg", ".pdf")


def check_destination(
    path: PathLike, suffixes: Collection[str], inputs: Iterable[PathLike] = ()
) -> Path:
    """Return `path` if it has one of `suffixes`, can be written and is none of the `inputs`."""
    path = Path(path).expanduser()
    if path.exists() and any(os.path.exists(file) and path.samefile(file) for file in inputs):
        raise FileError(f"{path}: writing here would replace an input. Choose another name.")
    if path.suffix.lower() not in suffixes:
        raise FileError(f"{path}: the name must end in one of {', '.join(suffixes)}.")
    if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
        raise FileError(f"{path}: is not a file that may be replaced. Choose another name.")
    folder = path.resolve().parent
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise FileError(f"{path}: its folder is missing or read-only. Make it, or choose another.")
    return path


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yield a new file that takes the place of `path` only if the block succeeds."""
    path = path.resolve()
    draft = path.with_name(f".nx-competition-{os.urandom(6).hex()}.part")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
