"""rbp against plain NumPy, and against itself however a run is divided."""

import numpy as np
import pytest
import random_programs
from plain_programs import PlainRbp
from random_programs import close, extended_rbp

import pdptool_py as pdp


def state(net):
    weights = [each.weight for each in net.pool.projections()]
    vectors = [getattr(pool, name) for pool in net.pool for name in ("activation", "netinput")]
    return np.concatenate([[net.tss, net.tce, net.pss], *map(np.ravel, weights + vectors)])


def ticks(net, count, process="test"):
    return net.runprocess(process=process, mode="step", granularity="tick", count=count)


@pytest.mark.parametrize("make", [random_programs.rbp, extended_rbp])
def test_rules(kernel, make):
    for seed in range(1, 25):
        count = 20 if seed % 8 == 0 else 3
        net = make(seed, count)
        plain = PlainRbp(net)
        plain.check_training(plain.epochs().__next__)
        result = net.test()
        unrolled = (plain.unroll(k, 3, k) for k in range(count))
        a, error, entropy, _ = map(np.vstack, zip(*unrolled, strict=True))
        close(np.hstack(list(result.activation.values())), a[:, 1:])
        close(result.error, error[:, plain.types == "inout"])
        close([result.pss, result.pce], [np.sum(error**2, axis=1), entropy.sum(axis=1)], 1e-8)
        close([result.tss, result.tce], [np.sum(error**2), entropy.sum()], 1e-8)
        close([plain.vector("activation"), plain.vector("error")], [a[-1], error[-1]])


@pytest.mark.parametrize("errmeas", ["sse", "cee"])
def test_gradients_agree_with_finite_differences(errmeas):
    for net in map(random_programs.rbp, range(1, 7)):
        net.settrainopts(errmeas=errmeas, errmargin=0, lgrain="epoch", lgrainsize=2)
        # Cross-entropy is flat beyond the logistic's clip, where learning must still go on.
        unsaturated = [
            [
                (*event[:4], 0.1 + 0.8 * event.values) if event.kind == "hard" else event
                for event in events
            ]
            for events in net.patterns["patterns"].events.in_patterns(range(3))
        ]
        net.loadpattern(unsaturated, usefor="both")
        net.settrainopts(wrange=0.3)
        pool = net.pool["inout0"]
        twin = net.add_pool("twin", pool.nunits)
        net.connect(twin, pool, "linked", "shared")
        net.connect(pool, twin, "linked", "shared")
        net.train(1)
        random = np.random.RandomState(0)
        for each in (each for each in net.pool.projections() if each.lrate != 0):
            weight, direction, losses = each.weight.copy(), random.randn(*each.shape), []
            for step in (1e-6, -1e-6, 0):
                each.weight = weight + step * direction
                result = net.test(record=())
                losses.append(result.tce if errmeas == "cee" else result.tss / 2)
            close(np.vdot(each.wed, direction), (losses[1] - losses[0]) / 2e-6, 1e-5)


@pytest.mark.parametrize("seed", range(3, 11))
def test_no_bit_depends_on_threads_steps_or_checkpoints(seed, tmp_path):
    whole = extended_rbp(seed, 50)
    whole.settrainopts(lgrain="pattern", lgrainsize=(1, 7, 50, 50)[seed % 4], threads=1)
    threaded, stepped = whole.copy(), whole.copy()
    threaded.settrainopts(threads=5)
    left = 2 * 50 * whole.trainopts.nintervals * whole.trainopts.nticks
    for count in (1, 1, 5, 33, 2):
        ticks(stepped, count, "train")
        stepped.save_checkpoint(tmp_path / "half.npz")
        stepped, left = pdp.load_checkpoint(tmp_path / "half.npz"), left - count
    ticks(stepped, left, "train")
    for net in (whole, threaded):
        net.train(2)
    assert np.array_equal(state(whole), state(threaded))
    assert np.array_equal(state(whole), state(stepped))
    for count in (1, 2, 3):
        ticks(stepped, count)
    results = [net.runprocess(process="test") for net in (whole, threaded, stepped)]
    for result in results[1:]:
        assert np.array_equal(result.output, results[0].output)
        assert np.array_equal(result.pce, results[0].pce)


