import csv
import re

import pytest

import pdptool_py as pdp
from pdptool_py.cli import main
from pdptool_py.studies import STUDIES, Report


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_no_name_lists_the_studies(capsys):
    assert main(["study"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == list(STUDIES)


def test_a_study_prints_and_saves(tmp_path, capsys):
    assert main(["study", "Temporal_XOR", "--seeds", "2"]) == 0
    assert "mean (SD) of 2" in capsys.readouterr().out
    with open(tmp_path / "study-results" / "temporal-xor-seeds.csv") as file:
        assert [row["seed"] for row in csv.DictReader(file)] == ["1", "2"]
    assert (tmp_path / "study-results" / "temporal-xor-errors.png").exists()


def test_a_question_is_answered_with_the_error_rate(capsys):
    words = ["--ask", "what color is the dog", "--scene", "big red cup, -, small blue dog"]
    assert main(["study", "microworld", *words]) == 0
    said = capsys.readouterr()
    assert said.out == "blue\n"
    assert float(re.search(r"([\d.]+)% of held-out", said.err)[1]) < 8


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["rebr"], "Did you mean 'reber'"),
        (["gsm", "--seeds", "0"], "seeds"),
        (["gsm", "--out", "taken"], "taken"),
        (["gsm", "--ask", "why"], "study microworld --ask"),
    ],
)
def test_mistakes_are_explained_before_any_work(words, message, tmp_path, capsys):
    (tmp_path / "taken").write_text("mine")
    assert main(["study", *words]) == 2
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]


def test_a_report_gives_means_spreads_and_counts():
    report = Report("mine", "Mine", 3)
    report.compare("error", [1, 2, 3], "2.5")
    report.compare("learned", [True, False, True])
    assert "2.00 (1.00)" in str(report) and "2 of 3 seeds" in str(report)
    with pytest.raises(pdp.OptionError, match="each of 3 seeds"):
        report.compare("short", [1, 2])
