"""Puts an area's text in reading order: finds its columns, and their tables and paragraphs."""

from collections import Counter
from typing import Final

from filingmill_builder.geometry.aligned import find_tables
from filingmill_builder.geometry.aligned_cells import aligned_table
from filingmill_builder.geometry.lines import Line, Phrase, find_lines
from filingmill_builder.geometry.paragraphs import find_paragraphs, run_on
from filingmill_builder.geometry.shapes import Area, Box, usage_of
from filingmill_builder.geometry.wording import (
    ends_sentence,
    is_unfinished,
    is_wide,
    starts_with_number,
)
from filingmill_builder.model.blocks import Block, Paragraph

_LEAST_LINES: Final = 4
_LEAST_EMS: Final = 10
_MOST_GUTTERS: Final = 6


def arrange(boxes: list[Box]) -> list[Block]:
    """The paragraphs and tables that one page's `boxes`, given in any order, make up."""
    shown = [box for box in boxes if box.text]
    if not shown:
        return []
    left, right = margins(shown)
    return flow(find_lines(shown), Area(left, right, [], [], usage_of(shown)))


def margins(boxes: list[Box]) -> tuple[float, float]:
    left = min([box.left for box in boxes], default=0.0)
    return left, max([box.right for box in boxes], default=0.0)


def flow(lines: list[Line], area: Area) -> list[Block]:
    found = find_gutter(lines)
    if found is None:
        return _single_column(lines, area)
    start, end, gutter = found
    left, right = [
        flow(find_lines(side), area.between(*margins(side)))
        for side in sides(lines[start:end], gutter)
    ]
    return flow(lines[:start], area) + across_columns(left, right, area) + flow(lines[end:], area)


def sides(lines: list[Line], gutter: float) -> tuple[list[Box], list[Box]]:
    phrases = [phrase for line in lines for phrase in line.phrases]
    return (
        [box for phrase in phrases if phrase.right <= gutter for box in phrase.boxes],
        [box for phrase in phrases if phrase.right > gutter for box in phrase.boxes],
    )


def across_columns(left: list[Block], right: list[Block], area: Area) -> list[Block]:
    """Both columns, with a sentence that goes on from one to the other made whole."""
    last, first = left[-1], right[0]
    if isinstance(last, Paragraph) and isinstance(first, Paragraph) and last.size == first.size:
        before, after = last.text, first.text
        cut = after[0].islower() or is_unfinished(before[-8:])
        if cut and not area.plain and not ends_sentence(before) and not starts_with_number(after):
            run_on(last.runs, first.runs, False, area.usage)
            last.origin = min(last.origin, first.origin)
            return left + right[1:]
    return left + right


def _single_column(lines: list[Line], area: Area) -> list[Block]:
    blocks: list[Block] = []
    done = 0
    for start, end in find_tables(lines, area):
        blocks += find_paragraphs(lines[done:start], area)
        blocks.append(aligned_table(lines[start:end], area))
        done = end
    blocks += find_paragraphs(lines[done:], area)
    return blocks


def find_gutter(lines: list[Line]) -> tuple[int, int, float] | None:
    """Lines `start` up to `end` that stand in columns, and where the second column begins."""
    if len(lines) < _LEAST_LINES:
        return None
    margin = min([line.left for line in lines])
    starts = Counter(
        round(phrase.left)
        for line in lines
        for phrase in line.phrases
        if len(phrase.text) > 9
        and not phrase.figure
        and phrase.left > margin + _LEAST_EMS * phrase.size
    )
    common = [x for x, count in starts.most_common(_MOST_GUTTERS) if count >= _LEAST_LINES - 1]
    for x in sorted(common):
        for start, end in _clear_stretches(lines, x - 2.0):
            start, end = _without_furniture(lines, start, end)
            if _parts_columns(lines[start:end], x - 2.0):
                return start, end, x - 2.0
    return None


def _is_prose(phrase: Phrase) -> bool:
    words = phrase.text.count(" ") + (2 if is_wide(phrase.text[-1]) else 0)
    return phrase.right - phrase.left > _LEAST_EMS * phrase.size and words >= 3


def _clear_stretches(lines: list[Line], x: float) -> list[tuple[int, int]]:
    """The runs of lines in which only a hanging marker may cross `x`."""
    stretches = []
    start = 0
    for index, line in enumerate(lines):
        if any(p.left < x - 3 * p.size and p.right > x for p in line.phrases):
            stretches.append((start, index))
            start = index + 1
    stretches.append((start, len(lines)))
    return [(start, end) for start, end in stretches if end - start >= _LEAST_LINES]


