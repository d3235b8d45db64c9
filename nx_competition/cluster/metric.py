"""`ClusterMetric`: learn from rough clusters in which directions rows should be compared."""

from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from scipy.special import logsumexp, softmax
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.extmath import randomized_svd
from sklearn.utils.validation import check_is_fitted, validate_data

from ..counts import check_integer

COLUMNS = 50  # A wider table is first reduced to this many principal components.
PRIOR_ROWS = 2  # For each column, this many rows' worth of the common shape goes into a cluster's.
ROUNDNESS = 0.1  # The common shape is drawn this far towards a sphere.
REST = 0.1  # A direction in which the clusters do not differ counts this much.


class ClusterMetric(TransformerMixin, BaseEstimator):
    """Refine rough clusters as a Gaussian mixture, and map rows to where those stand out.

    Each cluster has its own covariance, drawn towards the one that all share, so small clusters
    borrow the shape of the rest. `transform` makes that common shape round, and shrinks the
    directions in which the clusters' centres do not differ.

    Parameters
    ----------
    steps : array of shape (columns,) or None, default=None
        The step between the values of each column. No cluster is taken to be thinner than that.
    rounds : int, default=10
        The rounds of expectation and maximization. With 1, the metric is that of `y` itself.

    Attributes
    ----------
    labels_ : numpy.ndarray of shape (rows,)
        The refined cluster of each row, numbered as the sorted values of `y`.
    likelihood_ : float
        The mean log-likelihood of a row, up to a constant.
    components_ : numpy.ndarray of shape (columns, at most 50)
        The linear map that `transform` applies.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> ClusterMetric().fit_transform(X, y).shape
    (150, 4)
    """

    def __init__(self, steps: Any = None, rounds: int = 10) -> None:
        self.steps = steps
        self.rounds = rounds

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.input_tags.sparse = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        """Fit the mixture, starting from the rough clusters `y`."""
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=float)
        self._axes = principal_axes(X)
        steps = np.zeros(X.shape[1]) if self.steps is None else np.asarray(self.steps, float)
        rounding = (self._axes.T * steps**2 / 12) @ self._axes
        X = X @ self._axes
        labels = np.unique(y, return_inverse=True)[1]
        shares = np.eye(labels.max() + 1)[labels]
        for _ in range(check_integer("rounds", self.rounds, 1)):
            common = self._fit_clusters(X, shares, rounding)
            densities = self._log_densities(X)
            shares = softmax(densities, axis=1)
        self.likelihood_ = float(logsumexp(densities, axis=1).mean())
        self.labels_ = shares.argmax(axis=1)
        self.components_ = self._axes @ self._discriminants(common)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return the rows in the learned metric."""
        check_is_fitted(self)
        return (
            validate_data(self, X, accept_sparse="csr", dtype=float, reset=False) @ self.components_
        )

    def likeliest(self, X: Any) -> np.ndarray:
        """Return the cluster in which each row is likeliest."""
        blocks = (X[first : first + 10_000] @ self._axes for first in range(0, X.shape[0], 10_000))
        return np.concatenate([self._log_densities(block).argmax(axis=1) for block in blocks])

    def _fit_clusters(self, X: np.ndarray, shares: np.ndarray, rounding: np.ndarray) -> np.ndarray:
        """Set each cluster's size, centre and shape, and return the common covariance."""
        n, d = X.shape
        sizes = shares.sum(axis=0) + 1e-9
        self._sizes, self._centres = sizes / n, shares.T @ X / sizes[:, None]
        scatter = np.empty((len(sizes), d, d))
        for c, centre in enumerate(self._centres):
            held = shares[:, c] > 1e-6
            offsets = X[held] - centre
            scatter[c] = (offsets.T * shares[held, c]) @ offsets + sizes[c] * rounding
        common = scatter.sum(axis=0) / n
        sphere = max(np.trace(common) / d, 1e-12 * X.var(axis=0).mean(), 1e-150) * np.eye(d)
        common = (1 - ROUNDNESS) * common + ROUNDNESS * sphere
        spread = np.einsum("ij,cji->c", np.linalg.inv(common), scatter) / d
        prior = PRIOR_ROWS * d * ((spread + 1) / (sizes + 1))[:, None, None] * common
        covariances = (scatter + prior) / (sizes + PRIOR_ROWS * d)[:, None, None]
        self._whiteners = np.linalg.inv(np.linalg.cholesky(covariances))
        return common

    def _log_densities(self, X: np.ndarray) -> np.ndarray:
        densities = np.empty((len(X), len(self._sizes)))
        for c, (centre, whitener) in enumerate(zip(self._centres, self._whiteners, strict=True)):
            offsets = (X - centre) @ whitener.T
            height = np.log(self._sizes[c]) + np.log(whitener.diagonal()).sum()
            densities[:, c] = height - np.einsum("ij,ij->i", offsets, offsets) / 2
        return densities

    def _discriminants(self, common: np.ndarray) -> np.ndarray:
        """Return Fisher's directions, each scaled by its share of variance between clusters."""
        offsets = self._centres - self._sizes @ self._centres
        whitener = np.linalg.inv(np.linalg.cholesky(common))
        contrast, axes = np.linalg.eigh(whitener @ (offsets.T * self._sizes) @ offsets @ whitener.T)
        explained = contrast.clip(min=0) / (1 + contrast.clip(min=0))
        return whitener.T @ axes * np.sqrt(REST + (1 - REST) * explained)


def principal_axes(X: Any) -> np.ndarray:
    """Return (columns x at most `COLUMNS`) orthonormal axes that hold most of the rows' spread."""
    if X.shape[1] <= COLUMNS:
        varying = np.ptp(X.toarray() if sp.issparse(X) else X, axis=0) > 0
        return np.eye(X.shape[1])[:, varying | ~varying.any()]
    centred = X if sp.issparse(X) else X - X.mean(axis=0)
    return randomized_svd(centred, min(COLUMNS, X.shape[0]), random_state=0)[2].T
