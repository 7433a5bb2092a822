"""The viewer with pa, cl, rbp, iac and cs."""

import numpy as np
import pytest

import pdptool_py as pdp


def example(name):
    net = pdp.example(name)
    net.setseed(1)
    return net


def activations(net):
    return np.concatenate([pool.activation for pool in net.pool]).tolist()


def replayed(state):
    exec("\n".join(state["python"]["entries"]), names := {})
    return names["net"]


@pytest.mark.parametrize("name", ["rule78", "jets_cl", "semantic"])
def test_programs_that_learn_train_test_and_fill_every_tab(connect, weights, name):
    net = example(name)
    net.settrainopts(nepochs=3)
    alone, page = net.copy(), connect(net)
    page.choose(train_unit=net.program.units[0], train_count=5)
    page.press("step", "train")
    page.press("run", "train")
    history = alone.train()
    # A pause inside an epoch can change the last bit.
    assert weights(net) == pytest.approx(weights(alone), rel=0, abs=1e-13)
    page.choose(test_unit="pattern")
    page.do("go_to", sequence=2, step=0)
    assert page.settled()["sequences"]["current"] == (2, 0)
    state = page.press("step", "test")
    assert state["values"]["cpname"] == net.patterns_for(1).names[3]
    assert page.numbers(state["curve"]["lines"][0]["values"]) == pytest.approx(history.tss)
    for tab in ("predictions", "weights", "states"):
        page.choose(tab=tab, compare=0)
        page.until(lambda state, tab=tab: len(state.get(tab, {}).get("views", ())) == 2)
    assert activations(replayed(page.state)) == pytest.approx(activations(net), abs=1e-13)


def test_rbp_predictions_are_by_tick(connect):
    net = example("semantic")
    (shown,) = (page := connect(net)).state["predictions"]["views"]
    assert shown["heading"] == "tick" and len(shown["inputs"]) == 28
    assert page.numbers(shown["values"]) == pytest.approx(net.test(range=1).output.ravel())


def test_numerals_can_be_unit_names(connect):
    page = connect(example("rule78"))
    page.do("predict", text="1 4 7")
    assert "[[1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0]]" in page.settled()["python"]["entries"][-1]


def test_iac_runs_ncycles_from_clicked_input(connect):
    net = example("jets")
    alone, page = net.copy(), connect(net)
    names = net.pool["name"]
    page.do("set_input", pool=names.index, unit=0, value="0.5")
    page.do("clear_inputs")
    page.do("set_input", pool=names.index, unit=names.unames.index("Ken"), value=1)
    page.choose(test_count=7)
    state = page.press("run", "test")
    alone.setinput("Ken", 1)
    result = alone.runprocess()
    assert activations(net) == activations(alone) == activations(replayed(state))
    lines = {line["name"]: page.numbers(line["values"]) for line in state["curve"]["lines"]}
    assert lines["Ken"] == pytest.approx(result["Ken"])
    assert "does not learn" in page.ask("run", process="train")["error"]
    page.do("reset")
    assert page.settled()["curve"]["times"] == []


def test_clicking_a_unit_sets_the_test_patterns_aside(connect):
    net = example("jets")
    net.loadpattern({"ken": {"Ken": 1}, "art": {"Art": 1}}, setname="people")
    page = connect(net)
    page.choose(test_unit="pattern")
    page.do("go_to", sequence=1, step=0)
    assert (net.cpname, net.cycleno) == ("art", 100)
    page.do("set_input", pool=1, unit=1, value=1)
    assert net.testopts.testset == "" and "people" in page.settled()["notice"]["text"]
    page.do("set_option", process="test", name="testset", value="people")
    assert page.press("run", "test")["sequences"]["current"] == (1, 0)


def test_cs_shows_goodness_and_takes_a_schedule(connect):
    net = example("cube")
    page = connect(net)
    page.do("set_option", process="test", name="actfunction", value="boltzmann")
    page.do("set_option", process="test", name="annealsched", value="[0, 2; 20 0.05]")
    assert (
        "rows of" in page.ask("set_option", process="test", name="annealsched", value="x")["error"]
    )
    result = net.runprocess()
    state = page.until(lambda state: len(state["curve"]["times"]) == 20)
    assert state["options"]["test"]["annealsched"] == "0 2; 20 0.05"
    assert page.numbers(state["curve"]["lines"][0]["values"]) == pytest.approx(result.goodness)


@pytest.mark.parametrize("name", ["jets", "cube"])
def test_a_lesion_silences_a_settled_unit_at_once_on_the_page_and_in_its_python(connect, name):
    net = example(name)
    page = connect(net)
    page.do("set_input", pool=1, unit=0, value=1)
    page.press("run", "test")
    assert net.pool[1].activation[0] > 0
    page.do("lesion", pool=1, unit=0)
    page.do("heal", pool=1, unit=0)
    assert net.pool[1].activation[0] == 0
    assert activations(replayed(page.settled())) == activations(net)
