"""Where a document's blocks and the audit's findings stand in the source that is shown.

The model counts its origins in a format's own units, such as lines or nodes. A browser cuts the
same text into other pieces, so places are carried over as counts of letters: here, any characters
but white space.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from filingmill_builder.model.audit import Finding
from filingmill_builder.model.blocks import Block, Records, Table, block_text
from filingmill_builder.model.sections import Page

_KEY = 24
_REACH = 20_000
_ROW_SLACK = 300
_MOST_MARKED = 1000
_LETTER = re.compile(r"\S")
_ROW = re.compile(r'row "(.+)"')
_TAG = re.compile(r"<[^<>]*>")
_WORD = re.compile(r"\w[\w.]{2,}\w")


class Fault(NamedTuple):
    """A finding of the audit, whose line starts `at` this place in the Markdown."""

    finding: Finding
    at: int


class Side(NamedTuple):
    """One converted document, which is `markdown[start:end]`."""

    markdown: str
    start: int
    end: int
    blocks: Sequence[Block]
    pages: list[Page]
    faults: list[Fault]


class Stretch(NamedTuple):
    """A part of a shown text. It may start at a stop, and may be marked with a `finding`."""

    text: str
    at: int | None
    finding: str


def stretches(side: Side, units: Sequence[str], shown: Sequence[str]) -> dict[int, list[Stretch]]:
    """Cut the `shown` texts at stops and findings. Those with neither are left out.

    `units` has the text at each origin. It is empty for a form, whose blocks have no origins.
    """
    letters = _Letters(shown)
    origins = _Origins(_Letters(units), letters)
    stops = dict(_stops(side, origins) if units else _stops_by_words(side, shown, letters))
    edges: dict[int, str] = {}
    for fault in side.faults[:_MOST_MARKED]:
        if found := _range_of(fault.finding, origins, side):
            edges[found[0]] = str(fault.finding)
            edges.setdefault(found[1], "")
    cuts = {*stops, *edges}
    for start, end in pairwise(sorted(edges)):
        if edges[start]:
            for inner in letters.starts[letters.text_at(start) + 1 : letters.text_at(end - 1) + 1]:
                edges.setdefault(inner, edges[start])
                cuts.add(inner)
    by_text: dict[int, list[int]] = defaultdict(list)
    for cut in sorted(cuts):
        if cut < len(letters.text):
            by_text[letters.text_at(cut)].append(cut)
    parts, finding = {}, ""
    for index, inside in by_text.items():
        text, first = shown[index], letters.starts[index]
        offsets = _offsets(text, [cut - first for cut in inside])
        parts[index] = [Stretch(text[: offsets[0]], None, "")]
        for cut, (start, end) in zip(inside, pairwise([*offsets, len(text)]), strict=True):
            finding = edges.get(cut, finding)
            words = text[start:end].rstrip() if finding else text[start:end]
            parts[index].append(Stretch(words, stops.get(cut), finding))
            if space := text[start + len(words) : end]:
                parts[index].append(Stretch(space, None, ""))
    return parts


def _offsets(text: str, letters: list[int]) -> list[int]:
    """Where in `text` these letters are, counted from 0."""
    if letters == [0]:
        return [len(text) - len(text.lstrip())]
    places = [letter.start() for letter in _LETTER.finditer(text)]
    return [places[letter] for letter in letters]


def _squeezed(text: str) -> str:
    return "".join(text.split())


class _Letters:
    """Texts joined without their white space, and the letter at which each starts."""

    def __init__(self, texts: Sequence[str]) -> None:
        squeezed = ["".join(text.split()) for text in texts]
        self.text = "".join(squeezed)
        self.starts = [0, *accumulate(map(len, squeezed))]

    def text_at(self, letter: int) -> int:
        return bisect_right(self.starts, letter) - 1


class _Origins:
    """Turns origins into letters of the shown source, which may have some text more or less."""

    def __init__(self, units: _Letters, shown: _Letters) -> None:
        self.shown = shown.text
        self._units = units
        self._drift = 0

    def letter(self, origin: int) -> int:
        own = self._units.starts[min(origin, len(self._units.starts) - 1)]
        key, due = self._units.text[own : own + _KEY], max(own + self._drift, 0)
        if not self.shown.startswith(key, due):
            after = self.shown.find(key, due, due + _REACH)
            before = self.shown.rfind(key, max(due - _REACH, 0), due + _KEY)
            near = [found for found in (after, before) if found >= 0]
            due = min(near, key=lambda found: abs(found - due), default=due)
            self._drift = due - own
        return due


def _stops(side: Side, origins: _Origins) -> Iterator[tuple[int, int]]:
    """Each block's first letter and its place. Blocks that share an origin are sought within it."""
    origin, letter, length = -1, 0, 0
    for block in side.blocks:
        if not block.origin_end:
            continue
        if block.origin != origin:
            origin, letter, length = block.origin, origins.letter(block.origin), 0
        else:
            key = _squeezed(block_text(block)[:200])[:_KEY]
            found = origins.shown.find(key, letter + 1, letter + min(length, 10 * _REACH) + _REACH)
            if found < 0 or not key:
                length += block.end - block.start
                continue
            letter = found
        length = block.end - block.start
        yield letter, block.start
        if isinstance(block, Table):
            yield from _row_stops(block, side.markdown, origins.shown, letter)


