"""The manual is true: its examples run and print what it shows, and its links lead somewhere."""

import doctest
import inspect
import re
from pkgutil import resolve_name

import pytest
from manual import BLOCK, ROOT, run_blocks

import phonolearn

README, DOCS = ROOT / "README.md", ROOT / "docs"
PAGES = [README, *sorted(DOCS.rglob("*.md"))]
REFERENCE = re.findall(
    r"^\.\. auto\w+:: ([\w.]+)", (DOCS / "api.md").read_text("utf-8"), re.MULTILINE
)
each_page = pytest.mark.parametrize(
    "page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix()
)


def lines(text):
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


@each_page
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    """In order, in an empty folder. An `output` block has lines that the code above it printed."""
    monkeypatch.chdir(tmp_path)
    printed = []
    for language, text in run_blocks(page):
        if language == "output":
            assert [line for line in lines(text) if line not in printed] == []
        printed = lines(capsys.readouterr().out)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", own.lower()).replace(" ", "-") for own in headings}


@each_page
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)", re.sub("`[^`]*`", "", prose(page))
    ):
        target = page.parent / (path or page.name)
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_every_page_is_in_the_readme_and_in_the_navigation():
    names = {page.relative_to(DOCS).with_suffix("").as_posix() for page in PAGES[1:]} - {"index"}
    assert names - {*lines((DOCS / "index.md").read_text("utf-8"))} == set()
    assert names - {*re.findall(r"\(docs/([\w/-]+)\.md\)", prose(README))} == {"changelog"}


def test_every_public_name_is_in_the_reference():
    assert {f"phonolearn.{name}" for name in phonolearn.__all__} - {*REFERENCE} == set()


@pytest.mark.parametrize("name", REFERENCE)
def test_a_docstring_has_its_sections_and_its_examples_hold(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    named = resolve_name(name)
    text = inspect.getdoc(named)
    sections = {*re.findall(r"^(\w+)\n-+$", text, re.MULTILINE)}
    if not inspect.isclass(named):
        assert {"Returns", "Examples", "References"} <= sections
    elif name.removeprefix("phonolearn.") in phonolearn.__all__:
        assert {"Examples", "References"} <= sections
    else:  # a record, whose examples are those of the function that returns it
        assert "Attributes" in sections
    examples = doctest.DocTestParser().get_doctest(text, {"phonolearn": phonolearn}, name, None, 0)
    assert not doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples).failed
