"""A table as a filing agent's HTML: a cell each for sign, number and closing mark, and spacers."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ocr_bench.sheet import Box, Sheet, Span, characters, joined, span_attributes, spans_html
from ocr_bench.synthesis.figures import CURRENCY, find_figures
from ocr_bench.synthesis.looks import Look
from ocr_bench.synthesis.relations import Relation, Sum

_SIGN = re.compile(rf"{CURRENCY}\s*")
_CLOSING = re.compile(r"(?<=[\d—–-])\s*[%)][%)\s]*$|(?<=[\d—–-])\s+$")
_WRAPS_FROM = 32
_STYLE = """
table { border-collapse: collapse; min-width: %(width)dpx; font: %(points)spt/1.2 "%(font)s" }
td { padding: %(padding)spx 0; vertical-align: bottom; white-space: nowrap }
sup, sub { font-size: 70%%; line-height: 0 }
.head { border-bottom: 1px solid; text-align: %(align)s; padding-left: 2px; padding-right: 2px }
.label { text-align: left; padding-right: 6px }
.figure { text-align: right; padding-left: %(gap)dpx }
.text { text-align: center }
.long { white-space: normal; min-width: %(label)dem; max-width: 32em }
.tall { vertical-align: top }
.gap { width: %(gap)dpx; min-width: %(gap)dpx }
.sign, .closing { width: 1px }
.total { border-top: 1px solid }
.final { border-bottom: 3px double }
.shaded { background: %(shade)s }
.band { background: %(band)s; color: white }
.rows td { border-bottom: 1px solid #999 }
.grid td { border: 1px solid #333; padding-left: 5px; padding-right: 5px }
"""


def stack_headers(sheet: Sheet, look: Look) -> Sheet:
    """Break the long headers of narrow columns into lines, as agents do."""

    def stacked(box: Box) -> Box:
        if box.row >= sheet.header_rows or not box.column:
            return box
        width = look.header_letters * box.colspan + 4 * (box.colspan - 1)
        lines = textwrap.wrap(
            box.text, max(width, len(box.text) // 4), break_long_words=False, break_on_hyphens=False
        )
        end = -1
        for line in lines[:-1]:
            end += len(line) + 1
            box = box.edited(end, end + 1, "\n")
        return box

    return sheet.with_boxes(map(stacked, sheet.boxes))


def split_sign(box: Box) -> tuple[tuple[Span, ...], Box]:
    """A figure's currency sign, if it leads, and the cell without it."""
    sign = _SIGN.match(box.text)
    if sign is None:
        return (), box
    styled = characters(box.spans)
    return joined(styled[: len(sign[0].strip())]), replace(box, spans=joined(styled[sign.end() :]))


def draw(sheet: Sheet, relations: Sequence[Relation], look: Look, font: str) -> str:
    style = _STYLE % {
        "width": min(look.page_width, 260 + 110 * sheet.width),
        "label": max(17, 32 - 1.5 * sheet.width),
        "points": look.points,
        "font": font,
        "padding": look.padding,
        "gap": look.gap,
        "align": "center" if look.centred else "right",
        "shade": look.shade or "none",
        "band": look.band or "none",
    }
    drawing = _Drawing(sheet, relations, look)
    rows = "".join(drawing.row(number, line) for number, line in enumerate(sheet.lines()))
    return f"<style>{style}</style><table>{rows}</table>"


class _Drawing:
    def __init__(self, sheet: Sheet, relations: Sequence[Relation], look: Look) -> None:
        self._sheet = sheet
        self._look = look
        self._figures = find_figures(sheet)
        self._numeric = {column for _, column in self._figures}
        self._spaced = look.rules != "grid"
        self._parts = 3 if look.hanging else 1
        down = [r for r in relations if isinstance(r, Sum) and _adds_downward(r)]
        self._totals = {relation.result[0] for relation in down}
        self._finals = self._totals - {row for r in down for (row, _), _ in r.terms}

    def row(self, number: int, line: list[Box]) -> str:
        look, body_row = self._look, number - self._sheet.header_rows
        if body_row < 0:
            classes = ["band" * bool(look.band), "grid" * (look.rules == "grid")]
        else:
            shaded = body_row % 2 == 0 and not any(
                b.rowspan > 1 for b in self._sheet.boxes if b.row >= self._sheet.header_rows
            )
            classes = ["shaded" * shaded, look.rules]
        return f'<tr class="{" ".join(classes)}">{"".join(map(self._cells, line))}</tr>'

    def _cells(self, box: Box) -> str:
        gap = _cell((), ["gap"], box.rowspan) if self._spaced and box.column else ""
        if box.place in self._figures:
            return gap + self._figure(box)
        width = sum(self._parts + self._spaced if column else 1 for column in box.columns)
        width -= bool(gap)
        classes = [self._alignment(box), self._ruling(box)]
        if box.row < self._sheet.header_rows:
            classes.append("head" * bool(box.spans))
        else:
            classes.append("tall" * (box.rowspan > 1))
        wraps = len(box.text) > _WRAPS_FROM and "\n" not in box.text
        classes.append("long" * wraps)
        # A label's later lines hang, so that they are not taken for rows of their own.
        hang = 0.8 * (wraps and "label" in classes)
        indent = 1.1 * box.indent + hang + 0.4 * (not self._spaced)
        style = f"padding-left:{indent:.1f}em;text-indent:-{hang}em" if "label" in classes else ""
        return gap + _cell(box.spans, classes, box.rowspan, width, style)

    def _figure(self, box: Box) -> str:
        classes = [self._ruling(box), "tall" * (box.rowspan > 1)]
        width = box.colspan * (self._parts + self._spaced) - self._spaced
        if not self._look.hanging:
            return _cell(box.spans, ["figure", *classes], box.rowspan, width)
        sign, box = split_sign(box)
        closing = _CLOSING.search(box.unmarked)
        styled, cut = characters(box.spans), closing.start() if closing else len(box.text)
        return (
            _cell(sign, ["sign", *classes], box.rowspan)
            + _cell(joined(styled[:cut]), ["figure", *classes], box.rowspan, width - 2)
            + _cell(joined(styled[cut:]), ["closing", *classes], box.rowspan)
        )

    def _alignment(self, box: Box) -> str:
        if box.row < self._sheet.header_rows:
            return "label" if not box.column and box.colspan == 1 else "text" * (box.colspan > 1)
        if not box.column or (box.column not in self._numeric and len(box.text) > 12):
            return "label"
        return "figure" if box.column in self._numeric and box.colspan == 1 else "text"

    def _ruling(self, box: Box) -> str:
        if box.row not in self._totals or box.column not in self._numeric or not box.spans:
            return ""
        return "total final" if box.row in self._finals else "total"


def _adds_downward(relation: Sum) -> bool:
    row, column = relation.result
    above = [place[0] for place, _ in relation.terms if place[1] == column and place[0] < row]
    return len(above) == len(relation.terms) > 1 and row - max(above) <= 2


def _cell(
    spans: Iterable[Span], classes: list[str], rowspan: int, colspan: int = 1, style: str = ""
) -> str:
    attributes = f'class="{" ".join(filter(None, classes))}"{span_attributes(rowspan, colspan)}'
    return f'<td {attributes} style="{style}">{spans_html(spans)}</td>'
