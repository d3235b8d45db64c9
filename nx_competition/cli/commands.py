"""Which code each command runs. Each imports only what its options need."""

from argparse import Namespace
from contextlib import nullcontext
from pathlib import Path

from numba.core import event

from .inputs import introduce, load_graph
from .summary import printable
from .waiting import CompileNotice


def run(args: Namespace) -> None:
    with nullcontext() if args.quiet else event.install_listener("numba:compile", CompileNotice()):
        if args.command == "serve":
            _serve(args)
        elif args.command == "cluster":
            from .cluster import cluster

            cluster(args)
        elif args.time is None:
            from .detect import detect

            detect(args)
        else:
            from .track import track

            track(args)


def _serve(args: Namespace) -> None:
    graph = None if args.input is None else load_graph(args)
    if graph is not None:
        print(*map(printable, introduce(args.input, graph)), sep="\n", flush=True)
    from ..app import serve

    serve(graph, name=args.input and Path(args.input).name, port=args.port)
