"""What NetworkX shows about the backend. Read on every ``import networkx``: import nothing."""

_MOVES = (
    "It maximizes the same modularity by other moves, so a seed gives another partition than "
    "NetworkX's. Nodes move in batches, on all cores. As in Leiden, communities are refined before "
    "they merge, but greedily, and the search makes several passes. Communities are connected, and "
    "are listed by their first nodes. Declined: negative weights, ``max_level``, {}."
)


def get_info() -> dict[str, object]:
    """Describe the ``competition`` backend to NetworkX."""
    return {
        "backend_name": "competition",
        "project": "nx-competition",
        "package": "nx_competition",
        "short_summary": "Compiled community detection by particle and edge competition.",
        "functions": {
            "edge_domination_communities": {},
            "particle_competition_communities": {},
            "louvain_communities": {
                "additional_docs": _MOVES.format("and a ``threshold`` above the default")
            },
            "leiden_communities": {
                "additional_docs": _MOVES.format('``theta``, and any ``metric`` but "modularity"')
            },
            "is_partition": {},
            "modularity": {"additional_docs": "Declined: negative weights."},
            "partition_quality": {},
        },
    }
