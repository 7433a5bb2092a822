"""The notebook's widget, with its real front end in Chromium and a stand-in for Jupyter."""

import json
import queue
import threading
from types import SimpleNamespace

import pytest
from viewer.on_page import press

import pdptool_py as pdp

pytest.importorskip("anywidget")

# The part of anywidget's front-end model that the viewer uses.
HOST = """async (traits) => {
  const handlers = {};
  window.outbox = [];
  window.deliver = ({ state = {}, content }) => {
    Object.assign(traits, state);
    for (const name in state) handlers[`change:${name}`]?.();
    if (content) handlers["msg:custom"](content);
  };
  const model = {
    get: (name) => traits[name],
    on: (event, handler) => (handlers[event] = handler),
    send: (message) => outbox.push(message),
  };
  document.head.appendChild(document.createElement("style")).textContent = traits._css;
  const address = URL.createObjectURL(new Blob([traits._esm], { type: "text/javascript" }));
  const el = document.body.appendChild(document.createElement("div"));
  await (await import(address)).default.render({ model, el });
}"""


class Notebook:
    """Carries messages between a widget and a tab. Like Colab, it may drop other threads'."""

    def __init__(self, tab, monkeypatch, folder, net, is_colab):
        import comm
        import IPython.display
        from IPython.core.events import EventManager, available_events

        shown, self.inbox, self.tab = [], queue.SimpleQueue(), tab
        self.events = EventManager(None, available_events)
        shell = SimpleNamespace(kernel=None, events=self.events)
        with monkeypatch.context() as patch:
            # oct2py imports ipykernel, whose own comms send nothing outside a real kernel.
            patch.setattr(comm, "create_comm", comm.DummyComm)
            patch.setattr(IPython, "get_ipython", lambda: shell)
            patch.setattr(IPython.display, "display", lambda w: shown.append((w, w.get_state())))
            self.viewer = pdp.launchnet(net)
        ((self.widget, first_state),) = shown

        def send(data, buffers):
            if not is_colab or threading.current_thread() is threading.main_thread():
                self.inbox.put(json.dumps(data))

        self.widget.comm.send = send
        (folder / "cell.html").write_text("<!doctype html>")
        tab.goto((folder / "cell.html").as_uri())
        tab.evaluate(HOST, json.loads(json.dumps(first_state)))

    def relay_until(self, selector, text):
        for _ in range(3000):
            for message in self.tab.evaluate("outbox.splice(0)"):
                self.widget._handle_custom_msg(message, [])
            while not self.inbox.empty():
                self.tab.evaluate("(text) => deliver(JSON.parse(text))", self.inbox.get())
            if self.tab.locator(selector).all_text_contents() == [text]:
                return
            self.tab.wait_for_timeout(10)
        pytest.fail(f"{selector} never became {text}: {self.tab.inner_text('body')[:600]}")


@pytest.fixture
def notebook(tab, monkeypatch, tmp_path):
    opened = []

    def show(net, is_colab=False):
        opened.append(Notebook(tab, monkeypatch, tmp_path, net, is_colab))
        return opened[-1]

    yield show
    for each in opened:
        each.viewer.close()
        assert each.events.callbacks["post_run_cell"] == []


@pytest.mark.parametrize("is_colab", [False, True])
def test_the_view_appears_in_the_cell_and_follows_clicks_and_cells(gsm, notebook, tab, is_colab):
    cell = notebook(gsm, is_colab)
    assert cell.viewer.url is None
    tab.wait_for_selector(".network svg")  # before any message has been passed on
    press(tab, "train", "Run")
    cell.relay_until(".epochno dd", "10")
    cell.relay_until(".train .status", "")
    gsm.train(5)
    if is_colab:
        cell.events.trigger("post_run_cell", None)
    cell.relay_until(".epochno dd", "15")


@pytest.mark.parametrize("example", ["rule78", "jets_cl", "semantic", "jets", "cube"])
def test_the_other_programs_run_in_a_cell(notebook, tab, example):
    net = pdp.example(example)
    if net.program.learns:
        net.settrainopts(nepochs=2)
    alone, cell = net.copy(), notebook(net)
    press(tab, net.program.processes[0], "Run")
    alone.runprocess()
    if net.program.learns:
        cell.relay_until(".tss dd", f"{alone.tss:.{1 if alone.tss >= 1000 else 4}f}")
    else:
        cell.relay_until(".cycleno dd", str(alone.cycleno))
    assert net.pool[-1].activation == pytest.approx(alone.pool[-1].activation, abs=1e-12)
    assert tab.locator(".network .grid").count() >= len(net.pool) - 1
