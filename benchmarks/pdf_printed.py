"""HTML filings printed to PDF by Chromium and converted, with the HTML as their truth.

python -m benchmarks.pdf_printed FOLDER [--tagged]

The 14 with most table numbers are printed. The PDFs and texts stay in FOLDER.
"""

import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from playwright.sync_api import sync_playwright

import filingmill
from benchmarks.common import corpus
from filingmill_builder.base.decoding import decode

_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_FILINGS = 14
_MARGIN = "0.5in"


def print_filings(filings: Iterable[Path], folder: Path, tagged: bool = False) -> None:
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
                    tagged=tagged,
                    margin={"top": _MARGIN, "right": _MARGIN, "bottom": _MARGIN, "left": _MARGIN},
                )


def main(folder: Path, tagged: bool) -> None:
    ranked = sorted(
        corpus("edgar/html").iterdir(), key=lambda x: -filingmill.convert(x).audit.cells
    )
    filings = ranked[:_FILINGS]
    print_filings(filings, folder / "pdf", tagged)
    for name in ("html", "text"):
        (folder / name).mkdir(exist_ok=True)
    for filing in filings:
        shutil.copy(filing, folder / "html")
        result = filingmill.convert(folder / "pdf" / f"{filing.name}.pdf")
        (folder / "text" / f"{filing.name}.md").write_text(result.markdown, "utf-8")
        if result.audit.plain or not result.audit.passed:
            print(f"{filing.name}: written plainly; lost: {result.audit.missing[:1]}")
    for name, share in filingmill.measure(folder / "html", folder / "text").total.shares.items():
        print(f"{name}: {share.value:.2%} of {share.total:,}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--tagged" in sys.argv)
