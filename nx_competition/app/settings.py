"""The settings that decide a run, and the model that they describe."""

import math
from dataclasses import dataclass, field
from typing import Any

from ..dynamics import particles
from .form import Form
from .graphs import BUILT_IN, MOST_COMPETITORS, PlacedGraph, built_in
from .offer import MODELS, Offer

MOST_SEED = 2**32 - 1
MOST_AGENTS = 20_000  # edge particles in all, unless the viewer asks for more
HUNDREDTHS = [n / 100 for n in range(101)]
MEMORIES = [1, 2, 5, 10, 20, 50, 100, math.inf]
CLASS_SIZES = [20, 50, 100, 200, 300, 500, 1000, 2000, 5000]
PRINTED_TOLERANCE = 0.05
PRINTED = {
    "preference": "0.6",
    "energy_step": "0.07",
    "memory": "inf",
    "competition": "0.5",
    "start": "random",
    "stop": "printed",
}


@dataclass(frozen=True)
class Setup:
    """Everything that decides a run. `texts` says it in the words of the controls."""

    placed: PlacedGraph
    model: str
    competitors: int
    parameters: dict[str, Any]
    texts: dict[str, str] = field(compare=False)

    def build(self) -> Any:
        """Return the model at t = 0. The page keeps its own, sparser, history."""
        return MODELS[self.model].model(
            self.placed.graph,
            self.competitors,
            truth=self.placed.truth,
            collect=None,
            **self.parameters,
        )


def read_graph(form: Form, offer: Offer) -> PlacedGraph:
    """Return the chosen graph."""
    graphs = BUILT_IN if offer.placed is None else {"yours": offer.name, **BUILT_IN}
    key = form.choice("graph", "Graph", graphs, next(iter(graphs)))
    form.query["graph"] = key
    if key == "girvan-newman":
        return built_in(key, form.slider("mixing", "Edges between groups", HUNDREDTHS[:61:5], 0.3))
    return offer.placed if offer.placed and key == "yours" else built_in(key)


def read_seed(form: Form) -> int:
    seed = form.number("seed", "Seed", MOST_SEED)
    form.query["seed"] = str(seed)
    return seed


def read_setup(form: Form, offer: Offer) -> Setup:
    """Return the chosen graph, model and parameters."""
    placed = read_graph(form, offer)
    titles = {key: choice.title for key, choice in MODELS.items()}
    model = form.query["model"] = form.choice("model", "Model", titles, offer.model)
    agents = _read_agents(form, offer, model)
    competitors = form.slider(
        "competitors",
        "Particles K" if model == "particles" else "Classes K",
        range(len(agents), MOST_COMPETITORS + 1),
        max(placed.competitors, len(agents)),
    )
    if model == "particles":
        parameters = _read_particle_parameters(form)
    else:
        parameters = _read_edge_parameters(form, competitors)
    if model == "edge-particles":
        parameters["class_size"] = _read_class_size(form, placed, competitors)
    start = form.choice("start", "Starts", {"apart": "far apart", "random": "random"}, "apart")
    parameters["start"] = "random" if start == "random" else None
    parameters["agent"] = agents
    parameters["rng"] = read_seed(form)
    return Setup(placed, model, competitors, parameters, dict(form.texts))


def _read_agents(form: Form, offer: Offer, model: str) -> tuple[type, ...]:
    if offer.agents and model == offer.model:
        yours = " against ".join(agent.__name__ for agent in offer.agents)
        if (
            form.choice("rule", "Rule", {"yours": yours, "built-in": "built in"}, "yours")
            == "yours"
        ):
            return offer.agents
    return (MODELS[model].model.agent_base,)


def _read_particle_parameters(form: Form) -> dict[str, Any]:
    preference = form.slider("preference", "Preference λ", HUNDREDTHS[::5], particles.PREFERENCE)
    energy_step = form.slider("energy_step", "Energy step Δ", HUNDREDTHS, particles.ENERGY_STEP)
    words = {visits: f"{visits} visits a node" for visits in MEMORIES}
    words |= {1: "1 visit a node", math.inf: "for ever"}
    memory = form.slider("memory", "Memory", MEMORIES, particles.MEMORY, words)
    stops = {"stable": "owners are stable", "printed": f"change below {PRINTED_TOLERANCE}"}
    stop = form.choice("stop", "Stop", stops, "stable")
    return {
        "preference": preference,
        "energy_step": energy_step,
        "memory": memory,
        "tolerance": PRINTED_TOLERANCE if stop == "printed" else None,
    }


def _read_edge_parameters(form: Form, classes: int) -> dict[str, Any]:
    usual = classes / (classes + 1)
    values = sorted([*HUNDREDTHS, None], key=lambda value: usual if value is None else value)
    words = {None: f"{usual:.2f} (auto)"}
    return {
        "competition": form.slider("competition", "Competition λ", values, None, words),
        "order": form.slider("order", "Neighbourhood order o", range(1, 5), 1),
    }


def _read_class_size(form: Form, placed: PlacedGraph, classes: int) -> int:
    wanted = min(max(placed.graph.number_of_edges(), 300), MOST_AGENTS // classes)
    default = max(size for size in CLASS_SIZES if size <= wanted)
    return form.slider("class_size", "Particles per class", CLASS_SIZES, default)


def compare_with_paper(form: Form) -> str:
    """Say how the settings differ from the printed ones or, if they do not, from our defaults."""
    from_paper = []
    from_ours = []
    for control in form.controls:
        if control["name"] in PRINTED:
            label = control["label"]
            texts = dict(zip(control["keys"], control["texts"], strict=True))
            printed = texts[PRINTED[control["name"]]]
            ours = texts[control["default"]]
            if form.texts[label] != printed:
                from_paper.append(f"{label}: {printed}")
            if ours != printed:
                from_ours.append(f"{label}: {ours} → {printed}")
    if from_paper:
        return f"The paper differs. {'; '.join(from_paper)}."
    return f"Changed from our defaults. {'; '.join(from_ours)}."
