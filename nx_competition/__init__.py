"""Community detection and data clustering by particle competition and edge domination.

Names load on first use: NetworkX imports this package on every ``import networkx``.
"""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

if TYPE_CHECKING:
    from .cluster import ClusterMetric as ClusterMetric
    from .cluster import CompetitionClustering as CompetitionClustering
    from .community import compete as compete
    from .community import edge_domination_communities as edge_domination_communities
    from .community import particle_competition_communities as particle_competition_communities
    from .community import patch_networkx as patch_networkx
    from .detection import NoStructureWarning as NoStructureWarning
    from .detection import Result as Result
    from .dynamics import choose_particles as choose_particles
    from .dynamics import simulate_edge_domination as simulate_edge_domination
    from .dynamics import simulate_particles as simulate_particles
    from .graph import CompetitionGraph as CompetitionGraph
    from .io import read_graph as read_graph
    from .plotting import draw as draw
    from .plotting import draw_domination as draw_domination
    from .plotting import draw_history as draw_history
    from .plotting import draw_unfoldings as draw_unfoldings
    from .tracking import History as History
    from .tracking.tracker import track as track

_HOMES = {
    "ClusterMetric": "cluster",
    "CompetitionClustering": "cluster",
    "CompetitionGraph": "graph",
    "History": "tracking",
    "NoStructureWarning": "detection",
    "Result": "detection",
    "choose_particles": "dynamics",
    "compete": "community",
    "draw": "plotting",
    "draw_domination": "plotting",
    "draw_history": "plotting",
    "draw_unfoldings": "plotting",
    "edge_domination_communities": "community",
    "particle_competition_communities": "community",
    "patch_networkx": "community",
    "read_graph": "io",
    "simulate_edge_domination": "dynamics",
    "simulate_particles": "dynamics",
    "track": "tracking",
}
__all__ = list(_HOMES)


def _lazy_names(
    namespace: dict[str, Any], homes: dict[str, str]
) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """Return a package's ``__getattr__`` and ``__dir__``. `homes` gives each name's module."""
    package = namespace["__name__"]

    def load(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        namespace[name] = getattr(import_module(f".{homes[name]}", package), name)
        return namespace[name]

    def names() -> list[str]:
        return sorted({*namespace, *homes})

    return load, names


__getattr__, __dir__ = _lazy_names(globals(), _HOMES)
