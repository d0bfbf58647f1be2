"""Reading a DART filing: XML, or a page of the viewer or an exchange whose titles have a class."""

import re

from filingmill_builder.model.blocks import BOLD, Block, Cell, Heading, Paragraph, Run, Table
from filingmill_builder.model.numbers import VALUE, kind_of
from filingmill_builder.model.reading import Reading
from filingmill_builder.model.runs import shared_style, split_lines
from filingmill_builder.parse.dart import TITLE_LEVELS, DartFiling, Node
from filingmill_builder.readers.dart_metadata import cover_metadata, notice_metadata, with_receipt
from filingmill_builder.readers.dart_xml import read_blocks
lazy from filingmill_builder.parse.html import Element, Tree
lazy from filingmill_builder.readers.html import read_html

_PADDING = 4.0
_LEADER = re.compile(r"[-.·…ㆍ ]{8,}")
_RULES = re.compile(r"(?:\n[-=─═ ]{4,})+")


def read_dart(filing: DartFiling) -> Reading:
    main = filing.main
    if isinstance(main, Node):
        blocks = read_blocks(main)
        company, form = _stated(main, "COMPANY-NAME"), _stated(main, "DOCUMENT-NAME")
        reading = Reading(blocks, metadata=cover_metadata(blocks, company, form))
    else:
        reading = read_html(main)
        titles = _titles(main)
        blocks = [part for block in reading.blocks for part in _parts(block, titles)]
        reading.blocks = blocks
        reading.metadata = notice_metadata(main.title) or cover_metadata(blocks)
    _drop_ornaments(blocks)
    reading.metadata = with_receipt(reading.metadata, filing.address)
    reading.attachments = list(filing.attachments)
    reading.declares_sections = True
    return reading


def _stated(document: Node, name: str) -> str:
    node = document.find(name)
    return node.text().strip() if node else ""


def _titles(page: Tree) -> dict[str, int]:
    """The level of each title, by its text without spaces."""
    titles: dict[str, int] = {}
    for index, node in enumerate(page.nodes):
        if isinstance(node, Element) and node.name in ("p", "div"):
            level = TITLE_LEVELS.get(node.attributes.get("class", "").lower())
            if level:
                titles.setdefault("".join(page.text_of(index).split()), level)
    return titles


def _parts(block: Block, titles: dict[str, int]) -> list[Block]:
    if isinstance(block, Table):
        _undress(block)
    if not isinstance(block, Paragraph) or block.marker:
        return [block]
    level = titles.get("".join(block.text.split()))
    parts: list[Block]
    if level and shared_style(block.runs) & BOLD:
        parts = [Heading(level, [Run(" ".join(block.text.split()))])]
    else:
        # Filers end most paragraphs with a line break, not with an element.
        lines = [_trimmed(line) for line in split_lines(block.runs)]
        parts = [Paragraph(runs, block.offset, block.align, block.size) for runs in lines if runs]
    for part in parts:
        part.take_place_of(block)
    return parts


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


def _drop_ornaments(blocks: list[Block]) -> None:
    """Drop lines that filers type into cells: leaders in the contents, and rules under a total."""
    for table in blocks:
        if isinstance(table, Table):
            for row in table.rows:
                for cell in row:
                    text = cell.text
                    if len(text) > 4 and text[-1] in "-.·…ㆍ=─═":
                        _drop(cell, text, cell is not row[0] and cell is not row[-1])


def _drop(cell: Cell, text: str, is_between: bool) -> None:
    if is_between and _LEADER.fullmatch(text):
        cell.blocks = []
        return
    value, first = text.partition("\n")[0], cell.blocks[0]
    if not isinstance(first, Paragraph) or kind_of(value) != VALUE:
        return
    if _RULES.fullmatch(text, len(value)) and len(first.runs) == 1:
        first.runs = [Run(value, first.runs[0].style)]
        del cell.blocks[1:]
