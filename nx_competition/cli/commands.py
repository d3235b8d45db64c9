"""What ``detect``, ``cluster`` and ``serve`` do. Each imports only what its options need."""

import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from textwrap import wrap
from typing import Any

import networkx as nx
from numba.core import event

from ..graph import CompetitionGraph
from ..io.destination import PICTURE_SUFFIXES, RESULT_SUFFIXES, check_destination, replacing
from ..io.source import FileError, counted
from ..io.writers import as_csv, node_columns, write_result
from .arguments import EXAMPLES
from .summary import WIDTH, advise_finer, describe, printable, quality, say
from .waiting import CompileNotice, clock

_TEXT_OPTIONS = ("header", "delimiter", "decimal", "encoding", "sheet")


def run(args: Namespace) -> None:
    with nullcontext() if args.quiet else event.install_listener("numba:compile", CompileNotice()):
        {"detect": _detect, "cluster": _cluster, "serve": _serve}[args.command](args)


def _options(args: Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(args, name) for name in names}


def _load_graph(args: Namespace) -> CompetitionGraph:
    path = Path(args.input).expanduser()
    if not path.is_file() and args.input.lower() in EXAMPLES:
        if args.weight not in (True, None, "weight"):
            raise ValueError(f"{args.input} has no weights named {args.weight!r}. Drop --weight.")
        G = getattr(nx, EXAMPLES[args.input.lower()])()
        return CompetitionGraph(G, args.weight and "weight")
    if not path.exists():
        raise FileError(f"{path}: no such file. Name a file, or one of {', '.join(EXAMPLES)}.")
    from ..io.graphs import read_graph

    options = _options(args, "format", "source", "target", "weight", *_TEXT_OPTIONS)
    with clock("Reading", args.quiet):
        return read_graph(path, **options)


def _indented(notes: list[str]) -> list[str]:
    return [
        line
        for note in notes
        for line in wrap(note, WIDTH, initial_indent="  ", subsequent_indent="    ")
    ]


def _introduce(name: str, graph: CompetitionGraph) -> list[str]:
    size = f"{counted(len(graph), 'node')}, {counted(graph.number_of_edges(), 'edge')}"
    notes = getattr(graph, "notes", [])
    return [f"{name}: {size}{', weighted' * graph.weighted}", *_indented(notes)]


def _detect(args: Namespace) -> None:
    from ..community import compete
    from ..detection import NoStructureWarning

    _check_outputs(args, [args.input, args.known])
    graph, known = _load_graph(args), None
    if args.known:
        from ..io.known import read_known

        known = read_known(args.known, graph.nodes, encoding=args.encoding)
    _check_k(args, len(graph), "nodes")
    _tell(args, _introduce(args.input, graph))
    if not args.quiet:  # the summary says so
        warnings.simplefilter("ignore", NoStructureWarning)
    options = _options(args, "method", "seed", "runs", "effort", "resolution")
    result = compete(
        graph, args.k, known=known, n_jobs=args.jobs, progress=not args.quiet, **options
    )
    _report(args, result, graph.nodes, ("community", "communities", "node"), quality(result))
    if args.k is None and args.resolution is None and known is None:
        _tell(args, advise_finer(result, "community", "node", "--k {k} or --resolution 1"))
    _save(args, result, None, None)


def _cluster(args: Namespace) -> None:
    _check_outputs(args, [args.input])
    from ..io.tables import read_table

    with clock("Reading", args.quiet):
        table = read_table(
            args.input, **_options(args, "columns", "ignore", "names", *_TEXT_OPTIONS)
        )
    _check_k(args, len(table.values), "rows")

    from sklearn.preprocessing import StandardScaler

    from ..cluster import CompetitionClustering

    X = StandardScaler().fit_transform(table.values) if args.scale else table.values
    notes = (
        table.notes + ["Scaled each column to mean 0 and variance 1 (see --no-scale)."] * args.scale
    )
    _tell(args, [f"{args.input}: {counted(len(X), 'row')}", *_indented(notes)])
    model = CompetitionClustering(
        args.k,
        method=args.method,
        n_neighbors=args.neighbors,
        options={"progress": not args.quiet},
        random_state=args.seed,
    )
    with clock("Clustering", args.quiet):  # each contest has a bar; the clock covers the rest
        result = model.fit(X).result_
    # No quality: a graph of neighbours has communities even where the table has no clusters.
    _report(args, result, table.names, ("cluster", "clusters", "row"), [])
    if args.k is None:
        _tell(args, advise_finer(result, "cluster", "row", "--k {k}"))
    _save(args, result, table.names, _plane(X, table.columns) if args.plot else None)


