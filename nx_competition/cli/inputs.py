"""From the command's arguments to a graph, and to the options of a search on it."""

import re
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import networkx as nx

from ..graph import CompetitionGraph
from ..io.source import FileError, counted
from . import output
from .arguments import EXAMPLES

GRAPH_OPTIONS = (
    *("format", "source", "target", "weight", "directed", "bipartite", "nodes"),
    *("missing_name", "missing_weight", *output.TEXT_OPTIONS),
)


def load_graph(args: Namespace) -> CompetitionGraph:
    path = Path(args.input).expanduser()
    if not path.is_file() and args.input.lower() in EXAMPLES:
        return _example(args)
    if not path.exists():
        raise FileError(f"{path}: no such file. Name a file, or one of {', '.join(EXAMPLES)}.")
    from ..io.graphs import read_graph

    with output.reading(args):
        return read_graph(path, **output.options_of(args, *GRAPH_OPTIONS))


def _example(args: Namespace) -> CompetitionGraph:
    G = getattr(nx, EXAMPLES[args.input.lower()])()
    if args.weight not in (True, None, "weight"):
        raise ValueError(f"{args.input} has no weights named {args.weight!r}. Drop --weight.")
    for option in "directed", "nodes", *["bipartite"] * ("top" not in G.graph):
        if getattr(args, option):
            raise ValueError(f"--{option} does not apply to the built-in graph {args.input}.")
    side = G.graph["top"] if args.bipartite else None
    return CompetitionGraph(G, args.weight and "weight", bipartite=side)


def introduce(name: str, *graphs: CompetitionGraph) -> list[str]:
    """Return lines on a graph, or on the snapshots of one, and on how its file was read."""
    first = graphs[0]
    nodes = len(first) if len(graphs) == 1 else len(set().union(*(g.nodes for g in graphs)))
    links = counted(sum(g.number_of_edges() for g in graphs), "edge")
    weighted = any(g.weighted for g in graphs)
    if arcs := [g.arcs.data for g in graphs if g.arcs is not None]:
        links = counted(sum(map(len, arcs)), "arc")
        weighted = any((weights != weights[:1]).any() for weights in arcs)
    kinds = dict.fromkeys(kind for g in graphs for kind in g.kinds)
    facts = [counted(nodes, "node"), links, *["weighted"] * weighted, *kinds]
    return [f"{name}: {', '.join(facts)}", *output.indented(getattr(first, "notes", []))]


def search_options(args: Namespace, graph: CompetitionGraph) -> dict[str, Any]:
    """Return the options of `compete` or `track`, with the files of labels that they name read."""
    options = output.options_of(args, "k", "method", "seed", "runs", "effort", "resolution")
    options |= output.options_of(args, "min_size", "max_size")
    options |= {"n_jobs": args.jobs, "progress": not args.quiet}
    for name in "known", "initial":
        if path := getattr(args, name):
            from ..io.known import read_known

            ids = getattr(graph, "node_attributes", {}).get("id")
            options[name] = read_known(
                path, graph.nodes, ids=ids, encoding=args.encoding, earlier=name == "initial"
            )
    return options


def refuse_with(args: Namespace, option: str, *others: str) -> None:
    """Refuse any of `others` beside `option`."""
    for other in others:
        if getattr(args, option) is not None and getattr(args, other) is not None:
            raise ValueError(f"--{option} does not go with --{other.replace('_', '-')}. Drop one.")


@contextmanager
def as_options() -> Iterator[None]:
    """Spell k and the size limits in an error as the command does."""
    try:
        yield
    except ValueError as error:
        message = re.sub(r"\bk=(?=\d)", "--k ", str(error))
        message = re.sub(r"\b(min|max)_size=", r"--\1-size ", message)
        raise ValueError(re.sub(r"\b(min|max)_size\b", r"--\1-size", message)) from None
