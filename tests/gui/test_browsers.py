"""Whole tasks, in real browsers, against a real `phonolearn gui`."""

import io
import socket
import sys
from contextlib import ExitStack
from functools import cache
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener
from zipfile import ZipFile

import awkward
import browsing
import pytest
from browsing import LAPTOP, TABLET

import phonolearn
from phonolearn.cli import main

pytest.importorskip("uvicorn")
HEADING = "input,overt,frequency,Max,NoCoda\n"


@pytest.fixture(scope="module")
def address():
    with browsing.served() as address:
        yield address


@pytest.fixture(scope="module")
def launch():
    with ExitStack() as stack:
        yield cache(lambda kind: stack.enter_context(browsing.launched(kind)))


@pytest.fixture
def visitor(request, launch, address):
    kind, viewport = request.param
    pytest.importorskip("playwright" if kind == "chromium" else "websockets")
    if not browsing.PROGRAMS[kind]:
        pytest.skip(f"{kind} is not on the PATH")
    yield (visitor := browsing.Visitor(launch(kind), address, viewport))
    page = visitor.page
    loaded = page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
    assert all(name.startswith(address) for name in loaded)
    assert page.evaluate("window.hit") is None
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert not visitor.get("#alert")
    page.close()


def in_both(chromium, firefox):
    places = [("chromium", chromium), ("firefox", firefox)]
    names = [f"{kind}-{viewport['width']}" for kind, viewport in places]
    return pytest.mark.parametrize("visitor", places, ids=names, indirect=True)


@in_both(LAPTOP, TABLET)
def test_learn_change_ones_mind_reload_and_download(visitor, tmp_path):
    theory, words = phonolearn.write_example("final-devoicing", tmp_path)
    good = theory.read_text("utf-8")
    theory.write_text(good.replace("[constraints]", "[constrains]"), "utf-8")
    visitor.upload(theory, words)
    assert "constrains" in visitor.get("#verdict .error")
    theory.write_text(good, "utf-8")
    visitor.upload(theory)
    assert "Ready to learn" in visitor.get("#verdict")
    assert "*FinalVoice ≫ Ident[voice]" in visitor.run("learn", seed=1)
    assert "*FinalVoice" in visitor.open("Tableaux")
    visitor.open("Words")

    visitor.fill("#text-1", good.replace("*FinalVoice", "*Coda"))
    assert "theory.toml has been edited" in visitor.get("#stale")
    assert "Out of date" not in visitor.run("learn", runs=2).partition("Result 2\n")[2]
    tableaux = visitor.open("Tableaux")
    assert ("*Coda" in tableaux, "*FinalVoice" in tableaux) == (True, False)
    visitor.fill("#shown-run", 2)
    assert "this is run 2" in visitor.get("#head")
    assert "/mlud/" in visitor.run("predict", heard="mlut")

    visitor.reload()
    assert "/mlud/" in visitor.get("#part")
    assert "*Coda" in visitor.get("#text-1", "value")
    visitor.choose("learn")
    visitor.click("#result-1")
    visitor.click("#restore")
    assert visitor.get("#text-1", "value") == good
    assert (visitor.get("#field-runs", "value"), visitor.get("#stale")) == ("", None)
    assert "--seed 1" in visitor.open("Save")
    assert (
        ZipFile(io.BytesIO(visitor.download("everything.zip"))).read("theory.toml") == good.encode()
    )


@in_both(TABLET, LAPTOP)
def test_paste_mend_and_solve_by_keyboard(visitor):
    def tab_to(selector, key="Tab"):
        for _ in range(40):
            if visitor.get(f"{selector}:focus", "tagName"):
                return
            visitor.page.keyboard.press(key)
        pytest.fail(f"{selector} cannot be reached")

    tab_to("#paste")
    visitor.press("Enter")
    visitor.page.keyboard.type(HEADING + "pat,pa,-1,1,\n,pat,,,1")
    visitor.rest()
    assert "pasted.txt, line 2" in visitor.get("#verdict .error")
    tab_to("#verdict [data-line]")
    visitor.press("Enter")  # which selects that line
    visitor.page.keyboard.type("pat,pa,1,1,")
    visitor.page.keyboard.press("Control+Enter")
    visitor.rest()
    assert "NoCoda ≫ Max" in visitor.get("#part")
    tab_to("#command-solve")
    visitor.press("Enter")
    assert visitor.page.evaluate("document.activeElement.id") == "command-solve"
    tab_to("#run")
    visitor.press("Space")
    assert "A ranking argument" in visitor.get("#part")
    tab_to("#command-one-update", "Shift+Tab")
    visitor.press("Enter", "Control+Enter")
    tab_to("#hear")
    visitor.press("Enter", "Enter")
    assert "Update 2" in visitor.get("#part")
    visitor.press("Tab", "Enter")
    assert "Update 1" in visitor.get("#part")


