"""The audit's verdict on a document or a whole filing."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from filingmill_builder.model.omissions import Omission

MOST_MISSING = 50

type Kind = Literal["lost", "added", "moved", "misplaced"]


@dataclass(frozen=True, slots=True)
class Finding:
    """One difference between a source and its Markdown.

    Text is `moved` if it is out of order, and `misplaced` if it left its row, column or label.
    `place` says in words where it is in the source, and `origin` up to `origin_end` is that place
    in the format's own unit, or -1. `line` is its line in the Markdown, from 1: for lost text, the
    line where it was due.
    """

    kind: Kind
    text: str
    cause: str = ""
    place: str = ""
    line: int | None = None
    page_index: int | None = None
    origin: int = -1
    origin_end: int = -1
    document: str = ""

    def __str__(self) -> str:
        places = [self.place, f"Markdown line {self.line}" if self.line else ""]
        where = "; ".join(filter(None, places))
        words = f'{self.kind} "{self.text}"', self.cause, where and f"({where})"
        return (self.document and f"{self.document}: ") + " ".join(filter(None, words))


@dataclass(frozen=True, slots=True)
class Audit:
    """What the source shows and how much of it the Markdown has.

    `words` counts words and numbers, less those left out for a checked reason. `cells` counts table
    numbers and form values. `findings` lists the differences, and `missing` describes the first.
    `blocks_plain` counts blocks that were written again with no layout guesses, and `plain` the
    documents that have any. `layout_faults` are errors in our own layout code. `ocr_pages` counts
    the pages that nothing can audit.
    """

    words: int = 0
    words_kept: int = 0
    cells: int = 0
    cells_kept: int = 0
    missing: tuple[str, ...] = ()
    omissions: tuple[Omission, ...] = ()
    plain: int = 0
    ocr_pages: int = 0
    findings: tuple[Finding, ...] = ()
    blocks_plain: int = 0
    layout_faults: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return not self.missing

    @property
    def coverage(self) -> float:
        """The share of the source's words and numbers that the Markdown has, from 0 to 1."""
        return self.words_kept / self.words if self.words else 1.0

    def within(self, document: str, lines_before: int) -> Audit:
        """This audit of one document, as a part of a filing that has more lines before it."""
        findings = tuple(
            replace(each, document=document, line=each.line and each.line + lines_before)
            for each in self.findings
        )
        label = document and f"{document}: "
        missing = _described(findings) or tuple(label + loss for loss in self.missing)
        faults = tuple(label + fault for fault in self.layout_faults)
        return replace(self, findings=findings, missing=missing, layout_faults=faults)


def audit_with(
    findings: Iterable[Finding],
    words: int = 0,
    words_kept: int = 0,
    cells: int = 0,
    cells_kept: int = 0,
    omissions: Iterable[Omission] = (),
) -> Audit:
    """An audit that passes if there are no `findings`."""
    found = tuple(findings)
    missing = _described(found)
    return Audit(words, words_kept, cells, cells_kept, missing, tuple(omissions), findings=found)


def _described(findings: tuple[Finding, ...]) -> tuple[str, ...]:
    return tuple(map(str, findings[:MOST_MISSING]))


def combine(audits: list[Audit]) -> Audit:
    if len(audits) == 1:
        return audits[0]
    return Audit(
        sum(audit.words for audit in audits),
        sum(audit.words_kept for audit in audits),
        sum(audit.cells for audit in audits),
        sum(audit.cells_kept for audit in audits),
        tuple(loss for audit in audits for loss in audit.missing)[:MOST_MISSING],
        tuple(omission for audit in audits for omission in audit.omissions),
        sum(audit.plain for audit in audits),
        sum(audit.ocr_pages for audit in audits),
        tuple(finding for audit in audits for finding in audit.findings),
        sum(audit.blocks_plain for audit in audits),
        tuple(fault for audit in audits for fault in audit.layout_faults),
    )
