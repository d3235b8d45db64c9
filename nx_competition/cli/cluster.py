"""What ``cluster`` does."""

from argparse import Namespace
from functools import partial
from pathlib import Path

from ..io.destination import RESULT_SUFFIXES
from ..io.exported import Findings
from ..io.sheet import sheet_columns, write_sheet
from ..io.source import counted
from ..io.tables import read_table
from ..io.writers import as_csv, write_result
from . import output
from .features import features_of
from .profiles import describe_clusters, profiles_of
from .summary import advise_finer, found, unsure
from .waiting import clock


def cluster(args: Namespace) -> None:
    output.check_outputs(args, (*RESULT_SUFFIXES, ".xlsx"), args.input)
    with output.reading(args):
        options = output.options_of(args, "columns", "ignore", "names", *output.TEXT_OPTIONS)
        table = read_table(args.input, **options)
    output.check_k(args, len(table.names), "rows")
    features = features_of(table, args.scale)
    notes = list(table.notes)
    if features.logged:
        notes.append(f"Took logarithms of the skewed columns: {', '.join(features.logged)}.")
    if args.scale and table.columns:
        notes.append("Scaled each measurement to mean 0 and variance 1 (see --no-scale).")
    output.tell(
        args, [f"{args.input}: {counted(len(table.names), 'row')}", *output.indented(notes)]
    )

    from ..cluster import CompetitionClustering

    model = CompetitionClustering(
        args.k,
        method=args.method,
        resolution=args.resolution,
        n_neighbors=args.neighbors,
        options={"progress": not args.quiet},
        random_state=args.seed,
    )
    with clock("Clustering", args.quiet):  # Each contest has a bar; the clock covers the rest.
        result = model.fit(features.X).result_
    result.seed = args.seed
    result.options = output.options_of(args, "k", "method", "resolution", "neighbors", "scale")
    result.options["columns"] = [*table.columns, *table.categories]

    # No evidence is given: a graph of neighbours has communities even where there are no clusters.
    profiles = profiles_of(table, result.labels)
    lines = [
        found(result, args, "cluster", "clusters"),
        *describe_clusters(profiles, result.labels),
    ]
    lines += unsure(result, table.names, "Rows")
    if args.k is None and args.resolution is None:
        lines += advise_finer(result, "cluster", "row", "--k {k}")
    output.tell(args, lines)

    findings = partial(Findings.of, result, names=table.names)

    def write(path: Path) -> None:
        if path.suffix.lower() in (".csv", ".tsv", ".xlsx"):
            write_sheet(table, findings(), path)
        else:
            write_result(result, path, names=table.names)

    def draw(figure: object, title: str) -> None:
        from .cluster_plot import draw_clusters

        draw_clusters(figure, title, table, features, result.labels, profiles)

    output.save(args, lambda: as_csv(sheet_columns(table, findings())), write, draw)
