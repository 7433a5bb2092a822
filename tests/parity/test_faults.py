"""The check can fail: each fault planted in a copy of the reference is caught and located."""

import math

import pytest

import pdptool_py as pdp
from pdptool_py.parity import cases

CASES = cases()[0].parent

# The case, the text replaced, its replacement, and how the first difference's place begins.
FAULTS = {
    "mu ignored": ("srn_mu", "options.mu *", "0 *", "run 1 (train), epoch 1, pool "),
    "context not reset": (
        "srn_elman",
        "    if clears\n",
        "    if clears && isempty(place.previous)\n",
        "run 1 (test), epoch 0, pool context, activation",
    ),
    "momentum off by 1%": (
        "bp_defaults",
        "options.momentum *",
        "0.99 * options.momentum *",
        "run 2 (train), epoch 1, pool ",
    ),
    "matrix transposed on loading": (
        "bp_weight_files",
        "reshape(numbers(3:last), senders, receivers)'",
        "reshape(numbers(3:last), receivers, senders)",
        "before run 4, epoch 0, pool ",
    ),
    "one square matrix transposed": (
        "bp_defaults",
        "    if ~keep_assigned ||",
        "    if issquare(weight), weight = weight'; end\n    if ~keep_assigned ||",
        "before run 1, epoch 0, pool hidden from input, weight",
    ),
    "one projection learns too fast, from epoch 3": (
        "bp_batch",
        "    p.dweight = (",
        "    descent *= 1 + 1e-6 * (net.epochno > 1 && p.from == 3);\n    p.dweight = (",
        "run 1 (train), epoch 3, pool output from hidden, weight",
    ),
    "decay left out": (
        "bp_wdecay",
        "options.wdecay *",
        "0 *",
        "run 1 (train), epoch 1, pool ",
    ),
    "another order": (
        "bp_ptrain",
        "sort(keys)",
        "sort(-keys)",
        "run 1 (train), epoch 1, pool ",
    ),
    "stops an epoch early": (
        "bp_fast",
        "net.trainopts.nepochs)",
        "net.trainopts.nepochs - 1)",
        "run 1 (train), epoch 5, epochno",
    ),
    "error sum halved": (
        "bp_defaults",
        "sum(miss .^ 2)",
        "sum(miss .^ 2) / 2",
        "run 1 (test), epoch 0, tss",
    ),
    "matrix logged by column": (
        "srn_logs",
        "holder.(field)'",
        "holder.(field)",
        "log sequences.txt(1, 5)",
    ),
    "log row missing": (
        "bp_follow",
        "for row = entry.rows'",
        "for row = entry.rows(2:end, :)'",
        "shape of log gcor.txt",
    ),
    "weights become NaN": (
        "bp_fast",
        "p.weight + p.dweight",
        "p.weight + NaN",
        "run 1 (train), epoch 1, pool hidden from bias, weight",
    ),
    "inhibition scaled by alpha": (
        "iac_grossberg",
        "o.gamma *",
        "o.alpha *",
        "run 1 (test), pool ",
    ),
}


@pytest.mark.parametrize(("case", "old", "new", "place"), FAULTS.values(), ids=FAULTS)
def test_fault_is_located(compare, simulator, case, old, new, place):
    report = compare(CASES / f"{case}.m", pdptool=simulator("reference", (old, new)))
    assert (report.verdict, report.exit_status) == ("disagree", 1), report
    first = report.first_difference
    assert first.place.startswith(place), report
    assert first.here != first.there
    assert f"here:  {first.here}\n  there: {first.there}" in str(report)


@pytest.fixture
def chaotic(script):
    """Learning so violent that the two sides, left alone, would part completely."""
    path = script("settrainopts('nepochs', 3, 'clearval', -1);\nrunprocess;", patterns="long.pat")
    symbols = " ".join("bxye"[(k * k // 7) % 4] for k in range(1, 700))
    path.with_name("long.pat").write_text(f"SeqLocal b x y e\nall {symbols}\n")
    return path


def test_rounding_drift_passes(compare, chaotic):
    pdp.rng(1)
    net = pdp.loadscript(chaotic.with_name("elman.net"))
    net.loadpattern(chaotic.with_name("long.pat"))
    net.settrainopts(clearval=-1)
    twin = net.copy()
    twin.pool[4].proj[1].weight[0, 0] = math.nextafter(net.pool[4].proj[1].weight[0, 0], 1)
    assert abs(net.train(3).tss[-1] - twin.train(3).tss[-1]) > 1e-5

    report = compare(chaotic)
    assert report, report


def test_small_late_fault_in_a_chaotic_run_fails(compare, chaotic, simulator):
    fault = ("p.weight + p.dweight", "p.weight + p.dweight * (1 + 1e-7 * (net.epochno == 2))")
    report = compare(chaotic, pdptool=simulator("reference", fault))
    assert report.verdict == "disagree", report
    assert report.first_difference.epoch == 3
