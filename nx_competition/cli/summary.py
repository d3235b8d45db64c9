"""What the command tells people."""

import sys
from collections.abc import Sequence
from typing import Any

_LISTED = 15
WIDTH = 100
_UNSURE = 0.6  # confidence below this is worth a look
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


def quality(result: Any) -> list[str]:
    """Return a line on how clear the communities are."""
    if not len(result.labels):
        return []
    return [f"Modularity {result.modularity:.3f}. Evidence: {_EVIDENCE[result.evidence]}."]


def advise_finer(result: Any, group: str, member: str, options: str) -> list[str]:
    """If one group holds most members, return a line on the `options` that divide it."""
    labels = result.labels
    largest = int((labels == 0).sum())
    if 2 * largest <= len(labels) or largest < 2:
        return []
    part = "all" if largest == len(labels) else f"{largest:,} of the"
    held = f"One {group} holds {part} {len(labels):,} {member}s."
    return ["", f"{held} For a finer division, try {options.format(k=labels.max() + 2)}."]


def describe(result: Any, names: Sequence[Any], group: str, member: str) -> list[str]:
    """Return a table of the largest groups, and a line on the least sure members."""
    import numpy as np

    labels, confidence = result.labels, result.confidence
    if not len(labels):
        return []
    sizes = np.bincount(labels)
    strength = result.graph.to_scipy().sum(axis=1)
    known = result.known_labels
    table = [[group, f"{member}s", "confidence"]]
    table[0] += ["stability"] * (result.stability is not None) + ["label"] * (known is not None)
    leaders: list[list[Any]] = []
    for c, size in enumerate(sizes[:_LISTED]):
        inside = np.flatnonzero(labels == c)
        row = [str(c), f"{size:,}", f"{confidence[inside].mean():.2f}"]
        row += [] if result.stability is None else [f"{result.stability[inside].mean():.2f}"]
        row += [] if known is None else ["-" if known[c] is None else printable(known[c])[:24]]
        table.append(row)
        leaders.append(
            [names[i] for i in inside[np.argsort(-strength[inside], kind="stable")[:30]]]
        )

    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    room = WIDTH - sum(widths) - 2 * len(widths)
    members = [_fit(some, size, room) for some, size in zip(leaders, sizes.tolist(), strict=False)]
    lines = [""]
    for row, last in zip(table, ["members, best-connected first", *members], strict=True):
        lines.append("  ".join([*map(str.rjust, row, widths), last]))
    if len(rest := sizes[_LISTED:]):
        lines.append(f"... and {len(rest):,} more, of at most {rest.max():,} {member}s each")
    if len(unsure := np.flatnonzero(confidence < _UNSURE)):
        least = [names[i] for i in unsure[np.argsort(confidence[unsure], kind="stable")[:30]]]
        opening = f"{member.capitalize()}s with confidence under {_UNSURE}: "
        lines += ["", opening + _fit(least, len(unsure), WIDTH - len(opening))]
    return lines


def _fit(names: list[Any], total: int, room: int) -> str:
    """List as many of `total` names as fit in `room` characters."""
    shown = [printable(name)[:40] for name in names]
    while True:
        rest = total - len(shown)
        text = ", ".join(shown) + f" and {rest:,} more" * bool(rest)
        if len(text) <= room or len(shown) == 1:
            return text
        shown.pop()
