"""Threads, single steps, noise, divergence and refusals, with what goes beyond PDPTool's rule."""

import numpy as np
import pytest
from plain_backprop import Plain, close, everything, random_extended_network, random_patterns

import pdptool_py as pdp


def srn(*sizes, hidden="logistic", output="logistic", **options):
    net = pdp.srn(*sizes, seed=1)
    net.pool["hidden"].actfunction, net.pool["output"].actfunction = hidden, output
    net.settrainopts(**options)
    return net


def symbols(net, lengths):
    width = net.pool["input"].nunits
    numbers = np.random.default_rng(0).integers(width, size=sum(lengths))
    net.loadpattern(pdp.Patterns.from_numbers(numbers, lengths, list(map(str, range(width)))))
    return net


def bits(net):
    return b"".join(np.asarray(part).tobytes() for part in everything(net))


@pytest.mark.usefixtures("kernel")
@pytest.mark.parametrize(
    ("size", "sequences", "options"),
    [
        (60, 900, {"lgrain": "epoch", "bptt": 1, "optimizer": "dbd"}),  # in shares
        (290, 40, {"lgrain": "sequence", "lgrainsize": 16, "bptt": 1, "optimizer": "adam"}),
        (290, 30, {"lgrain": "sequence", "lgrainsize": 12, "optimizer": "dougs"}),
        (500, 20, {}),  # the online loop
    ],
)
def test_results_do_not_depend_on_the_threads(size, sequences, options):
    first = srn(size, size - 3, hidden="tanh", output="softmax", lrate=1e-4, **options)
    first.pool["hidden"].actnoise = first.pool["hidden"].testnetnoise = 0.1
    symbols(first, [3 + i % 11 for i in range(sequences)])
    results = set()
    for threads in (1, 2, 3, 16):
        net = first.copy()
        net.settrainopts(threads=threads)
        net.train(2)
        results.add(bits(net) + net.test().pce.tobytes() + bits(net))
    assert len(results) == 1


@pytest.mark.parametrize("size", [30, 280])
def test_bptt_through_more_steps_than_a_block_or_a_tape_holds(size):
    """The gradient along a random direction is that of finite differences."""
    net = srn(size, size, hidden="tanh", output="softmax", mu=0.3, bptt=1, wrange=0.1)
    net.settrainopts(lgrain="epoch", lgrainsize=2)
    symbols(net, [5, 1700, 3, 500] if size == 30 else [5, 420, *[9] * 60]).train(1)
    projections = [each for each in net.pool.projections() if each.has_weights]
    rng, weights = np.random.default_rng(0), net.get_weights()
    direction = [rng.normal(size=each.shape) for each in weights]
    slope = sum((each.wed * step).sum() for each, step in zip(projections, direction, strict=True))

    def loss(distance):
        net.set_weights([w + distance * d for w, d in zip(weights, direction, strict=True)])
        return net.test(record=()).tce

    assert slope == pytest.approx((loss(-1e-6) - loss(1e-6)) / 2e-6, rel=1e-5)


def test_a_write_to_the_context_counts_while_bptt_waits():
    net = symbols(srn(4, 3, lgrain="sequence", bptt=1), [5])
    net.runprocess(mode="step", granularity="pattern", count=3)
    net.pool["hidden"].activation = [0.1, 0.2, 0.3]
    net.runprocess(mode="step", granularity="pattern")
    assert net.epochno == 1
    assert net.pool["context"].activation.tolist() == [0.1, 0.2, 0.3]


@pytest.mark.usefixtures("kernel")
def test_single_steps_learn_what_training_does():
    for seed in range(30):
        net = random_extended_network(seed, 9)
        for pool in net.pool[1:]:
            pool.actnoise = pool.netnoise = pool.testactnoise = pool.testnetnoise = 0
        patterns = net.patterns_for("train").with_frequency(None)
        if np.isnan(patterns.inputs).any():
            continue
        net.settrainopts(trainmode="strain", lgrain="sequence", lgrainsize=1, clearval=0.25)
        net.loadpattern(patterns, usefor="both")
        plain, engine = Plain(net), net._simulation.ready(0)
        for row, _ in enumerate(plain.steps(patterns, training=True)):
            outputs = engine.present_input(patterns.inputs[row], row in patterns.starts)
            close(outputs, np.concatenate([plain.act[pool] for pool in net.pool.of_type("output")]))
            engine.learn_target(patterns.targets[row], row + 1 in patterns.starts)
            close([net.pss, net.pce], [plain.pss, plain.pce])
        for projection, owner in plain.owner.items():
            close(net.peek(projection, "weight"), plain.w[owner])


