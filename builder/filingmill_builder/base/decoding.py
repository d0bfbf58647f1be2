"""Bytes to text, as a browser does it."""

lazy from w3lib.encoding import html_to_unicode

# Where a file came from tips the guess. With no origin, `£5` in Windows-1252 is taken for `Ł5`.
WESTERN = "https://www.sec.gov/"
KOREAN = "https://dart.fss.or.kr/"


def decode(data: bytes, origin: str = WESTERN) -> str:
    """Decode by the byte-order mark, the declaration, UTF-8 or a guess, in that order.

    This never fails: a byte that the encoding lacks becomes U+FFFD. Nothing is fetched.
    """
    if data.isascii():  # nearly all of EDGAR, which then never loads the library
        return data.decode("ascii")
    return html_to_unicode(None, data, url=origin)[1]


def as_utf8(data: bytes) -> bytes:
    return data if data.isascii() else decode(data).encode("utf-8", "replace")
