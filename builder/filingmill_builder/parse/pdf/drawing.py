"""What a page draws: rules, shading, curves, pictures, and where each piece of text stands."""

from ctypes import addressof, c_float, c_int, c_ulong, create_string_buffer
from typing import NamedTuple

import pypdfium2.raw as pdfium

from filingmill_builder.parse.pdf import native
from filingmill_builder.parse.pdf.native import Matrix
from filingmill_builder.parse.pdf.page import Rectangle

THIN = 3.2
"""No rule is thicker than this."""

_STRAIGHT = 0.6
_DOT = 6.0
_WHITE = 250
_PALE = 150
_LETTER_SEGMENTS = 25
_LETTER_HEIGHT = 30.0
_MOST_SEGMENTS = 20_000
_LEAST_TEXT_HEIGHT = 0.9
_UNPAINTED = (pdfium.FPDF_TEXTRENDERMODE_INVISIBLE, pdfium.FPDF_TEXTRENDERMODE_CLIP)
_RECTANGLE = (pdfium.FPDF_SEGMENT_MOVETO, *[pdfium.FPDF_SEGMENT_LINETO] * 4)
_LAYER_MARK = "OC\0".encode("utf-16-le")

type Point = tuple[float, float]
type Colour = tuple[int, int, int]


class Text(NamedTuple):
    """One of PDFium's text objects, drawn after the first `paints` of the page's paints.

    It has no `colour` if it is unpainted, clear or too small to see. It is `cut_off` if it lies
    outside the page or its clipping path. `layer` is 0 unless it may be in a layer.
    """

    handle: int
    box: Rectangle
    paints: int
    colour: Colour | None
    cut_off: bool
    layer: int


