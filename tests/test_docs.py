"""The code in the manual and in the docstrings runs, and the manual's links lead somewhere."""

import doctest
import re
from pathlib import Path

import networkx as nx
import pytest

from nx_competition import community

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize("page", ["README.md", "docs/guide.md", "docs/method.md"])
def test_the_code_of_a_page_runs(page, monkeypatch):
    for name in "edge_domination_communities", "particle_competition_communities":
        monkeypatch.setattr(nx.community, name, None, raising=False)  # to undo the guide's patch
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})


def test_the_examples_in_the_main_docstrings_are_right():
    failed, tried = doctest.testmod(community)
    assert tried
    assert not failed


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name
)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
