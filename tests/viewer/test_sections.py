"""What the page is told, and what it is refused."""

import base64

import numpy as np
import pytest
from support import ROOT

import pdptool_py as pdp
from pdptool_py.analysis import cluster, pca
from pdptool_py.viewer.layout import rows_of


def rows(net):
    return [[pool.name for pool in row] for row in rows_of(net.pool)]


def test_layout_follows_the_projections(gsm):
    assert rows(gsm) == [["context", "input"], ["hidden"], ["output"]]
    assert rows(pdp.loadscript(ROOT / "compat/cases/allen.net")) == [
        ["state", "scene", "word"],
        ["state_hidden", "perceptual", "verbal"],
        ["semantic"],
        ["answer"],
    ]


def test_a_network_with_no_pools_or_patterns_can_be_viewed(connect):
    page = connect(pdp.Network())
    assert page.state["design"]["rows"] == []
    page = connect(pdp.bp(2, 2, 1))
    assert "no patterns" in page.ask("run", process="train")["error"]
    assert "no patterns" in page.state["predictions"]["problem"]


@pytest.mark.parametrize("typed", ["btxx", "B T X X", " b, t, x, x "])
def test_typed_symbols_give_a_prediction_after_each(gsm, connect, typed):
    gsm.train(200)
    page = connect(gsm)
    page.do("predict", text=typed)
    (shown,) = page.until(lambda state: state["predictions"]["views"][0]["is_typed"])[
        "predictions"
    ]["views"]
    assert shown["inputs"] == list("btxx")
    assert page.numbers(shown["values"]) == pytest.approx(gsm.test(["btxxv"]).output.ravel())


def coded():
    net = pdp.srn(2, 3, 2, seed=1)
    codes = {"ba": [1, 0], "di": [0, 1], "gu": [1, 1]}
    net.loadpattern(pdp.Patterns.from_symbols(["ba di gu ba"], codes=codes))
    return net


@pytest.mark.parametrize(
    "make, typed, inputs",
    [
        (lambda: pdp.example("xor"), "0.5 1; 1,0", [[0.5, 1], [1, 0]]),
        (lambda: pdp.bp("red big", 2, 1), "big; red big", [[0, 1], [1, 1]]),
        (coded, "gu di", [[1, 1], [0, 1]]),
    ],
)
def test_other_networks_take_numbers_names_or_codes(connect, make, typed, inputs):
    net = make()
    page = connect(net)
    page.do("predict", text=typed)
    state = page.until(lambda state: state["predictions"].get("views", [{}])[0].get("is_typed"))
    targets = np.zeros((2, net.pool.width("output")))
    expected = net.test(pdp.Patterns.from_sequences([(inputs, targets)])).output
    assert page.numbers(state["predictions"]["views"][0]["values"]) == pytest.approx(
        expected.ravel()
    )
    names = {"net": net, "pdp": pdp, "print": lambda output: output}
    assert eval(state["python"]["entries"][-1], names).tolist() == expected.tolist()


def test_typed_words_are_heard_in_the_current_test_sequences_scene(connect):
    net = pdp.srn(2, 3, 1, seed=1)  # a scene, and a word
    sequences = [([[scene, 1], [scene, -1]], [[0], [1]]) for scene in (0.2, 0.9)]
    net.loadpattern(pdp.Patterns.from_sequences(sequences, symbols=["yes no"] * 2))
    page = connect(net)
    page.do("predict", text="no yes")
    page.do("go_to", sequence=1, step=0)
    state = page.until(lambda state: "as in p2" in state["predictions"]["views"][0]["of"])
    expected = net.test(pdp.Patterns.from_sequences([([[0.9, -1], [0.9, 1]], [[0], [0]])])).output
    assert page.numbers(state["predictions"]["views"][0]["values"]) == pytest.approx(expected[:, 0])


def test_many_outputs_are_cut_to_the_strongest(connect):
    words = [f"w{number}" for number in range(300)]
    net = pdp.srn(words, 4, seed=1)
    net.loadpattern([words[:5]])
    page = connect(net)
    best = net.test().output.argmax(axis=1)
    assert [row[0] for row in page.state["predictions"]["views"][0]["strongest"]] == [
        words[unit] for unit in best
    ]
    page.choose(tab="weights")
    matrix = page.until(lambda state: "weights" in state)["weights"]["views"][0]["matrices"][-1]
    assert matrix["strides"] == [2, 1]
    sampled = net.pool["output"].proj_from("hidden").weight[::2]
    assert page.numbers(matrix["values"]) == pytest.approx(sampled.ravel())


def test_states_are_those_of_the_analysis_tools(gsm, connect):
    gsm.train(300)
    page = connect(gsm)
    page.choose(tab="states")
    (shown,) = page.until(lambda state: "states" in state)["states"]["views"]
    result = gsm.test()
    assert shown["leaves"] == cluster(result["hidden"], result.symbol).leaves
    scores = pca(result["hidden"], 2).scores
    assert page.numbers(shown["points"]) == pytest.approx(scores.ravel(), abs=1e-6)
    page.choose(states_by="pair")
    page.until(lambda state: {"b", "bt", "vv"} <= set(state["states"]["views"][0]["leaves"]))


def test_a_long_list_is_paged_around_the_current_step(connect):
    net = pdp.srn("a b", 2)
    net.loadpattern(["ab"] * 120 + ["ab" * 50])
    page = connect(net)
    page.do("go_to", sequence=120, step=70)
    listed = page.until(lambda state: state["sequences"]["current"])["sequences"]
    assert (listed["start"], listed["current"]) == (100, (120, 70))
    assert (listed["rows"][-1]["first"], listed["rows"][-1]["ending"]) == (60, "…")


@pytest.mark.parametrize(
    "action, given, words",
    [
        ("set_option", {"process": "train", "name": "lrate", "value": "fast"}, "must be a number"),
        ("set_option", {"process": "train", "name": "lrate", "value": "nan"}, "must be a number"),
        ("set_option", {"process": "train", "name": "nepochs", "value": "2.5"}, "whole number"),
        ("set_option", {"process": "test", "name": "testset", "value": "x"}, "No patterns"),
        ("choose", {"name": "train_count", "value": "0"}, "must be a whole number from 1"),
        ("predict", {"text": "btq"}, "no input 'q'"),
        ("predict", {"text": "b" * 201}, "from 1 to 200"),
        ("go_to", {"sequence": 21, "step": 0}, "from 0 to 20"),
        ("go_back", {"epoch": 5}, "not kept"),
        ("undo", {}, "nothing to undo"),
        ("set_seed", {"value": "-1"}, "whole number from 0"),
        ("set_option", {"process": "train", "name": "lrate", "value": "1,000"}, "not '1,000'"),
        ("lesion", {"pool": 3, "unit": -1}, "from 0 to 2"),
        (
            "load_weights",
            {"name": "mine.txt", "content": base64.b64encode(b"4 1\nx")},
            "mine.txt, line 2",
        ),
        ("advance", {}, "no action"),
    ],
)
def test_a_bad_request_is_explained_and_changes_nothing(
    gsm, connect, weights, action, given, words
):
    page, before = connect(gsm), (weights(gsm), dict(gsm.trainopts))
    assert words in page.ask(action, **given)["error"]
    assert (weights(gsm), dict(gsm.trainopts)) == before
    assert len(page.settled()["python"]["entries"]) == 1
    assert page.state["undo"]["undo"] is None
