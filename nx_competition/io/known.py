"""Files of nodes whose label is known: two columns, or a result that was written earlier."""

import json
from collections.abc import Hashable, Mapping, Sequence
from difflib import get_close_matches
from itertools import islice
from typing import Any

import pyarrow as pa

from .graphs import read_records
from .grid import Grid
from .headings import key
from .margins import read_grid
from .names import NO_VALUE, warn_of_lookalikes
from .node_table import ID_HEADINGS, node_column
from .numbers import is_number
from .records import Options
from .source import PathLike, Source, counted, listing

_LABELS = ["knownlabel", "community", "modularityclass", "class", "group", "cluster", "label"]


def read_known(
    path: PathLike,
    nodes: Sequence[Hashable],
    *,
    column: str | None = None,
    ids: Mapping[Hashable, Any] | None = None,
    encoding: str | None = None,
    earlier: bool = False,
) -> dict[Hashable, str]:
    """Read the labels of some `nodes`, for ``compete(known=...)``. Empty labels and NA are skipped.

    The file has a node and its label in each row, or is a result in any format that is written.
    `column` is the heading of the labels, if it is not to be found. `ids` gives a second name to
    each node, by which the file may know it. With `earlier`, the labels are for ``initial=``:
    they are a result's communities, and nodes that have gone are passed over. From a history,
    each node has its last community.
    """
    source = Source.at(path, encoding=encoding)
    by_name = {str(id_): node for node, id_ in (ids or {}).items()}
    by_name |= {str(node): node for node in nodes}
    grid = _read(source, set(by_name))
    named, names = node_column(grid, set(by_name))
    if earlier and column is None and "community" in (grid.header or ()):
        column = "community"
    labelled = _label_column(grid, named) if column is None else grid.find(column, "column")
    labels = grid.texts(labelled)
    if unknown := sum(label in NO_VALUE for label in labels):
        source.caution(f"Took NA and its like as no label, in {counted(unknown, 'row')}.")
    is_history = earlier and "time" in (grid.header or ())
    known: dict[Hashable, str] = {}
    for row, (name, label) in enumerate(zip(names, labels, strict=True)):
        if not label or label in NO_VALUE or (earlier and name not in by_name):
            continue
        if name not in by_name:
            close = _closest(name, set(by_name))
            remedy = f"Did you mean {close[0]!r}?" if close else "Correct or remove the row."
            raise grid.error(f"the graph has no node {name!r}. {remedy}", row)
        label = label[1:] if label.startswith(("'=", "'+", "'-", "'@")) else label
        if is_history:  # Its rows are in time order.
            known[by_name[name]] = label
        elif (first := known.setdefault(by_name[name], label)) != label:
            raise grid.error(f"{name!r} already has the label {first!r}. Keep one.", row)
    if not known:
        raise source.error("labels no node of the graph. Write a node and its label in each row.")
    warn_of_lookalikes(source, pa.array(list(dict.fromkeys(known.values()))))
    source.finish()
    return known


def _read(source: Source, names: set[str]) -> Grid:
    if source.suffix in (".json", ".gexf", ".graphml"):
        return _result_grid(source)
    grid = read_grid(source, _is_header)
    if not grid.header and grid.width > 1 and _starts_with_header(grid, names):
        grid.take_header()
    return grid


def _result_grid(source: Source) -> Grid:
    """Return the nodes of a result in JSON or for Gephi, as they would be in its CSV."""
    if source.suffix == ".json":
        try:
            rows = [dict(row) for row in json.loads(source.text)["nodes"]]
        except (ValueError, LookupError, TypeError, RecursionError):
            raise source.error("is not a result in JSON. Save the labels as CSV.") from None
    else:
        records, _ = read_records(source, None, Options(weight=None), None)
        pairs = zip(records.nodes, records.node_data, strict=True)
        rows = [data | {"node": node, "label": None} for node, data in pairs]
    header = list(dict.fromkeys(name for row in rows for name in row)) or ["node"]
    cells = [["" if row.get(name) is None else str(row[name]) for row in rows] for name in header]
    grid = Grid(source, pa.table([pa.array(c, pa.string()) for c in cells], header), None)
    grid.header = header
    return grid


def _is_header(cells: list[str]) -> bool:
    keys = set(map(key, cells))
    return bool(keys & set(ID_HEADINGS[:-1]) and keys & set(_LABELS))


def _starts_with_header(grid: Grid, names: set[str]) -> bool:
    """Tell a header from a mistyped node, which is like a name or shares its label."""
    first, *below = grid.head
    name, label = first[:2]
    if _is_header(first) or (name not in names and grid.starts_with_numbering(exact=0)):
        return True
    if not below or is_number(name) or name in names or label in (row[1] for row in below):
        return False
    if key(name) in ID_HEADINGS or key(label) in _LABELS:
        return True
    if _closest(name, names):
        return False
    grid.source.caution(f"Took {name!r} and {label!r} as headings: the graph has no such node.")
    return True


def _closest(name: str, names: set[str]) -> list[str]:
    by_fold = {other.casefold(): other for other in islice(sorted(names), 20_000)}
    return [by_fold[fold] for fold in get_close_matches(name.casefold(), by_fold, 1, cutoff=0.7)]


def _label_column(grid: Grid, named: int) -> int:
    """In a result, `label` holds the user's labels. In Gephi's table, it holds the names."""
    others = [i for i in range(grid.width) if i != named and any(grid.texts(i))]
    headed = {key(grid.header[i]): i for i in reversed(others)} if grid.header else {}
    preferred = ["label"] * ("confidence" in headed) + _LABELS
    found = [headed[heading] for heading in preferred if heading in headed]
    if grid.width == 2:
        return 1 - named
    if not found or (found == [headed.get("label")] and "id" in map(key, grid.header[:1])):
        if len(others) == 1:
            return others[0]
        columns = listing(map(grid.heading, others)) or "none"
        raise grid.source.error(
            f"expected two cells, a node and its label. Of more columns ({columns}), head the one "
            "of labels community."
        )
    return found[0]
