"""What the viewer costs training, and how soon a step shows: `python -m benchmarks.viewer`.

It needs Playwright and Chromium, and a machine that is doing nothing else.
"""

from __future__ import annotations

import shutil
import time
from collections.abc import Callable
from functools import partial
from statistics import median, quantiles

import psutil
from playwright.sync_api import Browser, Page, sync_playwright

import pdptool_py as pdp
from benchmarks.backprop.job import Job
from benchmarks.backprop.with_pdptool import network_of

W3 = Job(31, 150, 31)
W4 = Job(1000, 256, 1000, coding="zipf")
ROUNDS, EPOCHS, STEPS = 5, 500, 60
FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]

# Milliseconds from a click until the frame in which a quantity reads differently has been drawn.
CLICK = """([button, quantity, wanted]) => new Promise((resolve) => {
  const shown = document.querySelector(`.${quantity}`);
  const observer = new MutationObserver(() => {
    if (wanted && shown.lastChild.textContent !== wanted) return;
    observer.disconnect();
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(performance.now() - start);
    port2.postMessage(0);
  });
  observer.observe(shown, { childList: true, subtree: true });
  const start = performance.now();
  document.querySelector(button).click();
})"""


def opened(browser: Browser, net: pdp.Network, tab: str) -> Page:
    page = browser.new_page(viewport={"width": 1366, "height": 680})
    page.goto(pdp.launchnet(net, browser=False).url)
    page.get_by_role("tab", name=tab).click()
    page.wait_for_selector(f".tab.{tab.lower()} svg")
    page.wait_for_timeout(500)
    return page


def seconds_to_train(net: pdp.Network) -> float:
    start = time.perf_counter()
    net.train(progress=False)
    return time.perf_counter() - start


def others_seconds() -> float:
    """Processor time so far of all the machine's other programs."""
    us, machine = psutil.Process(), psutil.cpu_times()
    ours = sum(sum(each.cpu_times()[:4]) for each in [us, *us.children(recursive=True)])
    return machine.user + machine.nice + machine.system - ours


def undisturbed(measure: Callable[[], float]) -> float:
    """Measures again whenever other programs took over a tenth of a core meanwhile."""
    for _ in range(30):
        start, others = time.perf_counter(), others_seconds()
        found = measure()
        if others_seconds() - others < 0.1 * (time.perf_counter() - start):
            return found
        time.sleep(3)
    raise SystemExit("Other programs keep the machine busy, so nothing can be timed.")


def training_cost(browser: Browser, tab: str) -> None:
    """Each round times the same number of epochs with no viewer, from Python, and by Run."""
    start = network_of(W3)
    start.settrainopts(nepochs=EPOCHS)

    def by_run(page: Page, net: pdp.Network) -> float:
        end = f"{net.epochno + EPOCHS:,}"
        return page.evaluate(CLICK, [".train .primary", "epochno", end]) / 1e3

    watched, pressed = [], []
    for _ in range(ROUNDS):
        alone = undisturbed(partial(seconds_to_train, start.copy()))
        page = opened(browser, net := start.copy(), tab)
        watched.append(undisturbed(partial(seconds_to_train, net)) / alone - 1)
        page.wait_for_timeout(300)
        pressed.append(undisturbed(partial(by_run, page, net)) / alone - 1)
        page.close()
        time.sleep(0.3)
    for how, costs in (("from Python", watched), ("by Run", pressed)):
        spread = f"{median(costs):+.1%} ({min(costs):+.1%} to {max(costs):+.1%})"
        print(f"W3, {tab} tab, training {how}: {spread}", flush=True)


def step_time(browser: Browser, name: str, net: pdp.Network, process: str) -> None:
    page, times = opened(browser, net, "Predictions"), []
    page.locator(f".{process} .update select").select_option("pattern")
    for _ in range(STEPS):
        page.wait_for_timeout(110)
        times.append(page.evaluate(CLICK, [f".{process} .presses :nth-child(2)", "cpname", None]))
    page.close()
    spread = f"median {median(times):.0f} ms, 95% within {quantiles(times, n=20)[-1]:.0f} ms"
    print(f"{name}, a step of {process}: {spread}", flush=True)


def main() -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        networks = {"gsm": pdp.example("gsm"), "W3": network_of(W3), "W4": network_of(W4)}
        for name, net in networks.items():
            for process in ("test", "train"):
                step_time(browser, name, net, process)
        for tab in ("Predictions", "Weights"):
            training_cost(browser, tab)


if __name__ == "__main__":
    main()
