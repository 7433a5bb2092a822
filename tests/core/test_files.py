import _thread
import threading
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import loadmat, savemat

import pdptool_py as pdp

XOR = "p00 0 0 0\np01 0 1 1\np10 1 0 1\np11 1 1 0\n"
PAIRS = "a 1 0 0 1\n0 1 1 0 end\nb 0 1 0 1 end\n"
LOCAL = "SeqLocal a b\np1 a b a\np2 b b\n"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def net():
    pdp.rng(1)
    return pdp.example("gsm")


def load(text, noutputs=2):
    Path("a.pat").write_bytes(text.encode())
    return pdp.srn(2, 2, noutputs).loadpattern("a.pat")


@pytest.mark.parametrize(
    "retype",
    [
        str,
        str.upper,
        str.strip,
        lambda text: "name, inputs and targets\n" + text,
        lambda text: "Title\n" + text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace(" ", ", "),
        lambda text: "% a title\n\n" + text.replace("\n", " % note\n\n"),
    ],
)
def test_pattern_layouts_as_people_type_them(retype):
    xor = load(retype(XOR), 1)
    assert xor.inputs.tolist() == [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert xor.targets.ravel().tolist() == [0, 1, 1, 0]
    for text in (PAIRS, LOCAL):
        patterns = load(retype(text))
        assert patterns.lengths.tolist() == [2, 1]
        assert patterns.inputs.tolist() == [[1, 0], [0, 1], [0, 1]]
        assert patterns.targets.tolist() == [[0, 1], [1, 0], [0, 1]]


def test_shorthand_odd_names_and_one_long_line():
    patterns = load("1 + - . NaN\nend . + -1 1e0 last 0 0 0 0")
    assert patterns.names == ("1", "end", "last")
    np.testing.assert_array_equal(patterns.targets[:2], [[0, np.nan], [-1, 1]])
    assert patterns.inputs[0].tolist() == [1, -1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("% nothing\n", "no patterns"),
        ("a 0 0 0 0\nb 0 0 1\n", "line 2: 'b' has 3 values, but needs 2 inputs and 2 targets"),
        ("a 0 0 0\nb 0 0 1 1\n", "line 2: 'b' is not a number. 'a', on line 1, has 3 values"),
        ("a 0 0 0 0 1\nb 0 0 1 1\n", "line 1: '1' is where a name should be"),
        ("0 0 0 0\n" * 5, "line 1: rows with no names could be one sequence"),
        ("My 2 patterns\na 0 0 0 0\n", "line 1: 'patterns' is not a number.*comment"),
        ("a 0 nan 0 0\n", "line 1: 'nan'"),
        ("a 0 0 0 0 end\nb 0 0 0 0\n", "line 2: sequence 'b' has no 'end'"),
        ("a 0 0 0 0 0 0 end\n", "line 1: 'a' has 6 values"),
        ("a 0 0 0 0 end\nb end\n", "line 2: 'b' has 0 values"),
        ("SeqLocal a b\np1 a c\n", "line 2: 'c' is not on the SeqLocal line"),
        ("SeqLocal a b\n\np1 a\n", "line 3: .*two labels"),
        ("SeqLocal a b\np1 a # b\n", "line 2: '#'"),
        ("SeqLocal a a\np1 a a\n", "line 1: 'a' is listed twice"),
        ("SeqLocal a b\na b a\na b b\n", "put a name"),
        ("SeqLocal a b c\np1 a b\n", "3 inputs and 3 targets"),
        ("SeqLocal a b\n", "no patterns"),
    ],
)
def test_bad_pattern_files(text, message):
    with pytest.raises(pdp.FileError, match=f"a.pat.*{message}"):
        load(text)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from([*'ab01+#%,;"\n\n', "end", "SeqLocal", "1e999"]), max_size=14))
def test_any_pattern_text_runs_or_is_explained(words):
    try:
        load(" ".join(words))
    except pdp.FileError as error:
        assert str(error).startswith("a.pat")
    else:
        assert np.isfinite(pdp.current().train(1).tss).all()


@pytest.mark.parametrize("name", ["w.wt", "w.mat", "w.txt", "w"])
def test_weights_come_back_exactly(net, name):
    net.train(3)
    net.pool[4].proj[0].weight[:3, 0] = [1e-300, -20.0, 1e22]
    net.saveweights(name)
    other = pdp.example("gsm")
    other.loadweights(file=name)
    for ours, theirs in zip(net.pool.projections(), other.pool.projections(), strict=True):
        assert np.array_equal(ours.weight, theirs.weight)
    assert [path.name for path in Path().iterdir()] == [name]


def test_binary_weights_have_pdptools_layout(net):
    net.saveweights("w.wt")
    wtstruct = loadmat("w.wt")["wtstruct"]
    assert wtstruct.shape == (1, 5) and wtstruct.dtype.names == ("weight", "pooln", "projn")
    numbers = [(each["pooln"].item(), each["projn"].item()) for each in wtstruct[0]]
    assert numbers == [(4, 1), (4, 2), (4, 3), (5, 1), (5, 2)]
    wtstruct[0, 3]["weight"] = np.full((7, 1), -2, np.int16)
    savemat("w.wt", {"wtstruct": wtstruct}, do_compression=True)
    net.loadweights("w.wt")
    assert set(net.pool[4].proj[0].weight.ravel()) == {-2}


