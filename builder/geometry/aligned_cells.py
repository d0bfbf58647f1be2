"""The lines of a borderless table to rows of cells."""

from bisect import bisect_left

from builder.geometry.aligned import has_values
from builder.geometry.dividers import find_dividers
from builder.geometry.lines import Line, Phrase, join_phrases
from builder.geometry.paragraphs import is_full, same_weight, wrapped_runs
from builder.geometry.shapes import Area, Rule
from builder.geometry.wording import is_unfinished, starts_with_bullet
from builder.model import LEFT, RIGHT, Cell, Paragraph, Table


class _Entry:
    """A cell in the making: its lines so far, over the columns from `start` up to `end`."""

    __slots__ = ("end", "lines", "start")

    def __init__(self, start: int, end: int, line: Phrase) -> None:
        self.start = start
        self.end = end
        self.lines = [line]


class _Columns:
    """How far the text of each column reaches, leaving aside text that spans several."""

    def __init__(self, dividers: list[float], lines: list[list[_Entry]]) -> None:
        inside: list[list[Phrase]] = [[] for _ in range(len(dividers) + 1)]
        for entries in lines:
            for entry in entries:
                if entry.end == entry.start + 1:
                    inside[entry.start].append(entry.lines[0])
        self.lefts: list[float] = []
        self.rights: list[float] = []
        for index, phrases in enumerate(inside):
            near = dividers[max(index - 1, 0)] if dividers else 0.0
            self.lefts.append(min([phrase.left for phrase in phrases], default=near))
            self.rights.append(max([phrase.right for phrase in phrases], default=near))

    def margin(self, entry: _Entry) -> float:
        """Where a line of `entry` would wrap."""
        right = self.rights[entry.end - 1]
        if entry.end == len(self.lefts):
            return right
        return max(right, self.lefts[entry.end] - 3 * entry.lines[0].size)

    def middle(self, start: int, end: int) -> float:
        return (self.lefts[start] + self.rights[end - 1]) / 2


def aligned_table(lines: list[Line], area: Area) -> Table:
    dividers = find_dividers(lines)
    placed = [_place(line, dividers) for line in lines]
    columns = _Columns(dividers, placed)
    first_values = next((i for i, line in enumerate(lines) if has_values(line)), 0)
    for index, entries in enumerate(placed):
        if index < first_values or (first_values and not has_values(lines[index])):
            _widen_headers(entries, columns, area, index < first_values)
    rows: list[list[_Entry]] = []
    for index, entries in enumerate(placed):
        if not rows or not _add_to_row(rows[-1], entries, columns, area, index <= first_values):
            rows.append(entries)
    return Table([[_cell(entry, columns, area) for entry in row] for row in rows])


def _place(line: Line, dividers: list[float]) -> list[_Entry]:
    entries: list[_Entry] = []
    for phrase in line.phrases:
        start = bisect_left(dividers, phrase.left)
        end = max(bisect_left(dividers, phrase.right), start) + 1
        if entries and start < entries[-1].end:
            entries[-1].lines = [join_phrases([entries[-1].lines[0], phrase])]
            entries[-1].end = max(end, entries[-1].end)
        else:
            entries.append(_Entry(start, end, phrase))
    return entries


def _widen_headers(entries: list[_Entry], columns: _Columns, area: Area, on_top: bool) -> None:
    """Spread each header over the columns that its rule covers, or that it is centred on."""
    for index, entry in enumerate(entries):
        if entry.start == 0:
            continue
        text = entry.lines[0]
        low = entries[index - 1].end if index else 1
        high = entries[index + 1].start if index + 1 < len(entries) else len(columns.lefts)
        rule = _rule_under(text, area)
        if rule is not None:
            while low < entry.start and columns.middle(low, low + 1) < rule.start:
                low += 1
            while high > entry.end and columns.middle(high - 1, high) > rule.end:
                high -= 1
            alone = all(not rule.start < e.lines[0].left < rule.end for e in entries if e != entry)
            if alone and rule.start > columns.lefts[0] + text.size:
                entry.start, entry.end = low, high
                continue
        if on_top:
            _centre(entry, low, high, columns)


