import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import pdptool_py as pdp
from pdptool_py.sweeps.folder import Folder

PLAN = {"seeds": 2, "grid": {"lrate": [0.1]}, "nepochs": 3, "test_at": [1]}


def build(seed, hidden=2, words=("abc", "cba"), bias=None, **options):
    net = pdp.srn(list("abc"), hidden, list("abc"), seed=seed, trainmode="ptrain", **options)
    net.loadpattern(list(words))
    if bias is not None:
        net.pool["output"].proj[0].weight = bias
    return net


def assert_same(first, second):
    for name in ("table", "summary"):
        frames = (pd.DataFrame(getattr(result, name)) for result in (first, second))
        assert_frame_equal(*frames, check_exact=True)
    for ours, theirs in zip(first.networks, second.networks, strict=True):
        assert list(ours.copy().train(2).tss) == list(theirs.copy().train(2).tss)


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_an_interrupted_sweep_trains_only_what_is_missing(tmp_path):
    built, stop_at = [], 18

    def interrupted(seed):
        if seed == stop_at:
            raise KeyboardInterrupt
        built.append(seed)
        return build(seed)

    plan = PLAN | {"seeds": 20, "workers": 1}
    with pytest.raises(KeyboardInterrupt):
        pdp.sweep(interrupted, folder=tmp_path, **plan)
    assert [run.seed for run in pdp.load_sweep(tmp_path).runs] == list(range(1, 17))
    built, stop_at = [], None
    resumed = pdp.sweep(interrupted, folder=tmp_path, **plan)
    assert set(built) == {1, 17, 18, 19, 20}  # seed 1 is built to compare, and not trained
    assert_same(resumed, pdp.sweep(build, **plan))
    assert_same(resumed, pdp.load_sweep(tmp_path))


def test_seeds_and_values_can_be_added_and_a_diverged_run_is_remembered(tmp_path):
    grid = {"wdecay": {"../too/much": 1e9}, "hidden": [2]}
    with pytest.warns(pdp.PDPWarning, match="diverged"):
        pdp.sweep(build, [2], grid, nepochs=50, folder=tmp_path / "runs")
    grid = {"hidden": [2], "wdecay": {"none": 0, **grid["wdecay"]}}
    with pytest.warns(pdp.PDPWarning, match="2 of 4"):
        more = pdp.sweep(build, 2, grid, nepochs=50, folder=tmp_path / "runs")
    assert list(more.summary["wdecay"]) == ["none"] * 2 + ["../too/much"] * 2
    assert len(pdp.load_sweep(tmp_path / "runs").diverged) == 2
    assert [path.name for path in tmp_path.iterdir()] == ["runs"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"nepochs": 4}, "nepochs was 3, not 4"),
        ({"test_at": [2]}, r"test_at is \[1\]"),
        ({"grid": {"momentum": [0.1]}}, "grid has lrate"),
        ({"grid": {"lrate": {0.1: 0.2}}}, "lrate was 0.1, not 0.2"),
        ({"measure": lambda net: {"test_tss": net.test().tss}}, "another measure"),
        ({"network": lambda seed: build(seed, hidden=3)}, "other pools"),
        ({"network": lambda seed: build(seed, momentum=0.5)}, "momentum was 0.9, not 0.5"),
        ({"network": lambda seed: build(seed, words=["abc", "cab"])}, "patterns"),
        ({"network": lambda seed: build(seed, bias=-1)}, "other weights"),
        ({"network": lambda seed: build(seed + 1)}, "other weights"),
        ({"network": lambda seed: build(seed, hidden=3), "grid": {"lrate": [0.2]}}, "other pools"),
        ({"nepochs": 4, "grid": {"lrate": [0.2]}}, "nepochs was 3, not 4"),
    ],
)
def test_another_sweep_is_refused_and_changes_nothing(change, message, tmp_path):
    pdp.sweep(build, folder=tmp_path, **PLAN)
    before = files(tmp_path)
    with pytest.raises(pdp.FileError, match=f"another sweep.*{message}"):
        pdp.sweep(**{"network": build, "folder": tmp_path, **PLAN, "seeds": 3, **change})
    assert files(tmp_path) == before


def test_the_same_measure_on_other_data_is_refused(tmp_path):
    def sweep(held_out):
        def measure(net):
            return {"held_out": net.test(held_out).tss, "unknown": np.nan}

        return pdp.sweep(build, folder=tmp_path, measure=measure, **PLAN)

    assert_same(sweep(["aab"]), sweep(["aab"]))
    with pytest.raises(pdp.FileError, match="held_out was"):
        sweep(["bba"])


