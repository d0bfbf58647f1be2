"""The task that reads pages in PDFium's own process."""

from collections import Counter
from contextlib import closing

import pypdfium2
import pypdfium2.raw as pdfium

from filingmill_builder.base.body import Body
from filingmill_builder.base.strokes import Stroke, join_strokes
from filingmill_builder.parse.pdf import native
from filingmill_builder.parse.pdf.drawing import Drawing
from filingmill_builder.parse.pdf.glyphs import Glyphs, read_glyphs
from filingmill_builder.parse.pdf.opening import loaded, opened
from filingmill_builder.parse.pdf.page import SLANTED, Layer, Page, Rectangle, Span, turn
from filingmill_builder.parse.pdf.spans import find_spans, tidy
from filingmill_builder.parse.pdf.structure import read_structure
from filingmill_builder.parse.pdf.visibility import count_pictures, take_out_unseen, why_textless

_LEAST_LAYER = 200
"""Fewer characters than this, in another direction than the page's, are labels or a stamp."""


def scan(task: tuple[Body, range, bool]) -> list[Page]:
    """Read some pages of a file. The flag says whether it may have layers."""
    body, indexes, has_layers = task
    pages = []
    with opened(body) as document:
        if document.get_formtype() == pdfium.FORMTYPE_ACRO_FORM:
            document.init_forms()  # Draws the values that the file leaves to the viewer.
        for index in indexes:
            try:
                with loaded(document, index) as page:
                    pages.append(_scan_page(page, has_layers))
            except pypdfium2.PdfiumError:
                pages.append(Page([], [], [], lacks="is damaged"))
    return pages


def _scan_page(page: pypdfium2.PdfPage, has_layers: bool) -> Page:
    left, bottom, right, top = page.get_bbox()
    frame = left, top, right, bottom
    count = pdfium.FPDFPage_CountObjects(page)
    drawing = Drawing(native.address(page.raw), count, frame, has_layers)
    drawing.lines += _strikes(page)
    unseen = take_out_unseen(page, drawing, frame)
    structure = read_structure(page)
    with closing(page.get_textpage()) as text:
        glyphs = read_glyphs(page, text, frame, bool(structure))
    counts = Counter([setting.direction for setting in glyphs.settings if setting])
    lacks = why_textless(page, glyphs, drawing, frame)
    if glyphs.unreadable > 0.5 * counts.total():
        return Page([], [], [], lacks=lacks)
    directions = [direction for direction, _ in counts.most_common() if direction != SLANTED]
    across = directions[:1] + [other for other in directions[1:] if counts[other] >= _LEAST_LAYER]
    layers = [_layer(glyphs, drawing, direction, frame) for direction in across]
    asides = []
    for direction in sorted(counts.keys() - set(across)):
        if direction == SLANTED:
            asides.append(_slanted_text(glyphs))
        else:
            spans = find_spans(glyphs, direction, [], [])
            asides += _place_labels(spans, direction, layers[0], across[0], frame)
    return Page(layers, asides, structure, unseen, count_pictures(drawing, frame), lacks)


def _strikes(page: pypdfium2.PdfPage) -> list[Rectangle]:
    """The lines that annotations draw through text."""
    lines: list[Rectangle] = []
    quad = pdfium.FS_QUADPOINTSF()
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        note = pdfium.FPDFPage_GetAnnot(page, index)
        hidden = pdfium.FPDFAnnot_GetFlags(note) & pdfium.FPDF_ANNOT_FLAG_HIDDEN
        if pdfium.FPDFAnnot_GetSubtype(note) == pdfium.FPDF_ANNOT_STRIKEOUT and not hidden:
            for part in range(pdfium.FPDFAnnot_CountAttachmentPoints(note)):
                pdfium.FPDFAnnot_GetAttachmentPoints(note, part, quad)
                xs, y = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1 + quad.y3) / 2
                lines.append((min(xs), y, max(xs), y))
        pdfium.FPDFPage_CloseAnnot(note)
    return lines


def _layer(glyphs: Glyphs, drawing: Drawing, direction: int, frame: Rectangle) -> Layer:
    levels: list[Stroke] = []
    uprights: list[Stroke] = []
    for left, top, right, bottom in turn(drawing.lines, direction, frame):
        width, height = right - left, bottom - top
        if width > 0.8 * height:
            levels.append(((top + bottom) / 2, left, right))
        if height > 0.8 * width:
            uprights.append(((left + right) / 2, top, bottom))
    levels, uprights = join_strokes(levels), join_strokes(uprights)
    shades, curves = turn(drawing.shades, direction, frame), turn(drawing.curves, direction, frame)
    spans = find_spans(glyphs, direction, levels, uprights)
    height = turn([frame], direction, frame)[0][3]
    return Layer(height, spans, levels, uprights, shades, curves)


def _slanted_text(glyphs: Glyphs) -> str:
    pairs = zip(glyphs.text, glyphs.settings, strict=True)
    return tidy("".join([c if s and s.direction == SLANTED else " " for c, s in pairs]))


def _place_labels(
    spans: list[Span], direction: int, layer: Layer, across: int, frame: Rectangle
) -> list[str]:
    """Set text that stands on end in a ruled table across in its cell, and give back the rest."""
    asides = []
    _, _, width, height = turn([frame], direction, frame)[0]
    for order, span in enumerate(spans):
        # As read, y grows downward, and `turn` takes it upward.
        box = span.left, height - span.top, span.right, height - span.bottom
        x0, y0, x1, y1 = turn([box], (across - direction) % 4, (0.0, height, width, 0.0))[0]
        x, y = (x0 + x1) / 2, (y0 + y1) / 2
        walls = [at for at, start, end in layer.uprights if start < y < end]
        if walls and walls[0] < x < walls[-1]:
            x += order / 100
            text, top, bottom = f"{span.text.strip()} ", y - span.size / 2, y + span.size / 2
            layer.spans.append(Span(text, span.style, x, top, x, bottom, span.size, span.tag))
        else:
            asides.append(span.text.strip())
    return asides
