"""`serve`: what it refuses, whom it answers, and how it runs in a notebook."""

import re
import socket
import subprocess
import sys
from http.client import HTTPConnection

import networkx as nx
import pytest

from nx_competition.app import serve, server
from nx_competition.models import Edge, Particle

WEBSOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "MDEyMzQ1Njc4OWFiY2RlZg==",
}


def status(address, path, headers):
    connection = HTTPConnection(address.removeprefix("http://"))
    connection.request("GET", path, headers=headers)
    answer = connection.getresponse().status
    connection.close()
    return answer


@pytest.fixture
def taken_port(monkeypatch):
    """A port in use, on which no call can start a server."""
    monkeypatch.setattr(server, "find_spec", lambda name: True)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({}, ValueError, "--port"),
        ({"graph": nx.path_graph(5001)}, ValueError, "at most 5,000.*detect"),
        ({"graph": nx.empty_graph(3)}, ValueError, "no edges"),
        ({"graph": nx.Graph([(0, 1, {"weight": -2})])}, ValueError, "-2.*Remove the negative"),
        ({"graph": nx.path_graph(3), "truth": "club"}, ValueError, "no node attribute"),
        ({"truth": "club"}, ValueError, "Pass that graph too"),
        ({"agent": int}, TypeError, "subclass of Particle, Edge or EdgeParticle"),
        ({"agent": [Particle, Edge]}, TypeError, "subclass of Particle"),
        ({"agent": [Edge, type("Mine", (Edge,), {})]}, ValueError, "one kind of Edge"),
    ],
)
def test_bad_input_is_refused_before_a_server_starts(taken_port, options, error, message):
    with pytest.raises(error, match=message):
        serve(**options, port=taken_port)


def test_the_manuals_own_rule_is_accepted(taken_port, pytestconfig):
    manual = (pytestconfig.rootpath / "docs" / "page.md").read_text("utf-8")
    code = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
    with pytest.raises(ValueError, match="Cannot listen"):  # which comes after all other checks
        exec(code.replace("agent=", f"port={taken_port}, agent="), {})


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(server, "find_spec", lambda name: None)
    with pytest.raises(ImportError, match=r"\.\[viz\]"):
        serve()


def test_telemetry_is_off_even_if_solara_was_imported_first(script_host):
    code = (
        "import mesa.visualization, solara.server.settings, nx_competition.app.server\n"
        "nx_competition.app.server._server()\n"
        "print(solara.server.settings.telemetry.mixpanel_enable)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_a_request_under_another_host_name_is_refused(address):
    assert status(address, "/", {}) == 200
    assert status(address, "/", {"Host": "other.test"}) == 400


def test_only_the_pages_own_origin_may_open_a_websocket(address):
    path = "/jupyter/api/kernels/test/channels?session_id=test"
    assert status(address, path, WEBSOCKET | {"Origin": address}) == 101
    assert status(address, path, WEBSOCKET) == 403
    for origin in "http://other.test", "http://127.0.0.1:1", f"{address}.other.test", "null":
        assert status(address, path, WEBSOCKET | {"Origin": origin}) == 403


def test_in_a_notebook_it_returns_at_once_and_a_second_call_takes_over(open_tab, script_host):
    from jupyter_client.manager import run_kernel

    with run_kernel(env=script_host.environment) as kernel:

        def run_cell(code):
            outputs = []
            reply = kernel.execute_interactive(code, output_hook=outputs.append)
            assert reply["content"]["status"] == "ok", reply["content"]
            return "".join(output["content"].get("text", "") for output in outputs)

        run_cell("from nx_competition.app import serve; from nx_competition.models import Particle")
        printed = run_cell("class First(Particle): pass\nserve(agent=First, port=0)")
        address, port = re.search(r"(http://127\.0\.0\.1:(\d+))", printed).groups()
        tab = open_tab(address, step=2)
        tab.shows("Step 2")
        tab.has("[data-name=rule]", "First")

        run_cell(f"class Second(Particle): pass\nserve(agent=Second, port={port})")
        open_tab(address).has("[data-name=rule]", "Second")
        assert run_cell("print(6 * 7)") == "42\n"
