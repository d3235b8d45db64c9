"""The page, used as a person would use it, in headless Chromium."""

import re
from itertools import groupby

import pytest
from PIL import Image

from nx_competition.app.offer import MODELS

NAMES = ["<img src=x onerror=f()>", "<b>bold</b>", "{{ 1 + 1 }}", "$x^$", "東京", "IPY_MODEL_1"]
# The fourth step of this rule waits for a line on standard input, and the sixth fails.
OWN_RULE = f"""
class Slow(Particle):
    def step(self):
        if self.model.t == 3:
            input()
        if self.model.t == 5:
            self.energy = 1 / 0
        super().step()

serve(nx.complete_graph({NAMES!a}), name="<u>mine</u>.csv", agent=[Particle, Slow], port=0)
"""
IN_SOLARA_VIZ = """
import os, socket, uvicorn
os.environ["SOLARA_TELEMETRY_MIXPANEL_ENABLE"] = "false"
listener = socket.create_server(("127.0.0.1", 0))
print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
try:
    uvicorn.Server(uvicorn.Config("solara.server.starlette:app", log_level="error")).run([listener])
except KeyboardInterrupt:
    pass
"""
# These clicks all happen before the server can have answered one of them.
CLICK_AT_ONCE = """(names) => {
    const buttons = [...document.querySelectorAll("button")];
    for (const name of names) buttons.find((button) => button.innerText === name).click();
    return document.querySelector(".clock").innerText;
}"""
SLIDE_AND_STEP = """(slider) => {
    slider.stepUp();
    slider.dispatchEvent(new Event("input"));
    [...document.querySelectorAll("button")].find((button) => button.innerText === "Step").click();
}"""
NOTE_EVERY_PAINT = """() => {
    window.painted = [];
    const note = () => {
        window.painted.push(document.querySelector(".picture img").alt);
        requestAnimationFrame(note);
    };
    note();
}"""
SMALLEST_TEXT = """(elements) => Math.min(
    ...elements.map((element) => parseFloat(getComputedStyle(element).fontSize))
)"""
# The least contrast of any text, as WCAG defines it. A canvas blends each colour over its ground.
LEAST_CONTRAST = """(page) => {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    const paint = (color) => {
        canvas.fillStyle = color;
        canvas.fillRect(0, 0, 1, 1);
        const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map(
            (byte) => byte <= 10 ? byte / 3294 : ((byte / 255 + 0.055) / 1.055) ** 2.4
        );
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const ground = (element) => {
        if (element !== page) ground(element.parentElement);
        return paint(getComputedStyle(element).backgroundColor);
    };
    const hasText = (element) => [...element.childNodes].some(
        (node) => node.nodeType === Node.TEXT_NODE && node.data.trim()
    );
    const texts = [...page.querySelectorAll(":not(.picture *)")].filter(hasText);
    return Math.min(...texts.map((element) => {
        const ratio = ground(element) / paint(getComputedStyle(element).color);
        return Math.max(ratio, 1 / ratio);
    }));
}"""


@pytest.mark.parametrize("model", MODELS)
def test_step_back_play_change_and_reset(open_tab, address, model):
    tab = open_tab(address, model=model)
    start = tab.shows("Step 0")
    tab.click("Step")
    first = tab.shows("Step 1")
    assert first != start
    tab.expect(tab.page.locator(".charts svg")).to_have_count(4)
    tab.click("Back")
    assert tab.shows("Step 0") == start
    tab.click("Step")
    assert tab.shows("Step 1") == first

    tab.click("Play")
    tab.has(".clock", re.compile(r"Step ([4-9]|\d\d+)"))
    tab.page.locator("[data-name=competitors] input").press("ArrowRight")
    three = tab.shows("Step 0")
    tab.has(".legend", "C:")
    tab.click("Step")
    tab.shows("Step 1")
    tab.click("Reset")
    assert tab.shows("Step 0") == three


def test_no_click_is_lost_and_no_control_moves(open_tab, address):
    tab = open_tab(address, step=7, interval=500)
    tab.shows("Step 7")
    controls = tab.page.locator("header button:visible, .settings input").all()
    places = [control.bounding_box() for control in controls]
    tab.control("Preference λ").evaluate(SLIDE_AND_STEP)
    tab.shows("Step 1")
    tab.has("[data-name=preference] b", "0.65")
    tab.has(".previous", "Last run (Preference λ: 0.6), at step 7")
    tab.page.evaluate(CLICK_AT_ONCE, ["Step", "Step", "Step", "Back", "Step"])
    tab.shows("Step 4")
    tab.has("[data-name=interval] b", "500")
    assert [control.bounding_box() for control in controls] == places


