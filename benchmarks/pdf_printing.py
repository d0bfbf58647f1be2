"""Prints HTML filings to PDF with Chromium, so that the HTML can stand as the PDF's truth."""

import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from playwright.sync_api import sync_playwright

from builder.decoding import decode

_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_MARGIN = "0.5in"


def print_filings(filings: Iterable[Path], folder: Path) -> None:
    """Write `folder/NAME.pdf` for each filing that has none yet."""
    chromium = shutil.which("chromium") or sys.exit("this needs chromium on PATH")
    folder.mkdir(parents=True, exist_ok=True)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=_QUIET)
        page = browser.new_page(java_script_enabled=False, offline=True)
        page.route("**/*", lambda route: route.abort())
        for filing in filings:
            target = folder / f"{filing.name}.pdf"
            if not target.exists():
                page.set_content(decode(filing.read_bytes()), timeout=0)
                page.pdf(
                    path=target,
                    format="Letter",
                    print_background=True,
                    margin={"top": _MARGIN, "right": _MARGIN, "bottom": _MARGIN, "left": _MARGIN},
                )
