"""The page in Firefox, driven over WebDriver BiDi."""

import json
import re
import subprocess
import time

import pytest
from support import needs_program

import pdptool_py as pdp

connect = pytest.importorskip("websockets.sync.client").connect

PATIENCE = 60  # seconds; only a failing test waits this long


class Firefox:
    def __init__(self, socket):
        self.socket, self.faults = socket, []
        self.command("session.new", capabilities={})
        self.command("session.subscribe", events=["log.entryAdded"])
        self.context = self.command("browsingContext.create", type="tab")["context"]

    def command(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (message := json.loads(self.socket.recv(PATIENCE)))["type"] == "event":
            if message["params"]["level"] == "error":
                self.faults.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def show(self, net):
        size, url = {"width": 1280, "height": 590}, pdp.launchnet(net, browser=False).url
        self.command("browsingContext.setViewport", context=self.context, viewport=size)
        self.command("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def until(self, selector, condition="true"):
        """The first element that the selector finds, once it is drawn and meets the condition."""
        found = f"[...document.querySelectorAll({selector!r})]"
        script = f"{found}.find((it) => it.checkVisibility() && {condition})"
        where, deadline = {"context": self.context}, time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            answer = self.command(
                "script.evaluate", expression=script, target=where, awaitPromise=False
            )
            if answer["result"]["type"] == "node":
                return {"sharedId": answer["result"]["sharedId"]}
            time.sleep(0.02)
        pytest.fail(f"No {selector} with {condition}. {self.faults}")

    def reads(self, selector, text):
        return self.until(selector, f"it.textContent === {text!r}")

    def click(self, element):
        origin = {"type": "element", "element": element}
        moves = [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}]
        moves += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        mouse = {"type": "pointer", "id": "mouse", "actions": moves}
        self.command("input.performActions", context=self.context, actions=[mouse])


@pytest.fixture
def firefox(tmp_path):
    words = ["--headless", "--no-remote", "--profile", tmp_path, "--remote-debugging-port", "0"]
    with subprocess.Popen(
        [needs_program("firefox-esr"), *words], stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            lines = (re.search(r"listening on (ws://\S+)", line) for line in process.stderr)
            with connect(f"{next(filter(None, lines))[1]}/session", proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


def test_training_testing_and_a_lesion_in_firefox(gsm, firefox):
    alone = gsm.copy()
    firefox.show(gsm)
    firefox.until(".network svg")
    firefox.click(firefox.until(".train .primary"))
    firefox.reads(".epochno dd", "10")
    firefox.click(firefox.until(".test .primary"))
    alone.train()
    firefox.reads(".tss dd", f"{alone.test().tss:.4f}")

    activation = alone.pool["hidden"].activation[1]
    firefox.reads(".grid[aria-label=hidden] text", f"{activation:.2f}"[1:])
    firefox.click(firefox.until(".grid[aria-label=hidden]"))
    firefox.reads(".inspector strong", "hidden[1]")
    firefox.click(firefox.reads(".inspector button", "Lesion"))
    firefox.until(".network .lesion")
    for tab in ("Weights", "States", "Predictions"):
        firefox.click(firefox.reads("[role=tab]", tab))
        firefox.until(f".tab.{tab.lower()} svg")
    firefox.until("body", "it.scrollWidth <= innerWidth && it.scrollHeight <= innerHeight")
    assert firefox.faults == []