@pytest.mark.parametrize("seed", range(1, 9))
def test_single_precision_is_close_to_double(kernel, seed):
    double = extended_rbp(4 * seed, 20)
    single = double.copy()
    single.settrainopts(precision="single")
    for net in (double, single):
        net.train(2)
    assert not np.array_equal(state(single), state(double))
    close(state(single), state(double), 1e-4)


@pytest.fixture
def semantic():
    net = pdp.example("semantic")
    net.setseed(1)
    net.train(20)
    return net


def test_writing_zeros_at_every_tick_is_a_lesion(semantic):
    written = semantic.copy()
    hidden = written.pool["hidden"]
    ticks(written, 1)
    ticks(semantic, 1)
    semantic.lesion("hidden", units=[0, 5, 9])
    for _ in range(27):
        hidden.activation[[0, 5, 9]] = 0
        ticks(written, 1)
    ticks(semantic, 27)
    assert np.array_equal(written.pool["verbal"].activation, semantic.pool["verbal"].activation)
    semantic.heal()
    intact = semantic.test()["verbal"][27]
    assert abs(intact - written.pool["verbal"].activation).max() > 0.01


@pytest.mark.parametrize("process", ["train", "test"])
def test_the_next_tick_starts_from_what_was_written(semantic, process):
    hidden, verbal = semantic.pool["hidden"], semantic.pool["verbal"]
    semantic.settrainopts(trainmode="strain")
    ticks(semantic, 15, process)
    hidden.activation, verbal.netinput = np.linspace(0, 1, 24), 3
    weight = verbal.proj_from("hidden").weight = np.eye(24)
    ticks(semantic, 1, process)
    close(verbal.netinput, 0.25 * (weight @ np.linspace(0, 1, 24) - 2) + 0.75 * 3)


def test_no_error_passes_back_through_a_write(semantic):
    """So wed is still the gradient of what happened, with the written values as constants."""
    semantic.settrainopts(lgrain="epoch", trainmode="strain")
    projection = semantic.pool["hidden"].proj_from("name")
    direction = np.random.RandomState(0).randn(*projection.shape)

    def run(step):
        net = semantic.copy()
        net.pool["hidden"].proj_from("name").weight = projection.weight + step * direction
        ticks(net, 10, "train")
        net.pool["hidden"].activation[:12], net.pool["hidden"].netinput[6:18] = 0.5, 1
        ticks(net, 18, "train")
        return net

    slope = (run(-1e-6).pce - run(1e-6).pce) / 2e-6
    close(np.vdot(run(0).pool["hidden"].proj_from("name").wed, direction), slope, 1e-5)


def test_a_test_that_stops_short_of_its_targets_is_refused(semantic):
    semantic.settestopts(nintervals=3)
    with pytest.raises(pdp.PatternError, match=r"target event .* covers no tick"):
        semantic.test()
    assert len(semantic.test([[("hard", "name", 0, 1, np.eye(16)[0])]])) == 12


def test_a_softmax_pool_is_clamped_whole(semantic):
    semantic.pool["name"].actfunction = "softmax"
    with pytest.raises(pdp.PatternError, match="all of its units or none"):
        semantic.test([[("hard", "name", 0, 1, [1] + [np.nan] * 15)]])


def test_another_clock_restarts_a_half_done_pattern_in_a_copy_too(semantic):
    ticks(semantic, 9, "train")
    semantic.settrainopts(nticks=2, nintervals=14)
    for net in (semantic.copy(), semantic):
        ticks(net, 1, "train")
        assert net.tickno == 1
