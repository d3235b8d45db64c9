"""The papers' two-class sets in the plane. Each function returns `n` rows and their classes.

The papers drew theirs with the MATLAB toolbox PRTools. These follow its distributions as they are
commonly described, and have not been compared with its output.
"""

import numpy as np


def _arc(angles, radius):
    return radius * np.c_[np.sin(angles), np.cos(angles)]


def banana(n, rng):
    """Two interlocking arcs of radius 5, with unit Gaussian noise."""
    classes, along = np.arange(n) % 2, rng.uniform(0, 1.25 * np.pi, n)
    angles = np.where(classes, 0.375 * np.pi - along, 0.125 * np.pi + along)
    return _arc(angles, 5) - 3.75 * classes[:, None] + rng.normal(size=(n, 2)), classes


def highleyman(n, rng):
    """A wide Gaussian, crossed near its edge by a long, thin one."""
    classes = np.arange(n) % 2
    means, deviations = np.array([[1, 1], [2, 0]]), np.array([[1, 0.5], [0.1, 2]])
    return rng.normal(means[classes], deviations[classes]), classes


def lithuanian(n, rng):
    """Two concentric thirds of a circle, of radius 10 and 6.2, with unit Gaussian noise."""
    classes, angles = np.arange(n) % 2, rng.uniform(np.pi / 6, 5 * np.pi / 6, n)
    return _arc(angles, np.where(classes, 6.2, 10)[:, None]) + rng.normal(size=(n, 2)), classes


def spirals(n, rng):
    """Two arms of one and a half turns, evenly filled, with little noise."""
    classes = np.arange(n) % 2
    turned = np.sqrt(np.linspace((np.pi / 2) ** 2, (3.5 * np.pi) ** 2, n))
    return _arc(turned + np.pi * classes, turned[:, None]) + rng.normal(0, 0.1, (n, 2)), classes
