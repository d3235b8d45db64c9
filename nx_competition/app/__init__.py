"""A page on which to watch communities form. Only `page` and `serve` need the ``viz`` extra."""

from .server import serve

__all__ = ["serve"]
