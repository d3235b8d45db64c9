"""What the benchmarks of clustering share: data, scores and reports."""

import argparse
import warnings
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from PIL import Image
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

from nx_competition.cluster.index import nearest
from nx_competition.cluster.neighbors import Neighbors
from nx_competition.plotting.style import label_colors

IMAGES = Path(__file__).parent.parent / "docs" / "images"


def run(description, parts):
    """Run the `parts` that the command line names. Each takes the parsed arguments."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "data", type=Path, nargs="?", help="the folder that holds tables/NAME.csv.gz"
    )
    names = [part.__name__ for part in parts]
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--images", type=Path, default=IMAGES, help="where pictures go")
    args = parser.parse_args()
    if args.data and not (args.data / "tables").is_dir():
        parser.error(f"{args.data} has no folder named tables. See benchmarks/README.md.")
    args.images.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore")  # the peers warn of disconnected graphs and repeated rows
    for part in parts:
        if part.__name__ in args.only:
            part(args)


def load(data, name):
    """Return a table's rows, with each missing cell set to its column's median, and classes."""
    if data is None:
        raise SystemExit(f"This part needs the stored table {name}. See benchmarks/README.md.")
    frame = pd.read_csv(data / "tables" / f"{name}.csv.gz")
    classes = frame.pop("label").to_numpy()
    return frame.fillna(frame.median()).to_numpy(float), classes


def plain_graphs(X, counts):
    """Return the papers' k-NN graph for each k in `counts`. Repeated rows stay, as there."""
    distances, indices = nearest(X, max(counts))
    return {k: Neighbors(distances[:, :k], indices[:, :k]).plain_graph() for k in counts}


def accuracy(truth, labels):
    """The percentage of rows that are right under the best one-to-one matching of groups.

    A row with the label -1 has no group, and is wrong.
    """
    owned = np.asarray(labels) >= 0
    table = contingency_matrix(truth[owned], np.asarray(labels)[owned])
    return 100 * table[linear_sum_assignment(table, maximize=True)].sum() / len(truth)


def show(title, rows, digits=1, mean=False):
    """Print a dictionary of rows as a Markdown table, and return it as a frame."""
    frame = pd.DataFrame.from_dict(rows, orient="index")
    shown = pd.concat([frame, frame.mean().to_frame("mean").T]) if mean else frame
    lines = [["", *map(str, frame.columns)], ["---", *["--:"] * frame.shape[1]]]
    for name, *cells in shown.itertuples():
        lines.append([str(name), *(_cell(value, digits) for value in cells)])
    print(f"\n{title}\n", *(f"| {' | '.join(line)} |" for line in lines), "", sep="\n", flush=True)
    return frame


def _cell(value, digits):
    return f"{value:z.{digits}f}" if isinstance(value, float) else str(value)


def save(figure, path):
    """Write a small PNG, and close the figure."""
    figure.savefig(path, dpi=90)
    Image.open(path).convert("RGB").quantize(128, Image.Quantize.FASTOCTREE).save(path)
    plt.close(figure)


def draw_clusters(sets, path):
    """Draw {set: (rows, {method: labels})}, a line of panels for each set."""
    columns = len(next(iter(sets.values()))[1])
    size = 2.2 * columns, 1.8 * len(sets)
    figure, axes = plt.subplots(len(sets), columns, figsize=size, layout="constrained")
    for line, (name, (X, answers)) in zip(axes, sets.items(), strict=True):
        line[0].set_ylabel(name)
        for ax, top, (method, labels) in zip(line, axes[0], answers.items(), strict=True):
            ax.scatter(*X.T, c=label_colors(np.asarray(labels)), s=5, linewidths=0)
            ax.set(xticks=[], yticks=[])
            top.set_title(method, fontsize=10)
    save(figure, path)
