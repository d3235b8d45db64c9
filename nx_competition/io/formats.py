"""Tell the format of a graph file, and refuse by name those that are not read."""

import re

from .source import Source

_FLAGS = re.IGNORECASE | re.MULTILINE
_XML = r"\A\s*+<(?s:.*?)(?<=<)(\w+:)?"
_SIGNATURES = {
    "mtx": r"\A\s*+%+MatrixMarket",
    "gexf": rf"{_XML}gexf\b",
    "graphml": rf"{_XML}graphml\b",
    "pajek": r"^[ \t]*+\*(vertices|edges|arcs|links)([ \t]+\d|[ \t]*+$)",
    "gml": r"(^[ \t]*+|\"[ \t]+)graph\s*+\[(?![^\[\]]*=)",
    "networkx": r"[ \t,;|]\{('\w.*)?\}[ \t]*$",
}
_SUFFIXES = {".gml": "gml", ".graphml": "graphml", ".gexf": "gexf", ".paj": "pajek", ".mtx": "mtx"}

_UNREAD_SIGNATURES = {
    "DOT": r"^[ \t]*+(strict +)?(di)?graph\b[^\n{]{0,80}+\s*+\{\s*+[^'}]",
    "JSON": r"\A\s*+(\[\s*+)?(\{\s*+\"|\[\s*+[\"\d])",
    "XML or HTML other than GraphML and GEXF": r"\A\s*+<([?!]|html\b)",
    "DIMACS": r"^p +(edge|col|sp|max|min|tw) +\d+ +\d+",
    "UCINET's DL": r"\A\s*+dl\b[\s,]++n[rc]? *=",
    "GDF": r"\Anodedef>",
    "LEDA": r"^LEDA\.GRAPH",
    "Tulip": r"\A\(tlp\b",
    "VNA": r"^\*(node|tie) data",
    "NetworkX's adjacency list": r"\A#.*\n# GMT .*\n# ",
}
_UNREAD_SUFFIXES = {
    **{".metis": "METIS", ".adjlist": "An adjacency list", ".lgl": "LGL", ".tgf": "TGF"},
    **{".sif": "SIF", ".g6": "graph6", ".s6": "sparse6", ".gt": "graph-tool's binary format"},
    **{".json": "JSON", ".dot": "DOT", ".gv": "DOT", ".gephi": "A Gephi project", ".zip": "Zip"},
    **{".xls": "Excel's old .xls", ".ods": "OpenDocument", ".parquet": "Parquet", ".mat": "MATLAB"},
}


def find_format(source: Source) -> str | None:
    """Name the format from the start of the file, then from its extension. None is a table."""
    if source.is_workbook:
        return None
    # The signatures are ASCII, so this much of any encoding will do.
    start = source.data[:50_000].replace(b"\0", b"").decode("ascii", "ignore")
    start = start.replace("\r\n", "\n").replace("\r", "\n")
    unread = _UNREAD_SUFFIXES.get(source.suffix)
    for name, signature in _SIGNATURES.items():
        if not unread and re.search(signature, start, _FLAGS):
            return name
    signed = (name for name, sign in _UNREAD_SIGNATURES.items() if re.search(sign, start, _FLAGS))
    if source.suffix in _SUFFIXES:
        return _SUFFIXES[source.suffix]
    if unread := unread or next(signed, None) or ("METIS" if _is_metis(source, start) else None):
        raise source.error(
            f"{unread} is not a format that is read. Save the graph as CSV, xlsx, GraphML or GEXF. "
            "If it has one edge in each row, use --format edges."
        )
    return None


def _is_metis(source: Source, start: str) -> bool:
    """Say whether the counts of nodes and edges are followed by a line for each node."""
    counts = r"(?:%.*\n)* *(\d{1,12})[ \t]+(\d{1,12})(?:[ \t]+([01]{1,3})(?:[ \t]+\d+)?)?[ \t]*\n"
    header = re.match(counts, start)
    if header is None or source.text.count("\n") > int(header[1]) + start.count("%") + 10:
        return False
    nodes, edges = int(header[1]), int(header[2])
    lines = [line for line in source.text.splitlines() if not line.startswith("%")][1:]
    if len(lines) < nodes or any(map(str.strip, lines[nodes:])):
        return False
    lengths = [len(line.split()) for line in lines[:nodes]]
    per_edge = 4 if (header[3] or "").endswith("1") else 2
    per_node, rest = divmod(sum(lengths) - per_edge * edges, max(nodes, 1))
    has_node_weights = "1" in (header[3] or "")[:-1]
    return nodes > 2 and not rest and per_node >= 0 and bool(per_node) == has_node_weights
