"""Any graph in, one validated sparse form out."""

from .form import CompetitionGraph, as_graph, largest_first

__all__ = ["CompetitionGraph", "as_graph", "largest_first"]
