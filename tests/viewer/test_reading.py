"""What a student can read on a laptop's screen."""

import numpy as np
import pytest
from viewer.on_page import as_number, enter, expect, open_tab, option, press, quantity, written

import pdptool_py as pdp

SMALL = {"width": 1280, "height": 590}


def names(page):
    return page.locator(".network .labels text").all_text_contents()


@pytest.mark.parametrize("example", ["gsm", "jets", "semantic"])
def test_a_small_screen_keeps_names_and_numbers(view, tab, example):
    net = pdp.example(example)
    net.runprocess(process="test")
    tab.set_viewport_size(SMALL)
    page = view(net)
    assert sorted(names(page)) == sorted(name for pool in net.pool for name in pool.unames)
    numbered = ["verbal", "hidden"] if example == "semantic" else list(net.pool.names)[1:]
    for name in numbered:
        assert written(page, name) == pytest.approx(net.pool[name].activation, abs=0.00501)


def test_fields_show_all_their_text(gsm, view, tab):
    tab.set_viewport_size(SMALL)
    page = view(gsm)
    open_tab(page, "Options")
    run = page.locator(".test .primary").bounding_box()
    for field, text in (
        (option(page, "nepochs"), 10**9),
        (option(page, "lrate"), 0.0000125),
        (option(page, "Update after").first, 100000),
        (page.get_by_label("wdecay"), 0.000012345),
    ):
        enter(field, text)
        assert field.evaluate("field => field.scrollWidth <= field.clientWidth")
    assert page.locator(".test .primary").bounding_box() == run


def test_small_weight_changes_are_written_with_a_factor(gsm, view):
    gsm.train(50)
    page = view(gsm)
    open_tab(page, "Weights")
    page.get_by_label("Matrix").select_option("dweight")
    factor = as_number(page.get_by_text("cells \N{MULTIPLICATION SIGN}").text_content().split()[-1])
    changes = gsm.pool["output"].proj_from("hidden").dweight.ravel()
    assert np.abs(changes).max() < 0.005
    assert written(page, "hidden → output") == pytest.approx(changes / factor, abs=0.0501)
    assert any(written(page, "hidden → output"))


def test_each_curve_of_jets_is_seen_and_named_in_order(view):
    net = pdp.example("jets")
    net.setinput("Ken", 1)
    page = view(net)
    press(page, "test", "Run")
    expect(quantity(page, "cycleno")).to_have_text("100")
    expect(page.locator(".curve .end")).to_have_text(
        [".81 Ken", ".68 _Ken", ".52 HS", ".51 Sharks, Single", ".38 in20s, Burglar"]
    )
    assert page.locator(".curve polyline").count() == 5
