"""The system's Firefox, driven by WebDriver BiDi. Playwright drives only its own builds of it.

`Page` has the few methods of Playwright's page that `browsing.Visitor` calls.
"""

import base64
import json
import re
import subprocess
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

KEYS = {"Tab": "\ue004", "Enter": "\ue006", "Control": "\ue009", "ArrowDown": "\ue015"}
KEYS |= {"Shift": "\ue008", "Space": " ", "\n": KEYS["Enter"]}


@contextmanager
def launched(program):
    from websockets.sync.client import connect

    with TemporaryDirectory() as profile:
        line = [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
        with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
            try:
                said = (re.search(r"ws://\S+", own.decode()) for own in process.stderr)
                address = next(filter(None, said))[0]
                with connect(f"{address}/session", max_size=None, proxy=None) as socket:
                    yield Browser(socket, Path(profile))
            finally:
                process.terminate()
                process.communicate()


class Browser:
    def __init__(self, socket, folder):
        self.socket, self.numbers, self.downloads = socket, count(), folder / "downloads"
        self.downloads.mkdir()
        self.call("session.new", capabilities={})
        behaviour = {"type": "allowed", "destinationFolder": str(self.downloads)}
        self.call("browser.setDownloadBehavior", downloadBehavior=behaviour)

    def call(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.numbers), "method": method, "params": params}))
        answer = json.loads(self.socket.recv(120))
        assert answer["type"] == "success", answer
        return answer["result"]

    def new_page(self, viewport):
        return Page(self, viewport)


class Page:
    def __init__(self, browser, viewport):
        self.browser, self.keyboard = browser, self
        self.user = browser.call("browser.createUserContext")["userContext"]
        self.id = browser.call("browsingContext.create", type="tab", userContext=self.user)[
            "context"
        ]
        self._call("browsingContext.setViewport", viewport=viewport)

    def _call(self, method, **params):
        return self.browser.call(method, context=self.id, **params)

    def _run(self, code):
        target = {"context": self.id}
        done = self.browser.call(
            "script.evaluate", expression=code, target=target, awaitPromise=True
        )
        assert done["type"] == "success", done["exceptionDetails"]["text"]
        return done["result"]

    def _element(self, selector):
        found = f"document.querySelector({json.dumps(selector)})"
        node = self._run(f"({found}.scrollIntoView({{block: 'nearest'}}), {found})")
        return {"sharedId": node["sharedId"]}

    def _act(self, kind, actions):
        self._call("input.performActions", actions=[{"type": kind, "id": kind, "actions": actions}])

    def goto(self, address):
        self._call("browsingContext.navigate", url=address, wait="complete")

    def reload(self):
        self._call("browsingContext.reload", wait="complete")

    def close(self):
        self.browser.call("browser.removeUserContext", userContext=self.user)

    def evaluate(self, code):
        return json.loads(
            self._run(f"(async () => JSON.stringify(await ({code}) ?? null))()")["value"]
        )

    def click(self, selector):
        origin = {"type": "element", "element": self._element(selector)}
        press = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._act("pointer", [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}, *press])

    def set_input_files(self, selector, files):
        self._call("input.setFiles", element=self._element(selector), files=[*map(str, files)])

    def press(self, chord):
        keys = [KEYS.get(key, key) for key in chord.split("+")]
        downs = [{"type": "keyDown", "value": key} for key in keys]
        self._act("key", downs + [{"type": "keyUp", "value": key} for key in reversed(keys)])

    def type(self, text):
        strokes = ((kind, KEYS.get(key, key)) for key in text for kind in ("keyDown", "keyUp"))
        self._act("key", [{"type": kind, "value": key} for kind, key in strokes])

    def screenshot(self, path, full_page=False):
        origin = "document" if full_page else "viewport"
        picture = self._call("browsingContext.captureScreenshot", origin=origin)
        Path(path).write_bytes(base64.b64decode(picture["data"]))

    @contextmanager
    def expect_download(self):
        folder, started = self.browser.downloads, SimpleNamespace()
        before, deadline = {*folder.iterdir()}, time.monotonic() + 120
        yield started
        while not started.__dict__:
            assert time.monotonic() < deadline
            time.sleep(0.02)
            new = [*{*folder.iterdir()} - before]
            if len(new) == 1 and new[0].suffix != ".part" and new[0].stat().st_size:
                started.value = SimpleNamespace(path=new[0].absolute)
