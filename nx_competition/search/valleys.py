"""Undo the borders that are no valleys.

Where neighbours share neighbours, as in a graph of similar points, any patch is denser inside than
out, and the evidence supports dozens. A border means something only if it is much weaker than the
groups beside it are inside.
"""

from collections.abc import Iterator

import numpy as np

from .constants import COHESION, CONTRAST
from .evidence import Fit
from .moves import move_nodes
from .network import parents_of
from .tree import Tree


def join(found: Fit, gaps: np.ndarray, seed: int, far: bool = True) -> Fit:
    """Return the cut of the merge tree above `found` whose groups are firmest."""
    tree = Tree(found, seed)
    grow(tree, far)
    labels = tree.cut(firmness(tree, gaps))
    joined = tree.partition(labels)
    if joined is found:
        return found
    # The tree grew greedily, so the parts of each union may still choose a better one.
    alone = (np.bincount(labels) == 1)[labels]
    loyalty = np.where(alone, np.inf, 0).astype(np.float32)
    move_nodes(found.groups, labels, joined.resolutions(), seed, loyalty=loyalty)
    return tree.partition(labels)


def grow(tree: Tree, far: bool) -> None:
    """Grow `tree` as far as groups may join.

    Unless `far`, that is one rung, at the fitted resolution. Else it is to resolution 1, as in
    modularity, or lower if that leaves groups that stand far apart and keeps half of the
    modularity. A giant beside an island does not.
    """
    if not far:
        tree.climb(tree.top.resolution)
        return
    while tree.climb(1.0):
        pass
    height, modular = len(tree.rungs), tree.top
    while tree.climb(1 / CONTRAST):
        pass
    apart = _background(tree.top) < CONTRAST**-3
    if not apart or 2 * surplus(tree.top, 1.0).sum() < surplus(modular, 1.0).sum():
        del tree.rungs[height:]


def _background(found: Fit) -> float:
    """Return the weight between the groups, relative to chance."""
    total = found.groups.total[0]
    between = total - found.groups.inside[:, 0].sum()
    return between / max(total - found.expected[:, 0].sum(), 1e-300)


def divide(found: Fit, gaps: np.ndarray, parts: Fit, gaps_of_parts: np.ndarray) -> np.ndarray:
    """Return labels in which a group of `found` gives way to its `parts` if they are firmer."""
    background = min(_background(found), 0.9)
    parents = parents_of(parts.labels, found.labels, parts.count)
    whole = _firmness(found, gaps * found.groups.inside[:, 0], background)
    apart = _firmness(parts, gaps_of_parts * parts.groups.inside[:, 0], background)
    firmer = np.bincount(parents, apart) > whole
    return np.where(firmer[found.labels], parts.labels + np.uint32(found.count), found.labels)


def firmness(tree: Tree, gaps: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the firmness of each rung's groups. A union has the cohesion of its strongest part."""
    background = min(_background(tree.top), 0.9)
    cohesion = gaps * tree.leaves.groups.inside[:, 0]
    for rung in tree.rungs:
        strongest = np.zeros(rung.count)
        np.maximum.at(strongest, rung.labels, cohesion)
        cohesion = strongest
        yield _firmness(rung, cohesion, background)


def _firmness(found: Fit, cohesion: np.ndarray, background: float) -> np.ndarray:
    """Return each group's weight beyond the background, plus its cohesion.

    A group's cohesion is its inside weight times its spectral gap, which is about four times the
    weight across its weakest cut. The denser the background, the more cohesion counts, since
    chance then makes some borders strong.
    """
    resolution = min(max(CONTRAST * background, 1 / CONTRAST), 1.0)
    return surplus(found, resolution) + COHESION * cohesion / (1 - background)


def surplus(found: Fit, resolution: float) -> np.ndarray:
    """Return each group's term of modularity, times 2m. A lack of foes is no reason to join."""
    inside, expected = found.groups.inside, found.expected
    negative = (inside[:, 1:] - expected[:, 1:]).clip(min=0).sum(axis=1)
    return inside[:, 0] - resolution * expected[:, 0] - negative
