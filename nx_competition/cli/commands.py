"""What ``detect`` and ``serve`` do. Each imports only what its options need."""

import warnings
from argparse import Namespace
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import networkx as nx
from numba.core import event

from ..graph import CompetitionGraph
from ..io.destination import RESULT_SUFFIXES
from ..io.source import FileError, counted
from . import output
from .arguments import EXAMPLES
from .summary import advise_finer, describe, found, printable, quality
from .waiting import CompileNotice

GRAPH_OPTIONS = (
    *("format", "source", "target", "weight", "directed", "bipartite", "nodes"),
    *("missing_name", "missing_weight", *output.TEXT_OPTIONS),
)


def run(args: Namespace) -> None:
    with nullcontext() if args.quiet else event.install_listener("numba:compile", CompileNotice()):
        if args.command == "cluster":
            from .cluster import cluster

            cluster(args)
        else:
            (_detect if args.command == "detect" else _serve)(args)


def _load_graph(args: Namespace) -> CompetitionGraph:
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


def _introduce(name: str, graph: CompetitionGraph) -> list[str]:
    links, weighted = counted(graph.number_of_edges(), "edge"), graph.weighted
    if (arcs := graph.arcs) is not None:
        links, weighted = counted(arcs.nnz, "arc"), bool((arcs.data != arcs.data[:1]).any())
    facts = [counted(len(graph), "node"), links, *["weighted"] * weighted, *graph.kinds]
    return [f"{name}: {', '.join(facts)}", *output.indented(getattr(graph, "notes", []))]


def _read_known(args: Namespace, graph: CompetitionGraph) -> dict[Any, str] | None:
    if not args.known:
        return None
    from ..io.known import read_known

    ids = getattr(graph, "node_attributes", {}).get("id")
    return read_known(args.known, graph.nodes, ids=ids, encoding=args.encoding)


def _detect(args: Namespace) -> None:
    from ..community import compete
    from ..detection import NoStructureWarning

    output.check_outputs(args, RESULT_SUFFIXES, args.input, args.known, args.nodes)
    graph = _load_graph(args)
    known = _read_known(args, graph)
    output.check_k(args, len(graph), "nodes")
    output.tell(args, _introduce(args.input, graph))
    if not args.quiet:  # The summary says so.
        warnings.simplefilter("ignore", NoStructureWarning)
    options = output.options_of(args, "method", "seed", "runs", "effort", "resolution")
    result = compete(
        graph, args.k, known=known, n_jobs=args.jobs, progress=not args.quiet, **options
    )
    if not args.quiet:
        lines = [found(result, args, "community", "communities"), *quality(result)]
        lines += describe(result, graph.nodes)
        if args.k is None and args.resolution is None and known is None:
            lines += advise_finer(result, "community", "node", "--k {k} or --resolution 1")
        output.tell(args, lines)
    if args.output or args.plot:
        _save(args, result)


def _save(args: Namespace, result: Any) -> None:
    from ..io.exported import Findings
    from ..io.writers import as_csv, result_rows, write_result

    def draw(figure: Any, title: str) -> None:
        from .. import plotting

        ax = figure.add_subplot(title=title)
        plotting.draw(result.graph, result, ax=ax)

    output.save(
        args,
        lambda: as_csv(result_rows(Findings.of(result))),
        lambda path: write_result(result, path),
        draw,
    )


def _serve(args: Namespace) -> None:
    graph = None if args.input is None else _load_graph(args)
    if graph is not None:
        print(*map(printable, _introduce(args.input, graph)), sep="\n", flush=True)
    from ..app import serve

    serve(graph, name=args.input and Path(args.input).name, port=args.port)
