"""Checks on parameters, shared by the simulations and the Mesa models."""

import os
from numbers import Real
from typing import Any


def fraction(name: str, value: Any) -> float:
    """Return `value` as a float, or say why it is not one from 0 to 1."""
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise ValueError(f"{name}={value!r} must be a number from 0 to 1.")
    return float(value)


def positive(name: str, value: Any) -> float:
    """Return `value` as a float, or say why it is not one above 0."""
    if not isinstance(value, Real) or not float(value) > 0:
        raise ValueError(f"{name}={value!r} must be a number above 0.")
    return float(value)


def check_memory(needed: int, name: str, count: int) -> None:
    """Refuse a state of `needed` bytes, for `count` competitors, that memory cannot hold."""
    if not hasattr(os, "sysconf"):  # Windows promises no memory that it lacks, so NumPy refuses.
        return
    available = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    if needed > available:
        raise MemoryError(
            f"{name}={count:,} on this graph needs {needed / 1e9:,.1f} GB, and this machine "
            f"has {available / 1e9:,.1f} GB: the papers' systems keep a value for every "
            f"competitor everywhere. Lower {name}, or call compete(G) without classes= or "
            "particles=, which needs memory only in proportion to the edges."
        )
