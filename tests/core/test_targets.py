"""Targets that logistic units cannot have been meant to reach are refused."""

import numpy as np
import pytest

import pdptool_py as pdp
from pdptool_py import Patterns

INPUTS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])


def loaded(program, targets):
    if program == "rbp":
        net = pdp.Network("rbp", seed=1)
        net.connect(net.add_pool("input", 2, "input"), net.add_pool("output", 1, "output"))
        pairs = zip(INPUTS, targets, strict=True)
        net.loadpattern(
            [[("hard", "input", 0, 4, a), ("target", "output", 3, 1, [b])] for a, b in pairs]
        )
    elif program == "srn":
        net = pdp.srn(2, 3, 1, seed=1)
        net.loadpattern(
            Patterns.from_sequences([(INPUTS[:2], targets[:2]), (INPUTS[2:], targets[2:])])
        )
    else:
        net = pdp.bp(2, 3, 1, seed=1)
        net.loadpattern(Patterns(INPUTS, targets))
    return net


@pytest.mark.parametrize("program", ["bp", "srn", "rbp"])
@pytest.mark.parametrize(
    ("targets", "cause", "can_test"),
    [
        ([0, 3, 1, 0], r"cannot reach the target 3.0 \(pattern 'p[12]', unit 1", False),
        ([-0.2, 0.1, 0.4, -0.3], r"different negative values: -0.2 .* and -0.3 ", False),
        ([-1, 1, 1, -1], "only training targets are 1 and -1", True),
        ([-0.9, 0.9, 0.9, -0.9], "only training targets are 0.9 and -0.9", True),
    ],
)
def test_unreachable_targets_are_refused(program, targets, cause, can_test):
    net = loaded(program, targets)
    if can_test:
        assert net.test().tss > 0
    for run in (net.train,) if can_test else (net.train, net.test):
        with pytest.raises(pdp.PatternError, match=cause):
            run()
    assert net.epochno == 0


@pytest.mark.parametrize("program", ["bp", "srn", "rbp"])
def test_one_negative_value_is_dont_care(program):
    marked, blank = loaded(program, [-9, 1, 0, -9]), loaded(program, [np.nan, 1, 0, np.nan])
    assert marked.train(3).tss.tolist() == blank.train(3).tss.tolist()
    assert loaded(program, [np.nan, 1, 1, np.nan]).train(1).tss[0] > 0


def test_negative_codes_are_refused_for_logistic_outputs():
    net = pdp.srn(2, 3, 2)
    net.loadpattern(Patterns.from_symbols(["abab"], codes={"a": [1, 0], "b": [-1, 1]}))
    with pytest.raises(pdp.PatternError, match="Codes are targets too"):
        net.train(1)


@pytest.mark.parametrize("program", ["bp", "srn", "rbp"])
@pytest.mark.parametrize("actfunction", ["tanh", "linear", "relu"])
def test_other_units_take_negative_targets_as_values(program, actfunction):
    targets = np.array([-1, -0.5, 3, np.nan])
    net = loaded(program, targets)
    net.pool["output"].actfunction = actfunction
    result = net.test()
    assert set(result.target.ravel()) >= {-1, -0.5, 3}
    assert result.tss == pytest.approx(np.nansum((result.target - result.output) ** 2))
    net.pool["output"].actfunction = "logistic"
    with pytest.raises(pdp.PatternError, match="cannot reach"):
        net.test()


def test_a_softmax_steps_targets_are_all_given_or_all_dont_care():
    net = pdp.bp(2, 2, seed=1)
    net.pool["output"].actfunction = "softmax"
    targets = [[0.5, 0.5], [np.nan, np.nan], [-1, -1], [0, 1]]
    assert (net.test(Patterns(INPUTS, targets)).pce > 0).tolist() == [True, False, False, True]
    for mixed in ([1, -1], [np.nan, 1]):
        with pytest.raises(pdp.PatternError, match="softmax unit cannot have the target"):
            net.test(Patterns(INPUTS[:1], [mixed]))


def test_one_pool_of_1_and_minus_1_is_refused_beside_a_sound_one():
    net = pdp.Network("bp")
    net.add_pool("input", 1, "input")
    for name in ("sound", "signed"):
        net.connect("input", net.add_pool(name, 1, "output"))
    with pytest.raises(pdp.PatternError, match=r"only training targets are 1 and -1.*signed"):
        net.loadpattern(pdp.Patterns([[0], [1]], [[0, 1], [1, -1]]))
        net.train(1)
