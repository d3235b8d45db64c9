"""The check on a parameter that counts something."""

from numbers import Integral
from typing import Any


def check_integer(name: str, value: Any, least: int, most: int | None = None) -> int:
    """Return `value` as an int, or say why it is not a count from `least` up."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name}={value!r} must be a whole number, {least} or more.")
    if most is not None and int(value) > most:
        raise ValueError(f"{name}={value:,} is past the limit of {most:,}. Ask for fewer.")
    return int(value)
