"""The lines of a typed table, cut into the cells of a table that is not yet shaped."""

import re
from typing import Final

from filingmill_builder.layout.fixed_width.lines import Field, Line, joined
from filingmill_builder.model.blocks import CENTER, LEFT, RIGHT, Block, Cell, Paragraph, Run
from filingmill_builder.model.wording import names_period

MOST_COLUMNS: Final = 60
_POINTS_A_CHARACTER: Final = 6.0
_RAGGED: Final = 5
"""How far tabs or a careless typist may move a figure from its column, in characters."""
_UNIT: Final = re.compile(r"thousands|millions|billions", re.IGNORECASE)
_GOES_ON: Final = re.compile(
    r"(?:[,;(/&-]|\b(?:of|and|or|for|to|the|in|on|from|by|at|with|before|after|per|under|ended))$",
    re.IGNORECASE,
)


class Column:
    """Where the fields of one column stand, and how many there are."""

    __slots__ = ("count", "end", "start")

    def __init__(self, start: int, end: int) -> None:
        self.start = start
        self.end = end
        self.count = 0


def find_columns(rows: list[Line]) -> list[Column]:
    """The columns to the right of the labels. The fullest rows set them, and the others fit in."""
    margin = min([row.fields[0].start for row in rows])
    labels = [row.fields[0] for row in rows if _starts_with_label(row, margin)]
    cells = [row.fields[1:] if _starts_with_label(row, margin) else row.fields for row in rows]
    columns: list[Column] = []
    for fields in sorted(cells, key=_count_figures, reverse=True):
        in_order = _fit_in_order(fields, columns)
        last: Column | None = None
        for at, field in enumerate(fields):
            column = columns[at] if in_order else _nearest(field, columns)
            apart = column is None or (not in_order and field.overlap(column.start, column.end) < 0)
            if column is None or apart or (column is last and field.is_figure):
                column = Column(field.start, field.end)
                columns.append(column)
                columns.sort(key=_end)
                if len(columns) > MOST_COLUMNS:
                    return []
            elif field.is_figure and field.overlap(column.start, column.end) > 0:
                column.start, column.end = (
                    min(column.start, field.start),
                    max(column.end, field.end),
                )
            column.count += 1
            last = column
    while len(columns) > 1 and _is_within_labels(columns[0], labels):
        del columns[0]
    return columns


def add_empty_columns(columns: list[Column], header: list[Line], body: list[Line]) -> None:
    """A head with a rule of its own has a column, even if no row has a figure there."""
    rules = next((line.rules for line in reversed(header) if line.rules), [])
    labels = max([line.fields[0].end for line in body if len(line.fields) > 1], default=0)
    for start, end in rules:
        is_free = start > labels and all(end <= c.start or c.end <= start for c in columns)
        if is_free and len(rules) > len(columns):
            columns.append(Column(start, end))
    columns.sort(key=_end)


def _starts_with_label(row: Line, margin: int) -> bool:
    first = row.fields[0]
    if first.is_figure:
        return first.start <= margin + 3 and len(row.fields) > 1
    return first.start <= margin + 24 or len(row.fields) > 1


def _count_figures(fields: list[Field]) -> int:
    return sum([field.is_figure for field in fields])


def _end(column: Column) -> int:
    return column.end


def _fit_in_order(fields: list[Field], columns: list[Column]) -> bool:
    if len(fields) != len(columns):
        return False
    for at, field in enumerate(fields):
        if field.overlap(columns[at].start, columns[at].end) < -_RAGGED:
            return False
    return True


def _nearest(field: Field, columns: list[Column]) -> Column | None:
    return columns[_nearest_index(field, columns)] if columns else None


def _nearest_index(field: Field, columns: list[Column]) -> int:
    overlaps = [field.overlap(column.start, column.end) for column in columns]
    return overlaps.index(max(overlaps))


def _is_within_labels(column: Column, labels: list[Field]) -> bool:
    """A label with a double space in it looks like two fields, but other labels run across."""
    across = [label for label in labels if label.overlap(column.start, column.end) > 0]
    return sum([not label.words()[-1].is_figure for label in across]) >= column.count


def body_rows(lines: list[Line], columns: list[Column]) -> list[tuple[int, list[Cell]]]:
    """Each row's first line number and its cells. A label or a cell that wraps is one cell."""
    rows: list[tuple[int, dict[int, Field]]] = []
    placed = [_placed(line, columns) for line in lines]
    widest = max([row[0].end for row in placed if 0 in row], default=0)
    for at, row in enumerate(placed):
        if not row:
            continue
        if at and placed[at - 1] and _continues(row, placed[at - 1], rows[-1][1], widest):
            above = rows[-1][1]
            for column, field in row.items():
                top = above.get(column)
                text = field.text if top is None else f"{top.text} {field.text}"
                above[column] = Field(text, (top or field).start, field.end)
        else:
            rows.append((lines[at].number, dict(row)))
    return [
        (number, [_cell(row[column], column, 1, False) for column in sorted(row)])
        for number, row in rows
    ]