def _centre(entry: _Entry, low: int, high: int, columns: _Columns) -> None:
    """Give `entry` the widest span between `low` and `high` that it stands in the middle of."""
    text = entry.lines[0]
    middle = (text.left + text.right) / 2
    if entry.end == entry.start + 1 and abs(text.right - columns.rights[entry.start]) < 2:
        return
    start, end = entry.start, entry.end
    best = abs(columns.middle(start, end) - middle)
    while start > low or end < high:
        if end == high or (start > low and columns.middle(start, end) > middle):
            start -= 1
        else:
            end += 1
        miss = abs(columns.middle(start, end) - middle)
        if miss < max(best, 1.2 * text.size):
            entry.start, entry.end, best = start, end, miss


def _rule_under(text: Phrase, area: Area) -> Rule | None:
    return _rule_between(area.rules, text, text.bottom + 0.7 * text.size)


def _rule_between(rules: list[Rule], text: Phrase, floor: float) -> Rule | None:
    """A rule below `text` and above `floor` that is more than its underlining."""
    middle = (text.left + text.right) / 2
    index = bisect_left(rules, text.bottom - 0.25 * text.size, key=_height)
    while index < len(rules) and rules[index].at < floor:
        rule = rules[index]
        if rule.start < middle < rule.end and rule.end - rule.start > text.right - text.left + 1:
            return rule
        index += 1
    return None


def _height(rule: Rule) -> float:
    return rule.at


def _add_to_row(
    row: list[_Entry], entries: list[_Entry], columns: _Columns, area: Area, in_header: bool
) -> bool:
    """Add a line to `row` if each of its texts wraps from the cell above or fills a gap."""
    stacked: list[tuple[_Entry, _Entry]] = []
    fresh: list[_Entry] = []
    for entry in entries:
        above = [e for e in row if e.start < entry.end and entry.start < e.end]
        if not above:
            fresh.append(entry)
        elif len(above) == 1 and _wraps(above[0], entry, columns, area, in_header):
            stacked.append((above[0], entry))
        else:
            return False
    bottom = max([entry.lines[-1].bottom for entry in row])
    below = fresh and fresh[0].lines[0].top > bottom - 0.25 * fresh[0].lines[0].size
    # Of text wholly below the row, only the values on the last line of a wrapped label belong.
    if below and (not stacked or fresh[0].start < stacked[0][0].start):
        return False
    for upper, entry in stacked:
        upper.lines += entry.lines
        upper.end = max(upper.end, entry.end) if upper.start == 0 else upper.end
    row += fresh
    row.sort(key=_column)
    for index in range(1, len(row)):
        row[index - 1].end = min(row[index - 1].end, row[index].start)
    return True


def _column(entry: _Entry) -> int:
    return entry.start


def _wraps(upper: _Entry, entry: _Entry, columns: _Columns, area: Area, in_header: bool) -> bool:
    above, line = upper.lines[-1], entry.lines[0]
    if upper.start != entry.start or (upper.start > 0 and upper.end != entry.end):
        return False
    if above.figure or (line.figure and not above.text.endswith(",")):
        return False
    if line.top - above.bottom > 0.7 * line.size or starts_with_bullet(line.text):
        return False
    floor = line.top + 0.3 * line.size
    if _rule_between(area.rules, above, floor) or _rule_between(area.edges, above, floor):
        return False
    if in_header and upper.start > 0:
        return True
    if above.text.endswith(":") or not same_weight(above, line):
        return False
    if line.text[0].islower() or is_unfinished(above.text):
        return True
    long = above.right - above.left > 10 * above.size
    return long and line.left > above.left - 1 and is_full(above, line, columns.margin(upper))


def _cell(entry: _Entry, columns: _Columns, area: Area) -> Cell:
    first = entry.lines[0]
    offset = first.left - columns.lefts[0] if entry.start == 0 and not first.figure else 0.0
    paragraph = Paragraph(
        wrapped_runs(entry.lines),
        float(round(offset)) if offset > 2 else 0.0,
        RIGHT if first.figure else LEFT,
        round(first.size * 2) / 2,
    )
    ruled = _rule_under(entry.lines[-1], area) is not None
    return Cell([paragraph], entry.start, entry.end - entry.start, ruled=ruled)
