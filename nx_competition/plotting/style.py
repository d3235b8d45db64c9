"""Colours and text, shared by the plots, the page and the files for Gephi."""

from colorsys import hls_to_rgb

import numpy as np

UNOWNED = (0.78, 0.78, 0.78)

# Six of Okabe and Ito's colours, then six of Paul Tol's. Grey is kept for what nobody owns.
_SAFE = "0072B2 E69F00 009E73 CC79A7 56B4E9 D55E00 DDCC77 332288 882255 999933 44AA99 663300"
_GOLDEN_TURN = (3 - 5**0.5) / 2


def community_colors(count: int) -> np.ndarray:
    """Return a (count, 3) array of RGB colours from 0 to 1. Colour i does not depend on `count`.

    The first twelve come from colour-blind-safe palettes. The rest only differ from each other.
    """
    colors = [tuple(byte / 255 for byte in bytes.fromhex(code)) for code in _SAFE.split()[:count]]
    for i in range(len(colors), count):
        colors.append(hls_to_rgb(i * _GOLDEN_TURN % 1, (0.72, 0.38, 0.56)[i % 3], 0.6))
    return np.array(colors).reshape(count, 3)


def label_colors(labels: np.ndarray) -> np.ndarray:
    """Return the colour of each label, with grey for -1."""
    return np.vstack([community_colors(int(labels.max(initial=-1)) + 1), UNOWNED])[labels]


def ink_on(color: np.ndarray) -> str:
    """Return black or white, whichever is easier to read on an RGB colour."""
    return "black" if color @ [0.3, 0.6, 0.1] > 0.55 else "white"


def plain(text: object) -> str:
    """Return `text` in a form that Matplotlib prints as typed, and never parses as mathematics."""
    return "".join(c if c.isprintable() else " " for c in str(text)).replace("$", r"\$")
