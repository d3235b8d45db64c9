"""Why did that happen? A particle's or an edge's last step, as a sentence and a table in HTML."""

from collections.abc import Hashable, Sequence
from html import escape

import numpy as np

from ..models.edge_base import subordination
from .charts import swatch
from .frames import Frame, letter
from .scenes import Scene

MOST_ROWS = 5
_NOT_YET = "<p>Nothing has moved yet. Press <b>Step</b>.</p>"


def _name(node: Hashable) -> str:
    return f'<b class="node">{escape(str(node))}</b>'


def _who(competitor: int) -> str:
    return f'<span class="who">{swatch(competitor)}<b>{letter(competitor)}</b></span>'


def _percent(share: float) -> str:
    return "&lt;1%" if 0 < share < 0.005 else f"{share:z.0%}"


def _table(heads: Sequence[str], rows: Sequence[Sequence[str]], marked: int | None) -> str:
    body = "".join(
        ('<tr class="marked">' if number == marked else "<tr>")
        + "".join(f"<td>{cell}</td>" for cell in row)
        + "</tr>"
        for number, row in enumerate(rows)
    )
    return f"<table><tr>{''.join(f'<th>{head}</th>' for head in heads)}</tr>{body}</table>"


def explain_particle(scene: Scene, frame: Frame, k: int, preference: float) -> str:
    """Say where particle `k` could have gone, where it went, and what that did to its energy."""
    walker, nodes = frame.walkers[k], scene.graph.nodes
    move, owner = walker.move, int(frame.labels[walker.node])
    if move is None:
        return _NOT_YET
    origin, target = _name(move.origin.coordinate), _name(nodes[walker.node])
    change = "rose to" if walker.energy > move.energy else "fell to"
    outcome = (
        f"{letter(owner)} owns that node, so {letter(k)}'s energy "
        f"{'stayed at' if walker.energy == move.energy else change} {walker.energy:.2f}"
        f"{': exhausted' if walker.exhausted else ''}."
    )
    if move.kind == "reanimation":
        jump = f"<p>{_who(k)} was exhausted on {origin}, so it jumped to {target}. {outcome}</p>"
        heads = ["Could jump to", "Nodes", "Chance of each (eq. 9)"]
        where = "its own territory" if move.territory_size else "any node: it owned none"
        choices = move.territory_size or len(nodes)
        return jump + _table(heads, [[where, str(choices), _percent(1 / choices)]], None)

    neighbors = move.origin.neighbors
    taken = [cell.index for cell in neighbors].index(walker.node)
    random, preferential = np.array(move.random), np.array(move.preferential)
    chances = np.c_[random, preferential, (1 - preference) * random + preference * preferential]
    likeliest = [i for i in np.argsort(-chances[:, 2], kind="stable").tolist() if i != taken]
    room = MOST_ROWS - (1 if len(neighbors) <= MOST_ROWS else 2)
    shown, rest = [taken, *likeliest[:room]], likeliest[room:]
    shown.sort(key=lambda i: -chances[i, 2])
    rows = [
        [_name(neighbors[i].coordinate), f"{move.visits[i] / move.totals[i]:.2f}", *map(_percent, chances[i])]
        for i in shown
    ]
    if rest:
        rows.append([f"{len(rest)} others", "", *map(_percent, chances[rest].sum(axis=0))])
    defends = move.kind == "preferential"
    sentence = (
        f"<p>{_who(k)} stood on {origin} and drew a <b>{move.kind}</b> move, as it does "
        f"{_percent(preference if defends else 1 - preference)} of the time. That took it to "
        f"{target}, a chance of {_percent(chances[taken, int(defends)])}. {outcome}</p>"
    )
    heads = [
        "Neighbour",
        f"{letter(k)}'s level<small>eq. 7</small>",
        "Random<small>eq. 2</small>",
        "Preferential<small>eq. 8</small>",
        "Overall<small>eq. 1</small>",
    ]
    return sentence + _table(heads, rows, shown.index(taken))


def explain_edge(scene: Scene, frame: Frame, edge: int, competition: float) -> str:
    """Say how much of each class set out over an edge, and why only so much got across."""
    assert frame.traffic is not None
    if frame.measures.t == 0:
        return _NOT_YET
    traffic, size = frame.traffic, frame.traffic.class_size
    offered, flow = traffic.offered[edge], traffic.flow[edge]
    rivals = subordination(traffic.earlier[edge])
    survival = 1 - competition * rivals
    ends = " &ndash; ".join(_name(node) for node in _edge_ends(scene, edge))
    if not offered.any():
        return f"<p>Nothing set out over {ends} in this step, so nobody owns it.</p>"
    owner = int(frame.edge_labels[edge])
    if owner < 0:
        sentence = f"<p>All that set out over {ends} was absorbed, so nobody owns it.</p>"
    else:
        if not traffic.earlier[edge].any():
            history = "The edge was idle a step earlier, which counts as &sigma; = 1/K"
        else:
            history = f"Rivals held {_percent(rivals[owner])} of it a step earlier"
        sentence = (
            f"<p>{_who(owner)} owns {ends}, with {_percent(flow[owner] / flow.sum())} of what "
            f"crossed. {history}, so its chance of getting across was "
            f"{_percent(survival[owner])}.</p>"
        )
    present = [c for c in np.argsort(-flow, kind="stable").tolist() if offered[c] > 0][:MOST_ROWS]
    unit = "particles" if size else "per 1,000"

    def amount(share: float) -> str:
        if size:
            return f"{share * size:.0f}"
        return "&lt;0.01" if 0 < share < 5e-6 else f"{1000 * share:.2f}"

    rows = [
        [
            _who(c),
            amount(offered[c]),
            _percent(rivals[c]),
            _percent(survival[c]),
            amount(flow[c]),
        ]
        for c in present
    ]
    heads = [
        "Class",
        f"Set out<small>{unit}</small>",
        "Rivals held<small>&sigma;, eq. 5</small>",
        "Survival<small>1 &minus; &lambda;&sigma;</small>",
        f"Crossed<small>{unit}</small>",
    ]
    return sentence + _table(heads, rows, present.index(owner) if owner in present else None)


def _edge_ends(scene: Scene, edge: int) -> tuple[Hashable, Hashable]:
    u, v, _ = scene.graph.edge_arrays()
    return scene.graph.nodes[u[edge]], scene.graph.nodes[v[edge]]
