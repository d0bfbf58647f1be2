"""Random HTML, converted in both dialects: none may fail its audit or fall back.

python -m benchmarks.audit_random [--count N] [--seed N]
"""

import argparse
import sys
from random import Random

import filingmill

WORDS = "mill ferry sales rose net Total Item 1. 2024 2023 5 12 1,204 (318) 4.5% $7 — * [a] A&amp;B"
LABELS = ["Sales", "Costs", "Total", "Net income", "Other, net", "Assets:", "(a)", "•", "2024"]
HEADERS = [["Year ended", "June 30,", "Change", ""], ["2024", "2023", "Total", "(in millions)", ""]]
FIGURES = ["5", "5", "12", "1,204", "0.5", "—", "", "(318)", "4%"]
INLINE = [
    *("b", "i", "u", "s", "sup", "sub", "span", "a href=a.htm", "font size=1", "font color=white"),
    *("span style=display:none", "span style=margin-left:9pt", "span style=font-size:0"),
]
BLOCKS = ["p", "div", "h2", "center", "blockquote", "pre", "p align=center", "div style=float:left"]
BREAK = "<hr style=page-break-after:always>"


def phrase(random: Random, depth: int = 0) -> str:
    parts = []
    for _ in range(random.randint(1, 6)):
        if depth < 2 and random.random() < 0.25:
            tag = random.choice(INLINE)
            parts.append(f"<{tag}>{phrase(random, depth + 1)}</{tag.split()[0]}>")
        else:
            parts.append(random.choice(WORDS.split()))
        parts.append(random.choice([" ", " ", " ", " ", "", "&nbsp;", "\n", "<br>"]))
    return "".join(parts)


def figure_cells(random: Random, has_signs: bool) -> str:
    """One figure, which filing agents may spread over three cells."""
    figure = random.choice(FIGURES)
    if not has_signs:
        return f"<td align=right>{figure}"
    closing = figure[-1:] if figure.endswith((")", "%")) else ""
    number = figure.removesuffix(closing)
    if figure and closing != "%" and random.random() < 0.4:
        return f"<td>$<td align=right>{number}<td>{closing}"
    return f"{random.choice(['<td><td', '<td colspan=2'])} align=right>{number}<td>{closing}"


def table(random: Random) -> str:
    columns, has_signs = random.randint(1, 4), random.random() < 0.5
    width = 3 if has_signs else 1
    rows = []
    for headers in HEADERS[random.randint(0, 2) :]:
        cells, left = "<td>", columns
        while left:
            span = random.randint(1, left) if random.random() < 0.3 else 1
            cells += f"<td colspan={span * width} align=center><b>{random.choice(headers)}</b>"
            left -= span
        rows.append(cells)
    for _ in range(random.randint(1, 5)):
        label = phrase(random) if random.random() < 0.2 else random.choice(LABELS)
        figures = [figure_cells(random, has_signs) for _ in range(columns)]
        rows.append(f"<td>{label}" + "".join(figures) * (random.random() < 0.9))
    return f"<table><tr>{'<tr>'.join(rows)}</table>"


def block(random: Random, depth: int = 0) -> str:
    draw = random.random()
    if draw < 0.3:
        return table(random)
    if draw < 0.4:
        tag = random.choice(["ul", "ol", "ol type=a", "ol type=I start=3"])
        items = "".join(f"<li>{phrase(random)}" for _ in range(random.randint(1, 3)))
        return f"<{tag}>{items}</{tag[:2]}>"
    if draw < 0.46 and depth < 2:
        return f"<table><tr><td>{random.choice(LABELS)}<td>{block(random, depth + 1)}</table>"
    tag = random.choice(BLOCKS)
    return f"<{tag}>{'Note ' * ('float' in tag)}{phrase(random)}</{tag.split()[0]}>"


def page(random: Random) -> str:
    head = random.choice(["", "<p>Quenby Optical, Inc.</p>", "<p>Table of Contents</p>"])
    foot = random.choice(
        [
            "",
            "<p align=center style=clear:both>{}</p>",
            "<p align=center style=clear:both>- {} -</p>",
        ]
    )
    sheets = [
        head + "".join(block(random) for _ in range(random.randint(1, 4))) + foot.format(number + 1)
        for number in range(random.choice([1, 1, 1, 2, 4]))
    ]
    return f"<html><body><p>Report</p>{BREAK.join(sheets)}</body></html>"


def is_sound(seed: int) -> bool:
    dialect = "gfm" if seed % 2 else "mmd"
    audit = filingmill.convert(page(Random(seed)).encode(), dialect=dialect).audit
    return audit.passed and not audit.plain


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0, help="the first page's seed")
    given = parser.parse_args()
    failed = [seed for seed in range(given.seed, given.seed + given.count) if not is_sound(seed)]
    print(f"{given.count - len(failed):,} of {given.count:,} passed; the others' seeds: {failed}")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
