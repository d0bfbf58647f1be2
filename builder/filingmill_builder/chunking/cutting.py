"""Cutting a document into pieces of bounded size, each of which can be read alone."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from filingmill_builder.chunking.passages import Passage
from filingmill_builder.chunking.units import Size, Unit, Units, overhead


@dataclass(frozen=True, slots=True)
class Piece:
    """`markdown[start:end]` as `text`, with whatever it needs from the block that it was cut from.

    The last `closing` characters of `text` were added, and so was all that precedes the source's.
    """

    text: str
    size: int
    start: int
    end: int
    closing: int

    def place(self, position: int) -> int:
        """Where a block's edge at `position` of the whole Markdown falls in `text`."""
        if position <= self.start:
            return 0
        if position >= self.end:
            return len(self.text)
        return len(self.text) - self.closing - (self.end - position)


def cut(
    markdown: str,
    passages: Iterable[Passage],
    limit: int,
    size: Size,
    breaks: Sequence[int] = (),
) -> Iterator[Piece]:
    """Cut the `passages` into consecutive pieces whose `size` is at most `limit`.

    A block that fits in a piece is not cut. A table is cut between rows, and goes on under its
    caption and header; a fence is closed and reopened. A piece starts with each unit that holds
    one of the ordered `breaks`. Only a piece with a single row is ever over the limit.
    """
    held: list[Unit] = []
    used = 0
    waiting = list(reversed(breaks))
    for unit in Units(markdown, limit, size).of(passages):
        while waiting and waiting[-1] < unit.end:
            waiting.pop()
            while held:
                yield _take(markdown, held, len(held), limit, size)
        if not held:
            used = overhead(unit, size)
        while held and used + unit.size > limit:
            count = _without_leaders(held)
            is_heading = not count and held[-1].frame is not unit.frame
            if is_heading and _piece(markdown, unit, unit, size, brief=True).size > limit:
                break  # A row that fits nowhere may as well keep its heading.
            yield _take(markdown, held, count or len(held), limit, size)
            used = overhead(held[0] if held else unit, size) + sum(kept.size for kept in held)
        held.append(unit)
        used += unit.size
    while held:
        yield _take(markdown, held, len(held), limit, size)


def _without_leaders(units: list[Unit]) -> int:
    count = len(units)
    while count and units[count - 1].leads:
        count -= 1
    return count


def _take(markdown: str, held: list[Unit], count: int, limit: int, size: Size) -> Piece:
    """Make a piece of the first `count` units, or of fewer where sizes did not add up."""
    piece = _piece(markdown, held[0], held[count - 1], size, brief=False)
    while piece.size > limit and count > 1:
        fewer, last = _without_leaders(held[: count - 1]), held[count - 1]
        if not fewer and _piece(markdown, last, last, size, brief=True).size > limit:
            break
        count = fewer or count - 1
        piece = _piece(markdown, held[0], held[count - 1], size, brief=False)
    if piece.size > limit:
        shorter = _piece(markdown, held[0], held[count - 1], size, brief=True)
        piece = shorter if shorter.size <= limit else piece
    del held[:count]
    return piece


def _piece(markdown: str, first: Unit, last: Unit, size: Size, brief: bool) -> Piece:
    opening, replaced = first.frame.opening(first.start, brief)
    closing = last.frame.closing(last.end)
    text = opening + markdown[first.start + len(replaced) : last.end] + closing
    return Piece(text, size(text), first.start, last.end, len(closing))
