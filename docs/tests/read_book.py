"""Reads a built book in chromium, as a learner would, and fails on whatever is broken.

python3 read_book.py FOLDER needs playwright. It serves the book under a prefix, as Pages does.
"""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import unquote, urldefrag

from playwright.sync_api import Page, ViewportSize, expect, sync_playwright

DESK = ViewportSize(width=1280, height=900)
PHONE = ViewportSize(width=360, height=740)

# What is wrong with a page at the present width.
FAULTS = """() => {
  const all = selector => [...document.querySelectorAll(selector)];
  const scrolls = box => box.scrollWidth > box.clientWidth + 1;
  return [
    ...all("img").filter(image => !image.naturalWidth).map(image => `no picture at ${image.src}`),
    ...all("img:not([alt]), img[alt='']").map(image => `no words for ${image.src}`),
    ...all("html, #mdbook-content").filter(scrolls).map(() => `wider than ${innerWidth} pixels`),
    ...all(".language-math, .katex-error").map(() => "a formula is not set"),
    ...all("[id$='-toy']:not(.toy), .complaint").map(() => "a toy does not run"),
  ];
}"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    handler = partial(QuietHandler, directory=str(folder.parent))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{folder.name}/"
        server.shutdown()


def faults_of_pages(tab: Page, site: str, names: list[str]) -> list[str]:
    faults: list[str] = []
    ids: dict[str, set[str]] = {}
    links: dict[str, str] = {}  # And a page that has each.

    def note(fault: str) -> None:
        faults.append(f"{tab.url}: {fault}")

    tab.on("pageerror", lambda error: note(error.message))
    tab.on("response", lambda reply: note(f"no {reply.url}") if reply.status >= 400 else None)
    tab.on("request", lambda ask: None if ask.url.startswith(site) else note(f"fetches {ask.url}"))
    for name in names:
        tab.set_viewport_size(PHONE)
        tab.goto(site + name)
        ids[site + name] = set(tab.locator("[id]").evaluate_all("all => all.map(one => one.id)"))
        hrefs = tab.locator("a[href]").evaluate_all("all => all.map(one => one.href)")
        links |= {href: name for href in hrefs if href.startswith("http://127.0.0.1")}
        seen = tab.evaluate(FAULTS)
        tab.set_viewport_size(DESK)
        for fault in seen + tab.evaluate(FAULTS):
            note(fault)
    for link, name in links.items():
        page, anchor = urldefrag(unquote(link))
        if page not in ids or (anchor and anchor not in ids[page]):
            faults.append(f"{name} links to {link}, which does not exist")
    return faults


def follow_a_lesson(tab: Page, site: str) -> None:
    tab.set_viewport_size(DESK)
    tab.goto(site + "index.html")
    tab.keyboard.press("ArrowRight")
    expect(tab.locator("main h1")).to_contain_text("01")

    tab.keyboard.press("/")
    tab.locator("#mdbook-searchbar").press_sequentially("swizzle")
    tab.locator("#mdbook-searchresults a[href*='05_transpose/further']").first.click()
    expect(tab.locator("main h1")).to_contain_text("swizzles")
    tab.keyboard.press("Escape")

    hint = tab.locator("details", has_text="Hint 1").first
    assert hint.inner_text() == "Hint 1"
    hint.click()
    assert len(hint.inner_text()) > 30

    tab.locator(".aside a").first.click()
    expect(tab.locator("main pre")).to_contain_text("__global__")

    tab.goto(site + "docs/playground.html")
    tab.get_by_role("button", name="Down a column").click()
    tab.get_by_label("Index").press("ArrowLeft")
    expect(tab.locator("#warp-toy")).to_contain_text("32-way")

    expect(tab.locator("html")).to_have_css("background-color", "rgb(255, 255, 255)")
    tab.emulate_media(color_scheme="dark")
    expect(tab.locator("html")).to_have_css("background-color", "rgb(22, 25, 35)")

    tab.get_by_role("link", name="Open this report").first.click()
    expect(tab.locator("body")).to_contain_text("32-way")


def main(folder: Path) -> None:
    names = sorted(str(file.relative_to(folder)) for file in folder.rglob("*.html"))
    names.remove("404.html")  # Its links are for the site's own address.
    with serving(folder) as site, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(reduced_motion="reduce")
        faults = faults_of_pages(tab, site, names)
        if not faults:
            follow_a_lesson(tab, site)
    if faults:
        sys.exit("\n".join(faults))
    print(f"Read {len(names)} pages, at a desk and on a phone.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
