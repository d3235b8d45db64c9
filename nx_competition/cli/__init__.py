"""The ``nx-competition`` command. Nothing heavy is imported before the arguments are parsed."""

import gc
import io
import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from .arguments import make_parser
from .summary import say

__all__ = ["main"]


@contextmanager
def _without_collection() -> Iterator[None]:
    """Keep the garbage collector from searching what is imported, now and at exit."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    parser = make_parser()
    args = parser.parse_args(argv)
    if args.command is None:
        parser.print_help()
        return 2
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A file or a pipe can take any name. A terminal gets escapes for the letters that it lacks.
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        with _without_collection():
            from . import commands

        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
            commands.run(args)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader, such as head, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        say(f"error: {error.filename}: {error.strerror}." if error.filename else f"error: {error}")
        return 1
    except MemoryError:
        say("error: out of memory. Try a smaller input.")
        return 1
    except (ValueError, ImportError) as error:
        say(f"error: {error}")
        return 1
    return 0
