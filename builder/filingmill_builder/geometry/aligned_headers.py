"""The header of a borderless table: which columns each text is over, and how the texts stack."""

from itertools import pairwise

from filingmill_builder.geometry.aligned_columns import Columns, Entry, rule_under
from filingmill_builder.geometry.lines import Phrase
from filingmill_builder.geometry.shapes import Box, Rule
from filingmill_builder.geometry.ties import is_tied
from filingmill_builder.geometry.wording import is_unit, names_period


def header_rows(lines: list[list[Entry]], columns: Columns, rules: list[Rule]) -> list[list[Entry]]:
    """The header's cells in rows. Lines that wrap are one cell, at whatever height they start."""
    lines = [[part for each in line for part in _parted(each, columns, rules)] for line in lines]
    lines = _with_ties_joined(lines, rules)
    for number in range(len(lines) - 1, -1, -1):
        below = [entry for entries in lines[number + 1 : number + 4] for entry in entries]
        near = [each for entries in lines[max(number - 2, 0) : number + 3] for each in entries]
        widen(lines[number], below, near, columns, rules)
    cells: list[Entry] = []
    for entries in lines:
        cells += [entry for entry in entries if not _stack(entry, entries, cells, rules)]
    depths = [0] * len(columns.lefts)
    rows: list[list[Entry]] = []
    for cell in reversed(cells):
        depth = max(depths[cell.start : cell.end])
        depths[cell.start : cell.end] = [depth + 1] * (cell.end - cell.start)
        if depth == len(rows):
            rows.append([])
        rows[depth].append(cell)
    # Beside headers of groups, one with nothing over it reaches to the top.
    if len(rows) > 1 and all(cell.end > cell.start + 1 for cell in rows[-1]):
        for cell in [each for each in rows[0] if max(depths[each.start : each.end]) == 1]:
            rows[0].remove(cell)
            rows[-1].append(cell)
            cell.rowspan = len(rows)
    elif len(rows) > 1 and all(cell.end == cell.start + 1 for cell in cells):
        _keep_lines_level(rows)
    return [sorted(row, key=lambda cell: cell.start) for row in reversed(rows)]


def _keep_lines_level(rows: list[list[Entry]]) -> None:
    """A header with none under it stays in the row of those at its height. `rows` run upward."""
    for lower, upper in pairwise(rows):
        taken = {cell.start for cell in upper}
        for cell in [each for each in lower if each.start not in taken]:
            if abs(cell.lines[-1].bottom - upper[0].lines[-1].bottom) < 1:
                lower.remove(cell)
                upper.append(cell)


def _parted(entry: Entry, columns: Columns, rules: list[Rule]) -> list[Entry]:
    """Headers that only spaces keep apart, as they are if a word ends in line with each column."""
    if entry.end == entry.start + 1 or entry.start == 0 or rule_under(entry.lines[0], rules):
        return [entry]
    parts: list[Entry] = []
    pending: list[Box] = []
    for word in [word for box in entry.lines[0].boxes for word in box.words()]:
        pending.append(word)
        column = entry.start + len(parts)
        if column < entry.end and abs(word.right - columns.rights[column]) < 0.45 * word.size:
            parts.append(Entry(column, column + 1, Phrase(pending)))
            pending = []
    is_whole = not pending and len(parts) == entry.end - entry.start
    is_whole = is_whole and not any(part.lines[0].text[0].islower() for part in parts[1:])
    return parts if is_whole and not names_period(entry.lines[0].text) else [entry]


def _with_ties_joined(lines: list[list[Entry]], rules: list[Rule]) -> list[list[Entry]]:
    """The lines, with each text that is known to wrap moved down whole to where it ends."""
    lines = [list(entries) for entries in lines]
    for number, entries in enumerate(lines):
        for entry in entries:
            text = entry.lines[0]
            for earlier in lines[max(number - 3, 0) : number]:
                for upper in [each for each in earlier if is_tied(each.lines[-1], text)]:
                    if _join_down(upper, entry, entries, rules):
                        earlier.remove(upper)
    return [entries for entries in lines if entries]


