"""Servers, a stand-in for the host of Solara's scripts, and tabs in headless Chromium."""

import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlencode

import pytest
from optional import is_required

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
SCRIPTS = Path(sys.prefix, "share", "solara", "cdn")  # where the offline extra puts them
PATIENCE = 240_000  # milliseconds; a first use compiles, perhaps on a busy machine
PREAMBLE = """
import signal, sys, networkx as nx
from nx_competition.app import serve
from nx_competition.models import *
signal.signal(signal.SIGINT, signal.default_int_handler)
"""


@pytest.fixture(scope="session")
def script_host():
    """Serve Solara's scripts on loopback. Its `requests` are the paths that were asked for."""
    if not (CHROMIUM and find_spec("playwright") and find_spec("solara") and SCRIPTS.exists()):
        reason = "needs Chromium on the PATH, Playwright and the offline extra"
        if is_required("browser"):
            pytest.fail(reason)
        pytest.skip(reason)

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=SCRIPTS)

        def log_message(self, *_):
            host.requests.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as host:
        host.requests = []
        host.environment = os.environ | {
            "SOLARA_ASSETS_CDN": f"http://127.0.0.1:{host.server_port}/",
            "NO_PROXY": "127.0.0.1",
        }
        threading.Thread(target=host.serve_forever, daemon=True).start()
        yield host
        host.shutdown()


@pytest.fixture(scope="session")
def serving(script_host):
    @contextmanager
    def serving(code, **variables):
        """Run `code`, and yield its process, with the `address` that it printed.

        Afterwards, Ctrl-C must end it without a complaint.
        """
        with subprocess.Popen(
            [sys.executable, "-c", PREAMBLE + code],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=script_host.environment | variables,
        ) as server:
            try:
                server.address = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
                yield server
                server.send_signal(signal.SIGINT)
                assert "Traceback" not in server.communicate(timeout=PATIENCE / 1000)[0]
                assert server.returncode == 0
            finally:
                server.kill()

    return serving


@pytest.fixture(scope="package")
def address(serving):
    """The address of the page with its built-in graphs."""
    with serving("serve(port=0)") as server:
        yield server.address


@pytest.fixture(scope="package")
def browser(script_host):
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


class Tab:
    """A browser tab that notes script errors, missing files and requests to any other address."""

    def __init__(self, context, address, query):
        from playwright.sync_api import expect

        self.expect = expect
        self.faults = []
        self.page = page = context.new_page()
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", self.faults.append)
        page.on("response", lambda r: r.status < 400 or self.faults.append(r.url))
        local = (address, "data:", "blob:")
        page.on("request", lambda r: r.url.startswith(local) or self.faults.append(r.url))
        page.goto(f"{address}/?{urlencode(query)}")
        self.image = page.locator(".picture img").first

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def click(self, name):
        self.button(name).click()

    def control(self, label):
        return self.page.get_by_label(label, exact=True)

    def has(self, selector, text):
        self.expect(self.page.locator(selector).first).to_contain_text(text)

    def shows(self, clock):
        """Wait until every request has been answered with this step on show. Return its picture."""
        self.expect(self.page.locator("[aria-busy=false] .clock")).to_have_text(clock)
        self.expect(self.image).to_be_visible()
        self.expect(self.image).not_to_have_js_property("naturalWidth", 0)
        return self.image.get_attribute("src")


@pytest.fixture
def open_tab(browser):
    tabs = []

    def open_tab(address, size=(1366, 768), color_scheme="light", **query):
        viewport = {"width": size[0], "height": size[1]}
        context = browser.new_context(viewport=viewport, color_scheme=color_scheme)
        tabs.append(Tab(context, address, query))
        return tabs[-1]

    yield open_tab
    faults = [fault for tab in tabs for fault in tab.faults]
    for tab in tabs:
        tab.page.context.close()
    assert faults == []