def test_noise_is_gaussian_and_new_at_every_unit_step_and_test():
    net = pdp.bp(1, 200, seed=1, wrange=0)
    net.pool["output"].actfunction, net.pool["output"].testnetnoise = "linear", 2
    net.loadpattern(pdp.Patterns(np.zeros(500), np.zeros((500, 200))))
    first, second = net.test().output / 2, net.test().output / 2
    assert [first.mean(), first.var(), (first**4).mean() / 3] == pytest.approx([0, 1, 1], abs=0.03)
    for a, b in ((first, second), (first[1:], first[:-1]), (first[:, 1:], first[:, :-1])):
        assert abs((a * b).mean()) < 0.015
    assert net.train(1).tss[0] == 0


@pytest.mark.parametrize(
    "options",
    [{}, {"loop": "lanes"}, {"lgrain": "sequence", "bptt": 1, "optimizer": "adam"}, {"lflag": 0}],
)
def test_unbounded_units_that_overflow_diverge(options):
    net = symbols(srn(4, 6, hidden="linear", output="linear", wrange=9, **options), [900])
    with pytest.raises(pdp.DivergenceError):
        net.train(2)
    net.reset()
    with pytest.raises(pdp.DivergenceError):
        net.test()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"bptt": 1}, "bptt .* every pattern"),
        ({"optimizer": "adam", "momentum": 1}, "beta 1"),
        ({"output": "tanh", "errmeas": "cee"}, "cee.*tanh"),
        ({"output": "relu", "tmax": 0.9}, "tmax"),
        ({"output": "softmax", "errmargin": 0.1}, "errmargin"),
        ({"loop": "online", "optimizer": "adam"}, "online loop .* optimizer=adam"),
        ({"loop": "narrow", "hidden": "relu"}, "narrow loop .* actfunction=relu"),
    ],
)
def test_combinations_without_a_meaning_are_refused(settings, message):
    with pytest.raises(pdp.OptionError, match=message):
        symbols(srn(4, 3, **settings), [5]).train(1)


def test_a_softmax_pool_keeps_its_sum():
    net = symbols(srn(4, 3, output="softmax"), [5])
    with net.lesion("output", units=[1]), pytest.raises(pdp.NetworkError, match="silenced"):
        net.test()
    net.pool["output"].actnoise = 0.1
    with pytest.raises(pdp.NetworkError, match="netnoise"):
        net.train(1)


def test_softmax_and_tanh_are_accurate_far_out():
    x = np.r_[np.linspace(-30, 30, 2001), -600, 600]
    net = pdp.bp(1, 2, wrange=0)
    net.pool["output"].proj_from("input").weight = [1, 0]
    patterns = pdp.Patterns(x, np.tile([1, 0], (len(x), 1)))
    net.pool["output"].actfunction = "softmax"
    result = net.test(patterns)
    np.testing.assert_allclose(result.output[:, 0], np.exp(-np.logaddexp(0, -x)), rtol=1e-13)
    np.testing.assert_allclose(result.pce, np.logaddexp(0, -x), rtol=1e-14, atol=1e-15)
    net.pool["output"].actfunction = "tanh"
    np.testing.assert_allclose(net.test(patterns).output[:, 0], np.tanh(x), rtol=0, atol=2e-15)


def test_adam_has_its_own_lrate_and_starts_afresh_from_loaded_weights(tmp_path):
    net = srn(4, 3, optimizer="adam")
    net.loadpattern(random_patterns(net, np.random.default_rng(0), "dense"))
    assert net.trainopts.lrate == 0.001
    fresh = net.copy()
    net.saveweights(tmp_path / "start.wt")
    net.train(2)
    net.loadweights(tmp_path / "start.wt")
    assert net.train(2).tss.tolist() == fresh.train(2).tss.tolist()


def test_starting_weights_suit_the_unit_type_unless_wrange_is_set():
    net = srn(1200, 150, hidden="tanh")
    widths = [np.ptp(net.pool["hidden"].proj_from(name).weight) for name in ("input", "context")]
    assert widths == pytest.approx([(12 / 1200) ** 0.5, (12 / 150) ** 0.5 / 4], rel=0.01)
    width = np.ptp(srn(9, 768, hidden="relu").pool["output"].proj_from("hidden").weight)
    assert width == pytest.approx(4 * (12 / 768) ** 0.5, rel=0.01)
    net.settrainopts(wrange=1)
    assert np.ptp(net.pool["hidden"].proj_from("input").weight) == pytest.approx(1, rel=0.01)


def test_a_checkpoint_between_single_steps_learns_alike(tmp_path):
    net = srn(4, 3, hidden="tanh", bptt=1, lgrain="sequence")
    net.pool["hidden"].testactnoise = 0.1
    for inputs in ([0, 1, 0, 0], [0.5, 0, -1, 0], [0, 0, 0, 0]):
        net.present(inputs)
    net.save_checkpoint(tmp_path / "net.npz")
    twin, before = pdp.load_checkpoint(tmp_path / "net.npz"), net.get_weights()
    for each in (net, twin):
        each.learn([0, 0, 1, 0])
    assert bits(twin) == bits(net)
    assert not np.array_equal(net.get_weights()[1][:, 1], before[1][:, 1])
