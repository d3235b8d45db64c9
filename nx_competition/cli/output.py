"""Where the command's output goes: the summary, the result files and the picture."""

import sys
import warnings
from argparse import Namespace
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from textwrap import wrap
from typing import Any

from ..io.destination import PICTURE_SUFFIXES, check_destination, replacing
from ..io.source import FileError, FileWarning
from .summary import WIDTH, printable, say
from .waiting import clock

TEXT_OPTIONS = ("header", "delimiter", "decimal", "encoding", "sheet")


def options_of(args: Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(args, name) for name in names}


@contextmanager
def reading(args: Namespace) -> Iterator[None]:
    """Show a clock. Warnings are among the notes, so they are given only if those are not."""
    with warnings.catch_warnings(), clock("Reading", args.quiet):
        if not args.quiet:
            warnings.simplefilter("ignore", FileWarning)
        yield


def check_k(args: Namespace, count: int, members: str) -> None:
    if args.k is not None and args.k > count:
        raise FileError(f"{args.input}: has {count:,} {members}, too few for --k {args.k}.")


def check_outputs(args: Namespace, suffixes: Collection[str], *inputs: str | None) -> None:
    files = [Path(file).expanduser() for file in inputs if file]
    for output in args.output:
        if output != "-":
            check_destination(output, suffixes, files)
    if args.plot:
        check_destination(args.plot, PICTURE_SUFFIXES, files)


def indented(notes: list[str]) -> list[str]:
    indents: dict[str, Any] = {"initial_indent": "  ", "subsequent_indent": "    "}
    return [line for note in notes for line in wrap(note, WIDTH, **indents)]


def tell(args: Namespace, lines: list[str]) -> None:
    """Print a part of the summary."""
    if lines and not args.quiet:
        stream = sys.stderr if "-" in args.output else sys.stdout
        print(*map(printable, lines), sep="\n", file=stream, flush=True)


def save(
    args: Namespace,
    as_text: Callable[[], str],
    write: Callable[[Path], None],
    draw: Callable[[Any, str], None],
) -> None:
    """Write each output: `as_text` gives CSV, and `draw` takes a figure and its title."""
    for output in args.output:
        if output == "-":
            sys.stdout.write(as_text())
        else:
            write(Path(output).expanduser())
    if args.plot:
        _plot(args, draw)
    if written := [file for file in (*args.output, args.plot) if file and file != "-"]:
        tell(args, ["", f"Wrote {', '.join(written)}."])


def _plot(args: Namespace, draw: Callable[[Any, str], None]) -> None:
    from matplotlib.figure import Figure

    from ..plotting.style import plain

    figure, path = Figure((9, 6), layout="constrained"), Path(args.plot).expanduser()
    with warnings.catch_warnings(record=True) as caught, replacing(path) as file:
        draw(figure, plain(Path(args.input).name))
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=150, bbox_inches="tight")
    font = "the picture's font lacks some letters. Set font.family in your matplotlibrc file."
    for message in {font if "Glyph" in str(w.message) else str(w.message) for w in caught}:
        say(f"warning: {message}")
