"""Communities through the snapshots of a changing graph."""

from .history import Event, History
from .track import track

__all__ = ["Event", "History", "track"]
