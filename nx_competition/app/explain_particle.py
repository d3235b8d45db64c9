"""Why did that happen? A particle's last move, with all that is needed to redo the sum."""

import numpy as np

from ..models import Move, Particle, ParticleCompetitionModel
from . import markup
from .frames import Frame
from .graphs import PlacedGraph
from .markup import Explanation, letter, number, percent

MOST_NEIGHBORS = 6  # rows, of which the last may stand for all the others


def explain_particle(
    placed: PlacedGraph, model: ParticleCompetitionModel, frame: Frame, k: int
) -> Explanation:
    """Say where particle `k` could have gone, where it went, and what that did to its energy."""
    particle = frame.particles[k]
    move = particle.move
    if move is None:
        return markup.NOT_YET
    agent = model.agent_classes[k]
    nodes = [particle.node, move.origin.index]
    target, origin = (markup.node(placed.names[node]) for node in nodes)
    details = ""
    if move.kind in ("random", "preferential") and move.totals:
        preference = model.rules.preference
        chance = preference if move.kind == "preferential" else 1 - preference
        story = (
            f"stood on {origin} and drew a <b>{move.kind}</b> move, as it does {percent(chance)} "
            f"of the time. That took it to {target}."
        )
        table, listed = _chances_table(placed, move, particle.node, preference, k)
        details = table + markup.notes(_formulas(model, k))
        nodes += listed
    elif move.kind == "reanimation":
        story = f"was exhausted on {origin}, so it jumped to {target}."
        if "reanimate" not in markup.own_methods(agent, Particle):
            details = _jump_chances(model, move)
    elif move.kind == "stuck":
        story = f"stayed on {origin}, which has no edge."
    else:
        story = f"went from {origin} to {target} by a rule of its own."
    sentence = f"<p>{markup.competitor(k)} {story} {_energy(frame, k, move, agent)}</p>"
    warning = markup.notes(markup.own_rule_note(agent, Particle))
    return Explanation(sentence + warning + details, nodes)


def _energy(frame: Frame, k: int, move: Move, agent: type) -> str:
    particle = frame.particles[k]
    owner = int(frame.labels[particle.node])
    if particle.energy == move.energy:
        change = f"stayed at {particle.energy:.2f}"
    else:
        verb = "rose" if particle.energy > move.energy else "fell"
        change = f"{verb} from {move.energy:.2f} to {particle.energy:.2f}"
    link = "and" if "update_energy" in markup.own_methods(agent, Particle) else "so"
    ending = ": it is exhausted" if particle.exhausted else ""
    holder = "Nobody" if owner < 0 else letter(owner)
    return f"{holder} owns that node, {link} {letter(k)}'s energy {change}{ending}."


def _jump_chances(model: ParticleCompetitionModel, move: Move) -> str:
    if move.territory_size:
        homes = move.territory_size
        where = f"It owned {markup.counted(homes, 'node')}"
    else:
        homes = len(model.linked_cells)
        where = f"It owned no node, so it could jump to any of the {homes:,} that have an edge"
    return f"<p>{where}. By eq. 9, each had a chance of {percent(1 / homes)}.</p>"


def _chances_table(
    placed: PlacedGraph, move: Move, target: int, preference: float, k: int
) -> tuple[str, list[int]]:
    """Return a table of the likeliest neighbours and the one taken, and those neighbours."""
    neighbors, weights = placed.edges_at(move.origin.index)
    weighted_levels = weights * np.divide(move.visits, move.totals)
    random = np.array(move.random) / sum(move.random)
    preferential = np.array(move.preferential) / sum(move.preferential)
    overall = (1 - preference) * random + preference * preferential

    def row(title: str, members: list[int], visits: str = "") -> list[str]:
        weight = weights[members].sum()
        weighted_level = weighted_levels[members].sum()
        level = number(weighted_level / weight)
        chances = [percent(column[members].sum()) for column in (random, preferential, overall)]
        return [title, number(weight), visits, level, number(weighted_level), *chances]

    ranked = np.argsort(-overall, kind="stable").tolist()
    taken_first = sorted(ranked, key=lambda i: neighbors[i] != target)
    room = MOST_NEIGHBORS if len(ranked) <= MOST_NEIGHBORS else MOST_NEIGHBORS - 1
    shown = sorted(taken_first[:room], key=ranked.index)
    rows = []
    for i in shown:
        visits = f"{number(move.visits[i])}&thinsp;/&thinsp;{number(move.totals[i])}"
        rows.append(row(markup.node(placed.names[neighbors[i]]), [i], visits))
    if others := taken_first[room:]:
        rows.append(row(f"{len(others):,} others", others, "mean:"))
    rows.append(["Sum", number(weights.sum()), "", "", number(weighted_levels.sum()), "", "", ""])
    heads = [
        ("To", ""),
        ("Weight", "w"),
        ("Visits", f"{letter(k)}&thinsp;/&thinsp;all"),
        ("Level", "eq. 7"),
        ("w &times;", "level"),
        ("Random", "eq. 2"),
        ('<abbr title="Preferential">Pref.</abbr>', "eq. 8"),
        ("Overall", "eq. 1"),
    ]
    listed = neighbors[shown].tolist()
    marked = listed.index(target) if target in listed else -1
    return markup.table(heads, rows, marked), listed


def _formulas(model: ParticleCompetitionModel, k: int) -> list[str]:
    rules = model.rules
    sentences = [
        f"Level is {letter(k)}'s share of the visits before the move, counting one that each "
        "particle has everywhere from the start. Random is w over its sum, and preferential is "
        f"w &times; level over its sum. Overall is {1 - rules.preference:g} &times; random + "
        f"{rules.preference:g} &times; preferential."
    ]
    if rules.growth > 1:
        sentences.append(
            "<b>Unlike the printed eq. 7,</b> visits fade: every count loses "
            f"{number(100 * (1 - 1 / rules.growth))}% in each step, unless memory is for ever."
        )
    return sentences
