"""The lines of a borderless table to rows of cells."""

from itertools import pairwise

from filingmill_builder.geometry.aligned import has_values
from filingmill_builder.geometry.aligned_columns import (
    Columns,
    Entry,
    find_dividers,
    place,
    rule_under,
)
from filingmill_builder.geometry.aligned_headers import header_rows, widen
from filingmill_builder.geometry.lines import Line, Phrase
from filingmill_builder.geometry.paragraphs import is_full, same_weight, wrapped_runs
from filingmill_builder.geometry.shapes import Area
from filingmill_builder.geometry.ties import is_tied
from filingmill_builder.geometry.wording import (
    is_unfinished,
    names_period,
    starts_with_bullet,
    starts_with_number,
)
from filingmill_builder.model.blocks import LEFT, RIGHT, Cell, Paragraph, Table


def aligned_table(lines: list[Line], area: Area) -> Table:
    dividers = find_dividers(lines, area.rules)
    placed = [place(line, dividers) for line in lines]
    valued = [has_values(line) for line in lines]
    _move_labels_left(placed, valued)
    count = _to_closing_rule(_header_lines(placed, valued, area), lines, area)
    count = 0 if area.plain else count
    columns = Columns(dividers, placed, max(count - 1, 0))
    rows = _Rows(lines, valued, columns, area)
    for index in range(count, len(lines)):
        entries = placed[index]
        if count and not valued[index] and entries[0].start > 0 and _is_head(entries):
            widen(entries, [], [], columns, area.rules)
        if area.plain or _opens_section(lines, index):
            rows.rows.append(entries)
        else:
            rows.add(entries, _leans_down(lines, index))
    header = header_rows(placed[:count], columns, area.rules)
    cells = [[_cell(entry, columns, area) for entry in row] for row in header + rows.rows]
    table = Table(cells, len(header))
    area.place(table, lines[0].top + lines[0].size / 3, lines[-1].bottom - lines[-1].size / 3)
    return table


def _move_labels_left(placed: list[list[Entry]], valued: list[bool]) -> None:
    """A word such as `ASSETS`, centred over the labels and far from any figure, is a label too."""
    rows = [entries for entries, has in zip(placed, valued, strict=True) if has]
    wall = min([x.lines[0].left for row in rows for x in row if x.start > 0], default=0.0)
    for (entry, *others), has in zip(placed, valued, strict=True):
        text = entry.lines[0]
        if not others and not has and entry.start == 1 and text.right < wall - 6 * text.size:
            entry.start, entry.end = 0, 1


def _header_lines(placed: list[list[Entry]], valued: list[bool], area: Area) -> int:
    """How many lines stand over the first figures and are neither labels nor rows of text."""
    first = valued.index(True) if any(valued) else 0
    heads = [index for index in range(first) if placed[index][-1].start > 0]
    labelled = [index for index in heads if placed[index][0].start == 0]
    for index, following in pairwise(labelled):
        if _closes_header(placed[index], placed[following], area):
            return 0 if any(map(_is_field, placed[: index + 1])) else index + 1
    if len(labelled) > 3 or len(heads) > 12 or any(map(_is_field, placed[:first])):
        return 0
    return heads[-1] + 1 if heads else 0


def _to_closing_rule(count: int, lines: list[Line], area: Area) -> int:
    """Take in a last line of headers, such as `$10,000` and `or more`, that a long rule closes."""
    if not 0 < count < len(lines) - 2:
        return count
    above, line = lines[count - 1 : count + 1]
    rule = rule_under(line.phrases[-1], area.rules)
    is_closed = rule is not None and rule.start < line.phrases[0].right
    is_open = rule_under(above.phrases[-1], area.rules, line.top + 2) is None
    has_words = any(any(map(str.isalpha, p.text)) and not p.figure for p in line.phrases[1:])
    is_last = rule_under(lines[count + 1].phrases[-1], area.rules) is None
    is_near = line.top - above.bottom < 0.6 * line.size
    return count + (is_closed and is_open and has_words and is_last and is_near)


