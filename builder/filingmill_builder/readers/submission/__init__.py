"""EDGAR submissions: a header and documents, in the `.txt` form or the daily feed's `.nc` form."""

from filingmill_builder.base.body import Body
from filingmill_builder.model.metadata import Metadata
from filingmill_builder.parse.submission.envelope import header_bytes, is_submission
from filingmill_builder.parse.submission.header import header_text, parse_header
from filingmill_builder.readers.submission.metadata import metadata_of


def header_metadata(body: Body) -> Metadata | None:
    """What a submission's header says, without reading its documents. None if it has no header."""
    header = header_bytes(body) if is_submission(body) else b""
    return metadata_of(parse_header(header_text(header))) if header.strip() else None
