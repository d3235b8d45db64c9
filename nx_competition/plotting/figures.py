"""New figures. They are the only use of pyplot, so a caller with its own figure never loads it."""

from typing import Any

from matplotlib.axes import Axes


def new_figure(width: float, height: float) -> Any:
    import matplotlib.pyplot as plt

    return plt.figure(figsize=(width, height), layout="constrained")


def new_axes(width: float = 9, height: float = 6) -> Axes:
    return new_figure(width, height).add_subplot()
