"""What sets each cluster apart: its medians and commonest values, against the whole table's."""

from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from ..io.source import counted
from ..io.tables import Table
from .summary import LISTED

_NOTABLE = 0.25  # on the scale of `Profile.contrasts`
_MOST_TRAITS = 4


class Profile(NamedTuple):
    """One column of a table, over its clusters.

    Attributes
    ----------
    typical, overall : list of str
        Each cluster's median or commonest value, and the same figure for all rows.
    whole : str
        The median or the commonest value of all rows.
    contrasts : list of float
        From -1 to 1. For numbers, the chance that a row of the cluster is higher than any row,
        less the chance that it is lower. For texts, the excess share of the commonest value.
    ordered : bool
        Whether the column holds numbers.
    """

    heading: str
    typical: list[str]
    overall: list[str]
    whole: str
    contrasts: list[float]
    ordered: bool


def profiles_of(table: Table, labels: np.ndarray) -> list[Profile]:
    """Return a profile of each column over the largest clusters, the most telling column first."""
    members = [labels == c for c in range(min(labels.max() + 1, LISTED))]
    columns = zip(table.columns, table.values.T, strict=True)
    profiles = [_of_numbers(heading, values, members) for heading, values in columns]
    profiles += [_of_texts(heading, cells, members) for heading, cells in table.categories.items()]
    sizes = np.sum(members, axis=1)
    return sorted(profiles, key=lambda profile: -sizes @ np.square(profile.contrasts))


def _of_numbers(heading: str, values: np.ndarray, members: list[np.ndarray]) -> Profile:
    ranks = (rankdata(values) - 0.5) / len(values)
    contrasts = [2 * ranks[inside].mean() - 1 for inside in members]
    if np.isin(values, (0, 1)).all():  # A median says little of a yes or no.
        shares = [f"{values[inside].mean():.0%}" for inside in members]
        overall = [f"{values.mean():.0%}"] * len(members)
        return Profile(heading, shares, overall, overall[0], contrasts, True)
    medians = [_number(np.median(values[inside])) for inside in members]
    overall = [_number(np.median(values))] * len(members)
    return Profile(heading, medians, overall, overall[0], contrasts, True)


def _of_texts(heading: str, cells: np.ndarray, members: list[np.ndarray]) -> Profile:
    kinds, codes = np.unique(cells.astype(str), return_inverse=True)
    names = [kind or "(empty)" for kind in kinds.tolist()]
    usual = np.bincount(codes) / len(codes)
    typical, overall, contrasts = [], [], []
    for inside in members:
        shares = np.bincount(codes[inside], minlength=len(kinds)) / inside.sum()
        top = shares.argmax()
        typical.append(f"{names[top]} {shares[top]:.0%}")
        overall.append(f"{usual[top]:.0%}")
        contrasts.append(shares[top] - usual[top])
    whole = f"{names[usual.argmax()]} {usual.max():.0%}"
    return Profile(heading, typical, overall, whole, contrasts, False)


def _number(value: float) -> str:
    if 1000 <= abs(value) < 1e12:
        return f"{value:,.0f}" if abs(value) > 2100 else f"{value:.0f}"  # A year has no comma.
    return f"{value:.4g}"


def describe_clusters(profiles: list[Profile], labels: np.ndarray) -> list[str]:
    """Return a paragraph for each cluster, on the columns in which it differs most."""
    sizes = np.bincount(labels)
    if len(sizes) == 1:
        return []
    lines = ["", "What sets each cluster apart (medians and commonest values):"]
    for c, size in enumerate(sizes[:LISTED].tolist()):
        lines.append(f"Cluster {c}: {counted(size, 'row')} ({size / len(labels):.0%})")
        ranked = sorted(profiles, key=lambda profile: -abs(profile.contrasts[c]))[:_MOST_TRAITS]
        for profile in [p for p in ranked if abs(p.contrasts[c]) >= _NOTABLE] or ranked[:1]:
            way = ""
            if profile.ordered and abs(profile.contrasts[c]) >= _NOTABLE:
                way = "high, " if profile.contrasts[c] > 0 else "low, "
            own, overall = profile.typical[c], profile.overall[c]
            lines.append(f"  {profile.heading}: {way}{own} against {overall} in all rows")
    if len(rest := sizes[LISTED:]):
        lines.append(
            f"... and {len(rest):,} more, of at most {counted(int(rest.max()), 'row')} each"
        )
    return lines
