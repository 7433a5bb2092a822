"""Seeded random combinations of what goes beyond PDPTool agree with the reference."""

import re
import shutil

import numpy as np
import pytest
from random_programs import pick

import pdptool_py as pdp
from pdptool_py.parity import cases

CASES = cases()[0].parent
SETUPS = [
    ("graph.net", "binary.pat"),
    ("elman.net", "strings.pat"),
    ("recurrent.net", "timed.pat"),
    ("jordan.net", "stream.pat"),
    ("twins.net", "binary.pat"),
    ("delays.net", "strings.pat"),
]


def with_frequencies(text, random):
    name = r"(?m)^(?!SeqLocal|end)(\w+)"
    return re.sub(name, lambda found: f"{found[1]} frequency={2 * random.rand():.2f}", text)


def some_design(net, random):
    for place, pool in enumerate(net.pool, 1):
        kind = "logistic"
        if pool.proj and not pool.is_context:
            softmax = ["softmax"] * 2 * (pool.type == "output" and pool.nunits > 1)
            kind = pick(random, "logistic", "tanh", "linear", "relu", *softmax)
            yield f"net.pool({place}).actfunction = '{kind}';"
            for number, projection in enumerate(pool.proj, 1):
                if random.rand() < 0.2 and projection.constraint_type != "linked":
                    yield f"net.pool({place}).proj({number}).density = 0.7;"


def some_lesions(net, random):
    for pool in net.pool[1:]:
        if random.rand() < 0.3 and pool.type != "output":
            yield f"lesion('{pool.name}', 'fraction', 0.3);"
        for each in pool.proj:
            if random.rand() < 0.2 and each.has_weights:
                yield f"lesion('{pool.name}', 'frompool', '{each.frompool}', 'fraction', 0.3);"


def some_options(net, random, seed):
    options = {
        "nepochs": 2,
        "lrate": 0.01,
        "optimizer": ("momentum", "adam", "dbd", "dougs")[seed // len(SETUPS) % 4],
        "trainmode": pick(random, "strain", "ptrain", "rtrain"),
        "lgrain": pick(random, "pattern", "pattern", "epoch"),
        "lgrainsize": pick(random, 1, 3),
        "wdecay": pick(random, 0, 0.01),
        "follow": pick(random, 0, 1),
    }
    if net.type == "srn":
        options |= {"bptt": int(random.rand() < 0.8), "mu": pick(random, 0, 0.4)}
        options["clearval"] = pick(random, 0.5, 0, -1)
        if (options["lgrain"], options["lgrainsize"]) == ("pattern", 1):
            options["lgrain"] = "sequence"
    if net.type == "rbp":
        options |= {"nintervals": 3, "nticks": 2}
    return ", ".join(f"{name!r}, {value!r}" for name, value in options.items())


@pytest.mark.parametrize("seed", range(24))
def test_combination_agrees(compare, tmp_path, seed):
    random, (network, patterns) = np.random.RandomState(seed), SETUPS[seed % len(SETUPS)]
    net = pdp.loadscript(shutil.copy(CASES / network, tmp_path))
    text = (CASES / patterns).read_text("utf-8")
    (tmp_path / patterns).write_text(pick(random, text, with_frequencies(text, random)), "utf-8")
    lines = [
        f"rng({seed + 1});\nloadscript('{network}');\nloadpattern('file', '{patterns}');",
        *some_design(net, random),
        f"settrainopts({some_options(net, random, seed)});\nrunprocess;",
        *some_lesions(net, random),
        "runprocess;\nrunprocess('process', 'test');\nheal();\nrunprocess('nepochs', 1);\n",
    ]
    (tmp_path / "random.m").write_text("\n".join(lines), "utf-8")
    report = compare(tmp_path / "random.m")
    assert report and report.runs == 4 and not report.notes, "\n".join([*lines, str(report)])


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("settrainopts('optimizer', 'adam');", "optimizer 'adam'"),
        ("settrainopts('trainmode', 'rtrain');", "trainmode 'rtrain'"),
        ("net.pool(4).actfunction = 'tanh';", "tanh units"),
        ("lesion('hidden', 'units', 1);", "lesion"),
        ("runprocess('process', 'test', 'keep', 'last');", "keep"),
    ],
)
def test_pdptool_is_not_blamed_for_our_features(compare, script, simulator, line, named):
    path = script(f"settrainopts('nepochs', 1);\nrunprocess;\n{line}\nrunprocess;")
    report = compare(path, pdptool=simulator("standin"))
    assert report.verdict == "could not compare", report
    assert f"ours and not PDPTool's: {named}." in report.obstacles[0]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("net.pool(4).netnoise = 0.1;", "sets netnoise"),
        ("settrainopts('precision', 'single');", "double precision"),
        ("x = unitindex('output', 'x');", "unitindex, which the reference lacks"),
    ],
)
def test_what_the_reference_cannot_check(compare, script, line, reason):
    report = compare(script(f"{line}\nrunprocess('nepochs', 1);"))
    assert report.verdict == "could not compare" and reason in report.obstacles[0], report
