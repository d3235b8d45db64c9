"""Checks on the options of a run."""

from numbers import Integral, Real
from typing import Any


def check_k(k: Any, n: int, labels: int = 0) -> int:
    """Return `k` as an int, if `n` nodes with that many known `labels` can form `k` groups."""
    if isinstance(k, bool) or not isinstance(k, Integral) or not 1 <= int(k) <= n:
        raise ValueError(
            f"k={k!r} is no possible number of communities for {n:,} nodes. Pass a whole number "
            "from 1 to the number of nodes."
        )
    if int(k) < labels:
        raise ValueError(
            f"k={k} is too few for the {labels} different labels in known. Raise k or leave it out."
        )
    return int(k)


def check_choice(name: str, value: Any, choices: tuple[str, ...]) -> None:
    """Refuse a `value` that is none of `choices`."""
    if value not in choices:
        raise ValueError(f"{name}={value!r} is unknown. Use {' or '.join(map(repr, choices))}.")


def check_resolution(resolution: Any) -> float | None:
    """Return `resolution` as a float, or None."""
    if resolution is None:
        return None
    if not isinstance(resolution, Real) or not 0 <= float(resolution) < float("inf"):
        raise ValueError(
            f"resolution={resolution!r} must be a finite number, 0 or more. Higher gives smaller "
            "communities; None fits it to the graph."
        )
    return float(resolution)
