"""Any graph in, one validated sparse form out."""

from .edge_map import EdgeMap
from .form import CompetitionGraph, as_graph, as_simple_graph, largest_first

__all__ = ["CompetitionGraph", "EdgeMap", "as_graph", "as_simple_graph", "largest_first"]