@pytest.mark.parametrize("visitor", [("chromium", LAPTOP)], ids=["chromium"], indirect=True)
def test_work_goes_on_beside_a_long_run_which_can_be_cancelled(visitor):
    visitor.click("#paste")
    visitor.fill("#text-1", awkward.TABLE)
    visitor.choose("learn", learner="edl-online")
    visitor.click("#more-learn-summary")
    visitor.fill("#field-iterations", 10**9)
    visitor.click("#field-early_stop")
    visitor.page.click("#run")
    visitor.until("document.querySelector('progress[value]')")
    visitor.page.click("#command-solve")
    visitor.rest()
    assert awkward.INPUTS[0] in visitor.run("solve")
    visitor.page.click("#command-learn")
    visitor.click("#cancel")
    assert "Cancelled" in visitor.get("#outcome")
    assert "after 300 data" in visitor.run("learn", iterations=300)
    assert awkward.CONSTRAINTS[0] in visitor.open("Tableaux")


@pytest.mark.parametrize("visitor", [("firefox", LAPTOP)], ids=["firefox"], indirect=True)
def test_paste_a_paradigm_induce_and_work_on_the_analysis(visitor):
    visitor.click("#paste")
    visitor.fill("#name-1", "words.csv")
    visitor.fill("#text-1", "lexeme\tsg\tpl\nriver\tnak\tnagi\ntree\tbok\tboki\nsalt\tlut\tludi")
    visitor.click("#go")
    visitor.press("Enter")
    assert "/nag/" in visitor.get("#part")
    visitor.click("#adopt")
    assert "Ready to learn" in visitor.get("#verdict")
    assert visitor.get("#name-1", "value") == "earlier-words.csv"
    assert "A ranking argument" in visitor.run("solve")


@pytest.mark.parametrize("visitor", [("chromium", LAPTOP)], ids=["chromium"], indirect=True)
def test_a_first_task_is_in_sight_and_a_dropped_file_is_read(visitor):
    visitor.click("#start-learn")
    assert visitor.get("#part h3", "getBoundingClientRect().bottom") < LAPTOP["height"] * 0.6
    assert visitor.get("#commands", "getBoundingClientRect().top") > 0
    visitor.choose("learn")
    assert visitor.get("#field-learner", "getBoundingClientRect().top") > 100
    left_to_the_browser = visitor.page.evaluate("""(() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["form"], "tableaux.csv"));
        const drop = new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true});
        return document.body.dispatchEvent(drop);
    })()""")
    visitor.rest()
    assert (left_to_the_browser, visitor.get("#text-1", "value")) == (False, "form")


@pytest.mark.parametrize("header", ["Host", "Origin"])
def test_only_its_own_page_is_answered(address, header):
    opener = build_opener(ProxyHandler({}))
    assert address.startswith("http://127.0.0.1:")
    assert opener.open(address).status == 200
    with pytest.raises(HTTPError, match="403"):
        opener.open(Request(address, headers={header: "other.invalid"}))


def test_a_workspace_belongs_to_its_browser(address):
    with pytest.raises(HTTPError, match="400") as refusal:
        build_opener(ProxyHandler({})).open(f"{address}/action", b'{"do": "look"}')
    assert b"no workspace" in refusal.value.read()


def test_a_port_in_use_is_a_message(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["gui", "--no-browser", "--port", str(taken.getsockname()[1])]) == 2
    assert "cannot be used" in capsys.readouterr().err


def test_without_the_extra_it_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert main(["gui"]) == 2
    assert "[gui]" in capsys.readouterr().err
