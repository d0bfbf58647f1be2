"""Checks the cells of a written table against the places of their text on the page."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Final

from filingmill_builder.audit.pdf_tracing import COLUMN_JUMP, PAGE, Chain, Cost, Mark, Strip
from filingmill_builder.audit.witness import AMOUNT, NIL, kind_of

_ROWS_BACK: Final = 12
_PROSE_SPANS: Final = 12


class Placed:
    """A written cell or paragraph over the columns `first` to `last`, and where its chain lies.

    Only the part on its first page counts for its box. `spans_down` says that it goes on in the
    next row.
    """

    def __init__(self, text: str, chain: Chain, line: int, first: int = 0, last: int = 0) -> None:
        marks = [mark for mark in chain if mark.sheet == chain[0].sheet]
        self.text = text
        self.chain = chain
        self.line = line
        self.first = first
        self.last = last
        self.sheet = chain[0].sheet
        self.left = min([mark.left for mark in marks])
        self.right = max([mark.right for mark in marks])
        self.top = min([mark.top for mark in marks])
        self.bottom = max([mark.bottom for mark in marks])
        self.size = max([mark.size for mark in marks])
        self.is_figure = kind_of(text) in (AMOUNT, NIL)
        self.in_header = False
        self.spans_down = False


type Row = list[Placed]
type Misplaced = tuple[Placed, str, Placed]
"""A cell, what is wrong with its place, and the cell that shows it. `{}` stands for that one."""


def level_cells(row: Row) -> Row:
    """The cells that end in this row, and so show its height."""
    return [cell for cell in row if not cell.spans_down]


def cost_in_table(upper: Row, row: Row, column: int, over: Placed | None, spans_down: bool) -> Cost:
    """A cell stands below the row before, beside its own row, and in its column."""
    floor = min([cell.top + cell.size / 2 for cell in upper], default=0.0)
    level = level_cells(row)
    top = min([cell.top for cell in level], default=floor)
    bottom = max([cell.bottom for cell in level], default=floor)
    wall = max([cell.left for cell in row if cell.first < column], default=-PAGE)
    is_in_row = bool(level) and not spans_down
    weight = 8.0 if is_in_row and not level[0].in_header else 1.0
    if upper and upper[0].in_header:
        floor = min([cell.top for cell in upper])

    def cost(mark: Mark) -> float:
        miss = max(top - mark.middle, mark.middle - bottom, 0.0)
        outlay = weight * miss + 30 * mark.optional + 200 * (miss > 0 and weight > 1)
        outlay += abs(mark.middle - top) / 50 + (mark.left - max(wall, 0.0)) / (
            4 if is_in_row else 30
        )
        if over is not None:
            outlay += 0.1 * max(over.left - mark.right, mark.left - over.right, 0.0)
        return outlay + COLUMN_JUMP * ((mark.middle < floor + 1) + (mark.right < wall))

    return cost


def misplaced_cells(rows: list[Row], strip: Strip) -> Iterator[Misplaced]:
    rows = [[cell for cell in row if not cell.chain[0].free] for row in rows]
    for number, row in enumerate(rows):
        for before, cell in pairwise(row):
            if cell.sheet == before.sheet and cell.right < before.left:
                yield cell, 'is written after "{}", which stands to its right', before
        if number:
            yield from _out_of_their_rows(rows[number - 1], row)
            yield from _not_spanning_down(rows[number - 1], row, strip)
        for cell in row:
            if cell.in_header:
                yield from _not_spanned(cell, row, rows[number + 1 : number + 3], strip)
                continue
            if cell.first:
                yield from _out_of_its_column(cell, rows[max(number - _ROWS_BACK, 0) : number])
            if len(cell.chain) > 1 and "|" not in cell.text and _is_two_cells(cell, row, strip):
                yield cell, "is two cells on the page", cell


def _is_two_cells(cell: Placed, row: Row, strip: Strip) -> bool:
    """Whether a wide gap, or a rule across the row, or a label for each parts a cell's text."""
    has_figures_only = all(kind_of(mark.text) == AMOUNT for mark in cell.chain)
    for mark, following in pairwise(cell.chain):
        are_figures = has_figures_only and mark.size == following.size and following.text[0] != "("
        if following.top < mark.middle:
            if are_figures and following.left - mark.right > 0.5 * mark.size:
                return True
        elif following.sheet == mark.sheet and len(row) > 1:
            labels = [each.middle for each in row[0].chain if not row[0].is_figure]
            is_labelled = all(any(abs(y - x.middle) < 1 for y in labels) for x in (mark, following))
            left, right = row[0].left + 2, row[-1].right - 2
            rules = strip.levels_between(mark.middle, following.middle)
            is_ruled_off = any(start < left and right < end for start, end in rules)
            if (are_figures and is_labelled and cell is not row[0]) or is_ruled_off:
                return True
    return False


