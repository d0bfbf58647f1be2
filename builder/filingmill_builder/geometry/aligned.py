"""Finds tables that have no borders, by the gaps that their lines share."""

from itertools import pairwise
from typing import Final

from filingmill_builder.geometry.aligned_columns import rule_under
from filingmill_builder.geometry.lines import Line, Phrase
from filingmill_builder.geometry.shapes import Area
from filingmill_builder.geometry.ties import mark_ties
from filingmill_builder.geometry.wording import ends_sentence, is_caption, is_marker, is_table_note

# In ems.
_COLUMN_GAP: Final = 1.5
_ROW_GAP: Final = 3.2
_HEADER_GAP: Final = 1.6
_MOST_LINES_BETWEEN: Final = 16
_LEAST_WORDS: Final = 9


def find_tables(lines: list[Line], area: Area) -> list[tuple[int, int]]:
    """The stretches of `lines`, from `start` up to `end`, that are tables."""
    tables: list[tuple[int, int]] = []
    index = 0
    if any(len(line.phrases) > 1 for line in lines):
        mark_ties(lines)
    while index < len(lines):
        if not _is_row(lines[index]):
            index += 1
            continue
        end = _extend_down(lines, index, area)
        start = _extend_up(lines, index, end, tables[-1][1] if tables else 0, area)
        if tables and _is_header_of(lines, tables[-1], start, end):
            start = tables.pop()[0]
        if _is_table(lines[start:end], area):
            start, end = _with_labels_at_edges(lines, start, end)
            tables.append((start, end))
        index = end
    return tables


def _with_labels_at_edges(lines: list[Line], start: int, end: int) -> tuple[int, int]:
    """A table that a page cuts may end, or go on, with a label such as `Current assets:`."""
    rows = [line for line in lines[start:end] if has_values(line) and len(line.phrases) > 1]
    if not rows:
        return start, end
    if 0 < start <= 2 and lines[start] is rows[0] and _are_labels(lines[: start + 1], 0, rows[0]):
        start = 0
    if 0 < len(lines) - end <= 2 and _are_labels(lines[end - 1 :], 1, rows[-1]):
        end = len(lines)
    return start, end


def _are_labels(lines: list[Line], first: int, row: Line) -> bool:
    """Whether `lines` stand close together, and all but one are short labels in a row's type."""
    gaps = [below.top - above.bottom for above, below in pairwise(lines)]
    return max(gaps) < 1.5 * row.size and all(
        len(line.phrases) == 1
        and abs(line.size - row.size) < 0.3
        and line.right < row.phrases[1].left
        and line.phrases[0].text.count(" ") < 7
        and line.phrases[0].text[0].isalpha()
        and not (line.phrases[0].text.endswith(".") or is_caption(line.phrases[0].text))
        and not is_table_note(line.phrases[0].text)
        for line in lines[first : len(lines) - 1 + first]
    )


def _is_header_of(lines: list[Line], above: tuple[int, int], start: int, end: int) -> bool:
    """Whether a short table of words stands right on top of the one from `start` to `end`."""
    first, stop = above
    if stop != start or stop - first > 5 or any(map(has_values, lines[first:stop])):
        return False
    close = lines[start].top - lines[stop - 1].bottom < _HEADER_GAP * lines[start].size
    return close and any(map(has_values, lines[start:end]))


def _is_tied_up(line: Line) -> bool:
    """Whether a line goes on with a cell of the line above."""
    return any(phrase.boxes[0].tied for phrase in line.phrases)


def has_values(line: Line) -> bool:
    """Whether a line has a figure that is not just its own number in a list."""
    first = line.phrases[0]
    if len(line.phrases) == 1:
        return first.figure and not (first.text.startswith("(") and is_marker(first.text))
    return any(phrase.figure for phrase in line.phrases[1:]) or (
        first.figure and not is_marker(first.text)
    )


def _cells(line: Line) -> list[Phrase]:
    """A line's phrases without the bullet or number that hangs before them."""
    phrases = line.phrases
    if len(phrases) > 1 and is_marker(phrases[0].text) and not phrases[1].figure:
        return phrases[1:]
    return phrases


def _is_row(line: Line) -> bool:
    cells = [] if line.in_chart else _cells(line)
    for index in range(1, len(cells)):
        before, cell = cells[index - 1], cells[index]
        if cell.left - before.right > _COLUMN_GAP * line.size:
            return True
        if cell.figure and (before.figure or index == len(cells) - 1):
            return True
    return False


def _second_column(line: Line) -> float:
    """Where the cell after the label starts."""
    cells = _cells(line)
    for index in range(1, len(cells)):
        if cells[index].figure or cells[index].left - cells[index - 1].right > line.size:
            return cells[index].left
    return cells[-1].left


