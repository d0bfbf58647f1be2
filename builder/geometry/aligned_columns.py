"""Sets the phrases of a borderless table in its columns, and spreads headers over theirs."""

from bisect import bisect_left
from itertools import pairwise

from builder.geometry.lines import Line, Phrase, join_phrases
from builder.geometry.shapes import Rule
from builder.geometry.wording import is_wide, names_period


class Entry:
    """A cell in the making: its lines so far, over the columns from `start` up to `end`."""

    __slots__ = ("end", "lines", "start")

    def __init__(self, start: int, end: int, line: Phrase) -> None:
        self.start = start
        self.end = end
        self.lines = [line]


class Columns:
    """How far the text of each column reaches, leaving aside text that spans several."""

    def __init__(self, dividers: list[float], lines: list[list[Entry]]) -> None:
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
        self.lefts[0] = min([entries[0].lines[0].left for entries in lines])

    def middle(self, start: int, end: int) -> float:
        return (self.lefts[start] + self.rights[end - 1]) / 2


def place(line: Line, dividers: list[float]) -> list[Entry]:
    entries: list[Entry] = []
    for phrase in [part for whole in line.phrases for part in _cut(whole, dividers)]:
        start = bisect_left(dividers, phrase.left)
        end = max(bisect_left(dividers, phrase.right), start) + 1
        if entries and start < entries[-1].end:
            entries[-1].lines = [join_phrases([entries[-1].lines[0], phrase])]
            entries[-1].end = max(end, entries[-1].end)
        else:
            entries.append(Entry(start, end, phrase))
    return entries


def _cut(phrase: Phrase, dividers: list[float]) -> list[Phrase]:
    """The headers of narrow columns come as close as words do: part them where a divider falls."""
    if len(phrase.boxes) == 1 or phrase.figure or not dividers or phrase.left < dividers[0]:
        return [phrase]
    groups = [[phrase.boxes[0]]]
    for before, box in pairwise(phrase.boxes):
        slack = 0.5 * box.size
        divided = bisect_left(dividers, before.right - slack) < bisect_left(
            dividers, box.left + slack
        )
        if (
            divided
            and box.left - before.right > 0.33 * box.size
            and not is_wide(box.runs[0].text[0])
        ):
            groups.append([])
        groups[-1].append(box)
    return [Phrase(group) for group in groups] if len(groups) > 1 else [phrase]


def widen_headers(lines: list[list[Entry]], columns: Columns, rules: list[Rule]) -> None:
    """Spread each header over the columns that its rule covers, or that it is centred on."""
    for number in range(len(lines) - 1, -1, -1):
        below = [entry for entries in lines[number + 1 : number + 4] for entry in entries]
        for index, entry in enumerate(lines[number]):
            if entry.start > 0:
                _widen(lines[number], index, below, columns, rules)
    for number in range(1, len(lines)):
        _match_above(lines[number - 1], lines[number], rules)


def _widen(
    entries: list[Entry], index: int, below: list[Entry], columns: Columns, rules: list[Rule]
) -> None:
    entry = entries[index]
    text = entry.lines[0]
    low = entries[index - 1].end if index else 1
    high = entries[index + 1].start if index + 1 < len(entries) else len(columns.lefts)
    rule = rule_under(text, rules)
    if rule is not None:
        while low < entry.start and columns.middle(low, low + 1) < rule.start:
            low += 1
        while high > entry.end and columns.middle(high - 1, high) > rule.end:
            high -= 1
        if _owns(entry, rule, entries, columns):
            entry.start, entry.end = low, high
            return
    rest = None if rule is not None else _next_line(entry, below, rules)
    if rest is not None and low <= rest.start <= entry.start and entry.end <= rest.end <= high:
        entry.start, entry.end = rest.start, rest.end
    else:
        _centre(entry, low, high, columns, below)


def rule_under(text: Phrase, rules: list[Rule], floor: float | None = None) -> Rule | None:
    """A rule just below `text`, or above `floor`, that is more than its underlining."""
    limit = text.bottom + 0.7 * text.size if floor is None else floor
    middle = (text.left + text.right) / 2
    index = bisect_left(rules, text.bottom - 0.25 * text.size, key=_height)
    while index < len(rules) and rules[index].at < limit:
        rule = rules[index]
        if rule.start < middle < rule.end and rule.end - rule.start > text.right - text.left + 1:
            return rule
        index += 1
    return None


def _height(rule: Rule) -> float:
    return rule.at


def _owns(entry: Entry, rule: Rule, entries: list[Entry], columns: Columns) -> bool:
    """Whether `rule` is under this header alone, and not under the labels too."""
    others = [other.lines[0] for other in entries if other is not entry]
    return rule.start > columns.lefts[0] + entry.lines[0].size and not any(
        rule.start < (other.left + other.right) / 2 < rule.end for other in others
    )


def _in_line(one: Phrase, other: Phrase) -> bool:
    return abs(one.left + one.right - other.left - other.right) < one.size


def _next_line(entry: Entry, below: list[Entry], rules: list[Rule]) -> Entry | None:
    """The rest of the same header. A period over a middle column heads those beside it too."""
    text = entry.lines[0]
    for other in below:
        line = other.lines[0]
        stacked = _in_line(text, line) or abs(text.right - line.right) < 1
        if stacked and line.top - text.bottom < 0.5 * text.size:
            if other.end - other.start > 1:
                return other if rule_under(line, rules) is not None else None
            return None if names_period(text.text) else other
    return None


def _match_above(above: list[Entry], entries: list[Entry], rules: list[Rule]) -> None:
    """Give the short second line of a header, such as `June 30,`, the span of its first."""
    for upper in above:
        under = [e for e in entries if e.start < upper.end and upper.start < e.end]
        if len(under) == 1 and upper.start > 0:
            entry, text = under[0], upper.lines[0]
            within = upper.start <= entry.start and entry.end <= upper.end
            if within and _in_line(text, entry.lines[0]) and rule_under(text, rules) is None:
                entry.start, entry.end = upper.start, upper.end


def _centre(entry: Entry, low: int, high: int, columns: Columns, below: list[Entry]) -> None:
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
        cuts = any(e.start < edge < e.end for e in below for edge in (start, end))
        if miss < max(best, 1.5 * text.size) and not cuts:
            entry.start, entry.end, best = start, end, miss
