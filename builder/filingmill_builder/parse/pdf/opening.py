"""Opens a file and its pages in PDFium, and refuses one that is cut short, locked or too large."""

import mmap
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager

import pypdfium2
import pypdfium2.raw as pdfium

from filingmill_builder.base import limits
from filingmill_builder.base.body import Body
from filingmill_builder.base.errors import InputError
from filingmill_builder.parse.pdf.page import Outline

MOST_PAGES = 20_000

_TAIL = 1 << 16
_STEP = 1 << 20
_OBJECT = re.compile(rb"\d+ \d+ obj\b")
_STREAM = re.compile(rb"stream\r?\n?(?=[\x08-\x78])")
_PICTURE = re.compile(rb"/Subtype\s*/Image")
_DICTIONARY = 600
_MOST_FILTERS = 4
_LAYERS = b"/OCProperties"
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
    """Check a file, and say what it holds besides its pages."""
    _check_whole(body)
    has_layers = _check_streams(body)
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
        return Outline(len(document), files, unread, has_layers)


def _check_whole(body: Body) -> None:
    """PDFium would open what is left of a cut file, and show its lost pages as blank."""
    tail = body.part(max(len(body) - _TAIL, 0)).read()
    _, end, after = tail.rpartition(b"%%EOF")
    if not end or _OBJECT.search(after):
        raise InputError("is a truncated PDF: its end is missing")


def _check_streams(body: Body) -> bool:
    """Refuse a compression bomb, and say whether the file may have layers that can be switched off.

    Each stream but pictures is unpacked, and none of it kept, until the total passes the limit.
    """
    with ExitStack() as stack:
        if isinstance(body.store, bytes):
            data: bytes | mmap.mmap = body.store
        else:
            file = stack.enter_context(open(body.store, "rb"))
            data = stack.enter_context(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        total = position = 0
        has_layers = data.find(_LAYERS) >= 0 or data.find(b"/Encrypt") >= 0
        while found := _STREAM.search(data, position):
            end = data.find(b"endstream", found.end())
            if end < 0:
                break
            position = end + len(b"endstream")
            head = data[max(found.start() - _DICTIONARY, 0) : found.start()].rpartition(b" obj")[2]
            if _PICTURE.search(head):
                continue
            steps = range(found.end(), end, _STEP)
            pieces: Iterable[bytes] = (data[at : min(at + _STEP, end)] for at in steps)
            for _ in range(min(head.count(b"/Fl"), _MOST_FILTERS)):
                pieces = _inflated(pieces)
            for piece in pieces:
                total += len(piece)
                limits.check_expansion(total, len(body))
                has_layers = has_layers or _LAYERS in piece
        return has_layers


def _inflated(pieces: Iterable[bytes]) -> Iterator[bytes]:
    inflater = zlib.decompressobj()
    try:
        for piece in pieces:
            while piece and not inflater.eof:
                yield inflater.decompress(piece, _STEP)
                piece = inflater.unconsumed_tail
    except zlib.error:
        return  # Encrypted, or packed in another way. The cap on PDFium's memory holds for those.
