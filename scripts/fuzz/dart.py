"""Any damage to DART's XML gives an InputError, or text and an audit."""

from contextlib import suppress

import atheris

from scripts.fuzz import fuzz

with atheris.instrument_imports(include=["filingmill_builder"]):
    from hangul import dart

    import filingmill

BODY = (
    '<COVER><COVER-TITLE>보고서</COVER-TITLE></COVER><SECTION-1><TITLE ATOC="Y">제목</TITLE>'
    '<P USERMARK="B">R&D <당기>&cr;<SPAN USERMARK="!B U">글</SPAN></P><PGBRK></PGBRK>'
    '<TABLE BORDER="1"><THEAD><TR><TH ROWSPAN="2">과목</TH><TH COLSPAN="2">당기</TH></TR></THEAD>'
    "<TBODY><TR><TD>현금</TD><TE>1,200</TE><TU>(3)</TU></TR></TBODY></TABLE></SECTION-1>"
)
NAMES = ["P", "TABLE", "TR", "TD", "TITLE", "SECTION-2", "LIBRARY", "COMMENT", "IMAGE", "IMG", "A"]
WORDS = [
    *(f"<{slash}{name}>" for name in NAMES for slash in ("", "/")),
    "<![CDATA[",
    "<!--",
    "&#0;",
]


def check(data: bytes) -> None:
    with suppress(filingmill.InputError):
        filingmill.convert(dart(data.decode("utf-8", "replace")).encode())


if __name__ == "__main__":
    fuzz(check, [BODY.encode()], WORDS)
