"""What ``detect`` does with one graph."""

import warnings
from argparse import Namespace
from typing import Any

from ..community import compete
from ..detection import NoStructureWarning, Result
from ..io.destination import RESULT_SUFFIXES
from ..threads import limited_to, threads_for
from . import inputs, output
from .summary import advise_finer, describe, found, list_levels, quality
from .waiting import clock

# Levels take several times as long as the search. Up to this many edges, nobody waits for them.
LEVELS_UP_TO = 250_000


def detect(args: Namespace) -> None:
    if args.window is not None:
        raise ValueError("--window needs --time, which names the column of times.")
    for option in "level", "levels":
        inputs.refuse_with(args, option, "known", "min_size", "max_size")
    inputs.refuse_with(args, "known", "min_size", "max_size")
    output.check_outputs(args, RESULT_SUFFIXES, args.input, args.known, args.initial, args.nodes)
    graph = inputs.load_graph(args)
    options = inputs.search_options(args, graph)
    output.check_k(args, len(graph), "nodes")
    output.tell(args, inputs.introduce(args.input, graph))
    if not args.quiet:  # The summary says so.
        warnings.simplefilter("ignore", NoStructureWarning)
    with inputs.as_options():
        result = compete(graph, **options)
    if args.level is not None:
        result = _chosen_level(args, result)
    if not args.quiet:
        _summarize(args, result)
    if args.output or args.plot:
        _save(args, result)


def _levels(args: Namespace, result: Result) -> list[Result]:
    with clock("Finding levels", args.quiet), limited_to(threads_for(args.jobs)):
        return result.levels


def _chosen_level(args: Namespace, result: Result) -> Result:
    levels = _levels(args, result)
    if args.level >= len(levels):
        there = f"levels 0 to {len(levels) - 1}" if len(levels) > 1 else "only level 0"
        raise ValueError(
            f"--level {args.level} is too fine: the graph has {there}. For smaller communities, "
            "try --k or --resolution."
        )
    levels[args.level].options = result.options | {"level": args.level}
    return levels[args.level]


def _summarize(args: Namespace, result: Result) -> None:
    lines = [found(result, args, "community", "communities"), *quality(result)]
    output.tell(args, lines + describe(result, result.nodes))
    # The other levels would neither keep known labels nor obey limits on size.
    if args.known or args.min_size or args.max_size or not result.graph.number_of_edges():
        return
    if args.levels or args.level is not None or result.graph.number_of_edges() <= LEVELS_UP_TO:
        lines = list_levels(_levels(args, result), result)
    else:
        lines = ["", "Other levels take a while in a graph this large. Add --levels to list them."]
    if args.k is None and args.resolution is None and args.level is None:
        lines += advise_finer(result, "community", "node", "--k {k} or --resolution 1")
    output.tell(args, lines)


def _save(args: Namespace, result: Result) -> None:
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
