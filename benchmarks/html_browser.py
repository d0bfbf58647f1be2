"""Random markup, converted and compared with what Chromium draws.

python -m benchmarks.html_browser [PAGES]

Three things are compared: which words can be seen, by the pixels that they change; which words
touch or share a line, and their order, by their boxes; and the markers of list items.
"""

import io
import re
import sys
from collections.abc import Callable, Iterator
from itertools import count, pairwise
from random import Random

from PIL import Image, ImageChops
from playwright.sync_api import Page, sync_playwright

import filingmill
from filingmill_ocr_bench.synthesis.camera import launch_chromium

SAMPLES = 40
SLOT_PIXELS = 80
LEAST_DIFFERENCE = 20
type Comparison = Iterator[tuple[str, object, object]]
"""For each sample: its markup, what Chromium shows, and what we wrote."""

PAINTS = """
color:white color:#FFF color:rgb(255,255,255) color:#fefefe color:black color:navy color:#036
color:transparent color:rgba(0,0,0,0) color:inherit color:initial background:#003366 background:none
background-color:black background-color:white background-color:transparent background:#fff
background:linear-gradient(red,green) font-size:0 font-size:0pt font-size:0% font-size:10pt
font-size:1em font-size:smaller font-size:medium font-size:-1px font:0/0_a opacity:0 opacity:1
visibility:hidden visibility:visible display:none display:block display:inline-block
display:block;height:0;overflow:hidden overflow:hidden position:absolute;left:-9999px
display:block;text-indent:-9999px text-shadow:1px_1px_red color:black!important
"""
WRAPPERS = [
    ("<span {}>", "</span>"),
    ("<div {}>", "</div>"),
    ("<a href=x.htm {}>", "</a>"),
    ("<font color=white {}>", "</font>"),
    ("<font color=FFFFFF size=2 {}>", "</font>"),
    ("<table><tr><td {}>", "</table>"),
    ("<table><tr bgcolor=#003366><td {}>", "</table>"),
    ("<table {}><tr><td>", "</table>"),
]
MEDIA = ["", "", "screen", "print", "(max-width:500px)", "not print"]
# A line's container, its rows, and the styles of the items in a row.
LAYOUTS = [
    (
        "",
        "clear:both",
        ["", "", "float:right;padding-left:9pt", "margin-left:9pt", "padding-right:1em"],
    ),
    ("", "clear:both", ["float:left;width:90pt", "float:right;width:90pt"]),
    (
        "",
        "",
        [
            "",
            "display:inline-block;width:90pt;padding-left:9pt",
            "display:block",
            "font-weight:bold",
        ],
    ),
    ("", "display:flex", ["width:90pt", "flex:1;min-width:90pt"]),
    ("", "display:flex;flex-direction:column", [""]),
    ("display:table", "display:table-row", ["display:table-cell;padding:9px"]),
    ("", "display:table-row", ["display:table-cell;padding:9px"]),
    ("", "display:table", ["display:table-cell;padding:9px"]),
    ("display:grid;grid-template-columns:repeat(3,1fr)", "display:contents", [""]),
    ("", "display:grid;grid-template-columns:2fr 1fr", ["", "", "grid-column:span 2"]),
    ("", "display:grid", [""]),
    ("white-space:pre-wrap", "", ["", "white-space:normal"]),
    ("white-space:pre-line", "", [""]),
]
LIST_STYLES = "lower-alpha upper-latin lower-roman upper-roman decimal-leading-zero lower-greek"
_BOXES = """() => [...document.querySelectorAll("section")].map(section =>
  [...section.querySelectorAll("q")].map(word => {
    const box = word.getBoundingClientRect();
    return [Math.round(box.bottom / 8), box.left, box.right, word.textContent];
  }))"""


def converted(page: Page, rng: Random, sheet: str, samples: list[str]) -> str:
    body = "".join(f"<section>{sample}</section>" for sample in samples)
    doctype = rng.choice(["", "<!doctype html>"])
    html = f"{doctype}<html><style>{sheet}</style><body style=margin:0>{body}</body></html>"
    page.set_content(html)
    filing = filingmill.convert(html.encode())
    assert filing.audit.passed, html
    return filing.markdown


