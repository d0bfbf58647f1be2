"""Pictures of HTML tables, taken in Chromium with its fonts checked and nothing clipped."""

import html
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Error, Playwright, sync_playwright

from filingmill_builder.base.errors import SetupError
from filingmill_ocr_bench.synthesis.looks import ALPHABET, FONTS

_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--no-first-run",
    # These keep the pixels the same from run to run, and gray as on paper.
    "--disable-lcd-text",
    "--disable-partial-raster",
    "--font-render-hinting=none",
]
_SCALE = 2
_WIDEST = 1400
_PAGE = """<!doctype html><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<body style="margin:0;background:white"><div style="width:min-content;padding:16px"></div>"""
_PLACE = """html => {
  const frame = document.querySelector("div");
  frame.innerHTML = html;
  const outer = frame.getBoundingClientRect(), range = document.createRange();
  const inside = (a, b) => a.left > b.left - 1 && a.right < b.right + 1;
  const fits = [...frame.querySelectorAll("td:not(:empty)")].every(cell => {
    range.selectNodeContents(cell);
    const text = range.getBoundingClientRect();
    return inside(text, cell.getBoundingClientRect()) && inside(text, outer)
      && text.top > outer.top && text.bottom < outer.bottom;
  });
  return [Math.ceil(outer.width), Math.ceil(outer.height), fits];
}"""


class Camera:
    """`fonts` has the installed font for each kind of type."""

    def __init__(self, browser: Browser) -> None:
        self.version = browser.version
        self._page = browser.new_page(
            viewport={"width": 800, "height": 600}, device_scale_factor=_SCALE, offline=True
        )
        self._page.set_content(_PAGE)
        self._devtools = self._page.context.new_cdp_session(self._page)
        self._devtools.send("DOM.enable")
        self._devtools.send("CSS.enable")
        self.fonts = {kind: self._first_installed(choices) for kind, choices in FONTS.items()}
        self._devtools.detach()

    def shoot(self, table: str) -> bytes | None:
        """A PNG, or None if the table is too wide for a page or some text leaves its cell."""
        width, height, fits = self._page.evaluate(_PLACE, table)
        if not fits or width > _WIDEST:
            return None
        self._page.set_viewport_size({"width": width, "height": height})
        return self._page.screenshot(caret="initial")

    def _first_installed(self, choices: tuple[str, ...]) -> str:
        for font in choices:
            if self._fonts_drawing(font) == {font}:
                return font
        raise SetupError(
            f"the font {' or '.join(choices)} is not installed: on Debian or Ubuntu, "
            "run apt install fonts-liberation fonts-dejavu"
        )

    def _fonts_drawing(self, font: str) -> set[str]:
        """The fonts that Chromium really uses when asked for `font`. It replaces one silently."""
        text = html.escape(ALPHABET)
        sample = f"""<p style='font-family:"{font}"'>{text}<b>{text}</b><i>{text}</i></p>"""
        self._page.evaluate(_PLACE, sample)
        root = self._devtools.send("DOM.getDocument")["root"]["nodeId"]
        query = {"nodeId": root, "selector": "p, b, i"}
        return {
            used["familyName"]
            for node in self._devtools.send("DOM.querySelectorAll", query)["nodeIds"]
            for used in self._devtools.send("CSS.getPlatformFontsForNode", {"nodeId": node})[
                "fonts"
            ]
        }


@contextmanager
def open_camera() -> Iterator[Camera]:
    with sync_playwright() as playwright:
        # Leaving Playwright closes the browser.
        yield Camera(launch_chromium(playwright))


def launch_chromium(playwright: Playwright) -> Browser:
    """The browser in FILINGMILL_CHROMIUM, or else on the PATH, or else Playwright's own."""
    path = os.environ.get("FILINGMILL_CHROMIUM") or next(
        filter(None, map(shutil.which, _BROWSERS)), None
    )
    try:
        return playwright.chromium.launch(executable_path=path, args=_FLAGS)
    except Error as error:
        raise SetupError(
            f"Chromium does not start ({error.message.splitlines()[0]}): run apt install chromium "
            "or playwright install chromium, or set FILINGMILL_CHROMIUM to its path"
        ) from None
