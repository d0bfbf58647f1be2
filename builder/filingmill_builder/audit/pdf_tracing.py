"""Traces a written text back to the chain of a PDF's spans that spells it.

A chain goes right along a line, down, or up into a column further right. All pages lie on one
strip, each PAGE points below the last, so that a page's turn is only a long step down.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import Final

from filingmill_builder.audit.witness import BULLETS
from filingmill_builder.base.strokes import Stroke
from filingmill_builder.parse.pdf.page import Span

PAGE: Final = 100_000.0
NOWHERE: Final = float("inf")
COLUMN_JUMP: Final = 5_000.0
"""What a step up into another column costs. Other steps cost their length in points."""

_DRAWING: Final = re.compile(rf"[\s.·…|\u200b{BULLETS}]+|[-=_─═━—]{{4,}}")
_BROKEN_WORD: Final = re.compile(r"[A-Za-z]-$")
_REUSE: Final = 60.0
_RULE: Final = 300.0
_RESPELLED: Final = 30.0
_CUT: Final = 15.0
_MOST_RETREATS: Final = 300
_MOST_STARTS: Final = 24
_PAGES_AHEAD: Final = 2


def key_of(text: str) -> str:
    """What is compared of a text: no spaces, full stops, bullets or rules, since any may go."""
    return _DRAWING.sub("", text)


class Mark:
    """A span, or one of its words, on the strip of pages. It is `taken` once it is written.

    One that is `free` has no place to be checked against. One that is `optional` may be left out.
    """

    def __init__(self, span: Span, sheet: int) -> None:
        self.span = span
        self.text = span.text.strip()
        self.key = key_of(self.text)
        self.sheet = sheet
        self.left = span.left
        self.right = span.right
        self.top = sheet * PAGE + span.top
        self.bottom = sheet * PAGE + span.bottom
        self.middle = (self.top + self.bottom) / 2
        self.size = span.size
        self.following: Mark | None = None
        self.line = -1
        self.is_cut_before = self.is_cut_after = False
        self.taken = False
        self.free = span.left == span.right
        self.optional = False
        self.is_repeated_header = False
        self.in_margin = False


type Chain = list[Mark]
type Cost = Callable[[Mark], float]


class Strip:
    """The marks of each sheet, which is a page's text in one direction."""

    def __init__(self) -> None:
        self.sheets: list[list[Mark]] = []
        self.reusable: list[Mark] = []
        """Marks that may be written again, as GFM writes a header over each of its columns."""
        self.text = ""
        """What is being traced. A table inside a cell has pipes, and is read in its own order."""
        self._rules: list[tuple[list[Stroke], list[Stroke]]] = []
        self._by_start: list[dict[str, list[Mark]]] = []
        self._sheets_with: dict[str, list[int]] = {}

    def levels_between(self, top: float, bottom: float) -> list[tuple[float, float]]:
        """The ends of the level rules between two heights on one sheet."""
        levels = self._rules[int(top // PAGE)][0]
        first, stop = (bisect_left(levels, (height % PAGE,)) for height in (top, bottom))
        return [(start, end) for _, start, end in levels[first:stop]]

    def uprights_across(self, height: float) -> list[float]:
        uprights = self._rules[int(height // PAGE)][1]
        return [at for at, start, end in uprights if start < height % PAGE < end]

    def add_sheet(self, marks: list[Mark], levels: list[Stroke], uprights: list[Stroke]) -> None:
        self._rules.append((levels, uprights))
        self.sheets.append([])
        self._by_start.append({})
        self._fill(len(self.sheets) - 1, marks)
        for start in {mark.key[:8] for mark in marks}:
            self._sheets_with.setdefault(start, []).append(len(self.sheets) - 1)

    def _fill(self, sheet: int, marks: list[Mark]) -> None:
        marks = self.sheets[sheet] = [mark for mark in marks if mark.key]
        by_start: dict[str, list[Mark]] = {}
        for at, mark in enumerate(marks):
            mark.following = marks[at + 1] if at + 1 < len(marks) else None
            by_start.setdefault(mark.key[:2], []).append(mark)
        self._by_start[sheet] = by_start

    def near(self, sheet: int) -> range:
        return range(sheet, min(sheet + _PAGES_AHEAD + 1, len(self.sheets)))

    def sheets_with(self, key: str) -> list[int]:
        """The sheets on which a text with this key may start."""
        starts = [key[:length] for length in range(min(len(key), 8), 0, -1)]
        return [sheet for start in starts for sheet in self._sheets_with.get(start, [])]

    def trace_words(
        self, text: str, key: str, sheets: range, cost: Cost, most: float
    ) -> tuple[Chain, float]:
        """As `trace`, through single words of spans too, if that costs less than `most`.

        The spans that the chain enters stay cut into words. So do all, if the text is NOWHERE.
        """
        words = set(text.split())
        before = {sheet: self.sheets[sheet] for sheet in sheets}
        cuts = {
            mark: _words(mark)
            for marks in before.values()
            for mark in marks
            if not mark.taken and " " in mark.text and _may_be_cut(mark, words, most)
        }
        changed = {mark.sheet for mark in cuts}
        for sheet in changed:
            self._fill(sheet, [part for mark in before[sheet] for part in cuts.get(mark, [mark])])
        chain, outlay = self.trace(key, sheets, cost) if cuts else ([], most)
        used = set(chain if outlay < most else [])
        if chain or most < NOWHERE:
            cuts = {mark: parts for mark, parts in cuts.items() if not used.isdisjoint(parts)}
        for sheet in changed:
            self._fill(sheet, [part for mark in before[sheet] for part in cuts.get(mark, [mark])])
        return (chain, outlay) if used else ([], NOWHERE)

    def trace(self, key: str, sheets: range, cost: Cost) -> tuple[Chain, float]:
        """The cheapest chain that spells `key` and starts on one of `sheets`, with its cost."""
        best: Chain = []
        least = NOWHERE
        for sheet in sheets:
            marks = self._spelling(key, 0, sheet)
            starts = [(cost(mark) + _REUSE * mark.taken, mark) for mark in marks]
            starts.sort(key=_first)
            for outlay, mark in starts[:_MOST_STARTS]:
                if outlay >= least:
                    break
                chain, length = self.follow(key, 0, mark, False)
                length += _CUT * (bool(chain) and mark.is_cut_before + chain[-1].is_cut_after)
                length += _RESPELLED * _has_other_stops(mark, self.text)
                if chain and outlay + length < least:
                    best, least = chain, outlay + length
            if least < PAGE / 2:
                break
        return best, least

    def longest(self, key: str, at: int, sheets: range, cost: Cost) -> Chain:
        """The chain that spells most of `key` from `at` on, where none spells all of it."""
        starts = [mark for sheet in sheets for mark in self._spelling(key, at, sheet)]
        starts.sort(key=cost)
        chains = [self.follow(key, at, mark, True)[0] for mark in starts[:_MOST_STARTS]]
        return max(chains, key=spelled_length, default=[])

    def follow(self, key: str, at: int, first: Mark, partly: bool) -> tuple[Chain, float]:
        """The chain from `first` to the end of `key`, and its length on the page.

        If `partly`, it goes only from each span to the one drawn next, as far as that spells `key`.
        """
        chain, ends, costs = [first], [_end_of(first, key, at)], [0.0]
        choices: list[Iterator[tuple[float, Mark]]] = []
        retreats = 0
        while ends[-1] < len(key):
            if len(choices) < len(chain):
                choices.append(self._steps(key, ends[-1], chain, partly))
            step = next(choices[-1], None)
            if step is not None:
                chain.append(step[1])
                ends.append(_end_of(step[1], key, ends[-1]))
                costs.append(step[0])
                continue
            retreats += 1
            if partly:
                break
            if len(chain) == 1 or retreats > _MOST_RETREATS:
                return [], 0.0
            del chain[-1], ends[-1], costs[-1], choices[-1]
        return chain, sum(costs)

    def _steps(self, key: str, at: int, chain: Chain, partly: bool) -> Iterator[tuple[float, Mark]]:
        last = chain[-1]
        due = last.following
        if due is not None and not due.taken and _end_of(due, key, at) > at:
            is_level = due.top < last.bottom - last.size / 2
            if last.free or (is_level and due.left >= last.left and due.bottom > last.top):
                yield 0.1, due
            elif not is_level and due.top < last.bottom + 2 * last.size:
                is_under = any(due.left < x.right and x.left < due.right for x in chain[-40:])
                yield 0.1 if is_under else abs(_step_cost(chain, due)), due
        if partly:
            return
        steps = [
            (self._over_rules(_step_cost(chain, mark), last, mark), mark)
            for sheet in self.near(last.sheet)
            for mark in self._spelling(key, at, sheet)
        ]
        if "|" in self.text:
            steps = [(cost if 0 <= cost < COLUMN_JUMP else _far(last, x), x) for cost, x in steps]
        steps.sort(key=_first)
        for cost, mark in steps:
            if cost >= 0 and mark not in chain:
                yield cost, mark

    def _over_rules(self, cost: float, last: Mark, mark: Mark) -> float:
        """A text seldom goes on across a rule."""
        if cost < 0 or mark.sheet != last.sheet or mark.middle <= last.middle:
            return cost
        rules = self.levels_between(last.middle, mark.middle)
        return cost + _RULE * any(start < last.left and mark.right < end for start, end in rules)

    def _spelling(self, key: str, at: int, sheet: int) -> list[Mark]:
        """The marks of a sheet that are still to be written, and stand at `key[at]`."""
        by_start = self._by_start[sheet]
        marks = by_start.get(key[at], [])
        if at + 1 < len(key):
            marks = marks + by_start.get(key[at : at + 2], [])
        return [
            mark
            for mark in marks
            if (not mark.taken or mark in self.reusable) and _end_of(mark, key, at) > at
        ]


def spelled_length(chain: Chain) -> int:
    return sum([len(mark.key) for mark in chain])


def _first(pair: tuple[float, Mark]) -> float:
    return pair[0]


def _end_of(mark: Mark, key: str, at: int) -> int:
    """Where `mark` ends if it stands at `key[at]`, or -1. A broken word may lose its hyphen."""
    if key.startswith(mark.key, at):
        return at + len(mark.key)
    if mark.key[-1] == "-" and key.startswith(mark.key[:-1], at) and _BROKEN_WORD.search(mark.key):
        return at + len(mark.key) - 1
    return -1


def _step_cost(chain: Chain, mark: Mark) -> float:
    """How far it is from the end of `chain` to `mark`, or -1 if no reader would go there."""
    last = chain[-1]
    if last.free or mark.free:
        return 0.0 if mark is last.following else _far(last, mark)
    is_level = mark.top < last.bottom and last.top < mark.bottom
    if is_level and mark.left >= last.left:
        return 10 + max(mark.left - last.right, 0.0) + abs(mark.middle - last.middle) / 4
    recent = [each for each in chain[-40:] if each.sheet == last.sheet]
    if mark.middle > last.middle + 0.1 * min(last.size, mark.size):
        aside = min([max(mark.left - each.right, each.left - mark.right, 0.0) for each in recent])
        return 3 * (max(mark.top - last.bottom, 0.0) + aside) + abs(mark.left - last.left) / 10 + 10
    if mark.left > max([each.right for each in recent if each.left <= last.left]) - last.size:
        return COLUMN_JUMP + mark.top % PAGE
    return -1.0


def _may_be_cut(mark: Mark, words: set[str], most: float) -> bool:
    """A long span is cut only for a text that stands nowhere else."""
    if most == NOWHERE:
        return any(word[:3] in mark.text for word in words)
    return bool(mark.span.spaces) and not words.isdisjoint(mark.text.split())


def _has_other_stops(mark: Mark, text: str) -> bool:
    """Whether a word such as `U.S.` is spelled otherwise in `text`, though its key is there."""
    return "." in mark.text[:-1] and " " not in mark.text and mark.text not in text


def _far(one: Mark, other: Mark) -> float:
    return 20 + abs(other.middle - one.middle)


def _words(mark: Mark) -> list[Mark]:
    """Where the places of a span's spaces are not known, its characters count as equally wide."""
    span, texts = mark.span, mark.text.split(" ")
    edges = [span.left, *span.spaces, span.right]
    if len(edges) != len(texts) + 1:
        edges = [span.left]
        for text in texts:
            edges.append(edges[-1] + (len(text) + 1) * (span.right - span.left) / len(mark.text))
    words = []
    for at, text in enumerate(texts):
        part = span._replace(text=f"{text} ", left=edges[at], right=edges[at + 1], spaces=())
        word = Mark(part, mark.sheet)
        word.free, word.in_margin = mark.free, mark.in_margin
        word.is_cut_before, word.is_cut_after = at > 0, at < len(texts) - 1
        words.append(word)
    words[-1].span = words[-1].span._replace(text=span.text[span.text.rfind(texts[-1]) :])
    return words