def _row_stops(table: Table, markdown: str, shown: str, letter: int) -> Iterator[tuple[int, int]]:
    """Rows have no origins, so each is sought where the row before it ends."""
    places = dict(enumerate(row_starts(table, markdown), table.header_rows))
    start = reach = letter
    for number, row in enumerate(table.rows):
        text = _squeezed("".join([cell.text for cell in row]))
        found = shown.find(text[:_KEY], start, reach + _ROW_SLACK) if text else -1
        if found >= 0:
            if number in places and found > letter:
                yield found, places[number]
            start, reach = found + min(len(text), _KEY), found
        reach += len(text)


def _stops_by_words(
    side: Side, lines: Sequence[str], letters: _Letters
) -> Iterator[tuple[int, int]]:
    """A form's blocks stand at the first of their words that the source has on just one line."""
    only_line: dict[str, int] = {}
    for number, line in enumerate(lines):
        for word in _WORD.findall(_TAG.sub(" ", line)):
            only_line[word] = number if only_line.get(word, number) == number else -1
    for block in side.blocks:
        places = [block.start, *row_starts(block, side.markdown)[1:]]
        for start, end in pairwise([*places, block.end]):
            words = _WORD.finditer(side.markdown, start, end)
            found = next((at for word in words if (at := only_line.get(word[0], -1)) >= 0), -1)
            if found >= 0:
                yield letters.starts[found], start


def row_starts(table: Block, markdown: str) -> list[int]:
    """Where each body row of a table starts in the Markdown: those are its last lines."""
    if not isinstance(table, Table | Records):
        return []
    count = len(table.rows) - (table.header_rows if isinstance(table, Table) else 0)
    starts, end = [], table.end
    for _ in range(count):
        end = max(markdown.rfind("\n", table.start, end), table.start - 1)
        starts.append(end + 1)
    return starts[::-1]


def _range_of(finding: Finding, origins: _Origins, side: Side) -> tuple[int, int] | None:
    """The letters of a finding's text or, failing that, of all its origins."""
    shown, key = origins.shown, _squeezed(finding.text)
    if finding.kind == "added" or not key:
        return None
    if finding.origin < 0:
        # In a form only the value itself tells, and only if it is the one such value.
        for before, after in (("", ""), (">", "<"), ('"', '"')):
            start = shown.find(before + key + after)
            if start >= 0 and shown.find(before + key + after, start + 1) < 0:
                return start + len(before), start + len(before) + len(key)
        return None
    # A finding in a table names only where the table starts.
    ends = [x.origin_end for x in side.blocks if x.origin <= finding.origin < x.origin_end]
    start = origins.letter(finding.origin)
    own_end, end = origins.letter(finding.origin_end), origins.letter(max([0, *ends]))
    end = max(own_end, end)
    if row := _ROW.search(finding.place):
        start = max(start, shown.find(_squeezed(row[1])[:_KEY], start, end))
    found = shown.find(key, start, end)
    if found >= 0:
        return found, found + len(key)
    start = max(start, shown.find(key[:_KEY], start, end))
    end = own_end if own_end > start else end
    return (start, end) if start < end else None
