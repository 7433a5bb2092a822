"""A write that reads back takes effect, or is refused: in every program, field and moment."""

from itertools import product

import numpy as np
import pytest

import pdptool_py as pdp


def made(kind):
    """A small network in which every weight matters, and a pool and projection to write to."""
    if kind in ("iac", "cs"):
        net = pdp.Network(kind, seed=1)
        net.add_pool("hidden", 3, unames="a b c")
        net.add_pool("output", 3)
        net.connect("hidden", "output", weight=0.3)
        net.connect("output", "hidden", weight=0.3)
        net.settestopts(ncycles=4, **({"nupdates": 9, "istr": 0.2} if kind == "cs" else {}))
        net.loadpattern([{"a": 0.9}, {"b": 0.8}])
        return net
    if kind == "cl":
        net = pdp.Network("cl", seed=1)
        net.connect(net.add_pool("input", 2, "input"), net.add_pool("output", 3, "output"))
        net.loadpattern(pdp.Patterns([[1, 0], [0, 1], [1, 1]]))
    elif kind == "pa":
        net = pdp.pa(2, 2, seed=1, actfunction="linear", lrate=0.1)
        net.loadpattern(pdp.Patterns([[1, 0], [0, 1], [1, 1]], [[1, 0], [0, 1], [1, 1]]))
    elif kind == "rbp":
        net = pdp.rbp(2, 3, 2, seed=1, nintervals=2, nticks=2)
        rows = np.eye(2)
        net.loadpattern([[("hard", "input", 0, 2, x), ("target", "output", 1, 1, x)] for x in rows])
    elif kind == "bp":
        net = pdp.bp(2, 3, 2, seed=1)
        net.loadpattern(pdp.Patterns([[1, 0], [0, 1], [1, 1]], [[1, 0], [0, 1], [1, 1]]))
    else:
        net = pdp.srn("a b c", 3, seed=1, clearval=-1, mu=0.5)
        net.loadpattern(["abcab", "cba"])
    return net


def step(net, process, count=1):
    net.runprocess(process=process, mode="step", granularity=net.program.units[0], count=count)


def moments(net):
    """The runs that lead up to each: (process, steps), or (process, None) for a whole pass."""
    runs = [(process, count) for process in net.program.processes for count in (1, None)]
    return [(), *product(runs), *(pair for pair in product(runs, runs) if pair[0][0] != pair[1][0])]


def at(kind, moment):
    net = made(kind)
    for process, count in moment:
        if count:
            step(net, process, count)
        else:
            net.runprocess(process=process, mode="step", granularity="epoch")
    return net


def future(net, process):
    before = net.prepare(process)
    result = net.runprocess(process=process, mode="step", granularity="epoch")
    if process == "train":
        return [each.tolist() for each in net.get_weights()]
    return result["output"][before.presented * before.under_way - net.place.presented :].tolist()


def part_with(net, field):
    if field in net.program.matrices:
        return net.pool["output"].proj[-1]
    return net.pool["hidden" if "hidden" in net.pool else "output"]


def is_read_next(net, field, process):
    """Whether the rules have the next run use the field. Otherwise it is computed anew first."""
    is_in_pattern = net.prepare(process).under_way and net.prepare(process).step > 0
    return {
        "weight": True,
        "dweight": process == "train",
        "wed": process == "train",
        "extinput": True,
        "activation": net.type == "srn" or (net.type in ("rbp", "iac", "cs") and is_in_pattern),
        "netinput": net.type == "rbp" and is_in_pattern,
    }.get(field, False)


def written(kind, moment, field, value, in_place):
    """The network after the write, or None if it was refused."""
    net = at(kind, moment)
    part = part_with(net, field)
    values = np.linspace(value, 1.1 - value, np.prod(part.shape)).reshape(part.shape)
    try:
        if in_place:
            getattr(part, field)[...] = values
        else:
            setattr(part, field, values)
        net.get_weights()
    except pdp.PDPError:
        assert not np.array_equal(getattr(part, field), values)
        return None
    assert np.array_equal(getattr(part, field), values)
    return net


@pytest.mark.parametrize("kind", ["bp", "srn", "rbp", "pa", "cl", "iac", "cs"])
def test_a_write_takes_effect_or_is_refused(kind):
    program, lost = made(kind).program, []
    fields = program.vectors + program.matrices
    for moment, field in product(moments(made(kind)), fields):
        one = written(kind, moment, field, 0.9, in_place=False)
        if one is None:
            assert written(kind, moment, field, 0.9, in_place=True) is None
            continue
        for process in program.processes:
            outcome = future(one.copy(), process)
            assert future(written(kind, moment, field, 0.9, in_place=True), process) == outcome
            other = future(written(kind, moment, field, 0.2, in_place=False), process)
            if is_read_next(at(kind, moment), field, process) and other == outcome:
                lost.append((moment, field, process))
    assert not lost, lost


@pytest.mark.parametrize("last", ["train", "test"])
@pytest.mark.parametrize("process", ["train", "test"])
def test_hidden_units_that_were_set_are_the_next_context(last, process):
    net = made("srn")
    net.train(2) if last == "train" else net.test()
    net.pool["hidden"].activation = [0.1, 0.2, 0.3]
    net.pool["context"].activation = 1
    step(net, process)
    assert net.pool["context"].activation.tolist() == [0.6, 0.7, 0.8]


def test_a_write_to_any_old_slice_is_reported():
    net = made("bp")
    projection, rows = net.pool["output"].proj_from("hidden"), []
    for _ in range(10):
        rows.append(projection.weight[0])
        net.train(1)
    for row in rows:
        row[0] = 0
        with pytest.raises(pdp.NetworkError, match="old slice"):
            net.test()
    net.test()


def test_a_write_to_one_of_very_many_old_slices_is_reported_before_saving(tmp_path):
    net = made("bp")
    projection, rows = net.pool["output"].proj_from("hidden"), []
    for _ in range(200):
        rows.append(projection.weight[0])
        net.train(1)
    rows[100][0] = 0
    with pytest.raises(pdp.NetworkError, match="old slice"):
        net.saveweights(tmp_path / "net.wt")
