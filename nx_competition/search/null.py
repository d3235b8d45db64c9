"""The null model: the weight that chance would put between two nodes or groups.

A node carries one or two masses, which add up over a group. In each layer, the weight expected
between i and j is ``mass[i] @ form[layer] @ mass[j]``.

==========  ==================  =======================================  ==========================
Graph       Masses              Expected weight                          Source
==========  ==================  =======================================  ==========================
plain       degree d            d d' / 2m                                Newman and Girvan (2004)
directed    out, in             (out in' + in out') / m                  Leicht and Newman (2008)
two-mode    left, right         (left right' + right left') / m          Barber (2007)
signed      positive, negative  d d' / 2m in each of the two layers      Gómez et al. (2009)
==========  ==================  =======================================  ==========================

Rows are symmetric in every case. `unpaired` is the part of a group's expected inside weight that
would join a node to itself, which no edge of the network does.
"""

from typing import Any

import numpy as np

from ..runtime import inline, kernel


def null_form(mass: np.ndarray, signed: bool) -> np.ndarray:
    """Return the form of the table above, with a layer for each sign."""
    totals = mass.sum(axis=0)
    scales = np.divide(1, totals, out=np.zeros(len(totals)), where=totals > 0)
    if signed:
        return np.array([np.diag([scales[0], 0]), np.diag([0, scales[1]])])
    return np.array([np.diag(scales)[::-1]])


def modularity_form(form: np.ndarray, resolution: float) -> np.ndarray:
    """Return one form for the net weight: the positive layer's, scaled, less the negative's."""
    return resolution * form[0] - form[1:].sum(axis=0)


@inline
def expected_between(form: np.ndarray, layer: Any, first: Any, second: Any) -> Any:
    """Return the weight that chance puts between two groups with these masses."""
    expected = 0.0
    for a in range(form.shape[1]):
        for b in range(form.shape[1]):
            expected += first[a] * form[layer, a, b] * second[b]
    return expected


def expected_within(mass: np.ndarray, form: np.ndarray) -> np.ndarray:
    """Return (groups, layers): the weight that chance puts inside each group, loops included."""
    expected = np.empty((len(mass), len(form)))
    _expected_within(mass, form, expected)
    return expected


@kernel
def _expected_within(mass: np.ndarray, form: np.ndarray, expected: np.ndarray) -> None:
    for layer in range(len(form)):
        for c in range(len(mass)):
            expected[c, layer] = expected_between(form, layer, mass[c], mass[c])
