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


def described(patterns):
    if patterns.events is not None:
        return repr(list(patterns.events.in_patterns(range(len(patterns)))))
    return repr((patterns.lengths, patterns.inputs.tolist(), patterns.targets.tolist()))


@pytest.mark.parametrize("kind", KINDS)
def test_sets_are_joined_and_saved(kind, tmp_path):
    make, network = KINDS[kind]
    whole = make(names=["a", 'b, "50%"', "1"], frequency=[1, 1 / 3, 0])
    joined = whole[:1].with_frequency(None) + whole[1:]
    joined.save(tmp_path / "a.pat")
    expected = network().loadpattern(whole)
    for source in (joined, tmp_path / "a.pat"):
        loaded = network().loadpattern(source)
        assert described(loaded) == described(expected)
        assert (loaded.names, loaded.frequency.tolist()) == (whole.names, [1, 1 / 3, 0])


@pytest.mark.parametrize("name", ["p1", "name", "0"])
def test_saved_values_are_not_taken_for_headings(name, tmp_path):
    for first in ([0, 1, 2], [0, 1, 0], [0.1 + 0.2, -1e-300, np.nan]):
        table = np.array([first, [1, 1, 1]])
        Patterns(table[:, :2], table[:, 2], [name, name]).save(tmp_path / "a.pat")
        loaded = pdp.bp(2, 1).loadpattern(tmp_path / "a.pat")
        np.testing.assert_array_equal(np.hstack([loaded.inputs, loaded.targets]), table)


def test_joined_symbols_are_matched_by_name(tmp_path):
    joined = Patterns.from_symbols(["ca"]) + Patterns.from_symbols(["#b", "bc"])
    assert joined.names == ("p1", "p2", "p3")
    joined.save(tmp_path / "a.pat")
    assert (tmp_path / "a.pat").read_text() == "SeqLocal a b c\np1 c a\np2 # b\np3 b c\n"
    for other in (Patterns(EYE, EYE), KINDS["events"][0]()):
        with pytest.raises(pdp.PatternError, match="join"):
            joined + other


def test_a_split_deals_each_sequence_once():
    patterns = Patterns(np.arange(10), np.zeros(10), frequency=np.arange(10))
    parts = patterns.split(0.6, 0.1, seed=1)
    dealt = [part.frequency.tolist() for part in parts]
    assert [len(part) for part in dealt] == [6, 1, 3] and dealt[0] == sorted(dealt[0])
    assert sorted(Patterns.join(parts).inputs.ravel()) == list(range(10))
    assert patterns.split(0.6, 0.4, seed=1)[0].names == parts[0].names
    assert patterns.split(0.6, seed=2)[0].names != parts[0].names
    for fractions in [(), (1,), (0.01,), (0.6, 0.6), (80,)]:
        with pytest.raises(pdp.PDPError):
            patterns.split(*fractions)
