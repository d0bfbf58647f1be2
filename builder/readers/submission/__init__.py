"""EDGAR submissions: a header and documents, in the `.txt` form or the daily feed's `.nc` form."""

from builder.body import Body
from builder.metadata import Metadata
from builder.readers.submission.envelope import header_bytes, is_submission
from builder.readers.submission.header import header_text, parse_header
from builder.readers.submission.metadata import metadata_of


def header_metadata(body: Body) -> Metadata | None:
    """What a submission's header says, without reading its documents. None if it has no header."""
    header = header_bytes(body) if is_submission(body) else b""
    return metadata_of(parse_header(header_text(header))) if header.strip() else None
