"""The engine agrees with the reference, in real Octave."""

import re

import pytest

import pdptool_py as pdp
from pdptool_py.parity import cases


@pytest.mark.parametrize("case", cases(), ids=lambda case: case.stem)
def test_case_agrees(compare, case):
    report = compare(case)
    assert report, report
    assert report.against == "the reference"
    assert report.notes == []  # no seed was borrowed, and nothing was put down to rounding
    assert max(row.largest.size for row in report.rows.values()) <= 1e-10
    assert ("logs" in report.rows) == ("setoutputlog" in case.read_text())


@pytest.mark.parametrize("program", ["bp", "srn", "pa", "cl", "rbp", "iac", "cs"])
def test_cases_set_every_option(program):
    family = ("srn", "bp") if program in ("srn", "bp") else (program,)
    text = "".join(case.read_text() for case in cases() if case.stem.split("_")[0] in family)
    net = pdp.Network(program)
    options = {*net.trainopts, *net.testopts} - {"threads", "precision"}
    if program not in ("srn", "bp"):
        options -= {"trainset", "testset"}
    assert options - set(re.findall(r"'(\w+)'", text)) == set()
    assert len(cases()) >= 40


def test_bundled_examples_are_called_by_name(compare, tmp_path):
    script = tmp_path / "handbook.m"
    script.write_text(
        "clear all; close all; clc\ngsm\nlaunchnet\nrunprocess('nepochs', 2, 'fastrun', 1);\n"
        "figure; plot(net.pool(5).activation); pause\nxor\nrunprocess;\nexit\n"
    )
    report = compare(script)
    assert report, report
    assert [(each.run, each.epoch) for each in report.epochs][1::289] == [(1, 2), (2, 289)]


def test_examples_of_the_other_programs(compare, tmp_path):
    script = tmp_path / "others.m"
    script.write_text(
        "jets; setinput('Ken', 1); runprocess;\ncube; runprocess;\n"
        "rule78; runprocess('nepochs', 3);\njets_cl; runprocess('nepochs', 2);\n"
        "rumelhart; runprocess('nepochs', 1);\nlinear_pa; runprocess;\n"
        "topo; runprocess('nepochs', 1);\n"
        "semantic; runprocess('mode', 'step', 'granularity', 'pattern', 'count', 3);\n"
    )
    report = compare(script)
    assert report and report.runs == 8, report


@pytest.mark.parametrize("rate", [0.1, 0.2])  # the first definition must not outlive its script
def test_local_functions_at_the_end(compare, script, rate):
    text = "settrainopts('nepochs', 1, 'lrate', rate());\nrunprocess;\n"
    report = compare(script(f"{text}function r = rate()\n  r = {rate};\nend"))
    assert report, report


def test_function_file_with_a_shuffled_seed(compare, script):
    path = script("settrainopts('nepochs', 2, 'trainmode', 'ptrain');\nrunprocess;\nend")
    path.write_text(f"function experiment()\nrng('shuffle');\n{path.read_text()}")
    report = compare(path)
    assert report, report
    assert "seeds differed" in report.notes[0]