class Drawing:
    """Rectangles are left, top, right and bottom in page space, where y grows upward.

    `lines` are thin and `shades` are not. `outlines` estimates the letters drawn as paths, which
    lie in `lettering`. `paints` are the areas that can back or cover text, in the order drawn, each
    with its colour if it has just one.
    """

    def __init__(self, page: int, count: int, frame: Rectangle, has_layers: bool) -> None:
        self.lines: list[Rectangle] = []
        self.curves: list[Rectangle] = []
        self.pictures: list[Rectangle] = []
        self.lettering: list[Rectangle] = []
        self.outlines = 0
        self.texts: list[Text] = []
        self.paints: list[tuple[Rectangle, Colour | None]] = []
        self._has_layers = has_layers
        self._floats = (c_float * 7)()
        self._ints = (c_int * 4)()
        self._float_places = [addressof(self._floats) + 4 * index for index in range(4)]
        self._int_places = [addressof(self._ints) + 4 * index for index in range(4)]
        self._fills: list[tuple[Rectangle, Colour]] = []
        self._clips: dict[int, Rectangle] = {}
        objects = [native.page_object(page, index) for index in range(count)]
        self._add(objects, native.IDENTITY, frame, 0)
        lines, self.shades = _rules_and_shades(self._fills)
        self.lines += lines

    def _add(self, objects: list[int], outer: Matrix, window: Rectangle, layer: int) -> None:
        for item in objects:
            kind = native.object_type(item)
            if kind == pdfium.FPDF_PAGEOBJ_TEXT:
                self._add_text(item, outer, window, layer)
            elif kind == pdfium.FPDF_PAGEOBJ_PATH:
                self._add_path(item, outer)
            elif kind == pdfium.FPDF_PAGEOBJ_FORM:
                inner = [native.form_object(item, i) for i in range(native.form_count(item))]
                clipped = self._clipped(item, outer, window)
                # PDFium does not say whether a form belongs to a layer.
                self._add(inner, self._matrix(item, outer), clipped, item * self._has_layers)
            else:
                self.paints.append((self._bounds(item, outer), None))
                if kind == pdfium.FPDF_PAGEOBJ_IMAGE:
                    self.pictures.append(self.paints[-1][0])

    def _matrix(self, item: int, outer: Matrix) -> Matrix:
        native.object_matrix(item, self._float_places[0])
        a, b, c, d, e, f = self._floats[:6]
        return native.then((a, b, c, d, e, f), outer)

    def _bounds(self, item: int, outer: Matrix) -> Rectangle:
        native.object_bounds(item, *self._float_places)
        left, bottom, right, top = self._floats[:4]
        if outer is native.IDENTITY:
            return left, top, right, bottom
        return _around([_moved(x, y, outer) for x in (left, right) for y in (top, bottom)])

    def _colour(self, colour_of: native.Function, item: int) -> Colour | None:
        """An object's colour, unless it is clear."""
        if not colour_of(item, *self._int_places):
            return 0, 0, 0
        red, green, blue, alpha = self._ints[:]
        return (red, green, blue) if alpha else None

    def _add_text(self, item: int, outer: Matrix, window: Rectangle, layer: int) -> None:
        box = left, top, right, bottom = self._bounds(item, outer)
        mode = native.text_mode(item)
        colour = None
        if mode not in _UNPAINTED:
            colour = self._colour(native.stroke_colour if mode % 4 else native.fill_colour, item)
            if mode % 4 == pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE:
                colour = self._colour(native.fill_colour, item) or colour
        if top - bottom < _LEAST_TEXT_HEIGHT and self._size(item, outer) < _LEAST_TEXT_HEIGHT:
            colour = None
        window = self._clipped(item, outer, window)
        inside = (
            window[0] <= left and top <= window[1] and right <= window[2] and window[3] <= bottom
        )
        cut_off = not inside and self._is_cut_off(item, outer, box, window)
        if self._has_layers:
            layer = _layer_of(item) or layer
        self.texts.append(Text(item, box, len(self.paints), colour, cut_off, layer))

    def _size(self, text: int, outer: Matrix) -> float:
        _, _, c, d, _, _ = self._matrix(text, outer)
        native.text_size(text, self._float_places[0])
        return abs(complex(c, d) * float(self._floats[0]))

    def _is_cut_off(self, text: int, outer: Matrix, box: Rectangle, window: Rectangle) -> bool:
        """A line that a page's edge cuts is drawn on both pages. It belongs where its middle is."""
        left, top, right, bottom = window
        if box[2] < left or box[0] > right or box[1] < bottom or box[3] > top:
            return True
        _, b, _, d, _, y = self._matrix(text, outer)
        size = self._size(text, outer)
        # A font of drawn glyphs may have any scale, and then its size says nothing.
        is_level = b == 0 and d > 0 and size > 0.6 * (box[1] - box[3])
        return is_level and not bottom <= y + 0.3 * size < top

    def _clipped(self, item: int, outer: Matrix, window: Rectangle) -> Rectangle:
        """What is left of `window` inside the boxes around an object's clipping paths."""
        clip = native.object_clip(item)
        for path in range(native.clip_count(clip)):
            # Objects share their paths, so the first point's address stands for the whole.
            first = native.clip_segment(clip, path, 0)
            if first and first not in self._clips:
                indexes = range(native.clip_segment_count(clip, path))
                points = [self._point(native.clip_segment(clip, path, i), outer) for i in indexes]
                self._clips[first] = _around(points)
            left, top, right, bottom = self._clips.get(first, window)
            window = (
                max(left, window[0]),
                min(top, window[1]),
                min(right, window[2]),
                max(bottom, window[3]),
            )
        return window

    def _point(self, segment: int, matrix: Matrix) -> Point:
        native.segment_point(segment, *self._float_places[:2])
        return _moved(self._floats[0], self._floats[1], matrix)

    def _add_path(self, path: int, outer: Matrix) -> None:
        bounds = left, top, right, bottom = self._bounds(path, outer)
        width, height = right - left, top - bottom
        count = native.path_count(path)
        if count == 2 and width < _DOT and height < _DOT:  # Dotted borders are thousands of these.
            self.lines.append(bounds)
            return
        native.path_mode(path, *self._int_places[:2])
        filled, stroked = self._ints[0] != 0, self._ints[1] != 0
        stroked = stroked and _is_ink(self._colour(native.stroke_colour, path))
        fill = self._colour(native.fill_colour, path) if filled else None
        if fill and min(width, height) >= THIN:
            self.paints.append((bounds, fill))
        if stroked:
            fill = None
        elif fill and count > 8 and THIN < height < _LETTER_HEIGHT and not _is_rectangles(path):
            self.outlines += max(1, min(count // _LETTER_SEGMENTS, round(2 * width / height)))
            self.lettering.append(bounds)
            return
        elif not _is_ink(fill):
            return
        if fill is not None and count <= 6:
            self._fills.append((bounds, fill))
        elif min(width, height) < THIN and count <= 6:
            self.lines.append(bounds)
        elif count < _MOST_SEGMENTS:
            self._add_segments(path, bounds, self._matrix(path, outer), fill)
        elif not stroked:
            self.outlines += count // _LETTER_SEGMENTS
            self.lettering.append(bounds)

    def _add_segments(
        self, path: int, bounds: Rectangle, matrix: Matrix, fill: Colour | None
    ) -> None:
        figures: list[list[Point]] = []
        curves = 0
        count = native.path_count(path)
        for index in range(count):
            segment = native.path_segment(path, index)
            kind = native.segment_type(segment)
            if kind != pdfium.FPDF_SEGMENT_LINETO or not figures:
                figures.append([])
            curves += kind == pdfium.FPDF_SEGMENT_BEZIERTO
            figures[-1].append(self._point(segment, matrix))
            if native.segment_closes(segment):
                figures[-1].append(figures[-1][0])
        if fill and curves > 10 * _LETTER_SEGMENTS:
            self.outlines += count // _LETTER_SEGMENTS
            self.lettering.append(bounds)
        elif fill is None or _is_hollow(figures):
            straight = [line for points in figures for line in _straight_lines(points)]
            self.lines += straight
            if (
                max(2 * len(straight), 2)
                < sum([len(points) - 1 for points in figures]) + curves // 3
            ):
                self.curves.append(bounds)
        elif curves or 2 * sum(map(len, map(_straight_lines, figures))) < count - len(figures):
            self.curves.append(bounds)
        else:
            self._fills += [(_around(points), fill) for points in figures]


def _is_ink(colour: Colour | None) -> bool:
    return colour is not None and min(colour) < _WHITE


def _is_rectangles(path: int) -> bool:
    """Whether a path begins anew after each four sides, as one that draws several rules does."""
    count = native.path_count(path)
    kinds = (native.segment_type(native.path_segment(path, index)) for index in range(count))
    return all(kind == _RECTANGLE[index % 5] for index, kind in enumerate(kinds))


def _layer_of(item: int) -> int:
    """The address of the mark that puts an object in a layer, or 0."""
    for index in range(native.mark_count(item)):
        mark, name, length = native.object_mark(item, index), create_string_buffer(6), c_ulong()
        native.mark_name(mark, addressof(name), len(name), addressof(length))
        if name.raw == _LAYER_MARK:
            return int(mark)
    return 0


def _moved(x: float, y: float, matrix: Matrix) -> Point:
    a, b, c, d, e, f = matrix
    return a * x + c * y + e, b * x + d * y + f


def _around(points: list[Point]) -> Rectangle:
    xs, ys = [x for x, _ in points], [y for _, y in points]
    return min(xs), max(ys), max(xs), min(ys)


def _is_hollow(figures: list[list[Point]]) -> bool:
    """Whether a fill is the band between two rectangles, which is one way to draw a border."""
    return len(figures) == 2 and all(
        abs(outer - inner) < THIN
        for outer, inner in zip(_around(figures[0]), _around(figures[1]), strict=True)
    )


def _straight_lines(points: list[Point]) -> list[Rectangle]:
    boxes = [_around(points[index : index + 2]) for index in range(len(points) - 1)]
    return [box for box in boxes if min(box[2] - box[0], box[1] - box[3]) < _STRAIGHT]


def _rules_and_shades(
    fills: list[tuple[Rectangle, Colour]],
) -> tuple[list[Rectangle], list[Rectangle]]:
    """A thin rectangle is a rule, unless it is part of a gradient or the shade of a spacer cell."""
    shades = [(box, colour) for box, colour in fills if _thickness(box) >= THIN]
    rows = {(round(box[1]), round(box[3]), colour) for box, colour in shades}
    pale = {colour for _, colour in shades if min(colour) > _PALE}
    areas = [box for box, _ in shades]
    bands: list[Rectangle] = []
    for box, colour in fills:
        if _thickness(box) >= THIN:
            continue
        if colour in pale or (round(box[1]), round(box[3]), colour) in rows:
            areas.append(box)
        elif bands and _side_by_side(bands[-1], box):
            last = bands[-1]
            bands[-1] = (
                min(last[0], box[0]),
                max(last[1], box[1]),
                max(last[2], box[2]),
                min(last[3], box[3]),
            )
        else:
            bands.append(box)
    rules = [band for band in bands if _thickness(band) < 1.5 * THIN]
    return rules, areas + [band for band in bands if _thickness(band) >= 1.5 * THIN]


def _thickness(box: Rectangle) -> float:
    return min(box[2] - box[0], box[1] - box[3])


def _side_by_side(one: Rectangle, strip: Rectangle) -> bool:
    """Whether `strip` lies along a long side of `one`, and touches it."""
    left, top, right, bottom = strip
    if right - left > top - bottom:
        same_length = abs(left - one[0]) < 0.3 and abs(right - one[2]) < 0.3
        return same_length and bottom < one[1] + 0.3 and top > one[3] - 0.3
    same_length = abs(top - one[1]) < 0.3 and abs(bottom - one[3]) < 0.3
    return same_length and left < one[2] + 0.3 and right > one[0] - 0.3
