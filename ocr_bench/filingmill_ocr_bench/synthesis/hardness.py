"""What makes a table hard to read from a picture."""

from filingmill_builder.model.blocks import RAISED
from filingmill_ocr_bench.sheet import Sheet
from filingmill_ocr_bench.synthesis.figures import find_figures

_WIDE = 8
_LONG = 25


def tags_of(sheet: Sheet) -> list[str]:
    header = [box for box in sheet.boxes if box.row < sheet.header_rows]
    body = sheet.boxes[len(header) :]
    figures = find_figures(sheet)
    slots = (sheet.height - sheet.header_rows) * (sheet.width - 1)
    present = {
        "stacked headers": sheet.header_rows > 1 or any("\n" in box.text for box in header),
        "spanning headers": any(box.colspan > 1 for box in header),
        "row spans": any(box.rowspan > 1 for box in sheet.boxes),
        "indents": any(box.indent for box in body),
        "negatives": any(figure.units < 0 for figure in figures.values()),
        "footnote marks": any(style & RAISED for box in sheet.boxes for _, style in box.spans),
        "styled cells": any(style & ~RAISED for box in body for _, style in box.spans),
        "sparse": sum(box.colspan for box in body if box.column) < 0.7 * slots,
        "wide": sheet.width >= _WIDE,
        "long": sheet.height >= _LONG,
    }
    return [tag for tag, found in present.items() if found]
