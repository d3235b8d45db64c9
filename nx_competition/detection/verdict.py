"""How much evidence there is for a given partition, in a word."""

from typing import Literal, TypeAlias

import numpy as np

from ..graph import CompetitionGraph
from ..search.evidence import Fit, fit
from ..search.flows import flow_contest
from ..search.network import Network
from ..search.prepare import prepare, without_isolates

Evidence: TypeAlias = Literal["supported", "weak", "none"]

WEAK_NATS = 20.0  # A partition that misses by less may have too few edges to pay for itself.
WEAK_SHARE = 0.05  # The partitions of random graphs miss by a tenth of their cost or more.
AGREEMENT = 0.9  # Flows vouch for a partition only if they leave this share of it in place.


def grade(found: Fit) -> Evidence:
    """Return the word for the evidence of `found`."""
    if found.evidence > 0:
        return "supported"
    close = found.evidence > -max(WEAK_NATS, WEAK_SHARE * found.cost)
    return "weak" if close and found.count > 1 and found.evidence > -found.cost / 2 else "none"


def soft_evidence(net: Network, found: Fit) -> float:
    """Return the evidence of flows that start from `found`, or its own if they leave it."""
    if found.count == 1:
        return found.evidence
    flows = flow_contest(net, found, seed=0, resize=False)
    stays = np.mean(flows.leaders() == found.labels) >= AGREEMENT
    return max(flows.evidence, found.evidence) if stays else found.evidence


def judge(graph: CompetitionGraph, labels: np.ndarray) -> Evidence:
    """Grade any partition, with the weights and, if that is not enough, without."""
    grades = set()
    for heed in (1.0, 0.0) if graph.weighted else (1.0,):
        net, linked = without_isolates(prepare(graph, heed=heed))
        if not net.size:
            break
        found = fit(net, labels[linked].astype(np.uint32))
        if found.evidence > 0 or soft_evidence(net, found) > 0:
            return "supported"
        grades.add(grade(found))
    return "weak" if "weak" in grades else "none"
