"""The columns of a borderless table: where they part, and which phrases stand in each."""

from bisect import bisect_left, bisect_right, insort
from itertools import pairwise

from filingmill_builder.geometry.lines import Line, Phrase, join_phrases
from filingmill_builder.geometry.shapes import Rule
from filingmill_builder.geometry.wording import is_marker, is_wide

_HEADER_LINES = 10


class Entry:
    """A cell in the making: its lines so far, over the columns from `start` up to `end`."""

    __slots__ = ("end", "lines", "rowspan", "start")

    def __init__(self, start: int, end: int, line: Phrase) -> None:
        self.start = start
        self.end = end
        self.lines = [line]
        self.rowspan = 1


class Columns:
    """How far the text of each column reaches, leaving aside text that spans several.

    The lines before `first` are upper headers, which may overhang their columns.
    """

    def __init__(self, dividers: list[float], lines: list[list[Entry]], first: int) -> None:
        inside: list[list[Phrase]] = [[] for _ in range(len(dividers) + 1)]
        for entries in lines[first:]:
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


class _Spans:
    """Intervals that can say how many of them lie over a point."""

    def __init__(self, spans: list[tuple[float, float]]) -> None:
        self.starts = sorted([start for start, _ in spans])
        self.ends = sorted([end for _, end in spans])

    def over(self, x: float) -> int:
        return bisect_left(self.starts, x) - bisect_right(self.ends, x)


def find_dividers(lines: list[Line], rules: list[Rule]) -> list[float]:
    """A divider for each gap in a line, put where it serves most lines and crosses fewest."""
    phrases = [phrase for line in lines for phrase in line.phrases]
    pairs = [
        (before, after)
        for line in lines
        for before, after in pairwise(line.phrases)
        if before.right < after.left and not _is_hanging(line, before, after)
    ]
    ink = _Spans([(phrase.left, phrase.right) for phrase in phrases])
    figures = _Spans([(phrase.left, phrase.right) for phrase in phrases if phrase.figure])
    gaps = _Spans([(before.right, after.left) for before, after in pairs])
    edges = sorted({*ink.starts, *ink.ends})
    places = [(start + end) / 2 for start, end in pairwise(edges)]
    merits = [gaps.over(x) - 3 * ink.over(x) - 10 * figures.over(x) for x in places]
    dividers = _between_rules(lines[:_HEADER_LINES], rules, figures)
    for before, after in sorted(pairs, key=_width):
        if bisect_left(dividers, before.right) != bisect_left(dividers, after.left):
            continue
        inside = range(bisect_left(places, before.right), bisect_left(places, after.left))
        x = places[max(inside, key=merits.__getitem__)]
        wide = after.left - before.right > 3 * after.size and not figures.over(x)
        if gaps.over(x) > ink.over(x) or (before.figure and after.figure) or wide:
            insort(dividers, x)
    return sorted(dividers + _between_lone_figures(phrases, dividers, ink))


def _between_rules(lines: list[Line], rules: list[Rule], figures: _Spans) -> list[float]:
    """Where the rules under a line's headers break off, its columns part."""
    best: list[float] = []
    for line in lines:
        under = [rule_under(phrase, rules) for phrase in line.phrases if not phrase.figure]
        gaps = [
            (one.end + other.start) / 2
            for one, other in pairwise(under)
            if one is not None and other is not None and one.end < other.start
        ]
        if len(gaps) > len(best) and not any(map(figures.over, gaps)):
            best = gaps
    return best


def _is_hanging(line: Line, before: Phrase, after: Phrase) -> bool:
    """Whether a gap only parts a bullet or a footnote mark from the text that it belongs to."""
    if after.left - before.right > 2.5 * after.size:
        return False
    if before is line.phrases[0] and is_marker(before.text) and not before.text.isdigit():
        return not after.figure
    return after.size < 0.85 * before.size and is_marker(after.text)


def _width(pair: tuple[Phrase, Phrase]) -> float:
    return pair[1].left - pair[0].right


def _between_lone_figures(phrases: list[Phrase], dividers: list[float], ink: _Spans) -> list[float]:
    """Dividers between columns of figures that never have a line in common."""
    found: list[float] = []
    reach = 0.0
    amounts = [p for p in phrases if p.figure and any(map(str.isdigit, p.text))]
    for index, phrase in enumerate(sorted(amounts, key=_start)):
        middle = (reach + phrase.left) / 2
        if (
            index
            and phrase.left > reach + phrase.size
            and bisect_left(dividers, reach) == bisect_left(dividers, phrase.left)
            and not ink.over(middle)
        ):
            found.append(middle)
        reach = max(reach, phrase.right) if index else phrase.right
    return found


def _start(phrase: Phrase) -> float:
    return phrase.left