def compare_seen(page: Page, rng: Random) -> Comparison:
    sheet, samples = (
        f"section{{height:{SLOT_PIXELS - 20}px;padding:10px 0}} a{{text-decoration:none}}",
        [],
    )
    classes = count()
    for number in range(SAMPLES):
        sample = f"Word{number}x"
        for start, end in rng.sample(WRAPPERS, rng.randint(1, 3)):
            css = ";".join(rng.sample(PAINTS.split(), rng.randint(0, 2))).replace("_", " ")
            if rng.random() < 0.3:
                name = f"c{next(classes)}"
                rule = f"{rng.choice(['', 'section '])}.{name}{{{css}}}"
                style = f"<style media='{rng.choice(MEDIA)}'>{rule}</style>"
                sample = style + start.format(f"class={name}") + sample + end
            else:
                sample = start.format(f"style='{css}'") + sample + end
        samples.append(sample)
    markdown = converted(page, rng, sheet, samples)
    drawn = _screenshot(page)
    no_ink = "-webkit-text-fill-color:transparent;text-shadow:none!important"
    page.add_style_tag(content=f"*{{{no_ink}}}")
    ink = ImageChops.difference(drawn, _screenshot(page))
    for number, sample in enumerate(samples):
        slot = ink.crop((0, number * SLOT_PIXELS, ink.width, (number + 1) * SLOT_PIXELS))
        yield sample, max(slot.tobytes()) >= LEAST_DIFFERENCE, f"Word{number}x" in markdown


def _screenshot(page: Page) -> Image.Image:
    area = {"x": 0, "y": 0, "width": 200, "height": SAMPLES * SLOT_PIXELS}
    picture = page.screenshot(full_page=True, clip=area)  # type: ignore[arg-type]
    return Image.open(io.BytesIO(picture)).convert("RGB")


def compare_lines(page: Page, rng: Random) -> Comparison:
    words, samples = count(100), []
    for _ in range(SAMPLES):
        outer, row_style, styles = rng.choice(LAYOUTS)
        width, rows = rng.randint(2, 3), ""
        for _ in range(rng.randint(1, 3)):
            chosen = sorted(
                rng.choices(styles, k=width), key=lambda style: "float:left" not in style
            )
            items = [f"<span style='{style}'><q>w{next(words)}x</q></span>" for style in chosen]
            rows += f"<div style='{row_style}'>{rng.choice(['', ' ', '\n']).join(items)}</div>"
        samples.append(f"<div style='{outer}'>{rows}</div><p style=clear:both>Then.</p>")
    markdown = re.sub(r"\*\*", "", converted(page, rng, "q{quotes:none}", samples))
    for sample, boxes in zip(samples, page.evaluate(_BOXES), strict=True):
        boxes.sort()
        drawn = boxes[0][3]
        for before, box in pairwise(boxes):
            drawn += "\n" if box[0] != before[0] else " " if box[1] - before[2] > 1 else ""
            drawn += box[3]
        places = [markdown.find(box[3]) for box in boxes]
        written = markdown[min(places) : max(places) + len("w100x")]
        written = re.sub(r"&emsp;|[|^ -]+", " ", written)
        yield sample, drawn, re.sub(r" *\n\s*", "\n", re.sub(" +", " ", written))


def compare_markers(page: Page, rng: Random) -> Comparison:
    def listed(depth: int) -> str:
        options = [
            f"type={rng.choice('1aAiI')}",
            f"style='list-style{rng.choice(['', '-type'])}:{rng.choice(LIST_STYLES.split())}'",
            f"start={rng.choice([0, 4, 26, 703])}",
            "reversed",
            "class=lettered",
        ]
        items = ""
        for _ in range(rng.randint(1, 3)):
            own = rng.choice(["", "", "", "value=9", options[0], options[1]])
            inner = listed(depth + 1) if depth < 2 and rng.random() < 0.2 else ""
            items += f"<li {own}>clause{inner}</li>"
        return f"<ol {' '.join(rng.sample(options, rng.randint(0, 2)))}>{items}</ol>"

    for sample in [listed(0) for _ in range(SAMPLES // 4)]:
        markdown = converted(page, rng, ".lettered{list-style-type:upper-alpha}", [sample])
        session = page.context.new_cdp_session(page)
        snapshot = session.send("DOMSnapshot.captureSnapshot", {"computedStyles": []})
        session.detach()
        texts = [
            snapshot["strings"][at] for at in snapshot["documents"][0]["layout"]["text"] if at >= 0
        ]
        drawn = "".join(texts).replace("clause", " ").split()
        yield (
            sample,
            drawn,
            re.findall(r"-?\w+\.(?= clause)", markdown.replace("\\", "").replace("&emsp;", "")),
        )


COMPARISONS: dict[str, Callable[[Page, Random], Comparison]] = {
    "seen": compare_seen,
    "lines": compare_lines,
    "markers": compare_markers,
}


def main() -> None:
    pages = int(sys.argv[1]) if sys.argv[1:] else 100
    with sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page(offline=True)
        for name, compare in COMPARISONS.items():
            results = [result for seed in range(pages) for result in compare(page, Random(seed))]
            faults = [result for result in results if result[1] != result[2]]
            print(f"{name}: {len(results) - len(faults):,} of {len(results):,} agree")
            for sample, drawn, written in sorted(faults, key=lambda fault: len(fault[0]))[:25]:
                print(f"  drawn {drawn!r}, written {written!r}: {sample!r}")


if __name__ == "__main__":
    main()
