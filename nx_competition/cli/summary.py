"""What the command tells people."""

import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from typing import Any

LISTED = 15  # communities or clusters
WIDTH = 100
_UNSURE = 0.6  # Confidence below this is worth a look.
_MOST = 0.6  # A group with more than this share of the members may hide others.
_EVIDENCE = {
    "supported": "supported (the groups are clearer than chance would make them)",
    "weak": "weak (chance could make groups nearly as clear, as is usual with few data)",
    "none": "none (a random graph has groups as clear, so do not rely on these)",
}


def printable(text: object) -> str:
    """Return one line in which users' text cannot steer the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def say(message: str) -> None:
    print(f"nx-competition: {printable(message)}", file=sys.stderr, flush=True)


def found(result: Any, args: Namespace, group: str, groups: str) -> str:
    """Return a line on how many groups there are, with the isolates counted apart."""
    alone = _isolates(result) if args.command == "detect" else 0
    count = _count(result) - alone
    line = f"Found {count:,} {group if count == 1 else groups} by {args.method.replace('_', ' ')}"
    line += f" (seed {args.seed})"
    return line + (f", and {alone:,} isolate{'s' * (alone > 1)} without edges." if alone else ".")


def _count(result: Any) -> int:
    return int(result.labels.max(initial=-1)) + 1


def _isolates(result: Any) -> int:
    from ..detection.report import isolates

    return int(isolates(result.graph, result.labels).sum())


def quality(result: Any) -> list[str]:
    """Return a line on how clear the communities are, and one on any weights set aside."""
    if not len(result.labels):
        return []
    lines = [f"Modularity {result.modularity:.3f}. Evidence: {_EVIDENCE[result.evidence]}."]
    if result.weights_used in ("discounted", "left out"):
        lines.append(f"The weights were {result.weights_used}, since they blur the communities.")
    return lines


def advise_finer(result: Any, group: str, member: str, options: str) -> list[str]:
    """If one group holds most members, return a line on the `options` that divide it."""
    labels = result.labels
    largest = int((labels == 0).sum())
    if largest <= _MOST * len(labels) or largest < 2:
        return []
    part = "all" if largest == len(labels) else f"{largest:,} of the"
    held = f"One {group} holds {part} {len(labels):,} {member}s."
    return ["", f"{held} For a finer division, try {options.format(k=labels.max() + 2)}."]


def describe(result: Any, names: Sequence[Any]) -> list[str]:
    """Return a table of the largest communities, and a line on the least sure nodes."""
    import numpy as np

    from ..detection.report import best_connected, isolates

    labels = result.labels
    communities = np.unique(labels[~isolates(result.graph, labels)])
    if not len(communities):
        return []
    sizes = np.bincount(labels)
    table = [_row(result, c, labels == c) for c in communities[:LISTED].tolist()]
    listed = np.where(labels <= communities[:LISTED][-1], labels, -1)
    leaders = best_connected(result.graph, listed, 30)

    def members(row: int, room: int) -> str:
        c = communities[row]
        return fit_names([names[i] for i in leaders[c]], room, int(sizes[c]))

    lines = tabulate(table, "members, best-connected first", members)
    if len(rest := sizes[communities[LISTED:]]):
        lines.append(f"... and {len(rest):,} more, of at most {rest.max():,} nodes each")
    return lines + unsure(result, names, "Nodes")


def tabulate(table: list[dict[str, str]], last: str, cell: Callable[[int, int], str]) -> list[str]:
    """Lay out rows. `cell` fills the `last` column, given a row's number and the room left."""
    widths = {name: max(len(name), *(len(row[name]) for row in table)) for name in table[0]}
    room = WIDTH - sum(widths.values()) - 2 * len(widths)
    rows = [[*widths, last], *([*row.values(), cell(i, room)] for i, row in enumerate(table))]
    return ["", *("  ".join(map(str.rjust, row, [*widths.values(), 0])).rstrip() for row in rows)]


def list_levels(levels: Sequence[Any], shown: Any) -> list[str]:
    """Return a table of the scales at which the graph has structure."""
    if len(levels) == 1:
        return ["", "No other level of communities was found."]
    table = [
        {
            "level": str(number),
            "communities": f"{_count(level) - _isolates(level):,}",
            "largest": f"{(level.labels == 0).sum():,}",
            "modularity": f"{level.modularity:.3f}",
        }
        for number, level in enumerate(levels)
    ]
    heading = "(choose one with --level)"
    return tabulate(table, heading, lambda row, room: "shown above" * (levels[row] is shown))


def _row(result: Any, community: int, inside: Any) -> dict[str, str]:
    row = {"community": str(community), "nodes": f"{inside.sum():,}"}
    if (side := result.graph.side) is not None:
        row["by side"] = f"{side[inside].sum():,} + {(~side[inside]).sum():,}"
    row["confidence"] = f"{result.confidence[inside].mean():.2f}"
    if result.stability is not None:
        row["stability"] = f"{result.stability[inside].mean():.2f}"
    if result.known_labels is not None:
        label = result.known_labels[community]
        row["label"] = "-" if label is None else printable(label)[:24]
    return row


def unsure(result: Any, names: Sequence[Any], members: str) -> list[str]:
    """Return a line on the members whose confidence is low, if there are any."""
    (low,) = (result.confidence < _UNSURE).nonzero()
    if not len(low):
        return []
    least = [names[i] for i in low[result.confidence[low].argsort(kind="stable")[:30]]]
    opening = f"{members} with confidence under {_UNSURE}: "
    return ["", opening + fit_names(least, WIDTH - len(opening), len(low))]


def fit_names(names: list[Any], room: int, total: int = 0) -> str:
    """List as many `names` as fit in `room` characters, and count the rest of any `total`."""
    shown = [printable(name)[:40] for name in names]
    while True:
        rest = max(total - len(shown), 0)
        text = ", ".join(shown) + f" and {rest:,} more" * bool(rest)
        if len(text) <= room or len(shown) <= 1:
            return text
        shown.pop()
