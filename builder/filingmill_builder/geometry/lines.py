"""Boxes to lines, and lines to phrases: the stretches of text between wide gaps."""

from itertools import pairwise
from typing import Final

from filingmill_builder.geometry.shapes import Box
from filingmill_builder.geometry.wording import (
    are_digit_groups,
    closes_figure,
    is_caption,
    is_figure,
    is_wide,
    opens_figure,
)
from filingmill_builder.model.blocks import LOWERED, RAISED, Run, text_of

# In ems.
_SPACE: Final = 0.12
_WIDE_GAP: Final = 0.7
_CELL_GAP: Final = 0.35
"""Enough to part boxes that were not drawn one after the other."""
_FIGURE_GAP: Final = 0.15
_MOST_PAIRS: Final = 2000


class Phrase:
    """Boxes that read as one stretch of a line. `spaced` says that a space follows it.

    `first` and `last` are the least and the greatest `order` of its boxes.
    """

    __slots__ = (
        "bottom",
        "boxes",
        "figure",
        "first",
        "last",
        "left",
        "right",
        "runs",
        "size",
        "spaced",
        "text",
        "top",
    )

    def __init__(self, boxes: list[Box]) -> None:
        main = boxes[0]
        self.boxes = boxes
        self.left = main.left
        self.right = main.right
        self.first = self.last = main.order
        for box in boxes[1:]:
            if box.size > 1.15 * main.size:
                main = box
            self.right = max(self.right, box.right)
            self.first = min(self.first, box.order)
            self.last = max(self.last, box.order)
        self.top = main.top
        self.bottom = main.bottom
        self.size = main.size
        self.spaced = boxes[-1].runs[-1].text.endswith(" ")
        self.runs = _runs(boxes, main)
        self.text = text_of(self.runs)
        self.figure = len(self.text) < 40 and is_figure(
            "".join([run.text for run in self.runs if not run.style & RAISED]).strip()
        )


class Line:
    """Phrases at one height, from left to right."""

    __slots__ = ("bottom", "in_chart", "left", "phrases", "right", "size", "top")

    def __init__(self, phrases: list[Phrase]) -> None:
        main = phrases[0]
        for phrase in phrases:
            if len(phrase.text) > len(main.text):
                main = phrase
        self.phrases = phrases
        self.in_chart = 2 * sum([phrase.boxes[0].in_chart for phrase in phrases]) >= len(phrases)
        self.left = phrases[0].left
        self.right = phrases[-1].right
        self.top = main.top
        self.bottom = main.bottom
        self.size = main.size

    def whole(self) -> Phrase:
        return join_phrases(self.phrases)


def boxes_of(lines: list[Line]) -> list[Box]:
    return [box for line in lines for phrase in line.phrases for box in phrase.boxes]


def join_phrases(phrases: list[Phrase]) -> Phrase:
    if len(phrases) == 1:
        return phrases[0]
    return Phrase([box for phrase in phrases for box in phrase.boxes])


def add_run(runs: list[Run], run: Run) -> None:
    """Append `run` without changing any run that `runs` may share with a box."""
    if runs and runs[-1].style == run.style and runs[-1].link == run.link:
        runs[-1] = Run(runs[-1].text + run.text, run.style, run.link)
    else:
        runs.append(run)


def add_space(runs: list[Run], following: Run) -> None:
    """Append a space that has only the styles which the text on both its sides has."""
    last = runs[-1]
    link = last.link if last.link == following.link else ""
    add_run(runs, Run(" ", last.style & following.style, link))


def find_lines(boxes: list[Box]) -> list[Line]:
    return [Line(_phrases(level)) for level in _levels(boxes)]


def _levels(boxes: list[Box]) -> list[list[Box]]:
    """Boxes grouped by height. The largest box sets each level, so small marks join their line."""
    levels: list[list[Box]] = []
    top = bottom = 0.0
    for box in sorted(boxes, key=_middle):
        height = box.bottom - box.top
        shared = min(bottom, box.bottom) - max(top, box.top)
        alike = 0.85 * height < bottom - top < 1.18 * height
        if levels and shared > (0.62 if alike else 0.45) * min(height, bottom - top):
            levels[-1].append(box)
            if 1.15 * (bottom - top) < height < 2.2 * (bottom - top):
                top, bottom = box.top, box.bottom
        else:
            levels.append([box])
            top, bottom = box.top, box.bottom
    for upper, lower in pairwise(levels):
        _hand_down_marks(upper, lower)
    return [level for level in levels if level]


def _hand_down_marks(upper: list[Box], lower: list[Box]) -> None:
    """A raised mark or bracket belongs to what it touches, though another cell is at its height."""
    if not upper or lower[0].top >= upper[-1].bottom or len(upper) * len(lower) > _MOST_PAIRS:
        return
    if _interlock(upper, lower):
        lower += upper
        upper.clear()
    for mark in list(upper):
        if any(
            (mark.size < 0.8 * box.size or closes_figure(mark.text))
            and -1 < mark.left - box.right < 0.5 * box.size
            and mark.bottom > box.top + 0.2 * box.size
            for box in lower
        ):
            upper.remove(mark)
            lower.append(mark)


