"""Clustering the rows of a table, by a competition on their graph of nearest neighbours."""

from .estimator import CompetitionClustering
from .metric import ClusterMetric

__all__ = ["ClusterMetric", "CompetitionClustering"]
