"""The command's options and help."""

import argparse
from collections.abc import Callable
from typing import Any

from .. import __version__

EXAMPLES = {
    "karate": "karate_club_graph",
    "lesmis": "les_miserables_graph",
    "florentine": "florentine_families_graph",
    "davis": "davis_southern_women_graph",
}
_FORMATS = ["edges", "matrix", "gml", "graphml", "gexf", "pajek", "mtx", "networkx"]
_METHODS = ["edge_domination", "particle_competition"]
_GRAPH = (
    "an edge list, adjacency matrix, GML, GraphML, GEXF, Pajek or Matrix Market file, or one of: "
    + ", ".join(EXAMPLES)
)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="nx-competition",
        description="Find communities by particle competition and edge domination.",
        epilog="Try: nx-competition detect karate",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, operand: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(
            name,
            help=purpose,
            description=f"{purpose.capitalize()}.",
            usage=f"%(prog)s {operand} [options]",
            prog=f"nx-competition {name}",
        )

    detect = command("detect", "GRAPH", "find the communities of a graph")
    detect.add_argument("input", metavar="GRAPH", help=_GRAPH)
    _add_output(detect, ".csv, .tsv, .json, or .gexf or .graphml for Gephi")
    add = _add_method(detect, "communities").add_argument
    add("--known", metavar="FILE", help="rows of a node and its label; the others get labels too")
    add("--initial", metavar="FILE", help="an earlier result, to change only where the graph has")
    add("--min-size", type=_whole(1), metavar="N", help="the fewest nodes in a community")
    add("--max-size", type=_whole(1), metavar="N", help="the most nodes in a community")
    add("--level", type=_whole(0), metavar="N", help="take this of the levels in the summary")
    add("--levels", action="store_const", const=True, help="list the levels even of a large graph")
    add("--runs", type=_whole(1), default=1, metavar="N", help="take the consensus of N runs")
    add("--jobs", type=_whole(1), metavar="N", help="use N threads; default: all cores")
    add("--effort", choices=["fast", "normal"], default="normal", help="default: normal")
    add = detect.add_argument_group("a graph that changes").add_argument
    add("--time", metavar="COL", help="follow communities through this column's dates or numbers")
    add("--window", metavar="SPAN", help="the length of a snapshot, such as 10, 12h, 7d or 1mo")
    _add_graph_file(detect)

    cluster = command("cluster", "TABLE", "cluster the rows of a table")
    cluster.add_argument("input", metavar="TABLE", help="a CSV, TSV or .xlsx file")
    _add_output(cluster, "the table with its clusters as .csv, .tsv or .xlsx, or as for detect")
    add = _add_method(cluster, "clusters").add_argument
    add("--neighbors", type=_whole(1), metavar="N", help="link each row to its N nearest")
    add(
        "--no-scale",
        dest="scale",
        action="store_false",
        help="keep the columns' own scales, and take no logarithms",
    )
    group = cluster.add_argument_group("reading the table (columns go by heading or number from 1)")
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "default": [], "metavar": "COL"}
    group.add_argument("--columns", **several, help="use only these")
    group.add_argument("--ignore", **several, help="leave these out")
    group.add_argument("--names", metavar="COL", help="the column that names the rows")
    _add_text_file(group)

    serve = command("serve", "[GRAPH]", "watch communities form, in a browser")
    serve.add_argument("input", metavar="GRAPH", nargs="?", help=_GRAPH)
    serve.add_argument("--port", type=_whole(1, 65535), default=8765, help="default: 8765")
    serve.set_defaults(quiet=False)
    _add_graph_file(serve)
    return parser


def _whole(least: int, most: float = float("inf")) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) <= most:
            limit = "up" if most == float("inf") else f"to {most}"
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {least} {limit}")
        return int(text)

    return parse


def _method(text: str) -> str:
    """Complete ``edge`` or ``particle-competition`` to a method's name."""
    start = text.lower().replace("-", "_").removesuffix("s")
    return next((method for method in _METHODS if start and method.startswith(start)), text)


def _add_output(parser: argparse.ArgumentParser, files: str) -> None:
    add = parser.add_argument_group("output").add_argument
    add(
        "-o",
        "--output",
        action="append",
        default=[],
        metavar="FILE",
        help=f"write {files}; - prints CSV; repeatable",
    )
    add("--plot", metavar="FILE", help="draw a .png, .svg or .pdf")
    add("-q", "--quiet", action="store_true", help="print only warnings and errors")


def _add_method(parser: argparse.ArgumentParser, groups: str) -> Any:
    group = parser.add_argument_group("method")
    add = group.add_argument
    add("-k", "--k", type=_whole(1), help=f"the number of {groups}; found if not given")
    add(
        "--method", type=_method, choices=_METHODS, default=_METHODS[0], help="default: %(default)s"
    )
    add("--resolution", type=float, metavar="R", help=f"higher gives smaller {groups}")
    add("--seed", type=_whole(0), default=0, metavar="N", help="default: 0")
    return group


def _add_graph_file(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the graph (columns go by heading or number from 1)")
    group.add_argument("--format", choices=_FORMATS, help="found from the file if not given")
    group.add_argument("--source", metavar="COL", help="the column of one end of an edge")
    group.add_argument("--target", metavar="COL", help="the column of the other end")
    add = group.add_mutually_exclusive_group().add_argument
    add("--weight", default=True, metavar="COL", help="the column or edge attribute of weights")
    add("--no-weight", dest="weight", action="store_const", const=None, help="ignore weights")
    add, switch = group.add_argument, argparse.BooleanOptionalAction
    add("--directed", action=switch, help="whether edges run from source to target")
    add("--bipartite", action=switch, help="whether sources and targets are two kinds of node")
    add("--nodes", metavar="FILE", help="a table of ids, names and attributes")
    add("--missing-name", choices=["keep", "skip"], help="keep NA as a name, or skip its edges")
    add("--missing-weight", type=float, metavar="W", help="for edges without one; 0 drops them")
    _add_text_file(group)


def _add_text_file(group: Any) -> None:
    add = group.add_argument
    add("--header", action=argparse.BooleanOptionalAction, help="whether row 1 names the columns")
    add("--delimiter", metavar="CHAR", help="what separates cells: a character, tab or space")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add("--encoding", metavar="NAME", help="needed unless UTF-8, UTF-16 or Windows-1252")
    add("--sheet", metavar="NAME", help="the worksheet of an .xlsx file")
