"""A log keeps up with its run, and keeps its rows whole and its own."""

import os
import subprocess
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from scipy.io import loadmat

import pdptool_py as pdp
from pdptool_py.formats import logs

pytestmark = pytest.mark.filterwarnings("ignore::pdptool_py.PDPWarning")
both_kinds = pytest.mark.parametrize("name", ["a.txt", "a.mat"])


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def logging(name, example="gsm"):
    net = pdp.example(example)
    net.setoutputlog(file=name)
    return net


def rows(name):
    if name.endswith(".mat"):
        return np.hstack([loadmat(name)[each] for each in ("epochno", "tss")])
    return np.loadtxt(name, ndmin=2)


@both_kinds
def test_a_log_keeps_up_within_a_run(name, monkeypatch):
    def wait_for_the_row(net):
        deadline = time.monotonic() + 30
        while os.path.getsize(name) == sizes[-1] and time.monotonic() < deadline:
            time.sleep(0.01)
        sizes.append(os.path.getsize(name))

    monkeypatch.setattr(logs, "LAG_SECONDS", 0.01)
    net = logging(name)
    sizes = [os.path.getsize(name)]
    net.train(3, callback=wait_for_the_row)
    assert len(set(sizes)) == 4


@pytest.mark.parametrize("owner", ["a.txt", "a.mat"])
@pytest.mark.parametrize("first_epochs", [0, 3])
def test_logs_that_share_a_name_keep_their_own_rows(owner, first_epochs):
    first = logging(owner)
    tss = list(first.train(first_epochs).tss)
    second, third = logging(owner, "xor"), logging(owner, "xor")
    for _ in range(2):
        tss += list(first.train(1).tss)
        second.train(2), third.train(3)
    found = {len(each): each for each in map(rows, os.listdir())}
    assert found.keys() == {first_epochs + 2, 4, 6} and len(rows(owner)) == 6
    assert found[first_epochs + 2][:, 1].tolist() == tss


def test_another_process_does_not_write_in_a_log():
    nets = [logging("a.txt"), logging("a.mat")]
    before = [net.train(3).tss.tolist() for net in nets]
    script = (
        "import pdptool_py as p; n = p.example('xor'); n.setoutputlog(file='a.txt');"
        "n.setoutputlog(file='a.mat'); n.train(2)"
    )
    subprocess.run([sys.executable, "-W", "ignore", "-c", script], check=True)
    for net, tss, kind in zip(nets, before, ("txt", "mat"), strict=True):
        tss += net.train(2).tss.tolist()
        assert rows(f"a.1.{kind}")[:, 1].tolist() == tss
        assert rows(f"a.{kind}")[:, 0].tolist() == [1, 2]


@both_kinds
def test_logs_that_race_for_a_name_lose_no_row(name):
    gsm = pdp.example("gsm")

    def job(_):
        for _ in range(5):
            net = gsm.copy()
            net.setoutputlog(file=name)
            for _ in range(4):
                net.train(1)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(job, range(4)))
    assert [rows(each)[:, 0].tolist() for each in os.listdir()] == [[1, 2, 3, 4]] * 20


@both_kinds
def test_a_deleted_log_starts_again(name):
    net = logging(name)
    net.train(2)
    os.remove(name)
    with warnings.catch_warnings(action="error"):
        net.train(1)
    assert rows(name)[:, 0].tolist() == [3]


def test_a_line_that_the_user_adds_stays():
    net = logging("a.txt")
    net.train(1)
    with open("a.txt", "a", encoding="utf-8") as file:
        file.write("0 0\n")
    net.train(1)
    assert rows("a.txt")[:, 0].tolist() == [1, 0, 2]


@both_kinds
@pytest.mark.parametrize("before", [0, 3])
def test_a_full_disk_loses_and_repeats_no_row(name, before):
    resource = pytest.importorskip("resource")
    net, limits = logging(name), resource.getrlimit(resource.RLIMIT_FSIZE)
    net.train(before)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(pdp.FileError, match=name):
            net.train(100)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    net.train(5)
    assert rows(name)[:, 0].tolist() == list(range(1, before + 106))


def test_a_large_binary_log_is_written_when_wanted_and_not_after_each_run(monkeypatch):
    monkeypatch.setattr(logs, "_SMALL_VALUES", 10)
    written, write_mat = [], logs.write_mat
    monkeypatch.setattr(logs, "write_mat", lambda *given: written.append(write_mat(*given)))
    net = logging("a.mat")
    for _ in range(200):
        net.train(1)
    assert len(written) < 40
    assert len(rows("a.mat")) == 200
    net.train(1)
    size = os.path.getsize("a.mat")
    net.save_checkpoint("a.npz")
    assert not logs._behind and os.path.getsize("a.mat") >= size
    assert len(rows("a.mat")) == 201


def test_a_large_binary_log_is_complete_when_python_exits():
    script = (
        "import pdptool_py as p; p.formats.logs.LAG_SECONDS = 600; n = p.example('gsm');"
        "n.setoutputlog(file='a.mat', objects='epochno tss hidden.proj(3).weight');"
        "p.formats.logs._SMALL_VALUES = 1; n.train(9); n.train(1)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, timeout=100)
    assert len(rows("a.mat")) == 10


def test_a_scripts_logs_go_on_when_net_is_assigned():
    Path("s.m").write_text(
        "setoutputlog('file', 'a.txt'); settrainopts('nepochs', 2); saved = net;\n"
        "runprocess('process', 'train'); net = saved; runprocess('process', 'train');\n",
        encoding="utf-8",
    )
    pdp.example("gsm")
    pdp.run_script("s.m")
    assert rows("a.txt")[:, 0].tolist() == [1, 2, 1, 2]


def test_writing_a_log_does_not_wait_for_another_of_its_name(monkeypatch):
    monkeypatch.setattr(logs, "_SMALL_VALUES", 1)
    monkeypatch.setattr(logs, "_has_writer", lambda: True)  # so that no thread catches up
    os.mkdir("other")
    nets = [logging("a.mat"), logging("other/a.mat")]
    for net in nets * 2:
        net.train(2)
    first, second = (log.file for net in nets for log in net.logs.values())
    with ThreadPoolExecutor(1) as pool, second._lock:
        pool.submit(first.write).result(timeout=20)
    assert len(rows("a.mat")) == len(rows("other/a.mat")) == 4
