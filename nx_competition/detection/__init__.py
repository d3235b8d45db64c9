"""From the user's graph and options, through the search, to a `Result`."""

from .detect import detect, from_territories
from .plan import Plan
from .result import NoStructureWarning, Result

__all__ = ["NoStructureWarning", "Plan", "Result", "detect", "from_territories"]
