"""A number says which patterns, and which network, it comes from."""

from xml.etree import ElementTree

import pytest
from viewer.on_page import (
    click,
    enter,
    expect,
    go_back,
    lesion,
    load_weights,
    notice,
    open_tab,
    option,
    press,
    quantity,
    saved,
    train,
)

import pdptool_py as pdp

DASH = "\N{EN DASH}"


def assert_total(page, covers, tss):
    expect(page.locator(".quantities .tss")).to_have_text(f"tss · {covers}{tss:.4f}")


def step_of(page, sequence, step):
    return page.locator(f"[data-place='{sequence} {step}']")


@pytest.mark.parametrize("example, sequence", [("gsm", 12), ("rule78", 17)])
def test_run_gives_the_whole_sets_total_after_a_click_in_the_list(view, example, sequence):
    net = pdp.example(example)
    page, size = view(net), len(net.patterns_for("test"))
    expect(quantity(page, "tss")).to_have_text(DASH)
    train(page, 2, end=2)
    assert_total(page, "epoch 2", net.tss)
    step_of(page, sequence, 0).click()
    expect(page.locator(".tss dt")).to_have_text(f"tss · only 1 of {size}")
    alone = net.copy()
    press(page, "test", "Run")
    assert_total(page, "whole test", alone.test().tss)
    assert alone.tss > 1


def test_a_total_never_mixes_two_networks(gsm, view):
    gsm.train(200)
    page = view(gsm)
    options = page.get_by_role("group", name="Test options")
    open_tab(page, "Options")
    for change in (
        lambda: lesion(page, "hidden", 1),
        lambda: click(page, "Heal"),
        lambda: enter(options.get_by_label("clearval"), 0.1),
        lambda: setattr(gsm.pool["output"].proj_from("bias"), "weight", 0),
    ):
        for _ in range(6):
            press(page, "test", "Step")
        expect(page.locator(".tss dt")).to_have_text("tss · only 2 of 21")
        expect(quantity(page, "tss")).not_to_have_text(DASH)
        expect(page.locator(".cpname dt")).to_contain_text("step 2 of")
        change()
        expect(quantity(page, "tss")).to_have_text(DASH)
        press(page, "test", "Run")
        assert_total(page, "whole test", gsm.copy().test().tss)

    total = gsm.tss
    enter(option(page, "nepochs"), 77)
    expect(
        page.get_by_role("group", name="Training options").get_by_label("nepochs")
    ).to_have_value("77")
    assert_total(page, "whole test", total)


def test_a_step_after_a_lesion_starts_its_sequence_again(gsm, view):
    page = view(gsm)
    step_of(page, 4, 2).click()
    lesion(page, "hidden", 0)
    press(page, "test", "Step")
    expect(page.locator(".cpname")).to_contain_text("step 1 of 9p05")
    assert_total(page, "only 1 of 21", gsm.copy().test(range=5).pss[0])


def test_a_test_that_python_resumes_after_a_change_has_no_total(gsm, view):
    page = view(gsm)
    gsm.test(mode="step", granularity="pattern", count=9)
    expect(page.locator(".tss dt")).to_contain_text("only 2 of 21")
    with gsm.lock:
        gsm.lesion("hidden", units=[0])
        gsm.runprocess(process="test")
    expect(quantity(page, "tss")).to_have_text(DASH)


def test_files_and_figures_name_their_weights(gsm, view, tmp_path):
    page = view(gsm)
    train(page, 10, end=10)
    at_10 = saved(page, "Save weights", tmp_path)
    train(page, 490, end=500)
    go_back(page, 10)
    expect(quantity(page, "tss")).to_have_text(DASH)
    assert at_10.name.startswith("gsm-epoch_10-")
    assert saved(page, "Save weights", tmp_path).name == at_10.name.replace(
        "epoch", "weights_of_epoch"
    )

    lesion(page, "hidden", 2)
    open_tab(page, "States")
    expect(page.locator(".states .heading").first).to_contain_text("lesioned")
    for subject, title in (
        ("states", "Weights of epoch 10 · hidden[2] lesioned · hidden · tree"),
        ("network", "weights of epoch 10 · hidden[2] lesioned · pale: out of date"),
    ):
        file = saved(page, f"Save figure of the {subject}", tmp_path)
        assert "weights_of_epoch_10_hidden_2_lesioned" in file.name
        assert title in ElementTree.parse(file).getroot().itertext()

    click(page, "Newstart")
    train(page, 10, end=10)
    assert saved(page, "Save weights", tmp_path).name != at_10.name
    expect(notice(page)).to_contain_text("holds no lesion")
    load_weights(page, at_10)
    expect(quantity(page, "origin")).to_have_text(at_10.name)
    expect(quantity(page, "tss")).to_have_text(DASH)


def test_xor_shows_a_seed_only_once_one_gives_its_run(view):
    page = view(pdp.example("xor"))
    seed = page.get_by_label("seed", exact=True)
    expect(seed).to_have_value("")
    enter(seed, 7)
    train(page, 20, end=20)
    expect(seed).to_have_value("7")
    again = pdp.example("xor")
    again.setseed(7)
    assert_total(page, "epoch 20", again.train(20).tss[-1])
