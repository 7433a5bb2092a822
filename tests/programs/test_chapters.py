"""What the examples of the handbook's other chapters are there to show."""

import numpy as np
import pytest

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
