"""From territories to communities: contest, merge, settle and refit."""

from .detect import detect, from_territories
from .result import NoStructureWarning, Result
from .run import Plan

__all__ = ["NoStructureWarning", "Plan", "Result", "detect", "from_territories"]
