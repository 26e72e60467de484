"""Print the book with the user's own browser. `pdf.js` arranges it, and `pdf.css` styles it."""

import asyncio
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import Any

from pcastab import __version__
from pcastab._support.files import user_path

HERE = Path(__file__).parent


def print_book(rendered: Path, root: str, target: Path) -> None:
    from pypdf import PdfReader

    # Sphinx writes the page in the root document's folder, with links that suit the site's root.
    book = (rendered / f"{root}.html").replace(rendered / "book.html")
    with chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(600_000)
        page.goto(book.as_uri())
        page.evaluate("MathJax.startup.promise")
        page.evaluate((HERE / "pdf.js").read_text(encoding="utf-8"), __version__)
        page.add_style_tag(path=HERE / "pdf.css")
        # Chromium cannot refer to a page number, so a blank draft shows where the chapters fall.
        blank = page.add_style_tag(content="body > section > * { visibility: hidden }")
        draft = PdfReader(BytesIO(page.pdf(prefer_css_page_size=True)))
        blank.evaluate("style => style.remove()")
        places = {
            name.removeprefix("/"): draft.get_destination_page_number(place)
            for name, place in draft.named_destinations.items()
        }
        page.eval_on_selector_all(
            ".contents a",
            "(links, places) => links.forEach(a => a.dataset.page = places[a.hash.slice(1)] + 1)",
            places,
        )
        page.pdf(
            path=target, prefer_css_page_size=True, print_background=True, outline=True, tagged=True
        )


NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


class NoChromium(OSError):
    pass


@contextmanager
def chromium() -> Iterator[Any]:
    """Launch the user's own Chromium, Chrome or Edge."""
    if find_spec("playwright") is None:
        raise NoChromium("Playwright is needed. Install pcastab with its `pdf` extra.")
    from playwright.sync_api import Error, sync_playwright

    if sys.platform == "win32":
        # papermill leaves the selector policy, whose loops cannot start Playwright's process.
        asyncio.set_event_loop_policy(None)
    with sync_playwright() as playwright:
        for place in _places():
            with suppress(Error):
                browser = playwright.chromium.launch(**place, args=OFFLINE)
                break
        else:
            raise NoChromium("No browser starts. Install Chromium, or set PCASTAB_CHROMIUM.")
        yield browser


def _places() -> list[dict[str, Any]]:
    if chosen := os.environ.get("PCASTAB_CHROMIUM"):
        if not (program := shutil.which(user_path(chosen))):
            raise NoChromium(f"PCASTAB_CHROMIUM names no program: {chosen}")
        return [{"executable_path": program}]
    on_path = [{"executable_path": program} for program in map(shutil.which, NAMES) if program]
    # On Windows and macOS a browser is seldom on PATH. Playwright knows where these are installed.
    return [*on_path, {"channel": "chrome"}, {"channel": "msedge"}]
