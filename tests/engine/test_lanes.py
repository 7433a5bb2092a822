"""Networks trained side by side learn what they would alone."""

import numpy as np
import pytest
from plain_backprop import close, random_network

import pdptool_py as pdp
from pdptool_py import kernels
from pdptool_py.running.together import train_together

pytestmark = pytest.mark.usefixtures("kernel")


def seeded(net, seed, **options):
    twin = net.copy()
    twin.setseed(seed)
    twin.settrainopts(**options)
    return twin


def everything(net):
    parts = [getattr(p, name) for p in net.pool.projections() for name in net.program.matrices]
    parts += [getattr(pool, name) for pool in net.pool for name in net.program.vectors]
    parts += [[net.epochno, net.patno, net.tss, net.tce, net.pss, net.pce]]
    return np.concatenate([np.ravel(part) for part in parts])


def test_random_networks_agree_with_each_seed_alone():
    in_lanes = 0
    for design in range(400, 460):
        net = random_network(design, widest=9)
        for projection in net.pool.projections():
            projection.lrate = projection.lrate or None
        group = [seeded(net, seed, lrate=seed / 100, momentum=seed / 6) for seed in range(1, 6)]
        alone = [each.copy() for each in group]
        in_lanes += kernels.load().lane_class(group[0]._simulation.ready(0)) is not None
        for ours, theirs, history in zip(group, alone, train_together(group, 3), strict=True):
            close(history.tss, theirs.train(3).tss)
            close(everything(ours), everything(theirs))
            close(ours.train(1).tss, theirs.train(1).tss)
    assert in_lanes >= (20 if kernels.load().lanes() >= 4 else 0)


def test_a_result_does_not_depend_on_the_neighbours_or_the_calls():
    net = pdp.example("gsm")
    crowd = [seeded(net, seed) for seed in range(19)] + [pdp.example("xor")]
    crowd[2].settrainopts(wdecay=50)
    crowd[3].settrainopts(wdecay=1e-4)
    crowd[4].settrainopts(ecrit=135)
    for index in range(9, 15):
        crowd[index].loadpattern(net.patterns_for(0)[index:], usefor="train")
    alone = [each.copy() for each in crowd]
    outcomes = train_together(crowd, 60)
    assert isinstance(outcomes[2], pdp.DivergenceError)
    assert 0 < len(outcomes[4]) < 60 == len(outcomes[5])
    for index in (0, 3, 4, 11, 18, 19):
        for epochs in (60,) if index == 4 else (25, 35):
            train_together([alone[index]], epochs)
        assert np.array_equal(everything(alone[index]), everything(crowd[index]))


def test_long_runs_keep_every_epoch():
    (history,) = train_together([pdp.example("gsm")], 2100)
    assert history.epoch.tolist() == list(range(1, 2101))
