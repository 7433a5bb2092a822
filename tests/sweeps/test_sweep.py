import csv
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import pdptool_py as pdp

XOR = pdp.Patterns([[0, 0], [0, 1], [1, 0], [1, 1]], [[0], [1], [1], [0]])


def xor(seed, hidden=3):
    net = pdp.bp(2, hidden, 1, seed=seed, trainmode="ptrain")
    net.loadpattern(XOR)
    return net


def weights(net):
    return np.concatenate([proj.weight.ravel() for pool in net.pool for proj in pool.proj])


def test_each_run_is_that_seed_and_condition_run_alone():
    grid = {"lrate": [0.05, 0.2], "mu": [0, 0.3]}
    result = pdp.sweep(pdp.example("gsm"), 3, grid, nepochs=4, test_at=[0, 3])
    assert [(*run.condition.values(), run.seed) for run in result.runs] == [
        (lrate, mu, seed) for lrate in (0.05, 0.2) for mu in (0, 0.3) for seed in (1, 2, 3)
    ]
    for run in result.runs:
        alone = pdp.example("gsm")
        alone.setseed(run.seed)
        alone.settrainopts(**run.condition)
        first, early, middle = alone.test().tss, alone.train(3).tss, alone.test().tss
        late, last = alone.train(1).tss, alone.test().tss
        assert_array_equal(run.table["epoch"], range(5))
        assert_allclose(run.table["tss"], [np.nan, *early, *late], 1e-10)
        assert_allclose(run.table["test_tss"], [first, np.nan, np.nan, middle, last], 1e-10)
        assert_allclose(weights(run.network), weights(alone), 0, 1e-10)
        assert run.network.epochno == 4


def test_a_run_does_not_depend_on_its_neighbours_or_on_tests():
    gsm = pdp.example("gsm")
    crowd = pdp.sweep(gsm, 19, {"lrate": [0.3, 0.1]}, nepochs=40, test_at=[1, 17], workers=1)
    for seed in (1, 14, 19):
        (alone,) = pdp.sweep(gsm, [seed], {"lrate": 0.1}, nepochs=40).networks
        assert_array_equal(weights(crowd.runs[18 + seed].network), weights(alone))


def test_the_users_network_and_stream_are_left_alone():
    gsm = pdp.example("gsm")
    before = weights(gsm)
    pdp.rng(3)
    expected = pdp.rand()
    pdp.rng(3)
    pdp.sweep(gsm, 2, {"lrate": [0.7]}, nepochs=2)
    with pytest.warns(pdp.PDPWarning, match="all one subject"):
        pdp.sweep(lambda seed: gsm, 2, nepochs=2, measure=lambda net: {"draw": pdp.rand()})
    pdp.sweep(xor, 2, nepochs=2)
    assert_array_equal(weights(gsm), before)
    assert (pdp.current(), pdp.rand(), gsm.epochno) == (gsm, expected, 0)
    assert gsm.trainopts.lrate != 0.7


def test_a_function_gets_its_parameters_and_the_rest_are_options():
    def build(seed, hidden, corpus):
        net = xor(seed, hidden)
        pdp.loadpattern(corpus, usefor="train")
        return net

    grid = {"hidden": np.array([2, 5]), "corpus": {"all": XOR, "half": XOR[:2]}, "NEPOCHS": [1, 3]}
    result = pdp.sweep(build, 1, grid)
    assert list(result.summary["corpus"]) == ["all", "all", "half", "half"] * 2
    for run in result.runs:
        net = run.network
        assert (net.pool["hidden"].nunits, net.epochno) == tuple(run.condition.values())[::2]
        assert (
            len(net.patterns[net.trainopts.trainset])
            == {"all": 4, "half": 2}[run.condition["corpus"]]
        )


def test_functions_draw_from_their_own_runs_seed():
    def draws(seeds):
        def measure(net):
            return {"weight": weights(net)[0], "draw": pdp.rand()}

        return pdp.sweep(lambda seed: xor(None), seeds, nepochs=0, measure=measure).summary

    three, last = draws(3), draws([3])
    for name in ("weight", "draw"):
        assert len(set(three[name])) == 3
        assert three[name][2] == last[name][0]


