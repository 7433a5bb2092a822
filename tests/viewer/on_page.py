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
    return float(text.replace("\N{MINUS SIGN}", "-"))


def written(page, name):
    return [as_number(text) for text in grid(page, name).locator("text").all_text_contents()]


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def option(page, name):
    """One of the fields that are at hand in the Train and Test panels."""
    return page.locator(".panel").get_by_label(name, exact=True)


def unit(page, name):
    return page.locator(".network .labels").get_by_text(name, exact=True)
