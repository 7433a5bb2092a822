"""The page itself, in Chromium."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from viewer.on_page import (
    as_number,
    click,
    enter,
    expect,
    grid,
    load_weights,
    open_tab,
    press,
    quantity,
    saved,
    unit,
    written,
)

import pdptool_py as pdp


def assert_shows(page, net):
    expect(quantity(page, "tss")).to_have_text(f"{net.tss:.4f}")
    expect(quantity(page, "pss")).to_have_text(f"{net.pss:.4f}")
    for pool in net.pool[1:]:
        assert written(page, pool.name) == pytest.approx(pool.activation, abs=0.00501)
    assert written(page, "target of output") == net.pool[4].target.tolist()


def test_the_chapters_exercise_from_start_to_end(gsm, view, weights, tmp_path):
    alone, page = gsm.copy(), view(gsm)
    place = {
        name: grid(page, name).bounding_box()
        for name in ("target of output", *list(gsm.pool.names)[1:])
    }
    assert place["context"]["x"] < place["input"]["x"]
    assert (
        place["input"]["y"]
        > place["hidden"]["y"]
        > place["output"]["y"]
        > place["target of output"]["y"]
    )
    assert page.locator(".network .labels text").all_text_contents() == list("btsxvpe") * 2

    for epochs in (0, 10, 50, 150, 500, 1000):
        if epochs:
            page.locator(".panel.train").get_by_label("fast").set_checked(epochs > 150)
            enter(page.locator(".panel.train").get_by_label("nepochs"), epochs - alone.epochno)
            press(page, "train", "Run")
            expect(quantity(page, "epochno")).to_have_text(f"{epochs:,}")
            alone.train(epochs - alone.epochno)
        expected = alone.test()
        for step, symbol in enumerate("btx"):
            press(page, "test", "Step")
            expect(page.locator(".cpname")).to_contain_text(f"step {step + 1} of 4p01")
            expect(page.locator("[aria-current=step]")).to_have_text(symbol)
            assert_shows(page, gsm)
            assert gsm.pool[4].activation == pytest.approx(expected.output[step], abs=1e-12)
        press(page, "test", "Run")
        expect(quantity(page, "tss")).to_have_text(f"{expected.tss:.4f}")
        assert_shows(page, gsm)
    assert weights(gsm) == weights(alone)

    grid(page, "output").hover()
    expect(page.get_by_role("tooltip")).to_have_text(
        re.compile(r"output x · activation (\S+)"), use_inner_text=True
    )
    hovered = as_number(page.get_by_role("tooltip").text_content().split()[-1])
    assert hovered == pytest.approx(gsm.pool[4].activation[3], abs=5.1e-5)

    enter(page.get_by_label("Your own input"), "BPTV")
    page.get_by_label("Compare with").select_option("150")
    expect(grid(page, "Earlier outputs")).to_be_visible()
    earlier = pdp.launchnet(gsm, browser=False).at_epoch(150)
    for name, net in (("Outputs", alone), ("Earlier outputs", earlier)):
        assert written(page, name) == pytest.approx(net.test(["bptvv"]).output.ravel(), abs=0.00501)

    file = saved(page, "Save weights", tmp_path)
    click(page, "Reset")
    expect(quantity(page, "epochno")).to_have_text("0")
    load_weights(page, file)
    expect(page.locator(".notice")).to_contain_text("Loaded")
    assert weights(gsm) == weights(alone)


def test_clicking_a_name_in_jets_recalls_that_person(view):
    net = pdp.example("jets")
    page = view(net)
    expect(page.locator(".panel.train")).to_be_hidden()
    unit(page, "Ken").dblclick()
    press(page, "test", "Step")
    expect(quantity(page, "cycleno")).to_have_text("1")
    page.get_by_role("button", name="Reset").click()
    press(page, "test", "Run")
    expect(quantity(page, "cycleno")).to_have_text("100")
    expect(page.locator(".inspector")).to_contain_text("name Kenactivation 0.80")
    expect(page.locator(".curve svg")).to_contain_text("Sharks")


def test_a_bad_option_is_explained_in_place_and_reloading_loses_nothing(gsm, view):
    page = view(gsm)
    press(page, "train", "Options")
    options = page.get_by_role("group", name="Training options")
    expect(options.locator("label")).to_have_text(list(gsm.trainopts))
    expect(options.get_by_label("nepochs")).to_be_focused()
    enter(options.get_by_label("momentum"), 2)
    expect(options.get_by_label("momentum")).to_have_accessible_description(
        re.compile("from 0 to 1")
    )
    assert gsm.trainopts.momentum == 0.9
    enter(options.get_by_label("momentum"), 0.5)
    expect(options.get_by_label("momentum")).to_have_accessible_description("")
    enter(page.locator(".panel.train").get_by_label("Update after"), 4)
    enter(options.get_by_label("nepochs"), 10**9)
    press(page, "train", "Run")
    expect(page.locator(".train .status")).to_have_text("running")

    page.reload()
    expect(page.locator(".train .status")).to_have_text("running")
    expect(options.get_by_label("momentum")).to_have_value("0.5")
    expect(page.locator(".panel.train").get_by_label("Update after")).to_have_value("4")
    press(page, "train", "Stop")
    enter(options.get_by_label("nepochs"), 3)
    open_tab(page, "Python")
    page.get_by_role("button", name="Copy last").click()
    expect(page.get_by_text("Copied.")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == "net.settrainopts(nepochs=3)\n"


def test_it_works_by_keyboard(gsm, view):
    page = view(gsm)

    def tab_to(target):
        for _ in range(40):
            page.keyboard.press("Tab")
            if target.evaluate("node => node === document.activeElement"):
                return
        pytest.fail("Tab never reaches it")

    def keys(*names):
        for name in names:
            page.keyboard.press(name)

    tab_to(page.locator(".train .primary"))
    keys("Enter")
    expect(quantity(page, "epochno")).to_have_text("10")
    tab_to(page.locator(".sequences [tabindex='0']"))
    keys("ArrowDown", "Enter")
    expect(page.locator(".cpname")).to_contain_text("step 1 of 5p02")
    tab_to(grid(page, "hidden"))
    keys("ArrowRight", "Enter")
    expect(page.get_by_role("tooltip")).to_contain_text(f"{gsm.pool['hidden'].activation[1]:.4f}")
    expect(page.get_by_role("button", name="Lesion")).to_be_visible()
    tab_to(page.get_by_role("button", name="Lesion"))
    keys("Enter")
    expect(page.get_by_role("button", name="Heal")).to_be_visible()
    assert gsm.pool["hidden"].silenced.tolist() == [False, True, False]
    tab_to(page.get_by_role("tab", name="Predictions"))
    keys("ArrowRight")
    expect(grid(page, "hidden → output")).to_be_visible()
    expected = gsm.pool["output"].proj_from("hidden").weight.ravel()
    assert written(page, "hidden → output") == pytest.approx(expected, abs=0.0501)


def test_names_stay_text_on_the_page_in_figures_and_in_python(view, tmp_path, monkeypatch):
    nasty = "<img src=x onerror=alert(1)>'\"\n&"
    net = pdp.Network("srn", name=nasty)
    net.add_pool(f"i{nasty}", 2, "input")
    net.add_pool(f"o{nasty}", 2, "output")
    net.connect(1, 2, weight=[[-1, 1], [0.5, 0]])
    patterns = pdp.Patterns.from_symbols([["<b>", "</svg>", "<b>"]], names=[nasty])
    net.loadpattern(patterns, setname=nasty)
    page = view(net)
    press(page, "test", "Step")
    expect(quantity(page, "cpname")).to_contain_text("<img src=x")
    for tab, subject in (("Weights", "weights"), ("States", "states"), ("Predictions", "network")):
        open_tab(page, tab)
        page.wait_for_selector(f".tab.{tab.lower()} svg")
        with page.expect_download() as download:
            page.get_by_role("button", name=f"Save figure of the {subject}").click()
        figure = ElementTree.parse(download.value.path()).getroot()
        assert figure.tag.endswith("svg") and "</svg>" in list(figure.itertext())
    page.locator(".network .grid").first.click(position={"x": 5, "y": 5})
    page.get_by_role("button", name="Lesion").click()
    open_tab(page, "Python")
    assert page.locator("img, b").count() == 0
    monkeypatch.chdir(tmp_path)
    saved(page, "Save checkpoint", tmp_path)
    exec(page.locator("pre").text_content(), names := {})
    assert names["net"].pool[1].silenced.tolist() == net.pool[1].silenced.tolist()


def test_a_large_network_fits_the_screen_and_hovering_reads_it(view):
    words = [f"w{number}" for number in range(1000)]
    net = pdp.srn(words, 256, seed=1)
    net.loadpattern([words[:8]])
    page = view(net)
    open_tab(page, "Weights")
    grid(page, "context → hidden").hover(position={"x": 30, "y": 30})
    expect(page.get_by_role("tooltip")).to_contain_text("→")
    reading = page.get_by_role("tooltip").text_content()
    sender, receiver = map(int, re.findall(r"\[(\d+)\]", reading))
    weight = net.pool["hidden"].proj_from("context").weight[receiver, sender]
    assert as_number(reading.split()[-1]) == pytest.approx(weight, abs=5.1e-5)
    for width, height in ((1366, 680), (1920, 1080), (1024, 700)):
        page.set_viewport_size({"width": width, "height": height})
        extent = page.evaluate("[document.body.scrollWidth, document.body.scrollHeight]")
        assert np.all(np.array(extent) <= [width, height])


def test_the_open_page_turns_to_the_network_launched_next(gsm, view):
    page = view(gsm)
    open_tab(page, "Weights")
    pdp.launchnet(pdp.example("xor"), browser=False)
    expect(page.locator("h1")).to_have_text("xor")
    press(page, "train", "Run")
    expect(quantity(page, "epochno")).to_have_text("289")
