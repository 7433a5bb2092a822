"""Run, Step and Stop, and sharing the network with Python."""

import threading

import numpy as np
import pytest

import pdptool_py as pdp
from pdptool_py.viewer.timeline import MOST_KEPT, MOST_POINTS


@pytest.mark.parametrize(
    "unit, count", [("epoch", 1), ("epoch", 7), ("sequence", 5), ("pattern", 11)]
)
def test_run_trains_exactly_nepochs_as_python_would(gsm, connect, weights, unit, count):
    gsm.settrainopts(nepochs=30)
    twin, page = gsm.copy(), connect(gsm)
    page.choose(train_unit=unit, train_count=count)
    state = page.press("run", "train")
    history = twin.train()
    # A pause inside an epoch may change the rounding, as it does in Clang's builds.
    assert weights(gsm) == pytest.approx(weights(twin), rel=0, abs=1e-13 * (unit != "epoch"))
    assert state["curve"]["times"] == list(range(1, 31))
    assert page.numbers(state["curve"]["lines"][0]["values"]) == pytest.approx(history.tss)


def test_fast_mode_steps_by_epoch_only(gsm, connect):
    page = connect(gsm)
    page.choose(train_unit="pattern", train_count=3)
    assert page.press("step", "train")["values"]["step"] == 2
    assert gsm.epochno == 0
    page.do("set_option", process="train", name="fastrun", value=True)
    page.press("step", "train")
    assert gsm.epochno == 3


def test_run_stops_at_the_criterion_and_says_so(connect):
    net = pdp.example("xor")
    state = connect(net).press("run", "train")
    assert net.epochno == 289
    assert "ecrit" in state["notice"]["text"]


def test_no_epochs_is_no_training(gsm, connect):
    gsm.settrainopts(nepochs=0)
    connect(gsm).press("run", "train")
    assert not gsm.trained


def test_divergence_is_explained_and_reset_recovers(gsm, connect):
    gsm.settrainopts(wdecay=50)
    page = connect(gsm)
    for tab in ("predictions", "weights", "states"):
        page.choose(tab=tab)
        assert "diverged" in page.press("run", "train")["notice"]["text"]
    page.do("set_option", process="train", name="wdecay", value="0")
    page.do("reset")
    assert page.press("run", "train")["notice"] is None
    assert gsm.epochno == 10


def test_stop_cuts_short_a_step_that_would_take_hours(gsm, connect):
    page = connect(gsm)
    page.choose(train_count=10**9)
    page.do("step", process="train")
    page.until(lambda state: state["running"] == "train" and state["curve"]["times"])
    page.do("stop")
    assert page.settled()["python"]["entries"][1] == f"net.train({gsm.epochno})"


def test_the_page_follows_and_can_stop_a_run_of_pythons(gsm, connect, weights):
    twin, page = gsm.copy(), connect(gsm)
    training = threading.Thread(target=gsm.train, args=(10**12,), daemon=True)
    training.start()
    page.until(lambda state: state["running"] == "python" and state["curve"]["times"])
    assert "Python is running" in page.ask("reset")["error"]
    page.choose(tab="weights")
    page.until(lambda state: "weights" in state)
    page.do("stop")
    training.join()
    gsm.train(2)
    twin.train(gsm.epochno)
    assert weights(gsm) == weights(twin)


def test_the_page_sees_what_python_changes(gsm, connect):
    page = connect(gsm)
    page.choose(tab="weights")
    gsm.train(5)
    gsm.settrainopts(lrate=0.25)
    borrowed = gsm.pool["output"].proj_from("bias").weight
    borrowed[0, 0] = 7
    page.until(lambda state: state["options"]["train"]["lrate"] == 0.25)
    page.until(lambda state: state["weights"]["views"][0]["matrices"][-2]["largest"] == 7)
    borrowed[0, 0] = 8  # looking has not taken the array back
    page.until(lambda state: state["weights"]["views"][0]["matrices"][-2]["largest"] == 8)
    gsm.reset()
    page.until(lambda state: state["curve"]["times"] == [] and state["kept"] == [0])
    gsm.add_pool("extra", 2)
    page.until(lambda state: state["design"]["pools"][-1]["name"] == "extra")
    assert "Nothing projects" in page.ask("run", process="train")["error"]


def test_looking_changes_neither_training_nor_a_test_under_way(gsm, connect, weights):
    gsm.settrainopts(clearval=-1, mu=0.3)
    twin, page = gsm.copy(), connect(gsm)
    outputs = {gsm: [], twin: []}
    for tab in ("predictions", "weights", "states"):
        for net in outputs:
            net.runprocess(mode="step", granularity="pattern", count=200)
            net.runprocess(process="test", mode="step", granularity="pattern", count=3)
        page.choose(tab=tab, compare=0)
        page.do("predict", text="btx")
        page.do("save_weights")
        page.until(lambda state, tab=tab: len(state.get(tab, {}).get("views", ())) == 2)
        for net, seen in outputs.items():
            seen.append(net.runprocess(process="test").output.tolist())
    assert outputs[gsm] == outputs[twin]
    assert weights(gsm) == weights(twin)


