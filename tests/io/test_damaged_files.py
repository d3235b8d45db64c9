"""Whatever is done to a file, the outcome is a graph or a table, or one line on the cause."""

import io
import re

import networkx as nx
import pandas as pd
import pytest
import scipy.io
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nx_competition import read_graph
from nx_competition.io import FileError, read_table

G = nx.Graph([("a", "b", {"weight": 1.5}), ("b", "c", {"weight": 2}), ("c", "d", {"weight": 3})])
WRITERS = {
    "csv": lambda G, file: nx.to_pandas_edgelist(G).to_csv(file, index=False),
    "matrix": lambda G, file: nx.to_pandas_adjacency(G).to_csv(file),
    "xlsx": lambda G, file: nx.to_pandas_edgelist(G).to_excel(file, engine="openpyxl"),
    "mtx": lambda G, file: scipy.io.mmwrite(file, nx.to_scipy_sparse_array(G)),
    "txt": nx.write_weighted_edgelist,
    "edgelist": nx.write_edgelist,
    "gml": nx.write_gml,
    "graphml": nx.write_graphml,
    "gexf": nx.write_gexf,
    "net": nx.write_pajek,
}
PIECES = [bytes([byte]) for byte in b'"\n ,;\t#%[]{}01-.\0\xff']
PIECES += [b"", b"NA", b"1e999", b"9" * 30, b"*Matrix\n", b"weight", "²".encode()]
DAMAGE = st.lists(st.tuples(st.integers(0, 10**6), st.sampled_from(PIECES)), min_size=1, max_size=4)

pytestmark = pytest.mark.filterwarnings("ignore::nx_competition.io.FileWarning")


def damaged(data, damage):
    tokens = re.findall(rb"\w+|.", data, re.DOTALL)
    for place, piece in damage:
        tokens[place % len(tokens)] = piece
    return b"".join(tokens)


def outcome(read, path):
    try:
        return read(path)
    except FileError as error:
        return str(error).splitlines()


@pytest.mark.parametrize("suffix", WRITERS)
@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(damage=DAMAGE)
def test_graphs(save, suffix, damage):
    WRITERS[suffix](G, file := io.BytesIO())
    graph = outcome(read_graph, save(damaged(file.getvalue(), damage), f"g.{suffix}"))
    if isinstance(graph, list):
        assert len(graph) == 1
    else:
        assert len(set(graph.nodes)) == len(graph.to_networkx()) == len(graph)


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(DAMAGE)
def test_tables(save, damage):
    frame = pd.DataFrame({"name": list("abcdef"), "x": [1.5, 2, 7] * 2, "kind": ["p", "q"] * 3})
    table = outcome(read_table, save(damaged(frame.to_csv(index=False).encode(), damage)))
    if isinstance(table, list):
        assert len(table) == 1
    else:
        assert table.values.shape == (len(table.names), len(table.columns))
        assert (abs(table.values) < float("inf")).all()
