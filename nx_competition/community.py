"""The calls that find communities, in the style of ``networkx.community``."""

from collections.abc import Callable, Hashable, Mapping
from inspect import signature
from typing import Any, Concatenate, Literal, ParamSpec, TypeAlias

import networkx as nx

from .counts import check_integer
from .detection import NoStructureWarning, Plan, Result, checks, detect
from .detection.initial import read_initial
from .detection.known import read_known
from .detection.papers import opening
from .graph import as_graph
from .runtime import Seed
from .search.loop import METHODS
from .threads import limited_to, threads_for
from .warn import warn

Method: TypeAlias = Literal["edge_domination", "particle_competition"]
Communities: TypeAlias = list[set[Hashable]]
Options = ParamSpec("Options")

BACKENDS = "competition", "networkx"
MOST_RUNS = 1000


def compete(
    G: Any,
    k: int | None = None,
    *,
    method: Method = "edge_domination",
    weight: Any = "weight",
    directed: bool | None = None,
    bipartite: Any = None,
    known: Mapping[Hashable, Hashable] | None = None,
    initial: Any = None,
    min_size: int | None = None,
    max_size: int | None = None,
    effort: Literal["fast", "normal"] = "normal",
    resolution: float | None = None,
    log_weights: bool = True,
    runs: int = 1,
    n_jobs: int | None = None,
    progress: bool = False,
    seed: Seed = None,
    backend: str | None = None,
    refine: bool = True,
    classes: int | None = None,
    competition: float | None = None,
    order: int | None = None,
    particles: int | None = None,
    preference: float | None = None,
    energy_step: float | None = None,
    memory: float | None = None,
    tolerance: float | None = None,
    steps: int | None = None,
    start: Any = None,
) -> Result:
    r"""Find communities, and say how sure the answer is.

    A contest divides the graph into small territories, which are merged and whose borders are
    settled. Where the outcome is in doubt, classes compete again, inside each community too. The
    partition with the most evidence is kept, less the borders that are no valleys.

    Parameters
    ----------
    G : graph
        A NetworkX, graph-tool or igraph graph, a SciPy, NumPy or pandas matrix, or a
        `CompetitionGraph`. It is not modified.
    k : int or None, default=None
        The number of communities. None finds it.
    method : {"edge_domination", "particle_competition"}
        Whether class flows or walking particles compete.
    weight : str or None, default="weight"
        The edge attribute that holds weights. A larger weight means closer, and a negative one
        pushes its ends apart. None treats all edges alike.
    directed : bool or None, default=None
        None follows the graph's own type, and takes a matrix as undirected.
    bipartite : iterable of nodes, bool or None, default=None
        The nodes of one side of a two-mode graph. True takes a matrix's rows as one side and its
        columns as the other, as None does for a rectangular matrix.
    known : mapping or None, default=None
        Labels of some nodes. Those nodes keep them, and a community grows from each label.
    initial : Result, mapping, list of sets or None, default=None
        An earlier answer, which is changed only where the graph clearly speaks against it. Nodes
        may have come and gone.
    min_size, max_size : int or None, default=None
        Limits on the nodes of each community. A component below `min_size` stays whole.
    effort : {"normal", "fast"}
        "fast" stops after the first round. It is less accurate where communities are faint.
    resolution : float or None, default=None
        Maximize modularity at this resolution, where higher gives smaller communities. None
        finds the scale.
    log_weights : bool, default=True
        Use ln(1 + w / g) for the geometric mean g, so that a few heavy edges do not decide all,
        and discount weights that only blur the groups. `Result.weights_used` says what was done.
    runs : int, default=1
        Return the consensus of this many runs, up to 1,000, with each node's stability.
    n_jobs : int or None, default=None
        The number of threads. None uses all the cores that the process may, and -2 all but one.
        It does not change the answer.
    progress : bool, default=False
        Show a progress bar on stderr if the work takes over a second.
    seed : int, random generator or None, default=None
        One seed gives one answer for one order of the nodes.
    backend : {"competition", "networkx"} or None, default=None
        "networkx" has a Mesa model play the first contest, slowly. None means "competition",
        unless ``networkx.config.backend_priority`` lists "networkx" before it.
    refine : bool, default=True
        False gives the papers' pipeline: their own dynamics, whose territories are merged
        greedily by modularity if there are more than `k`. It may end with fewer.
    classes, competition, order : optional
        With `classes`, that many play the first contest by `simulate_edge_domination`.
    particles, preference, energy_step, memory, tolerance : optional
        With `particles`, that many play the first contest by `simulate_particles`.
    steps, start : optional
        Options of either simulation.

    Returns
    -------
    Result

    Warns
    -----
    NoStructureWarning
        If the communities are no better than those of a random graph.

    Notes
    -----
    The evidence for a partition, in nats, is

    .. math:: \sum_c m_c \ln \omega_c + m_\text{out} \ln \omega_\text{out} - \text{cost},

    where :math:`m_c` is the weight inside community c, :math:`\omega_c` is that weight over what
    chance would put there, "out" stands for the edges between communities, and the cost is that
    of naming each node's community and each :math:`\omega`.

    Examples
    --------
    >>> import networkx as nx
    >>> result = compete(nx.ring_of_cliques(4, 5), seed=0)
    >>> sorted(result.communities[0]), result.evidence
    ([0, 1, 2, 3, 4], 'supported')
    """
    backend = _backend(backend)
    checks.check_choice("method", method, tuple(METHODS))
    checks.check_choice("effort", effort, ("normal", "fast"))
    checks.check_choice("backend", backend, BACKENDS)
    resolution = checks.check_resolution(resolution)
    runs = check_integer("runs", runs, 1, MOST_RUNS)
    dynamics = {
        "classes": classes,
        "competition": competition,
        "order": order,
        "particles": particles,
        "preference": preference,
        "energy_step": energy_step,
        "memory": memory,
        "tolerance": tolerance,
        "steps": steps,
    }
    with limited_to(threads_for(n_jobs)):
        graph = as_graph(G, weight, directed, bipartite)
        labels = read_known(graph, known)
        if k is not None:
            k = checks.check_k(k, len(graph), len(labels.names) if labels else 0)
        checks.check_sizes(min_size, max_size, k, len(graph))
        agents = backend == "networkx"
        first = opening(
            method, dynamics | {"start": start}, agents or not refine, agents, k, len(graph)
        )
        plan = Plan(
            k=k,
            method=method,
            thorough=effort == "normal",
            resolution=resolution,
            log_weights=log_weights,
            known=labels,
            initial=read_initial(graph, initial),
            heed=initial._heed if isinstance(initial, Result) and log_weights else 1.0,
            min_size=min_size,
            max_size=max_size,
            opening=first,
            refine=refine,
        )
        _check_combination(plan)
        options = {"k": k, "method": method, "effort": effort, "resolution": resolution}
        options |= {"log_weights": log_weights, "runs": runs, "refine": refine}
        extras = dynamics | {"min_size": min_size, "max_size": max_size}
        options |= {name: _plain(value) for name, value in extras.items() if value is not None}
        result = detect(graph, plan, seed, runs, progress, options)
        if refine and not labels and result.evidence == "none" and _splits_a_component(result):
            remedy = (
                'Try effort="normal".' if effort == "fast" else "Do not read meaning into them."
            )
            remedy = remedy if k is None else "Try another k, or leave it out."
            message = f"These communities are no better than those of a random graph. {remedy}"
            warn(message, NoStructureWarning)
    return result


