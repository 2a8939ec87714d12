"""Driving the web page in the system's Chromium, for the tests and the benchmark."""

import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
CHROMIUM = next(filter(None, map(shutil.which, NAMES)), None)
PATIENCE = 300_000  # milliseconds; the first run on a machine also compiles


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
def chromium():
    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM) as browser,
    ):
        yield browser


def open_page(browser, address):
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.set_default_timeout(PATIENCE)
    page.goto(address)
    page.locator("#findings .verdict").wait_for()
    return page


def upload(page, *files):
    page.get_by_label("Upload", exact=True).check()
    page.get_by_text("Upload or paste a table").wait_for()
    page.set_input_files("#files", files)
    page.locator("#findings .problems").wait_for(state="attached")


def learn(page, **settings):
    """Press Learn and return the verdict, once the grammar is shown."""
    for name, value in settings.items():
        (page.select_option if name == "learner" else page.fill)(f"#{name}", str(value))
        page.locator(f"#{name}").blur()
    page.click("#learn")
    page.locator("#grammar .beside:visible, #status .error").first.wait_for()
    return page.inner_text("#status")


def open_tab(page, title):
    page.get_by_role("tab", name=title, exact=True).click()
