"""What the heading of a column or the name of an attribute says. Only whole words count."""

import re
import unicodedata
from collections.abc import Iterable

Column = str | int | None


def _vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


SOURCES = _vocabulary("source from src sender origin ego citing quelle von origen")
TARGETS = _vocabulary(
    "target to dst dest destination tgt recipient receiver alter cited ziel nach destino cible"
)
NODES = _vocabulary("node vertex id name u v i j head tail start end")
TIMES = _vocabulary("time timestamp date datetime year t ts")
WEIGHTS = _vocabulary("weight weights gewicht poids peso")
# These name a weight as the last word of a heading, as in combined_score.
_STRENGTHS = _vocabulary("strength count frequency freq score similarity correlation corr rating")
# These name a weight only on their own: p_value is none.
_AMOUNTS = _vocabulary("w wt n value r rho cor pearson spearman")
_NO_STRENGTH = TIMES | SOURCES | TARGETS | _vocabulary("p q e distance error rank id type")
# Either of these beside another heading says that both columns hold one kind of thing.
_RELATIONS = _vocabulary(
    "friend follower followee followed following neighbor neighbour parent child caller callee "
    "manager partner contact whom winner loser rater trustor trustee first second left right "
    "row col column"
)


def key(heading: str) -> str:
    """Return a heading without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", heading).casefold())


def words(heading: str) -> list[str]:
    """Return the words and numbers of a heading such as ``edgeWeight (kg)``, in lower case."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).casefold())


def is_edge_header(cells: list[str], named: Iterable[Column] = ()) -> bool:
    """Say whether a row is a header beyond doubt: it has both ends, or the columns `named`."""
    keys = set(map(key, cells))
    wanted = {key(name) for name in named if isinstance(name, str) and not name.isdecimal()}
    if wanted:
        return wanted <= keys
    keys = {re.sub(r"(node)?(id|name)?$", "", k, count=1) for k in keys}
    return bool(keys & SOURCES and keys & TARGETS)


def end_among(headings: list[str], vocabulary: frozenset[str]) -> list[int]:
    """Return the positions of the headings that best name one end: source, then source_id."""
    for extra in "", "id", "nodeid", "node", "name", "nodename":
        wanted = {word + extra for word in vocabulary} | {extra + word for word in vocabulary}
        if found := [i for i, heading in enumerate(headings) if key(heading) in wanted]:
            return found
    described = TIMES | WEIGHTS | _STRENGTHS | {"type"}
    sets = [set(words(heading)) for heading in headings]
    return [i for i, held in enumerate(sets) if held & vocabulary and not held & described]


def weight_among(headings: Iterable[str]) -> list[str]:
    """Return the headings that best name a weight: none, one, or several that do so equally."""
    parts = {heading: words(re.sub(r"[(\[].*", "", heading)) for heading in headings}
    parts = {heading: held for heading, held in parts.items() if not _NO_STRENGTH & set(held)}
    if "g" in parts and "b" in parts:  # Then r is the red of a colour, and no correlation.
        parts.pop("r", None)
    alone = {heading: "".join(held) for heading, held in parts.items()}
    return (
        [heading for heading in parts if alone[heading] in WEIGHTS]
        or [heading for heading in parts if WEIGHTS & set(parts[heading])]
        or [heading for heading in parts if alone[heading] in _STRENGTHS | _AMOUNTS]
        or [heading for heading in parts if _STRENGTHS & set(parts[heading][-1:])]
    )


def are_paired(first: str, second: str) -> bool:
    """Say whether two headings differ only by a counter, as gene1 and gene2 do."""
    a, b = words(first), words(second)
    counters = "".join(a[-1:] + b[-1:])
    return len(a) > 1 and a[:-1] == b[:-1] and counters in ("12", "ab", "01", "xy", "ij")


def name_two_kinds(first: str, second: str) -> bool:
    """Say whether two headings name different kinds of thing, as userId and movieId do."""
    a, b = ({w for w in words(h) if len(w) > 2 and w.isalpha()} - NODES for h in (first, second))
    return bool(a and b) and not (a & b or (a | b) & (SOURCES | TARGETS | _RELATIONS))
