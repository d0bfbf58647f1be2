"""PDF: each page's spans arranged into blocks. A block's origin is its range of pages, from 0."""

from collections.abc import Iterator
from itertools import count, groupby

from filingmill_builder.base.body import Body
from filingmill_builder.geometry import Box
from filingmill_builder.geometry.sheets import Sheet, arrange_plainly, arrange_sheets
from filingmill_builder.model.blocks import Block, Notice, PageBreak, Paragraph, Run
from filingmill_builder.model.omissions import Omission, Reason
from filingmill_builder.model.reading import Attachment, Reading
from filingmill_builder.parse.pdf.page import UNREADABLE, Layer, Page, Pdf

_BY_OCR = "was read by OCR and is not audited"
_HAS_UNREADABLE = f"has glyphs that its fonts do not name, each written as {UNREADABLE}"


def read_pdf(pdf: Pdf, plain: bool = False) -> Reading:
    """If `plain`, nothing is guessed: each line outside a ruled table is a paragraph."""
    own = {index: page for index, page in enumerate(pdf.pages) if index not in pdf.recognised}
    omissions = [omission for index, page in own.items() for omission in _omissions(index, page)]
    order = count()
    sheets = [_sheet(layer, order) for page in own.values() for layer in page.layers]
    arranged = iter(arrange_plainly(sheets) if plain else arrange_sheets(sheets, omissions))
    gaps = _by_range(pdf.gaps)
    marks = _by_range(dict.fromkeys(pdf.recognised, _BY_OCR))
    blocks: list[Block] = [Notice(cause) for cause in pdf.outline.unread]
    for index, page in enumerate(pdf.pages):
        if index in own:
            content = [block for _ in page.layers for block in next(arranged)]
            foot = len(content)
            while foot and content[foot - 1].in_margin:
                foot -= 1
            content[foot:foot] = [Paragraph([Run(aside)]) for aside in page.asides]
        else:
            content = pdf.recognised[index].blocks()
        edge = PageBreak()
        edge.page_index = index + 1
        notices = [Notice(remarks[index]) for remarks in (gaps, marks) if index in remarks]
        for block in (edge, *notices, *content):
            block.origin, block.origin_end = index, max(block.origin_end, 1) + index
            blocks.append(block)
    garbled = [i for i, page in own.items() if i not in pdf.gaps and _has_unreadable(page)]
    return Reading(
        blocks,
        omissions,
        attachments=[Attachment(name, Body.of(data)) for name, data in pdf.outline.files],
        unread=[
            *pdf.outline.unread,
            *gaps.values(),
            *_by_range(dict.fromkeys(garbled, _HAS_UNREADABLE)).values(),
        ],
    )


def _omissions(index: int, page: Page) -> Iterator[Omission]:
    if page.pictures and not page.lacks:
        yield Omission(Reason.GRAPHIC, f"pictures on page {index + 1}")
    if page.unseen:
        yield Omission(Reason.HIDDEN, page.unseen)


def _has_unreadable(page: Page) -> bool:
    texts = [span.text for layer in page.layers for span in layer.spans]
    return UNREADABLE in "".join(texts + page.asides)


def _sheet(layer: Layer, order: Iterator[int]) -> Sheet:
    boxes = [
        Box([Run(text, style)], left, top, right, bottom, size, next(order), spaces)
        for text, style, left, top, right, bottom, size, _, spaces in layer.spans
    ]
    return Sheet(layer.height, boxes, layer.levels, layer.uprights, layer.shades, layer.curves)


def _by_range(remarks: dict[int, str]) -> dict[int, str]:
    """One sentence for each run of pages with the same remark, under the run's first index."""
    sentences = {}
    ordered = enumerate(sorted(remarks))
    for (_, remark), run in groupby(ordered, lambda pair: (pair[1] - pair[0], remarks[pair[1]])):
        first, *rest = (index for _, index in run)
        pages = f"each of pages {first + 1} to {rest[-1] + 1}" if rest else f"page {first + 1}"
        sentences[first] = f"{pages} {remark}"
    return sentences
