"""Results as CSV, JSON, and GEXF or GraphML for Gephi."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any

import numpy as np
import orjson

from .. import __version__
from .destination import RESULT_SUFFIXES, check_destination, replacing
from .exported import Findings, by_attribute, node_attributes
from .source import FileError, PathLike

_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r]")
_NEGATIVE = re.compile(r"-([$€£¥]?\d[\d.,]*([eE][+-]?\d+)?( ?[$€£¥%])?)?")
_OURS = ["node", "community", "confidence", "stability", "label"]


def write_result(
    result: Any, path: PathLike, *, graph: Any = None, names: Sequence[str] | None = None
) -> None:
    """Write communities to a .csv, .tsv, .json, .gexf or .graphml file, whole or not at all.

    Parameters
    ----------
    result : Result or list of sets
        What `compete`, `Result.cut` or any ``*_communities`` function returned.
    path : str or path
    graph : graph, optional
        The graph that a list of sets is of. GEXF and GraphML need it.
    names : sequence of str, optional
        What to call the nodes, in their order.
    """
    path = check_destination(path, RESULT_SUFFIXES)
    findings, suffix = Findings.of(result, graph, names), path.suffix.lower()
    if suffix in (".gexf", ".graphml") and graph is None and not hasattr(result, "graph"):
        raise ValueError(f"{suffix} holds the edges too, but sets of nodes do not. Pass graph=G.")
    with replacing(path) as file:
        if suffix == ".json":
            file.write(_as_json(result, findings))
        elif suffix in (".csv", ".tsv"):
            file.write(encode_csv(as_csv(result_rows(findings), suffix)))
        else:
            from .gephi import gephi_lines

            file.writelines(map(str.encode, gephi_lines(findings, suffix)))


def result_rows(findings: Findings) -> dict[str, list[Any]]:
    """Return the columns of a result, and then those of any table of nodes that was read."""
    added = getattr(findings.graph, "table_attributes", None)
    if not added:
        return findings.columns
    data = node_attributes(findings.graph)
    data = [{name: node.get(name) for name in ("id", *added)} for node in data]
    return findings.columns | _as_columns(data)


def _as_columns(data: list[dict[str, Any]]) -> dict[str, list[Any]]:
    attributes = by_attribute(data, _OURS).items()
    return {name: list(map(values.get, range(len(data)))) for name, values in attributes}


def as_csv(columns: dict[str, list[Any]], suffix: str = ".csv") -> str:
    """Return a table in which no text can be taken for a spreadsheet formula."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t" if suffix == ".tsv" else ",", lineterminator="\n")
    writer.writerow(_guarded(columns))
    writer.writerows(zip(*map(_guarded, columns.values()), strict=True))
    return text.getvalue()


def _guarded(cells: Iterable[Any]) -> list[Any]:
    return [
        f"'{cell}"
        if type(cell) is str and _FORMULA.match(cell) and not _NEGATIVE.fullmatch(cell)
        else cell
        for cell in cells
    ]


def encode_csv(text: str) -> bytes:
    """Return UTF-8, with the byte-order mark that Excel needs if the text is not ASCII."""
    return text.encode("ascii" if text.isascii() else "utf-8-sig", "backslashreplace")


def _as_json(result: Any, findings: Findings) -> bytes:
    labels, data = findings.labels, node_attributes(findings.graph)
    names = np.array(findings.columns["node"], object)
    order = np.argsort(labels, kind="stable")
    groups = np.split(names[order], np.cumsum(np.bincount(labels + 1, minlength=1)))[1:-1]
    document: dict[str, Any] = {"version": __version__}
    for name in "seed", "options", "modularity", "evidence":
        if hasattr(result, name):
            document[name] = getattr(result, name)
    document["communities"] = [group.tolist() for group in groups]
    columns = findings.columns | (_as_columns(data) if any(data) else {})
    rows = zip(*columns.values(), strict=True)
    document["nodes"] = list(map(dict, map(zip, repeat(columns), rows)))
    try:
        return orjson.dumps(document, option=orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY)
    except orjson.JSONEncodeError as error:
        raise FileError(f"JSON cannot hold a name or an attribute ({error}). Write .csv.") from None
