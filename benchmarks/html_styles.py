"""Our inline styles and indents against what Chromium computes and draws.

python -m benchmarks.html_styles [FOLDER] [--show]

A word counts where it and its two neighbours stand as often in the page as in our Markdown, read
by markdown-it. A heading counts as bold. The underline that a browser itself gives links does not.
"""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from itertools import pairwise
from pathlib import Path

from playwright.sync_api import sync_playwright
from selectolax.lexbor import LexborHTMLParser

import filingmill
from benchmarks import outside_reader
from benchmarks.common import corpus
from filingmill_builder.base.decoding import decode
from filingmill_builder.model.blocks import BOLD, ITALIC, RAISED, UNDERLINE
from filingmill_ocr_bench.synthesis.camera import launch_chromium

STYLES = {"bold": BOLD, "italic": ITALIC, "underline": UNDERLINE, "raised": RAISED}
SAME_INDENT_PIXELS = 2
_SCRIPT = (Path(__file__).parent / "html_styles.js").read_text("utf-8")


def words(runs: list[tuple[str, int]]) -> Iterator[tuple[Hashable, int]]:
    found = [(word, style) for text, style in runs for word in re.findall(r"\w+", text)]
    for before, (word, style), after in zip(found, found[1:], found[2:], strict=False):
        yield (before[0], word, after[0]), style


def steps(tables: list[list[tuple[str, float]]], least: float) -> Iterator[tuple[Hashable, int]]:
    """Whether each row's label starts left of, with, or right of the one above it."""
    for labels in tables:
        for (upper, a), (lower, b) in pairwise(labels):
            key = (re.sub(r"\W", "", upper), re.sub(r"\W", "", lower))
            yield key, (b - a > least) - (a - b > least)


def aligned[T](
    truth: Iterator[tuple[Hashable, T]], ours: Iterator[tuple[Hashable, T]]
) -> Iterator[tuple[Hashable, T, T]]:
    sides: dict[Hashable, tuple[list[T], list[T]]] = defaultdict(lambda: ([], []))
    for side, items in enumerate((truth, ours)):
        for key, value in items:
            sides[key][side].append(value)
    for key, (theirs, mine) in sides.items():
        if len(theirs) == len(mine):
            yield from ((key, *pair) for pair in zip(theirs, mine, strict=True))


def ours(path: Path) -> tuple[list[tuple[str, int]], list[list[tuple[str, float]]]]:
    tree = LexborHTMLParser(outside_reader.render([filingmill.convert(path).markdown])[0])
    runs = [
        (run.text, run.style)
        for node in tree.css("body > *, li")
        for run in outside_reader.runs_of(node, BOLD if re.match(r"h\d", node.tag or "") else 0)
        if node.tag not in ("ul", "ol")
    ]
    tables = []
    for body in tree.css("tbody"):
        labels = [cell.text() for cell in body.css("td:first-child") if cell.text().strip()]
        tables.append([(text, float(len(text) - len(text.lstrip("\u2003")))) for text in labels])
    return runs, tables


def main() -> None:
    folders = [Path(name) for name in sys.argv[1:] if name != "--show"] or [corpus("edgar/html")]
    counts: Counter[tuple[str, bool, bool]] = Counter()
    with sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page(offline=True, java_script_enabled=False)
        page.route("**", lambda route: route.abort())
        for path in sorted(path for folder in folders for path in folder.iterdir()):
            page.set_content(decode(path.read_bytes()), wait_until="domcontentloaded")
            true_runs, true_tables = page.evaluate(_SCRIPT)
            runs, tables = ours(path)
            misses = defaultdict(list)
            for key, truth, mine in aligned(words(true_runs), words(runs)):
                for name, flag in STYLES.items():
                    counts[name, bool(truth & flag), (truth ^ mine) & flag == 0] += 1
                    if (truth ^ mine) & flag:
                        misses[name].append((key, bool(truth & flag)))
            drawn = steps(true_tables, SAME_INDENT_PIXELS)
            for key, truth, mine in aligned(drawn, steps(tables, 0)):
                counts["indent order", truth != 0, truth == mine] += 1
                if truth != mine:
                    misses["indent order"].append((key, truth))
            for name, missed in misses.items() if "--show" in sys.argv else ():
                print(path.name, name, len(missed), str(missed[:4])[:400])
    print("|what|compared|agreement|where either side has it|\n|-|-|-|-|")
    for name in [*STYLES, "indent order"]:
        wrong = counts[name, True, False] + counts[name, False, False]
        marked = counts[name, True, True] + wrong
        total = marked + counts[name, False, True]
        print(f"|{name}|{total:,}|{1 - wrong / total:.2%}|{1 - wrong / max(marked, 1):.2%}|")


if __name__ == "__main__":
    main()
