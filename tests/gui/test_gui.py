import re
import shlex
import socket
import sys
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener
from zipfile import ZipFile

import awkward
import browsing
import pytest
from browsing import learn, open_tab, upload

import phonolearn
from phonolearn.cli import main

pytest.importorskip("shiny")
expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def address():
    with browsing.served() as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    if not browsing.CHROMIUM:
        pytest.skip("Chromium is not on the PATH")
    with browsing.chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, address):
    page = browsing.open_page(browser, address)
    yield page
    loaded = page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
    assert all(name.startswith(address) for name in loaded)
    assert page.evaluate("window.hit") is None
    assert not page.locator(".shiny-output-error, #shiny-disconnected-overlay").count()
    page.close()


def download(page, button, folder):
    expect(page.locator(button)).to_have_attribute("href", re.compile("download"))
    with page.expect_download() as started:
        page.click(button)
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def test_from_upload_to_downloaded_report(page, tmp_path, monkeypatch):
    (tmp_path / "my data.tsv").write_text(awkward.TABLE, "utf-8")
    upload(page, tmp_path / "my data.tsv")
    expect(page.locator("#findings")).to_contain_text(awkward.CONSTRAINTS[0])
    assert "Learned after" in learn(page, learner="edl-batch", seed=7, runs=2)
    expect(page.locator("#grammar img")).to_have_count(3)
    page.select_option("#run", "2")
    expect(page.locator("#status")).to_contain_text("this is run 2")
    open_tab(page, "Words")
    expect(page.locator("#words")).to_contain_text(awkward.INPUTS[0])
    open_tab(page, "Tableaux")
    for name in awkward.CONSTRAINTS + awkward.FORMS:
        expect(page.locator("#tableaux")).to_contain_text(name)

    open_tab(page, "Save")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.locator("#command").wait_for()
    page.get_by_text("Copy the command").click()
    page.get_by_text("Copied").wait_for()
    monkeypatch.chdir(tmp_path)
    command = shlex.split(page.evaluate("navigator.clipboard.readText()"))
    assert main([*command[1:], "--out", "again"]) == 0
    report = download(page, "#report", tmp_path)
    assert report.read_bytes() == (tmp_path / "again/report.html").read_bytes()
    ZipFile(download(page, "#everything", tmp_path)).extractall("unzipped")
    assert phonolearn.load("unzipped").settings.seed == 7
    assert download(page, "#picture", tmp_path).read_bytes().startswith(b"%PDF")
    assert "tabular" in download(page, "#latex", tmp_path).read_text("utf-8")

    opened = page.context.browser.new_page()
    opened.goto(report.as_uri())
    expect(opened.locator(".tableau").first).to_contain_text(awkward.CONSTRAINTS[0])
    assert (
        opened.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 5
    )


def test_a_bad_file_or_setting_is_a_message_and_the_page_goes_on(page, tmp_path):
    (tmp_path / "photo.csv").write_bytes(bytes(range(256)))
    upload(page, tmp_path / "photo.csv")
    expect(page.locator("#findings .error")).to_contain_text("Error photo.csv: This is not text")
    page.get_by_label("Paste", exact=True).check()
    page.fill("#paste", awkward.TABLE.replace("\t2", "\t<i>two"))
    expect(page.locator("#findings .error")).to_contain_text("pasted.tsv, line 5: '<i>two'")
    assert "line 5" in learn(page)
    page.fill("#paste", awkward.TABLE)
    expect(page.locator("#findings")).to_contain_text("Ready to learn")
    assert "--seed takes a whole number" in learn(page, seed="one")
    page.fill("#seed", "1")
    page.click("#learn")
    expect(page.locator("#status")).to_contain_text("Learned after")


def test_stepping_while_learning_cancelling_and_new_words(page):
    page.select_option("#example", "stress")
    expect(page.locator("#findings")).to_contain_text("metrical")
    page.select_option("#learner", "edl-online")
    page.get_by_text("Learner's settings").click()
    page.locator("#rate").wait_for()
    page.fill("#iterations", "1000000")
    page.uncheck("#early_stop")
    page.click("#learn")
    expect(page.locator("#status")).to_contain_text("Learning…")
    open_tab(page, "One update")
    for count in (1, 2):
        page.click("#hear")
        expect(page.locator("#update h3")).to_contain_text(f"Update {count}: /L L/")
    expect(page.locator("#update tr")).to_have_count(1 + 12 * 11)
    page.click("#cancel")
    expect(page.locator("#status")).to_be_empty()
    # The next job waits for the thread, so this shows that the last has really ended.
    assert "after 300 data" in learn(page, iterations=300)
    open_tab(page, "New words")
    page.fill("#new_words", "H L L L L")
    page.click("#predict")
    expect(page.locator("#predictions td").first).to_have_text("H L L L L")
    page.fill("#new_words", "L Q")
    page.click("#predict")
    expect(page.locator("#predictions .error")).to_contain_text("light and heavy")


@pytest.mark.parametrize("header", ["Host", "Origin"])
def test_only_its_own_page_is_answered(address, header):
    opener = build_opener(ProxyHandler({}))
    assert address.startswith("http://127.0.0.1:")
    assert opener.open(address).status == 200
    with pytest.raises(HTTPError, match="403"):
        opener.open(Request(address, headers={header: "other.invalid"}))


def test_a_port_in_use_is_a_message(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["gui", "--no-browser", "--port", str(taken.getsockname()[1])]) == 2
    assert "cannot be used" in capsys.readouterr().err


def test_without_shiny_it_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "shiny", None)
    assert main(["gui"]) == 2
    assert "[gui]" in capsys.readouterr().err
