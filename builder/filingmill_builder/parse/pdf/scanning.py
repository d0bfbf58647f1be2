"""The tasks that read a file in PDFium's own process."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager

import pypdfium2
import pypdfium2.raw as pdfium

from filingmill_builder.audit.pdf_lines import shown_lines
from filingmill_builder.base.body import Body
from filingmill_builder.base.errors import InputError
from filingmill_builder.geometry.ruling import join_strokes
from filingmill_builder.parse.pdf import native
from filingmill_builder.parse.pdf.drawing import Drawing
from filingmill_builder.parse.pdf.glyphs import Glyphs, read_glyphs
from filingmill_builder.parse.pdf.page import Layer, Outline, Page, Rectangle, Span, Stroke
from filingmill_builder.parse.pdf.refusals import MOST_PAGES, check_expansion, check_whole
from filingmill_builder.parse.pdf.spans import find_spans
from filingmill_builder.parse.pdf.textless import count_pictures, why_textless
from filingmill_builder.parse.pdf.turning import SLANTED, turn

_LEAST_LAYER = 200
"""Fewer characters than this, in another direction than the page's, are labels or a stamp."""
_CAUSES = {
    pdfium.FPDF_ERR_PASSWORD: "is a password-protected PDF: save a copy without the password",
    pdfium.FPDF_ERR_SECURITY: "is a PDF encrypted for a certificate or by rights management",
}
_WITH_TEXT = (pdfium.FPDF_ANNOT_WIDGET, pdfium.FPDF_ANNOT_FREETEXT)


@contextmanager
def opened(body: Body) -> Iterator[pypdfium2.PdfDocument]:
    """`body` is a whole file, which PDFium reads as it needs to, or bytes."""
    try:
        document = pypdfium2.PdfDocument(body.store)
    except pypdfium2.PdfiumError as error:
        raise InputError(_CAUSES.get(error.err_code, "is a damaged PDF")) from None
    with closing(document):
        yield document


@contextmanager
def loaded(document: pypdfium2.PdfDocument, index: int) -> Iterator[pypdfium2.PdfPage]:
    """A page, with what was typed into its form fields and text boxes made part of it."""
    page = document[index]
    if _has_typed_text(page):
        pdfium.FPDFPage_Flatten(page, pdfium.FLAT_NORMALDISPLAY)
        page.close()
        page = document[index]
    with closing(page):
        yield page


def _has_typed_text(page: pypdfium2.PdfPage) -> bool:
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        kind = pdfium.FPDFAnnot_GetSubtype(annotation)
        pdfium.FPDFPage_CloseAnnot(annotation)
        if kind in _WITH_TEXT:
            return True
    return False


def outline(body: Body) -> Outline:
    check_whole(body)
    check_expansion(body)
    with opened(body) as document:
        if len(document) > MOST_PAGES:
            raise InputError(f"has {len(document):,} pages, and the limit is {MOST_PAGES:,}")
        unread = []
        if document.get_formtype() == pdfium.FORMTYPE_XFA_FULL:
            unread.append("the fields of its XFA form cannot be read: print it to PDF first")
        files = []
        for index in range(document.count_attachments()):
            file = document.get_attachment(index)
            try:
                files.append((file.get_name(), bytes(file.get_data())))
            except pypdfium2.PdfiumError:
                unread.append(f"the attached file {file.get_name()} is damaged")
        return Outline(len(document), files, unread)


def scan(task: tuple[Body, range]) -> list[Page]:
    body, indexes = task
    pages = []
    with opened(body) as document:
        if document.get_formtype() == pdfium.FORMTYPE_ACRO_FORM:
            document.init_forms()  # Draws the values that the file leaves to the viewer.
        for index in indexes:
            try:
                with loaded(document, index) as page:
                    pages.append(_scan_page(page))
            except pypdfium2.PdfiumError:
                pages.append(Page([], [], [], 0, "is damaged"))
    return pages


def _scan_page(page: pypdfium2.PdfPage) -> Page:
    left, bottom, right, top = page.get_bbox()
    frame = left, top, right, bottom
    with closing(page.get_textpage()) as text:
        glyphs = read_glyphs(native.address(text.raw), text.count_chars(), frame)
    drawing = Drawing(native.address(page.raw), pdfium.FPDFPage_CountObjects(page))
    counts = Counter([setting.direction for setting in glyphs.settings if setting])
    lacks = why_textless(page, glyphs, drawing, frame)
    if glyphs.unmapped > 0.5 * counts.total():
        return Page([], [], [], 0, lacks)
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
    shown = shown_lines(glyphs.text, glyphs.boxes, glyphs.settings)
    return Page(layers, asides, shown, count_pictures(drawing, frame), lacks)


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
    shades = turn(drawing.shades, direction, frame)
    edges = [(y, left, right) for left, top, right, bottom in shades for y in (top, bottom)]
    spans = find_spans(glyphs, direction, levels, uprights)
    height = turn([frame], direction, frame)[0][3]
    return Layer(height, spans, levels, uprights, join_strokes(edges))


def _slanted_text(glyphs: Glyphs) -> str:
    pairs = zip(glyphs.text, glyphs.settings, strict=True)
    text = "".join([c if s and s.direction == SLANTED else " " for c, s in pairs])
    return " ".join(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").split())


def _place_labels(
    spans: list[Span], direction: int, layer: Layer, across: int, frame: Rectangle
) -> list[str]:
    """Set text that stands on end in a ruled table across in its cell, and give back the rest."""
    asides = []
    _, _, width, height = turn([frame], direction, frame)[0]
    for order, (text, style, left, top, right, bottom, size) in enumerate(spans):
        # As read, y grows downward, and `turn` takes it upward.
        box = left, height - top, right, height - bottom
        x0, y0, x1, y1 = turn([box], (across - direction) % 4, (0.0, height, width, 0.0))[0]
        x, y = (x0 + x1) / 2, (y0 + y1) / 2
        walls = [at for at, start, end in layer.uprights if start < y < end]
        if walls and walls[0] < x < walls[-1]:
            x += order / 100
            layer.spans.append((f"{text.strip()} ", style, x, y - size / 2, x, y + size / 2, size))
        else:
            asides.append(text.strip())
    return asides
