"""Characters to spans: stretches of one style that no gap or rule interrupts."""

import re
from bisect import bisect_left, bisect_right

from filingmill_builder.base.strokes import Stroke
from filingmill_builder.base.symbol_fonts import FRACTION_BAR
from filingmill_builder.model.blocks import STRUCK, UNDERLINE
from filingmill_builder.parse import hancom
from filingmill_builder.parse.pdf.glyphs import LIGATURES, Glyphs, Setting
from filingmill_builder.parse.pdf.page import UNREADABLE, Span

# In ems.
_ASCENT, _DESCENT = 0.8, 0.2
_TOUCHING = 0.06
_KERNED_GAP = 0.12
_GAP = 0.3
_SPACE = 0.33
_WIDE_SPACE = 0.6
_LEAST_SIZE = 2.0
_LONGEST_HEADER = 70
_SPACES = re.compile(r"\s+")
_SPELLED_OUT = {ord(glyph): letters for letters, glyph in LIGATURES.items()}
_PRIVATE = re.compile("[\U000f0000-\U0010ffff]")


class _Rules:
    """A layer's rules, as they bear on a line of text."""

    def __init__(self, levels: list[Stroke], uprights: list[Stroke]) -> None:
        self._levels = levels
        self._uprights = uprights
        self._heights = [at for at, _, _ in levels]
        self._walls: dict[int, list[float]] = {}

    def walls(self, y: float) -> list[float]:
        """Where upright rules cross this height."""
        key = round(y)
        if key not in self._walls:
            self._walls[key] = [at for at, start, end in self._uprights if start < key < end]
        return self._walls[key]

    def near(self, baseline: float, size: float) -> list[Stroke]:
        """The level rules that could underline text, or strike it."""
        first = bisect_left(self._heights, baseline - 0.5 * size)
        return self._levels[first : bisect_right(self._heights, baseline + 0.3 * size)]


def find_spans(
    glyphs: Glyphs, direction: int, levels: list[Stroke], uprights: list[Stroke]
) -> list[Span]:
    """The spans of the text that runs in `direction`. A span keeps the space after it."""
    rules = _Rules(levels, uprights)
    text, boxes = glyphs.text, glyphs.boxes
    stretches: list[tuple[int, int, Setting]] = []
    start = last = -1
    current: Setting | None = None
    edge = begin = wall = 0.0
    size, tight = _LEAST_SIZE, False
    for index, setting in enumerate(glyphs.settings):
        if setting is None or setting.direction != direction:
            continue
        left, _, right, _ = boxes[index]
        gap = (left - edge) / size
        adjacent = index == last + 1
        # PDFium drops a space that is drawn alone, and misses its gap if kerning has narrowed it.
        kerned = adjacent and gap > _KERNED_GAP and tight and _kerns(text[last : index + 1])
        tight = not adjacent or gap < _TOUCHING
        if (
            (setting is current or (current is not None and _alike(setting, current)))
            and left >= begin - 0.3 * size
            and gap < (_GAP if adjacent else _space_limit(text[last], text[index]))
            and not kerned
            and (left + right < 2 * wall or (adjacent and gap < _TOUCHING))
            and (adjacent or not text[last + 1 : index].strip(" "))
        ):
            current, last, begin, edge = setting, index, left, right
            continue
        if current is not None:
            stretches.append((start, last + 1, current))
        current, start, last, begin, edge = setting, index, index, left, right
        size = max(setting.size, _LEAST_SIZE)
        walls = rules.walls(setting.baseline - 0.3 * size)
        ahead = bisect_right(walls, (left + right) / 2)
        wall = walls[ahead] if ahead < len(walls) else 1e9
    if current is not None:
        stretches.append((start, last + 1, current))
    spans = _decorated(glyphs, stretches, rules)
    return _with_fractions_inline(spans) if FRACTION_BAR in text else spans


def _with_fractions_inline(spans: list[Span]) -> list[Span]:
    """An equation's `a` over a bar over `b` becomes `(a)/(b)`, between brackets of its own size."""
    for bar in [span for span in spans if span.text.strip() == FRACTION_BAR]:
        axis = bar.bottom - bar.size
        near = [x for x in spans if x is not bar and x.top - bar.size < axis < x.bottom + bar.size]
        inside = [x for x in near if bar.left - 1 < x.left and x.right < bar.right + 1]
        inside.sort(key=lambda span: span.left)
        over = "".join([x.text for x in inside if x.top + x.bottom < 2 * axis]).strip()
        under = "".join([x.text for x in inside if x.top + x.bottom >= 2 * axis]).strip()
        if over and under:
            top, bottom = axis - bar.size / 2, axis + bar.size / 2
            whole = bar._replace(text=f"({over})/({under})", spaces=())
            spans = [
                (whole if x is bar else x)._replace(top=top, bottom=bottom, size=bar.size)
                if x is bar or (x.text.strip() in "()[]" and x in near)
                else x
                for x in spans
                if x not in inside
            ]
    return spans


