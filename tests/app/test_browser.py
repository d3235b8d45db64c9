"""The page, used as a person would use it, in headless Chromium."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from importlib.util import find_spec
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from nx_competition.app.choices import FLOWS, MODELS

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
if not (CHROMIUM and find_spec("playwright") and find_spec("solara")):
    reason = "needs Chromium on the PATH, Playwright and the offline extra"
    if "browser" in os.environ.get("NXC_REQUIRE", "").split(","):
        pytest.fail(reason)
    pytest.skip(reason, allow_module_level=True)

from playwright.sync_api import expect, sync_playwright  # noqa: E402

NAMES = ["<img src=x onerror=f()>", "<b>bold</b>", "{{ 1 + 1 }}", "$x^$", "東京"]
SERVER = """
import signal, networkx as nx
from nx_competition.app import serve
signal.signal(signal.SIGINT, signal.default_int_handler)
serve({graph}, name="<u>mine</u>.csv", port=0)
"""
expect.set_options(timeout=60_000)


@contextmanager
def serving(graph=None):
    """Yield the page's address. Afterwards, Ctrl-C must end the server without a complaint."""
    command = [sys.executable, "-c", SERVER.format(graph=graph)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, **pipes) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
            server.send_signal(signal.SIGINT)
            assert "Traceback" not in server.communicate(timeout=60)[0]
            assert server.returncode == 0
        finally:
            server.kill()


@pytest.fixture(scope="module")
def address():
    with serving() as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


class Tab:
    def __init__(self, context, address):
        self.page, self.faults = context.new_page(), []
        self.page.on("pageerror", self.faults.append)
        self.page.on("response", lambda r: r.status < 400 or self.faults.append(r.url))
        local = (address, "data:", "blob:")
        self.page.on("request", lambda r: r.url.startswith(local) or self.faults.append(r.url))
        self.page.goto(address, timeout=120_000)
        self.image = self.page.locator("img.widget-image").first
        self.shows_step(0)

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def begin(self, name):
        """Press Step or Play on a new set-up, whose buttons come a moment after its picture."""
        self.shows_step(0)
        self.click(name)
        try:
            at_start = re.compile("at step 0,")
            expect(self.image).not_to_have_attribute("alt", at_start, timeout=20_000)
        except AssertionError:  # the click reached the old buttons
            self.click(name)

    def choose(self, label, option):
        self.page.locator(".v-select", has_text=label).click()
        self.page.get_by_role("option", name=option).click()
        expect(self.page.get_by_role("option", name=option)).to_be_hidden()

    def setting(self, label):
        return self.page.locator(".setting", has_text=label)

    def slide(self, label, key, value):
        self.setting(label).get_by_role("slider").press(key)
        expect(self.setting(label).locator(".value")).to_have_text(value)

    def shows_step(self, step):
        """Wait for the picture of a step, and return it."""
        expect(self.image).to_have_attribute("alt", re.compile(f"at step {step},"))
        expect(self.image).to_be_visible()
        expect(self.image).not_to_have_js_property("naturalWidth", 0)
        return self.image.get_attribute("src")

    def says(self, text):
        expect(self.page.locator(".main")).to_contain_text(text)


@pytest.fixture
def open_tab(browser):
    context, tabs = browser.new_context(viewport={"width": 1366, "height": 768}), []

    def open_tab(address):
        tabs.append(Tab(context, address))
        return tabs[-1]

    yield open_tab
    faults = [fault for tab in tabs for fault in tab.faults]
    context.close()
    assert faults == []


