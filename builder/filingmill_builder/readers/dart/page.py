"""A page of DART's viewer, or an exchange notice: HTML whose titles are marked by class."""

import re

from filingmill_builder.base.errors import InputError
from filingmill_builder.model.blocks import BOLD, Block, Heading, Paragraph, Run, Table
from filingmill_builder.model.reading import Reading
from filingmill_builder.model.runs import shared_style
from filingmill_builder.parse.html import Element
from filingmill_builder.readers.dart.metadata import cover_metadata, notice_metadata, with_receipt
from filingmill_builder.readers.dart.ornaments import drop_ornaments
from filingmill_builder.readers.html import HtmlSource
from filingmill_builder.readers.korean.spacing import split_lines

_LEVELS = {
    "cover-title": 1,
    "correction": 2,
    "xforms_title": 1,
    "part": 1,
    **{f"section-{depth}": min(depth + 1, 6) for depth in range(1, 7)},
}
# A page saved without its style sheet would not set its titles apart.
_TITLE_STYLE = "".join(
    f'p[class="{name}" i], div[class="{name}" i] {{font-weight:bold !important}}'
    for name in _LEVELS
)
_SAVED_FROM = re.compile(r"saved from url=[^>]{0,200}rcpNo=\d{14}")
_END = re.compile(r"</(?:body|html)", re.IGNORECASE)
_HEAD = 2_000
_PADDING = 4.0


class Page:
    def __init__(self, text: str) -> None:
        if not _END.search(text):
            raise InputError("is truncated: its HTML is never closed")
        saved_from = _SAVED_FROM.search(text, 0, _HEAD)
        self._address = saved_from[0] if saved_from else ""
        self.html = HtmlSource(text.encode("utf-8", "replace"), _TITLE_STYLE)
        tree = self.html.tree()
        self._titles: dict[str, int] = {}
        for index, node in enumerate(tree.nodes):
            if isinstance(node, Element) and node.name in ("p", "div"):
                level = _LEVELS.get(node.attributes.get("class", "").lower())
                if level:
                    self._titles.setdefault("".join(tree.text_of(index).split()), level)

    def raw_blocks(self) -> list[Block]:
        blocks = [part for block in self.html.raw_blocks() for part in self._parts(block)]
        drop_ornaments(blocks)
        return blocks

    def read(self) -> Reading:
        blocks = self.raw_blocks()
        metadata = notice_metadata(self.html.tree().title) or cover_metadata(blocks)
        return Reading(blocks, self.html.hidden(), with_receipt(metadata, self._address))

    def _parts(self, block: Block) -> list[Block]:
        if isinstance(block, Table):
            _undress(block)
        if not isinstance(block, Paragraph) or block.marker:
            return [block]
        level = self._titles.get("".join(block.text.split()))
        if level and shared_style(block.runs) & BOLD:
            return [Heading(level, [Run(" ".join(block.text.split()))])]
        # Filers end most paragraphs with a line break, not with an element.
        lines = [_trimmed(line) for line in split_lines(block.runs)]
        return [Paragraph(runs, block.offset, block.align, block.size) for runs in lines if runs]


def _trimmed(line: list[Run]) -> list[Run]:
    """Only spaces change: the page's own audit knows nothing of Hancom's characters."""
    runs = [run for run in line if run.text or run.link]
    if runs:
        runs[0].text = runs[0].text.lstrip()
        runs[-1].text = runs[-1].text.rstrip()
    return runs if any(run.link or run.text.strip() for run in runs) else []


def _undress(table: Table) -> None:
    """Mark the header's cells alone, and drop a notice's slight padding, which is no indent."""
    for number, row in enumerate(table.rows):
        for cell in row:
            cell.ruled = number < table.header_rows
            for block in cell.blocks:
                if isinstance(block, Table):
                    _undress(block)
        for block in row[0].blocks if row else ():
            if isinstance(block, Paragraph) and block.offset < _PADDING:
                block.offset = 0.0
