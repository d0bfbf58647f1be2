"""A PDF as a source: its pages scanned once, then laid out and audited."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count, groupby

from filingmill_builder.audit.pdf import Recognised, audit_pages
from filingmill_builder.base.body import Body
from filingmill_builder.geometry import Box, Rule
from filingmill_builder.geometry.sheets import Sheet, arrange_plainly, arrange_sheets
from filingmill_builder.layout import lay_out, lay_out_plainly
from filingmill_builder.model.audit import Audit
from filingmill_builder.model.blocks import Block, Notice, PageBreak, Paragraph, Run, block_text
from filingmill_builder.model.omissions import Omission, Reason
from filingmill_builder.model.reading import Attachment, Options, Reading
from filingmill_builder.parse.hancom import standard
from filingmill_builder.parse.pdf import isolation
from filingmill_builder.parse.pdf.page import Layer, Outline, Page, Shown
from filingmill_builder.writers.markdown import write

_LEAST_TASK_PAGES = 50
_MOST_TASKS = 40
_ADVICE = "name an engine with --ocr, such as tesseract or mistral"

Arranger = Callable[[list[Sheet]], list[list[Block]]]


class PdfSource:
    def __init__(self, body: Body, options: Options) -> None:
        body = isolation.sendable(body, self)
        self._outline: Outline = isolation.run("scanning", "outline", [body])[0]
        indexes = range(self._outline.pages)
        step = max(_LEAST_TASK_PAGES, len(indexes) // _MOST_TASKS)
        tasks = [(body, indexes[start : start + step]) for start in indexes[::step]]
        self._pages: list[Page] = [
            page for pages in isolation.run("scanning", "scan", tasks) for page in pages
        ]
        self._recognised: dict[int, str] = {}
        self._gaps = {i: page.lacks for i, page in enumerate(self._pages) if page.lacks}
        if options.ocr:
            from filingmill_builder.convert.recognition import recognise

            wanted = list(indexes if options.ocr_all else self._gaps)
            self._recognised, trouble = recognise(body, wanted, options)
            self._gaps = {
                index: f"{self._gaps.get(index, 'was to be read by OCR')}, and {cause}"
                for index, cause in trouble.items()
                if index in self._gaps or index in self._recognised
            }
        else:
            self._gaps = {index: f"{lacks}: {_ADVICE}" for index, lacks in self._gaps.items()}

    def read(self, plain: bool = False) -> Reading:
        """If `plain`, pages stand alone, and any that then fails its audit is left as it is."""
        omissions = [
            Omission(Reason.GRAPHIC, f"pictures on page {index + 1}")
            for index, page in enumerate(self._pages)
            if page.pictures and not page.lacks and index not in self._recognised
        ]
        indexes = range(len(self._pages))
        if plain:
            contents = [self._page_alone(index) for index in indexes]
        else:
            contents = self._contents(indexes, partial(arrange_sheets, omissions=omissions))
        gaps = _by_range(self._gaps)
        marks = _by_range(dict.fromkeys(self._recognised, "was read by OCR and is not audited"))
        blocks: list[Block] = [Notice(cause) for cause in self._outline.unread]
        edge = [] if plain else [PageBreak()]
        for index, content in enumerate(contents):
            for notices in (gaps, marks):
                if index in notices:
                    blocks += [Notice(notices[index]), *edge]
            blocks += [*content, *edge]
        return Reading(
            blocks,
            omissions,
            attachments=[Attachment(name, Body.of(data)) for name, data in self._outline.files],
            unread=[*self._outline.unread, *gaps.values()],
            laid_out=plain,
        )

    def audit(self, markdown: str, omissions: list[Omission]) -> Audit:
        return audit_pages(map(self._witness, range(len(self._pages))), markdown, omissions)

    def _witness(self, index: int) -> Shown | Recognised:
        if index in self._recognised:
            return Recognised("\n".join(map(block_text, self._recognised_blocks(index))))
        return self._pages[index].shown

    def _page_alone(self, index: int) -> list[Block]:
        blocks = lay_out(self._contents([index], partial(arrange_sheets, omissions=[]))[0], [])
        if audit_pages([self._witness(index)], write(blocks), []).passed:
            return blocks
        return lay_out_plainly(self._contents([index], arrange_plainly)[0])

    def _contents(self, indexes: Sequence[int], arrange: Arranger) -> list[list[Block]]:
        """The blocks of each of these pages."""
        own = [index for index in indexes if index not in self._recognised]
        arranged = iter(arrange(_sheets([x for index in own for x in self._pages[index].layers])))
        contents = []
        for index in indexes:
            page = self._pages[index]
            if index in self._recognised:
                contents.append(self._recognised_blocks(index))
            else:
                blocks = [block for _ in page.layers for block in next(arranged)]
                contents.append(blocks + [Paragraph([Run(standard(x))]) for x in page.asides])
        return contents

    def _recognised_blocks(self, index: int) -> list[Block]:
        from filingmill_builder.ocr.page import page_blocks

        return page_blocks(self._recognised[index])


def _sheets(layers: list[Layer]) -> list[Sheet]:
    order = count()
    return [_sheet(layer, order) for layer in layers]


def _sheet(layer: Layer, order: Iterator[int]) -> Sheet:
    boxes = [
        Box([Run(standard(text), style)], left, top, right, bottom, size, next(order))
        for text, style, left, top, right, bottom, size in layer.spans
    ]
    levels, uprights, edges = (
        [Rule(*stroke) for stroke in strokes]
        for strokes in (layer.levels, layer.uprights, layer.edges)
    )
    return Sheet(layer.height, boxes, levels, uprights, edges)


def _by_range(remarks: dict[int, str]) -> dict[int, str]:
    """One sentence for each run of pages with the same remark, under the run's first index."""
    sentences = {}
    ordered = enumerate(sorted(remarks))
    for (_, remark), run in groupby(ordered, lambda pair: (pair[1] - pair[0], remarks[pair[1]])):
        first, *rest = (index for _, index in run)
        pages = f"each of pages {first + 1} to {rest[-1] + 1}" if rest else f"page {first + 1}"
        sentences[first] = f"{pages} {remark}"
    return sentences
