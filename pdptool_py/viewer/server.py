"""Serves the page to this machine's browser, and to nobody else."""

from __future__ import annotations

import json
import secrets
import sys
import threading
from contextlib import closing
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from importlib.resources import files
from queue import SimpleQueue
from socketserver import ThreadingTCPServer
from typing import Any

from pdptool_py import PDPError
from pdptool_py.viewer.viewer import Viewer

LARGEST_REQUEST = 400_000_000  # bytes; a weight file comes as base64
THREADS = 48  # a browser opens six connections
_TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css"}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; frame-ancestors 'none'; "
        "base-uri 'none'; form-action 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def page_files() -> dict[str, str]:
    folder = files("pdptool_py.viewer") / "static"
    return {
        file.name: file.read_text(encoding="utf-8")
        for file in folder.iterdir()
        if file.name.rpartition(".")[2] in _TYPES
    }


class Server(ThreadingTCPServer):
    """The token is the address's first folder, so every request carries it."""

    request_queue_size = 64
    allow_reuse_address = sys.platform != "win32"  # where it would let others share the port

    def __init__(self, viewer: Viewer, port: int) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except (OSError, OverflowError) as error:
            raise PDPError(f"The viewer cannot use port {port}: {error}") from None
        self.viewer, self.files, self.token = viewer, page_files(), secrets.token_urlsafe(24)
        self.port: int = self.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}/{self.token}/"
        # All are started now: from Python 3.12 none can be once the script has ended.
        self._connections: SimpleQueue[tuple[Any, Any] | None] = SimpleQueue()
        for _ in range(THREADS):
            threading.Thread(target=self._work, daemon=True).start()
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()

    def process_request(self, request: Any, client_address: Any) -> None:
        self._connections.put((request, client_address))

    def _work(self) -> None:
        while connection := self._connections.get():
            self.process_request_thread(*connection)
        self._connections.put(None)

    def close(self) -> None:
        self.shutdown()
        self.server_close()
        self._connections.put(None)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError | TimeoutError):  # a tab has gone
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 60  # seconds, after which an idle connection gives its thread back

    def log_message(self, format: str, *args: Any) -> None:
        """The token would be in every line."""

    def _admitted(self) -> str | None:
        """What is asked for; or None, once the request has been refused."""
        host = self.headers.get("Host", "")
        token, slash, name = self.path.partition("?")[0].removeprefix("/").partition("/")
        # Any port will do, since a tunnel may change it. A foreign name is DNS rebinding.
        is_local = host.partition(":")[0] in ("127.0.0.1", "localhost")
        is_ours = self.headers.get("Origin", f"http://{host}") == f"http://{host}"
        has_token = secrets.compare_digest(token.encode(), self.server.token.encode())
        if is_local and is_ours and has_token and slash:
            return name or "index.html"
        self.send_error(HTTPStatus.FORBIDDEN, explain="Use the whole address that was printed")
        return None

    def _begin(self, kind: str, length: int | None) -> None:
        self.send_response(HTTPStatus.OK)
        ending = {"Connection": "close"} if length is None else {"Content-Length": str(length)}
        for name, value in (_HEADERS | ending | {"Content-Type": f"{kind}; charset=utf-8"}).items():
            self.send_header(name, value)
        self.end_headers()

    def _send(self, kind: str, text: str) -> None:
        self._begin(kind, len(content := text.encode()))
        self.wfile.write(content)

    def do_GET(self) -> None:
        name = self._admitted()
        if name == "feed":
            self._begin("text/event-stream", None)
            self.wfile.write(b"retry: 500\n\n")
            with closing(self.server.viewer.feed.follow()) as feed:
                for news in feed:
                    self.wfile.write(f"data: {json.dumps(news)}\n\n".encode())
        elif name in self.server.files:
            self._send(_TYPES[name.rpartition(".")[2]], self.server.files[name])
        elif name is not None:
            self.send_error(HTTPStatus.NOT_FOUND)

    def do_POST(self) -> None:
        name = self._admitted()
        if name is None:
            return
        try:
            length = int(self.headers.get("Content-Length", ""))
            if name != "act" or not 0 <= length <= LARGEST_REQUEST:
                raise ValueError
            message = json.loads(self.rfile.read(length))
        except (ValueError, RecursionError):
            self.send_error(HTTPStatus.BAD_REQUEST)
            return
        self._send("application/json", json.dumps(self.server.viewer.answer(message)))
