"""Read values from the query of the page's address, and describe the controls that set them."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

T = TypeVar("T")


class Form:
    """Each value that is read adds its control, so the page shows just the controls in use.

    Attributes
    ----------
    query : dict
        The query, less the values that were refused.
    controls : list of dict
        For the browser: each control's name, label, kind, options and default.
    texts : dict
        What each control shows, by its label.
    problems : list of str
        Why values were refused.
    """

    def __init__(self, query: Mapping[str, Any]) -> None:
        self.query = {name: str(value) for name, value in query.items()}
        self.controls: list[dict[str, Any]] = []
        self.texts: dict[str, str] = {}
        self.problems: list[str] = []

    def choice(
        self, name: str, label: str, options: Mapping[T, str], default: T, kind: str = "select"
    ) -> T:
        """Read one of `options`, which map values to what the viewer sees."""
        by_key = {_key(value): value for value in options}
        if name in self.query and self.query[name] not in by_key:
            self._refuse(name, _key(default))
        value = by_key[self.query.get(name, _key(default))]
        self.texts[label] = options[value]
        self.controls.append(
            {
                "name": name,
                "label": label,
                "kind": kind,
                "keys": list(by_key),
                "texts": list(options.values()),
                "default": _key(default),
            }
        )
        return value

    def slider(
        self,
        name: str,
        label: str,
        values: Iterable[Any],
        default: Any,
        words: Mapping[Any, str] | None = None,
    ) -> Any:
        """Read one of `values`. `words` are shown in place of the special ones."""
        words = words or {}
        options = {value: words.get(value) or f"{value:,g}" for value in values}
        return self.choice(name, label, options, default, "slider")

    def number(self, name: str, label: str, most: int) -> int:
        """Read a whole number from 0 to `most`, which is typed in."""
        value = self.count(name, most)
        self.texts[label] = str(value)
        self.controls.append({"name": name, "label": label, "kind": "number"})
        return value

    def count(self, name: str, most: int) -> int:
        """Read a whole number from 0 to `most`, which has no control among the settings."""
        text = self.query.get(name, "0")
        if text.isdecimal() and len(text) <= len(str(most)) and int(text) <= most:
            return int(text)
        self._refuse(name, "0")
        return 0

    def _refuse(self, name: str, default: str) -> None:
        refused = self.query.pop(name)
        self.problems.append(f"This page has no {name}={refused}, so it shows {name}={default}.")


def _key(value: Any) -> str:
    if value is None:
        return "auto"
    return value if isinstance(value, str) else f"{value:g}"
