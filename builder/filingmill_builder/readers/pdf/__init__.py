"""PDF: each page's spans arranged into blocks."""

from collections.abc import Iterator, Sequence
from itertools import count, groupby

from filingmill_builder.base.body import Body
from filingmill_builder.geometry import Box
from filingmill_builder.geometry.sheets import Sheet, arrange_sheets
from filingmill_builder.model.blocks import Block, Notice, PageBreak, Paragraph, Run
from filingmill_builder.model.omissions import Omission, Reason
from filingmill_builder.model.reading import Attachment, Reading
from filingmill_builder.parse.pdf.page import (
    ORIGINS_A_PAGE,
    UNREADABLE,
    Layer,
    Page,
    Pdf,
    origin_of,
)
from filingmill_builder.readers.pdf.tagged import Children, declared_tables

_BY_OCR = "was read by OCR and is not audited"
_HAS_UNREADABLE = f"has glyphs that its fonts do not name, each written as {UNREADABLE}"


def read_pdf(pdf: Pdf, plain: bool = False) -> Reading:
    """If `plain`, no lines are joined: each is a paragraph or a row, unless rules enclose it."""
    own = {index: page for index, page in enumerate(pdf.pages) if index not in pdf.recognised}
    pictured = [index + 1 for index, page in own.items() if page.pictures and not page.lacks]
    omissions = [Omission(Reason.GRAPHIC, f"pictures on page {number}") for number in pictured]
    order = count()
    sheets = [
        _sheet(layer, [] if plain else page.structure, index, order)
        for index, page in own.items()
        for layer in page.layers
    ]
    arranged = iter(arrange_sheets(sheets, plain))
    gaps = _by_range(pdf.gaps)
    marks = _by_range(dict.fromkeys(pdf.recognised, _BY_OCR))
    blocks: list[Block] = [Notice(cause) for cause in pdf.outline.unread]
    for index, page in enumerate(pdf.pages):
        if index in own:
            content = [block for _ in page.layers for block in next(arranged)]
            foot = len(content)
            while foot and content[foot - 1].in_margin:
                foot -= 1
            asides = [Paragraph([Run(aside)]) for aside in page.asides]
            content[foot:foot] = _at(asides, origin_of(index, ORIGINS_A_PAGE))
        else:
            content = _at(pdf.recognised[index].blocks(), origin_of(index, 0))
        edge = PageBreak()
        edge.page_index = index + 1
        notices = [Notice(remarks[index]) for remarks in (gaps, marks) if index in remarks]
        blocks += [edge, *_at(notices, origin_of(index, 0)), *content]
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


def _has_unreadable(page: Page) -> bool:
    texts = [span.text for layer in page.layers for span in layer.spans]
    return UNREADABLE in "".join(texts + page.asides)


def _sheet(layer: Layer, structure: Children, index: int, order: Iterator[int]) -> Sheet:
    boxes = [
        Box([Run(text, style)], left, top, right, bottom, size, next(order), spaces)
        for text, style, left, top, right, bottom, size, _, spaces in layer.spans
    ]
    by_tag: dict[int, list[Box]] = {}
    for box, span in zip(boxes, layer.spans if structure else [], strict=False):
        by_tag.setdefault(span.tag, []).append(box)
    drawn = layer.levels, layer.uprights, layer.shades, layer.curves
    sheet = Sheet(layer.height, boxes, *drawn, declared_tables(structure, by_tag))
    sheet.area.origin, sheet.page_index = origin_of(index, 0), index + 1
    return sheet


def _at(blocks: Sequence[Block], origin: int) -> list[Block]:
    for block in blocks:
        block.origin, block.origin_end = origin, origin + 1
    return list(blocks)


def _by_range(remarks: dict[int, str]) -> dict[int, str]:
    """One sentence for each run of pages with the same remark, under the run's first index."""
    sentences = {}
    ordered = enumerate(sorted(remarks))
    for (_, remark), run in groupby(ordered, lambda pair: (pair[1] - pair[0], remarks[pair[1]])):
        first, *rest = (index for _, index in run)
        pages = f"each of pages {first + 1} to {rest[-1] + 1}" if rest else f"page {first + 1}"
        sentences[first] = f"{pages} {remark}"
    return sentences
