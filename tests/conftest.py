import signal

import pytest

import pdptool_py as pdp
from pdptool_py import kernels

# A shell starts a job in the background with Ctrl-C ignored, and some tests wait for one.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def fresh_start():
    pdp.set_current(None)
    pdp.rng(1)


@pytest.fixture(params=kernels.available())
def kernel(request, monkeypatch):
    """Runs the test on every build of the engine that this processor has."""
    monkeypatch.setenv("PDPTOOL_KERNEL", request.param)
    return request.param
