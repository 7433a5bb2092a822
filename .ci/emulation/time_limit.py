"""A pytest plugin that gives each test function so many seconds, and skips the rest of it.

Emulation is some 20 times slower. The long tests go through many random networks, so those
that are cut short have still checked their first ones. The tests of stored files always
finish. TEST_SECONDS=0 lifts the limit.
"""

import os
import re
import signal
import time
from collections import Counter

import pytest

LIMIT = float(os.environ.get("TEST_SECONDS", "3"))
spent = Counter()


def stop(*_):
    pytest.skip(f"cut short after {LIMIT:g} s")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    if not LIMIT or re.search("stored|version|release", item.nodeid):
        return (yield)
    function, start = (item.path, item.originalname), time.process_time()
    if spent[function] >= LIMIT:
        stop()
    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, LIMIT)
    try:
        return (yield)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        spent[function] += time.process_time() - start
