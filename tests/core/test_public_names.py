"""What a network shows is what the manual describes, and `observe` hears of every run."""

import re

import numpy as np
import pytest
from support import ROOT

import pdptool_py as pdp


def test_every_public_name_is_in_the_manual():
    pages = [page for page in (ROOT / "docs").glob("*.md") if page.name != "design.md"]
    text = "\n".join(page.read_text(encoding="utf-8") for page in pages)
    code = " ".join(re.findall(r"```.*?```|`[^`]+`", text, re.DOTALL))
    public = {name for name in (*dir(pdp.Network), *pdp.__all__) if not name.startswith("_")}
    assert public - set(re.findall(r"\w+", code)) == set()
    assert pdp.Network.__bases__ == (object,)


def test_an_observer_hears_of_every_run_until_it_is_closed():
    net, epochs, ends, counted = pdp.example("gsm"), [], [], []
    with net.observe(
        lambda net: counted.append(net.epochno),
        count=2,
        on_progress=lambda _, history: epochs.extend(history.epoch),
        on_end=lambda net: ends.append(net.place.process),
    ):
        net.train(5)
        net.test()
    net.train(2)
    assert (counted, epochs, ends) == ([2, 4], [1, 2, 3, 4, 5], ["train", "test"])
    assert not net.observers


def test_fast_mode_limits_only_a_report():
    net, exact, limited = pdp.example("xor"), [], []
    net.observe(exact.append, granularity="pattern")
    net.observe(limited.append, granularity="pattern", report="Mine")
    with pytest.warns(pdp.PDPWarning, match="Mine asks for every pattern"):
        net.train(2, fastrun=True)
    assert (len(exact), len(limited)) == (8, 2)


def test_a_log_that_a_callback_starts_and_stops_covers_just_those_epochs(tmp_path):
    net, file = pdp.example("xor"), tmp_path / "log.txt"

    def switch(net):
        if net.epochno in (2, 5):
            net.setoutputlog(file=file, objects=["epochno"], status=net.epochno == 2)

    net.train(8, callback=switch)
    assert np.loadtxt(file).tolist() == [3, 4, 5]
