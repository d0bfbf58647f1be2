"""The grids that a picture could fairly be read as. Each differs only in what it leaves open."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from filingmill_ocr_bench.sheet import Box, Sheet, characters, joined
from filingmill_ocr_bench.synthesis.drawing import split_sign
from filingmill_ocr_bench.synthesis.figures import find_figures
from filingmill_ocr_bench.synthesis.looks import Look


def answers_of(sheet: Sheet, look: Look) -> list[str]:
    """HTML tables, the main one first. Ruled boxes leave nothing open."""
    sheets = [sheet]
    if look.rules != "grid":
        joined_up = _stacks_joined(sheet)
        sheets = [
            other
            for spanning in (sheet, joined_up)
            for other in (spanning, *(_blanks_for_spans(spanning, keep) for keep in (True, False)))
        ]
        sheets += [_header_lines_apart(other) for other in sheets[:3]]
    if look.hanging:
        sheets += [_signs_apart(other) for other in sheets]
    return list(dict.fromkeys(other.html() for other in sheets))


def _blanks_for_spans(sheet: Sheet, keep_groups: bool) -> Sheet:
    """Each spanning cell in one slot, but for headers over groups of columns if those are kept."""

    figures = find_figures(sheet)

    def single(box: Box) -> Box:
        if box.place in figures:
            # A figure is drawn at the right of its columns.
            return replace(box, column=box.columns[-1], rowspan=1, colspan=1)
        if box.row >= sheet.header_rows:
            return replace(box, rowspan=1, colspan=1)
        # A header is drawn at the foot of its rows.
        return replace(box, row=box.rows[-1], rowspan=1, colspan=box.colspan if keep_groups else 1)

    return sheet.with_boxes(map(single, sheet.boxes))


def _stacks_joined(sheet: Sheet) -> Sheet:
    """One cell for headers that stand one on another over the same columns."""
    stacks: dict[tuple[int, range], Box] = {}
    for box in sheet.boxes:
        if box.row < sheet.header_rows:
            if above := stacks.pop((box.row, box.columns), None):
                spans = joined([*above.spans, ("\n", above.spans[-1][1]), *box.spans])
                box = replace(above, spans=spans, rowspan=above.rowspan + box.rowspan)
            stacks[box.rows.stop, box.columns] = box
    boxes = [*stacks.values(), *(box for box in sheet.boxes if box.row >= sheet.header_rows)]
    # A row in which no cell ends has gone into the row below it.
    ends = sorted({box.rows[-1] for box in boxes})
    gone = sheet.height - len(ends)
    shorter = replace(sheet, height=len(ends), header_rows=sheet.header_rows - gone)
    return shorter.with_boxes(
        replace(box, row=top, rowspan=bisect_left(ends, box.rows.stop) - top)
        for box in boxes
        for top in [bisect_left(ends, box.row)]
    )


def _header_lines_apart(sheet: Sheet) -> Sheet:
    """A row for each line of the header."""
    header = [box for box in sheet.boxes if box.row < sheet.header_rows]
    ends: list[int] = []
    for row in range(sheet.header_rows):
        needs = [
            (ends[box.row - 1] if box.row else 0) + box.text.count("\n") + 1
            for box in header
            if box.rows[-1] == row
        ]
        ends.append(max([*needs, ends[-1] + 1 if ends else 1]))
    added = ends[-1] - sheet.header_rows
    if not added:
        return sheet
    lines = [line for box in header for line in _lines(box, ends[box.rows[-1]])]
    body = [replace(box, row=box.row + added) for box in sheet.boxes[len(header) :]]
    taller = replace(sheet, height=sheet.height + added, header_rows=ends[-1])
    return taller.with_boxes(lines + body)


def _lines(box: Box, end: int) -> Iterator[Box]:
    groups = groupby(characters(box.spans), key=lambda span: span[0] == "\n")
    lines = [joined(group) for is_break, group in groups if not is_break]
    for row, spans in enumerate(lines, end - len(lines)):
        yield replace(box, row=row, spans=spans, rowspan=1)


def _signs_apart(sheet: Sheet) -> Sheet:
    """A column of its own for the currency signs of each column that has any."""
    figures = find_figures(sheet)
    parts = {box.place: split_sign(box) for box in sheet.boxes if box.place in figures}
    signed = {column for (_, column), (sign, _) in parts.items() if sign}
    moved = [column + sum(other <= column for other in signed) for column in range(sheet.width)]
    boxes = []
    for box in sheet.boxes:
        sign, rest = parts.get(box.place, ((), box))
        first, last = moved[box.column], moved[box.columns[-1]]
        boxes.append(replace(rest, column=first, colspan=last - first + 1))
        if sign:
            boxes.append(Box(box.row, first - 1, sign))
    return replace(sheet, width=sheet.width + len(signed)).with_boxes(boxes)
