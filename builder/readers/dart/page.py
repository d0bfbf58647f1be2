"""A page of DART's viewer, or an exchange notice: HTML whose titles are marked by class."""

import re

from builder.audit.report import Audit
from builder.errors import InputError
from builder.model import Block, Heading, Paragraph
from builder.omissions import Omission
from builder.readers.dart.metadata import cover_metadata, notice_metadata, with_receipt
from builder.readers.html import HtmlSource
from builder.readers.korean.layout import arrange
from builder.readers.korean.spacing import split_lines, tidy_runs
from builder.source import Document

_TITLE = re.compile(
    r"""<p\s+class=["']?(cover-title|correction|part|section-[1-6])["']?[^<>]*>"""
    r"((?:[^<]|<(?!/?(?:p|table)\b))*+)</p>",
    re.IGNORECASE,
)
_NOTICE_TITLE = re.compile(r'(<div class="xforms_title">\s*<div>)(\s*<span[^<>]*>[^<]*</span>)')
_SAVED_FROM = re.compile(r"saved from url=[^>]*rcpNo=\d{14}")
_END = re.compile(r"</(?:body|html)", re.IGNORECASE)
_HEAD = 2_000


class Page:
    def __init__(self, text: str) -> None:
        if not _END.search(text):
            raise InputError("is truncated: its HTML is never closed")
        saved_from = _SAVED_FROM.search(text, 0, _HEAD)
        self._address = saved_from[0] if saved_from else ""
        self._html = HtmlSource(_NOTICE_TITLE.sub(r"\1<h1>\2</h1>", _TITLE.sub(_heading, text)))

    def raw_blocks(self) -> list[Block]:
        return [part for block in self._html.raw_blocks() for part in _paragraphs(block)]

    def read(self, plain: bool = False) -> Document:
        blocks = self.raw_blocks()
        title = self._html.tree.css_first("title")
        metadata = notice_metadata(title.text() if title else "") or cover_metadata(blocks)
        blocks = arrange(blocks, plain, has_sections=True)
        return Document(
            blocks, self._html._claims.omissions(), with_receipt(metadata, self._address)
        )

    def audit(self, markdown: str, omissions: list[Omission]) -> Audit:
        return self._html.audit(markdown, omissions)


def _heading(title: re.Match[str]) -> str:
    level = min(int(title[1][-1]) + 1, 6) if title[1][-1].isdigit() else 1
    return f"<h{level}>{title[2]}</h{level}>"


def _paragraphs(block: Block) -> list[Block]:
    """Filers end most paragraphs with a line break, not with an element."""
    if isinstance(block, Heading):
        block.runs = tidy_runs(block.runs)
    if not isinstance(block, Paragraph) or block.marker:
        return [block]
    lines = [tidy_runs(line) for line in split_lines(block.runs)]
    return [Paragraph(runs, block.offset, block.align, block.size) for runs in lines if runs]
