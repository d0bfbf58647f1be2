"""Pictures of HTML tables, taken in Chromium with its fonts checked, and worn as scans are."""

import html
import io
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import Image, ImageFilter
from playwright.sync_api import Browser, Error, Playwright, sync_playwright

from filingmill_builder.base.errors import SetupError
from filingmill_ocr_bench.sets import DENSE, SCANNED
from filingmill_ocr_bench.synthesis.drawing import ALPHABET, FONTS, KOREAN_FONTS, KOREAN_SIGNS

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
_DPI = 96 * _SCALE
_DENSE_DPI = 130
# Pixels from one side to the other. Past a line's height, the eye loses which figures are whose.
_MOST_DRIFT = 26
_FAX_DPI = (204, 98)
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
    """`fonts` has the installed font for each kind of type. The Korean ones may be missing."""

    def __init__(self, browser: Browser) -> None:
        self.version = browser.version
        self._page = browser.new_page(
            viewport={"width": 800, "height": 600}, device_scale_factor=_SCALE, offline=True
        )
        self._page.set_content(_PAGE)
        self._devtools = self._page.context.new_cdp_session(self._page)
        self._devtools.send("DOM.enable")
        self._devtools.send("CSS.enable")
        self.fonts: dict[str, str] = {}
        for kind, choices in FONTS.items():
            if not (font := self._first_installed(choices, ALPHABET)):
                raise SetupError(
                    f"the font {' or '.join(choices)} is not installed: on Debian or Ubuntu, "
                    "run apt install fonts-liberation fonts-dejavu"
                )
            self.fonts[kind] = font
        for kind, korean in KOREAN_FONTS.items():
            if font := self._first_installed(korean, f"재무제표 A1,(%){KOREAN_SIGNS}"):
                self.fonts.update(
                    dict.fromkeys(KOREAN_FONTS.keys() - self.fonts, font) | {kind: font}
                )
        self._devtools.detach()

    def shoot(self, table: str) -> bytes | None:
        """A PNG, or None if the table is too wide for a page or some text leaves its cell."""
        width, height, fits = self._page.evaluate(_PLACE, table)
        if not fits or width > _WIDEST:
            return None
        self._page.set_viewport_size({"width": width, "height": height})
        return self._page.screenshot(caret="initial")

    def _first_installed(self, choices: tuple[str, ...], text: str) -> str | None:
        return next((font for font in choices if self._fonts_drawing(font, text) == {font}), None)

    def _fonts_drawing(self, font: str, text: str) -> set[str]:
        """The fonts that Chromium really uses when asked for `font`. It replaces one silently."""
        text = html.escape(text)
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


def finished(picture: bytes, tier: str, seed: int) -> bytes:
    """The screenshot as its tier shows it. It stays a PNG, whatever it has been through."""
    if tier not in (SCANNED, DENSE):
        return picture
    image: Image.Image = Image.open(io.BytesIO(picture))
    if tier == DENSE:
        image = _at(image.convert("RGB"), _DENSE_DPI, _DENSE_DPI)
    else:
        random = np.random.default_rng(seed)
        drift = random.choice((-1, 1)) * random.uniform(0.5, 1) * _MOST_DRIFT
        degrees = np.degrees(drift / image.width)
        skewed = image.convert("L").rotate(degrees, Image.Resampling.BICUBIC, True, fillcolor=255)
        image = (_faxed if random.random() < 0.5 else _photocopied)(skewed, random)
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()


def _faxed(image: Image.Image, random: np.random.Generator) -> Image.Image:
    """Black or white only, in lines twice as tall as their dots are wide, with specks."""
    grays = np.asarray(_at(image.filter(ImageFilter.GaussianBlur(0.5)), *_FAX_DPI))
    ink = grays + random.normal(0, 10, grays.shape) < 158
    ink |= random.random(grays.shape) < 0.002
    # Some engines cannot open a PNG of one bit a pixel.
    return Image.fromarray(~ink.repeat(2, axis=0)).convert("L")


def _photocopied(image: Image.Image, random: np.random.Generator) -> Image.Image:
    """Blurred, coarse, unevenly lit and grainy, and then saved as a poor JPEG."""
    dpi = random.uniform(105, 120)
    grays = np.asarray(_at(image.filter(ImageFilter.GaussianBlur(0.9)), dpi, dpi))
    left, right = random.permutation([0.8, 0.97])
    light = np.linspace(left, right, grays.shape[1])
    worn = (25 + 0.9 * grays) * light + random.normal(0, 9, grays.shape)
    file = io.BytesIO()
    quality = int(random.integers(35, 50))
    Image.fromarray(worn.clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=quality)
    return Image.open(file)


def _at(image: Image.Image, across: float, down: float) -> Image.Image:
    size = round(image.width * across / _DPI), round(image.height * down / _DPI)
    return image.resize(size, Image.Resampling.LANCZOS)
