import base64
import threading
import time

import numpy as np
import pytest
from support import needs_program

import pdptool_py as pdp
from pdptool_py.viewer.launch import close_window

PATIENCE = 60  # seconds; only a failing test waits this long
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(autouse=True)
def closed_without_errors(caplog):
    yield
    close_window()
    assert [record.exc_info for record in caplog.get_records("call") if record.exc_info] == []


@pytest.fixture
def gsm():
    net = pdp.example("gsm")
    net.setseed(1)
    return net


@pytest.fixture
def weights():
    def flat(net):
        matrices = [each.weight for each in net.pool.projections() if each.has_weights]
        return np.concatenate([matrix.ravel() for matrix in matrices]).tolist()

    return flat


class Client:
    """Stands where a page would: asks for actions, and keeps the sections that it is sent."""

    def __init__(self, net):
        self.viewer = pdp.launchnet(net, browser=False)
        self.state = {}
        threading.Thread(target=self._follow, daemon=True).start()
        self.until(lambda state: "design" in state)

    def _follow(self):
        for news in self.viewer.feed.follow():
            self.state = self.state | news

    def ask(self, action, **given):
        return self.viewer.answer({"action": action, **given})

    def do(self, action, **given):
        reply = self.ask(action, **given)
        assert "error" not in reply
        return reply["result"]

    def choose(self, **settings):
        for name, value in settings.items():
            self.do("choose", name=name, value=value)

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition(self.state):
            assert time.monotonic() < deadline, self.state.get("notice")
            time.sleep(0.003)
        return self.state

    def settled(self):
        """The state, once all that was asked for is over and has been sent."""
        marker = self.state["settings"]["list_start"] + 1000
        while self.state["running"] or self.state["settings"]["list_start"] != marker:
            self.choose(list_start=marker)
            time.sleep(0.003)
        return self.state

    def press(self, action, process):
        self.do(action, process=process)
        return self.settled()

    @staticmethod
    def numbers(packed):
        return np.frombuffer(base64.b64decode(packed), "<f4")


@pytest.fixture
def connect():
    return Client


@pytest.fixture(scope="package")
def chromium():
    path = needs_program("chromium")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def tab(chromium):
    """A browser tab in which any error, or any request to another site, fails the test."""
    context = chromium.new_context(
        viewport={"width": 1366, "height": 680}, permissions=["clipboard-read", "clipboard-write"]
    )
    page, faults = context.new_page(), []
    page.set_default_timeout(PATIENCE * 1000)
    local = ("http://127.0.0.1:", "blob:", "data:", "file:")
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("console", lambda line: line.type == "error" and faults.append(line.text))
    page.on("request", lambda asked: asked.url.startswith(local) or faults.append(asked.url))
    yield page
    context.close()
    assert faults == []


@pytest.fixture
def view(tab):
    def show(net):
        tab.goto(pdp.launchnet(net, browser=False).url)
        tab.wait_for_selector(".network svg")
        return tab

    return show