def _plain(value: Any) -> Any:
    return value.item() if hasattr(value, "item") else value


def _check_combination(plan: Plan) -> None:
    limits = plan.min_size or plan.max_size
    if not plan.refine and (plan.known or limits or plan.initial is not None):
        raise ValueError(
            "The papers' pipeline has no known labels, initial answer or size limits. Drop known, "
            "initial, min_size and max_size, or else refine=False."
        )
    if plan.known and limits:
        raise ValueError(
            "Each known label grows into one community, whose size cannot be limited. Drop known, "
            "or min_size and max_size."
        )


def _splits_a_component(result: Result) -> bool:
    graph, labels = result.graph, result.labels
    return bool(
        (labels.repeat(graph.indptr[1:] - graph.indptr[:-1]) != labels[graph.indices]).any()
    )


def _backend(backend: str | None) -> str:
    if backend is None:
        listed = (name for name in nx.config.backend_priority.algos if name in BACKENDS)
        return next(listed, "competition")
    return backend


def _register(method: Any) -> Any:
    """Register a method with NetworkX. The body is what ``backend="networkx"`` runs."""

    def by_agents(G: Any, k: int | None = None, weight: Any = "weight", **options: Any) -> Any:
        return compete(
            G, k, method=method, weight=weight, backend="networkx", **options
        ).communities

    return nx._dispatchable(by_agents, name=f"{method}_communities", edge_attrs="weight")


_REGISTERED = {method: _register(method) for method in METHODS}


def _dispatch(
    method: Method,
    G: Any,
    k: int | None,
    weight: Any = "weight",
    directed: bool | None = None,
    bipartite: Any = None,
    backend: str | None = None,
    **options: Any,
) -> Communities:
    # Converting here keeps NetworkX's cache, which misses edits to weights, out of the way.
    graph = as_graph(G, weight, directed, bipartite)
    return _REGISTERED[method](graph, k, backend=_backend(backend), **options)


def _with_options_of(
    model: Callable[Concatenate[Any, Options], Result],
) -> Callable[[Callable[..., Communities]], Callable[Concatenate[Any, Options], Communities]]:
    """Give a function that passes its options on the parameters of `model`, less `method`."""

    def decorate(function: Any) -> Any:
        named = [p for name, p in signature(model).parameters.items() if name != "method"]
        function.__signature__ = signature(function).replace(parameters=named)
        return function

    return decorate


@_with_options_of(compete)
def edge_domination_communities(G: Any, k: int | None = None, **options: Any) -> Communities:
    """Find communities by letting classes of flow compete for the edges of `G`.

    It takes every parameter of `compete` but `method`. ``classes=K, refine=False`` gives the
    paper's own pipeline.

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
    return _dispatch("edge_domination", G, k, **options)


@_with_options_of(compete)
def particle_competition_communities(G: Any, k: int | None = None, **options: Any) -> Communities:
    """Find communities by letting walking particles compete for the nodes of `G`.

    It takes every parameter of `compete` but `method`. ``particles=K, refine=False`` gives the
    paper's own pipeline.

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
    return _dispatch("particle_competition", G, k, **options)


def patch_networkx() -> None:
    """Add both ``*_communities`` functions to ``networkx.community``, for this process."""
    for function in edge_domination_communities, particle_competition_communities:
        setattr(nx.community, function.__name__, function)
