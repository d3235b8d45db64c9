"""The picture of a clustered table: its rows on labelled axes, beside the clusters' profiles."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from sklearn.decomposition import PCA

from ..io.tables import Table
from ..plotting.marks import shorten, write
from ..plotting.style import community_colors, ink_on, label_colors, plain
from .features import Features
from .profiles import Profile

_MOST_POINTS = 20_000
_MOST_COLUMNS = 12
_MOST_CLUSTERS = 10


def draw_clusters(
    figure: Any,
    title: str,
    table: Table,
    features: Features,
    labels: np.ndarray,
    profiles: list[Profile],
) -> None:
    """Fill an empty figure."""
    sizes = np.bincount(labels)
    width = 1.6 + 0.95 * (min(len(sizes), _MOST_CLUSTERS) + 1)
    figure.set_size_inches(6 + width, 5.5)
    figure.suptitle(title)
    left, right = figure.subplots(1, 2, width_ratios=[6, width - 1])
    _draw_rows(left, table, features, labels)
    _draw_profiles(right, profiles, sizes)


def _draw_rows(ax: Axes, table: Table, features: Features, labels: np.ndarray) -> None:
    rng = np.random.default_rng(0)
    if len(table.columns) == features.X.shape[1] == 2:
        xy, names = table.values, table.columns
    elif len(table.columns) == features.X.shape[1] == 1 or not np.ptp(features.X, axis=0)[1:].any():
        first = table.values[:, 0] if table.columns else features.X[:, 0]
        xy = np.c_[first, labels + rng.uniform(-0.3, 0.3, len(labels))]
        names = [features.origins[0], "cluster"]
        ax.yaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    else:
        xy, names = _components(features)
    for name, values, set_scale in zip(names, xy.T, (ax.set_xscale, ax.set_yscale), strict=True):
        if name in features.logged:
            set_scale("symlog", linthresh=abs(values[values != 0]).min())
    shown = rng.permutation(len(labels))[:_MOST_POINTS]
    area = np.clip(12_000 / len(shown), 2, 30)
    ax.scatter(xy[shown, 0], xy[shown, 1], s=area, c=label_colors(labels[shown]), lw=0, alpha=0.8)
    for c in range(min(labels.max() + 1, _MOST_CLUSTERS)):
        write(ax, np.median(xy[labels == c], axis=0), str(c), 13, weight="bold")
    sample = f", {len(shown):,} of {len(labels):,}" * (len(shown) < len(labels))
    x_name, y_name = ("\n".join(map(plain, name.split("\n"))) for name in names)
    ax.set(xlabel=x_name, ylabel=y_name)
    ax.set_title(f"Rows by cluster{sample}", size=10)
    ax.spines[["top", "right"]].set_visible(False)


def _components(features: Features) -> tuple[np.ndarray, list[str]]:
    """Return the first two principal components, each named by its main columns."""
    model = PCA(2, random_state=0).fit(features.X)
    names = []
    for number, loadings in enumerate(model.components_, 1):
        main = np.argsort(-abs(loadings), kind="stable")[:3]
        main = main[abs(loadings[main]) >= 0.5 * abs(loadings).max()]
        columns = ", ".join(dict.fromkeys(shorten(features.origins[i], 18) for i in main))
        share = model.explained_variance_ratio_[number - 1]
        names.append(f"Component {number} ({share:.0%} of the variance)\nmostly {columns}")
    return model.transform(features.X), names


def _draw_profiles(ax: Axes, profiles: list[Profile], sizes: np.ndarray) -> None:
    """Draw a table with a row for each column, shaded where a cluster differs from all rows."""
    shown, count = profiles[:_MOST_COLUMNS], min(len(sizes), _MOST_CLUSTERS)
    shades = np.full((len(shown) + 1, count + 1, 3), 0.95)
    shades[0, :count] = community_colors(count)
    texts = [
        [f"Cluster {c}\n{sizes[c]:,} rows" for c in range(count)] + [f"All\n{sizes.sum():,} rows"]
    ]
    for row, profile in enumerate(shown, 1):
        contrasts = np.array(profile.contrasts[:count])
        scale = colormaps["RdBu_r" if profile.ordered else "PRGn"]
        contrasts = contrasts if profile.ordered else contrasts.clip(min=0)
        shades[row, :count] = scale(0.5 + 0.35 * contrasts)[:, :3]
        texts.append([_cell(text) for text in [*profile.typical[:count], profile.whole]])
    ax.pcolormesh(shades, edgecolors="white", linewidth=1.5)
    for (row, column), text in np.ndenumerate(np.array(texts, object)):
        ink = ink_on(shades[row, column])
        ax.text(column + 0.5, row + 0.5, text, ha="center", va="center", size=8.5, color=ink)
    ax.set_yticks(np.arange(len(shown)) + 1.5, [plain(shorten(p.heading)) for p in shown], size=9)
    ax.set(xticks=[], ylim=(max(len(shown) + 1, 7), 0))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    part = f", in {len(shown)} of {len(profiles)} columns" * (len(shown) < len(profiles))
    part += f", for {count} of {len(sizes):,} clusters" * (count < len(sizes))
    ax.set_title(f"Medians and commonest values{part}", size=10)
    ax.set_xlabel("Red: high.  Blue: low.  Green: more common than in all rows.", size=8.5)


def _cell(text: str) -> str:
    """Put the share that follows a category on a line of its own."""
    name, _, share = text.rpartition(" ")
    return f"{plain(shorten(name, 12))}\n{share}" if name else text