def _not_spanned(head: Placed, row: Row, below: list[Row], strip: Strip) -> Iterator[Misplaced]:
    """A header in the middle of its own rule, or between two upright ones, heads all under that."""
    middle = (head.left + head.right) / 2
    walls = strip.uprights_across(head.bottom - head.size / 2)
    extents = [*pairwise(walls), *strip.levels_between(head.bottom - 2, head.bottom + head.size)]
    for start, end in extents:
        is_own = not any(start < x.left < end for x in row if x is not head and not x.spans_down)
        if head.first and is_own and abs((start + end) / 2 - middle) < head.size:
            for cell in [each for cells in below for each in cells if each.sheet == head.sheet]:
                is_under = start < cell.left and cell.right < end and cell.first > 0
                if is_under and (cell.first > head.last or cell.last < head.first):
                    yield cell, 'stands under "{}", and is written in another column', head


def _out_of_their_rows(upper: Row, lower: Row) -> Iterator[Misplaced]:
    """Each cell of a row starts above the end of each cell in the next."""
    ended = [cell for cell in upper if not cell.spans_down]
    if not ended or not lower:
        return
    lowest = max(ended, key=_start)
    for cell in lower:
        end = cell.chain[-1].bottom if cell.chain[-1].sheet > cell.sheet else cell.bottom
        is_beside = cell.in_header and not _overlap(cell, lowest) > 0
        if end - cell.size / 2 < _start(lowest) + 0.15 * cell.size and not is_beside:
            yield cell, 'is written below "{}", and does not stand below it', lowest


def _not_spanning_down(upper: Row, lower: Row, strip: Strip) -> Iterator[Misplaced]:
    """A ruled cell goes on in the next row if the rule between the two rows stops short of it."""
    if len(upper) < 2 or not lower or lower[0].first <= upper[0].last or upper[0].spans_down:
        return
    label, beside, cell = upper[0], upper[1], lower[0]
    if label.sheet == beside.sheet == cell.sheet and not label.in_header:
        rules = strip.levels_between(beside.bottom - beside.size / 2, cell.top + cell.size / 2)
        walls = strip.uprights_across(cell.top + cell.size / 2)
        is_walled = any(label.right < at < cell.left for at in walls)
        if is_walled and rules and all(start > label.right for start, _ in rules):
            yield cell, 'stands beside "{}", and is written without it', label


def _start(cell: Placed) -> float:
    return cell.top + cell.size / 2


def _out_of_its_column(cell: Placed, above: list[Row]) -> Iterator[Misplaced]:
    """A cell shares a column with the nearest cell that it stands under."""
    for back, row in enumerate(reversed(above)):
        over = [each for each in row if each.sheet == cell.sheet and _overlap(cell, each) > 0.5]
        over = [each for each in over if each.first or each.is_figure]
        if not over:
            continue
        for upper in [each for each in over if len(each.chain) < _PROSE_SPANS]:
            is_apart = upper.first > cell.last or cell.first > upper.last
            is_telling = cell.is_figure or upper.in_header or (back == 0 and not upper.spans_down)
            if is_apart and is_telling and (len(over) == 1 or upper.is_figure):
                yield cell, 'stands under "{}", and is written in another column', upper
        return


def _overlap(one: Placed | Mark, other: Placed | Mark) -> float:
    """The share of the narrower one's width that lies over or under the other."""
    shared = min(one.right, other.right) - max(one.left, other.left)
    return shared / max(min(one.right - one.left, other.right - other.left), 1.0)


def parted_from_above(row: Row, above: Row) -> Iterator[Misplaced]:
    """A table does not start with figures whose headers, or earlier rows, stand right over them."""
    figures = [cell for cell in row if cell.first and cell.is_figure and not cell.chain[0].free]
    for upper in above[-1:]:
        if upper.in_header and row[0].top - upper.bottom < 4 * upper.size:
            yield row[-1], "is parted from its header", row[-1]
        marks = [mark for cell in above for mark in cell.chain]
        lowest = [x for x in marks if figures and x.bottom > marks[-1].top]
        near = [x for x in lowest if 0 < figures[0].top - x.middle < _reach(x)]
        headed = [cell for cell in figures if any(_overlap(x, cell) > 0.5 for x in near)]
        gaps = [later.left - x.right > 2 * x.size for x, later in pairwise(near)]
        is_in_cells = len(above) > 1 or any(gaps) or all(x.left > row[0].right for x in near)
        if is_in_cells and 2 * len(headed) > len(figures):
            yield figures[0], 'is parted from "{}", which stands over it', upper


def _reach(mark: Mark) -> float:
    """How far under a row's middle, or a header's, the next row of its table may start."""
    return (1.7 if kind_of(mark.text) == AMOUNT else 3.0) * mark.size


def rows_in_prose(lines: list[Placed]) -> Iterator[Misplaced]:
    """Several lines in a row, each a label and figures that end in line, are a table's rows."""
    run = 0
    above: list[Mark] = []
    for line in lines:
        figures = [
            mark
            for before, mark in pairwise(line.chain)
            if mark.left - before.right > mark.size and kind_of(mark.text) == AMOUNT
        ]
        in_line = [
            mark
            for mark in figures
            if any(abs(mark.right - x.right) < 3 and 0 < mark.top - x.top < 30 for x in above)
        ]
        is_labelled = kind_of(line.chain[0].text) != AMOUNT and not line.chain[0].text.isdigit()
        is_row = in_line and is_labelled and line.bottom - line.top < 3 * line.size
        before, run = run, run + min(len(in_line), 2) if is_row else 0
        above = figures
        if before < 3 <= run:
            yield line, "is a table's row, and is written outside any table", line
