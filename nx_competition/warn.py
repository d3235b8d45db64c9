"""Warnings that point at the user's own line."""

import sys
import warnings


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the first caller outside this package and NetworkX's dispatch."""
    frame, level = sys._getframe(), 1
    ours = "nx_competition", "networkx"
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(ours):
        frame = frame.f_back
        level += 1
    warnings.warn(message, category, stacklevel=level)