@pytest.mark.parametrize("model", MODELS)
def test_step_back_play_change_and_reset(open_tab, address, model):
    tab = open_tab(address)
    tab.choose("Model", model)
    tab.says("Dark ring" if model == MODELS[0] else "Click any edge")
    start = tab.shows_step(0)
    tab.begin("Step")
    first = tab.shows_step(1)
    assert first != start
    expect(tab.page.locator(".charts svg")).to_have_count(4)
    tab.click("Back")
    assert tab.shows_step(0) == start
    tab.click("Step")
    assert tab.shows_step(1) == first

    tab.click("▶")
    assert tab.shows_step(r"([4-9]|\d\d+)") != first
    tab.slide(", K", "ArrowRight", "3")  # while playing
    three = tab.shows_step(0)
    assert three != start
    tab.begin("Step")
    tab.shows_step(1)
    tab.click("Reset")
    assert tab.shows_step(0) == three


def test_play_ends_at_the_stop_rule_and_the_final_communities_follow(open_tab, address):
    tab = open_tab(address)
    tab.choose("Model", FLOWS)
    tab.says("Click any edge")
    tab.begin("▶")
    tab.says("Stop rule met")
    tab.page.wait_for_timeout(2000)  # a stop also replaces the buttons
    stop = int(tab.page.locator(".clock").inner_text().split()[1])
    tab.click("Step")
    tab.shows_step(stop + max(stop // 10, 1))
    tab.click("Final communities")
    expect(tab.page.locator("img.widget-image")).to_have_count(2, timeout=240_000)
    tab.says(re.compile(r"After merging and settling2 groups.*(97|100)% in their true group"))


def test_why_follows_the_chosen_particle_and_the_clicked_edge(open_tab, address):
    tab = open_tab(address)
    tab.click("Step")
    tab.says("A stood on")
    tab.click("B")
    tab.says("B stood on")
    tab.choose("Model", FLOWS)
    tab.says("Click any edge")
    tab.begin("Step")
    tab.shows_step(1)
    ends = [tab.page.locator(".picture span").get_by_text(n, exact=True) for n in ("0", "11")]
    boxes = [end.bounding_box() for end in ends]
    tab.page.mouse.click(
        sum(box["x"] + box["width"] / 2 for box in boxes) / 2,
        sum(box["y"] + box["height"] / 2 for box in boxes) / 2,
    )
    tab.says("0 \N{EN DASH} 11")


def test_graphs_paces_and_printed_settings_can_be_chosen(open_tab, address):
    tab = open_tab(address)
    tab.choose("Graph", "Girvan-Newman")
    tab.says("nobody 124")
    before = tab.shows_step(0)
    tab.slide("mixing", "ArrowRight", "0.35")
    expect(tab.image).not_to_have_attribute("src", before)
    for pace in "1", "2", "5":
        tab.slide("Steps per frame", "ArrowRight", pace)
    tab.click("Step")
    tab.shows_step(5)
    tab.page.get_by_text("Settings as in the paper").click()
    expect(tab.setting("Memory")).to_contain_text("for ever")
    expect(tab.setting("Energy step")).to_contain_text("0.07")
    tab.shows_step(0)


def test_each_tab_has_its_own_model(open_tab, address):
    one = open_tab(address)
    one.click("Step")
    one.shows_step(1)
    other = open_tab(address)
    other.click("Step")
    other.shows_step(1)
    one.click("Step")
    one.shows_step(2)
    other.shows_step(1)


def test_a_request_under_another_host_name_is_refused(address):
    with pytest.raises(HTTPError, match="400"):
        build_opener(ProxyHandler({})).open(Request(address, headers={"Host": "other.test"}))


def test_a_users_names_stay_text_and_ctrl_c_works_during_play(open_tab):
    with serving(f"nx.complete_graph({NAMES!a})") as address:
        tab = open_tab(address)
        expect(tab.page.locator(".panel")).to_contain_text("<u>mine</u>.csv")
        for name in NAMES:
            expect(tab.page.locator(".picture")).to_contain_text(name[:17])
        tab.click("Step")
        tab.shows_step(1)
        for name in NAMES:
            expect(tab.page.locator(".why")).to_contain_text(name)
        tab.slide("Steps per frame", "ArrowRight", "1")
        tab.click("▶")
        tab.shows_step(r"([3-9]|\d\d+)")
