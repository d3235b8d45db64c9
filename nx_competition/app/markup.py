"""Small pieces of HTML. Whatever comes from a user is escaped where it enters one."""

from collections.abc import Iterable, Sequence
from functools import cache
from html import escape
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np
from matplotlib.colors import to_hex

from ..plotting.style import label_colors


class Explanation(NamedTuple):
    """An answer to "Why did that happen?", and the nodes that it names, main ones first."""

    html: str
    nodes: Sequence[int] = ()


NOT_YET = Explanation("<p>Nothing has moved yet. Press <b>Step</b>.</p>")


def letter(label: int) -> str:
    """Name a group A to Z, then AA and so on, because nodes so often have numbers."""
    rest, last = divmod(label, 26)
    return (letter(rest - 1) if rest else "") + ascii_uppercase[last]


@cache
def color(label: int) -> str:
    """Return a group's colour, or grey for -1."""
    return to_hex(label_colors(np.array([label]))[0])


def swatch(label: int, shape: str = "dot") -> str:
    return f'<i class="swatch {shape}" style="--color:{color(label)}"></i>'


def competitor(label: int) -> str:
    return f'<b class="competitor">{swatch(label)}{letter(label)}</b>'


def node(name: str) -> str:
    return f'<b class="node">{escape(name)}</b>'


def percent(share: float) -> str:
    return "&lt;1%" if 0 < share < 0.005 else f"{share:z.0%}"


def number(value: float) -> str:
    """Return `value` to three figures, or as a whole number if it has more."""
    return f"{value:,.0f}" if 100 <= value < 1e7 else f"{value:.3g}"


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def notes(sentences: Iterable[str]) -> str:
    return "".join(f'<p class="note">{sentence}</p>' for sentence in sentences)


def table(heads: Sequence[tuple[str, str]], rows: Sequence[Sequence[str]], marked: int) -> str:
    """Return a table whose `heads` have a title and a subtitle, with row `marked` highlighted."""
    head = "".join(f"<th>{title}<small>{subtitle}</small></th>" for title, subtitle in heads)
    lines = [f"<tr>{head}</tr>"]
    for position, row in enumerate(rows):
        cells = "".join(f"<td>{cell}</td>" for cell in row)
        lines.append(f'<tr class="{"marked" if position == marked else ""}">{cells}</tr>')
    return f'<div class="table"><table>{"".join(lines)}</table></div>'


def own_methods(agent: type, base: type) -> list[str]:
    """Return the methods of `base` that `agent` has replaced."""
    methods = [name for name in vars(base) if not name.startswith("_")]
    return [name for name in methods if getattr(agent, name) is not getattr(base, name)]


def own_rule_note(agent: type, base: type) -> list[str]:
    """Return a warning that the equations do not describe `agent`, if it has replaced any."""
    methods = ", ".join(f"<code>{name}</code>" for name in own_methods(agent, base))
    if not methods:
        return []
    return [
        f"<b>Your rule:</b> {escape(agent.__name__)} has its own {methods}. The numbers are what "
        "it did, and may not follow the equations."
    ]
