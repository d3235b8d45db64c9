"""Time the page from a click on Step until the browser has painted the new picture.

Needs the dev extra and Chromium on the PATH. Exits with 1 if a median misses its target.

    python benchmarks/page.py
"""

import re
import shutil
import subprocess
import sys
from statistics import median

from playwright.sync_api import sync_playwright

from nx_competition.app.offer import MODELS

TARGETS = {1_000: 0.3, 10_000: 1.0}  # edges: seconds
CLICKS, WARM_UP = 12, 3
SERVER = """
import networkx as nx
from nx_competition.app import serve
size = {edges} // 20  # 4 groups, of mean degree 10
serve(nx.planted_partition_graph(4, size, 8 / (size - 1), 2 / (3 * size), seed=0), port=0)
"""
CLICK = """async (step) => {
    const image = () => document.querySelector(".picture img");
    const frame = () => new Promise(requestAnimationFrame);
    const begun = performance.now();
    [...document.querySelectorAll("button")].find((b) => b.innerText.trim() == "Step").click();
    while (!image().alt.endsWith(`step ${step}`)) await frame();
    await image().decode();
    await frame();
    return (performance.now() - begun) / 1000;
}"""


def click_times(browser, address, model):
    page = browser.new_page(viewport={"width": 1920, "height": 1080})
    page.set_default_timeout(120_000)
    page.goto(f"{address}/?model={model}")
    page.wait_for_selector(".picture img")
    times = [page.evaluate(CLICK, step + 1) for step in range(WARM_UP + CLICKS)]
    page.close()
    return times[WARM_UP:]


def main():
    met = []
    print(f"{'edges':>7}  {'model':<16}{'median':>8}{'worst':>8}{'target':>8}")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for edges, target in TARGETS.items():
            command = [sys.executable, "-c", SERVER.format(edges=edges)]
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
                try:
                    address = re.search(r"http://\S+", server.stdout.readline())[0]
                    for model in MODELS:
                        times = click_times(browser, address, model)
                        met.append(median(times) < target)
                        print(
                            f"{edges:>7,}  {model:<16}{median(times):>8.2f}{max(times):>8.2f}"
                            f"{target:>8.2f}{'' if met[-1] else '  slow'}",
                            flush=True,
                        )
                finally:
                    server.kill()
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
