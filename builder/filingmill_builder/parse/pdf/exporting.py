"""The tasks that prepare pages for an OCR engine, in PDFium's own process."""

import hashlib
import io
from contextlib import closing

import pypdfium2

from filingmill_builder.base.body import Body
from filingmill_builder.parse.pdf.rendering import is_blank, picture_of, pixels_of
from filingmill_builder.parse.pdf.scanning import loaded, opened

Task = tuple[Body, list[int]]


def digests(task: Task) -> list[str | None]:
    """A hash of each page's looks, the same in any file: empty if blank, None if damaged."""
    body, indexes = task
    found: list[str | None] = []
    with opened(body) as document:
        for index in indexes:
            try:
                with loaded(document, index) as page:
                    found.append(
                        "" if is_blank(page) else hashlib.sha256(pixels_of(page)).hexdigest()
                    )
            except pypdfium2.PdfiumError:
                found.append(None)
    return found


def picture(task: Task) -> bytes:
    body, (index,) = task
    with opened(body) as document, loaded(document, index) as page:
        return picture_of(page)


def excerpt(task: Task) -> bytes:
    """A PDF of just these pages, so that nothing else leaves the machine."""
    body, indexes = task
    file = io.BytesIO()
    with opened(body) as document, closing(pypdfium2.PdfDocument.new()) as part:
        part.import_pages(document, indexes)
        part.save(file)
    return file.getvalue()
