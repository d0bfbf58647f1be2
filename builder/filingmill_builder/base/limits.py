"""Limits on size and expansion. Each is set above real filings, and checked before the work."""

from filingmill_builder.base.errors import InputError

MB = 1_000_000

FILING_BYTES = 8_000 * MB
"""A submission or an XML document, which are read in pieces."""
DOCUMENT_BYTES = 500 * MB
"""Any other document, which is held in memory whole."""
VIEW_BYTES = 100 * MB
"""The documents that `view` puts on one page."""
HEADER_BYTES = 16 * MB
DOCUMENTS = 100_000
"""In one filing."""
NESTING = 4
"""Of archives in archives, and of attachments in attachments."""
EXPANSION = 400
"""Unpacked bytes for each packed byte, beyond the first FREE_EXPANSION."""
FREE_EXPANSION = 64 * MB


def check_size(size: int, limit: int = FILING_BYTES) -> None:
    if size > limit:
        raise InputError(f"is larger than the limit of {limit // MB:,} MB")


def check_expansion(unpacked: int, packed: int) -> None:
    if unpacked > FREE_EXPANSION + EXPANSION * packed:
        raise InputError(f"unpacks to more than {EXPANSION} times its size, which is the limit")
