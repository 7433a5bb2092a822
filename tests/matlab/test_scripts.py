"""Whole scripts give Octave's output and values, and their ports give the same output."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from matlab.comparing import differences, here, in_octave
from ruff import find_ruff_bin

from pdptool_py.cli import main

FOLDER = Path(__file__).parent
SCRIPTS = {path.stem: path.read_text("utf-8") for path in sorted((FOLDER / "scripts").glob("*.m"))}


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("octave")
    shutil.copytree(FOLDER / "called", folder, dirs_exist_ok=True)
    return in_octave(SCRIPTS, folder)


def copy_of_all(folder):
    for name in ("called", "scripts"):
        shutil.copytree(FOLDER / name, folder, dirs_exist_ok=True)
    return folder


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = copy_of_all(tmp_path_factory.mktemp("here"))
    return {name: here(folder / f"{name}.m") for name in SCRIPTS}


@pytest.fixture(scope="module")
def ported(tmp_path_factory):
    source, target = tmp_path_factory.mktemp("matlab"), tmp_path_factory.mktemp("python")
    assert main(["port", str(copy_of_all(source)), "-o", str(target)]) == 0
    return target


@pytest.mark.parametrize("name", SCRIPTS)
def test_script_agrees_with_octave(name, outcomes, expected):
    assert not expected[name].failure
    assert expected[name].printed
    assert differences(outcomes[name], expected[name]) == []


def test_ports_print_the_same_without_the_m_files(ported, outcomes):
    program = """
import runpy, sys
for name in sys.argv[1:]:
    try:
        runpy.run_path(name + ".py", run_name="__main__")
    except SystemExit:
        pass
    print("\\f", end="")
"""
    command = [sys.executable, "-c", program, *SCRIPTS]
    done = subprocess.run(command, cwd=ported, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    printed = dict(zip(SCRIPTS, done.stdout.split("\f"), strict=False))
    assert printed == {name: outcome.printed for name, outcome in outcomes.items()}


def test_ports_pass_ruff(ported):
    for words in (["check"], ["format", "--check"]):
        command = [find_ruff_bin(), *words, "--isolated", "--no-cache", "."]
        done = subprocess.run(command, cwd=ported, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stdout
