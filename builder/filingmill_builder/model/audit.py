"""The audit's verdict on a document or a whole filing."""

from dataclasses import dataclass

from filingmill_builder.model.omissions import Omission

MOST_MISSING = 50


@dataclass(frozen=True, slots=True)
class Audit:
    """What the source shows and how much of it the Markdown has.

    `words` counts words and numbers, less those left out for a checked reason. `cells` counts table
    numbers and form values. `missing` describes the first losses. `plain` counts documents that
    were written again with no layout guesses, and `ocr_pages` the pages that nothing can audit.
    """

    words: int = 0
    words_kept: int = 0
    cells: int = 0
    cells_kept: int = 0
    missing: tuple[str, ...] = ()
    omissions: tuple[Omission, ...] = ()
    plain: int = 0
    ocr_pages: int = 0

    @property
    def passed(self) -> bool:
        return not self.missing

    @property
    def coverage(self) -> float:
        """The share of the source's words and numbers that the Markdown has, from 0 to 1."""
        return self.words_kept / self.words if self.words else 1.0


def combine(audits: list[Audit]) -> Audit:
    return Audit(
        sum(audit.words for audit in audits),
        sum(audit.words_kept for audit in audits),
        sum(audit.cells for audit in audits),
        sum(audit.cells_kept for audit in audits),
        tuple(loss for audit in audits for loss in audit.missing)[:MOST_MISSING],
        tuple(omission for audit in audits for omission in audit.omissions),
        sum(audit.plain for audit in audits),
        sum(audit.ocr_pages for audit in audits),
    )
