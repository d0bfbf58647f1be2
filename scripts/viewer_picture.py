"""Make docs/viewer.png: the example 10-K at its income statement, with a figure's reading.

Run `python -m scripts.viewer_picture`. It needs Playwright, and Chromium on the PATH.
"""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import filingmill

ROOT = Path(__file__).parent.parent


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        view = filingmill.view(ROOT / "examples/filings/quillhaven-10-K.txt", folder)
        sections = view.conversion.all_sections
        statement = next(each for each in sections if "STATEMENTS OF INCOME" in each.title)
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1400, "height": 780})
        page.goto(f"{view.path.as_uri()}#at={statement.start}")
        table = page.locator(f".drawn > [data-at='{statement.start}'] + div")
        table.locator("tr", has_text="Net income").locator("[data-reading]").first.hover()
        page.wait_for_selector("#reading")
        picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    picture.quantize(256, kmeans=1).save(ROOT / "docs/viewer.png", optimize=True)


if __name__ == "__main__":
    main()
