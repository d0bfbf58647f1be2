"""Courtesy copies: filers add a PDF of what they filed as HTML or text."""

from builder.convert.document import Written


def courtesy_copies(documents: list[Written]) -> list[Written]:
    """The PDFs that say nothing which the HTML and text documents do not."""
    pdfs = [each for each in documents if each.source_format == "pdf" and not each.document.unread]
    originals = [each.markdown for each in documents if each.source_format in ("html", "text")]
    if not pdfs or not originals:
        return []
    from builder.same_text import same_document

    if len(originals) > 1:
        originals.append("\n".join(originals))  # a copy often holds the report and its exhibits
    return [pdf for pdf in pdfs if any(same_document(pdf.markdown, each) for each in originals)]