def _placed(line: Line, columns: list[Column]) -> dict[int, Field]:
    """The line's fields by column, where 0 is the labels'."""
    fields = _with_figures_cut_from_label(line.fields, columns)
    row: dict[int, Field] = {}
    if _fit_in_order(fields[1:], columns):
        return dict(enumerate(fields))
    for field in fields:
        if _is_label(field, columns[0], not row):
            column = 0
        else:
            column = max(_nearest_index(field, columns) + 1, max(row, default=0))
        if column in row and field.is_figure and row[column].is_figure and column < len(columns):
            column += 1
        row[column] = joined([row[column], field]) if column in row else field
    return row


def _is_label(field: Field, first: Column, opens_line: bool) -> bool:
    if field.is_figure:
        return field.end < first.start - _RAGGED
    return field.end < first.start or (opens_line and field.start < first.start - _RAGGED)


def _with_figures_cut_from_label(fields: list[Field], columns: list[Column]) -> list[Field]:
    """A long label leaves only one space before the figures."""
    if not fields or fields[0].start >= columns[0].start or fields[0].end < columns[0].end - 1:
        return fields
    words = fields[0].words()
    cut = len(words)
    while cut > 1 and words[cut - 1].is_figure:
        if all(abs(words[cut - 1].end - column.end) > 1 for column in columns):
            break
        cut -= 1
    if len(words) - cut + len(fields) - 1 < min(len(columns), 2):
        return fields
    return [joined(words[:cut]), *words[cut:], *fields[1:]]


def _continues(
    line: dict[int, Field], above: dict[int, Field], row: dict[int, Field], widest: int
) -> bool:
    """Whether a line belongs to the `row` that the line directly `above` it is part of."""
    label = line.get(0)
    if len(row) > 1 or 0 not in row:
        if any(field.is_figure and column in row for column, field in line.items() if column):
            return False
        if any(column in row and row[column].is_figure for column in line):
            return False
        if label is None or label.text[0].islower():
            return True
        return 0 in above and _GOES_ON.search(above[0].text[-12:]) is not None and len(line) == 1
    top = above[0]
    if label is None or top.text.endswith(":"):
        return label is None and any(field.is_figure for field in line.values())
    if label.text[0].islower() or _GOES_ON.search(top.text[-12:]):
        return True
    # The next word would not have fitted on the line above.
    is_full = top.end + len(label.text.partition(" ")[0]) >= widest and len(top.text) > 20
    return is_full and label.start > row[0].start and top.text.isupper() == label.text.isupper()


def header_rows(lines: list[Line], columns: list[Column]) -> list[list[Cell]]:
    """A row for each line of column heads, with each head over the columns that it names."""
    rows: list[list[Cell]] = []
    below: list[tuple[Field, int, int]] = []
    lowest: dict[int, Field] = {}
    rules: list[tuple[int, int]] = []
    nearest_rules: list[tuple[int, int]] = []
    for line in reversed(lines):
        heads: list[tuple[Field, int, int]] = []
        fields = _heads_apart(line.fields, nearest_rules, columns, not lowest)
        stub = [field for field in fields if _is_stub_head(field, columns[0], fields)]
        fields = fields[len(stub) :]
        groups = _equal_groups(fields, lowest, columns)
        for at, field in enumerate(fields):
            first, last = (
                _ruled_span(field, fields, rules, columns)
                or _unit_span(field, fields, columns)
                or _stacked_span(field, fields, below, columns)
                or (groups[at] if groups else None)
                or _ruled_span(field, fields, _rules_around(field, nearest_rules), columns)
                or _covered_span(field, fields, columns, not lowest)
            )
            if heads and first <= heads[-1][2]:
                if last <= heads[-1][2]:
                    heads[-1] = (joined([heads[-1][0], field]), heads[-1][1], heads[-1][2])
                    continue
                first = heads[-1][2] + 1
            heads.append((field, first, last))
        row = [_cell(joined(stub), 0, 1, True)] if stub else []
        for field, first, last in heads:
            row.append(_cell(field, first, last - first + 1, True))
            row[-1].ruled = any(field.overlap(start, end) > 0 for start, end in rules)
            if first == last and first not in lowest:
                lowest[first] = field
        if row:
            rows.append(row)
            below = heads
        if not line.is_blank:
            rules = line.rules
            nearest_rules = sorted(rules + [r for r in nearest_rules if not _meets(r, rules)])
    return rows[::-1]


def _meets(rule: tuple[int, int], rules: list[tuple[int, int]]) -> bool:
    return any(start < rule[1] and rule[0] < end for start, end in rules)


def _is_stub_head(field: Field, first: Column, fields: list[Field]) -> bool:
    if field.end < first.start - 2 * _RAGGED:
        return True
    return field is fields[0] and field.start < first.start // 3 and field.end <= first.start + 2