@pytest.mark.parametrize("name", ["condition.json", "start.npz", "seed-2.results.npz"])
def test_a_damaged_file_is_named(name, tmp_path):
    pdp.sweep(build, folder=tmp_path, **PLAN)
    (path,) = tmp_path.glob(f"*/{name}")
    path.write_bytes(path.read_bytes()[:60])
    with pytest.raises(pdp.FileError, match=f"{name}.*damaged"):
        pdp.sweep(build, folder=tmp_path, **PLAN)


def test_a_newer_format_and_an_empty_folder_are_named(tmp_path):
    with pytest.raises(pdp.FileError, match="no finished runs"):
        pdp.load_sweep(tmp_path)
    pdp.sweep(build, folder=tmp_path, **PLAN)
    (path,) = tmp_path.glob("*/condition.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 3}))
    with pytest.raises(pdp.FileError, match="upgrade"):
        pdp.load_sweep(tmp_path)


@pytest.mark.parametrize(
    ("version", "words"), [("version1", ["abc", "cba"]), ("version2", ["abc" * 450])]
)
def test_a_stored_folder_opens_and_resumes(version, words, tmp_path):
    def stored(seed):
        return build(seed, words=words)

    folder = shutil.copytree(Path(__file__).with_name(version), tmp_path / "runs")
    (saved,) = pdp.load_sweep(folder).runs
    assert (saved.condition, saved.seed, saved.network.epochno) == ({"lrate": 0.1}, 1, 3)
    before = files(folder)
    plan = PLAN | {"grid": {"lrate": [0.1, 0.2]}}
    resumed, fresh = pdp.sweep(stored, folder=folder, **plan), pdp.sweep(stored, **plan)
    assert before.items() <= files(folder).items() and len(pdp.load_sweep(folder).runs) == 4
    for name in ("epoch", "tss", "test_tss"):
        np.testing.assert_allclose(resumed.table[name], fresh.table[name], 1e-10)


def test_values_can_be_added_in_a_call_of_their_own(tmp_path):
    def sweep(hidden, words):
        grid = {"hidden": [hidden], "words": words, "lrate": {f"rate {hidden}": hidden / 10}}
        return pdp.sweep(
            lambda seed, hidden, words: build(seed, hidden, words),
            1,
            grid,
            nepochs=1,
            folder=tmp_path,
        )

    sweep(2, {"short": ["ab"]})
    sweep(3, {"short": ["ab"]})
    with pytest.raises(pdp.FileError, match=r"words=short\. Keep that value in the grid"):
        sweep(2, {"long": ["abcab"]})
    sweep(2, {"short": ["ab"], "long": ["abcab"]})
    assert len(pdp.load_sweep(tmp_path).runs) == 3


def test_two_sweeps_that_start_together_cannot_share_a_folder(tmp_path, monkeypatch):
    check, both_found_it_empty, refused = Folder._check, threading.Barrier(2, timeout=30), []

    def check_in_step(folder, conditions):
        check(folder, conditions)
        if not hasattr(folder, "has_waited"):
            folder.has_waited = both_found_it_empty.wait()

    def sweep(nepochs):
        try:
            pdp.sweep(build, [nepochs], nepochs=nepochs, folder=tmp_path)
        except pdp.FileError as error:
            refused.append(str(error))

    monkeypatch.setattr(Folder, "_check", check_in_step)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(sweep, [1, 2]))
    assert len(refused) == len(pdp.load_sweep(tmp_path).runs) == 1
    assert "another sweep" in refused[0]


def test_a_folder_holds_a_large_pattern_set_once(tmp_path):
    inputs = np.random.default_rng(1).random((500, 50))

    def large(seed):
        net = pdp.bp(50, 1, seed=seed)
        net.loadpattern(pdp.Patterns(inputs, inputs[:, 0]))
        return net

    result = pdp.sweep(large, 4, {"lrate": [0.1, 0.2]}, nepochs=1, folder=tmp_path / "runs")
    moved = (tmp_path / "runs").rename(tmp_path / "moved")
    assert sum(map(len, files(moved).values())) < 2 * inputs.nbytes
    (path,) = moved.glob("lrate=0.2*/seed-4.npz")
    assert pdp.load_checkpoint(path).test().tss == result.summary["test_tss"][-1]
    with pytest.raises(pdp.FileError, match=r"kept in \.\./patterns/.* missing"):
        pdp.load_checkpoint(shutil.copy(path, tmp_path / "alone.npz"))