@pytest.mark.parametrize("name", ["w.wt", "w.txt"])
def test_weights_of_another_shape_change_nothing(name):
    pdp.bp(2, 3, 2).saveweights(name)
    net = pdp.bp(2, 3, 4)
    before = net.pool[2].proj[0].weight.copy()
    with pytest.raises(pdp.FileError, match=r"[Pp]ool 4, projection 1 \(bias to output\)"):
        net.loadweights(name)
    assert np.array_equal(net.pool[2].proj[0].weight, before)


def test_missing_and_damaged_files(net):
    net.saveweights("cut.wt")
    Path("cut.wt").write_bytes(Path("cut.wt").read_bytes()[:300])
    Path("words.txt").write_text("4 1\n0.5 oops")
    for name, message in [("no.wt", "No such"), ("cut.wt", "damaged"), ("words.txt", "line 2")]:
        with pytest.raises(pdp.FileError, match=f"{name}.*{message}"):
            net.loadweights(name)
    with pytest.raises(pdp.FileError, match="No such"):
        net.saveweights("nowhere/w.wt")
    with pytest.raises(pdp.FileError, match="not a checkpoint"):
        pdp.load_checkpoint("cut.wt")


def test_a_checkpoint_with_any_array_spoilt_is_refused_or_runs(net):
    net.runprocess(mode="step", granularity="pattern", count=3)
    net.save_checkpoint("a.npz")
    arrays, refused = dict(np.load("a.npz")), 0
    for name, array in arrays.items():
        for spoilt in (array[:1], array + np.array(100, array.dtype), array.astype(object)):
            np.savez("b.npz", **{**arrays, name: spoilt})
            try:
                pdp.load_checkpoint("b.npz").train(1)
            except pdp.FileError:
                refused += 1
    assert refused > len(arrays)
    assert all(name.endswith(".npy") for name in zipfile.ZipFile("a.npz").namelist())


@pytest.mark.parametrize("writemode", ["text", "binary"])
def test_logs_are_complete_after_each_run(net, writemode):
    def read():
        if writemode == "text":
            return np.loadtxt("log", ndmin=2)
        return np.hstack([loadmat("log")[n] for n in ("epochno", "tss", "output_proj1_weight")])

    objects = ["epochno", "net.tss", "pool(5).proj(1).weight"]
    net.setoutputlog("file", "log", "objects", objects, "writemode", writemode)
    history = net.train(2)
    assert read()[:, :2].tolist() == [[1, history.tss[0]], [2, history.tss[1]]]
    net.setoutputlog(file="log", status="off")
    net.train(1)
    net.setoutputlog(file="log", status="on")
    net.train(1)
    net.test()
    assert read()[:, 0].tolist() == [1, 2, 4]
    assert np.array_equal(read()[-1, 2:], net.pool[4].proj[0].weight.ravel())


def test_logs_at_several_frequencies(net):
    for frequency in ("pattern", "sequence", "epoch"):
        net.setoutputlog(frequency, process="test", frequency=frequency, objects="patno pss")
    result = net.test()
    np.testing.assert_allclose(np.loadtxt("pattern"), np.c_[result.sequence + 1, result.pss])
    assert np.loadtxt("sequence")[:, 0].tolist() == list(range(1, 22))
    assert np.loadtxt("epoch").shape == (2,)


def test_an_older_log_is_kept(net):
    Path("log.txt").write_text("mine")
    Path("log.1.txt").write_text("mine too")
    with pytest.raises(pdp.OptionError, match="Did you mean 'tss'"):
        net.setoutputlog(file="log.txt", objects=["tsss"])
    with pytest.warns(pdp.PDPWarning, match="log.2.txt"):
        net.setoutputlog(file="log.txt", plot="on")
    net.train(2)
    assert Path("log.2.txt").read_text() == "mine" and Path("log.1.txt").read_text() == "mine too"
    assert Path("log.txt.png").read_bytes().startswith(b"\x89PNG")


def test_a_log_is_complete_when_a_run_fails(net):
    net.setoutputlog(file="log")
    with pytest.raises(ZeroDivisionError):
        net.train(9, count=3, callback=lambda net: 1 / 0)
    assert len(np.loadtxt("log")) == 3


def test_a_matrix_from_loadmat_can_be_assigned():
    savemat("w.mat", {"w": [[0.25], [0.5]]})
    projection = pdp.bp(2, 2, 1).pool["hidden"].proj[0]
    projection.weight = loadmat("w.mat")["w"]
    assert projection.weight.tolist() == [[0.25], [0.5]]


def test_ctrl_c_loses_no_row_of_a_log(net):
    net.setoutputlog(file="log")
    for _ in range(8):
        timer = threading.Timer(0.01, _thread.interrupt_main)
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            while True:
                net.train(10**6)
    assert np.loadtxt("log")[:, 0].tolist() == list(range(1, net.epochno + 1))


def test_a_checkpoint_does_not_give_away_the_users_folders(tmp_path):
    load(LOCAL)
    pdp.current().save_checkpoint("a.npz")
    assert tmp_path.name.encode() not in Path("a.npz").read_bytes()
    with pytest.raises(pdp.OptionError, match="usefor"):
        pdp.load_checkpoint("a.npz").loadpattern(["ab"])
