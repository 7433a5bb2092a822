"""Pattern sets: their frequencies, and joining, splitting and saving them."""

import copy
import pickle

import numpy as np
import pytest

import pdptool_py as pdp
from pdptool_py import Patterns

FREQUENCY = [3, 0.5, 0]
EYE = np.eye(3)


def rbp():
    net = pdp.Network("rbp")
    net.connect(net.add_pool("a", 3, "input"), net.add_pool("b", 3, "output"))
    return net


def events(row):
    return [("hard", "a", 0, 2, row), ("target", "b", 3, 1, row)]


KINDS = {
    "plain": (lambda **more: Patterns(EYE, EYE, **more), lambda: pdp.bp(3, 2, 3)),
    "sequences": (
        lambda **more: Patterns.from_sequences([(EYE[:n], EYE[:n] / 2) for n in (1, 2, 3)], **more),
        lambda: pdp.srn(3, 2, 3),
    ),
    "symbols": (
        lambda **more: Patterns.from_symbols(["abc", "cb", "bca"], **more),
        lambda: pdp.srn("c b a", 2),
    ),
    "codes": (
        lambda **more: Patterns.from_symbols(
            ["aba", "ba", "bb"], codes={"a": [1, 1, 0], "b": [0, 1, 0.5]}, **more
        ),
        lambda: pdp.srn(3, 2, 3),
    ),
    "events": (
        lambda **more: Patterns.from_events(
            dict(zip("xyz", map(events, EYE), strict=True)), **more
        ),
        rbp,
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_frequencies_stay_with_their_patterns(kind, tmp_path):
    make, network = KINDS[kind]
    assert make().frequency is None
    patterns, net = make(frequency=FREQUENCY), network()
    assert patterns[[2, 0]].frequency.tolist() == [0, 3]
    net.loadpattern(patterns)
    net.save_checkpoint(tmp_path / "a.npz")
    nets = [
        net,
        net.copy(),
        pickle.loads(pickle.dumps(net)),
        pdp.load_checkpoint(tmp_path / "a.npz"),
    ]
    sets = [copy.deepcopy(patterns), *(each.patterns["patterns"] for each in nets)]
    assert [each.frequency.tolist() for each in sets] == [FREQUENCY] * 5
    assert patterns.with_frequency(None).frequency is None
    assert patterns.frequency.tolist() == FREQUENCY


@pytest.mark.parametrize(
    "frequency", [[1, 2], [1, -1, 1], [1, np.nan, 1], "abc", 2, np.ones((3, 3))]
)
def test_bad_frequencies_are_refused(frequency):
    with pytest.raises(pdp.PatternError, match=r"(?i)frequenc"):
        Patterns(EYE, EYE, frequency=frequency)
