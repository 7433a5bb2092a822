"""`--recorded`, the command line and the assertion. Checking a recording needs no Octave."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from scipy.io import loadmat, savemat

from pdptool_py.cli import main
from pdptool_py.parity import assert_parity

# Recorded from the stand-in, in Octave.
VERSION_1 = Path(__file__).parent / "recording_v1"
RECORDED = ["experiment.m", "--recorded", "experiment.parity.mat"]


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(VERSION_1, tmp_path / "lab"))
    return Path.cwd()


def test_version_1_agrees_without_octave(lab, monkeypatch, capsys):
    monkeypatch.setenv("PATH", "")
    assert main(["parity", *RECORDED, "--json", "--plot", "run.png"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["version"], report["verdict"], report["runs"]) == (1, "agree", 2)
    assert report["against"].startswith("PDPTool as recorded in Octave")
    assert report["rows"]["weights"]["largest"]["size"] < 1e-12
    assert "net.trainopts.nepochs is 100 there, 500 here" in report["names"]
    picture = (lab / "run.png").read_bytes()
    assert picture.startswith(b"\x89PNG")

    assert main(["parity", *RECORDED, "--plot", "run.png"]) == 2
    assert (lab / "run.png").read_bytes() == picture


def test_other_patterns_disagree(lab, capsys):
    (lab / "strings.pat").write_text((lab / "strings.pat").read_text().replace("b x e", "b y e"))
    assert main(["parity", *RECORDED]) == 1
    assert "First difference: run 1 (train), epoch 1, pool " in capsys.readouterr().out
    with pytest.raises(AssertionError, match="DISAGREE"):
        assert_parity("experiment.m", recorded="experiment.parity.mat")


def test_line_ends_do_not_matter_but_edits_do(lab, checker):
    script = lab / "experiment.m"
    script.write_bytes(script.read_bytes().replace(b"\n", b"\r\n"))
    assert checker.compare(script, recorded="experiment.parity.mat")
    script.write_text(script.read_text().replace("3", "4"))
    report = checker.compare(script, recorded="experiment.parity.mat")
    assert report.exit_status == 2 and "not the script that was recorded" in str(report)


def test_files_that_are_not_recordings(lab, checker):
    whole = (lab / "experiment.parity.mat").read_bytes()
    (lab / "cut.mat").write_bytes(whole[: len(whole) // 2])
    savemat(lab / "other.mat", {"x": 1})
    savemat(lab / "later.mat", {"format": loadmat("experiment.parity.mat")["format"], "version": 2})
    for name, cause in [
        ("cut.mat", "damaged"),
        ("other.mat", "not a whole recording"),
        ("strings.pat", "not a MAT-file"),
        ("later.mat", "version 2"),
        ("absent.mat", "No such file"),
    ]:
        report = checker.compare("experiment.m", recorded=name)
        assert report.exit_status == 2
        assert name in report.obstacles[0] and cause in report.obstacles[0]


def test_recorder_works_alone_and_leaves_the_folder_as_it_was(lab, octave, checker, simulator):
    (lab / "experiment.parity.mat").unlink()
    (lab / "errors.txt").write_text("published results")
    assert main(["parity", "--recorder", "."]) == 0
    before = {file.name: file.read_bytes() for file in lab.iterdir()}
    program = f"addpath(genpath('{simulator('standin')}')); pdprecord('experiment.m');"
    done = subprocess.run([octave, "-q", "--eval", program * 2], capture_output=True, text=True)
    assert "exists already" in done.stderr
    after = {file.name: file.read_bytes() for file in lab.iterdir()}
    assert after.pop("experiment.parity.mat") and after == before
    report = checker.compare("experiment.m", recorded="experiment.parity.mat")
    assert report, report
