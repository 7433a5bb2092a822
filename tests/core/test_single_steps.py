"""Inputs of the user's choice, one at a time; tests that keep last steps; collapsed outputs."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pdptool_py as pdp
from pdptool_py.running import recording

STRINGS = ["abcab", "cab", "bbca"]


def language_model(**options):
    net = pdp.srn("a b c", 5, actfunction="tanh softmax", seed=1, **options)
    net.loadpattern(STRINGS)
    return net


def test_presenting_gives_what_a_test_gives():
    net = language_model(mu=0.3)
    net.train(3)
    expected, twin = net.test(["abca"]).output, net.copy()
    inputs = ["a", {"b": 1}, [0, 0, 1]]
    outputs = [net.present(given, start=not step) for step, given in enumerate(inputs)]
    assert_allclose(outputs, expected, 1e-13)
    assert_array_equal(net.pool["output"].activation, outputs[-1])
    assert net.train(2).tss.tolist() == twin.train(2).tss.tolist()


@pytest.mark.parametrize("by_sequence", [False, True])
def test_learning_step_by_step_is_an_epoch_of_training(by_sequence):
    options = {"bptt": 1, "lgrain": "sequence"} if by_sequence else {}
    net, twin = (language_model(lrate=0.1, **options) for _ in range(2))
    for string in STRINGS:
        for step in range(len(string) - 1):
            net.present(string[step], start=not step)
            net.learn(string[step + 1], update=not by_sequence or step == len(string) - 2)
    twin.train(1)
    net.settrainopts(wrange=3)  # it has been trained, so nothing is redrawn
    for mine, theirs in zip(net.get_weights(), twin.get_weights(), strict=True):
        assert_allclose(mine, theirs, 0, 1e-12)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda net: net.learn("a"), "first call present"),
        (lambda net: net.present("d"), "no unit 'd'"),
        (lambda net: net.present([1, 0, 0, 0]), "3 inputs, not 4"),
        (lambda net: net.present([1, np.nan, 0]), "NaN"),
        (lambda net: net.present(None), "3 inputs"),
        (lambda net: (net.present("a"), net.learn([1, np.nan, 0])), "all of its targets, or none"),
        (lambda net: net.generate("a", stop="z"), "no unit 'z'"),
        (lambda net: pdp.bp(1, 1).learn(2), "over 1"),
        (lambda net: pdp.example("jets").present("Ken"), "Only bp and srn"),
        (lambda net: pdp.example("xor").generate("a"), "named softmax or logistic"),
    ],
)
def test_a_bad_step_is_explained(call, cause):
    with pytest.raises(pdp.PDPError, match=cause):
        call(language_model())


def test_generated_symbols_come_as_often_as_the_outputs_say():
    net = language_model(lrate=0.01)
    net.train(5)
    chances = net.test(["abc"]).output[-1]
    pdp.rng(1)
    for temperature in (1, 0.5):
        drawn = [net.generate("ab", 1, temperature=temperature)[-1] for _ in range(1500)]
        expected = chances ** (1 / temperature) / (chances ** (1 / temperature)).sum()
        assert_allclose([drawn.count(x) / 1500 for x in "abc"], expected, atol=0.04)
    assert net.generate("ab", 1, temperature=0)[-1] == "abc"[chances.argmax()]
    assert net.generate("a", 30, seed=4) == net.generate(["a"], 30, seed=4)
    assert (
        "".join(net.generate("a", stop="c", seed=4)).index("c")
        == len(net.generate("a", stop="c", seed=4)) - 1
    )


def test_softmax_surprisal_is_exact_without_recorded_outputs():
    net = language_model()
    net.pool["output"].proj_from("bias").weight = [0, 0, -2000]
    result = net.test(["abc"], record=["hidden"])
    assert result.surprisal[0] == pytest.approx(-np.log2(net.test(["ab"]).output[0, 1]))
    assert result.surprisal[1] == pytest.approx(2000 / np.log(2), rel=0.01)


@pytest.mark.parametrize("name", ["gsm", "semantic", "xor", "rule78", "jets_cl", "jets", "cube"])
@pytest.mark.parametrize("window_bytes", [1, 3000, 10**6])
def test_keeping_last_steps_gives_those_of_the_whole_test(name, window_bytes, monkeypatch):
    monkeypatch.setattr(recording, "_WINDOW_BYTES", window_bytes)
    net = pdp.example(name)
    if name == "gsm":
        net.pool["hidden"].testnetnoise = 0.5
    if name == "xor":
        net.settestopts(cascade=1, ncycles=7)
    stepped, whole = net.copy(), net.copy().test()
    results = [net.test(keep="last")]
    if net.patterns_for("test"):
        stepped.test(keep="last", mode="step", granularity=net.program.units[0], count=3)
        results.append(stepped.runprocess(process="test"))
    for result in results:
        assert [*result] == [*whole.last]
        for pool, values in result.activation.items():
            assert_array_equal(values, whole.last[pool])


def test_collapsed_outputs_are_reported_once_and_the_remedy_works():
    words = [f"w{number}" for number in range(100)]
    chances = 1 / np.arange(1, 101)
    text = np.random.default_rng(0).choice(words, (1000, 10), p=chances / chances.sum()).tolist()

    def bits_after_training(**options):
        net = pdp.srn(words, 30, seed=1, **options)
        net.loadpattern(text)
        net.train(2)
        net.train(1)
        return net.test(text[:100]).surprisal.mean()

    with pytest.warns(pdp.PDPWarning, match="collapsed") as warned:
        assert bits_after_training() > np.log2(100)
    assert len(warned) == 1 and warned[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        assert bits_after_training(actfunction={"output": "softmax"}, optimizer="adam") < 6
        assert bits_after_training(errmeas="cee", lrate=0.01, momentum=0) < 6
        bits_after_training(lrate=1e-4, momentum=0)  # slow, but not collapsed
