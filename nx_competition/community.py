"""The calls that find communities, in the style of ``networkx.community``."""

import sys
import warnings
from collections.abc import Callable, Hashable, Mapping
from functools import partial
from math import isqrt
from typing import Any, Literal, TypeAlias

import networkx as nx
import numpy as np

from .counts import whole
from .detection import NoStructureWarning, Plan, Result, checks, detect
from .detection.contests import flow_contest, particle_contest
from .detection.known import read_known
from .detection.search import ROUNDS
from .graph import CompetitionGraph, as_graph
from .runtime import Seed, generator

Method: TypeAlias = Literal["edge_domination", "particle_competition"]
Communities: TypeAlias = list[set[Hashable]]
Labels: TypeAlias = Mapping[Hashable, Hashable]

BACKENDS = "competition", "networkx"
CONTESTS = {"edge_domination": flow_contest, "particle_competition": particle_contest}
# The options of each paper's own dynamics. The first is the number of competitors.
DYNAMICS = {
    "edge_domination": ("classes", "competition", "order", "steps", "start"),
    "particle_competition": (
        *("particles", "preference", "energy_step", "memory"),
        *("tolerance", "steps", "start"),
    ),
}


def compete(
    G: Any,
    k: int | None = None,
    *,
    method: Method = "edge_domination",
    weight: Any = "weight",
    directed: bool | None = None,
    bipartite: Any = None,
    known: Labels | None = None,
    effort: Literal["fast", "normal"] = "normal",
    resolution: float | None = None,
    log_weights: bool = True,
    runs: int = 1,
    n_jobs: int | None = None,
    progress: bool = False,
    refine: bool = True,
    seed: Seed = None,
    backend: str | None = None,
    **dynamics: Any,
) -> Result:
    """Find communities, and say how sure the answer is.

    A contest divides the graph into many small territories. These are merged, their borders are
    settled, and a planted-partition model is refitted to choose the resolution of the next round.

    Parameters
    ----------
    G : graph
        A NetworkX, graph-tool or igraph graph, a SciPy or NumPy adjacency matrix, or a
        `CompetitionGraph`. Direction and self-loops are ignored. It is not modified.
    k : int or None, default=None
        The number of communities. None finds it.
    method : {"edge_domination", "particle_competition"}
        Whether class flows or walking particles play the contest.
    weight : str or None, default="weight"
        The edge attribute that holds weights. None treats all edges alike.
    known : mapping or None, default=None
        Labels of some nodes. Those nodes keep them, and a community grows from each label.
    effort : {"normal", "fast"}
        "fast" stops after the first round. It is less accurate where communities are faint.
    resolution : float or None, default=None
        Maximize modularity at this resolution; higher gives smaller communities. None fits it.
    log_weights : bool, default=True
        Cap outlying weights and use ln(1 + w / mean), so that a few heavy edges do not decide all.
        If widely spread weights only blur groups that the bare edges show, they are left out.
    runs : int, default=1
        Return the consensus of this many runs, with each node's stability.
    n_jobs : int or None, default=None
        Runs at a time, through joblib. It does not change the answer.
    progress : bool, default=False
        Show a progress bar on stderr if the work takes over a second.
    refine : bool, default=True
        False gives the papers' pipeline: the territories, merged greedily by modularity if there
        are more than `k`. It may end with fewer.
    seed : int, random generator or None, default=None
        One seed gives one answer, whatever the number of threads.
    backend : {"competition", "networkx"} or None, default=None
        "networkx" has a Mesa model play the first contest, slowly. None means "competition",
        unless ``networkx.config.backend_priority`` lists "networkx" before it.
    **dynamics
        ``classes=`` (edge domination) or ``particles=`` (particle competition) has that many
        competitors play the first contest by the paper's own dynamics. The other options of
        `simulate_edge_domination` or `simulate_particles` may then be given too.

    Returns
    -------
    Result

    Warns
    -----
    NoStructureWarning
        If the communities are no better than those of a random graph.

    Examples
    --------
    >>> import networkx as nx
    >>> result = compete(nx.ring_of_cliques(4, 5), seed=0)
    >>> sorted(result.communities[0]), result.evidence
    ([0, 1, 2, 3, 4], 'supported')
    """
    checks.check_choice("method", method, tuple(CONTESTS))
    checks.check_choice("effort", effort, ("normal", "fast"))
    checks.check_choice("backend", backend := _backend(backend), BACKENDS)
    runs, resolution = whole("runs", runs, 1), checks.check_resolution(resolution)
    graph = as_graph(G, weight, directed, bipartite)
    labels = read_known(graph, known)
    if labels and not refine:
        raise ValueError("The papers' pipeline has no known labels. Drop known or refine=False.")
    if k is not None:
        k = checks.check_k(k, len(graph), len(labels.names) if labels else 0)
    plan = Plan(
        k,
        labels,
        CONTESTS[method],
        _opening(method, dynamics, backend == "networkx", k, len(graph)),
        rounds=ROUNDS if effort == "normal" else 0,
        soft=effort == "normal",
        resolution=resolution,
        log_weights=log_weights,
        refine=refine,
    )
    if not (isinstance(seed, int | np.integer) and seed >= 0):
        seed = generator(seed).integers(2**63)
    result = detect(graph, plan, seed, runs, n_jobs, progress)
    result.seed = int(seed)
    result.options = {"k": k, "method": method, "effort": effort, "resolution": resolution}
    result.options |= {"log_weights": log_weights, "runs": runs, "refine": refine}
    if result.evidence == "none" and refine and not labels and _splits_a_component(result):
        remedy = 'Try effort="normal".' if effort == "fast" else "Do not read meaning into them."
        remedy = remedy if k is None else "Try another k, or leave it out."
        message = f"These communities are no better than those of a random graph. {remedy}"
        warnings.warn(message, NoStructureWarning, stacklevel=_levels_to_caller())
    return result