def _opens_section(lines: list[Line], index: int) -> bool:
    """Whether a line is the first of several that are indented under a label, and not its rest."""
    if not 0 < index < len(lines) - 1:
        return False
    label, line, following = lines[index - 1 : index + 2]
    text = line.phrases[0].text
    above = lines[max(index - 2, 0)]
    is_level = abs(above.left - label.left) < 1.5 and label.top - above.bottom < 0.5 * line.size
    return (
        len(label.phrases) == 1
        and not (is_level and has_values(above))
        and label.left + 1.5 < line.left < min(following.left + 1, label.left + 4 * line.size)
        and following.left < line.left + 4 * line.size
        and (text[0].isupper() or text[0] == "$")
        and has_values(line)
        and not line.phrases[0].boxes[0].tied
        and not is_unfinished(label.phrases[0].text)
    )


def _closes_header(line: list[Entry], following: list[Entry], area: Area) -> bool:
    """Whether a line is ruled off from one that is a row of words, and no further header."""
    texts = [entry.lines[0] for entry in following]
    return (
        all(rule_under(entry.lines[0], area.rules, slack=-1.0) for entry in line)
        and not any(names_period(text.text) or text.text.startswith("(") for text in texts[1:])
        and not all(rule_under(text, area.rules, slack=-1.0) for text in texts[1:])
        and not texts[0].text.startswith("(")
    )


def _is_field(entries: list[Entry]) -> bool:
    """Whether a line is a term and its value, such as `Issuer:` and a name."""
    return len(entries) == 2 and entries[0].start == 0 and entries[0].lines[0].text.endswith(":")


def _is_head(entries: list[Entry]) -> bool:
    """Whether text among the rows heads the figures under it, as a period or a unit does."""
    first = entries[0]
    is_wide = len(entries) == 1 and first.end > first.start + 1
    return is_wide or names_period(first.lines[0].text) or first.lines[0].text.startswith("(")


def _leans_down(lines: list[Line], index: int) -> bool:
    """Whether a line is no nearer to the one above it than to the one below."""
    if not 0 < index < len(lines) - 1:
        return False
    line = lines[index]
    return lines[index + 1].top - line.bottom < line.top - lines[index - 1].bottom + 0.8


