import re

import pytest
from workflow_runs import ROOT

import gibbs

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("config/**/*.md")])


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_map_of_sources_names_real_tests():
    named = re.findall(r"`(\S+\.py)(?:::(\w+))?` \|", (ROOT / "docs/sources.md").read_text())
    assert len(named) > 40
    for file, test in named:
        assert f"def {test or 'test'}" in (ROOT / "tests" / file).read_text(), test


def test_the_reference_covers_every_public_name():
    reference = (ROOT / "docs/python.md").read_text()
    for name in gibbs.__all__:
        assert getattr(gibbs, name) is not None
        assert f"`{name}`" in reference
