"""What a page draws besides text: rules, shading, pictures, and letters drawn as paths."""

from ctypes import addressof, c_float, c_int

import pypdfium2.raw as pdfium

from filingmill_builder.parse.pdf import native
from filingmill_builder.parse.pdf.fills import THIN, Colour, rules_and_shades
from filingmill_builder.parse.pdf.native import Matrix
from filingmill_builder.parse.pdf.page import Rectangle

_STRAIGHT = 0.6
_DOT = 6.0
_WHITE = 250
_LETTER_SEGMENTS = 25
_LETTER_HEIGHT = 30.0
_MOST_SEGMENTS = 20_000

Point = tuple[float, float]


class Drawing:
    """Rectangles are left, top, right and bottom in page space, where y grows upward.

    `lines` are thin and `shades` are not. `outlines` estimates the letters drawn as paths.
    """

    def __init__(self, page: int, count: int) -> None:
        self.lines: list[Rectangle] = []
        self.pictures: list[Rectangle] = []
        self.outlines = 0
        self._floats = (c_float * 6)()
        self._ints = (c_int * 4)()
        self._float_places = [addressof(self._floats) + 4 * index for index in range(4)]
        self._int_places = [addressof(self._ints) + 4 * index for index in range(4)]
        self._fills: list[tuple[Rectangle, Colour]] = []
        self._add([native.page_object(page, index) for index in range(count)], native.IDENTITY)
        lines, self.shades = rules_and_shades(self._fills)
        self.lines += lines

    def _add(self, objects: list[int], outer: Matrix) -> None:
        for item in objects:
            kind = native.object_type(item)
            if kind == pdfium.FPDF_PAGEOBJ_PATH:
                self._add_path(item, outer)
            elif kind == pdfium.FPDF_PAGEOBJ_IMAGE:
                self.pictures.append(self._bounds(item, outer))
            elif kind == pdfium.FPDF_PAGEOBJ_FORM:
                inner = [native.form_object(item, i) for i in range(native.form_count(item))]
                self._add(inner, self._matrix(item, outer))

    def _matrix(self, item: int, outer: Matrix) -> Matrix:
        native.object_matrix(item, self._float_places[0])
        a, b, c, d, e, f = self._floats
        return native.then((a, b, c, d, e, f), outer)

    def _bounds(self, item: int, outer: Matrix) -> Rectangle:
        native.object_bounds(item, *self._float_places)
        left, bottom, right, top = self._floats[:4]
        if outer is native.IDENTITY:
            return left, top, right, bottom
        return _around([_moved(left, top, outer), _moved(right, bottom, outer)])

    def _add_path(self, path: int, outer: Matrix) -> None:
        bounds = left, top, right, bottom = self._bounds(path, outer)
        width, height = right - left, top - bottom
        count = native.path_count(path)
        if count == 2 and width < _DOT and height < _DOT:  # Dotted borders are thousands of these.
            self.lines.append(bounds)
            return
        native.path_mode(path, *self._int_places[:2])
        filled, stroked = self._ints[0] != 0, self._ints[1] != 0
        stroked = stroked and self._ink(native.stroke_colour, path) is not None
        if not stroked and not filled:
            return
        if count > 8 and not stroked and THIN < height < _LETTER_HEIGHT:
            self.outlines += max(1, min(count // _LETTER_SEGMENTS, round(2 * width / height)))
            return
        fill = None if stroked else self._ink(native.fill_colour, path)
        if not stroked and fill is None:
            return
        if fill is not None and count <= 6:
            self._fills.append((bounds, fill))
        elif min(width, height) < THIN and count <= 6:
            self.lines.append(bounds)
        elif count < _MOST_SEGMENTS:
            self._add_segments(path, count, self._matrix(path, outer), fill)
        elif not stroked:
            self.outlines += count // _LETTER_SEGMENTS

    def _ink(self, colour_of: native.Function, path: int) -> Colour | None:
        """A path's colour, unless it is white or clear."""
        if not colour_of(path, *self._int_places):
            return 0, 0, 0
        red, green, blue, alpha = self._ints[:]
        return (red, green, blue) if alpha and min(red, green, blue) < _WHITE else None

    def _add_segments(self, path: int, count: int, matrix: Matrix, fill: Colour | None) -> None:
        figures: list[list[Point]] = []
        curves = 0
        for index in range(count):
            segment = native.path_segment(path, index)
            kind = native.segment_type(segment)
            native.segment_point(segment, *self._float_places[:2])
            if kind != pdfium.FPDF_SEGMENT_LINETO or not figures:
                figures.append([])
            curves += kind == pdfium.FPDF_SEGMENT_BEZIERTO
            figures[-1].append(_moved(self._floats[0], self._floats[1], matrix))
            if native.segment_closes(segment):
                figures[-1].append(figures[-1][0])
        if fill and curves > 10 * _LETTER_SEGMENTS:
            self.outlines += count // _LETTER_SEGMENTS
        elif fill is None or _is_hollow(figures):
            for points in figures:
                self.lines += _straight_lines(points)
        elif not curves:
            self._fills += [(_around(points), fill) for points in figures]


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
