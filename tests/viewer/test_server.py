"""The server answers only its own page, and the commands that start it."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

import pdptool_py as pdp

NO_DISPLAY = {
    name: value
    for name, value in os.environ.items()
    if name not in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
}
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a display")


def fetch(url, path, body=None, **headers):
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=60)) as connection:
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        return response.status, response.read()


def first_frame(url):
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=60)) as connection:
        connection.request("GET", urlsplit(url).path + "feed")
        return json.loads(next(line[5:] for line in connection.getresponse() if b"data:" in line))


def test_only_the_page_itself_is_admitted(gsm):
    url = pdp.launchnet(browser=False).url
    address, newstart = urlsplit(url), json.dumps({"action": "newstart"})
    assert address.hostname == "127.0.0.1" and len(address.path) > 30
    for name, body in (("", None), ("app.js", None), ("feed", None), ("act", newstart)):
        path = address.path + name
        assert fetch(url, f"/{name}", body)[0] == 403
        assert fetch(url, f"/{'x' * 32}/{name}", body)[0] == 403
        assert fetch(url, path, body, Host=f"example.org:{address.port}")[0] == 403
        assert fetch(url, path, body, Host="127.0.0.1.example.org")[0] == 403
        for origin in ("http://example.org", "http://127.0.0.1:1", "null"):
            assert fetch(url, path, body, Origin=origin)[0] == 403
    assert gsm.seed == 1
    assert fetch(url, address.path + "act", newstart, Origin=f"http://{address.netloc}")[0] == 200
    assert gsm.seed != 1


def test_only_the_pages_files_are_served_and_bad_requests_are_refused(gsm):
    url = pdp.launchnet(browser=False).url
    root = urlsplit(url).path
    assert b"<title>" in fetch(url, root)[1]
    for name in ("../server.py", "%2e%2e/server.py", "static/app.js"):
        assert fetch(url, root + name)[0] == 404
    for body in ("", "{", "[" * 5000):
        assert fetch(url, root + "act", body)[0] == 400
    assert fetch(url, root + "act", "", **{"Content-Length": str(10**10)})[0] == 400
    assert b"no action" in fetch(url, root + "act", "[1]")[1]


def test_there_is_one_window_and_it_shows_the_network_launched_last(gsm):
    first = pdp.launchnet(browser=False)
    assert pdp.launchnet(gsm, browser=False) is first
    second = pdp.launchnet(pdp.example("xor"), browser=False)
    assert second.url == first.url and not gsm.observers
    assert first_frame(second.url)["design"]["name"] == "xor"


def test_bad_arguments_are_explained(gsm):
    with pytest.raises(pdp.OptionError, match="takes a network"):
        pdp.launchnet("gsm")
    with pytest.raises(pdp.PDPError, match="cannot use port 70000"):
        pdp.launchnet(browser=False, port=70000)
    assert not gsm.observers


SCRIPT = "import pdptool_py as pdp; pdp.example('xor'); pdp.launchnet()"


@on_linux
def test_without_a_display_a_script_prints_the_address_and_ends():
    words = [sys.executable, "-c", SCRIPT]
    done = subprocess.run(words, env=NO_DISPLAY, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    assert re.fullmatch(r"The viewer is at http://127.0.0.1:\d+/\S+/\n", done.stdout)


def frame_before_ctrl_c(words, folder, **more):
    started = subprocess.Popen(
        [sys.executable, *words],
        cwd=folder,
        env=NO_DISPLAY | more,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with started:
        try:
            url = started.stdout.readline().split()[-1]
            assert "Ctrl-C" in started.stdout.readline()
            while not (frame := first_frame(url))["values"]["quantities"]["epochno"]:
                fetch(url, urlsplit(url).path + "act", '{"action": "dismiss"}')
            assert b".wt" in fetch(url, urlsplit(url).path + "act", '{"action": "save_weights"}')[1]
            started.send_signal(signal.SIGINT)
            assert (started.stdout.read(), started.wait()) == ("", 0)
        finally:
            started.kill()
    return frame


@on_linux
def test_a_script_that_opened_a_browser_stays_until_ctrl_c(tmp_path):
    frame = frame_before_ctrl_c(["-c", f"{SCRIPT}; pdp.runprocess()"], tmp_path, BROWSER="true")
    assert frame["values"]["quantities"]["epochno"] == 289


@on_linux
def test_view_runs_a_matlab_script_with_the_viewer_open(tmp_path):
    (tmp_path / "mine.m").write_text("gsm\nlaunchnet;\nrunprocess('nepochs', 12);\npdpquit\n")
    frame = frame_before_ctrl_c(["-m", "pdptool_py", "view", "mine.m", "--no-browser"], tmp_path)
    assert frame["values"]["quantities"]["epochno"] == 12
    assert frame["kept"] == [0, 12]
