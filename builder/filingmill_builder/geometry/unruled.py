"""Tables that are only partly ruled: the rows and columns that their rules leave out."""

from bisect import bisect_left
from itertools import pairwise

from filingmill_builder.geometry.grids import Grid, Region, distinct
from filingmill_builder.geometry.lines import Line, Phrase, boxes_of, find_lines
from filingmill_builder.geometry.shapes import Box
from filingmill_builder.geometry.wording import is_figure, is_unfinished, names_period

_HEADER_REACH = 24.0


def dissolve_partial_grids(region: Region) -> None:
    """Give back the text of grids that box in a chart, part of a table or part of a line."""
    if not region.grids:
        return
    boxes = sorted(region.boxes, key=_height)
    heights = [_height(box) for box in boxes]
    kept = []
    for grid in region.grids:
        beside = boxes[bisect_left(heights, grid.top) : bisect_left(heights, grid.bottom)]
        above = boxes[
            bisect_left(heights, grid.top - _HEADER_REACH) : bisect_left(heights, grid.top)
        ]
        is_partial = _lies_in_text(grid, beside) or _lacks_header(grid, above)
        is_partial = is_partial or _lacks_columns(grid) or _lacks_rows(grid)
        if is_partial or _is_chart(grid) or _cuts_lines(grid):
            region.boxes += [box for cell in grid.cells for box in cell.boxes]
            kept += [inner for cell in grid.cells for inner in cell.grids]
        else:
            kept.append(grid)
    region.grids = kept


def _height(box: Box) -> float:
    return (box.top + box.bottom) / 2


def _lies_in_text(grid: Grid, beside: list[Box]) -> bool:
    """Whether most lines in `grid` go on outside it, and it holds figures or one line."""
    if not beside:
        return False
    inside = grid.all_boxes()
    heights = {round(box.bottom) for box in inside}
    outside = {round(box.bottom) + step for box in beside for step in (-1, 0, 1)}
    if len(heights) == 1:
        return heights <= outside
    figures = {round(box.bottom) for box in inside if _is_amount(box)}
    return len(figures & outside) > 0.5 * len(heights)


def _cuts_lines(grid: Grid) -> bool:
    """Whether text runs on out of its cell, as in a box that has a tab for its title."""
    return len(grid.cells) < 8 and any(
        box.right > cell.right + 2 * box.size and cell.right < grid.right
        for cell in grid.cells
        for box in cell.boxes
    )


def _is_chart(grid: Grid) -> bool:
    boxes = grid.all_boxes()
    return not grid.is_frame and 2 * sum([box.in_chart for box in boxes]) > len(boxes)


def _lacks_header(grid: Grid, above: list[Box]) -> bool:
    """Whether a grid starts with figures, and their headers stand over it, outside its rules."""
    first_row = [cell for cell in grid.cells if cell.top == grid.top and cell.left > grid.left]
    if not above or not any(_is_amount(box) for cell in first_row for box in cell.boxes):
        return False
    headed = [
        cell
        for cell in first_row
        if any(cell.left - 2 < box.left and box.right < cell.right + 2 for box in above)
    ]
    return len(headed) >= 2 and 2 * len(headed) > len(first_row)


def _is_amount(box: Box) -> bool:
    return is_figure(box.text)


def _lacks_columns(grid: Grid) -> bool:
    """Whether many figures share their line of a cell with others."""
    alone = crowded = 0
    for cell in grid.cells:
        if len(cell.boxes) < 2:
            alone += len(cell.boxes)
            continue
        for line in find_lines(cell.boxes):
            figures = sum([phrase.figure for phrase in line.phrases[1:]])
            crowded += figures
            alone += not figures
    return crowded >= 4 and crowded > 0.5 * alone and len(grid.cells) > 1


def _lacks_rows(grid: Grid) -> bool:
    """Whether figures stand stacked in cells that cannot be cut into rows."""
    if grid.is_frame or not any(map(_is_stack, grid.cells)):
        return False
    return sum(map(_is_stack, split_unruled(grid))) > 1


def _is_stack(cell: Region) -> bool:
    if len(cell.boxes) < 3 or sum(map(_is_amount, cell.boxes)) < 0.6 * len(cell.boxes):
        return False
    return len(find_lines(cell.boxes)) > 2


def split_unruled(grid: Grid) -> list[Region]:
    """The cells of `grid`, cut where one holds the figures of several rows or columns."""
    xs = distinct([cell.left for cell in grid.cells])
    bands: dict[tuple[float, float], list[Region]] = {}
    for cell in grid.cells:
        bands.setdefault((cell.top, cell.bottom), []).extend(_split_columns(cell, xs))
    cells = [cell for band in bands.values() for cell in _split_paragraphs(_split_rows(band))]
    tops = distinct([cell.top for cell in cells])
    labels = [cell for cell in cells if cell.left == grid.left]
    values = [cell for cell in cells if cell.left != grid.left]
    return [part for cell in labels for part in _split_labels(cell, tops, values)] + values


def _split_labels(cell: Region, tops: list[float], values: list[Region]) -> list[Region]:
    """Cut a cell beside many ruled rows if it has a line for each, level with its figures."""
    cuts = tops[bisect_left(tops, cell.top + 4) : bisect_left(tops, cell.bottom - 4)]
    if len(cuts) < 2 or len(cell.boxes) <= len(cuts) or cell.grids:
        return [cell]
    rows = set()
    baselines = sorted([box.bottom for each in values for box in each.boxes if _is_amount(box)])
    for line in find_lines(cell.boxes):
        start, end = (bisect_left(baselines, line.bottom + step) for step in (-1.2, 1.2))
        if start < end and not line.phrases[0].text[0].islower():
            rows.add(bisect_left(cuts, line.top + line.size / 2))
    return _cut(cell, cuts) if len(rows) > 0.8 * (len(cuts) + 1) else [cell]


