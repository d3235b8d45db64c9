"""What NetworkX shows about the backend. Read on every ``import networkx``: import nothing."""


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
            "modularity": {
                "additional_docs": "Undirected graphs without self-loops or negative weights."
            },
        },
    }
