"""Fixed-width text as a block for each page, with EDGAR's layout tags blanked and reported."""

import re

from filingmill_builder.base.body import Body
from filingmill_builder.base.decoding import decode
from filingmill_builder.model.blocks import Block, Fixed, PageBreak, TableTags
from filingmill_builder.model.omissions import Omission, Reason
from filingmill_builder.model.reading import Options, Reading

# `<R>` opens and closes a revised passage. The number after `<PAGE>` counts EDGAR's own sheets.
_TAG = re.compile(r"<PAGE>(?: *(\d{1,4})(?= *$))?|</?(?:TABLE|CAPTION|S|C|FN|PAGE|R)>", re.I)
_PAGE = re.compile(r"<PAGE>", re.I)
_BLANKED = re.compile("[\0-\x08\x0b\x0e-\x1f\x7f\x85\xa0\u2028\u2029]")
_LATE_FORM_FEED = re.compile(r"\f(?<=[^\n\f]\f)(?![\f ]*(?:\n|\Z))")


def parse_text(body: Body, options: Options) -> str:
    """The text with one kind of line end and of space. A form feed starts or ends its line."""
    text = decode(body.read()).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    text = _BLANKED.sub(" ", text)
    if "\f" not in text:
        return text.expandtabs()
    # A form feed takes no column, so tabs are counted from after it.
    return "\f".join([part.expandtabs() for part in _LATE_FORM_FEED.sub("\n\f", text).split("\f")])


def read_text(text: str) -> Reading:
    """Pages with breaks between them. A block's `origin` counts the lines of `text` from 0."""
    pages = _Pages()
    for number, line in enumerate(text.split("\n")):
        if "<" in line or "\f" in line:
            pages.add_marked(line, number)
        else:
            pages.add(line.rstrip(), number)
    pages.end_page()
    return Reading(pages.blocks, pages.omissions)


class _Pages:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.omissions: list[Omission] = []
        self._lines: list[str] = []
        self._origins: list[int] = []
        self._tables: list[TableTags] = []
        self._open: TableTags | None = None

    def add(self, line: str, number: int) -> None:
        """One blank line stands for many."""
        if line or (self._lines and self._lines[-1]):
            self._lines.append(line)
            self._origins.append(number)

    def add_marked(self, line: str, number: int) -> None:
        """A line that may have tags or a form feed. If it has nothing else, it leaves no line."""
        shown = _TAG.sub(_blank, line.replace("\f", "")).rstrip()
        page = _PAGE.search(line)
        edge = page.start() if page else line.find("\f")
        breaks_after = edge > 0 and bool(shown[:edge].strip())
        if edge >= 0 and not breaks_after:
            self._break_page()
        tags = [*_TAG.finditer(line)]
        self.omissions += [Omission(Reason.FURNITURE, tag[1]) for tag in tags if tag[1]]
        names = [tag[0].upper() for tag in tags]
        if "<TABLE>" in names or "<CAPTION>" in names:
            self._end_table()
            self._open = TableTags(len(self._lines))
        if self._open and not self._open.columns and "<C>" in names:
            self._open.body = len(self._lines)
            self._open.columns = [tag.start() for tag in tags if tag[0].upper() == "<C>"]
        if "<FN>" in names:
            self._end_table()
        if shown:
            self.add(shown, number)
        if "</TABLE>" in names:
            self._end_table()
        if breaks_after:
            self._break_page()

    def _end_table(self) -> None:
        if self._open and self._open.start < len(self._lines):
            self._open.end = len(self._lines)
            self._tables.append(self._open)
        self._open = None

    def _break_page(self) -> None:
        self.end_page()
        if self.blocks and not isinstance(self.blocks[-1], PageBreak):
            self.blocks.append(PageBreak())

    def end_page(self) -> None:
        self._end_table()
        if self._lines:
            page = Fixed("\n".join(self._lines).rstrip("\n"))
            page.line_origins, page.tagged = tuple(self._origins), tuple(self._tables)
            page.joint = "\n\n"
            page.origin, page.origin_end = self._origins[0], self._origins[-1] + 1
            self.blocks.append(page)
        self._lines, self._origins, self._tables = [], [], []


def _blank(tag: re.Match[str]) -> str:
    return " " * len(tag[0])
