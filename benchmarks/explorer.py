"""The explorer in Chromium, on the graph of the current project. Usage: explorer.py"""

import shutil
import subprocess
import sys
import time
from statistics import median, quantiles

from playwright.sync_api import Browser, Page, sync_playwright

TYPED = ("queryset filter", "how are migrations applied", "csrf token", "render a template", "ModelAdmin.get_form")
SETTLED = ".stage[aria-busy=false]"
# From each key to the frame after the answer to all that has been typed.
WATCH_KEYS = """() => {
  window.waits = []; let pressed = 0;
  addEventListener("keydown", (event) => { pressed = event.timeStamp; }, true);
  new MutationObserver(() => {
    const since = pressed;
    if (!since || document.querySelector("#hits")?.ariaBusy !== "false") return;
    pressed = 0;
    requestAnimationFrame(() => setTimeout(() => waits.push(performance.now() - since)));
  }).observe(document.querySelector(".search"), { subtree: true, childList: true, attributeFilter: ["aria-busy"] });
}"""
WATCH_FRAMES = "() => { window.frames_ = 0; const tick = () => { frames_++; requestAnimationFrame(tick); }; tick(); }"


def until(page: Page, url: str, selector: str) -> float:
    start = time.perf_counter()
    page.goto(url)
    page.wait_for_selector(selector, timeout=300_000)
    return time.perf_counter() - start


def typing(page: Page) -> None:
    page.evaluate(WATCH_KEYS)
    box = page.get_by_role("combobox", name="Search")
    for text in TYPED:
        box.fill("")
        box.press_sequentially(text, delay=250)
    waits = page.evaluate("waits")
    usual, slow = median(waits), quantiles(waits, n=20)[-1]
    print(f"{len(waits)} of {sum(map(len, TYPED))} keys: {usual:.0f} ms (median), {slow:.0f} ms (95th percentile)")


def panning(page: Page, url: str) -> None:
    page.goto("about:blank")
    seconds = until(page, url, SETTLED)
    print(f"{page.get_attribute(SETTLED, 'aria-label').split('.')[0]}: laid out in {seconds:.1f} s")
    page.evaluate(WATCH_FRAMES)
    page.mouse.move(600, 400)
    page.mouse.down()
    start, before = time.perf_counter(), page.evaluate("frames_")
    page.mouse.move(900, 500, steps=60)
    print(f"panned at {(page.evaluate('frames_') - before) / (time.perf_counter() - start):.0f} frames a second")


def measure(browser: Browser) -> None:
    page = browser.new_page(viewport={"width": 1360, "height": 820})
    command = [sys.executable, "-m", "loregraph", "serve", "--port", "0"]  # which, unlike ui, draws nothing ahead
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = server.stderr.readline().split()[-1]
            print(f"baseline, a page without a script: {until(page, f'{url}/docs', 'h2'):.2f} s")
            print(f"first picture, from a new server: {until(page, f'{url}/ui', SETTLED):.2f} s")
            page.goto("about:blank")
            print(f"and again: {until(page, f'{url}/ui', SETTLED):.2f} s")
            typing(page)
            panning(page, f"{url}/ui#/graph?all=1")
        finally:
            server.terminate()


with sync_playwright() as playwright:
    measure(playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--enable-unsafe-swiftshader"]))
