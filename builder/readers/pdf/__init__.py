"""PDF: the text layer through PDFium, and an OCR engine for pages that have none."""

from builder.body import Body
from builder.source import Options, Source


def open_source(body: Body, options: Options) -> Source:
    # The process that runs PDFium imports this package too, and needs no layout code.
    from builder.readers.pdf.source import PdfSource

    return PdfSource(body, options)
