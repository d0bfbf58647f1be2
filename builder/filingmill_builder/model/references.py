"""Items that are not where their heading is: they point elsewhere, or an index lists them."""

import re
from collections.abc import Iterable, Sequence

from filingmill_builder.base.errors import FilingmillError
from filingmill_builder.model.blocks import Block, Heading, Paragraph, Table, block_text
from filingmill_builder.model.sections import Page

_LONGEST_POINTER = 900
_POINTS = re.compile(
    r"(?i)\b(?:incorporated|included|set forth|appears?|appearing|contained|found|presented"
    r"|submitted|refer|reference|see|listed|begins?|beginning|provided|follows?|following)\b"
)
_IN_THIS_FILING = re.compile(
    r"(?i)\bpages?\W{1,3}(?:[A-Z]\W)?\d|\bitem 1[458]\b|\bpart iv\b|\bexhibit 13\b"
    r"|annual report to (?:\w+ )?(?:share|stock)(?:holders|owners)|(?:separate|financial) section"
    r"|index to (?:\w+ ){0,2}financial statements|signature page"
)
_ANYWHERE = re.compile(r"(?i)\b(?:proxy|information) statement|\bnotes? \d|\bitem \d|\bform 10-k")
_OF_A_PROXY = re.compile(r"(?i)\b(?:proxy|information) statement")
_PAGE = r"(?:[A-Z]-)?\d{1,3}"
_RANGE = re.compile(rf"(?<![\w.-])({_PAGE})(?: ?(?:[-–—]|to|through) ?({_PAGE}))?(?![\w-]|\.\d)")
_PAGES = re.compile(rf"(?i)\bpages?\W{{1,3}}((?:{_PAGE}(?: ?(?:[-–—,]|to|through|and) ?)*)+)")


class ItemElsewhereError(FilingmillError, LookupError):
    """The filing has the Item's text, but not as a section under that Item's heading.

    `reference` is what the filing says of it, and `pages` are the pages that this names.
    """

    def __init__(self, message: str, reference: str = "", pages: Sequence[Page] = ()) -> None:
        super().__init__(message)
        self.reference = reference
        self.pages = tuple(pages)


def pointer_in(blocks: Iterable[Block]) -> str | None:
    """The words of a section that does nothing but point to another place."""
    text = ""
    for block in blocks:
        if isinstance(block, Table) or len(text) > _LONGEST_POINTER:
            return None
        if not isinstance(block, Heading) and not block.in_margin:
            text += " " + block_text(block)
    text = " ".join(text.split())
    names_a_place = _IN_THIS_FILING.search(text) or _ANYWHERE.search(text)
    return (
        text if len(text) <= _LONGEST_POINTER and names_a_place and _POINTS.search(text) else None
    )


def points_within_filing(reference: str) -> bool:
    return _IN_THIS_FILING.search(reference) is not None and not _OF_A_PROXY.search(reference)


def index_entry(blocks: Iterable[Block], item: str) -> tuple[str, str] | None:
    """An Item's row in a cross-reference index, and the cell that gives its pages."""
    label = re.compile(rf"(?i)(?:item\s*{re.escape(item)}\b\.?|{re.escape(item)}\.)(?!\d)")
    for table in blocks:
        if isinstance(table, Table) and any(
            "item" in cell.text.lower() for row in table.rows[:12] for cell in row
        ):
            for row in table.rows:
                first = row[0].blocks[0] if row and row[0].blocks else None
                if len(row) > 1 and isinstance(first, Paragraph) and label.match(first.text):
                    return " ".join(" ".join(cell.text for cell in row).split()), row[-1].text
    return None


def pages_named(text: str, pages: Sequence[Page], bare: bool = False) -> list[Page]:
    """The pages that `on pages 46–60 and F-1` names or, if `bare`, that `46-60, F-1` does."""
    labels = [page.page for page in pages]
    named: list[Page] = []
    for listed in [text] if bare else _PAGES.findall(text):
        for first, last in _RANGE.findall(listed):
            if first in labels:
                start = labels.index(first)
                stop = labels.index(last, start) if last in labels[start:] else start
                named += pages[start : stop + 1]
    return named