def _join_down(upper: Entry, entry: Entry, line: list[Entry], rules: list[Rule]) -> bool:
    start, end = min(upper.start, entry.start), max(upper.end, entry.end)
    if any(other is not entry and other.start < end and start < other.end for other in line):
        return False
    if rule_under(upper.lines[-1], rules, entry.lines[0].top + 2) is not None:
        return False
    entry.start, entry.end, entry.lines = start, end, upper.lines + entry.lines
    return True


def _stack(entry: Entry, line: list[Entry], cells: list[Entry], rules: list[Rule]) -> bool:
    """Add `entry` to the cell above it, if it is that cell's next line."""
    over = [cell for cell in cells if cell.start < entry.end and entry.start < cell.end]
    if not over:
        return False
    upper = over[-1]
    above, text = upper.lines[-1], entry.lines[0]
    if text.top - above.bottom > 0.7 * text.size or rule_under(above, rules, text.top + 2):
        return False
    if _is_unit_row(line) and sum([cell.start > 0 for cell in cells]) > 1:
        return False
    if (upper.start, upper.end) != (entry.start, entry.end):
        # A short second line, such as `June 30,`, covers fewer columns than its first.
        alone = sum([e.start < upper.end and upper.start < e.end for e in line]) == 1
        within = upper.start <= entry.start and entry.end <= upper.end
        if not (alone and within and _in_line(above, text)):
            return False
    upper.lines += entry.lines
    return True


def widen(
    entries: list[Entry], below: list[Entry], near: list[Entry], columns: Columns, rules: list[Rule]
) -> None:
    """Spread each header over the columns that its rule covers, or that it is centred on."""
    heads = [entry for entry in entries if entry.start > 0]
    is_lone = len(entries) == len(heads) == 1 and not near
    if len(heads) == 1 and _qualifies_one(heads[0], below, columns):
        return
    if (is_lone or _is_unit_row(entries)) and _is_between_ends(heads[0], columns):
        heads[0].start, heads[0].end = 1, len(columns.lefts)
        return
    share = _equal_share(heads, below, columns, rules)
    for index, entry in enumerate(heads):
        low = heads[index - 1].end if index else (entries[0].end if entries[0].start == 0 else 1)
        high = heads[index + 1].start if index + 1 < len(heads) else len(columns.lefts)
        if share:
            entry.start, entry.end = 1 + index * share, 1 + (index + 1) * share
        else:
            _widen_within(entry, low, high, entries + _beside(entry, near), below, columns, rules)


def _beside(entry: Entry, near: list[Entry]) -> list[Entry]:
    """The headers in other columns that end about as low as `entry`, on whatever line."""
    text = entry.lines[-1]
    return [
        other
        for other in near
        if (other.end <= entry.start or entry.end <= other.start)
        and 0.01 < abs(other.lines[-1].bottom - text.bottom) < 0.7 * text.size
    ]


def _qualifies_one(entry: Entry, below: list[Entry], columns: Columns) -> bool:
    """Whether `(unaudited)` stands right over one date, and not in the middle of them all."""
    text, count = entry.lines[0], len(columns.lefts)
    is_central = abs((text.left + text.right) / 2 - columns.middle(1, count)) < text.size
    is_over_one = any(_in_line(text, other.lines[0]) for other in below[:count])
    return text.text.lower() == "(unaudited)" and is_over_one and not is_central


def _is_unit_row(entries: list[Entry]) -> bool:
    """Whether a line has only a unit, such as `(in millions)`, which then holds for all columns."""
    texts = entries[0].lines
    return len(entries) == 1 and entries[0].start > 0 and is_unit(texts[0].text)


def _is_between_ends(entry: Entry, columns: Columns) -> bool:
    count, text = len(columns.lefts), entry.lines[0]
    slack = 0.15 * (columns.rights[-1] - columns.lefts[1])
    return abs((text.left + text.right) / 2 - columns.middle(1, count)) < slack