def test_play_paints_every_frame_and_ends_at_the_stop_with_focus_kept(open_tab, address):
    tab = open_tab(address, model="flows", pace=1, interval=0)
    tab.shows("Step 0")
    tab.page.evaluate(NOTE_EVERY_PAINT)
    tab.button("Play").press("Enter")
    tab.has(".stop", "Stop rule met at step")
    stop = int(re.search(r"\d+", tab.page.locator(".stop").inner_text())[0])
    tab.expect(tab.button("Play")).to_be_focused()
    tab.page.keyboard.press("Tab")
    tab.page.keyboard.press("Enter")
    tab.shows(f"Step {stop + 1}")
    painted = [int(text.split()[-1]) for text, _ in groupby(tab.page.evaluate("painted"))]
    assert painted[: stop + 1] == list(range(stop + 1))


@pytest.mark.parametrize("interval", [0, 2000])
def test_pause_back_and_reset_act_on_the_frame_on_show(open_tab, address, interval):
    tab = open_tab(address, pace=1, interval=interval, step=10)
    tab.page.clock.install()
    tab.shows("Step 10")
    for name in "Pause", "Back", "Reset":
        before = tab.page.locator(".clock").inner_text()
        tab.click("Play")
        tab.expect(tab.page.locator(".clock")).not_to_have_text(before)
        step = int(tab.page.evaluate(CLICK_AT_ONCE, [name]).split()[1])
        tab.page.clock.fast_forward(10_000)
        expected = {"Pause": step, "Back": step - 1, "Reset": 0}[name]
        tab.shows(f"Step {expected}")
        tab.expect(tab.button("Play")).to_be_visible()


def test_final_communities_follow_the_run(open_tab, address):
    tab = open_tab(address, model="flows", view="final")
    tab.shows("Step 0")
    tab.has(".summary", "would not be its answer")
    tab.expect(tab.page.locator(".picture")).to_have_count(1)
    tab.control("Classes K").fill("3")  # the fourth position
    tab.click("Play")
    tab.has(".stop", "Stop rule met")
    tab.has(".summary", "merged")
    tab.expect(tab.page.locator(".scores")).to_contain_text(["4 groups", "2 groups"])
    tab.click("Reset")
    tab.shows("Step 0")
    tab.expect(tab.page.locator(".picture")).to_have_count(1)


def test_the_default_method_is_shown_stage_by_stage(open_tab, address):
    tab = open_tab(address, step=3)
    tab.click("Default method")
    tab.has(".clock", "Stage 1 of")
    stages = tab.page.locator(".stages button")
    count = stages.count()
    tab.click("Step")
    tab.shows(f"Stage 2 of {count}")
    stages.nth(count - 2).click()
    tab.click("Play")
    tab.shows(f"Stage {count} of {count}")
    tab.expect(tab.button("Play")).to_be_visible()
    tab.expect(stages.last).to_have_attribute("aria-current", "step")
    tab.click("Watch")
    tab.shows("Step 3")


def test_the_papers_settings_are_on_only_while_they_hold(open_tab, address):
    tab = open_tab(address, seed=5)
    switch = tab.control("Settings as in the paper")
    switch.check()
    tab.has(".paper", "Energy step Δ: 0.5 → 0.07")
    tab.click("Play")
    tab.has(".stop", re.compile("at step 1[.].*all particles landed on one node"))
    tab.control("Energy step Δ").press("ArrowRight")
    tab.has(".paper", "The paper differs. Energy step Δ: 0.07.")
    tab.expect(switch).not_to_be_checked()


def test_the_address_repeats_a_run_and_each_tab_has_its_own(open_tab, address):
    one = open_tab(address)
    one.control("Graph").select_option(label="Girvan-Newman")
    one.control("Edges between groups").press("ArrowRight")
    one.click("New random start")
    one.control("Show true groups").check()
    one.page.evaluate(CLICK_AT_ONCE, ["Step"] * 3)
    picture = one.shows("Step 3")
    one.has(".legends", "True groups")
    query = dict(pair.split("=") for pair in one.page.evaluate("location.search")[1:].split("&"))
    assert (query["mixing"], query["seed"]) == ("0.35", "1")

    other = open_tab(address, **query)
    assert other.shows("Step 3") == picture
    other.click("Reset")
    other.shows("Step 0")
    one.page.reload()
    assert one.shows("Step 3") == picture


def test_nodes_can_be_hovered_and_particles_and_edges_chosen(open_tab, address):
    tab = open_tab(address, step=1)
    tab.has(".why", "A stood on")
    tab.control("What to explain").select_option(label="Particle B")
    tab.has(".why", "B stood on")
    tab.control("Model").select_option("flows")
    tab.click("Step")
    tab.has(".why", "What sets out")
    boxes = [
        tab.page.locator(".name").get_by_text(n, exact=True).bounding_box() for n in ("0", "11")
    ]
    (x0, y0), (x1, y1) = [(b["x"] + b["width"] / 2, b["y"] + b["height"] / 2) for b in boxes]
    tab.page.mouse.click((x0 + x1) / 2, (y0 + y1) / 2)
    tab.has(".why p", "0 \N{EN DASH} 11")
    tab.page.mouse.move(x1, y1)
    tab.has(".tooltip", re.compile("^11 · .* · true group: Mr. Hi$"))


