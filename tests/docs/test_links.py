"""Links lead to files and headings that exist, and so do the paths that the pages name."""

import re

import pytest
from manual import FENCE, PAGES, ROOT, read

LINK = re.compile(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)")
SOURCE = re.compile(r"(?<![\w/.])(?:\w+/)+\w+\.(?:py|sh|conf)\b")


def prose(page):
    return FENCE.sub("", read(page))


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_have_targets(page):
    def exists(name, anchor):
        target = (ROOT / page).parent / name if name else ROOT / page
        return target.exists() and (not anchor or anchor in anchors(target))

    assert ["#".join(link) for link in LINK.findall(prose(page)) if not exists(*link)] == []


@pytest.mark.parametrize("page", PAGES)
def test_named_source_files_exist(page):
    def exists(path):
        made_by_a_run = path.startswith(("data/", "exp/")) or not path.islower()
        return made_by_a_run or (ROOT / path).exists() or (ROOT / "binshift" / path).exists()

    assert [path for path in SOURCE.findall(prose(page)) if not exists(path)] == []


def test_every_page_is_linked_to():
    linked = {name.removeprefix("docs/") for page in PAGES for name, _ in LINK.findall(prose(page))}
    assert {page.removeprefix("docs/") for page in PAGES[1:]} <= linked
