"""Results as CSV, JSON, and GEXF or GraphML for Gephi."""

import csv
import io
import json
import re
from collections.abc import Sequence
from typing import Any, BinaryIO

import networkx as nx

from .destination import RESULT_SUFFIXES, check_destination, replacing
from .source import FileError, PathLike

_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r]")
_SIGNED_NUMBER = re.compile(r"-\d+(\.\d+)?")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_RESERVED = {"id", "pid", "label", "start", "end", "spells", "slices", "parents", "viz", *"rgbxy"}
_LAID_OUT_UP_TO = 20_000


def write_result(result: Any, path: PathLike, *, names: Sequence[str] | None = None) -> None:
    """Write what `compete` found to a .csv, .tsv, .json, .gexf or .graphml file.

    The file appears whole or not at all. `names`, in node order, stand in for the nodes.
    """
    path = check_destination(path, RESULT_SUFFIXES)
    columns, form = node_columns(result, names), path.suffix.lower()
    with replacing(path) as file:
        if form == ".json":
            file.write(
                json.dumps(_document(result, columns), ensure_ascii=False, indent=1).encode()
            )
        elif form in (".csv", ".tsv"):
            text = as_csv(columns, "," if form == ".csv" else "\t")
            file.write(
                text.encode("ascii" if text.isascii() else "utf-8-sig")
            )  # Excel needs the mark
        else:
            _write_for_gephi(result, columns, file, form)


def node_columns(result: Any, names: Sequence[str] | None = None) -> dict[str, list[Any]]:
    """Return node, community and confidence, then stability and label if there are any."""
    columns: dict[str, list[Any]] = {
        "node": list(map(str, result.nodes if names is None else names)),
        "community": result.labels.tolist(),
        "confidence": result.confidence.astype(float).round(4).tolist(),
    }
    if result.stability is not None:
        columns["stability"] = result.stability.astype(float).round(4).tolist()
    if result.known_labels is not None:
        labels = (result.known_labels[community] for community in columns["community"])
        columns["label"] = [None if label is None else str(label) for label in labels]
    return columns


def as_csv(columns: dict[str, list[Any]], delimiter: str = ",") -> str:
    """Return a table in which no name can be taken for a spreadsheet formula."""

    def guard(cell: str | None) -> str | None:
        risky = cell and _FORMULA.match(cell) and not _SIGNED_NUMBER.fullmatch(cell)
        return f"'{cell}" if risky else cell

    guarded = [map(guard, c) if name in ("node", "label") else c for name, c in columns.items()]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(zip(*guarded, strict=True))
    return text.getvalue()


def _records(columns: dict[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _document(result: Any, columns: dict[str, list[Any]]) -> dict[str, Any]:
    communities: list[list[str]] = [[] for _ in range(max(columns["community"], default=-1) + 1)]
    for name, community in zip(columns["node"], columns["community"], strict=True):
        communities[community].append(name)
    return {
        "modularity": result.modularity,
        "evidence": result.evidence,
        "communities": communities,
        "nodes": _records(columns),
    }


def _write_for_gephi(result: Any, columns: dict[str, list[Any]], file: BinaryIO, form: str) -> None:
    from ..plotting.layout import community_layout
    from ..plotting.style import label_colors

    graph, names = result.graph, columns["node"]
    if len(set(names)) < len(names):
        raise FileError(f"Two nodes print alike, but {form} needs distinct names. Rename one.")
    if bad := next(
        filter(_NOT_XML.search, [*names, *filter(None, columns.get("label", []))]), None
    ):
        raise FileError(
            f"{form} cannot hold the control character in {bad!r}. Write .csv or .json."
        )
    colors = (255 * label_colors(result.labels)).round().astype(int).tolist()
    xy = 30 * community_layout(graph, result.labels) if len(graph) <= _LAID_OUT_UP_TO else None
    G = nx.Graph()
    for i, record in enumerate(_records(columns)):
        name, known = record.pop("node"), record.pop("label", None)
        record |= {"label": name} | ({} if known is None else {"known_label": known})
        color = dict(zip("rgb", colors[i], strict=True))
        place = {} if xy is None else dict(zip("xy", xy[i].round(1).tolist(), strict=True))
        if form == ".gexf":
            viz = {"color": color | {"a": 1.0}} | (
                {"position": place | {"z": 0.0}} if place else {}
            )
            G.add_node(name, **record, viz=viz)
        else:
            G.add_node(name, **record, **color, **place)
    for attribute, values in getattr(graph, "node_attributes", {}).items():
        if attribute.lower() not in _RESERVED:
            types = set(map(type, values.values()))
            convert = types.pop() if len(types) == 1 else float if types == {int, float} else str
            attribute = (
                f"input_{attribute}" if attribute in (*columns, "known_label") else attribute
            )
            converted = {names[graph.index[node]]: convert(v) for node, v in values.items()}
            nx.set_node_attributes(G, converted, attribute)
    arrays = (array.tolist() for array in (*graph.edge_arrays(), result.edge_labels))
    for u, v, weight, owner in zip(*arrays, strict=True):
        G.add_edge(names[u], names[v], weight=weight, community=owner)
    (nx.write_gexf if form == ".gexf" else nx.write_graphml_xml)(G, file)
