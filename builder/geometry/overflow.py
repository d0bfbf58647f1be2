"""Brings the rest of a borderless table back from the next page, where no header starts it."""

from builder.geometry.aligned import find_tables, has_values
from builder.geometry.lines import Line
from builder.geometry.shapes import Area, Rule

_MOST_LABEL_LINES = 3
_ROWS_COMPARED = 6


def closing_rows(lines: list[Line], area: Area) -> list[Line]:
    """The last lines of a page, if a table of figures runs to its foot."""
    if not any(map(has_values, lines[-_MOST_LABEL_LINES:])):
        return []
    tables = find_tables(lines, area)
    if not tables:
        return []
    start, end = tables[-1]
    rows = [line for line in lines[start:end] if has_values(line)][-_ROWS_COMPARED:]
    return rows + lines[end:] if rows and _are_labels(lines[end:], rows) else []


def opening_rows(lines: list[Line], area: Area, closing: list[Line]) -> list[Line]:
    """The first lines of a page, if they are more rows under the same columns as `closing`."""
    first = next(
        (i for i, line in enumerate(lines[: _MOST_LABEL_LINES + 1]) if has_values(line)), -1
    )
    if first < 0 or not _are_labels(lines[:first], closing):
        return []
    edges = [phrase.right for line in closing for phrase in line.phrases if phrase.figure]
    figures = [phrase for phrase in lines[first].phrases if phrase.figure]
    in_line = [any(abs(p.right - edge) < 0.6 * p.size for edge in edges) for p in figures]
    if 2 * sum(in_line) <= len(figures):
        return []
    tables = find_tables(lines, area)
    return lines[: tables[0][1] if tables and tables[0][0] <= first else first + 1]


def _are_labels(lines: list[Line], rows: list[Line]) -> bool:
    """Whether `lines` are few, in the type of `rows`, and stop short of their figures."""
    figures = [phrase.left for row in rows for phrase in row.phrases[1:] if phrase.figure]
    return len(lines) <= _MOST_LABEL_LINES and all(
        line.right < min(figures, default=0.0) and abs(line.size - rows[0].size) < 0.5
        for line in lines
    )


def append_rules(rules: list[Rule], more: list[Rule], top: float, end: float, shift: float) -> None:
    """Replace the end of `rules` with those of `more` that lie between `top` and `end`, moved."""
    while rules and rules[-1].at > top + shift:
        rules.pop()
    rules += [Rule(rule.at + shift, rule.start, rule.end) for rule in more if top < rule.at < end]
