"""What the examples of the handbook's other chapters are there to show."""

import numpy as np
import pytest
from plain_backprop import logistic
from random_programs import close
from scipy.spatial.distance import pdist

import pdptool_py as pdp


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_rumelhart_differentiates_from_coarse_to_fine(seed):
    net = pdp.example("rumelhart")
    net.setseed(seed)
    splits = {
        "kingdoms": [([0, 1, 2, 3], [4, 5, 6, 7])],
        "classes": [([0, 1], [2, 3]), ([4, 5], [6, 7])],
        "items": [([k], [k + 1]) for k in (0, 2, 4, 6)],
    }
    parted = {}
    while net.epochno < 1000:
        net.train(10)
        items = net.test()["representation"][::4]
        for level, pairs in splits.items():
            gaps = [np.linalg.norm(items[a].mean(0) - items[b].mean(0)) for a, b in pairs]
            if np.mean(gaps) > 0.5:
                parted.setdefault(level, net.epochno)
    assert parted["kingdoms"] < parted["classes"] < parted["items"]
    result = net.test()
    assert np.array_equal(result.output > 0.5, result.target == 1)


@pytest.mark.parametrize(
    ("patterns", "rank", "by_hebb", "by_delta"),
    [
        ("orthogonal", 4, True, True),
        ("independent", 4, False, True),
        ("dependent", 3, False, False),
    ],
)
def test_what_a_linear_associator_can_store(patterns, rank, by_hebb, by_delta):
    for lrule, nepochs, is_stored in (("hebb", 1, by_hebb), ("delta", 200, by_delta)):
        net = pdp.example("linear_pa")
        net.settrainopts(trainset=patterns, lrule=lrule)
        net.settestopts(testset=patterns)
        net.train(nepochs)
        assert net.test().tss < 1e-20 if is_stored else net.test().tss > 1
    assert np.linalg.matrix_rank(net.patterns[patterns].inputs) == rank


def test_cascade_follows_its_rule_to_the_ordinary_outputs(kernel):
    net = pdp.example("xor")
    net.train()
    ordinary = net.test()
    net.settestopts(cascade=1, ncycles=600)
    result = net.test()
    (b1, w1), (b2, w2) = ([x.weight for x in pool.proj] for pool in net.pool[2:])
    outputs = []
    for inputs in net.patterns["xor"].inputs:
        hidden = b1[:, 0]
        output = w2 @ logistic(hidden) + b2[:, 0]
        for _ in range(600):
            hidden = 0.05 * (w1 @ inputs + b1[:, 0]) + 0.95 * hidden
            output = 0.05 * (w2 @ logistic(hidden) + b2[:, 0]) + 0.95 * output
            outputs.append(logistic(output))
    close(result.output, outputs)
    close(result.pss, (result.target - outputs)[:, 0] ** 2)
    close([*result.last.output[:, 0], result.tss], [*ordinary.output[:, 0], ordinary.tss], 1e-9)
    close(net.test(keep="last").output, result.last.output, 0)
    # 11 passes through the hidden states of 01 and 10, so its output rises before it falls.
    assert result.output[result.name == "p11"].max() > 0.5 > result.output[-1]


def test_cascade_steps_by_cycle_and_resumes_from_a_checkpoint(tmp_path):
    net = pdp.example("rumelhart")
    net.settestopts(cascade=1, ncycles=10)
    whole = net.test()
    net.test(mode="step", granularity="cycle", count=13)
    assert (net.patno, net.cycleno) == (2, 3)
    net.save_checkpoint(tmp_path / "half.npz")
    net = pdp.load_checkpoint(tmp_path / "half.npz")
    net.runprocess(process="test", mode="step", granularity="pattern", count=2)
    assert (net.patno, net.cycleno) == (3, 10)
    assert np.array_equal(net.pool["attribute"].activation, whole.output[29])
    net.runprocess(mode="step", granularity="pattern")
    assert (net.patno, net.cycleno) == (net.place.sequence + 1, 0) and net.place.presented == 1
    net.settestopts(cascade=0)
    assert len(net.test()) == 32


def test_the_map_is_ordered_only_if_neighbours_learn():
    def order(seed, lrange):
        net = pdp.example("topo")
        net.setseed(seed)
        net.settrainopts(lrange=lrange)
        net.train()
        winners = net.pool["map"].positions[net.test().output.argmax(axis=1)]
        return np.corrcoef(pdist(net.pool["input"].positions), pdist(winners))[0, 1]

    unfolded = [sum(order(seed, lrange) > 0.75 for seed in range(1, 11)) for lrange in (1, 0)]
    assert unfolded == [7, 0]


def test_a_map_needs_positions_and_follows_them():
    net = pdp.example("jets_cl")
    net.settrainopts(lrange=1)
    with pytest.raises(pdp.NetworkError, match="Give it positions"):
        net.train()
    for distance in (1, 2):
        net.pool["output"].positions = [[0, 0], [0, distance]]
        close(net.test().output.min(axis=1), np.exp(-(distance**2) / 2))


def test_cl_takes_frequencies_only_by_drawing():
    net = pdp.example("jets_cl")
    net.loadpattern(net.patterns["jets"].with_frequency(np.eye(27)[3]), usefor="both")
    with pytest.raises(pdp.OptionError, match="rtrain"):
        net.train()
    net.settrainopts(trainmode="rtrain")
    assert net.train().tss[-1] < 1e-10 and net.patno == 4


@pytest.mark.parametrize("sequences", [["abc"], ["ab", "#c"]])
def test_cascade_refuses_sequences(sequences):
    net = pdp.bp("a b c", 3, "a b c")
    net.settestopts(cascade=1)
    with pytest.raises(pdp.PatternError, match="single patterns"):
        net.test(pdp.Patterns.from_symbols(sequences))
