"""No click loses a student's training, kept epochs or lesions."""

import pytest
from viewer.on_page import (
    choose_unit,
    click,
    enter,
    expect,
    go_back,
    lesion,
    load_weights,
    notice,
    press,
    quantity,
    train,
)

import pdptool_py as pdp
from pdptool_py.viewer import Viewer, undo


def crosses(page):
    return page.locator(".network .lesion")


def test_a_lesion_outlasts_go_back_and_undo_and_damages_no_kept_epoch(gsm, view, weights):
    alone, page = gsm.copy(), view(gsm)
    train(page, 10, end=10)
    train(page, 40, end=50)
    lesion(page, "hidden", 1)
    go_back(page, 10)
    expect(crosses(page)).to_have_count(1)
    click(page, "Undo")
    expect(page.locator(".origin")).to_have_count(0)
    expect(crosses(page)).to_have_count(1)
    click(page, "Heal")
    expect(crosses(page)).to_have_count(0)
    alone.train(50)
    assert weights(gsm) == weights(Viewer.of(gsm).at_epoch(50)) == weights(alone)
    assert gsm.test().tss == alone.test().tss


def test_loading_weights_and_going_back_overwrite_no_kept_epoch(gsm, view, weights, tmp_path):
    page, start = view(gsm), weights(gsm)
    pdp.example("gsm").saveweights(other := tmp_path / "other.wt")
    load_weights(page, other)
    expect(quantity(page, "origin")).to_have_text("other.wt")
    train(page, 10, end=10)
    expect(page.locator(".origin dt")).to_have_text("trained from")
    trained = weights(gsm)
    load_weights(page, other)
    expect(page.locator(".origin dt")).to_have_text("weights of")
    go_back(page, 0)
    assert weights(gsm) == start
    assert weights(Viewer.of(gsm).at_epoch(10)) == trained


def test_go_back_recovers_from_a_divergence(gsm, view, weights):
    page = view(gsm)
    train(page, 10, end=10)
    trained = weights(gsm)
    gsm.settrainopts(wdecay=50)
    press(page, "train", "Run")
    expect(notice(page)).to_contain_text("diverged")
    gsm.settrainopts(wdecay=0)
    go_back(page, 10)
    assert weights(gsm) == trained
    train(page, 5, end=gsm.epochno + 5)
    assert gsm.test().tss < 140


def test_a_context_unit_and_its_hidden_unit_are_healed_apart(gsm, view):
    gsm.lesion("hidden", units=[0, 1])
    page = view(gsm)
    lesion(page, "context", 1)
    expect(crosses(page)).to_have_count(3)
    click(page, "Heal")
    expect(crosses(page)).to_have_count(2)
    choose_unit(page, "hidden", 0)
    click(page, "Heal")
    expect(crosses(page)).to_have_count(1)
    assert gsm.pool["hidden"].silenced.tolist() == [False, True, False]
    assert gsm.pool["context"].silenced is None


def test_healing_after_newstart_brings_back_no_old_weights(view, weights):
    net = pdp.example("rule78")
    page = view(net)
    train(page, 5, end=5)
    lesion(page, "input", 0)
    click(page, "Newstart")
    expect(notice(page)).to_have_text("Started again, still with input 1 lesioned.")
    click(page, "Heal")
    expect(crosses(page)).to_have_count(0)
    assert not any(weights(net))


@pytest.mark.parametrize("button", ["Reset", "Newstart", "seed"])
def test_starting_again_can_be_undone_and_redone(gsm, view, weights, button):
    alone, page = gsm.copy(), view(gsm)
    seed = page.get_by_label("seed", exact=True)
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    train(page, 30, end=30)
    if button == "seed":
        enter(seed, 12345)
    else:
        page.get_by_role("button", name=button).dblclick()
    expect(quantity(page, "epochno")).to_have_text("0")
    train(page, 7, end=7)
    since = weights(gsm)

    click(page, "Undo")
    expect(quantity(page, "epochno")).to_have_text("30")
    expect(seed).to_have_value("1")
    expect(page.get_by_label("Compare with").locator("option").last).to_have_text("epoch 30")
    train(page, 5, end=35)
    alone.train(35)
    assert weights(gsm) == weights(alone)
    assert len(page.locator(".curve polyline").get_attribute("points").split()) == 35

    click(page, "Redo")
    expect(quantity(page, "epochno")).to_have_text("7")
    assert weights(gsm) == since
    click(page, "Undo")
    expect(quantity(page, "epochno")).to_have_text("35")


def test_undo_keeps_a_limited_number_of_states(gsm, connect, monkeypatch):
    monkeypatch.setattr(undo, "MOST_STATES", 2)
    page = connect(gsm)
    for seed in (2, 3, 4):
        page.do("set_seed", value=seed)
    page.do("undo")
    page.do("undo")
    assert gsm.seed == 2 and "nothing to undo" in page.ask("undo")["error"]
