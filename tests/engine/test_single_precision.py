"""precision="single" learns what double does, to about the digits that it keeps."""

import numpy as np
import pytest
from plain_backprop import everything, on_each_loop, random_extended_network, random_network

import pdptool_py as pdp

pytestmark = pytest.mark.usefixtures("kernel")
TOLERANCE = 2e-4  # after two epochs of a random network


def in_single(net):
    twin = net.copy()
    twin.settrainopts(precision="single")
    return twin


def flat(net):
    return np.concatenate([np.ravel(part) for part in everything(net)])


def networks():
    yield from (pdp.example("gsm"), pdp.example("xor"))
    yield from map(random_network, range(12))
    yield from map(random_extended_network, range(12, 40))
    yield from (random_extended_network(seed, 9, by_pattern=True) for seed in range(500, 512))


def test_every_loop_agrees_with_double():
    ran = set()
    for net in networks():
        twins = list(on_each_loop(in_single(net)))
        net.train(2)
        trained, tested = flat(net), net.test()
        for twin in twins:
            twin.train(2)
            ran.add(twin.loop)
            assert not np.array_equal(flat(twin), trained, equal_nan=True)
            np.testing.assert_allclose(flat(twin), trained, rtol=TOLERANCE, atol=TOLERANCE)
            result = twin.test()
            assert result.output.dtype == twin.pool["bias"].activation.dtype == np.float64
            np.testing.assert_allclose(result.output, tested.output, rtol=TOLERANCE, atol=TOLERANCE)
    assert ran >= {"general", "online", "narrow", "lanes"}


@pytest.mark.parametrize("loop", ["general", "online", "narrow", "lanes"])
def test_the_sums_of_a_long_epoch_stay_accurate(loop):
    net = pdp.srn(7, 3, seed=1, lrate=0, loop=loop)
    symbols = np.random.default_rng(0).integers(7, size=300_000)
    net.loadpattern(pdp.Patterns.from_numbers(symbols, [len(symbols)], list("abcdefg")))
    ours, exact = in_single(net).train(1), net.train(1)
    assert [ours.tss[0], ours.tce[0]] == pytest.approx([exact.tss[0], exact.tce[0]], rel=3e-7)


def test_calls_and_checkpoints_keep_the_bits(tmp_path):
    for whole in map(in_single, map(random_extended_network, range(320, 332))):
        pieces = whole.copy()
        whole.train(6)
        for _ in range(3):
            pieces.train(2)
            pieces.save_checkpoint(tmp_path / "net.npz")
            pieces = pdp.load_checkpoint(tmp_path / "net.npz")
        assert np.array_equal(flat(pieces), flat(whole), equal_nan=True)


def test_precision_can_change_in_mid_sequence():
    net = pdp.example("gsm")
    net.settrainopts(lgrain="sequence", bptt=1)
    net.runprocess(mode="step", granularity="pattern", count=3)
    twin = in_single(net)
    assert twin.train(2).tss == pytest.approx(net.train(2).tss, rel=1e-5)
