"""The docs' examples run, and their links lead somewhere."""

import doctest
import re
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# A block that opens with a file's name is that file, and any page's examples may import it.
FILES = {
    name: source
    for page in PAGES
    for source, name in re.findall(
        r"```python\n(# (\w+)\.py\n.*?)```", page.read_text("utf-8"), re.S
    )
}


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.S | re.M)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    for name, source in FILES.items():
        (tmp_path / f"{name}.py").write_text(source, "utf-8")
        monkeypatch.delitem(sys.modules, name, raising=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    for name in FILES:
        sys.modules.pop(name, None)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if ">>>" in page.read_text("utf-8")], ids=lambda page: page.name
)
def test_the_examples_give_what_they_show(page, readers_folder):
    text = page.read_text("utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(text, {"__name__": "page"}, page.name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted and not failed


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading_in_it(page):
    links = re.findall(r"\]\((?!http)([^)]+)\)", prose(page))
    assert [link for link in links if not leads_somewhere(link, page)] == []


def test_the_readme_lists_every_page():
    listed = re.findall(r"\(docs/([\w-]+\.md)\)", prose(PAGES[0]).partition("## Documentation")[2])
    assert set(listed) == {page.name for page in PAGES[1:]}


def test_the_pages_that_the_code_names_exist():
    sources = "".join(path.read_text("utf-8") for path in (ROOT / "engine").rglob("*.py"))
    links = re.findall(r"docs/[\w-]+\.md(?:#[\w-]+)?", sources)
    assert links and [link for link in links if not leads_somewhere(link, PAGES[0])] == []
