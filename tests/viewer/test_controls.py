"""The buttons and fields, worked as a hasty student works them."""

import re

import pytest
from support import ROOT
from viewer.on_page import (
    click,
    enter,
    expect,
    grid,
    load_weights,
    notice,
    open_tab,
    option,
    press,
    quantity,
    unit,
    written,
)

import pdptool_py as pdp


def test_numbers_may_be_typed_with_commas(gsm, view):
    page = view(gsm)
    option(page, "nepochs").fill("1,000")
    option(page, "lrate").fill("0,5")
    press(page, "train", "Run")
    expect(quantity(page, "epochno")).to_have_text("1,000")
    expect(option(page, "lrate")).to_have_value("0.5")
    assert gsm.trainopts.lrate == 0.5


def test_a_refused_value_on_a_hidden_tab_holds_back_run_and_moves_nothing(gsm, view):
    page = view(gsm)
    open_tab(page, "Options")

    def places():
        return page.locator("button").evaluate_all(
            "all => all.filter((each) => !each.closest('.notice, .tab'))"
            ".map((each) => JSON.stringify(each.getBoundingClientRect()))"
        )

    before = places()
    enter(option(page, "nepochs"), "many")
    expect(option(page, "nepochs")).to_have_accessible_description(re.compile("whole number"))
    assert places() == before
    option(page, "nepochs").press("Escape")
    page.get_by_label("momentum").fill("2")
    open_tab(page, "Python")
    press(page, "train", "Run")
    expect(notice(page)).to_contain_text("Nothing was run. momentum must be")
    assert places() == before and not gsm.trained
    press(page, "train", "Run")
    expect(quantity(page, "epochno")).to_have_text("10")


def test_annealsched_takes_the_example_in_its_own_message(view):
    net = pdp.example("cube")
    page = view(net)
    enter(page.get_by_label("annealsched"), "[[0, 2], [20, 0.05]]")
    expect(page.get_by_label("annealsched")).to_have_value("0 2; 20 0.05")


@pytest.mark.parametrize("interruption", ["Stop", "Step"])
def test_run_finishes_a_run_that_was_stopped(gsm, view, interruption):
    gsm.settrainopts(nepochs=40)
    page = view(gsm)
    page.get_by_label("Slow motion").check()
    press(page, "train", "Run")
    expect(quantity(page, "epochno")).not_to_have_text("0")
    press(page, "test", interruption)
    expect(page.locator(".train .status")).to_have_text("Run ends at 40")
    if interruption == "Step":
        expect(notice(page)).to_have_text(
            f"The test paused training at epoch {gsm.epochno}. Run goes on to 40."
        )
    page.get_by_label("Slow motion").uncheck()
    page.locator(".train .primary").dblclick(delay=30)
    expect(quantity(page, "epochno")).to_have_text("40")
    open_tab(page, "Python")
    expect(page.locator(".train .status")).to_have_text("")
    assert gsm.epochno == 40


def test_a_click_selects_a_unit_and_its_input_is_listed_after_reset(view):
    net = pdp.example("jets")
    page = view(net)
    unit(page, "Ken").click()
    expect(page.locator(".inspector strong")).to_have_text("name Ken")
    open_tab(page, "Python")
    assert not net.pool["name"].extinput.any()
    click(page, "Turn on")
    click(page, "Reset")
    expect(notice(page)).to_contain_text("still with the external input")
    expect(page.get_by_role("list", name="External inputs")).to_have_text("name Ken = 1")
    click(page, "Clear inputs")
    expect(page.locator(".network .input")).to_have_count(0)


def test_a_clicked_pattern_is_stepped_from_its_first_tick(view):
    page = view(pdp.example("semantic"))
    click(page, "owl_name")
    expect(page.locator(".cpname")).to_have_text("test, tick 1 of 28owl_name")
    press(page, "test", "Step")
    expect(page.locator(".cpname")).to_have_text("test, tick 2 of 28owl_name")


def test_messages_speak_of_the_page_and_this_program(view):
    net = pdp.example("rule78")
    net.settrainopts(actfunction="linear", lrate=100)
    page = view(net)
    press(page, "train", "Run")
    expect(notice(page)).to_contain_text("Lower lrate, then press Reset or Go back.")
    load_weights(page, ROOT / "docs/images/viewer.png")
    expect(notice(page)).to_contain_text(re.compile(r"^viewer.png.* not a weight file"))
    expect(notice(page)).not_to_contain_text("UTF-8")


def test_cascade_mode_steps_by_cycle(view):
    net = pdp.example("xor")
    net.train()
    page = view(net)
    press(page, "test", "Options")
    page.get_by_label("cascade").check()
    enter(option(page, "ncycles"), 30)
    page.locator("[data-place='1 0']").click()
    press(page, "test", "Step")
    expect(page.locator(".cpname")).to_have_text("test, cycle 2 of 30p01")
    open_tab(page, "Predictions")
    expected = net.copy().test(range=2).output[:, 0]
    expect(grid(page, "Outputs").locator("text")).to_have_count(30)
    assert written(page, "Outputs") == pytest.approx(expected, abs=0.00501)
    enter(page.get_by_label("Your own input"), "0 1")
    expect(grid(page, "Outputs").locator("text")).to_have_text([f"{expected[-1]:.2f}"[1:]])
