"""The audit of a PDF: the characters of its text layer against the written Markdown."""

import re
from dataclasses import replace
from typing import Final

from filingmill_builder.audit.compare import compare
from filingmill_builder.audit.pdf_lines import Shown, shown_lines
from filingmill_builder.audit.witness import Slot, Witness
from filingmill_builder.model.audit import Audit
from filingmill_builder.model.omissions import Omission, Reason
from filingmill_builder.parse.pdf.page import Pdf, Recognised

# A page does not show whether a line of Hangul breaks in a word or between two, so both sides are
# compared syllable by syllable.
_SYLLABLES: Final = re.compile("[\u3040-\ud7a3]+")
_WRAP: Final = re.compile(r"\s+|(?<=[-–—/])")
_APART: Final = "\u2027"


def audit_pdf(pdf: Pdf, markdown: str, omissions: list[Omission]) -> Audit:
    pages = [pdf.recognised.get(i) or shown_lines(page) for i, page in enumerate(pdf.pages)]
    witness = Witness()
    unaudited = recognised = 0
    for page in pages:
        if isinstance(page, Recognised):
            recognised += 1
            unaudited += len(page.text.split())
            for line in page.text.split("\n"):
                witness.add_text(_syllables(line))
        else:
            _add_page(witness, page)
        witness.add_page_break()
    claims = [_claim(omission) for omission in omissions if omission.reason is not Reason.HIDDEN]
    audit = compare(witness, _syllables(markdown), claims)
    words = max(audit.words - unaudited, 0)
    return replace(
        audit,
        words=words,
        words_kept=max(words - (audit.words - audit.words_kept), 0),
        missing=tuple(loss.replace(_APART, "") for loss in audit.missing),
        omissions=tuple(omissions),
        ocr_pages=recognised,
    )


def _claim(omission: Omission) -> Omission:
    """A header's cells wrap side by side, so the page has its words in another order."""
    text = omission.text
    if omission.reason is Reason.REPEATED_HEADER:
        text = _WRAP.sub("\n", text)
    return Omission(omission.reason, _syllables(text))


def _add_page(witness: Witness, page: Shown) -> None:
    """Rows that follow each other are a table, whose amounts share a column if they end in line."""
    rows: list[list[Slot]] = []
    for cells in page:
        if len(cells) > 1:
            rows.append([Slot(edge, edge + 1, _syllables(text)) for text, edge in cells])
            continue
        witness.add_table(rows)
        rows = []
        witness.add_text(_syllables(cells[0][0]))
    witness.add_table(rows)


def _syllables(text: str) -> str:
    return text if text.isascii() else _SYLLABLES.sub(_set_apart, text)


def _set_apart(found: re.Match[str]) -> str:
    """A mark on both sides of each syllable, so that it is the same whatever stands beside it."""
    return _APART + (2 * _APART).join(found[0]) + _APART
