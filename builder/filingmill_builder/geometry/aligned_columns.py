"""Sets the phrases of a borderless table in its columns."""

from bisect import bisect_left
from itertools import pairwise

from filingmill_builder.geometry.lines import Line, Phrase, join_phrases
from filingmill_builder.geometry.shapes import Rule
from filingmill_builder.geometry.wording import is_wide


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


def rule_under(
    text: Phrase, rules: list[Rule], floor: float | None = None, slack: float = 1.0
) -> Rule | None:
    """A rule just below `text`, or above `floor`, that is longer than it by more than `slack`."""
    limit = text.bottom + 0.7 * text.size if floor is None else floor
    middle = (text.left + text.right) / 2
    index = bisect_left(rules, text.bottom - 0.25 * text.size, key=_height)
    while index < len(rules) and rules[index].at < limit:
        rule = rules[index]
        longer = rule.end - rule.start > text.right - text.left + slack
        if longer and rule.start < middle < rule.end:
            return rule
        index += 1
    return None


def _height(rule: Rule) -> float:
    return rule.at