class _Rows:
    """Lines gathered into rows. A line joins the row above if its texts wrap or fill its gaps."""

    def __init__(self, lines: list[Line], valued: list[bool], columns: Columns, area: Area) -> None:
        self.rows: list[list[Entry]] = []
        self._columns = columns
        self._area = area
        pairs = [
            (above, below)
            for (above, one), (below, other) in pairwise(zip(lines, valued, strict=True))
            if one and other
        ]
        gaps = sorted([below.top - above.bottom for above, below in pairs])
        self._row_gap = gaps[len(gaps) // 8] if len(gaps) > 1 else -100.0
        parted = sum([self._parted(above.phrases[0], below.phrases[0]) for above, below in pairs])
        self._banded = len(pairs) > 1 and parted > 0.9 * len(pairs)

    def add(self, entries: list[Entry], leans_down: bool) -> None:
        if not self.rows or not self._join(self.rows[-1], entries, leans_down):
            self.rows.append(entries)

    def _join(self, row: list[Entry], entries: list[Entry], leans_down: bool) -> bool:
        stacked: list[tuple[Entry, Entry]] = []
        fresh: list[Entry] = []
        figures = [entry.lines[0] for entry in row if entry.lines[0].figure and entry.start > 0]
        first = entries[0].lines[0]
        closed = bool(figures) and first.top > figures[-1].bottom - 0.25 * first.size
        tied = any(is_tied(e.lines[-1], entry.lines[0]) for entry in entries for e in row)
        ruled_off = closed and self._parted(figures[-1], first) and not first.text[0].islower()
        if ruled_off and not tied:
            return False
        for entry in entries:
            above = [e for e in row if e.start < entry.end and entry.start < e.end]
            if not above:
                fresh.append(entry)
            elif len(above) == 1 and self._wraps(above[0], entry, closed and leans_down):
                stacked.append((above[0], entry))
            else:
                return False
        if fresh and not tied and not self._belongs(row, fresh[0], stacked):
            return False
        for upper, entry in stacked:
            upper.lines += entry.lines
            upper.end = max(upper.end, entry.end)
        row += fresh
        row.sort(key=_column)
        for before, after in pairwise(row):
            before.end = min(before.end, after.start)
        return True

    def _belongs(self, row: list[Entry], entry: Entry, stacked: list[tuple[Entry, Entry]]) -> bool:
        """Whether text in a column that `row` has left empty is part of it."""
        text = entry.lines[0]
        if text.top < max([other.lines[-1].bottom for other in row]) - 0.25 * text.size:
            return True
        label = row[0].lines[-1]
        if len(row) == 1 and row[0].start == 0 and not label.figure and not stacked:
            # A label at the top of a tall row, and its figures at the foot.
            close = text.top - label.bottom < 0.4 * text.size
            return text.figure and close and not self._parted(label, text)
        # The values of a wrapped label may stand on its last line.
        return bool(stacked) and entry.start > stacked[0][0].start

    def _parted(self, above: Phrase, below: Phrase) -> bool:
        floor = below.top + 0.3 * below.size
        lines = self._area.rules, self._area.edges
        return any(rule_under(above, each, floor) is not None for each in lines)

    def _wraps(self, upper: Entry, entry: Entry, may_start: bool) -> bool:
        """`may_start` says that the row has its figures, and this line could begin the next."""
        above, line = upper.lines[-1], entry.lines[0]
        gap = line.top - above.bottom
        if is_tied(above, line) and not (line.figure and upper.start > 0):
            return not self._parted(above, line)
        if upper.start != entry.start or (upper.start > 0 and upper.end != entry.end):
            return False
        if above.figure or (line.figure and upper.start > 0) or gap > 0.7 * line.size:
            return False
        if above.text.endswith(":") or self._parted(above, line):
            return False
        if starts_with_bullet(line.text):
            return False
        if line.text[0].islower() or is_unfinished(above.text):
            return True
        if self._banded:
            return True
        if may_start and upper.start == 0:
            return line.text.startswith("(") and line.text.endswith(")") and line.left >= above.left
        if gap < self._row_gap - 0.15 * line.size:
            return True
        if not same_weight(above, line) or starts_with_number(line.text):
            return False
        return line.left > upper.lines[0].left - 1 and self._is_full(upper, line)

    def _is_full(self, upper: Entry, line: Phrase) -> bool:
        """The widest text in a column marks its edge only if it is long enough to have wrapped."""
        above, columns = upper.lines[-1], self._columns
        edge = columns.rights[upper.end - 1]
        if upper.end < len(columns.lefts):
            room = columns.lefts[upper.end] - above.size
            if is_full(above, line, room):
                return True
            edge = max(edge, room - 3 * above.size)
        return above.right - above.left > 10 * above.size and is_full(above, line, edge)


def _column(entry: Entry) -> int:
    return entry.start


def _cell(entry: Entry, columns: Columns, area: Area) -> Cell:
    first = entry.lines[0]
    offset = first.left - columns.lefts[0] if entry.start == 0 and not first.figure else 0.0
    paragraph = Paragraph(
        wrapped_runs(entry.lines, area.usage),
        float(round(offset)) if offset > 2 else 0.0,
        RIGHT if first.figure else LEFT,
        round(first.size * 2) / 2,
    )
    ruled = rule_under(entry.lines[-1], area.rules) is not None
    return Cell([paragraph], entry.start, entry.end - entry.start, entry.rowspan, ruled)
