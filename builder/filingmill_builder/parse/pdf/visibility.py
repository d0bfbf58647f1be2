"""Where a page's text layer and its looks differ: text that is unseen, or seen and out of reach."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import closing

import pypdfium2

from filingmill_builder.parse.pdf import native
from filingmill_builder.parse.pdf.drawing import Colour, Drawing, Text
from filingmill_builder.parse.pdf.glyphs import Glyphs
from filingmill_builder.parse.pdf.page import Rectangle
from filingmill_builder.parse.pdf.rendering import grey_rows, is_blank

_PAPER = (255, 255, 255)
_FAINTEST = 10
"""Colours that are no further apart than this, of 255, look the same."""
_MOST_TRIALS = 12
_MOST_COMPARISONS = 2_000_000
_FAR_AWAY = 1e5
_TRIAL_SCALE = 1.5
_TRIAL_SIDE = 2000
_LEAST_OUTLINES = 60
_SLIDE_SHARE = 0.15
_SLIDE_CAPTION = 6000.0
"""Square points of text: about a line and a half."""
_SCAN_SHARE = 0.4
_STAMP = 40
_FAX_HEADER = 200
_MARGIN = 0.12
_PICTURE_SHARE = 0.02
_CAPTION = re.compile(r"(?:^|\u2028)\W*(?:fig(?:ure|\.)|chart|graph|그림) ?\d", re.I)


class _ByHeight:
    """Texts that can be asked for by place."""

    def __init__(self, texts: list[Text]) -> None:
        self._texts = sorted(texts, key=_height)
        self._heights = [_height(text) for text in self._texts]
        self._budget = _MOST_COMPARISONS

    def inside(self, box: Rectangle) -> list[Text]:
        """The texts whose middle is in `box`. A page that asks too much gets no more answers."""
        left, top, right, bottom = box
        first, last = bisect_left(self._heights, bottom), bisect_right(self._heights, top)
        self._budget -= last - first
        level = self._texts[first:last] if self._budget > 0 else []
        return [text for text in level if 2 * left < text.box[0] + text.box[2] < 2 * right]


def take_out_unseen(page: pypdfium2.PdfPage, drawing: Drawing, frame: Rectangle) -> str:
    """Make PDFium pass over the text that a reader of the page cannot see, and return that text."""
    texts = [text for text in drawing.texts if text.box[1] > text.box[3] or not text.colour]
    painted = [text for text in texts if text.colour and not text.cut_off]
    inkless = [text for text in texts if not text.colour and not text.cut_off]
    unseen = [text for text in texts if text.cut_off]
    for layered, group in _suspects(painted, drawing):
        (unseen if layered else inkless).extend(_without_effect(page, group))
    if inkless:
        gone = {*inkless, *unseen}
        seen = [text for text in painted if text not in gone]
        kept = _texts_of_pictures(inkless, seen, drawing, frame)
        unseen += [text for text in inkless if text not in kept]
    if not unseen:
        return ""
    _switch(drawing.texts, False)
    _switch(unseen, True)
    with closing(page.get_textpage()) as layer:
        lines = [" ".join(line.split()) for line in layer.get_text_range().splitlines()]
    _switch(drawing.texts, True)
    _switch(unseen, False)
    for text in unseen:
        # PDFium drops text that repeats what lies under it, even if that is switched off.
        native.transform(text.handle, 1.0, 0.0, 0.0, 1.0, _FAR_AWAY, 0.0)
    return "\n".join(filter(None, lines))


def _switch(texts: list[Text], on: bool) -> None:
    for text in texts:
        native.set_active(text.handle, on)


def _suspects(texts: list[Text], drawing: Drawing) -> Iterator[tuple[bool, list[Text]]]:
    """Groups of text that has its background's colour, is painted over, or is in a layer.

    Text from two groups may lie at one place, so each group is tried apart.
    """
    backgrounds: dict[int, Colour | None] = {}
    covered: set[int] = set()
    placed = _ByHeight(texts if drawing.paints else [])
    for order, (box, colour) in enumerate(drawing.paints):
        for text in placed.inside(box):
            if order < text.paints:
                backgrounds[text.handle] = colour
            elif colour and box[0] <= text.box[0] + 1 and text.box[2] <= box[2] + 1:
                covered.add(text.handle)
    groups: dict[tuple[int, bool], list[Text]] = {}
    for text in texts:
        is_covered = text.handle in covered
        if text.layer or is_covered or _alike(text.colour, backgrounds.get(text.handle, _PAPER)):
            groups.setdefault((text.layer, is_covered), []).append(text)
    rest: list[Text] = []
    for number, ((layer, _), group) in enumerate(groups.items()):
        if number < _MOST_TRIALS:
            yield layer != 0, group
        else:
            rest += group
    if rest:
        yield True, rest


def _alike(one: Colour | None, other: Colour | None) -> bool:
    if one is None or other is None or abs(one[0] - other[0]) > _FAINTEST:
        return False
    return abs(one[1] - other[1]) <= _FAINTEST and abs(one[2] - other[2]) <= _FAINTEST


def _without_effect(page: pypdfium2.PdfPage, texts: list[Text]) -> list[Text]:
    """Those of `texts` whose place looks the same when they are not drawn."""
    lefts, tops, rights, bottoms = zip(*[text.box for text in texts], strict=True)
    area = left, top, right, bottom = min(lefts), max(tops) + 1, max(rights) + 1, min(bottoms)
    scale = min(_TRIAL_SCALE, _TRIAL_SIDE / max(right - left, top - bottom))
    drawn = grey_rows(page, area, scale)
    _switch(texts, False)
    undrawn = grey_rows(page, area, scale)
    _switch(texts, True)

    def shows(box: Rectangle) -> bool:
        columns = slice(int((box[0] - left) * scale), int((box[2] - left) * scale) + 1)
        rows = slice(int((top - box[1]) * scale), int((top - box[3]) * scale) + 1)
        return any(
            abs(level - other) > _FAINTEST
            for one, two in zip(drawn[rows], undrawn[rows], strict=True)
            if one[columns] != two[columns]
            for level, other in zip(one[columns], two[columns], strict=True)
        )

    return [text for text in texts if not shows(text.box)]


def _texts_of_pictures(
    inkless: list[Text], seen: list[Text], drawing: Drawing, frame: Rectangle
) -> set[Text]:
    """The unseen text that says what a picture shows: a scan's, a slide's, or that of outlines."""
    is_slide = sum(map(_area, drawing.pictures)) > _SLIDE_SHARE * _area(frame)
    if is_slide and _ink(seen) < _SLIDE_CAPTION:
        return set(inkless)
    unseen_by_place, seen_by_place = _ByHeight(inkless), _ByHeight(seen)
    kept: set[Text] = set()
    for picture in drawing.pictures:
        over = unseen_by_place.inside(picture)
        if over and _ink(over) > _ink(seen_by_place.inside(picture)):
            kept.update(over)
    for left, top, right, bottom in drawing.lettering:
        level = unseen_by_place.inside((frame[0], top, frame[2], bottom))
        kept.update(text for text in level if text.box[0] < right and left < text.box[2])
    return kept


def _ink(texts: list[Text]) -> float:
    return sum([_area(text.box) for text in texts])


def _height(text: Text) -> float:
    return (text.box[1] + text.box[3]) / 2


def _area(box: Rectangle) -> float:
    return abs((box[2] - box[0]) * (box[1] - box[3]))


def why_textless(
    page: pypdfium2.PdfPage, glyphs: Glyphs, drawing: Drawing, frame: Rectangle
) -> str:
    """How the page keeps its text out of reach, or nothing if it does not."""
    characters = len(glyphs.settings) - glyphs.settings.count(None)
    if glyphs.unreadable > max(0.2 * characters, 8 if glyphs.unreadable < characters else 0):
        return "has fonts that do not say what their characters are"
    if drawing.outlines > (max(_LEAST_OUTLINES, 0.15 * characters) if characters else 2):
        return "has text drawn as paths"
    if drawing.pictures and _is_scan(glyphs, drawing, frame, characters) and not is_blank(page):
        return "is a picture with no text layer"
    return ""


def count_pictures(drawing: Drawing, frame: Rectangle) -> int:
    """The pictures that are larger than a logo."""
    return sum(_area(picture) > _PICTURE_SHARE * _area(frame) for picture in drawing.pictures)


def _is_scan(glyphs: Glyphs, drawing: Drawing, frame: Rectangle, characters: int) -> bool:
    """Whether pictures fill the page, with no more text than a stamp and a fax header."""
    if not characters:
        return True
    share = sum(map(_area, drawing.pictures)) / _area(frame)
    if share < (_SCAN_SHARE if characters < _FAX_HEADER else 1 - 2 * _MARGIN):
        return False
    if share < 1 - 2 * _MARGIN and _CAPTION.search(glyphs.text):
        return False
    extents = frame[1] - frame[3], frame[2] - frame[0]
    heights = [s.baseline / extents[s.direction % 2] for s in glyphs.settings if s]
    return sum(_MARGIN < height < 1 - _MARGIN for height in heights) < _STAMP
