"""A picture with all that goes with it: a title, names, a legend and the lists of members."""

import io
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any

import numpy as np

from . import markup
from .frames import Frame
from .graphs import HEIGHT, MOST_COMPETITORS, WIDTH, PlacedGraph
from .markup import letter
from .matching import renumber_like
from .names import Name, names_fit_inside, place_names
from .picture import Marks, badge_places, drawing, rasterize

DPI = 140
NAMES_ON_A_PHONE = 8


@dataclass
class Panel:
    """`rules` names each competitor's agent class, if they are worth naming."""

    placed: PlacedGraph
    frame: Frame
    title: str
    show_truth: bool = False
    subject: int | None = None
    marked: Sequence[int] = ()
    rules: Sequence[str] = ()
    marks: Marks = field(init=False)

    def __post_init__(self) -> None:
        rings = None
        if self.show_truth and self.placed.truth is not None:
            rings = renumber_like(self.placed.truth.labels, self.frame.labels)
        self.marks = Marks(self.subject, self.marked, rings)

    def names(self) -> list[Name]:
        return place_names(self.placed, self.marked, badge_places(self.placed, self.frame))

    def groups(self) -> list[tuple[int, str]]:
        """Return the legend of the largest groups and of the unowned nodes: labels and texts."""
        labels = self.frame.labels
        competitors = len(self.frame.report.get("territory_sizes", ()))
        sizes = np.bincount(labels[labels >= 0], minlength=competitors)
        present = np.arange(competitors) if competitors else np.flatnonzero(sizes)
        by_size = present[np.argsort(-sizes[present], kind="stable")]
        entries = []
        for label in sorted(by_size[:MOST_COMPETITORS].tolist()):
            rule = f" ({self.rules[label]})" if self.rules else ""
            entries.append((label, f"{letter(label)}{rule}: {sizes[label]:,}"))
        if unowned := np.count_nonzero(labels < 0):
            entries.append((-1, f"nobody: {unowned:,}"))
        return entries

    def true_groups(self) -> list[tuple[int, str]]:
        """Return the legend of the rings, if they are shown: labels and texts."""
        truth = self.placed.truth
        rings = self.marks.true_labels
        if truth is None or rings is None:
            return []
        listed = enumerate(truth.names[:MOST_COMPETITORS])
        return [(int(rings[truth.labels == group][0]), str(name)) for group, name in listed]

    def key(self) -> list[str]:
        """Return what the other marks mean."""
        frame = self.frame
        entries = []
        if len(np.unique(frame.labels[frame.labels >= 0])) > MOST_COMPETITORS:
            entries.append(f"The legend has the {MOST_COMPETITORS} largest groups")
        if (frame.confidence < 1).any():
            entries.append("Paler node: more contested")
        if frame.particles:
            entries += ["Dark ring: energy left", "Arrow: last move", "Dashed: jump home"]
        if frame.edge_step is not None:
            entries += ["Edge colour: class with most flow", "Width: flow"]
        if frame.particle_counts is not None:
            entries.append("Dots: particles")
        if self.marked:
            entries.append("Yellow: being explained")
        return entries

    def for_browser(self) -> dict[str, Any]:
        """Return the properties of picture.vue. The browser sets the names, so they stay text."""
        always_shown = len(self.placed.graph) if names_fit_inside(self.placed) else NAMES_ON_A_PHONE
        return {
            "title": self.title,
            "source": self._image(),
            "description": f"The graph, coloured by group. {self.title}",
            "names": [
                {"text": name.text, "minor": rank >= always_shown, **_fractions(name.x, name.y)}
                for rank, name in enumerate(self.names())
            ],
            "nodes": [
                {"text": text, **_fractions(x, y)}
                for text, (x, y) in zip(self._tooltips(), self.placed.xy.tolist(), strict=True)
            ],
            "legend": self._legend(),
            "members": self._members(),
        }

    def _image(self) -> str:
        """Return a data URL. At this quality JPEG looks like PNG, and is much quicker."""
        with drawing(self.placed, self.frame, self.marks, DPI) as ax:
            image = rasterize(ax)
        buffer = io.BytesIO()
        image.save(buffer, "jpeg", quality=92, subsampling=0)
        return "data:image/jpeg;base64," + b64encode(buffer.getvalue()).decode()

    def _tooltips(self) -> list[str]:
        truth = self.placed.truth
        texts = []
        for node, label in enumerate(self.frame.labels.tolist()):
            parts = [self.placed.names[node], "no owner" if label < 0 else f"in {letter(label)}"]
            if truth is not None and truth.labels[node] >= 0:
                parts.append(f"true group: {truth.names[truth.labels[node]]}")
            texts.append(" · ".join(parts))
        return texts

    def _legend(self) -> str:
        def line(kind: str, entries: list[str]) -> str:
            return f'<p class="{kind}">{"".join(f"<span>{entry}</span>" for entry in entries)}</p>'

        groups = [markup.swatch(label) + escape(text) for label, text in self.groups()]
        lines = [line("legend", ["Nodes", *groups])]
        if rings := self.true_groups():
            entries = [markup.swatch(label, "ring") + escape(text) for label, text in rings]
            lines.append(line("legend", ["True groups", *entries]))
        return "".join([*lines, line("legend note", self.key())])

    def _members(self) -> str:
        labels = self.frame.labels
        items = []
        for label in np.unique(labels[labels >= 0]).tolist():
            names = [self.placed.names[node] for node in np.flatnonzero(labels == label)]
            items.append(f"<dt>{markup.competitor(label)}</dt><dd>{escape(', '.join(names))}</dd>")
        return f"<dl>{''.join(items)}</dl>"


def _fractions(x: float, y: float) -> dict[str, float]:
    """Return a place as fractions of the picture, from its top left corner."""
    return {"x": round(x / WIDTH, 4), "y": round(1 - y / HEIGHT, 4)}


def from_fractions(fractions: Sequence[float]) -> np.ndarray:
    """Return in inches a place that the browser has reported."""
    x, y = fractions
    return np.array([x * WIDTH, (1 - y) * HEIGHT])


def rule_names(model: Any) -> list[str]:
    """Return the name of each competitor's agent class, if they are not all the same."""
    racing = len(set(model.agent_classes)) > 1
    return [agent.__name__ for agent in model.agent_classes] if racing else []