def _extend_down(lines: list[Line], start: int, area: Area) -> int:
    end = start + 1
    left, second = lines[start].left, _second_column(lines[start])
    valued = has_values(lines[start])
    for index in range(start + 1, len(lines)):
        above, line = lines[index - 1], lines[index]
        gap = (line.top - above.bottom) / line.size
        far = gap > _ROW_GAP and not (gap < 2 * _ROW_GAP and _resumes(lines, end - 1, index))
        if far or index - end > _MOST_LINES_BETWEEN or _interrupts(lines, index):
            break
        if _is_row(line):
            is_words = valued and not has_values(line) and not _is_tied_up(line)
            if is_words and (_starts_afresh(lines, end, index, left) or _heads(lines, index, area)):
                break
            if has_values(line) and (not valued or line.left < second - line.size):
                second = max(second, _second_column(line)) if valued else _second_column(line)
                valued = True
            elif not valued and line.left < left + line.size:
                second = _second_column(line)
            left = min(left, line.left)
            end = index + 1
        elif index == end and _is_tied_up(line):
            end = index + 1
        elif _runs_across(line, left, second):
            if not (valued and index - end < 2 and _is_long_label(lines, end - 1, index)):
                break
        elif index == end and _hangs_on(above, line, gap, left, second):
            end = index + 1
    return end


def _interrupts(lines: list[Line], index: int) -> bool:
    """Whether a line begins what no table holds: a chart, a caption, a note or a paragraph."""
    line = lines[index]
    text = line.phrases[0].text
    if line.in_chart or len(line.phrases) > 1:
        return line.in_chart
    if is_caption(text) or is_table_note(text):
        return line.top - lines[index - 1].bottom > 0.3 * line.size and not _is_tied_up(line)
    if not _stands_clear(lines[index - 1], line) or text.count(" ") < _LEAST_WORDS:
        return False
    for last, below in pairwise(lines[index : index + _MOST_LINES_BETWEEN]):
        if len(last.phrases) > 1:
            break
        if _stands_clear(last, below):
            is_flush = line.left < min(below.left, lines[index - 1].left) + 3 * line.size
            return is_flush and ends_sentence(last.phrases[0].text)
    return False


def _stands_clear(above: Line, below: Line) -> bool:
    return below.top - above.bottom > 0.55 * below.size


def _heads(lines: list[Line], index: int, area: Area) -> bool:
    """Whether lines of words among the figures are a header: each has a short rule of its own."""
    for line in lines[index : index + 6]:
        if has_values(line):
            break
        heads = line.phrases[1:]
        if len(heads) > 1 and all(any(map(str.isalnum, head.text)) for head in heads):
            rules = [rule_under(head, area.rules, slack=-1.0) for head in heads]
            stub = line.phrases[0].left + line.size
            if all(rule is not None and rule.start > stub for rule in rules):
                return True
    return False


def _resumes(lines: list[Line], last: int, index: int) -> bool:
    """Whether figures come again under those of row `last`, with at most a label before them."""
    other = lines[last].phrases[-1]
    for line in lines[index : index + 8]:
        if _is_row(line):
            end = line.phrases[-1]
            return end.figure and other.figure and abs(end.right - other.right) < 0.6 * end.size
        if line.left > lines[last].left + 4 * line.size or ends_sentence(
            line.phrases[-1].text.rstrip(":")
        ):
            break
    return False


def _is_long_label(lines: list[Line], last: int, index: int) -> bool:
    """Whether a line over the values only names the rows that follow, in the same columns."""
    line, above = lines[index], lines[index - 1]
    return (
        line.top - above.bottom < _HEADER_GAP * line.size
        and line.size > 0.9 * lines[last].size
        and not is_marker(line.phrases[0].boxes[0].runs[0].text.strip())
        and _resumes(lines[: index + 4], last, index)
    )


def _runs_across(line: Line, left: float, second: float) -> bool:
    """Whether a line is prose that starts among the labels and goes on over the values."""
    return line.left < (left + second) / 2 and line.right > second + 2 * line.size


def _starts_afresh(lines: list[Line], end: int, index: int, left: float) -> bool:
    """Whether the line at `index` heads a new table, after the figures that stop at `end`."""
    line = lines[index]
    if end == index and not has_values(lines[index - 1]):
        return line.top - lines[index - 1].bottom > _HEADER_GAP * line.size
    widest = max([lines[i].top - lines[i - 1].bottom for i in range(end, index + 1)])
    return widest > (0.7 if line.left > left + 5 * line.size else _HEADER_GAP) * line.size


