"""A table of nodes, whose names and attributes are added to a graph."""

import numpy as np
import pyarrow as pa

from .elements import name_by_labels
from .grid import Grid, typed_rows
from .headings import is_edge_header, key
from .margins import read_grid, skip_units
from .names import as_integers, tidy
from .numbers import is_word
from .records import Records
from .source import Source, counted, listing

ID_HEADINGS = ("node", "id", "nodeid", "vertex", "name", "row", "label")


def _is_header(cells: list[str]) -> bool:
    return not is_edge_header(cells) and any(key(cell) in ID_HEADINGS for cell in cells)


def node_column(grid: Grid, known: set[str]) -> tuple[int, list[str]]:
    """Return the column that names the most `known` nodes, and its names.

    It is the first column, or one that is headed as ids or names.
    """
    keys = list(map(key, grid.header))
    headed = [keys.index(heading) for heading in ID_HEADINGS if heading in keys]
    headed += [i for i, heading in enumerate(keys) if heading.endswith("id")]
    candidates = {i: _as_in_graph(grid, i, known) for i in [*headed, 0]}
    best = max(candidates, key=lambda i: len(known.intersection(candidates[i])))
    return best, candidates[best]


def _as_in_graph(grid: Grid, column: int, known: set[str]) -> list[str]:
    """Return a column's names, spelled in whichever of the usual ways the graph has them."""
    cells = tidy(grid.table[column].combine_chunks())
    typed, whole = cells.to_pylist(), as_integers(pa.concat_arrays([cells, pa.array(["0"])]))
    names = []
    for name, number in zip(typed, whole.to_pylist(), strict=False):
        # Our own CSV guards a name with ', and a two-mode graph may start it with the heading.
        spellings = name, number, name.removeprefix("'"), f"{grid.heading(column)} {name}"
        names.append(next(filter(known.__contains__, spellings), name))
    return names


def add_node_table(source: Source, records: Records) -> list[str]:
    """Add a table's attributes and nodes to `records`, and return the attributes' names."""
    grid = read_grid(source, _is_header)
    records.node_data = records.node_data or [{} for _ in records.nodes]
    position = {str(data["id"]): i for i, data in enumerate(records.node_data) if "id" in data}
    position |= {str(node): i for i, node in enumerate(records.nodes)}
    first = grid.head[0]
    if not grid.header and (_is_header(first) or (first[0] not in position and is_word(first[-1]))):
        grid.take_header()
        skip_units(grid)
    column, ids = node_column(grid, set(position))
    listed = [position[name] for name in ids if name in position]
    if not listed:
        example = listing(map(repr, records.nodes[:3]))
        raise source.error(f"names no node of the graph, such as {example}. Head their column id.")
    others = {_attribute(grid, i): grid.table[i] for i in range(grid.width) if i != column}
    rows = typed_rows(pa.table(others)) if others else [{}] * len(grid)
    nodes, seen = list(records.nodes), set()
    for row, (name, data) in enumerate(zip(ids, rows, strict=True)):
        if not name or name in seen:
            raise grid.error(f"the id {name!r} is empty or repeated. Give each node one row.", row)
        seen.add(name)
        if position.setdefault(name, len(nodes)) == len(nodes):
            nodes.append(name)
            records.node_data.append({})
        records.node_data[position[name]].update(data)
    if unlisted := len(records.nodes) - len(listed):
        source.caution(f"The table of nodes lacks {counted(unlisted, 'node')} of the graph.")
    if added := len(nodes) - len(records.nodes):
        source.notes.append(f"The table of nodes adds {counted(added, 'node')} without edges.")
    if records.side is not None:
        records.side = np.r_[records.side, np.full(added, records.side[listed[0]])]
    records.nodes = nodes
    name_by_labels(source, records)
    return list(others)


def _attribute(grid: Grid, column: int) -> str:
    """Without a header, the second of two columns holds names."""
    return "label" if not grid.header and grid.width == 2 else grid.unique_heading(column)
