"""Communities that grow from nodes whose labels are known."""

from collections.abc import Callable, Hashable, Mapping

import numpy as np
import scipy.sparse as sp

from ..graph import CompetitionGraph
from ..search.constants import FAINTEST, FLOW_SWEEPS
from ..search.evidence import fit
from ..search.flows import flow_contest
from ..search.given_k import fill_up
from ..search.groups import pieces
from ..search.network import Network, rank_within, to_matrix
from .plan import NONE, Known


def is_missing(label: Hashable) -> bool:
    """Say whether `label` is None, or NumPy's or pandas' mark for a missing value."""
    return not isinstance(label, str) and str(label) in ("None", "nan", "<NA>", "NaT")


def read_known(graph: CompetitionGraph, known: Mapping[Hashable, Hashable] | None) -> Known | None:
    """Check `known` against `graph`. A label that is None or NaN is not known."""
    if known is None:
        return None
    if not hasattr(known, "items"):
        raise TypeError(f"known must map nodes to labels, like {{node: label}}, not {known!r:.40}.")
    numbers: dict[Hashable, int] = {}
    classes = np.full(len(graph), NONE)
    for node, label in known.items():
        if node not in graph.index:
            example = f" Its nodes look like {graph.nodes[0]!r}." if len(graph) else ""
            raise ValueError(f"known names the node {node!r}, which is not in the graph.{example}")
        if not isinstance(label, Hashable):
            raise TypeError(f"Node {node!r} has the label {label!r}. Use one name or number.")
        if not is_missing(label):
            classes[graph.index[node]] = numbers.setdefault(label, len(numbers))
    # Number classes in node order, so that the order of `known` changes nothing.
    names, given = list(numbers), classes[classes != NONE]
    order = np.argsort(np.unique(given, return_index=True)[1])
    classes[classes != NONE] = np.argsort(order)[given]
    return Known([names[c] for c in order], classes) if names else None


def grow(
    net: Network,
    known: Known,
    k: int | None,
    unsupervised: Callable[[int | None], np.ndarray],
    seed: int,
) -> np.ndarray:
    """Return one community for each label, and unlabelled ones for what they cannot reach.

    Labels spread along the edges and through the communities that `unsupervised(k)` finds, and
    then compete briefly by flows while the known nodes hold still. If `k` is above the number of
    labels, the largest communities with no known node make up the difference.
    """
    count, is_known = len(known.names), known.classes != NONE
    spare = 0 if k is None else k - count
    wanted = k if spare else None
    while True:
        found = unsupervised(wanted)
        volume = np.bincount(found, net.volume + 1e-9)
        volume[found[is_known]] = 0
        if np.count_nonzero(volume) >= spare or wanted is None or wanted == net.size:
            break
        wanted = min(2 * wanted, net.size)
    fresh = np.argsort(-volume, kind="stable")[: min(spare, np.count_nonzero(volume))]
    numbers = np.full(len(volume), NONE)
    numbers[fresh] = count + np.arange(len(fresh))
    # They start from as many nodes as a label does, or they would overrun the labels.
    strongest = rank_within(found, -net.volume) < is_known.sum() / count
    sources = np.where(strongest & ~is_known, numbers[found], known.classes)

    labels = _spread(net, sources, found)
    unreached = labels == NONE
    if k is None:
        labels[unreached] = count + np.unique(found[unreached], return_inverse=True)[1]
    else:
        labels[unreached] = np.bincount(labels[~unreached]).argmax()
    start = fit(net, labels.astype(np.uint32))
    labels = start.labels
    if net.arcs and start.count > 1:
        pinned = (sources != NONE) | unreached
        labels = flow_contest(net, start, seed, sweeps=2, resize=False, pinned=pinned).leaders()
    return labels if k is None else fill_up(labels, k, np.lexsort((net.volume, is_known)))


def _spread(net: Network, sources: np.ndarray, communities: np.ndarray) -> np.ndarray:
    """Give each node the class that a random walk from it most likely meets first, or `NONE`.

    This is the harmonic function of Zhu et al. (2003), but the walk may also jump to any node of
    its community, the more often the better the known nodes there agree. A node keeps only its
    likelier classes, so memory does not grow with their number.
    """
    n, free = net.size, sources == NONE
    matrix = to_matrix(net)
    matrix.data = matrix.data.clip(min=1e-6 * abs(matrix.data).max(initial=0))
    jumps = _agreement(sources, communities)[communities] ** 2 / 2
    walk = sp.diags_array((1 - jumps) * free / matrix.sum(axis=1).clip(min=1e-300)) @ matrix
    member = sp.csr_array((np.ones(n), communities, np.arange(n + 1)))
    jump = sp.diags_array(jumps * free / np.bincount(communities)[communities]) @ member
    # A slight tilt by class leaves no ties, so that only a few classes can lead at a node.
    fixed = sp.csr_array(
        (1 + 1e-9 / (1 + sources[~free]), (np.flatnonzero(~free), sources[~free])),
        (n, sources.max() + 1),
    )
    chances, steps, before = fixed, 0, 0
    while (rows := np.diff(chances.indptr).nonzero()[0]).size > before or steps < FLOW_SWEEPS:
        before, steps = len(rows), steps + 1
        chances = sp.csr_array(walk @ chances + jump @ (member.T @ chances) + fixed)
        lengths = np.diff(chances.indptr)
        starts, lengths = chances.indptr[:-1][lengths > 0], lengths[lengths > 0]
        likeliest = np.maximum.reduceat(chances.data, starts)
        floor = np.minimum(FAINTEST * np.add.reduceat(chances.data, starts), likeliest)
        chances.data = np.where(
            chances.data < floor.repeat(lengths), 0, chances.data.clip(min=1e-250)
        )
        chances.eliminate_zeros()
    entries = chances.tocoo()
    order = entries.data.argsort()
    labels = np.full(n, NONE)
    labels[entries.row[order]] = entries.col[order]  # The likeliest class is written last.
    return labels


def _agreement(sources: np.ndarray, communities: np.ndarray) -> np.ndarray:
    """Return for each community the chance that two of its known nodes have the same class.

    One pair is added that agrees as often as those of all communities do.
    """
    held = sources != NONE
    shape = communities.max() + 1, sources.max() + 1
    counts = sp.csr_array((np.ones(held.sum()), (communities[held], sources[held])), shape)
    known = counts.sum(axis=1)
    alike, pairs = (counts * counts).sum(axis=1) - known, known * (known - 1)
    return (alike + 2 * (alike.sum() + 1) / (pairs.sum() + 1)) / (pairs + 2)


def reached(net: Network, known: Known) -> np.ndarray:
    """Say for each node whether a path leads to it from a known node."""
    component = pieces(net, np.zeros(net.size, np.uint32))
    return np.isin(component, component[known.classes != NONE])
