"""Where the columns of a borderless table part."""

from bisect import bisect_left, bisect_right, insort
from itertools import pairwise

from filingmill_builder.geometry.lines import Line, Phrase
from filingmill_builder.geometry.wording import is_marker


class _Spans:
    """Intervals that can say how many of them lie over a point."""

    def __init__(self, spans: list[tuple[float, float]]) -> None:
        self.starts = sorted([start for start, _ in spans])
        self.ends = sorted([end for _, end in spans])

    def over(self, x: float) -> int:
        return bisect_left(self.starts, x) - bisect_right(self.ends, x)


def find_dividers(lines: list[Line]) -> list[float]:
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
    dividers: list[float] = []
    for before, after in sorted(pairs, key=_width):
        if bisect_left(dividers, before.right) != bisect_left(dividers, after.left):
            continue
        inside = range(bisect_left(places, before.right), bisect_left(places, after.left))
        x = places[max(inside, key=merits.__getitem__)]
        wide = after.left - before.right > 3 * after.size and not figures.over(x)
        if gaps.over(x) > ink.over(x) or (before.figure and after.figure) or wide:
            insort(dividers, x)
    return sorted(dividers + _between_lone_figures(phrases, dividers, ink))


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
