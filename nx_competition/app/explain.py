"""Why did that happen? Choose a particle or an edge, and explain its last step."""

from typing import Any

import numpy as np

from .explain_edge import explain_edge, most_contested
from .explain_particle import explain_particle
from .frames import Frame
from .graphs import PlacedGraph
from .markup import Explanation, letter
from .picture import badge_places

MOST_EDGES_LISTED = 100


def subject(frame: Frame, chosen: int | None) -> int | None:
    """Return `chosen` if this frame has it, or else a particle or an edge worth a look."""
    if chosen is not None and chosen < len(frame.particles or frame.edge_labels):
        return chosen
    if frame.edge_step is None:
        return 0
    return most_contested(frame.edge_step) if frame.t else None


def nearest_subject(placed: PlacedGraph, frame: Frame, point: np.ndarray) -> int:
    """Return the particle or the edge that lies nearest to `point`."""
    if frame.particles:
        return int(np.linalg.norm(badge_places(placed, frame) - point, axis=1).argmin())
    return placed.nearest_edge(point)


def subject_options(placed: PlacedGraph, frame: Frame, chosen: int | None) -> list[tuple[str, str]]:
    """Return keys and titles for a menu: the particles, or the edges that meet the chosen one."""
    if frame.particles:
        return [(str(k), f"Particle {letter(k)}") for k in range(len(frame.particles))]
    options = [("", "Most contested edge")]
    if chosen is not None:
        meeting = np.flatnonzero(np.isin(placed.ends, placed.ends[chosen]).any(axis=1))
        for edge in sorted({chosen, *meeting[:MOST_EDGES_LISTED].tolist()}):
            names = [placed.names[end] for end in placed.ends[edge]]
            options.append((str(edge), " \N{EN DASH} ".join(names)))
    return options


def explain(placed: PlacedGraph, model: Any, frame: Frame, chosen: int | None) -> Explanation:
    """Explain the `subject` of a frame of `model`."""
    explainer = explain_particle if frame.particles else explain_edge
    return explainer(placed, model, frame, chosen or 0)
