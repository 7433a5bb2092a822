"""What goes beyond PDPTool works in sweeps, their folders and logs."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pdptool_py as pdp

WORDS = pdp.Patterns.from_symbols(["abcab", "cba", "bca"])


def setting(pool, **fields):
    return lambda net: [setattr(net.pool[pool], *item) for item in fields.items()]


def weighted(net, frequency=(3, 1, 0.5)):
    net.loadpattern(WORDS.with_frequency(frequency), usefor="both")


def sparse(net):
    net.pool["hidden"].proj_from("context").density = 0.5


FEATURES = {
    "tanh": (setting("hidden", actfunction="tanh"), {}),
    "softmax": (setting("output", actfunction="softmax"), {}),
    "noise": (setting("hidden", netnoise=0.3, testactnoise=0.1), {}),
    "frequency": (weighted, {}),
    "rtrain": (weighted, {"trainmode": "rtrain"}),
    "density": (sparse, {}),
    "units lesioned": (lambda net: net.lesion("hidden", units=[1]), {}),
    "links cut": (lambda net: net.lesion("output", frompool="hidden", fraction=0.5, seed=1), {}),
    "bptt": (lambda net: None, {"lgrain": "sequence", "bptt": 1}),
    "adam": (lambda net: None, {"optimizer": "adam"}),
    "dbd": (lambda net: None, {"optimizer": "dbd"}),
    "dougs": (lambda net: None, {"optimizer": "dougs"}),
}


def network(change, seed=9):
    net = pdp.srn("abc", 4, seed=seed)
    net.loadpattern(WORDS)
    change(net)
    return net


@pytest.mark.parametrize("feature", FEATURES)
def test_a_run_is_that_seed_trained_alone_and_logged(feature, tmp_path):
    change, options = FEATURES[feature]
    plan = {"grid": options, "nepochs": 4, "folder": tmp_path / "runs"}
    pdp.sweep(network(change), 1, **plan)
    result = pdp.sweep(network(change), 3, **plan)
    for run in result.runs[::2]:
        alone, log = network(change, run.seed), tmp_path / f"{run.seed}.txt"
        alone.settrainopts(**options)
        alone.setoutputlog(file=log, objects="tss hidden.proj(3).weight")
        alone.train(4)
        rows = np.loadtxt(log)
        assert_allclose(run.history["tss"], rows[:, 0], 1e-10)
        assert_allclose(run.network.pool["hidden"].proj[2].weight.ravel(), rows[-1, 1:], 0, 1e-10)
        assert_allclose(run.tests["test_tss"], alone.test().tss, 1e-10)
        assert_allclose(run.network.train(2).tss, alone.train(2).tss, 1e-10)
    with pytest.raises(pdp.FileError, match="another sweep"):
        pdp.sweep(network(setting("hidden", actnoise=0.2)), 3, **plan)


def test_precision_is_a_condition_like_any_other(tmp_path):
    plan = {"grid": {"precision": ["double", "single"]}, "nepochs": 4, "folder": tmp_path}
    pdp.sweep(network(weighted), 1, **plan)
    double, single = pdp.sweep(network(weighted), 2, **plan).summary["test_tss"].reshape(2, 2)
    assert_allclose(single, double, 1e-4)
    assert (single != double).all()


def test_a_folder_refuses_other_frequencies(tmp_path):
    pdp.sweep(network(weighted), 1, nepochs=1, folder=tmp_path)
    with pytest.raises(pdp.FileError, match=r"patterns .* were different"):
        pdp.sweep(network(lambda net: weighted(net, [1, 1, 2])), 2, nepochs=1, folder=tmp_path)


def test_trained_weights_keep_their_links_and_each_seed_has_its_own_noise():
    net = network(sparse)
    net.train(20)
    for each in pdp.sweep(net, 2, nepochs=0).networks:
        assert_array_equal(each.get_weights()[2], net.get_weights()[2])
        assert each.test().tss == net.test().tss
    net.pool["hidden"].testnetnoise = 0.5
    assert len(set(pdp.sweep(net, 3, nepochs=0).summary["test_tss"])) == 3
