"""Communities through the snapshots of a changing graph."""

from .history import Event, History
from .tracker import track

__all__ = ["Event", "History", "track"]
