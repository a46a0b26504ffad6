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
FAULTS = """async () => {
  await document.fonts.ready;
  for (let frame = 0; frame < 3; ++frame) await new Promise(requestAnimationFrame);  // For fit.js.
  const all = selector => [...document.querySelectorAll(selector)];
  const scrolls = box => box.scrollWidth > box.clientWidth + 1;
  return [
    ...all("img").filter(image => !image.naturalWidth).map(image => `no picture at ${image.src}`),
    ...all("img:not([alt]), img[alt='']").map(image => `no words for ${image.src}`),
    ...all("html, #mdbook-content").filter(scrolls).map(() => `wider than ${innerWidth} pixels`),
    ...all("#mdbook-content :is(pre > *, .table-wrapper, .formula, .frame, .toy *)").filter(scrolls)
      .filter(box => getComputedStyle(box).overflowX === "auto")
      .map(box => `"${box.textContent.trim().slice(0, 40)}" runs off the edge at ${innerWidth}`),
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
    ids: dict[str, set[str]] = {site + "print.html": set()}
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
        tab.locator("main details").evaluate_all("all => all.forEach(one => one.open = true)")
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
    for part in ("Tensor cores", "Reductions", "Attention"):
        expect(tab.locator("#mdbook-sidebar a", has_text=f"· {part}:")).to_be_visible()
    tab.keyboard.press("ArrowRight")
    expect(tab.locator("main h1")).to_contain_text("01")

    tab.wait_for_load_state()  # The script that listens for keys comes last.
    tab.keyboard.press("/")
    tab.locator("#mdbook-searchbar").press_sequentially("swizzle")
    tab.locator("#mdbook-searchresults a[href*='05_transpose/further']").first.click()
    expect(tab.locator("main h1")).to_contain_text("swizzles")
    tab.wait_for_load_state()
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


def read_on_a_phone(tab: Page, site: str) -> None:
    tab.set_viewport_size(PHONE)
    tab.goto(site + "index.html")
    expect(tab.locator(".fitted", has_text="no barrier in between")).to_be_visible()
    expect(tab.locator("img[src$='gemm.phone.svg']")).to_be_visible()
    expect(tab.locator("img[src$='gemm.svg']")).to_be_hidden()

    # Each band of a table repeats the names of its rows.
    tab.goto(site + "05_transpose/index.html")
    expect(
        tab.locator(".band", has_text="conflicts").filter(has_text="32-way").first
    ).to_contain_text("tiled")
    tab.get_by_role("button", name="Enlarge").first.click()
    expect(tab.locator(".enlarged img")).to_have_css("width", "800px")


def print_a_lesson(tab: Page, site: str) -> None:
    tab.set_viewport_size(DESK)
    tab.goto(site + "05_transpose/index.html")
    folds = tab.locator("details").evaluate_all("all => all.map(one => one.textContent)")
    tab.evaluate("window.print = () => dispatchEvent(new Event('beforeprint')); undefined")
    tab.get_by_role("button", name="Print this page as a handout").click()
    tab.emulate_media(media="print", color_scheme="dark")
    expect(tab.locator("html")).to_have_css("color", "rgb(0, 0, 0)")
    expect(tab.locator("details").first).to_be_hidden()
    expect(tab.locator(".question").first).to_be_visible()
    expect(tab.locator(".notes :is(.asked, .hint)")).to_have_count(len(folds))
    expect(tab.locator(".notes")).to_contain_text(folds[-1].strip()[-40:], use_inner_text=True)


def print_the_book(tab: Page, site: str) -> None:
    tab.add_init_script("window.print = () => dispatchEvent(new Event('beforeprint'))")
    tab.goto(site + "print.html", timeout=180_000)
    expect(tab.locator(".notes").first).to_be_attached(timeout=60_000)
    titles = tab.locator("main h1").all_text_contents()
    assert any("Attention" in title for title in titles), titles
    assert not any(title.endswith(".cu") for title in titles), titles
    assert tab.locator(".notes :is(.asked, .hint)").count() == tab.locator("details").count()
    assert tab.locator("img").evaluate_all("all => all.every(one => one.naturalWidth > 0)")


def main(folder: Path) -> None:
    names = sorted(str(file.relative_to(folder)) for file in folder.rglob("*.html"))
    names.remove("404.html")  # Its links are for the site's own address.
    names.remove("print.html")  # It repeats all the others.
    with serving(folder) as site, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(reduced_motion="reduce")
        faults = faults_of_pages(tab, site, names)
        if not faults:
            follow_a_lesson(tab, site)
            read_on_a_phone(tab, site)
            print_a_lesson(tab, site)
            print_the_book(tab, site)
    if faults:
        sys.exit("\n".join(faults))
    print(f"Read {len(names)} pages, at a desk and on a phone.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
