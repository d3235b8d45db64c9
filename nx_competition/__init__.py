"""Community detection and data clustering by particle competition and edge domination.

Names load on first use: NetworkX imports this package on every ``import networkx``.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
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
    from .tracking import track as track

_HOMES = {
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


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
