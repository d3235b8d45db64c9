"""Matplotlib pictures of communities and of the competitions that found them."""

from .alluvial import draw_history
from .communities import draw, draw_unfoldings
from .domination import draw_domination

__all__ = ["draw", "draw_domination", "draw_history", "draw_unfoldings"]