def _splits_a_component(result: Result) -> bool:
    u, v, _ = result.graph.edge_arrays()
    return bool((result.labels[u] != result.labels[v]).any())


def _backend(backend: str | None) -> str:
    if backend is None:
        listed = (name for name in nx.config.backend_priority.algos if name in BACKENDS)
        return next(listed, "competition")
    return backend


def _levels_to_caller() -> int:
    """The `stacklevel` at which a warning points past this package and NetworkX's dispatch."""
    frame, levels = sys._getframe(1), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(
        ("nx_competition", "networkx")
    ):
        frame, levels = frame.f_back, levels + 1
    return levels


def _opening(
    method: str, dynamics: dict[str, Any], agents: bool, k: int | None, n: int
) -> Callable[[CompetitionGraph, int], np.ndarray] | None:
    """Return the paper's dynamics as the first contest, if the options ask for them."""
    competitors, *_ = names = DYNAMICS[method]
    for name in dynamics:
        if name not in names:
            raise TypeError(
                f"{name!r} is not an option of method={method!r}, whose dynamics take "
                f"{', '.join(names)}. See help(compete) for the other options."
            )
    options = {name: value for name, value in dynamics.items() if value is not None}
    if agents:
        options.setdefault(competitors, max(1, min(n, max(2 * (k or 0), min(isqrt(n), 12)))))
    if options and competitors not in options:
        raise ValueError(
            f"{', '.join(options)} only steers the paper's own dynamics. Pass {competitors}= too."
        )
    return partial(_play, method, agents, options) if options else None


def _play(
    method: str, agents: bool, options: dict[str, Any], graph: CompetitionGraph, seed: int
) -> np.ndarray:
    flows = method == "edge_domination"
    if agents:
        from . import models

        model: Any = models.EdgeFlowModel if flows else models.ParticleCompetitionModel
        return model(graph, rng=seed, **options).run().labels
    from . import dynamics

    simulate: Any = dynamics.simulate_edge_domination if flows else dynamics.simulate_particles
    return simulate(graph, seed=seed, **options).labels


def _dispatchable(method: Method) -> Any:
    """Register a method with NetworkX. The body is what ``backend="networkx"`` runs."""

    def by_agents(G: Any, k: int | None = None, weight: Any = "weight", **options: Any) -> Any:
        return compete(
            G, k, method=method, weight=weight, backend="networkx", **options
        ).communities

    return nx._dispatchable(by_agents, name=f"{method}_communities", edge_attrs="weight")


_by_edges, _by_particles = _dispatchable("edge_domination"), _dispatchable("particle_competition")


def edge_domination_communities(
    G: Any,
    k: int | None = None,
    *,
    weight: Any = "weight",
    known: Labels | None = None,
    seed: Seed = None,
    backend: str | None = None,
    **options: Any,
) -> Communities:
    """Find communities by letting classes of flow compete for the edges of `G`.

    Parameters
    ----------
    G : graph
        A NetworkX, graph-tool or igraph graph, or a SciPy or NumPy adjacency matrix.
    k : int or None, default=None
        The number of communities. None finds it.
    weight, known, seed, backend, **options
        As for `compete`. ``classes=K, refine=False`` gives the paper's own pipeline.

    Returns
    -------
    list of set
        A partition of the nodes, largest first.

    Examples
    --------
    >>> import networkx as nx
    >>> [len(c) for c in edge_domination_communities(nx.karate_club_graph(), 2, seed=0)]
    [18, 16]

    References
    ----------
    .. [1] "Data clustering with edge domination in complex networks".
    """
    # Converting here keeps NetworkX's cache, which misses edits to weights, out of the way.
    graph = as_graph(G, weight)
    return _by_edges(graph, k, known=known, seed=seed, backend=_backend(backend), **options)


def particle_competition_communities(
    G: Any,
    k: int | None = None,
    *,
    weight: Any = "weight",
    known: Labels | None = None,
    seed: Seed = None,
    backend: str | None = None,
    **options: Any,
) -> Communities:
    """Find communities by letting walking particles compete for the nodes of `G`.

    Parameters
    ----------
    G : graph
        A NetworkX, graph-tool or igraph graph, or a SciPy or NumPy adjacency matrix.
    k : int or None, default=None
        The number of communities. None finds it.
    weight, known, seed, backend, **options
        As for `compete`. ``particles=K, refine=False`` gives the paper's own pipeline.

    Returns
    -------
    list of set
        A partition of the nodes, largest first.

    Examples
    --------
    >>> import networkx as nx
    >>> [len(c) for c in particle_competition_communities(nx.ring_of_cliques(3, 5), seed=0)]
    [5, 5, 5]

    References
    ----------
    .. [1] T. C. Silva and L. Zhao, "Stochastic competitive learning in complex networks", IEEE
       Transactions on Neural Networks and Learning Systems 23(3), 385-398, 2012.
    """
    graph = as_graph(G, weight)
    return _by_particles(graph, k, known=known, seed=seed, backend=_backend(backend), **options)


def patch_networkx() -> None:
    """Add both ``*_communities`` functions to ``networkx.community``, for this process."""
    for function in edge_domination_communities, particle_competition_communities:
        setattr(nx.community, function.__name__, function)
