"""Driving the web page in the system's browsers, for the tests and the benchmark."""

import json
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import firefox

_NAMES = {
    "chromium": ("chromium", "chromium-browser", "google-chrome", "chrome"),
    "firefox": ("firefox", "firefox-esr"),
}
PROGRAMS = {kind: next(filter(None, map(shutil.which, own)), None) for kind, own in _NAMES.items()}
LAPTOP, TABLET = {"width": 1366, "height": 768}, {"width": 768, "height": 1024}
PATIENCE = 100_000  # milliseconds; the first run on a machine also compiles


@contextmanager
def served():
    """The address of a `phonolearn gui` of our own."""
    command = [sys.executable, "-m", "phonolearn", "gui", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.send_signal(signal.SIGTERM)


@contextmanager
def launched(kind):
    if kind == "firefox":
        with firefox.launched(PROGRAMS[kind]) as browser:
            yield browser
        return
    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=PROGRAMS[kind]) as browser,
    ):
        yield browser


class Visitor:
    """Someone with a workspace of their own. Each action waits until the page is at rest."""

    def __init__(self, browser, address, viewport=LAPTOP):
        self.page = browser.new_page(viewport=viewport)
        self.page.goto(address)
        self.rest()

    def until(self, condition):
        met = self.page.evaluate(f"""(async () => {{
            for (const end = Date.now() + {PATIENCE}; !({condition}) && Date.now() < end;)
                await new Promise((done) => setTimeout(done, 5));
            return Boolean({condition});
        }})()""")
        assert met, condition

    def rest(self):
        self.until("document.body.ariaBusy === 'false'")

    def get(self, selector, attribute="innerText"):
        """Of the first element that matches; None if there is none."""
        return self.page.evaluate(f"document.querySelector({json.dumps(selector)})?.{attribute}")

    def click(self, selector):
        self.page.click(selector)
        self.rest()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.rest()

    def fill(self, selector, text):
        """Paste a text over what a box holds, or choose from a menu."""
        self.page.evaluate(f"""((box, text) => {{
            box.focus();
            if (box.tagName === "SELECT") {{
                box.value = text;
                box.dispatchEvent(new Event("change", {{bubbles: true}}));
            }} else {{
                box.select();
                document.execCommand(text ? "insertText" : "delete", false, text);
            }}
        }})(document.querySelector({json.dumps(selector)}), {json.dumps(str(text))})""")
        self.rest()

    def reload(self):
        self.page.reload()
        self.rest()

    def upload(self, *files):
        before = self.get("#sources", "innerHTML")
        self.page.set_input_files("#upload", files)
        self.until(f"document.querySelector('#sources').innerHTML !== {json.dumps(before)}")
        self.rest()

    def example(self, name):
        self.fill("#example", name)
        self.click("#open-example")

    def choose(self, command, **settings):
        self.click(f"#command-{command}")
        for name, value in settings.items():
            self.fill(f"#field-{name}", value)

    def run(self, command, **settings):
        """Run a command, and return all that is then shown."""
        self.choose(command, **settings)
        self.click("#run")
        return self.get("main")

    def open(self, part):
        self.click(f"#parts [data-part='{part}']")
        return self.get("#part")

    def download(self, name):
        with self.page.expect_download() as started:
            self.page.click(f"[data-download='{name}']")
        return Path(started.value.path()).read_bytes()
