"""Clustering the rows of a table, by a competition on their graph of nearest neighbours."""

from .estimator import CompetitionClustering

__all__ = ["CompetitionClustering"]
