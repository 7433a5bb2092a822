"""Shows the page in a notebook's cell."""

from __future__ import annotations

import threading
from contextlib import closing
from typing import Any

import traitlets
from anywidget import AnyWidget

from pdptool_py.viewer.server import page_files
from pdptool_py.viewer.viewer import SECTIONS, Viewer

_FILES = page_files()


class Widget(AnyWidget):
    """Each section is a trait, so a view has them all even while a cell keeps the kernel busy.

    A background thread sends changes as they come. Colab does not show what such a thread sends,
    so the kernel's own thread sends them too: with each reply, and after each cell.
    """

    _esm = _FILES["notebook.js"]
    _css = _FILES["viewer.css"]
    modules = traitlets.Dict({name: _FILES[name] for name in _FILES if name.endswith(".js")})
    modules.tag(sync=True)
    sections = traitlets.List(list(SECTIONS)).tag(sync=True)

    def __init__(self, viewer: Viewer) -> None:
        super().__init__()
        self.add_traits(**{f"_{name}": traitlets.Any(False).tag(sync=True) for name in SECTIONS})
        self._viewer = viewer
        self._views = 0
        self._forwarder: threading.Thread | None = None
        self._sending = threading.Lock()
        self._sent_by_kernel = 0  # the feed's version
        self.on_msg(self._receive)
        self._send_from_kernel()
        self._start_forwarding()

    def after_cell(self, *_: object) -> None:
        if self._forwarder is not None:
            self._viewer.answer({"action": "look"})
            self._send_from_kernel()

    def _send_since(self, version: int, again: bool) -> int:
        """Reads the feed under the lock, so that older news never follows newer."""
        with self._sending:
            news, version = self._viewer.feed.since(version)
            traits = {f"_{name}": news[name] for name in news.keys() & SECTIONS}
            unchanged = [name for name in traits if again and getattr(self, name) == traits[name]]
            with self.hold_sync():
                for name, content in traits.items():
                    setattr(self, name, content)
            if unchanged:
                self.send_state(unchanged)
        return version

    def _send_from_kernel(self) -> None:
        self._sent_by_kernel = self._send_since(self._sent_by_kernel, again=True)

    def _start_forwarding(self) -> None:
        self._forwarder = threading.Thread(target=self._forward, daemon=True)
        self._forwarder.start()

    def _forward(self) -> None:
        version = 0
        with closing(self._viewer.feed.follow()) as feed:
            for _ in feed:
                if self._forwarder is not threading.current_thread():
                    return
                version = self._send_since(version, again=False)

    def _receive(self, _: object, content: Any, buffers: object) -> None:
        match content:
            case {"views": int(change)}:  # a view has appeared, or its output was cleared
                self._views += change
                if self._views <= 0:
                    self._forwarder = None
                elif self._forwarder is None:
                    self._start_forwarding()
            case {"id": ticket, "request": request}:
                reply = {} if request is None else self._viewer.answer(request)
                self._send_from_kernel()
                self.send({"id": ticket, **reply})
