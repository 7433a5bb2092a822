"""Finding and working the controls of a page in Playwright."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect


def press(page, panel, name):
    page.locator(f".panel.{panel}").get_by_role("button", name=name, exact=True).click()


def enter(field, text):
    field.fill(str(text))
    field.press("Enter")


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()
    expect(page.get_by_role("tabpanel", name=name)).to_be_visible()


def quantity(page, name):
    return page.locator(f".quantities .{name} dd")


def grid(page, name):
    return page.get_by_role("application", name=name, exact=True)


def as_number(text):
    return float(text.replace("\N{MINUS SIGN}", "-").replace(",", ""))


def written(page, name):
    return [as_number(text) for text in grid(page, name).locator("text").all_text_contents()]


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def option(page, name):
    """One of the fields that are at hand in the Train and Test panels."""
    return page.locator(".panel").get_by_label(name, exact=True)


def unit(page, name):
    return page.locator(".network .labels").get_by_text(name, exact=True)


def train(page, nepochs, end):
    enter(option(page, "nepochs"), nepochs)
    press(page, "train", "Run")
    expect(quantity(page, "epochno")).to_have_text(f"{end:,}")
    expect(page.locator(".train .status")).to_have_text("")


def choose_unit(page, pool, place):
    box = grid(page, pool).locator("text").nth(place).bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(page.locator(".inspector strong")).to_contain_text(pool)


def lesion(page, pool, place):
    choose_unit(page, pool, place)
    click(page, "Lesion")
    expect(page.get_by_role("button", name="Heal", exact=True)).to_be_visible()


def go_back(page, epoch):
    page.get_by_label("Compare with").select_option(str(epoch))
    click(page, "Go back")
    expect(page.locator(".origin")).to_have_text(f"weights ofepoch {epoch}")


def saved(page, button, folder):
    with page.expect_download() as download:
        click(page, button)
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def load_weights(page, path):
    page.locator("input[type=file]").set_input_files(path)


def notice(page):
    return page.locator(".notice [role=status]")
