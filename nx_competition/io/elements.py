"""From the ids and attributes of GML, GraphML, GEXF or Pajek to names and weights."""

import math
from itertools import chain
from typing import Any

import numpy as np

from .headings import Column, key, weight_among
from .numbers import is_missing, to_number
from .records import Data, Options, Records
from .source import Source, counted, listing

UNLISTED_NODES = 10**6  # A file may declare this many more nodes than it has bytes.


def check_declared(source: Source, nodes: int) -> None:
    """Refuse a count of nodes that would fill the memory with nodes that the file never names."""
    if nodes > len(source.data) + UNLISTED_NODES:
        raise source.error(
            f"declares {nodes:,} nodes, but the limit for nodes that are never listed is "
            f"{UNLISTED_NODES:,}. Correct its header."
        )


def bad_weight(value: object, where: str) -> str:
    """Return the message on a weight that is missing, or is no finite number."""
    if is_missing(str(value)):
        return (
            f"the weight {where} is missing, or a formula with no stored value. Fill it in, or use "
            "--missing-weight 0 for no edge, --missing-weight 1, or --no-weight."
        )
    return (
        f"the weight {value!r:.40} {where} is not a finite number. Correct it, or use --no-weight."
    )


def from_elements(
    source: Source,
    options: Options,
    nodes: dict[str, Data],
    edges: list[tuple[str, str, Data]],
    directed: Any,
) -> Records:
    """Number the nodes of a file with ids and attributes, and find their names and the weights."""
    ends = list(chain.from_iterable(edge[:2] for edge in edges))
    undeclared = [end for end in dict.fromkeys(ends) if end not in nodes]
    if undeclared and nodes:
        source.caution(f"Added nodes that only edges name: {listing(undeclared, 4)}.")
    nodes = nodes | {end: {} for end in undeclared}
    position = dict(zip(nodes, range(len(nodes)), strict=True))
    u, v = np.fromiter(map(position.__getitem__, ends), np.int32, len(ends)).reshape(-1, 2).T
    records = Records(list(nodes), u, v, None, directed, None, list(nodes.values()))
    records.edge_data = [data for _, _, data in edges]
    name_by_labels(source, records)
    if names := _weight_attributes(source, records.edge_data, options.weight):
        records.weights = _weights(source, records, names, options)
    return records


def name_by_labels(source: Source, records: Records) -> None:
    """Name the nodes by their labels if those tell them apart. The ids become an attribute."""
    held = {key(name): name for name in set(chain.from_iterable(records.node_data))}
    attribute = next((held[name] for name in ("label", "name") if name in held), None)
    if attribute is None:
        return
    pairs = list(zip(records.nodes, records.node_data, strict=True))
    names = [str(data.get(attribute, "")) or node for node, data in pairs]
    if len(set(names)) < len(names):
        source.notes.append("Some nodes share a label, so nodes are named by their ids.")
    elif names != records.nodes:
        for node, data in pairs:
            data.setdefault("id", node)
        records.nodes = names


def _weight_attributes(source: Source, edge_data: list[Data], weight: Column | bool) -> list[str]:
    """Return the attribute that holds the weights, in each spelling that the edges have."""
    held = list(dict.fromkeys(chain.from_iterable(edge_data)))
    if weight is None:
        return []
    if weight is not True:
        found = [str(weight)] if weight in held else [a for a in held if key(a) == key(str(weight))]
        if not found:
            has = f"They have {listing(held)}." if held else "They have none."
            raise source.error(f"no edge has the attribute {weight!r} given to --weight. {has}")
        return found
    found = weight_among(held) or [name for name in held if key(name) == "sign"]
    exact = [name for name in found if key(name) == "weight"]
    found = exact or [name for name in found if _is_numeric(edge_data, name)]
    if len(set(map(key, found))) > 1:
        raise source.error(f"{listing(found)} could each be the weight. Choose with --weight.")
    return found


def _is_numeric(edge_data: list[Data], name: str) -> bool:
    return any(math.isfinite(_as_weight(data[name], ".")) for data in edge_data if name in data)


def _as_weight(value: Any, decimal: str) -> float:
    """Return NaN for a missing value, and infinity for one that is no number."""
    if isinstance(value, list):  # A weight that changes over time adds up, as repeated edges do.
        return sum(_as_weight(part, decimal) for part in value)
    if isinstance(value, int | float) and not abs(value) > 1e308:
        return float(value)
    number = math.nan if is_missing(str(value)) else to_number(str(value), decimal)
    return math.inf if number is None else number


def _weights(source: Source, records: Records, names: list[str], options: Options) -> np.ndarray:
    values: list[Any] = [None] * len(records.u)
    for name in names:
        values = [
            data.get(name, other) for data, other in zip(records.edge_data, values, strict=True)
        ]
    source.notes.append(f"Edges are weighted by {names[0]}.")
    # In these formats, as in NetworkX, an edge that states no weight has weight 1.
    default = 1.0 if options.missing_weight is None else options.missing_weight
    if unstated := values.count(None):
        source.notes.append(f"{counted(unstated, 'edge')} without it took the weight {default:g}.")
    decimal = source.decimal or "."
    weights = np.array([default if v is None else _as_weight(v, decimal) for v in values], float)
    if options.missing_weight is not None:
        weights[np.isnan(weights)] = options.missing_weight
    for e in np.flatnonzero(~np.isfinite(weights))[:1]:
        a, b = records.nodes[records.u[e]], records.nodes[records.v[e]]
        raise source.error(bad_weight(values[e], f"of the edge {a!r} - {b!r}"))
    return weights
