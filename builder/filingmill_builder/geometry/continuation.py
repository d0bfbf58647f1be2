"""Joins the parts of a ruled table: on one page, and over pages even in the middle of a row."""

from filingmill_builder.geometry.grids import TOUCH, Grid, Region
from filingmill_builder.geometry.lines import find_lines
from filingmill_builder.geometry.paragraphs import is_full
from filingmill_builder.geometry.wording import (
    ends_sentence,
    is_unfinished,
    starts_with_bullet,
    starts_with_number,
)

_NEAR = 1.6 * TOUCH
_THIN_GAP = 12.0
_MOST_GRIDS = 60


def join_neighbours(page: Region) -> None:
    """Make one table of grids that a thin gap parts, where the later one cannot stand alone."""
    if not 1 < len(page.grids) <= _MOST_GRIDS:
        return
    for grid in sorted(page.grids, key=lambda grid: (grid.left, grid.top)):
        for other in page.grids:
            if _lends_labels(other, grid):
                _join_beside(other, grid, page)
            elif _lends_header(other, grid):
                other.cells += grid.cells
                other.bottom = grid.bottom
            else:
                continue
            page.grids.remove(grid)
            break


def _lends_labels(first: Grid, second: Grid) -> bool:
    """Whether `second` has the rows of the grid to its left, and figures in its first column."""
    if not 0 <= second.left - first.right < _THIN_GAP or abs(first.bottom - second.bottom) > _NEAR:
        return False
    edge = [cell for cell in second.cells if cell.left == second.left and cell.boxes]
    values = [cell for cell in edge if _is_value(cell)]
    tops = {round(cell.top) + step for cell in first.cells for step in (-1, 0, 1)}
    return 2 * len(values) > len(edge) and all(round(cell.top) in tops for cell in values)


def _lends_header(upper: Grid, lower: Grid) -> bool:
    """Whether `lower` starts with figures, right under the same columns."""
    if not 0 <= lower.top - upper.bottom < _THIN_GAP or not fits_under(upper, lower):
        return False
    heads = [cell for cell in lower.cells if cell.top == lower.top and cell.boxes]
    return 2 * sum(map(_is_value, heads)) > len(heads)


def _join_beside(first: Grid, second: Grid, page: Region) -> None:
    """A title over each of the two becomes a header over its columns."""
    for cell in second.cells:
        if cell.left == second.left:
            cell.left = first.right
    top = min(first.top, second.top)
    over = [box for box in page.boxes if top - 1.2 * box.size < box.bottom < top + TOUCH]
    starts = [cell.left for cell in first.cells if cell.top == first.top and cell.boxes]
    titles = [
        Region(left, top - _THIN_GAP, right, top)
        for left, right in ((min(starts, default=0.0), first.right), (first.right, second.right))
    ]
    for title in titles:
        title.boxes = [box for box in over if title.left < box.left and box.right < title.right]
    if all(title.boxes for title in titles) and sum([len(x.boxes) for x in titles]) == len(over):
        page.boxes = [box for box in page.boxes if box not in over]
        first.cells[:0] = titles
    first.cells = sorted(first.cells + second.cells, key=lambda cell: (cell.top, cell.left))
    first.top, first.right = first.cells[0].top, second.right


def fits_under(upper: Grid, lower: Grid) -> bool:
    """Whether `lower` has the width of `upper`, and most of its columns."""
    if abs(upper.left - lower.left) > _NEAR or abs(upper.right - lower.right) > _NEAR:
        return False
    above = {cell.left for cell in upper.cells} - {upper.left}
    below = {cell.left for cell in lower.cells} - {lower.left}
    shared = sum([any(abs(x - y) < _NEAR for y in above) for x in below])
    return shared > 0 and 2 * shared >= min(len(above), len(below))


def drop_repeated_header(upper: Grid, lower: Grid) -> None:
    """Remove from `lower` the rows that start both tables."""
    depth = 0.0
    for first, again in zip(upper.cells, lower.cells, strict=False):
        if _text(first) != _text(again) or abs(first.left - again.left) > _NEAR:
            break
        if again.right == lower.right and all(
            cell.bottom <= again.bottom for cell in lower.cells if cell.top < again.bottom
        ):
            depth = again.bottom
    header = [cell for cell in lower.cells if cell.top < depth]
    if len(header) == len(lower.cells) or sum([not cell.empty for cell in header]) < 2:
        return
    lower.cells = lower.cells[len(header) :]
    lower.top = depth


