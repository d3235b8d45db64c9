"""Why did that happen? The last step on one edge, with all that is needed to redo the sum."""

from typing import Any

import numpy as np

from ..models import EdgeParticle
from ..models.edge_base import subordination
from . import markup
from .frames import FLOW_UNIT, EdgeStep, Frame
from .graphs import PlacedGraph
from .markup import Explanation, number, percent


def most_contested(step: EdgeStep) -> int:
    """Return the edge with the most flow that is not its owner's, or else with the most flow."""
    total = step.flow.sum(axis=1)
    rivals = total - step.flow.max(axis=1)
    return int(np.lexsort((-total, -rivals))[0])


def explain_edge(placed: PlacedGraph, model: Any, frame: Frame, edge: int) -> Explanation:
    """Say how much of each class set out over an edge, and why only so much got across."""
    step = frame.edge_step
    if step is None or frame.t == 0:
        return markup.NOT_YET
    ends = placed.ends[edge].tolist()
    names = [markup.node(placed.names[end]) for end in ends]
    owner = int(frame.edge_labels[edge])
    base = model.agent_base
    offered = step.offered[edge]
    flow = step.flow[edge]
    earlier_flow = step.earlier_flow[edge]
    rivals = subordination(earlier_flow)

    rows = []
    for c, agent in enumerate(model.agent_classes):
        if not markup.own_methods(agent, base):
            survival = percent(1 - model.competition * rivals[c])
        else:
            survival = percent(flow[c] / offered[c]) if offered[c] else ""
        amounts = [*step.earlier_population[ends, c], offered[c], earlier_flow[c]]
        cells = [*map(number, amounts), percent(rivals[c]), survival, number(flow[c])]
        rows.append([markup.competitor(c), *cells])
    heads = [
        ("Class", ""),
        ("Was on", names[0]),
        ("Was on", names[1]),
        ("Set out", "eq. 4"),
        ("Last flow", ""),
        ("&sigma;", "eq. 5"),
        ("Survival", "1 &minus; &lambda;&sigma;"),
        ("Flow", "now"),
    ]

    title = " &ndash; ".join(names)
    if owner >= 0:
        share = percent(flow[owner] / flow.sum())
        sentence = f"{markup.competitor(owner)} owns {title}, with {share} of what got across."
    elif offered.any():
        sentence = f"All that set out over {title} was absorbed, so nobody owns it."
    else:
        sentence = f"Nothing set out over {title} in this step, so nobody owns it."
    warnings = [
        note
        for agent in dict.fromkeys(model.agent_classes)
        for note in markup.own_rule_note(agent, base)
    ]
    formulas = [_setting_out(placed, edge, names, base), _surviving(model, earlier_flow)]
    parts = [
        f"<p>{sentence}</p>",
        markup.notes(warnings),
        markup.table(heads, rows, owner),
        markup.notes(formulas),
    ]
    return Explanation("".join(parts), ends)


def _setting_out(placed: PlacedGraph, edge: int, names: list[str], base: type) -> str:
    weight = placed.graph.edge_arrays()[2][edge]
    strengths = [placed.edges_at(end)[1].sum() for end in placed.ends[edge]]
    shares = [
        f"{number(weight)}/{number(strength)} of what was on {name}"
        for strength, name in zip(strengths, names, strict=True)
    ]
    if base is EdgeParticle:
        unit = "Amounts are particles. Each draws its own fate, so the shares hold on average."
    else:
        unit = f"Amounts are per {FLOW_UNIT:,} of a class."
    return (
        f"{unit} What sets out is {' plus '.join(shares)}: the edge's weight over all the weight "
        "at that end."
    )


def _surviving(model: Any, earlier_flow: np.ndarray) -> str:
    product = f"Flow is what set out &times; survival, with &lambda; = {model.competition:.3g}."
    if not earlier_flow.any():
        return f"The edge had no last flow, so &sigma; is 1/K. {product}"
    formula = f"&sigma; is the rivals' share of the last flow. {product}"
    if earlier_flow.all():
        return formula
    return (
        f"{formula} <b>Unlike the printed eq. 5,</b> shares apply although a class had no flow "
        f"here. The paper would give every class &sigma; = 1/K = {percent(1 / model.classes)}."
    )
