"""A table as a filing agent's HTML: a cell each for sign, number and closing mark, and spacers."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace

from filingmill_ocr_bench.sheet import (
    Box,
    Sheet,
    Span,
    characters,
    joined,
    span_attributes,
    spans_html,
)
from filingmill_ocr_bench.synthesis.figures import CURRENCY, find_figures
from filingmill_ocr_bench.synthesis.looks import Look
from filingmill_ocr_bench.synthesis.relations import Relation, Sum

_SIGN = re.compile(rf"{CURRENCY}\s*")
_CLOSING = re.compile(r"(?<=[\d—–-])\s*[%)][%)\s]*$|(?<=[\d—–-])\s+$")
_WRAPS_FROM = 32
_SCRIPT = ' style="font-size:70%;line-height:0"'
_MONTH_AND_DAY = re.compile(r"(?<=[a-z.]) (?=\d\d?(?:,|$))")
_TABLE = "border-collapse:collapse;min-width:{width}px;font:{points}pt/1.2 '{font}'"
# Agents repeat their styles on every cell, and converters that read no style sheet need that.
_ROLES = {
    "cell": "padding:{padding}px 0;vertical-align:bottom;white-space:nowrap",
    "head": "border-bottom:1px solid;text-align:{align};padding-left:2px;padding-right:2px",
    "label": "text-align:left;padding-right:6px",
    "figure": "text-align:right;padding-left:{gap}px",
    "text": "text-align:center",
    "long": "white-space:normal;min-width:{label}em;max-width:32em",
    "tall": "vertical-align:top",
    "gap": "width:{gap}px;min-width:{gap}px",
    "narrow": "width:1px",
    "total": "border-top:1px solid",
    "final": "border-bottom:3px double",
    "shaded": "background-color:{shade}",
    "band": "background-color:{band};color:white",
    "rows": "border-bottom:1px solid #999",
    "grid": "border:1px solid #333;padding-left:5px;padding-right:5px",
}


def stack_headers(sheet: Sheet, look: Look) -> Sheet:
    """Break the long headers of narrow columns into lines, as agents do."""

    def stacked(box: Box) -> Box:
        if box.row >= sheet.header_rows or not box.column:
            return box
        width = look.header_letters * box.colspan + 4 * (box.colspan - 1)
        text = _MONTH_AND_DAY.sub("_", box.text)
        lines = textwrap.wrap(
            text, max(width, len(text) // 4), break_long_words=False, break_on_hyphens=False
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
    sizes = {
        **asdict(look),
        "width": min(look.page_width, 260 + 110 * sheet.width),
        "label": max(17, 32 - 1.5 * sheet.width),
        "font": font,
        "align": "center" if look.centred else "right",
    }
    styles = {role: style.format_map(sizes) for role, style in _ROLES.items()}
    drawing = _Drawing(sheet, relations, look, styles)
    rows = "\n".join(f"<tr>{''.join(map(drawing.cells, line))}</tr>" for line in sheet.lines())
    return f'<table style="{_TABLE.format_map(sizes)}">\n{rows}\n</table>'


class _Drawing:
    def __init__(
        self, sheet: Sheet, relations: Sequence[Relation], look: Look, styles: dict[str, str]
    ) -> None:
        self._sheet = sheet
        self._look = look
        self._styles = styles
        self._figures = find_figures(sheet)
        self._numeric = {column for _, column in self._figures}
        self._spaced = look.rules != "grid"
        self._parts = 3 if look.hanging else 1
        body = (box for box in sheet.boxes if box.row >= sheet.header_rows)
        self._striped = bool(look.shade) and all(box.rowspan == 1 for box in body)
        down = [r for r in relations if isinstance(r, Sum) and _adds_downward(r)]
        self._totals = {relation.result[0] for relation in down}
        self._finals = self._totals - {row for r in down for (row, _), _ in r.terms}

    def cells(self, box: Box) -> str:
        gap = self._cell(box, (), {"gap"}) if self._spaced and box.column else ""
        width = sum(self._parts + self._spaced if column else 1 for column in box.columns)
        draw = self._figure if box.place in self._figures else self._words
        return gap + draw(box, width - bool(gap))

    def _words(self, box: Box, width: int) -> str:
        roles = {self._alignment(box), *self._ruling(box)}
        if box.row < self._sheet.header_rows and box.spans:
            roles.add("head")
        if len(box.text) > _WRAPS_FROM and "\n" not in box.text:
            roles.add("long")
        if "label" not in roles:
            return self._cell(box, box.spans, roles, width)
        # A label's later lines hang, so that they are not taken for rows of their own.
        hang = 8 * ("long" in roles)
        indent = 10 * box.indent + hang + 4 * (not self._spaced)
        style = f";padding-left:{indent}pt;text-indent:{-hang}pt"
        return self._cell(box, box.spans, roles, width, style)

    def _figure(self, box: Box, width: int) -> str:
        ruling = self._ruling(box)
        if not self._look.hanging:
            return self._cell(box, box.spans, {"figure", *ruling}, width)
        sign, box = split_sign(box)
        closing = _CLOSING.search(box.unmarked)
        styled, cut = characters(box.spans), closing.start() if closing else len(box.text)
        lead = self._cell(box, sign, {"narrow", *ruling}) if sign or self._look.padded else ""
        return (
            lead
            + self._cell(box, joined(styled[:cut]), {"figure", *ruling}, width - 1 - bool(lead))
            + self._cell(box, joined(styled[cut:]), {"narrow", *ruling})
        )

    def _cell(
        self, box: Box, spans: Iterable[Span], roles: set[str], width: int = 1, more: str = ""
    ) -> str:
        roles = {"cell", *roles, *self._row_roles(box)}
        style = ";".join(style for role, style in self._styles.items() if role in roles)
        content = spans_html(spans, _SCRIPT) or "&nbsp;" * (self._look.padded and "gap" in roles)
        return f'<td{span_attributes(box.rowspan, width)} style="{style}{more}">{content}</td>'

    def _row_roles(self, box: Box) -> list[str]:
        look, number = self._look, box.row - self._sheet.header_rows
        if number < 0:
            return ["band" * bool(look.band), "grid" * (look.rules == "grid")]
        shaded = self._striped and number % 2 == 0
        return ["shaded" * shaded, "tall" * (box.rowspan > 1), look.rules]

    def _alignment(self, box: Box) -> str:
        if box.row < self._sheet.header_rows:
            return "label" if not box.column and box.colspan == 1 else "text" * (box.colspan > 1)
        if not box.column or (box.column not in self._numeric and len(box.text) > 12):
            return "label"
        return "figure" if box.column in self._numeric and box.colspan == 1 else "text"

    def _ruling(self, box: Box) -> list[str]:
        if box.row not in self._totals or box.column not in self._numeric or not box.spans:
            return []
        return ["total", "final"] if box.row in self._finals else ["total"]


def _adds_downward(relation: Sum) -> bool:
    row, column = relation.result
    above = [place[0] for place, _ in relation.terms if place[1] == column and place[0] < row]
    return len(above) == len(relation.terms) > 1 and row - max(above) <= 2