def _hangs_on(above: Line, line: Line, gap: float, left: float, second: float) -> bool:
    """Whether a line just under the last row is the rest of one of its cells, or a lone total."""
    if has_values(line) and line.left > second - line.size:
        return gap < 1
    if gap > 0.45 or line.size < 0.9 * above.size or is_marker(line.phrases[0].text):
        return False
    return line.left > second - line.size or (
        line.left > left - 1 and line.phrases[0].text[0].islower()
    )


def _extend_up(lines: list[Line], start: int, end: int, floor: int, area: Area) -> int:
    """Take in the headers, which stand over the values, and the first lines of a label."""
    rows = [line for line in lines[start:end] if _is_row(line)]
    left = min([line.left for line in rows])
    labelled = [line for line in rows if line.left < left + 4 * line.size]
    second = min([_second_column(line) for line in labelled])
    right = max([line.right for line in rows])
    top = start
    for index in range(start - 1, max(floor, start - _MOST_LINES_BETWEEN) - 1, -1):
        line, below = lines[index], lines[index + 1]
        gap = (below.top - line.bottom) / line.size
        if gap > _HEADER_GAP or line.size > 1.3 * rows[0].size or line.in_chart:
            break
        if _is_in_caption(lines, index):
            break
        if top == index + 1 and _is_tied_to(line, lines[top : top + 3]):
            top = index
            continue
        is_title = _is_centred_on(line, left, right) or _is_centred_on(line, area.left, area.right)
        stacked = gap < 0.5 and len(below.phrases) > 1 and _is_over_one(line, below)
        rule = rule_under(line.phrases[0], area.rules)
        if is_title and not stacked and (rule is None or rule.start < left + line.size):
            break
        if line.left > second - 2 * line.size or _heads_values(line, left, second, right):
            top = index
        elif line.right > second or ends_sentence(line.phrases[-1].text.rstrip(":")):
            break
        elif top == index + 1 and gap < 0.45 and below.left < second - 2 * line.size:
            top = index
        elif gap > 0.7 and below.left > second - 2 * line.size:
            break  # A title over the headers: what stands above it is no header.
    return top


def _is_in_caption(lines: list[Line], index: int) -> bool:
    """Whether a line is a caption, or the rest of one that reaches as far."""
    for at in range(index, max(index - 4, -1), -1):
        line = lines[at]
        if len(line.phrases) > 1 or line.right < lines[index].right:
            break
        if is_caption(line.phrases[0].text):
            return True
        if line.top - lines[at - 1].bottom > 0.6 * line.size:
            break
    return False


def _is_tied_to(line: Line, below: list[Line]) -> bool:
    following = line.phrases[-1].last + 1
    return any(p.first == following and p.boxes[0].tied for each in below for p in each.phrases)


def _is_over_one(line: Line, below: Line) -> bool:
    return any(p.left - 1 < line.left and line.right < p.right + 1 for p in below.phrases)


def _heads_values(line: Line, left: float, second: float, right: float) -> bool:
    """Whether a line is wider than the figures but centred on them, clear of the labels."""
    clear = line.left > (left + second) / 2 and line.right < right + 3 * line.size
    return clear and line.right > (second + right) / 2


def _is_centred_on(line: Line, left: float, right: float) -> bool:
    return abs(line.left + line.right - left - right) < 2 * line.size


def _is_table(lines: list[Line], area: Area) -> bool:
    rows = [line for line in lines if _is_row(line)]
    valued = [line for line in rows if has_values(line)]
    if area.in_cell:
        return len(valued) >= 2
    if len(rows) == 1:
        figures = sum([phrase.figure for phrase in rows[0].phrases[1:]])
        return figures >= 2 or (figures == 1 and len(lines) > 1) or _has_wrapped_cell(lines)
    return bool(valued) or _shares_a_gap(rows)


def _has_wrapped_cell(lines: list[Line]) -> bool:
    """Whether lines under a lone row go on with a cell other than its first."""
    starts = [cell.left for cell in _cells(lines[0])[1:]]
    return any(abs(line.left - start) < 1 for line in lines[1:] for start in starts)


def _shares_a_gap(rows: list[Line]) -> bool:
    """Whether most rows have a cell in line with one of the row before, which loose prose lacks."""
    in_line = 0
    for index in range(1, len(rows)):
        in_line += any(
            abs(a.left - b.left) < 1.5
            or abs(a.left + a.right - b.left - b.right) < 4
            or (abs(a.right - b.right) < 1.5 and len(rows[index].phrases) < 4)
            for a in _cells(rows[index - 1])[1:][:8]
            for b in _cells(rows[index])[1:][:8]
        )
    return 2 * in_line >= len(rows) - 1
