"""Lines such as ``a b {'weight': 2}``, as ``networkx.write_edgelist`` writes them.

NetworkX's own reader cuts a line at #, and cannot read the NumPy numbers that it writes.
"""

import ast
import re
import warnings
from functools import cache

from .elements import from_elements
from .records import Data, Options, Records
from .source import Source

_LINE = re.compile(r"(.+?)([ \t,;|]) *(\{(?:['\"\d].*)?\})")


def read_networkx_edges(source: Source, options: Options) -> Records:
    """Read an edge from each line that ends in a dict."""
    edges = []
    attributes = cache(_attributes)
    with warnings.catch_warnings(action="ignore"):  # Python warns of odd literals.
        for row, line in enumerate(map(str.strip, source.text.split("\n")), 1):
            parts = _LINE.fullmatch(line) if line.endswith("}") else None
            if parts is None and line[:1] in ("", "#"):
                continue
            names = _names(parts[1], source.delimiter or parts[2]) if parts else []
            data = attributes(parts[3]) if parts else None
            if len(names) != 2 or data is None:
                raise source.error(
                    "expected two names and a dict. If names hold spaces, write the graph with "
                    "another delimiter. If this is a table, use --format edges.",
                    row,
                )
            edges.append((names[0], names[1], data))
    return from_elements(source, options, {}, edges, None)


def _names(text: str, delimiter: str) -> list[str]:
    """Split two names, which may be tuples such as (0, 1)."""
    names = text.split(None if delimiter == " " else delimiter)
    if len(names) != 2:
        names = re.findall(rf"\([^()]*\)|[^{re.escape(delimiter)}]+", text)
    return [name.strip() for name in names if name.strip()]


def _attributes(text: str) -> Data | None:
    """Return the items of a dict. A value that is no literal stays text."""
    try:
        tree = ast.parse(re.sub(r"\b(?:np|numpy)\.\w+\(([^()]*)\)", r"\1", text), mode="eval").body
        if not isinstance(tree, ast.Dict):
            return None
        pairs = zip(tree.keys, tree.values, strict=True)
        return {str(_literal(name)): _literal(value) for name, value in pairs if name}
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _literal(node: ast.expr) -> object:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        return ast.unparse(node)