def _heads_apart(
    fields: list[Field], rules: list[tuple[int, int]], columns: list[Column], is_lowest: bool
) -> list[Field]:
    """Crowded heads have one space between them, over the gap between two rules or columns."""
    is_ruled = len(rules) > 1
    spans = rules if is_ruled else [(column.start, column.end) for column in columns]
    heads: list[Field] = []
    for field in fields:
        under = [Column(start, end) for start, end in spans if field.overlap(start, end) > 1]
        parts: list[list[Field]] = [[] for _ in under]
        for word in field.words() if len(under) > 1 else []:
            parts[_nearest_index(word, under)].append(word)
        apart = [joined(words) for words in parts if words]
        if len(apart) < 2:
            is_crowded = False
        elif names_period(field.text):
            is_crowded = all(head.is_year or _is_day(head.text) for head in apart)
        elif is_ruled:
            is_crowded = all(_rules_around(head, rules) for head in apart)
        else:
            is_crowded = is_lowest and len(fields) > 1
        heads += apart if is_crowded and field.text[0] != "(" else [field]
    return heads


def _is_day(text: str) -> bool:
    return names_period(text) and text.rstrip(",")[-1:].isdigit() and len(text.split()) <= 2


def _rules_around(head: Field, rules: list[tuple[int, int]]) -> list[tuple[int, int]]:
    return [(start, end) for start, end in rules if start - 1 <= head.start and head.end <= end + 1]


def _ruled_span(
    field: Field, fields: list[Field], rules: list[tuple[int, int]], columns: list[Column]
) -> tuple[int, int] | None:
    """The columns over which a head's own rule runs."""
    under = [(start, end) for start, end in rules if field.overlap(start, end) > 0]
    if not under:
        return None
    start, end = under[0][0], under[-1][1]
    if start < columns[0].start // 2 or sum([f.overlap(start, end) > 0 for f in fields]) > 1:
        return None
    inside = [at + 1 for at, c in enumerate(columns) if 2 * start <= c.start + c.end <= 2 * end]
    return (inside[0], inside[-1]) if inside else None


def _unit_span(field: Field, fields: list[Field], columns: list[Column]) -> tuple[int, int] | None:
    """`(In millions)`, alone in the middle, holds for every column."""
    every = (1, len(columns))
    is_unit = len(fields) == 1 and _UNIT.search(field.text) is not None
    return every if is_unit and _is_over(field, every, columns, False) else None


def _stacked_span(
    field: Field, fields: list[Field], below: list[tuple[Field, int, int]], columns: list[Column]
) -> tuple[int, int] | None:
    """`Three Months Ended` goes over the same columns as the `March 31` under it."""
    under = [head for head in below if field.overlap(head[0].start, head[0].end) > 0]
    if len(under) != 1:
        return None
    head, first, last = under[0]
    start, end = min(head.start, columns[first - 1].start), max(head.end, columns[last - 1].end)
    if sum([other.overlap(start, end) > 0 for other in fields]) > 1:
        return None
    return (first, last) if first < last or len(fields) == len(below) else None


def _equal_groups(
    fields: list[Field], lowest: dict[int, Field], columns: list[Column]
) -> list[tuple[int, int]]:
    """Heads with no rule, each centred over an equal share of the columns that are named below."""
    named = sorted(lowest)
    periods = [column for column in named if names_period(lowest[column].text)]
    for shared in (named, periods):
        size = len(shared) // len(fields) if fields else 0
        if size < 2 or len(shared) % len(fields):
            continue
        texts = [lowest[column].text for column in shared]
        repeats = len(fields) > 1 and texts[size:] == texts[:-size]
        if not repeats and not all(names_period(f.text) or f.text[0] == "(" for f in fields):
            continue
        groups = [(shared[at], shared[at + size - 1]) for at in range(0, len(shared), size)]
        if all(_is_over(f, groups[at], columns, repeats) for at, f in enumerate(fields)):
            return groups
    return []


def _is_over(field: Field, group: tuple[int, int], columns: list[Column], loosely: bool) -> bool:
    start, end = columns[group[0] - 1].start, columns[group[1] - 1].end
    off_centre = abs(field.start + field.end - start - end) // 2
    return off_centre <= max(_RAGGED, (end - start) // (2 if loosely else 6))


def _covered_span(
    field: Field, fields: list[Field], columns: list[Column], is_lowest: bool
) -> tuple[int, int]:
    if is_lowest and _fit_in_order(fields, columns):
        return fields.index(field) + 1, fields.index(field) + 1
    covered = [at + 1 for at, c in enumerate(columns) if field.overlap(c.start, c.end) > 1]
    nearest = _nearest_index(field, columns) + 1
    return (covered[0], covered[-1]) if covered else (nearest, nearest)


def _cell(field: Field, column: int, colspan: int, is_head: bool) -> Cell:
    align = CENTER if is_head else RIGHT if column else LEFT
    offset = 0.0 if column or is_head else field.start * _POINTS_A_CHARACTER
    text = " ".join(field.text.split())
    text = text.replace("$ ", "$") if field.is_figure else text
    blocks: list[Block] = [Paragraph([Run(text)], offset, align)]
    return Cell(blocks, column, colspan)
