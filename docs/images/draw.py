"""Make the manual's pictures from its own examples. It needs the extra `test`, and Chromium."""

import sys
from contextlib import chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "tests" / "support"))

import browsing  # noqa: E402
from manual import run_blocks  # noqa: E402

PLOTS = {
    "stress.png": ("reports.md", 1600),
    "variation.png": ("tutorials/variation.md", 1400),
    "ranking.png": ("tutorials/stress.md", 560),
    "simulation.png": ("tutorials/simulation.md", 1400),
}
"""Each with the page whose commands write it, and its width in pixels."""
# The report is long, so some of its sections are set side by side, without their prose.
COLUMNS = [["Affixes", "Stems"], ["Ranking", "Constraints"], ["The argument"]]
ARRANGE = """(columns) => {
    const sections = {};
    let own = [];
    for (const block of document.querySelectorAll("body > :not(p)")) {
        if (block.tagName === "H2") own = sections[block.textContent] = [];
        own.push(block);
    }
    document.body.style = "display: flex; gap: 2.5em; margin: 0; padding: 0 1em 1em; width: 66em";
    document.body.replaceChildren(...columns.map((names) => {
        const column = document.createElement("div");
        column.append(...names.flatMap((name) => sections[name]));
        column.querySelectorAll("h2").forEach((x) => (x.style = "margin: 0.7em 0 0.3em"));
        return column;
    }));
}"""


@contextmanager
def after_running(page):
    with TemporaryDirectory() as folder, chdir(folder):
        list(run_blocks(HERE.parent / page))
        yield


def keep(name, width):
    picture = Image.open(name).convert("RGB")
    picture.thumbnail((width, picture.height))
    picture.quantize().save(HERE / name, optimize=True)


if __name__ == "__main__":
    for name, (page, width) in PLOTS.items():
        with after_running(page):
            keep(name, width)
    with browsing.launched("chromium") as browser, after_running("../README.md"):
        page = browser.new_page(device_scale_factor=2)
        page.goto(Path("analysis/report/argument.html").resolve().as_uri())
        page.evaluate(ARRANGE, COLUMNS)
        page.locator("body").screenshot(path="induce.png")
        keep("induce.png", 1600)
        with browsing.served() as address:
            visitor = browsing.Visitor(browser, address)
            visitor.example("final-devoicing")
            visitor.run("learn", seed=1)
            visitor.page.screenshot(path="page.png")
            keep("page.png", 1366)
