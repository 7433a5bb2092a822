"""Results that score themselves, probes and weights by unit name, and the builders."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pdptool_py as pdp


def answering(outputs, targets, lengths=None):
    """The result of a network that gives just these outputs."""
    outputs, count = np.array(outputs), len(outputs)
    net = pdp.bp(count, outputs.shape[1])
    net.set_weights([0, np.log(outputs / (1 - outputs)).T])
    cuts = np.cumsum(lengths or [1] * count)[:-1]
    sequences = zip(np.split(np.eye(count), cuts), np.split(np.array(targets), cuts), strict=True)
    return net.test(pdp.Patterns.from_sequences(sequences, names="abcde"[: len(cuts) + 1]))


OUTPUTS = [[0.4, 0.3, 0.1], [0.7, 0.8, 0.1], [0.5, 0.5, 0.5], [0.9, 0.1, 0.9], [0.2, 0.1, 0.95]]
TARGETS = [[1, 0, 0], [1, 0, 0], [-1, -1, -1], [1, 0, -1], [0, 0, 1]]


@pytest.mark.parametrize(
    ("how", "correct", "wrong"),
    [
        ({}, [0, 0, 0, 1, 1], ["a"]),
        ({"margin": 0.15}, [0, 0, 0, 1, 0], ["a", "c"]),
        ({"by": "most_active"}, [1, 0, 0, 1, 1], ["a"]),
        ({"by": "nearest"}, [1, 1, 0, 1, 1], []),
        ({"by": "nearest", "among": np.eye(3)}, [1, 0, 0, 1, 1], ["a"]),
    ],
)
def test_scores_by_step_and_by_sequence(how, correct, wrong):
    score = answering(OUTPUTS, TARGETS, [2, 2, 1]).score(**how)
    assert score.correct.tolist() == correct and score.wrong == wrong
    assert score.scored.tolist() == [1, 1, 0, 1, 1]
    assert score.accuracy == sum(correct) / 4
    assert score.sequence_accuracy == pytest.approx(1 - len(wrong) / 3)


@pytest.mark.parametrize("by", ["margin", "most_active", "nearest"])
def test_a_tie_is_never_right(by):
    assert answering([[0.5, 0.5]] * 2, np.eye(2)).score(by).accuracy == 0


def test_what_cannot_be_scored_is_refused():
    net = pdp.example("xor")
    with pytest.raises(pdp.PDPError, match="one target higher"):
        net.test().score("most_active")
    with pytest.raises(pdp.PDPError, match="none has a target"):
        net.test([[0, 1]]).score()
    with pytest.raises(pdp.OptionError, match="margin is for"):
        net.test().score("nearest", margin=0.1)
    with pytest.raises(pdp.PDPError, match="add up to 1"):
        _ = net.test().surprisal


def test_surprisal_of_logistic_outputs():
    bits = answering(OUTPUTS[:3], TARGETS[:3]).surprisal
    assert_allclose(bits, [1, -np.log2(0.7 / 1.6), np.nan])


def test_last_steps_and_settling():
    net = pdp.example("semantic")
    result = net.test()
    last, ticks = result.last, 28
    assert_array_equal(last.output, result.output[ticks - 1 :: ticks])
    assert_array_equal(last.target, result.target[ticks - 1 :: ticks])
    assert last.step.tolist() == [ticks - 1] * len(last) and len(set(last.name)) == len(last)
    moves = abs(np.diff(result["hidden"][:ticks], axis=0)).max(axis=1)
    limit = moves[-1] * 2
    assert result.settling_time(limit, "hidden")[0] == np.flatnonzero(moves >= limit)[-1] + 2
    assert np.isnan(result.settling_time(moves[-1] / 2, "hidden")[0])


def test_every_program_is_probed_by_unit_name():
    net = pdp.example("rumelhart")
    result = net.test()
    probes = net.test({"one": {"pine": 1, "isa": 1}})
    assert_allclose(probes.output, result.output[result.name == "pine_isa"], 1e-14)
    assert probes.name.tolist() == ["one"]
    net = pdp.example("gsm")
    assert_allclose(net.test([[{"b": 1}, {"t": 1}]]).output, net.test(["btx"]).output, 1e-14)
    net = pdp.pa("a b", "x y", actfunction="linear")
    net.pool["output"].proj_from("input")["y", "b"] = 3
    assert net.test([{"b": 0.5}, {"a": 1}]).output.tolist() == [[0, 1.5], [0, 0]]
    net = pdp.rbp("a b", 3, "x y", seed=1)
    net.loadpattern([[("hard", "input", 0, 3, [0, 1]), ("target", "output", 5, 2, [1, 0])]])
    assert_array_equal(net.test({"b": 1}).output, net.test().output)
    net = pdp.example("jets_cl")
    name = net.pool[1].unames[2]
    assert net.test({name: 1}).output.sum() == 1 and net.pool[1][name] == 1
    with pytest.raises(pdp.PatternError, match="no unit"):
        net.test({"nobody": 1})


def test_weights_are_indexed_by_unit_name():
    net = pdp.bp("cat dog cow", "yes no", seed=1)
    projection = net.pool["output"].proj_from("input")
    weight = projection.weight.copy()
    assert projection["no", "dog"] == weight[1, 1]
    assert_array_equal(projection[["no", "yes"], ["cow", "cat"]], weight[::-1, ::-2])
    projection[:, "CAT"] = 0
    assert_array_equal(net.copy().pool[2].proj[1].weight, weight * [0, 1, 1])
    with pytest.raises(pdp.NetworkError, match="Did you mean 'yes'"):
        projection["yess", "cat"]


def test_the_builders_of_pa_and_rbp_learn():
    net = pdp.pa(2, 2, actfunction="linear", lrate=0.5, seed=1)
    net.loadpattern(pdp.Patterns(np.eye(2), [[1, -1], [-1, 1]]))
    net.train(20)
    assert net.test().score(margin=0.01).accuracy == 1
    net = pdp.rbp(2, 4, 2, seed=1, lrate=0.2)
    rows = np.eye(2)
    net.loadpattern([[("hard", "input", 0, 7, x), ("target", "output", 5, 2, x)] for x in rows])
    net.train(300)
    assert net.test().last.score(margin=0.2).accuracy == 1
    assert [each.frompool for each in net.pool["hidden"].proj] == [
        "bias",
        "input",
        "hidden",
        "output",
    ]


def test_scripts_build_probe_and_score(tmp_path):
    pdp.Patterns(np.eye(2), np.eye(2)).save(tmp_path / "two.pat")
    script = Path(tmp_path, "s.m")
    script.write_text(
        "global net\nnewnet('bp', 'layers', {{'a', 'b'}, 3, {'x', 'y'}}, 'seed', 1, 'lrate', 1);\n"
        "loadpattern('two.pat'); runprocess; r = runprocess('process', 'test');\n"
        "s = scoretest('most_active'); right = s.accuracy; out = probeunits('b', 1);\n"
        "w = net.pool(3).proj(2).weight(1, unitindex('input', 'b')); bits = mean(r.surprisal);\n"
    )
    found, net = pdp.run_script(script), pdp.current()
    assert found["right"] == 1 and found["w"] == net.pool[2].proj[1][0, "b"]
    assert_allclose(np.ravel(found["out"]), net.test().output[1])
    assert found["bits"] == pytest.approx(net.test().surprisal.mean())
