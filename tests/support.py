"""Helpers for tests in any folder."""

import os
import shutil
import signal
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def needs_program(name):
    """The program's path. Without it the test skips, except in CI, where it fails."""
    path = shutil.which(name)
    if path is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"needs {name}: sudo apt-get install {name}")
    return path


@contextmanager
def ctrl_c_after(seconds):
    """Presses Ctrl-C on any system."""
    timer = threading.Timer(seconds, signal.raise_signal, [signal.SIGINT])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