def _interlock(upper: list[Box], lower: list[Box]) -> bool:
    """Whether two levels are one row, in which currency signs have slipped off their figures."""
    boxes = sorted(upper + lower, key=_left)
    return all(before.right <= box.left + 1 for before, box in pairwise(boxes)) and any(
        opens_figure(sign.text)
        and is_figure(box.text)
        and (sign in upper) != (box in upper)
        and abs(sign.bottom - box.bottom) < 0.7 * box.size
        for sign, box in pairwise(boxes)
    )


def _middle(box: Box) -> float:
    return box.top + box.bottom


def _left(box: Box) -> float:
    return box.left


def _phrases(level: list[Box]) -> list[Phrase]:
    level.sort(key=_left)
    groups = [[level[0]]]
    for index in range(1, len(level)):
        before, box = level[index - 1], level[index]
        if before.right > box.left + before.size and box.left > before.left + before.size:
            before.right = box.left - before.size  # An estimated width, and too great.
        if _parted(before, box) or _stands_before_figure(level, index):
            groups.append([box])
        else:
            groups[-1].append(box)
    if len(groups) > 1 and (_is_justified(groups) or _is_spaced_caption(groups)):
        return [Phrase(level)]
    return [Phrase(group) for group in groups]


def _is_spaced_caption(groups: list[list[Box]]) -> bool:
    """Whether a line is `Table 6:` and a title, and no entry in a list of tables or exhibits."""
    first, last = groups[0][0], groups[-1][-1]
    return (
        is_caption(first.text)
        and not first.text.lower().startswith(("exhibit", "schedule"))
        and not is_figure(last.text)
        and all(b[0].left - a[-1].right < 4 * first.size for a, b in pairwise(groups))
    )


def _parted(before: Box, box: Box) -> bool:
    gap = (box.left - before.right) / max(before.size, box.size)
    if gap <= 0:
        return False
    first, second = before.text, box.text
    after_figure = is_figure(first) or closes_figure(first)
    if after_figure and opens_figure(second):
        return True
    if gap < _CELL_GAP and box.order - before.order in (0, 1) and are_digit_groups(first, second):
        return False
    if gap < _FIGURE_GAP or (closes_figure(second) and gap < 2):
        return False
    if opens_figure(first) and (is_figure(second) or opens_figure(second)):
        return False
    if _is_syllable(first) and _is_syllable(second):
        return gap > 4  # A label spread out to fill its cell.
    if gap > _WIDE_GAP or (abs(box.order - before.order) > 1 and gap > _CELL_GAP):
        return True
    alike = 0.85 * before.size < box.size < 1.18 * before.size
    return alike and after_figure and is_figure(second) and second.strip("-–") != ""


def _stands_before_figure(level: list[Box], index: int) -> bool:
    """Whether a box is a currency sign at the left of its cell, however close the label comes."""
    box = level[index]
    return (
        index + 1 < len(level)
        and level[index + 1].left - box.right > 0.5 * box.size
        and box.left > level[index - 1].right + 0.1 * box.size
        and opens_figure(box.text)
    )


def _is_justified(groups: list[list[Box]]) -> bool:
    """Whether the gaps are the equal, stretched spaces of a sentence."""
    if len(groups) < 4:
        return False
    gaps = sorted([after[0].left - before[-1].right for before, after in pairwise(groups)])
    middle = gaps[len(gaps) // 2]
    words = sum([group[0].runs[0].text[:1].islower() for group in groups[1:]])
    return middle < 3 * groups[0][0].size and gaps[-1] < 1.25 * middle and 3 * words >= len(gaps)


def _runs(boxes: list[Box], main: Box) -> list[Run]:
    runs: list[Run] = []
    before = boxes[0]
    if len(boxes) == 1:
        runs += before.runs
        _strip_end(runs)
        return runs
    spread = all(_is_syllable(box.text) for box in boxes)
    for box in boxes:
        script = _script(box, main)
        if runs and (spread or _is_one_amount(before, box)):
            _strip_end(runs)
        elif runs and not runs[-1].text.endswith(" ") and _space_between(before, box):
            add_space(runs, box.runs[0])
        for run in box.runs:
            add_run(runs, Run(run.text, run.style | script, run.link) if script else run)
        before = box
    _strip_end(runs)
    return runs


def _is_syllable(text: str) -> bool:
    return len(text) == 1 and is_wide(text)


def _strip_end(runs: list[Run]) -> None:
    last = runs[-1]
    if last.text.endswith(" "):
        runs[-1] = Run(last.text.rstrip(" "), last.style, last.link)


def _space_between(before: Box, box: Box) -> bool:
    return box.left - before.right > _SPACE * min(before.size, box.size)


def _is_one_amount(before: Box, box: Box) -> bool:
    first, second = before.text, box.text
    return (opens_figure(first) and not first.isalpha() and is_figure(second)) or (
        closes_figure(second) and is_figure(first)
    )


def _script(box: Box, main: Box) -> int:
    if box.size > 0.88 * main.size:
        return 0
    # Boxes on one baseline differ at the bottom by their descents, a fifth of their sizes.
    rise = (main.bottom - 0.2 * main.size) - (box.bottom - 0.2 * box.size)
    if rise > (0.1 if box.size < 0.75 * main.size else 0.2) * main.size:
        return RAISED
    return LOWERED if rise < -0.1 * main.size else 0
