"""The submission reader.

Any bytes must give an InputError, or a conversion that passes its audit and whose documents lie in
order. The readers of HTML, XML and PDF have tests of their own, so every document is read as text.
"""

import atheris

from scripts.fuzz import ROOT, fuzz

with atheris.instrument_imports(include=["filingmill_builder"]):
    from submissions_made import PNG, document, party, signed, submission, uuencoded

    from filingmill_builder import convert
    from filingmill_builder.base.body import Body
    from filingmill_builder.base.errors import InputError
    from filingmill_builder.model.reading import Options
    from filingmill_builder.readers import text  # noqa: F401
    from filingmill_builder.readers.submission import header_metadata
    from filingmill_builder.sniff import document_format, strays  # noqa: F401

WORDS = [
    *("<DOCUMENT>", "</DOCUMENT>", "<TEXT>", "</TEXT>", "<XML>", "</XML>", "<PDF>", "<TYPE>"),
    *("<SEC-HEADER>", "</SEC-HEADER>", "</SUBMISSION>", "<SERIES>", "</FILER>", "<CCC>", "<PAGE>"),
    *("<DELETION>", "MAIL ADDRESS:", "COMPANY DATA:", "begin 644 ", "end", "- -", "..", "```"),
]


def as_text(body: Body, korean: bool = True) -> str | None:
    return "text" if document_format(body) else None


def check(data: bytes) -> None:
    try:
        header_metadata(Body.of(data))
        result = convert.convert_body(Body.of(data), "a.txt", Options())
    except InputError:
        return
    # A file that only looks like a companion is meant to fail the audit.
    losses = [loss for loss in result.audit.missing if "was left out, but is no" not in loss]
    assert not losses and not result.audit.plain, losses
    edges = [edge for span in result.documents for edge in (span.start, span.end)]
    assert edges == sorted(edges) and max(edges, default=0) <= len(result.markdown), edges


def seeds() -> list[bytes]:
    table = document("<PAGE> 2\n<TABLE>\n<S>  <C>\n---- .25\n</TABLE>", description="REPORT")
    files = [document(uuencoded(PNG), "GRAPHIC"), document(uuencoded(b"A letter."), "EX-99")]
    parties = party("REPORTING-OWNER") + party("ISSUER")
    feed = (ROOT / "examples" / "filings" / "brackenford-8-K.nc").read_bytes()
    return [
        signed(submission(table, parties=parties)),
        submission(*files, document("<XML>\n<xbrl/>\n</XML>", "EX-101.INS")),
        feed[: feed.index(b"<DOCUMENT>")] + table.encode() + b"</SUBMISSION>\n",
        table.encode(),
    ]


if __name__ == "__main__":
    convert.format_of = convert.filing.format_of = as_text
    fuzz(check, seeds(), WORDS)
