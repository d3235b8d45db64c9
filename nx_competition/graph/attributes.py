"""The check that the attribute named as the weight exists."""

from collections.abc import Hashable, Iterable

from ..warn import warn


def check_missing_weight(weight: Hashable, names: Iterable[Hashable]) -> None:
    """Handle a `weight` that no edge has. `names` are the attributes that the edges do have."""
    names = sorted(set(names), key=str)
    if weight != "weight":
        listed = ", ".join(map(repr, names[:10])) or "no attributes"
        raise ValueError(
            f"weight={weight!r} names no edge attribute: the edges have {listed}. Name one, or "
            "pass weight=None to treat all edges alike."
        )
    for name in names:
        if isinstance(name, str) and name.strip().lower() in ("weight", "weights"):
            warn(
                f"The edges have {name!r} but no 'weight', so they are all treated alike. Pass "
                f"weight={name!r} to use it, or weight=None to say that you do not want to."
            )
