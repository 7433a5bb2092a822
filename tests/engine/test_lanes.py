"""Networks trained side by side learn what they would alone."""

import signal

import numpy as np
import pytest
from plain_backprop import close, everything, random_extended_network, random_network

import pdptool_py as pdp
from pdptool_py import kernels
from pdptool_py.running.together import train_together

pytestmark = pytest.mark.usefixtures("kernel")


def seeded(net, seed, **options):
    twin = net.copy()
    twin.setseed(seed)
    twin.settrainopts(**options)
    return twin


def flat(net):
    return np.concatenate([np.ravel(part) for part in everything(net)])


@pytest.mark.parametrize("make", [random_network, random_extended_network])
def test_random_networks_agree_with_each_seed_alone(make):
    in_lanes = 0
    for design in range(400, 425):
        net = make(design, widest=9, by_pattern=True)
        options = net.trainopts
        group = [
            seeded(net, seed, lrate=options.lrate * seed / 5, momentum=options.momentum * seed / 5)
            for seed in range(1, 6)
        ]
        if net.lesions and net.lesions[0].units is not None:
            group[1].lesion(net.lesions[0].pool, units=[0])
        for pool in group[2].pool[1:]:
            pool.actnoise *= 2
        alone = [each.copy() for each in group]
        try:
            for each in group:
                each.settrainopts(loop="lanes")
            histories = train_together(group, 3)
        except pdp.OptionError:
            continue
        in_lanes += 1
        for ours, theirs, history in zip(group, alone, histories, strict=True):
            assert (ours.loop, theirs.loop) == ("lanes", None)
            close(history.tss, theirs.train(3).tss)
            close(flat(ours), flat(theirs))
            ours.settrainopts(loop="auto")
            close(ours.train(1).tss, theirs.train(1).tss)
    assert in_lanes >= 12


def test_a_crowd_goes_in_lanes_if_a_vector_holds_four_and_no_other_loop_is_named():
    crowd = [pdp.example("gsm") for _ in range(3)]
    crowd[1].pool["output"].actfunction = "softmax"
    crowd[2].settrainopts(loop="online")
    train_together(crowd, 1)
    wide = kernels.load().lanes_per_vector() >= 4
    expected = ["lanes", "lanes"] if wide else ["narrow", "online"]
    assert [net.loop for net in crowd] == [*expected, "online"]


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
        assert np.array_equal(flat(alone[index]), flat(crowd[index]))


def test_long_runs_keep_every_epoch():
    (history,) = train_together([pdp.example("gsm")], 2100)
    assert history.epoch.tolist() == list(range(1, 2101))


def test_ctrl_c_stops_lanes_inside_a_long_epoch_and_training_can_go_on():
    net = pdp.srn(7, 3, seed=1, lrate=0, loop="lanes")
    symbols = np.random.default_rng(0).integers(7, size=600_000)
    net.loadpattern(pdp.Patterns.from_numbers(symbols, [len(symbols)], list("abcdefg")))
    crowd = [seeded(net, seed) for seed in (1, 2)]
    crowd[0]._simulation.ready(0).on_poll = lambda: signal.raise_signal(signal.SIGINT)
    with pytest.raises(KeyboardInterrupt):
        train_together(crowd, 1)
    assert (crowd[0].epochno, crowd[0].place.under_way) == (0, True)
    crowd[0].settrainopts(loop="auto")
    assert crowd[0].train(1).tce == pytest.approx(net.train(1).tce, rel=1e-9)