def test_a_measure_may_lesion_the_network():
    def lesioned(net):
        net.pool["output"].proj[0].weight = net.pool["output"].proj[1].weight = 0
        return {"damaged": pdp.runprocess(process="test").tss}

    result = pdp.sweep(xor, 2, nepochs=9, test_at=4, measure=lesioned)
    assert_allclose(result.curves("damaged")["mean"], [1, 1])
    assert_array_equal(result.table["tss"], pdp.sweep(xor, 2, nepochs=9).table["tss"])


def test_assigned_weights_stay_if_frozen_and_otherwise_are_not_dropped_in_silence():
    net = xor(1)
    projection = net.pool["hidden"].proj[0]
    projection.weight = -2
    with pytest.warns(pdp.PDPWarning, match="draws its own weights"):
        pdp.sweep(net, 2, nepochs=1)
    projection.lrate = 0
    first, second = pdp.sweep(net, 2, nepochs=1).networks
    assert_array_equal(second.pool["hidden"].proj[0].weight, [[-2]] * 3)
    assert weights(first)[-1] != weights(second)[-1]


def test_a_frozen_projection_keeps_what_was_trained_or_written():
    net = xor(1)
    never_trained, trained, written, free = net.pool.projections()
    never_trained.lrate = 0
    net.train(20)
    written.weight[0] = 0.25
    trained.lrate = written.lrate = 0
    with warnings.catch_warnings(action="error"):
        result = pdp.sweep(net, [2], {"wrange": [0.01]}, nepochs=1, test_at=0, measure=sizes)
    first, second, third, _ = result.networks[0].get_weights()
    assert_array_equal(second, trained.weight)
    assert third[0, 0] == 0.25 and abs(first).max() < 0.01
    assert result.table["size"][0] < 0.01 < abs(free.weight).max()


def sizes(net):
    return {"size": abs(net.get_weights()[-1]).max()}


def test_a_sweep_that_does_not_train_tests_the_weights_that_it_is_given():
    net = xor(1)
    untrained = pdp.sweep(net, 3, nepochs=0).summary["test_tss"]
    assert len(set(untrained)) == 3
    net.train(300)
    for plan in ({"nepochs": 0}, {"grid": {"nepochs": [0]}}):
        assert pdp.sweep(net, 3, **plan).summary["test_tss"].tolist() == [net.test().tss] * 3


@pytest.mark.parametrize("measure", [None, lambda net: {"test_tss": net.test().tss}])
def test_logs_set_in_the_function_record_their_runs(measure, tmp_path):
    def build(seed):
        net = xor(seed)
        net.setoutputlog(file=tmp_path / f"train{seed}.txt")
        net.train(1)
        net.setoutputlog(file=tmp_path / f"test{seed}.txt", process="test")
        return net

    plan = {"nepochs": 3, "test_at": 1, "measure": measure, "folder": tmp_path / "runs"}
    with warnings.catch_warnings(action="error"):
        pdp.sweep(build, 1, **plan)
        result = pdp.sweep(build, 2, **plan)
    for run in result.runs:
        assert_array_equal(np.loadtxt(tmp_path / f"train{run.seed}.txt")[1:, 1], run.history["tss"])
        assert_array_equal(
            np.loadtxt(tmp_path / f"test{run.seed}.txt")[:, 1], run.tests["test_tss"]
        )
    assert len(list(tmp_path.glob("*.txt"))) == 4


def test_curves_are_students_intervals():
    result = pdp.sweep(xor, 6, {"lrate": [0.1, 0.9]}, nepochs=30)
    table, curves = pd.DataFrame(result.table), pd.DataFrame(result.curves("tss", 0.9))
    assert len(curves) == 60
    for row in curves.iloc[::7].itertuples():
        values = table.query(f"lrate == {row.lrate} and epoch == {row.epoch}")["tss"]
        expected = stats.t.interval(0.9, 5, values.mean(), stats.sem(values))
        assert_allclose([row.mean, row.low, row.high, row.nruns], [values.mean(), *expected, 6])
    assert np.isnan(pdp.sweep(xor, 1, nepochs=2).curves()["low"]).all()


def test_a_run_that_meets_ecrit_stops_and_keeps_its_place_in_the_curve():
    grid = {"ecrit": 0.1}
    ends = pdp.sweep(xor, 4, grid, nepochs=2000).summary["epoch"]
    assert len(set(ends)) > 2 and max(ends) < 1500
    result = pdp.sweep(xor, 4, grid, nepochs=2000, test_at=[0, min(ends), 1500])
    assert_array_equal(result.summary["epoch"], ends)
    for measure in ("tss", "test_tss"):
        curve = result.curves(measure)
        assert set(curve["nruns"]) == {4}
        assert curve["mean"][-1] == pytest.approx(result.summary[measure].mean())
    assert list(result.curves("test_tss")["epoch"]) == [0, min(ends), max(ends)]


