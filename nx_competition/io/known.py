"""Files of nodes whose label is known."""

from collections.abc import Collection, Hashable, Sequence
from difflib import get_close_matches
from itertools import islice

import pyarrow as pa

from .grid import Grid
from .names import key, warn_of_lookalikes
from .numbers import is_number
from .source import PathLike, Source

_NODES = {"node", "id", "name", "vertex", "row"}
_LABELS = ["community", "class", "group", "cluster", "label"]  # in Gephi, Label is the name


def _is_header(cells: list[str]) -> bool:
    keys = set(map(key, cells))
    return bool(keys & _NODES and keys & set(_LABELS))


def _is_other_header(grid: Grid, names: Collection[str]) -> bool:
    """Tell unfamiliar headings from a mistyped node, which is like a name or shares its label."""
    (name, label, *_), *below = grid.head
    if name not in names and grid.starts_with_numbering(exact=0):
        return True
    if not below or is_number(name) or name in names or label in (row[1] for row in below):
        return False
    return not _closest(name, names)


def _closest(name: str, names: Collection[str]) -> list[str]:
    return get_close_matches(name, list(islice(names, 20_000)), 1, cutoff=0.8)


def read_known(
    path: PathLike, nodes: Sequence[Hashable], *, encoding: str | None = None
) -> dict[Hashable, str]:
    """Read rows of a node and its label, for ``compete(known=...)``. Empty labels are skipped."""
    grid = Grid(Source.at(path, encoding=encoding), _is_header)
    by_name = {str(node): node for node in nodes}
    first = grid.head[0]
    if (
        not grid.header
        and grid.width > 1
        and (_is_header(first) or _is_other_header(grid, by_name))
    ):
        grid.take_header()
    keys = list(map(key, grid.header))
    node_column = next((i for i, k in enumerate(keys) if k in _NODES), 0)
    others = [i for i in range(grid.width) if i != node_column]
    headed = [keys.index(k) for k in _LABELS if k in keys and keys.index(k) in others]
    if not headed and len(others) != 1:
        raise grid.error("expected two cells, a node and its label, or those two headings.", 0)

    known: dict[Hashable, str] = {}
    pairs = zip(grid.texts(node_column), grid.texts((headed or others)[0]), strict=True)
    for row, (name, label) in enumerate(pairs):
        if not label:
            continue
        name = name if name in by_name else name.removeprefix("'")  # as our own CSV guards it
        if name not in by_name:
            close = _closest(name, by_name)
            remedy = f"Did you mean {close[0]!r}?" if close else "Correct or remove the row."
            raise grid.error(f"the graph has no node {name!r}. {remedy}", row)
        if known.setdefault(by_name[name], label) != label:
            raise grid.error(
                f"{name!r} already has the label {known[by_name[name]]!r}. Keep one.", row
            )
    if not known:
        raise grid.source.error("labels no node. Write a node and its label in each row.")
    warn_of_lookalikes(grid.source, pa.array(list(dict.fromkeys(known.values()))))
    return known
