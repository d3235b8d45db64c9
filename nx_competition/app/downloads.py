"""Files to take away: a picture with its names and legend, a table of members, an animation."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from PIL import Image

from ..io.writers import as_csv
from ..plotting.style import plain
from .frames import Frame
from .graphs import HEIGHT, WIDTH
from .markup import color, letter
from .panel import Panel
from .picture import INK, drawing, rasterize
from .settings import Setup

MOST_FRAMES = 40  # of a run's animation
LEGEND_COLUMNS = 4
LINE = 0.26  # inches for a line of the legend


def picture_file(panel: Panel, kind: str) -> bytes:
    """Return a "png" or an "svg" file. In the latter, names stay text."""
    buffer = io.BytesIO()
    panel = replace(panel, subject=None, marked=())  # The explanation does not go with it.
    with _annotated(panel, 200) as ax, matplotlib.rc_context({"svg.fonttype": "none"}):
        ax.figure.figure.savefig(buffer, format=kind)
    return buffer.getvalue()


def members_file(panel: Panel) -> bytes:
    """Return a CSV file of each node's group, with the mark by which Excel recognises UTF-8."""
    groups = [letter(label) if label >= 0 else "" for label in panel.frame.labels.tolist()]
    return as_csv({"node": panel.placed.names, "community": groups}).encode("utf-8-sig")


def animation_file(panels: Iterable[Panel], milliseconds: int) -> bytes:
    """Return a GIF file that shows each panel for so long, and rests on the last."""
    images = []
    for panel in panels:
        with _annotated(panel, 90) as ax:
            images.append(rasterize(ax))
    size = max(image.size for image in images)  # A legend may have more lines than another.
    pages = [Image.new("RGB", size, "white") for _ in images]
    for page, image in zip(pages, images, strict=True):
        page.paste(image)
    durations = [milliseconds] * (len(pages) - 1) + [3000]
    buffer = io.BytesIO()
    pages[0].save(buffer, "gif", save_all=True, append_images=pages[1:], duration=durations, loop=0)
    return buffer.getvalue()


def frames_up_to(setup: Setup, last: int) -> Iterator[Frame]:
    """Play a run again, and yield every step at first, and then ever fewer."""
    steps = np.geomspace(1, last + 1, MOST_FRAMES).round().astype(int) - 1
    model = setup.build()
    for step in range(last + 1) if last < MOST_FRAMES else np.unique(steps):
        while model.t < step:
            model.step()
        yield Frame.of_model(setup.placed, model)


@contextmanager
def _annotated(panel: Panel, dpi: int) -> Iterator[Axes]:
    """Draw what the browser sets around a picture: its title, names, legend and key."""
    entries = [(_marker(label, color(label)), text) for label, text in panel.groups()]
    entries += [(_marker(label, "white"), f"true: {text}") for label, text in panel.true_groups()]
    below = LINE * (-(-len(entries) // LEGEND_COLUMNS) + 1.5)
    with drawing(panel.placed, panel.frame, panel.marks, dpi, above=0.4, below=below) as ax:
        centred = {"color": INK, "ha": "center", "va": "center_baseline"}
        ax.text(WIDTH / 2, HEIGHT + 0.1, plain(panel.title), centred, size=14)
        for name in panel.names():
            # An outline turns text into paths, so it is a second copy under the text itself.
            for effects in [withStroke(linewidth=2.5, foreground="white")], []:
                style = {"size": 9.5, "weight": "bold", "path_effects": effects, "zorder": 5.5}
                ax.text(name.x, name.y, plain(name.text), centred | style)
        ax.legend(
            [marker for marker, _ in entries],
            [plain(text) for _, text in entries],
            loc="upper center",
            bbox_to_anchor=(WIDTH / 2, 0.1),
            bbox_transform=ax.transData,
            ncols=LEGEND_COLUMNS,
            frameon=False,
            fontsize=11,
            handletextpad=0,
        )
        ax.text(WIDTH / 2, LINE * 0.7 - below, "  ·  ".join(panel.key()), centred, size=9)
        yield ax


def _marker(label: int, face: str) -> Line2D:
    return Line2D([], [], ls="", marker="o", ms=10, mew=2, mec=color(label), mfc=face)
