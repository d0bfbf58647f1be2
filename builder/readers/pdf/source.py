"""A PDF as a source: its pages scanned once, then laid out and audited."""

from itertools import groupby

from builder.audit.pdf import audit_pages
from builder.audit.report import Audit
from builder.body import Body
from builder.geometry import Box, Rule
from builder.geometry.sheets import Sheet, arrange_plainly, arrange_sheets
from builder.layout import lay_out, lay_out_plainly
from builder.model import Block, Notice, PageBreak, Paragraph, Run
from builder.omissions import Omission, Reason
from builder.readers.korean.symbols import standard
from builder.readers.pdf import isolation
from builder.readers.pdf.page import Layer, Outline, Page
from builder.source import Attachment, Document, Options

_LEAST_TASK_PAGES = 50
_MOST_TASKS = 40
_ADVICE = "name an engine with --ocr, such as tesseract or mistral"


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
            from builder.readers.pdf.recognition import recognise

            wanted = list(indexes if options.ocr_all else self._gaps)
            self._recognised, trouble = recognise(body, wanted, options)
            self._gaps = {
                index: f"{self._gaps.get(index, 'was to be read by OCR')}, and {cause}"
                for index, cause in trouble.items()
                if index in self._gaps or index in self._recognised
            }
        else:
            self._gaps = {index: f"{lacks}: {_ADVICE}" for index, lacks in self._gaps.items()}

    def read(self, plain: bool = False) -> Document:
        omissions: list[Omission] = []
        gaps = _by_range(self._gaps)
        marks = _by_range(dict.fromkeys(self._recognised, "was read by OCR and is not audited"))
        blocks: list[Block] = [Notice(cause) for cause in self._outline.unread]
        for index, content in enumerate(self._contents(omissions, plain)):
            for notices in (gaps, marks):
                if index in notices:
                    blocks += [Notice(notices[index]), PageBreak()]
            blocks += [*content, PageBreak()]
        return Document(
            lay_out_plainly(blocks) if plain else lay_out(blocks, omissions),
            omissions,
            attachments=[Attachment(name, Body.of(data)) for name, data in self._outline.files],
            unread=[*self._outline.unread, *gaps.values()],
        )

    def audit(self, markdown: str, omissions: list[Omission]) -> Audit:
        recognised = {index: self._recognised_blocks(index) for index in self._recognised}
        return audit_pages([page.shown for page in self._pages], recognised, markdown, omissions)

    def _contents(self, omissions: list[Omission], plain: bool) -> list[list[Block]]:
        """The blocks of each page."""
        own = {i: page for i, page in enumerate(self._pages) if i not in self._recognised}
        sheets = [_sheet(layer) for page in own.values() for layer in page.layers]
        arranged = iter(arrange_plainly(sheets) if plain else arrange_sheets(sheets, omissions))
        contents = []
        for index, page in enumerate(self._pages):
            if index not in own:
                contents.append(self._recognised_blocks(index))
                continue
            blocks = [block for _ in page.layers for block in next(arranged)]
            contents.append(blocks + [Paragraph([Run(standard(text))]) for text in page.asides])
            if page.pictures and not page.lacks:
                omissions.append(Omission(Reason.GRAPHIC, f"pictures on page {index + 1}"))
        return contents

    def _recognised_blocks(self, index: int) -> list[Block]:
        from builder.ocr.page import page_blocks

        return page_blocks(self._recognised[index])


def _sheet(layer: Layer) -> Sheet:
    boxes = [
        Box([Run(standard(text), style)], left, top, right, bottom, size)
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