def join(upper: Grid, lower: Grid) -> None:
    """Move the cells of `lower` to the foot of `upper`."""
    feet = [cell for cell in upper.cells if cell.bottom > upper.bottom - 1]
    feet.sort(key=lambda cell: cell.left)
    heads = [cell for cell in lower.cells if cell.top < lower.top + 1]
    pairs = [(foot, head) for foot in feet for head in heads if _same_column(foot, head)]
    cut = upper.open_bottom or lower.open_top or _row_is_cut(pairs)
    row_top = max([cell.top for cell in feet])
    row_bottom = min([cell.bottom for cell in heads])
    whole_row = cut and len(pairs) == len(feet) == len(heads)
    joined = [
        (foot, head)
        for index, (foot, head) in enumerate(pairs)
        if whole_row or _spans_pages(pairs, index, foot.top < row_top, head.bottom > row_bottom)
    ]
    shift = upper.bottom - lower.top
    for cell in lower.cells:
        cell.top += shift
        cell.bottom += shift
    for foot, head in joined:
        _pour(head, foot)
    poured = {id(head) for _, head in joined}
    rest = [cell for cell in lower.cells if id(cell) not in poured]
    for cell in rest:
        _move_contents(cell, shift)
    upper.cells += rest
    upper.bottom = lower.bottom + shift
    upper.open_bottom = lower.open_bottom


def _text(cell: Region) -> str:
    return " ".join([line.whole().text for line in find_lines(cell.all_boxes())])


def _same_column(foot: Region, head: Region) -> bool:
    return abs(foot.left - head.left) < _NEAR and abs(foot.right - head.right) < _NEAR


def _row_is_cut(pairs: list[tuple[Region, Region]]) -> bool:
    """Whether the last row above the page's edge goes on below it."""
    row_top = max([foot.top for foot, _ in pairs], default=0.0)
    filled = [(foot, head) for foot, head in pairs if foot.boxes and head.boxes]
    if any(_is_value(foot) and _is_value(head) for foot, head in filled):
        return False
    last_row = [(foot, head) for foot, head in filled if foot.top == row_top]
    # A cell that holds one line on this side and does not plainly go on has ended its row.
    if any(_is_one_line(foot) and not head.boxes[0].text[0].islower() for foot, head in last_row):
        return False
    if any(_wraps(foot, head) for foot, head in last_row):
        return True
    if not pairs:
        return False
    # A row has a label, so a half with none, beside a half with one, is the same row.
    foot, head = next((foot, head) for foot, head in pairs if foot.top == row_top)
    return foot.empty != head.empty and all(_reaches_foot(foot) for foot, _ in filled)


def _is_one_line(cell: Region) -> bool:
    return len(find_lines(cell.boxes)) == 1 and not is_unfinished(_text(cell))


def _is_value(cell: Region) -> bool:
    lines = find_lines(cell.boxes)
    return len(lines) == 1 and lines[0].whole().figure


def _reaches_foot(cell: Region) -> bool:
    return any(cell.bottom - box.bottom < 2.2 * box.size for box in cell.boxes)


def _wraps(foot: Region, head: Region) -> bool:
    """Whether the text of `foot` breaks off at its last line and goes on at the top of `head`."""
    above, below = find_lines(foot.boxes), find_lines(head.boxes)
    last, first = above[-1].whole(), below[0].whole()
    if not _reaches_foot(foot) or first.top - head.top > first.size or ends_sentence(last.text):
        return False
    if starts_with_bullet(first.text) or starts_with_number(first.text):
        return False
    margin = foot.right - min(last.left - foot.left, 6.0)
    long = last.right - last.left > 8 * last.size or len(above) > 1
    return long and is_full(last, first, margin)


def _spans_pages(
    pairs: list[tuple[Region, Region]], index: int, tall_foot: bool, tall_head: bool
) -> bool:
    """Whether a cell that spans several rows goes on over the page, though no row is cut."""
    foot, head = pairs[index]
    if foot.boxes and head.boxes:
        return tall_foot and tall_head and _wraps(foot, head)
    leads = all(above.empty or below.empty for above, below in pairs[:index])
    if head.empty:
        return (tall_foot or tall_head or leads) and (leads or (tall_foot and tall_head))
    return foot.empty and leads and (tall_foot or tall_head)


def _pour(head: Region, foot: Region) -> None:
    """Put what `head` holds right under what `foot` holds."""
    foot.bottom = head.bottom
    if head.empty:
        return
    if foot.grids and head.grids:
        last = max(foot.grids, key=lambda grid: grid.bottom)
        first = min(head.grids, key=lambda grid: grid.top)
        if _bottom(foot) == last.bottom and _top(head) == first.top and fits_under(last, first):
            join(last, first)
            head.grids.remove(first)
    if not head.empty:
        leading = 0.3 * head.boxes[0].size if head.boxes else 1.0
        _move_contents(head, _bottom(foot) + leading - _top(head))
        foot.boxes += head.boxes
        foot.grids += head.grids


def _top(cell: Region) -> float:
    return min([box.top for box in cell.boxes] + [grid.top for grid in cell.grids])


def _bottom(cell: Region) -> float:
    ends = [box.bottom for box in cell.boxes] + [grid.bottom for grid in cell.grids]
    return max(ends, default=cell.top)


def _move_contents(cell: Region, shift: float) -> None:
    cell.boxes = [box.lowered(shift) for box in cell.boxes]
    for grid in cell.grids:
        grid.top += shift
        grid.bottom += shift
        for inner in grid.cells:
            inner.top += shift
            inner.bottom += shift
            _move_contents(inner, shift)
