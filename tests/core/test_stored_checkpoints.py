"""Checkpoints of every format version still open, and go on as they did when they were saved."""

import json
from pathlib import Path

import pytest

import pdptool_py as pdp

STORED = Path(__file__).with_name("stored")
EXPECTED = json.loads((STORED / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_it_goes_on(name, kernel):
    net = pdp.load_checkpoint(STORED / name)
    if net.program.learns:
        outcome = net.train(3).tss
    else:
        net.runprocess(mode="step", count=2)
        outcome = net.pool[1].activation[:3]
    assert outcome.tolist() == pytest.approx(EXPECTED[name], rel=1e-10)


def test_stored_lesions_can_be_healed():
    net = pdp.load_checkpoint(STORED / "additions-2.npz")
    assert [each.pool.name for each in net.lesions] == ["hidden", "output"]
    assert net.trainopts.lrate == 0.001 and "lrate" not in net.trainopts.given
    net.heal()
    assert net.train(3).tss[-1] == pytest.approx(7.794077098860427, rel=1e-10)
