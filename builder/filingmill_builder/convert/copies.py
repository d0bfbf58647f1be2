"""Documents that only repeat others of their filing, in a poorer format."""

from filingmill_builder.convert.document import Written

_EXTRACT = "TEXT-EXTRACT"


def copies_among(documents: list[tuple[str, Written]]) -> list[Written]:
    """Of documents with their types: a filer's courtesy PDFs, and EDGAR's text of a PDF letter."""
    whole = [(kind, each) for kind, each in documents if not each.reading.unread]
    pdfs = [each for _, each in whole if each.source_format == "pdf"]
    if not pdfs:
        return []
    extracts = [each for kind, each in whole if kind == _EXTRACT]
    filed = [
        each for kind, each in whole if kind != _EXTRACT and each.source_format in ("html", "text")
    ]
    return _repeating(pdfs, filed) + _repeating(extracts, pdfs)


def _repeating(copies: list[Written], originals: list[Written]) -> list[Written]:
    from filingmill_builder.convert.same_text import same_document

    texts = [each.markdown for each in originals]
    if len(texts) > 1:
        texts.append("\n".join(texts))  # a copy often holds the report and its exhibits in one
    return [copy for copy in copies if any(same_document(copy.markdown, text) for text in texts)]
