"""Which lines are one cell, by the order in which they were drawn.

Most writers finish a cell before they start the next. So where the pen goes down a line, and only
later comes back up for the text beside the first, the two lines are one cell. Writers that draw
whole lines, or whole columns, give no such sign, and their tables are read by their looks alone.
"""

from typing import Final

from filingmill_builder.geometry.lines import Line, Phrase

_MOST_GAP: Final = 1.0
_LEAST_COLUMN: Final = 4

_Placed = tuple[int, Phrase]
"""A phrase with the index of its line."""


def is_tied(above: Phrase, below: Phrase) -> bool:
    return below.boxes[0].tied and below.first == above.last + 1


def mark_ties(lines: list[Line]) -> None:
    """Set `tied` on the first box of each phrase that goes on with the one drawn before it."""
    placed = [(index, phrase) for index, line in enumerate(lines) for phrase in line.phrases]
    placed.sort(key=_order)
    stack: list[_Placed] = []
    for index, phrase in placed:
        phrase.boxes[0].tied = False
        if stack and not _is_next_line(stack[-1][1], phrase):
            _tie(stack, lines)
            stack = []
        stack.append((index, phrase))
    _tie(stack, lines)


def _order(item: _Placed) -> int:
    return item[1].first


def _is_next_line(above: Phrase, below: Phrase) -> bool:
    gap = (below.top - above.bottom) / below.size
    return (
        below.first == above.last + 1
        and -0.4 < gap < _MOST_GAP
        and below.left < above.right + below.size
        and above.left < below.right + below.size
    )


def _tie(stack: list[_Placed], lines: list[Line]) -> None:
    """Tie the lines of `stack` that stand beside text drawn before, or after, them all."""
    if len(stack) < 2:
        return
    first, last = stack[0][1].first, stack[-1][1].last
    beside = [_beside(index, phrase, lines) for index, phrase in stack]
    if _is_column(stack, beside):
        return
    later = earlier = -1
    for at, (_, phrase) in enumerate(stack):
        for other in beside[at]:
            if other.first > last and other.left > phrase.right and later < 0:
                later = at
            elif other.last < first and other.right < phrase.left:
                earlier = at
    for at in range(1, len(stack)):
        stack[at][1].boxes[0].tied = 0 <= later < at or at <= earlier


def _beside(index: int, phrase: Phrase, lines: list[Line]) -> list[Phrase]:
    reach = 0.25 * phrase.size
    return [
        other
        for line in lines[max(index - 1, 0) : index + 2]
        for other in line.phrases
        if other is not phrase
        and other.top < phrase.bottom - reach
        and other.bottom > phrase.top + reach
    ]


def _is_column(stack: list[_Placed], beside: list[list[Phrase]]) -> bool:
    """Whether a stack is the cells of several rows: figures, their labels, or a list in step."""
    if sum([phrase.figure for _, phrase in stack]) > 1:
        return True
    if len({other.bottom for others in beside for other in others if other.figure}) > 1 and (
        len({index for (index, p), others in zip(stack, beside, strict=True) if _labels(p, others)})
        > 1
    ):
        return True
    in_step = [
        not phrase.text[0].islower() and any(abs(p.bottom - phrase.bottom) < 0.5 for p in others)
        for (_, phrase), others in zip(stack, beside, strict=True)
    ]
    return len(stack) > _LEAST_COLUMN and all(in_step)


def _labels(phrase: Phrase, beside: list[Phrase]) -> bool:
    return any(other.figure and abs(other.bottom - phrase.bottom) < 1 for other in beside)
