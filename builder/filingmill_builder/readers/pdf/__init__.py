"""PDF: the text layer through PDFium, and an OCR engine for pages that have none."""

from filingmill_builder.base.body import Body
from filingmill_builder.model.reading import Options, Source


def open_source(body: Body, options: Options) -> Source:
    # The process that runs PDFium imports this package too, and needs no layout code.
    from filingmill_builder.readers.pdf.source import PdfSource

    return PdfSource(body, options)
