"""What ``detect --time`` does."""

from argparse import Namespace
from collections import Counter
from pathlib import Path
from typing import Any

from .. import tracking
from ..io.destination import replacing
from ..io.snapshots import read_snapshots
from ..io.source import FileError, counted
from ..io.writers import as_csv, encode_csv
from ..tracking import Event, History
from . import inputs, output
from .summary import LISTED, fit_names, tabulate

_STORIES = {
    "birth": "{after} appears",
    "death": "{before} ends",
    "merge": "{before} merge into {after}",
    "split": "{before} splits into {after}",
}


def track(args: Namespace) -> None:
    inputs.refuse_with(args, "time", "known", "level", "levels")
    output.check_outputs(args, (".csv", ".tsv"), args.input, args.initial, args.nodes)
    if not Path(args.input).expanduser().exists():
        raise FileError(f"{args.input}: no such file. --time needs a file of edges with times.")
    with output.reading(args):
        reading = output.options_of(args, "time", "window", *inputs.GRAPH_OPTIONS)
        snapshots = read_snapshots(args.input, **reading)
    graphs = list(snapshots.values())
    options = inputs.search_options(args, graphs[0])
    output.tell(args, inputs.introduce(args.input, *graphs) + _on_snapshots(args, graphs))
    with inputs.as_options():
        history = tracking.track(snapshots, **options)
    if not args.quiet:
        output.tell(args, _on_communities(args, history) + _on_events(history))

    def write(path: Path) -> None:
        with replacing(path) as file:
            file.write(encode_csv(as_csv(_rows(history), path.suffix.lower())))

    def draw(figure: Any, title: str) -> None:
        from ..plotting import draw_history

        leaders = history.summary().best_connected
        names = [f"{number}: {nodes[0]}" for number, nodes in leaders.items()]
        draw_history(history, ax=figure.add_subplot(title=title), names=names)

    output.save(args, lambda: as_csv(_rows(history)), write, draw)


def _rows(history: History) -> dict[str, list[Any]]:
    frame = history.to_frame()
    return {
        "time": list(map(_time_names(history).get, frame.time)),
        "node": frame.node.tolist(),
        "community": frame.community.tolist(),
    }


def _time_names(history: History) -> dict[Any, str]:
    return dict(zip(history.times, history.time_names, strict=True))


def _on_snapshots(args: Namespace, graphs: list[Any]) -> list[str]:
    typical = sorted(graph.number_of_edges() for graph in graphs)[len(graphs) // 2]
    span = "time (see --window)" if args.window is None else f"window of {args.window}"
    made = f"Made {counted(len(graphs), 'snapshot')}, one for each {span}"
    return output.indented([f"{made}, of typically {counted(typical, 'edge')}."])


def _on_communities(args: Namespace, history: History) -> list[str]:
    """Return a line on how many communities there are, and a table of those that weigh most."""
    names, frame = _time_names(history), history.summary()
    lone, frame = (frame.peak_size == 1).sum(), frame[frame.peak_size > 1]
    noun = "community" if len(frame) == 1 else "communities"
    line = f"Found {len(frame):,} {noun} by {args.method.replace('_', ' ')} (seed {args.seed})"
    line += f", from {history.time_names[0]} to {history.time_names[-1]}"
    lines = [line + (f", and {counted(lone, 'lone node')}." if lone else ".")]
    ignored = sum(result.weights_used in ("discounted", "left out") for result in history.results)
    if ignored:
        lines.append(f"Weights were discounted or left out in {counted(ignored, 'snapshot')}.")
    if frame.empty:
        return lines
    listed = frame.loc[(frame.mean_size * frame.snapshots).nlargest(LISTED).index].sort_index()
    table = [
        {
            "community": str(row.Index),
            "first": names[row.first],
            "last": names[row.last],
            "snapshots": f"{row.snapshots:,}",
            "nodes": f"{row.mean_size:,.0f}",
        }
        for row in listed.itertuples()
    ]
    leaders = listed.best_connected.tolist()
    lines += tabulate(table, "best-connected", lambda i, room: fit_names(leaders[i], room))
    if rest := len(frame) - len(listed):
        lines.append(f"... and {rest:,} more that are smaller or briefer")
    return lines


def _on_events(history: History) -> list[str]:
    """Return a count of the events, and a line on each of those that concern the most nodes."""
    events, names = history.events, _time_names(history)
    if not events:
        return ["", "No community was born, died, merged or split."]
    positions = dict(zip(history.times, range(len(names)), strict=True))

    def nodes(event: Event) -> int:
        t = positions[event.time]
        before = sum(history.sizes[t - 1, number] for number in event.before)
        return max(before, sum(history.sizes[t, number] for number in event.after))

    counts = Counter(event.kind for event in events)
    line = "Events: " + ", ".join(counted(count, kind) for kind, count in sorted(counts.items()))
    lines = ["", line + (f". The {LISTED} largest:" if len(events) > LISTED else ".")]
    largest = set(sorted(events, key=nodes, reverse=True)[:LISTED])
    width = max(len(names[event.time]) for event in largest)
    for event in filter(largest.__contains__, events):
        before, after = (fit_names(list(side), 25, len(side)) for side in event[2:])
        story = _STORIES[event.kind].format(before=before, after=after)
        lines.append(f"  {names[event.time]:>{width}}  {story} ({counted(nodes(event), 'node')})")
    return lines