def test_files_are_downloaded(open_tab, address):
    tab = open_tab(address, model="flows", step=2)
    tab.shows("Step 2")

    def download(title):
        tab.page.get_by_text("Download", exact=True).click()
        with tab.page.expect_download() as started:
            tab.click(title)
        return started.value

    table = download("Members (CSV)")
    assert table.suggested_filename == "karate-step-2.csv"
    assert len(table.path().read_text("utf-8").splitlines()) == 35
    with Image.open(download("Animation so far (GIF)").path()) as animation:
        assert animation.n_frames == 3


@pytest.mark.parametrize(
    ("size", "color_scheme"),
    [((360, 640), "light"), ((844, 390), "dark"), ((1024, 768), "light"), ((1280, 720), "dark")],
)
def test_the_page_fits_and_can_be_read(open_tab, address, size, color_scheme):
    tab = open_tab(address, size, color_scheme, model="flows", step=20)
    tab.shows("Step 20")
    for part in tab.image, tab.button("Step"), tab.button("Settings"):
        tab.expect(part).to_be_in_viewport(ratio=0.99)
    page = tab.page.locator(".page")
    assert page.evaluate("(page) => page.scrollWidth") == size[0]
    assert tab.page.locator(".charts span, .why small").evaluate_all(SMALLEST_TEXT) >= 12
    assert ("dark" in page.get_attribute("class")) == (color_scheme == "dark")
    assert page.evaluate(LEAST_CONTRAST) >= 4.5


def test_the_tab_key_goes_through_named_controls_in_reading_order(open_tab, address):
    tab = open_tab(address)
    tab.shows("Step 0")
    buttons = ["Reset", "Back", "Play", "Step", "Watch", "Final communities", "Default method"]
    order = [*map(tab.button, buttons), tab.page.locator(".downloads summary")]
    order += [tab.button("Settings"), *map(tab.control, ["Graph", "Model", "Particles K"])]
    for control in order:
        tab.page.keyboard.press("Tab")
        tab.expect(control).to_be_focused()


def test_a_users_graph_and_rule(open_tab, serving):
    with serving(OWN_RULE) as server:
        tab = open_tab(server.address, pace=1, step=1)
        tab.shows("Step 1")
        tab.has(".settings", "<u>mine</u>.csv")
        tab.has(".legend", "B (Slow)")
        for name in NAMES:
            tab.has(".why", name)
        tab.page.get_by_text("Members", exact=True).click()
        tab.expect(tab.page.locator(".members dd").first).to_be_visible()
        tab.expect(tab.page.locator(".members dd *")).to_have_count(0)

        # The page says that it is busy, and a frame that ends after Pause is not shown.
        tab.click("Play")
        tab.has(".clock", "Step 3")
        tab.expect(tab.page.locator("[aria-busy=true] .busy")).to_contain_text("Working")
        tab.click("Pause")
        print(file=server.stdin, flush=True)
        tab.shows("Step 3")

        tab.click("Play")
        tab.has(".problem", "ZeroDivisionError")
        tab.shows("Step 5")
        tab.control("Rule").select_option("built-in")
        tab.click("Play")
        tab.has(".clock", re.compile(r"Step ([6-9]|\d\d+)"))  # Ctrl-C comes during Play.


def test_the_offline_extra_asks_for_no_script(open_tab, address, script_host):
    script_host.requests.clear()
    open_tab(address).shows("Step 0")
    assert script_host.requests == []


def test_plain_viz_fetches_its_scripts_from_their_host(open_tab, serving, script_host, tmp_path):
    with serving("serve(port=0)", SOLARA_ASSETS_PROXY_CACHE_DIR=str(tmp_path)) as server:
        tab = open_tab(server.address)
        tab.click("Step")
        tab.shows("Step 1")
    assert any("solara-vuetify-app" in path for path in script_host.requests)


def test_the_manuals_solara_viz_app_works(open_tab, serving, tmp_path, pytestconfig):
    manual = (pytestconfig.rootpath / "docs" / "page.md").read_text("utf-8")
    blocks = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    app = tmp_path / "app.py"
    app.write_text(next(block for block in blocks if "SolaraViz(" in block), "utf-8")
    with serving(IN_SOLARA_VIZ, SOLARA_APP=str(app)) as server:
        tab = open_tab(server.address)
        tab.has(".why", "Nothing has moved yet")
        tab.click("Step")
        tab.expect(tab.image).to_have_attribute("alt", re.compile("Step 1$"))
        tab.expect(tab.image).not_to_have_js_property("naturalWidth", 0)
        tab.has(".why", "A stood on")
        tab.has(".charts", "In true group12%")
        tab.image.click(position={"x": 5, "y": 100})
        tab.has(".why", "B stood on")
        tab.click("Reset")
        tab.has(".why", "Nothing has moved yet")
