"""Plain sentences on how a run ended, and on the run before it."""

from typing import Any, NamedTuple

import numpy as np

from ..models import EdgeFlowModel, EdgeParticleModel
from .settings import Setup


class Outcome(NamedTuple):
    """How far a run got, and what its model reported there."""

    setup: Setup
    t: int
    report: dict[str, Any]


def describe_previous(previous: Outcome, setup: Setup) -> str:
    """Say what the last run had reached, and which of its settings were not those of `setup`."""
    texts = previous.setup.texts
    differences = [
        f"{label}: {text}" for label, text in texts.items() if setup.texts.get(label, text) != text
    ]
    report = previous.report
    scores = [f"R {report['average_domination']:.2f}", f"modularity {report['modularity']:z.2f}"]
    if "accuracy" in report:
        scores.append(f"{report['accuracy']:.0%} in their true group")
    settings = "; ".join(differences) or "the same settings"
    return f"Last run ({settings}), at step {previous.t:,}: {', '.join(scores)}."


def explain_stop(model: Any) -> str:
    """Say why the step that `model` has just made met its stop rule."""
    if isinstance(model, EdgeParticleModel):
        return "Chance never lets edges settle, so we stop where flows from the same start do."
    if isinstance(model, EdgeFlowModel):
        return "The paper has no stop rule. Ours is met when edges settle or shares even out."
    if model.largest_change >= model.rules.tolerance:
        return "Our rule is met when owners are stable, or at a limit of visits per node."
    return _explain_printed_stop(model)


def _explain_printed_stop(model: Any) -> str:
    if model.particle_count == 1:
        cause = "a lone particle's level is always 1"
    elif len({particle.cell for particle in model.particles}) == 1:
        cause = "all particles landed on one node, so none gained on another"
    else:
        cause = "one more visit hardly counts on the nodes that were reached"
    sentences = [
        f"The paper stops at the first step that changes no node's levels by "
        f"ε = {model.rules.tolerance}.",
        f"The largest change was {model.largest_change:.3f}: {cause}.",
    ]
    if unowned := np.count_nonzero(model.labels < 0):
        sentences.append(f"Yet {unowned:,} of {len(model.graph):,} nodes had no owner.")
    return " ".join(sentences)
