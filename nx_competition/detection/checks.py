"""Checks on the options of a run."""

from numbers import Integral, Real
from typing import Any

from ..counts import check_integer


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


def check_sizes(min_size: Any, max_size: Any, k: int | None, n: int) -> None:
    """Refuse size limits that `n` nodes, in `k` communities if that is given, cannot meet."""
    least = 1 if min_size is None else check_integer("min_size", min_size, 1)
    most = max(n, least) if max_size is None else check_integer("max_size", max_size, 1)
    if least > most:
        raise ValueError(f"min_size={least} is above max_size={most}. Swap or widen them.")
    if k is not None and not k * least <= n <= k * most:
        raise ValueError(
            f"k={k} communities of {least:,} to {most:,} nodes cannot hold the graph's {n:,} "
            "nodes. Change k, or widen min_size and max_size."
        )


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
