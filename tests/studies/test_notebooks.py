"""The notebooks, as `pdptool examples` copies them out."""

import json

import pytest

from pdptool_py.cli import main

# What each notebook's text tells the class that it will find.
FINDINGS = {
    "iac": "longer['age'][99].argmax() == 0 and longer['age'][-1].argmax() == 1",
    "cs": "np.mean(goodness > 6.3) > 0.9",
    "pa": "chances[5][0] < 0.5 < chances[-1][0]",
    "bp": "analysis.cluster(result['representation'], items).has_branch(['robin', 'canary'])",
    "cl": "runs.summary['sorted'].mean() < 0.5",
    "rbp": "scores[:, 0].min() == 1 > scores[:, -1].mean()",
    "srn": "net.epochno == 1000 and analysis.accepted(larger.test(strings)).all()",
}


@pytest.mark.parametrize("program", FINDINGS)
def test_a_notebook_runs(program, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["examples", "class"]) == 0
    path = tmp_path / "class" / "notebooks" / f"{program}.ipynb"
    namespace = {}
    for cell in json.loads(path.read_text(encoding="utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), namespace)
    assert eval(FINDINGS[program], namespace)
