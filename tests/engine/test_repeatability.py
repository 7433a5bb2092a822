"""How a run is divided, watched, saved or stopped does not change what is learned."""

import copy
import pickle

import numpy as np
import pytest
from plain_backprop import close, random_extended_network, random_network

import pdptool_py as pdp

pytestmark = pytest.mark.usefixtures("kernel")


def networks():
    yield pdp.example("gsm")
    yield pdp.example("encoder838")
    yield from map(random_network, range(300, 312))
    yield from map(random_extended_network, range(312, 337))


def state(net):
    parts = [p.weight for p in net.pool.projections()] + [p.dweight for p in net.pool.projections()]
    return np.concatenate([part.ravel() for part in parts])


def test_forty_calls_give_the_bits_of_one_with_or_without_tests():
    for whole in networks():
        pieces, tested = whole.copy(), whole.copy()
        history = whole.runprocess(nepochs=40, fastrun=True)
        for tss in history.tss:
            assert pieces.runprocess(nepochs=1).tss.tolist() == [tss]
            tested.runprocess(mode="step")
            tested.runprocess(process="test", mode="step", granularity="pattern", count=3)
            assert all(pool.activation.size for pool in tested.pool)
        assert np.array_equal(state(pieces), state(whole))
        assert np.array_equal(state(tested), state(whole))


@pytest.mark.parametrize(("granularity", "count"), [("pattern", 5), ("sequence", 2)])
def test_stepping_changes_only_rounding(granularity, count):
    for whole in networks():
        stepped = whole.copy()
        while stepped.epochno < 2:
            stepped.runprocess(mode="step", granularity=granularity, count=count)
        stepped.train(1)
        whole.train(stepped.epochno)
        close(state(stepped), state(whole))
        close(stepped.tss, whole.tss)


def through_checkpoint(net, folder):
    net.save_checkpoint(folder / "net.npz")
    return pdp.load_checkpoint(folder / "net.npz")


@pytest.mark.parametrize(
    "duplicate",
    [
        through_checkpoint,
        lambda net, _: pickle.loads(pickle.dumps(net)),
        lambda net, _: copy.deepcopy(net),
    ],
    ids=["checkpoint", "pickle", "deepcopy"],
)
def test_a_duplicate_goes_on_bit_for_bit_from_mid_epoch(duplicate, tmp_path):
    for net in networks():
        net.train(1)
        net.runprocess(mode="step", granularity="pattern", count=3)
        net.runprocess(process="test", mode="step", granularity="pattern")
        twin = duplicate(net, tmp_path)
        assert repr(twin) == repr(net)
        assert (twin.cpname, twin.pss, twin.trainopts) == (net.cpname, net.pss, net.trainopts)
        assert twin.runprocess(process="test").tss == net.runprocess(process="test").tss
        assert twin.train(3).tce.tolist() == net.train(3).tce.tolist()
        assert np.array_equal(state(twin), state(net))


def test_options_can_change_in_mid_epoch():
    net = pdp.example("gsm")
    net.settrainopts(lgrain="epoch")
    net.runprocess(mode="step", granularity="pattern", count=4)
    projection = net.pool["output"].proj[1]
    before, wed = projection.weight, projection.wed
    net.settrainopts(lgrain="pattern")
    net.runprocess(mode="step", granularity="pattern")
    last = np.outer(net.pool["output"].delta, net.pool["hidden"].activation)
    close(projection.weight - before, net.trainopts.lrate * (wed + last))


def test_an_accelerator_takes_over_from_an_unfinished_batch():
    net = pdp.srn(400, 101, seed=1, lrate=0.001, wrange=0.2, lgrain="epoch")
    symbols = np.random.default_rng(0).zipf(1.5, 1700) % 400
    net.loadpattern(pdp.Patterns.from_numbers(symbols, [17] * 100, list(map(str, range(400)))))
    net.runprocess(mode="step", granularity="pattern", count=4)
    general = net.copy()
    for each, loop in ((net, "online"), (general, "general")):
        each.settrainopts(lgrain="pattern", loop=loop)
        each.train(1)
        assert each.loop == loop
    close(state(net), state(general))


ACTIONS = [
    *[lambda net, n: net.runprocess(mode="step", granularity="pattern", count=1 + n % 3)] * 4,
    lambda net, n: net.runprocess(mode="step", granularity=["sequence", "epoch"][n % 2]),
    lambda net, n: net.test(),
    lambda net, n: net.settrainopts(optimizer=["momentum", "adam", "dbd", "dougs"][n % 4]),
    lambda net, n: net.settrainopts(lgrain="pattern", lgrainsize=1 + n % 4, bptt=n % 4 > 1),
    lambda net, n: net.settrainopts(precision=["single", "double"][n % 2], lflag=n % 5 > 0),
    lambda net, n: net.lesion(net.pool["out0"].proj[-1], fraction=0.3, seed=n),
    lambda net, n: net.heal(),
]


def test_a_copy_made_at_any_moment_goes_on_alike():
    for seed in range(600, 630):
        net, rng = random_extended_network(seed, 9), np.random.default_rng(seed)
        if not any(pool.is_context for pool in net.pool):
            continue
        for action, n in rng.integers([len(ACTIONS), 100], size=(12, 2)).tolist():
            twin = net.copy()
            for each in (net, twin):
                ACTIONS[action](each, n)
            assert np.array_equal(state(twin), state(net))
            assert (twin.tss, twin.pce) == (net.tss, net.pce)
