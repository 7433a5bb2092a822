"""What people do without reading the manual gives the right result, or an error that says why."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat
from scipy.sparse import csr_array

import pdptool_py as pdp
from pdptool_py import analysis

INPUTS = [[0, 0], [0, 1], [1, 0], [1, 1]]
TARGETS = [[0, 1], [1, 0], [1, 0], [0, 1]]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def xor(seed=1):
    net = pdp.bp(2, 3, 2, seed=seed)
    net.loadpattern(pdp.Patterns(INPUTS, TARGETS))
    return net


def elman():
    net = pdp.srn("a b c", 3, seed=1)
    net.loadpattern(["abc", "acb"])
    return net


@pytest.mark.parametrize(
    "run", [pdp.Network.test, pdp.Network.reset, lambda net: net.connect("input", "output")]
)
@pytest.mark.parametrize(
    "use",
    [
        pdp.Network.test,
        pdp.Network.copy,
        lambda net: net.saveweights("w.wt"),
        lambda net: net.pool[3].proj[1].weight,
    ],
)
def test_a_late_write_to_a_slice_of_the_weights_is_reported_once(run, use):
    net = xor()
    column = net.pool[3].proj[1].weight[:, 0]
    run(net)
    column[:] = 5
    del column
    with pytest.raises(pdp.NetworkError, match=r"old slice of the weight .* 'hidden' to 'output'"):
        use(net)
    use(net)


def test_slices_may_be_kept_across_runs():
    net, rows = xor(), []
    net.train(3, callback=lambda net: rows.append(net.pool[3].proj[1].weight[0]))
    net.train(1)
    assert len({row.tobytes() for row in rows}) == 3


@pytest.mark.parametrize("kind", [list, np.array, pd.DataFrame, csr_array, pdp.Patterns, iter])
def test_rows_of_numbers_are_inputs_to_test_without_targets(kind):
    net = xor()
    result = net.test(kind(INPUTS))
    assert np.allclose(result.output, net.test().output, rtol=0, atol=1e-15)
    assert result.tss == 0 and not result.error.any() and np.isnan(result.target).all()


def test_one_row_is_one_pattern_and_a_set_without_targets_is_only_for_tests():
    net = xor()
    assert np.allclose(net.test([0, 1]).output, net.test().output[1:2])
    with pytest.raises(pdp.PatternError, match="Give the targets too"):
        net.loadpattern(INPUTS, usefor="both")
    net.loadpattern(INPUTS, usefor="test")
    net.save_checkpoint("net.npz")
    assert np.array_equal(pdp.load_checkpoint("net.npz").test().output, net.test().output)


def test_an_array_is_patterns_for_programs_without_targets():
    net = pdp.example("cube")
    assert len(net.test(np.ones((3, 16)))) == 3 * net.testopts.ncycles


@pytest.mark.parametrize("kind", [np.array, pd.Series, iter, lambda each: dict(enumerate(each))])
def test_symbol_sequences_come_in_any_container(kind):
    net = elman()
    assert net.test(kind(["abc", "acb"])).tss == net.test().tss


def test_words_are_never_spelled_out():
    assert pdp.Patterns.from_symbols(["dogs\tbark"]).labels == ("bark", "dogs")
    assert pdp.Patterns.from_symbols(["a b", "ab"]).labels == ("a", "b")
    with pytest.raises(pdp.PatternError, match="Sequence 2 needs at least two"):
        pdp.Patterns.from_symbols(["dogs bark", "run"])


def test_masked_targets_are_dont_care():
    patterns = pdp.Patterns(INPUTS, np.ma.masked_equal([0, 9, 1, 0], 9))
    assert patterns.has_target.tolist() == [True, False, True, True]


def test_held_out_patterns_are_not_displaced_by_the_training_set():
    net = pdp.bp(2, 2)
    net.loadpattern(pdp.Patterns(INPUTS[:1], TARGETS[:1]), usefor="test")
    with pytest.raises(pdp.OptionError, match="test patterns already"):
        net.loadpattern(pdp.Patterns(INPUTS[1:], TARGETS[1:]))
    assert len(net.test()) == 1


def test_freezing_keeps_the_seeds_weights_whether_or_not_they_were_read():
    read, unread = pdp.example("xor"), pdp.example("xor")
    read.setseed(1)
    unread.setseed(1)
    drawn = read.pool[2].proj[1].weight
    unread.pool[2].proj[1].lrate = 0
    assert np.array_equal(unread.pool[2].proj[1].weight, drawn)


def test_a_new_pool_rests_where_rest_was_when_it_was_added():
    net = pdp.example("jets")
    net.test()
    pool = net.add_pool("new", 1)
    net.settestopts(rest=0)
    assert pool.activation[0] == -0.1


def test_results_drop_into_pandas():
    net = elman()
    for result in (net.train(3), net.test()):
        pd.testing.assert_frame_equal(pd.DataFrame(result), result.to_frame(), check_dtype=False)


@pytest.mark.parametrize("copied", [copy.copy, lambda each: pickle.loads(pickle.dumps(each))])
def test_options_can_be_kept_and_put_back(copied):
    net = xor()
    kept = copied(net.trainopts)
    net.settrainopts(lrate=0.1)
    net.settrainopts(kept)
    assert net.trainopts.lrate == 0.5


@pytest.mark.filterwarnings("ignore::pdptool_py.PDPWarning")
@pytest.mark.parametrize("ending", ["txt", "mat"])
@pytest.mark.parametrize("before", [0, 2])
def test_two_networks_never_share_a_log(ending, before):
    def logged(name):
        return loadmat(name)["tss"][:, 0] if ending == "mat" else np.loadtxt(name)[:, 1]

    first, second = xor(1), xor(2)
    first.setoutputlog(f"log.{ending}")
    history = first.train(before)
    second.setoutputlog(f"log.{ending}")
    history += first.train(2)
    assert np.array_equal(second.train(3).tss, logged(f"log.{ending}"))
    assert np.array_equal(history.tss, logged(f"log.1.{ending}"))


def test_a_log_keeps_the_settings_that_a_later_call_leaves_out():
    net = xor()
    net.setoutputlog("log.txt", objects=["patno"])
    net.setoutputlog("log.txt", frequency="pattern")
    net.train(1)
    assert Path("log.txt").read_text().split() == ["1", "2", "3", "4"]


def test_cells_may_be_quoted():
    Path("from_r.csv").write_text('"","x","y"\n"dog","0.5",1\n"cat",1,"0"\n')
    patterns = pdp.bp(1, 1).loadpattern("from_r.csv")
    assert patterns.names == ("dog", "cat")
    assert np.hstack([patterns.inputs, patterns.targets]).tolist() == [[0.5, 1], [1, 0]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("SeqLocal a b c\na b c\nb c a\n", "put a name before each"),
        ("SeqLocal a b c\ns1 a b\n# c a\n", "line 3: put a name before '#'"),
        ("SeqLocal\na b c\ns1 a b\n", "line 1: list the labels"),
    ],
)
def test_a_mistyped_file_is_refused_with_its_cause(text, cause):
    Path("typed.pat").write_text(text)
    with pytest.raises(pdp.FileError, match=cause):
        pdp.srn(3, 3).loadpattern("typed.pat")


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: xor().train(3, lrate=0.1), "set it with settrainopts"),
        (lambda: xor().settestopts(lrate=0.1), "is set with settrainopts"),
        (lambda: xor().settrainopts(testset="patterns"), "is set with settestopts"),
        (lambda: xor().train(3, process="test"), "use runprocess"),
        (lambda: xor().train(3, mode="step"), "use runprocess"),
        (lambda: xor().test(process="train"), "use runprocess"),
        (lambda: xor().test()["input"], "does not compute it"),
        (lambda: xor().loadpattern(INPUTS, TARGETS), r"Patterns\(inputs, targets\)"),
        (lambda: xor().pool(3), r"net.pool\[4\] in Python"),
        (lambda: xor().connect("input", ["output"]), "name or number"),
        (lambda: elman().test(np.eye(3)), "one sequence or several"),
        (lambda: elman().test([1, 2]), "A sequence is a string or a list"),
        (lambda: pdp.srn("abc", 2, "cba").test(["ab"]), "another order"),
        (lambda: pdp.Patterns([[1j]], [1]), "rows of numbers"),
        (lambda: pdp.Patterns.from_sequences([INPUTS, TARGETS]), "list of pairs"),
        (lambda: pdp.Patterns.from_symbols(["aa"], "a", codes={"a": [1]}), "place of labels"),
        (lambda: pdp.sweep(xor(), {"lrate": [0.1]}), "seeds come before the grid"),
        (lambda: analysis.accepted(elman().test(), 30), "from 0 to 1"),
        (lambda: analysis.hinton(elman().pool["context"].proj[0]), "no weights"),
        (lambda: analysis.plot_curve([[1, 2], [1]]), "differ in length"),
        (lambda: pdp.rand(-1), "0 or more"),
    ],
)
def test_a_mistake_is_named(mistake, cause):
    with pytest.raises(pdp.PDPError, match=cause):
        mistake()
