"""A page on which to watch communities form. `serve` and `components` need the ``viz`` extra."""

from .server import serve

__all__ = ["serve"]
