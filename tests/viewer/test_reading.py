"""What a student can read on a laptop's screen."""

import numpy as np
import pytest
from viewer.on_page import (
    as_number,
    enter,
    expect,
    grid,
    open_tab,
    option,
    press,
    quantity,
    written,
)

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


def centres(page, pool):
    boxes = [each.bounding_box() for each in grid(page, pool).locator("text").all()]
    return np.array([[box["x"] + box["width"] / 2, -box["y"]] for box in boxes])


@pytest.mark.parametrize("example, pool, edges", [("cube", "right", 12), ("topo", "map", 0)])
def test_units_are_drawn_at_their_positions(view, example, pool, edges):
    net = pdp.example(example)
    page, positions = view(net), net.pool[pool].positions
    drawn = centres(page, pool)
    scale = np.ptp(drawn, axis=0) / np.ptp(positions, axis=0)
    assert drawn - drawn[0] == pytest.approx((positions - positions[0]) * scale, abs=1)
    lines = page.locator(".network .links").evaluate_all("all => all.map((it) => it.outerHTML)")
    assert [line.count("L") for line in lines] == [edges] * 2 * bool(edges)
    page.mouse.click(drawn[6, 0], 4 - drawn[6, 1])
    name = (net.pool[pool].unames or {6: "[6]"})[6]
    expect(page.locator(".inspector strong")).to_contain_text(name)


def test_a_maps_weights_are_drawn_as_a_picture_for_each_unit(view):
    net = pdp.example("topo")
    page = view(net)
    open_tab(page, "Weights")
    weights = grid(page, "input → map")
    side = weights.bounding_box()["width"] / (5 * 11 - 1)
    # The second square of the top line, and in it the third cell of the top line.
    weights.hover(position={"x": (11 + 2.5) * side, "y": 0.5 * side})
    weight = net.pool["map"].proj_from("input").weight[21, 92]
    expect(page.get_by_role("tooltip")).to_contain_text("input[92] → map[21] · weight")
    reading = as_number(page.get_by_role("tooltip").text_content().split()[-1])
    assert reading == pytest.approx(weight, abs=5.1e-5)


def test_unit_types_noise_masks_and_the_optimiser_are_shown_and_set(view):
    net = pdp.example("encoder838")
    net.pool["output"].proj_from("hidden").density = 0.5
    page = view(net)
    open_tab(page, "Options")
    options = page.get_by_role("group", name="Pool options")
    options.get_by_label("actfunction").select_option("tanh")
    enter(options.get_by_label("actnoise", exact=True), 0.1)
    option(page, "optimizer").select_option("adam")
    expect(page.locator(".pool-name", has_text="hidden")).to_have_text(
        "hidden · tanh · actnoise 0.1"
    )
    expect(option(page, "lrate")).to_have_value("0.001")
    options.get_by_label("pool", exact=True).select_option("output")
    expect(options.get_by_label("actfunction")).to_have_value("logistic")
    options.get_by_label("actfunction").select_option("softmax")
    expect(quantity(page, "tce")).to_be_visible()

    open_tab(page, "Weights")
    expect(page.get_by_text("hidden → output · 50% of links")).to_be_visible()
    cells = grid(page, "hidden → output").locator("text").all_text_contents()
    assert [bool(text) for text in cells] == net.pool["output"].proj_from(
        "hidden"
    ).live.ravel().tolist()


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