def _equal_share(
    heads: list[Entry], below: list[Entry], columns: Columns, rules: list[Rule]
) -> int:
    """How many columns each of these periods heads, if they divide the table evenly."""
    if not heads or not below or (len(columns.lefts) - 1) % len(heads):
        return 0
    share = (len(columns.lefts) - 1) // len(heads)
    for index, entry in enumerate(heads):
        text, start = entry.lines[0], 1 + index * share
        end = start + share
        slack = 0.2 * (columns.rights[end - 1] - columns.lefts[start]) + text.size
        if (
            not (start <= entry.start and entry.end <= end)
            or not (names_period(text.text) or text.text.startswith("("))
            or abs((text.left + text.right) / 2 - columns.middle(start, end)) > slack
            or rule_under(entry.lines[-1], rules) is not None
            or any(e.start < edge < e.end for e in below for edge in (start, end))
        ):
            return 0
    return share


def _widen_within(
    entry: Entry,
    low: int,
    high: int,
    line: list[Entry],
    below: list[Entry],
    columns: Columns,
    rules: list[Rule],
) -> None:
    rule = rule_under(entry.lines[-1], rules)
    if rule is not None:
        while low < entry.start and columns.middle(low, low + 1) < rule.start:
            low += 1
        while high > entry.end and columns.middle(high - 1, high) > rule.end:
            high -= 1
        if _owns(entry, rule, line, columns) or _is_flush_period(entry, rule, line, below):
            entry.start, entry.end = low, high
            return
    rest = None if rule is not None else _next_line(entry, below)
    if rest is not None and low <= rest.start <= entry.start and entry.end <= rest.end <= high:
        entry.start, entry.end = rest.start, rest.end
    else:
        heads_others = rule is not None and any(x.lines[0].top > rule.at - 2 for x in below)
        if heads_others or not _is_flush(entry, columns):
            _centre(entry, low, high, columns, below)


def _is_flush(entry: Entry, columns: Columns) -> bool:
    """Whether a header starts or ends where its one column does, and so heads no other."""
    text, column = entry.lines[0], entry.start
    in_line = (
        abs(text.right - columns.rights[column]) < 2 or abs(text.left - columns.lefts[column]) < 1
    )
    return in_line and entry.end == column + 1 and not names_period(text.text)


def _owns(entry: Entry, rule: Rule, entries: list[Entry], columns: Columns) -> bool:
    """Whether `rule` is under this header alone, and not under the labels too."""
    others = [other.lines[0] for other in entries if other is not entry]
    text = entry.lines[-1]
    before, after = text.left - rule.start, rule.end - text.right
    # Text that is neither flush with its rule nor in the middle heads only part of it.
    if min(before, after) > 2 * text.size and abs(before - after) > 0.25 * (rule.end - rule.start):
        return False
    return rule.start > columns.lefts[0] + text.size and not any(
        rule.start < (other.left + other.right) / 2 < rule.end for other in others
    )


def _is_flush_period(entry: Entry, rule: Rule, line: list[Entry], below: list[Entry]) -> bool:
    """Whether a lone `Year ended` stands at the end of the rule that is over its dates."""
    text = entry.lines[-1]
    lone = len(line) == 1 and len(below) > 2 and names_period(text.text)
    return lone and abs(rule.end - text.right) < text.size


def _in_line(one: Phrase, other: Phrase) -> bool:
    return abs(one.left + one.right - other.left - other.right) < one.size


def _next_line(entry: Entry, below: list[Entry]) -> Entry | None:
    """The rest of the same header. A period over a middle column heads those beside it too."""
    text = entry.lines[-1]
    for other in below:
        line = other.lines[0]
        stacked = _in_line(text, line) or abs(text.right - line.right) < 1
        if stacked and line.top - text.bottom < 0.5 * text.size:
            is_apart = names_period(text.text) or text.size > 1.12 * line.size
            return None if other.end == other.start + 1 and is_apart else other
    return None


def _centre(entry: Entry, low: int, high: int, columns: Columns, below: list[Entry]) -> None:
    """Give `entry` the widest span between `low` and `high` that it stands in the middle of."""
    text = entry.lines[0]
    middle = (text.left + text.right) / 2
    start, end = entry.start, entry.end
    best = abs(columns.middle(start, end) - middle)
    while start > low or end < high:
        if end == high or (start > low and columns.middle(start, end) > middle):
            start -= 1
        else:
            end += 1
        miss = abs(columns.middle(start, end) - middle)
        cuts = any(e.start < edge < e.end for e in below for edge in (start, end))
        if miss < max(best, 1.5 * text.size) and not cuts:
            entry.start, entry.end, best = start, end, miss