def _split_paragraphs(band: list[Region]) -> list[Region]:
    """Cut a row of cells where, under a blank line across them all, each starts a paragraph."""
    filled = [cell for cell in band if cell.boxes]
    if len(filled) < 2 or any(len(cell.boxes) < 2 or cell.grids for cell in filled):
        return band
    if len({cell.top for cell in band}) > 1:
        return band
    columns = [find_lines(cell.boxes) for cell in filled]
    lines = find_lines([box for cell in filled for box in cell.boxes])
    gaps = [line.top - above.bottom for above, line in pairwise(lines)]
    # Labels that stand at the top of their rows are fewer lines than the text beside them.
    if not _has_level_line(columns[0], lines[0]) or len(columns[0]) == len(lines):
        return band
    least = max(min(gaps, default=0.0), 0.0) + 0.7 * lines[0].size
    cuts = [
        line.top - gap / 2
        for line, gap in zip(lines[1:], gaps, strict=True)
        if gap > least and all(_has_level_line(column, line) for column in columns)
    ]
    if len(columns[0]) > 3 * (len(cuts) + 1) or not cuts:
        return band
    return [part for cell in band for part in _cut(cell, cuts)]


def _split_columns(cell: Region, xs: list[float]) -> list[Region]:
    """Cut a wide cell along the grid lines that pass between a figure and its neighbour."""
    inner = xs[bisect_left(xs, cell.left + 4) : bisect_left(xs, cell.right - 4)]
    if not inner or len(cell.boxes) < 2 or cell.grids:
        return [cell]
    lines = find_lines(cell.boxes)
    cuts = set()
    for line in lines:
        for before, after in pairwise(line.phrases):
            between = [x for x in inner if before.right <= x <= after.left]
            if between and after.figure:
                cuts.add(between[-1])
            elif between and len(lines) == 1 and _are_headers(before, after):
                cuts.add(between[len(between) // 2])
    clear = [x for x in sorted(cuts) if not any(b.left < x < b.right for b in cell.boxes)]
    edges = [cell.left, *clear, cell.right]
    parts = [Region(left, cell.top, right, cell.bottom) for left, right in pairwise(edges)]
    for box in cell.boxes:
        parts[bisect_left(clear, box.left + 0.1)].boxes.append(box)
    return parts


def _are_headers(before: Phrase, after: Phrase) -> bool:
    texts = before.text, after.text
    is_far = after.left - before.right > 2 * after.size
    return is_far and all(text.isascii() and names_period(text) for text in texts)


def _split_rows(band: list[Region]) -> list[Region]:
    """Cut a row of cells in which each line of figures has a label of its own."""
    if sum([len(cell.boxes) > 1 for cell in band]) < 2 or any(cell.grids for cell in band):
        return band
    columns = [find_lines(cell.boxes) for cell in band]
    stacks = [lines for lines in columns[1:] if len(lines) > 1 and _all_figures(lines)]
    if not stacks:
        return band
    values = max(stacks, key=len)
    labels = [x for x in columns[: columns.index(values)] if len(x) > 1 and not _all_figures(x)]
    if not labels or not all(_has_level_line(labels[-1], line) for line in values):
        return band
    every = find_lines(boxes_of([line for lines in stacks for line in lines]))
    values = every if all(_has_level_line(labels[-1], line) for line in every) else values
    bracketed = sum([line.phrases[0].text.startswith("(") for line in values])
    if 2 * bracketed == len(values) == 2 and not labels[-1][-1].phrases[0].text[0].isupper():
        return band  # An amount with its change or share in brackets beneath.
    top_aligned = _has_level_line(labels[-1][:1], values[0]) and not (
        _has_level_line(labels[-1][-1:], values[-1])
    )
    cuts = [line.top for line in values[1:]] if top_aligned else [x.bottom for x in values[:-1]]
    for label, line in pairwise(labels[-1]):
        # A label with no figures heads the lines that are indented under it.
        text = line.phrases[0].text
        is_under = line.left > label.left + 3 and not text[0].islower() and text.isascii()
        is_bare = not _has_level_line(values, label) and not is_unfinished(label.phrases[-1].text)
        if is_under and is_bare and not top_aligned and _is_start_of_rows(line, labels[-1], values):
            cuts.append(label.bottom)
    return [part for cell in band for part in _cut(cell, sorted(cuts))]


def _is_start_of_rows(line: Line, labels: list[Line], values: list[Line]) -> bool:
    """Whether another label is indented as far, which the rest of a wrapped one seldom has."""
    return sum([x.left > line.left - 1 and _has_level_line(values, x) for x in labels]) > 1


def _all_figures(lines: list[Line]) -> bool:
    return sum([line.whole().figure for line in lines]) > 0.8 * len(lines)


def _has_level_line(lines: list[Line], other: Line) -> bool:
    return any(abs(line.bottom - other.bottom) < 0.3 * other.size for line in lines)


def _cut(cell: Region, cuts: list[float]) -> list[Region]:
    edges = [cell.top, *cuts, cell.bottom]
    parts = [Region(cell.left, top, cell.right, bottom) for top, bottom in pairwise(edges)]
    for box in cell.boxes:
        parts[bisect_left(cuts, _height(box))].boxes.append(box)
    # A label that is centred beside all of the rows still spans them.
    lone = sum([not part.empty for part in parts]) == 1 and parts[0].empty and parts[-1].empty
    return [cell] if lone else parts