def _plane(X: Any, columns: list[str]) -> tuple[Any, str]:
    """Return two coordinates for each row, if there are any, and what they are."""
    from sklearn.decomposition import PCA

    if len(columns) == 1:
        return None, "rows by cluster"
    if len(columns) == 2:
        return X, f"{columns[1]} against {columns[0]}"
    return PCA(2, random_state=0).fit_transform(X), "first two principal components"


def _serve(args: Namespace) -> None:
    graph = None if args.input is None else _load_graph(args)
    if graph is not None:
        print(*map(printable, _introduce(args.input, graph)), sep="\n", flush=True)
    from ..app import serve

    serve(graph, name=args.input and Path(args.input).name, port=args.port)


def _check_k(args: Namespace, count: int, members: str) -> None:
    if args.k is not None and args.k > count:
        raise FileError(f"{args.input}: has {count:,} {members}, too few for --k {args.k}.")


def _check_outputs(args: Namespace, inputs: list[str | None]) -> None:
    files = [Path(file).expanduser() for file in inputs if file]
    for output in args.output:
        if output != "-":
            check_destination(output, RESULT_SUFFIXES, files)
    if args.plot:
        check_destination(args.plot, PICTURE_SUFFIXES, files)


def _tell(args: Namespace, lines: list[str]) -> None:
    if lines and not args.quiet:
        stream = sys.stderr if "-" in args.output else sys.stdout
        print(*map(printable, lines), sep="\n", file=stream, flush=True)


def _report(
    args: Namespace,
    result: Any,
    names: Sequence[Any],
    nouns: tuple[str, str, str],
    notes: list[str],
) -> None:
    group, groups, member = nouns
    count = int(result.labels.max(initial=-1)) + 1
    found = f"Found {count:,} {group if count == 1 else groups} by {args.method.replace('_', ' ')}"
    found += f" (seed {args.seed})."
    _tell(args, [found, *notes, *describe(result, names, group, member)])


def _save(
    args: Namespace, result: Any, names: Sequence[str] | None, plane: tuple[Any, str] | None
) -> None:
    for output in args.output:
        if output == "-":
            sys.stdout.write(as_csv(node_columns(result, names)))
        else:
            write_result(result, output, names=names)
    if args.plot:
        _plot(args, result, plane)
    if written := [file for file in (*args.output, args.plot) if file and file != "-"]:
        _tell(args, ["", f"Wrote {', '.join(written)}."])


def _plot(args: Namespace, result: Any, plane: tuple[Any, str] | None) -> None:
    from matplotlib.figure import Figure

    from ..plotting import draw
    from ..plotting.style import plain

    figure, path = Figure((9, 6), layout="constrained"), Path(args.plot).expanduser()
    ax, title = figure.add_subplot(), plain(Path(args.input).name)
    with warnings.catch_warnings(record=True) as caught, replacing(path) as file:
        if plane is None:
            draw(result.graph, result, ax=ax).set_title(title)
        else:
            draw(result.graph, result, ax=ax, pos=plane[0], with_labels=False)
            ax.set_title(f"{title}: {plain(plane[1])}")
            ax.legend_.set_title("Cluster (rows)")  # type: ignore[union-attr]
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=150, bbox_inches="tight")
    font = "the picture's font lacks some letters. Set font.family in your matplotlibrc file."
    for message in {font if "Glyph" in str(w.message) else str(w.message) for w in caught}:
        say(f"warning: {message}")