def _space_limit(before: str, after: str) -> float:
    """The widest gap that is only a space. Any gap after an amount may be a cell's edge."""
    if before in "0123456789)%" and after in "0123456789($)":
        return 0.0
    return _SPACE if before.isascii() and after.isascii() else _WIDE_SPACE


def _kerns(pair: str) -> bool:
    return pair.isascii() and (pair[1] in "ATVWY" or (pair[0] in "ATVWY" and pair[1].isalpha()))


def _alike(one: Setting, other: Setting) -> bool:
    return (
        one.style == other.style
        and one.tag == other.tag
        and abs(one.size - other.size) < 0.3
        and abs(one.baseline - other.baseline) < 0.6
    )


def tidy(text: str) -> str:
    """Glyphs as text: with single spaces, and with ligatures spelled out."""
    text = " ".join(text.split())
    if not text.isprintable():
        # PDFium gives a character beyond the first 65,536 as two surrogates.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        text = _PRIVATE.sub(UNREADABLE, hancom.standard(text))
    return text if text.isascii() else text.translate(_SPELLED_OUT)


def _span(glyphs: Glyphs, start: int, end: int, setting: Setting, extra: int) -> Span:
    words = tidy(glyphs.text[start:end])
    if glyphs.text[end : end + 1] == " ":
        words += " "
    size = max(setting.size, _LEAST_SIZE)
    left, right = glyphs.boxes[start][0], glyphs.boxes[end - 1][2]
    top, bottom = setting.baseline - _ASCENT * size, setting.baseline + _DESCENT * size
    spaces: tuple[float, ...] = ()
    if end - start < _LONGEST_HEADER and " " in words[:-1]:
        spaces = tuple(
            (glyphs.boxes[gap.start() - 1][2] + glyphs.boxes[gap.end()][0]) / 2
            for gap in _SPACES.finditer(glyphs.text, start, end)
        )
    style = setting.style | extra
    return Span(words, style, left, top, max(left, right), bottom, size, setting.tag, spaces)


def _decorated(
    glyphs: Glyphs, stretches: list[tuple[int, int, Setting]], rules: _Rules
) -> list[Span]:
    """Spans, cut again where a rule that starts and ends with the text underlines or strikes it."""
    spans = []
    boxes = glyphs.boxes
    extents = _extents(glyphs, stretches)
    for start, end, setting in stretches:
        left, right = boxes[start][0], boxes[end - 1][2]
        marks = [
            (first, last, UNDERLINE if at > setting.baseline - 0.12 * setting.size else STRUCK)
            for at, first, last in rules.near(setting.baseline, setting.size)
            if first < right
            and last > left
            and _follows_text(first, last, extents[round(setting.baseline)], setting.size)
        ]
        # The line under an amount is a table's, and no style.
        if not any(mark == STRUCK or _has_letters(glyphs.text[start:end]) for _, _, mark in marks):
            spans.append(_span(glyphs, start, end, setting, 0))
            continue
        inked = [index for index in range(start, end) if glyphs.settings[index]]
        styles = [_mark_at((boxes[index][0] + boxes[index][2]) / 2, marks) for index in inked]
        first = 0
        for stop in range(1, len(inked) + 1):
            if stop == len(inked) or styles[stop] != styles[first]:
                spans.append(
                    _span(glyphs, inked[first], inked[stop - 1] + 1, setting, styles[first])
                )
                first = stop
    return spans


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def _extents(
    glyphs: Glyphs, stretches: list[tuple[int, int, Setting]]
) -> dict[int, list[tuple[float, float]]]:
    """For each baseline, the stretches of it that text covers with no wide gap."""
    pieces: dict[int, list[tuple[float, float, float]]] = {}
    for start, end, setting in stretches:
        piece = glyphs.boxes[start][0], glyphs.boxes[end - 1][2], setting.size
        pieces.setdefault(round(setting.baseline), []).append(piece)
    extents: dict[int, list[tuple[float, float]]] = {}
    for baseline, line in pieces.items():
        covered = extents[baseline] = []
        for left, right, size in sorted(line):
            if covered and left - covered[-1][1] < 1.2 * size:
                left = covered.pop()[0]
            covered.append((left, right))
    return extents


def _follows_text(first: float, last: float, text: list[tuple[float, float]], size: float) -> bool:
    """Whether a rule lies within a stretch of text. A cell's border reaches past it."""
    return any(left - 0.15 * size < first and last < right + 0.6 * size for left, right in text)


def _mark_at(x: float, marks: list[tuple[float, float, int]]) -> int:
    style = 0
    for first, last, mark in marks:
        if first < x < last:
            style |= mark
    return style