def test_looking_never_cuts_an_epoch_short(gsm, connect, monkeypatch):
    page, inside, release = connect(gsm), threading.Event(), threading.Event()
    stops = []
    monkeypatch.setattr("pdptool_py.viewer.viewer.PATIENCE", 0.001)
    gsm.observe(on_progress=lambda *_: (inside.set(), release.wait()))  # a call that takes long
    page.do("run", process="train")
    inside.wait()
    monkeypatch.setattr(page.viewer, "_interrupt", lambda: stops.append(release.set()))
    threading.Thread(target=page.ask, args=("save_weights",)).start()
    page.choose(tab="weights")
    page.until(lambda state: state["settings"]["tab"] == "weights")
    assert stops == []
    page.do("stop")
    assert stops


def test_the_python_for_the_clicks_repeats_them(gsm, connect, weights, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = connect(gsm)
    page.do("newstart")
    page.press("run", "train")
    page.do("lesion", pool=3, unit=1)
    page.do("lesion", pool=3, unit=2)
    page.do("heal", pool=3, unit=1)
    page.choose(train_unit="pattern", train_count=7)
    page.do("set_option", process="train", name="nepochs", value="1000000000")
    page.do("run", process="train")
    page.until(lambda state: state["values"]["quantities"]["epochno"] > 20)
    page.do("set_option", process="train", name="lrate", value="0.002")  # while it runs
    page.do("stop")
    page.press("step", "train")
    page.press("step", "train")
    page.do("go_back", epoch=10)
    page.do("predict", text="B T X")
    page.do("save_weights")
    page.do("save_weights")
    page.do("go_to", sequence=4, step=2)
    program = "\n".join(page.press("step", "test")["python"]["entries"])
    assert "for _ in range(2):" in program

    exec(program, names := {})
    twin = names["net"]
    assert list(tmp_path.iterdir()) == []
    assert weights(twin) == weights(gsm)
    assert (twin.epochno, twin.cpname, twin.tss) == (gsm.epochno, "p05", gsm.tss)


def test_the_ends_of_pythons_runs_are_kept(gsm, weights):
    viewer, seen = pdp.launchnet(browser=False), {0: weights(gsm)}
    for more in (10, 40, 100, 350, 500):
        gsm.train(more)
        seen[gsm.epochno] = weights(gsm)
    assert {epoch: weights(viewer.at_epoch(epoch)) for epoch in seen} == seen
    viewer.go_back(50)
    assert weights(gsm) == seen[50]
    viewer.go_back(1000)
    assert weights(gsm) == seen[1000]
    with pytest.raises(pdp.OptionError, match="Kept: 0, "):
        viewer.at_epoch(11)


def test_starting_weights_that_were_not_seen_are_drawn_again_or_not_offered(gsm, weights):
    viewer = pdp.launchnet(browser=False)
    gsm.settrainopts(wrange=2)
    start = weights(gsm)
    gsm.train(3)
    assert weights(viewer.at_epoch(0)) == start
    gsm.reset()
    assert viewer.epochs == [0]
    gsm.pool["output"].proj_from("hidden").weight = 1
    gsm.train(3)
    assert viewer.epochs == [3]


def test_a_long_history_is_thinned(gsm, connect):
    page = connect(gsm)
    history = sum((gsm.train(200) for _ in range(60)), pdp.History())
    state = page.until(lambda state: state["curve"]["times"][-1:] == [12000])
    times = np.array(state["curve"]["times"], int)
    assert times[0] == 1 and MOST_POINTS / 2 <= len(times) <= MOST_POINTS + 2
    assert page.numbers(state["curve"]["lines"][0]["values"]) == pytest.approx(
        history.tss[times - 1]
    )
    epochs = page.viewer.epochs
    assert len(epochs) <= MOST_KEPT and {0, 12000} <= set(epochs)


def test_closing_leaves_no_trace_on_the_network(gsm, connect):
    gsm.settrainopts(nepochs=10**12)
    page = connect(gsm)
    page.do("run", process="train")
    page.viewer.close()
    assert not gsm.observers
    assert "closed" in page.ask("reset")["error"]


def test_a_warning_from_a_run_is_shown_on_the_page(connect):
    words = [f"w{number}" for number in range(100)]
    chances = 1 / np.arange(1, 101)
    text = np.random.default_rng(0).choice(words, (1000, 10), p=chances / chances.sum())
    net = pdp.srn(words, 30, seed=1, nepochs=3)
    net.loadpattern(text.tolist())
    notice = connect(net).press("run", "train")["notice"]["text"]
    assert "collapsed" in notice and notice.endswith("Then press Reset.")