def test_divergence_is_reported_and_loses_no_other_run():
    with pytest.warns(pdp.PDPWarning, match="3 of 6 runs diverged.*wdecay=50, seed=1.*epoch"):
        result = pdp.sweep(xor, 3, {"wdecay": [50, 0]}, nepochs=200, test_at=[1])
    assert result.diverged == result.runs[:3]
    assert [bool(error) for error in result.summary["error"]] == [True] * 3 + [False] * 3
    assert np.isnan(result.summary["tss"][:3]).all()
    assert set(result.curves()["wdecay"]) == {0}
    assert_array_equal(result.summary["tss"][3:], pdp.sweep(xor, 3, nepochs=200).summary["tss"])


def test_the_plot_has_a_line_and_a_band_per_condition():
    from matplotlib.figure import Figure

    result = pdp.sweep(xor, 3, {"lrate": {"$slow_^$": 0.1, "fast": 0.9}}, nepochs=5)
    ax = result.plot(ax=Figure().subplots())
    ax.figure.draw_without_rendering()
    assert [text.get_text() for text in ax.get_legend().texts] == ["lrate=$slow_^$", "lrate=fast"]
    assert_array_equal(ax.lines[1].get_ydata(), result.curves()["mean"][5:])
    assert (
        ax.collections[1].get_paths()[0].vertices[:, 1].max() == result.curves()["high"][5:].max()
    )


def test_csv_keeps_every_digit_and_no_formula(tmp_path):
    result = pdp.sweep(xor, 1, {"lrate": {"=1+1": 0.1, 'a,"é"': 0.2}}, nepochs=2)
    result.save_csv(tmp_path / "table.csv")
    with open(tmp_path / "table.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["lrate"] for row in rows] == ["'=1+1"] * 2 + ['a,"é"'] * 2
    assert [float(row["tss"]) for row in rows] == list(result.table["tss"])
    assert [row["test_tss"] == "" for row in rows] == [True, False] * 2


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"network": "gsm"}, "needs a network or a function"),
        ({"network": lambda: None}, "calls your function with `seed`"),
        ({"network": lambda seed, size: None}, "missing a required argument: 'size'"),
        ({"network": lambda seed: None}, "must return a network"),
        ({"network": lambda seed: pdp.bp(2, 2, 1)}, "patterns"),
        ({"seeds": 0}, "seeds must be"),
        ({"seeds": []}, "no values"),
        ({"seeds": [1, 2, 1]}, "1 more than once"),
        ({"seeds": [1.5]}, "whole number"),
        ({"seeds": range(10**12)}, "limit"),
        ({"seeds": 2000, "grid": {"lrate": range(1000)}}, "at most 1,000,000 runs"),
        ({"grid": [0.1]}, "must map names"),
        ({"grid": {"lrat": [0.1]}}, "Did you mean 'lrate'"),
        ({"grid": {"lrate": [0.1, -1]}}, "lrate must be"),
        ({"grid": {"lrate": [1, 1.0]}}, "more than once"),
        ({"grid": {"lrate": [0.1], "LRATE": [0.2]}}, "lrate twice"),
        ({"grid": {"hidden": [XOR]}}, "Name each value"),
        ({"grid": {"seed": [1]}}, "cannot have 'seed'"),
        ({"grid": {"nepochs": [1]}}, "not both"),
        ({"test_at": [6]}, "training ends at 5"),
        ({"test_at": [-1]}, "test_at"),
        ({"measure": "tss"}, "must be a function"),
        ({"measure": lambda net: 1.0}, "numbers by name"),
        ({"measure": lambda net: {"tss": 1}}, "Try 'test_tss'"),
        ({"workers": 0}, "workers must be"),
    ],
)
def test_mistakes_are_named_before_anything_is_saved(mistake, message, tmp_path):
    with pytest.raises(pdp.PDPError, match=message):
        pdp.sweep(**{"network": xor, "seeds": 2, "nepochs": 5, "folder": tmp_path, **mistake})
    assert list(tmp_path.iterdir()) == []
