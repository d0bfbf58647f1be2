"""Brings the rest of a paragraph, or of a borderless table, back from the next page."""

from typing import Final

from filingmill_builder.geometry.aligned import find_tables, has_values
from filingmill_builder.geometry.area import Area
from filingmill_builder.geometry.lines import Line, Phrase, boxes_of, find_lines
from filingmill_builder.geometry.paragraphs import group_lines, same_weight
from filingmill_builder.geometry.shapes import Rule
from filingmill_builder.geometry.wording import ends_sentence

_MOST_LABEL_LINES: Final = 3
_ROWS_COMPARED: Final = 6
_MOST_LINES: Final = 40
_LEAST_TEXT_ROWS: Final = 3


def rest_of_paragraph(above: list[Line], below: list[Line], area: Area) -> list[Line]:
    """The first of `below`, moved under `above`, if they go on with a sentence that it cuts."""
    last, first = above[-1], below[0]
    text = last.whole()
    if ends_sentence(text.text) or abs(last.size - first.size) > 0.3 or not _is_prose(last):
        return []
    if text.right < area.right - 0.15 * (area.right - area.left) or len(first.phrases) > 1:
        return []
    pitches = [last.bottom - line.bottom for line in above[-2:-1]]
    pitches += [line.bottom - first.bottom for line in below[1:2]]
    shift = last.bottom + max(min([*pitches, 2.4 * last.size]), last.size) - first.bottom
    count = 1
    while count < min(len(below), _MOST_LINES) and len(below[count].phrases) == 1:
        count += 1
    moved = find_lines([box.lowered(shift) for box in boxes_of(below[:count])])
    tail = above[-2:]
    taken = -len(tail)
    for group in group_lines(tail + moved, area):
        taken += len(group)
        if taken >= 0:
            break
    return moved[:taken]


def _is_prose(line: Line) -> bool:
    """Whether a line is one stretch of text, with at most a marker before it."""
    phrases = line.phrases
    return len(phrases) <= 2 and line.right - phrases[-1].left > 0.75 * (line.right - line.left)


def closing_rows(lines: list[Line], area: Area) -> list[Line]:
    """The last lines of a page, if a table runs to its foot."""
    if not any(len(line.phrases) > 1 or has_values(line) for line in lines[-_MOST_LABEL_LINES:]):
        return []
    tables = find_tables(lines, area)
    if not tables:
        return []
    start, end = tables[-1]
    rows = [line for line in lines[start:end] if has_values(line)][-_ROWS_COMPARED:]
    if not rows:
        rows = [line for line in lines[start + 1 : end] if len(line.phrases) > 1][-_ROWS_COMPARED:]
        if len(rows) < _LEAST_TEXT_ROWS:
            return []
    return rows + lines[end:] if _are_labels(lines[end:], rows) else []


def opening_rows(lines: list[Line], area: Area, closing: list[Line]) -> list[Line]:
    """The first lines of a page, if they are more rows under the same columns as `closing`."""
    valued = any(map(has_values, closing))
    first = 0
    for line in lines[:_MOST_LABEL_LINES]:
        if has_values(line) or (not valued and len(line.phrases) > 1):
            break
        first += 1
    if first == len(lines) or not _are_labels(lines[:first], closing):
        return []
    cells = _values(lines[first], valued)
    known = [cell for line in closing for cell in _values(line, valued)]
    in_line = sum([any(_in_line(cell, other) for other in known) for cell in cells])
    if 2 * in_line <= len(cells) or (not valued and in_line < len(cells)):
        return []
    tables = find_tables(lines, area)
    return lines[: tables[0][1] if tables and tables[0][0] <= first else first + 1]


def _values(line: Line, valued: bool) -> list[Phrase]:
    return [p for p in line.phrases if p.figure] if valued else line.phrases[1:]


def _in_line(cell: Phrase, other: Phrase) -> bool:
    if cell.figure:
        return abs(cell.right - other.right) < 0.6 * cell.size
    return abs(cell.left - other.left) < 1 and same_weight(other, cell)


def _are_labels(lines: list[Line], rows: list[Line]) -> bool:
    """Whether `lines` are few, in the type of `rows`, and stop short of their values."""
    valued = any(map(has_values, rows))
    lefts = [cell.left for row in rows for cell in row.phrases[1:] if cell.figure or not valued]
    return len(lines) <= _MOST_LABEL_LINES and all(
        line.right < min(lefts, default=0.0) and abs(line.size - rows[0].size) < 0.5
        for line in lines
    )


def append_rules(rules: list[Rule], more: list[Rule], top: float, end: float, shift: float) -> None:
    """Replace the end of `rules` with those of `more` that lie between `top` and `end`, moved."""
    while rules and rules[-1].at > top + shift:
        rules.pop()
    rules += [Rule(rule.at + shift, rule.start, rule.end) for rule in more if top < rule.at < end]