def _without_furniture(lines: list[Line], start: int, end: int) -> tuple[int, int]:
    """Leave out a title, running head or folio that white space parts from both columns."""
    for index in (start + 2, start + 1):
        if _set_apart(lines[index - 1], lines[index]) and not _has_prose(lines[start:index]):
            start = index
            break
    for index in (end - 2, end - 1):
        if _set_apart(lines[index - 1], lines[index]) and not _has_prose(lines[index:end]):
            return start, index
    return start, end


def _set_apart(above: Line, below: Line) -> bool:
    return below.top - above.bottom > 1.5 * min(above.size, below.size)


def _has_prose(lines: list[Line]) -> bool:
    return any(len(line.phrases) > 1 and all(map(_is_prose, line.phrases)) for line in lines)


def _parts_columns(lines: list[Line], x: float) -> bool:
    phrases = [phrase for line in lines for phrase in line.phrases]
    left = [phrase for phrase in phrases if phrase.right <= x]
    right = [phrase for phrase in phrases if phrase.right > x]
    if not left or not right or _starts_together(left, right):
        return False
    if _is_drawn_in_turn(left, right):
        return True
    left_width, right_width = _measure(left, _LEAST_LINES), _measure(right, _LEAST_LINES - 1)
    if bool(left_width) != bool(right_width):
        # Tables may fill one column, but their rows do not keep step with the prose in the other.
        other = right if left_width else left
        if _in_step(left, right) or not _has_labels(other):
            return False
        extent = max([p.right for p in other]) - min([p.left for p in other])
        left_width, right_width = left_width or extent, right_width or extent
    return left_width > 0 and 0.6 < right_width / left_width < 1.7


def _is_drawn_in_turn(left: list[Phrase], right: list[Phrase]) -> bool:
    """Whether one side was finished before the other was begun, and each can stand alone."""
    start = sorted([phrase.first for phrase in right])[len(right) // 20]
    if sum([phrase.first >= start for phrase in left]) > len(left) // 20:
        return False
    if not any(sum(map(_is_prose, side)) >= 2 * _LEAST_LINES for side in (left, right)):
        return False
    widths = [max([p.right for p in side]) - min([p.left for p in side]) for side in (left, right)]
    return min(widths) > _LEAST_EMS * left[0].size and _has_labels(left) and _has_labels(right)


def _in_step(left: list[Phrase], right: list[Phrase]) -> bool:
    """Whether nearly every figure has a line at just its height on the other side."""
    for side, other in ((left, right), (right, left)):
        heights = {round(phrase.bottom) for phrase in other}
        top, bottom = min(heights), max(heights)
        figures = {round(p.bottom) for p in side if p.figure and top <= p.bottom <= bottom}
        if len(figures - heights) > max(1, 0.4 * len(figures)):
            return False
    return True


def _has_labels(phrases: list[Phrase]) -> bool:
    margin = min([phrase.left for phrase in phrases])
    return sum([not p.figure and p.left < margin + p.size for p in phrases]) >= _LEAST_LINES


def _measure(phrases: list[Phrase], least: int) -> float:
    """The width of a column of wrapped prose, or 0 for anything else."""
    prose = [phrase for phrase in phrases if _is_prose(phrase)]
    if len(prose) < least:
        return 0.0
    width = sorted([phrase.right - phrase.left for phrase in prose])[len(prose) * 3 // 4]
    full = [phrase for phrase in prose if phrase.right - phrase.left > 0.8 * width]
    running_on = [p for p in prose if p.text[0].islower() or is_wide(p.text[0])]
    if len(full) < least or len(running_on) < 0.3 * len(prose):
        return 0.0
    if sum([len(p.text) for p in full]) < 0.4 * sum([len(p.text) for p in phrases]):
        return 0.0
    return width


def _starts_together(left: list[Phrase], right: list[Phrase]) -> bool:
    """Whether both sides start again at the same heights, as the rows of a table of text do."""
    left_starts, right_starts = _restarts(left), _restarts(right)
    shared = len(left_starts & right_starts)
    return shared >= 2 and shared > 0.7 * max(len(left_starts), len(right_starts))


def _restarts(phrases: list[Phrase]) -> set[int]:
    return {
        round(phrases[index].top)
        for index in range(1, len(phrases))
        if phrases[index].top - phrases[index - 1].bottom > 0.7 * phrases[index].size
    }
