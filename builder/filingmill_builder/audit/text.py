"""The witness of fixed-width text: its lines, with spaces where EDGAR's layout tags were."""

import re
from typing import Final

from filingmill_builder.audit.check import check
from filingmill_builder.audit.witness import Witness
from filingmill_builder.model.audit import Audit
from filingmill_builder.model.omissions import Reason

_LAYOUT_TAGS: Final = {"table", "caption", "s", "c", "fn", "page", "r"}
_ANY_TAG: Final = re.compile(r"</?([A-Za-z]{1,7})>")
_SHEET_NUMBER: Final = re.compile(r"(?<=<page>) *(\d{1,4}) *$", re.IGNORECASE)


def audit_text(source: str, markdown: str) -> Audit:
    return check(witness_of(source), markdown)


def witness_of(source: str) -> Witness:
    """An origin is a line of `source`, from 0."""
    witness = Witness()
    for number, line in enumerate(source.split("\n")):
        if "<" in line or "\f" in line:
            _add_marked(witness, line, number)
        else:
            witness.add_typed(line, number)
    return witness


def _add_marked(witness: Witness, line: str, number: int) -> None:
    edge = max(line.lower().find("<page>"), line.find("\f"))
    line = line.replace("\f", "")
    sheet = _SHEET_NUMBER.search(line)
    shown = _ANY_TAG.sub(_masked, line if sheet is None else line[: sheet.start()])
    breaks_after = edge > 0 and bool(shown[:edge].strip())
    if edge >= 0 and not breaks_after:
        witness.end_page()
    witness.add_typed(shown, number)
    if sheet is not None:
        witness.add_text(sheet[1], number, optional=True)
        witness.pieces[-1].left_out_as = Reason.FURNITURE
    if breaks_after:
        witness.end_page()


def _masked(tag: re.Match[str]) -> str:
    return " " * len(tag[0]) if tag[1].lower() in _LAYOUT_TAGS else tag[0]
