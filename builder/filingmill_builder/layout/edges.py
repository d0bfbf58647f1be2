"""The short lines at the head and the foot of each page, where furniture may stand."""

import re
from typing import Final

from filingmill_builder.model.blocks import (
    CENTER,
    IMAGE,
    LEFT,
    RAISED,
    Block,
    Fixed,
    Heading,
    PageBreak,
    Paragraph,
    Table,
)
from filingmill_builder.model.runs import split_lines, text_lines

_HEAD_LINES: Final = 8
_FOOT_LINES: Final = 6
_LONGEST_LINE: Final = 170
_MOST_LINES: Final = 6
_TYPED_MARGIN: Final = 15

_FOLIO: Final = r"((?:[a-z]{1,3} ?[-–‑] ?|\d{1,2}[a-z]?[-–])?)(\d{1,4}|[ivx]{1,6})"
_LONE_FOLIO: Final = re.compile(
    rf"[-–—\[|~ ]*(?:page:? ?)?\(?{_FOLIO}\)?(?: ?(?:of|/) ?\d+(?: pages)?| ?쪽)?[-–—\]|~. ]*"
)
_FOLIO_IN_LINE: Final = re.compile(
    rf"\bpage:? {_FOLIO}\b(?: of \d+(?: pages)?)?|^{_FOLIO} |(?<=[ |/]){_FOLIO}$"
    rf"|\| -? ?{_FOLIO} ?-? \|"
)
_COUNTED_THING: Final = re.compile(
    r"\b(?:exhibit|note|item|schedule|annex|appendix|article|section|part|table|figure|example|form"
    r"|proposal|class|series|no\.|attachment|rider|level|tier|phase|group|loan|fund|year) $"
)
_CONTINUED: Final = re.compile(
    r"[-–—,:( ]*\b(?:continued|concluded|cont['’]d|cont\.)[).]*|\(계속\)"
)
_NOT_A_WORD: Final = re.compile(r"[\W_]+")
_NO_LETTERS: Final = bytes([code for code in range(128) if not chr(code).isalnum()])
_ROMAN: Final = {"i": 1, "v": 5, "x": 10}


class Folio:
    """What may be a page's number: `label` as printed, which is number `value` of its `series`."""

    def __init__(self, label: str, series: str, digits: str, alone: bool) -> None:
        self.label = label
        self.series = series if digits.isdecimal() else series + "i"
        self.value = int(digits) if digits.isdecimal() else _roman_value(digits)
        self.alone = alone


class Line:
    """Line `number` of `count` in the block at `index`. A table's row has ` | ` between its cells.

    `shape` is what stays the same from page to page: its letters, without the page's number and
    without `(continued)`. It `recurs` if a page nearby has that shape at the same edge, it
    `runs_on` if several pages in a row do, and it `repeats` if it is not the first of those.
    """

    def __init__(self, index: int, number: int, block: Block, text: str, align: int) -> None:
        self.index = index
        self.number = number
        self.block = block
        self.text = text
        self.align = align
        self.count = 1
        self.picture = ""
        self.recurs = False
        self.runs_on = False
        self.repeats = False
        self.goes = False
        self.folio: Folio | None = None
        self.rest = text
        lower = text.lower()
        if len(lower) == len(text) and _may_have_folio(lower):
            alone = _LONE_FOLIO.fullmatch(lower)
            for found in [alone] if alone is not None else _FOLIO_IN_LINE.finditer(lower):
                self._take_folio(found, lower)
        self.continued = _may_be_continued(lower) and _CONTINUED.search(lower) is not None
        self.shape = shape_of(self.rest)

    def _take_folio(self, found: re.Match[str], lower: str) -> None:
        last = found.lastindex or 0
        digits: str = found.group(last)
        alone = found.end() - found.start() == len(lower)
        is_year = len(digits) == 4 and digits.startswith(("19", "20"))
        if not is_year and _COUNTED_THING.search(lower, 0, found.start()) is None:
            label = self.text[found.start(last - 1) : found.end(last)].replace(" ", "")
            self.folio = Folio(label, _NOT_A_WORD.sub("", found.group(last - 1)), digits, alone)
            self.rest = self.text[: found.start()] + " " + self.text[found.end() :]


class Page:
    """The blocks `start` to `stop` between two breaks, with the lines from each edge inward."""

    def __init__(self, blocks: list[Block], start: int, stop: int) -> None:
        self.start = start
        self.stop = stop
        self.label: str | None = None
        self.numbered_at_head = False
        known: dict[int, list[Line]] = {}
        self.head = _side(blocks, range(start, stop), _HEAD_LINES, known)
        self.foot = _side(blocks, range(stop - 1, start - 1, -1), _FOOT_LINES, known)

    def side(self, is_foot: bool) -> list[Line]:
        return self.foot if is_foot else self.head


def pages_in(blocks: list[Block]) -> list[Page]:
    breaks = [at for at, block in enumerate(blocks) if isinstance(block, PageBreak)]
    spans = zip([0] + [at + 1 for at in breaks], [*breaks, len(blocks)], strict=True)
    return [Page(blocks, start, stop) for start, stop in spans if start < stop]


def shape_of(text: str) -> str:
    lower = text.lower()
    if _may_be_continued(lower):
        lower = _CONTINUED.sub("", lower)
    if lower.isascii():
        return lower.encode().translate(None, _NO_LETTERS).decode()
    return _NOT_A_WORD.sub("", lower)


def _may_be_continued(lower: str) -> bool:
    return (
        "ontinued" in lower
        or "oncluded" in lower
        or "계속" in lower
        or "cont." in lower
        or "’d" in lower
        or "'d" in lower
    )


def _may_have_folio(lower: str) -> bool:
    """A quick look, which spares most lines a search."""
    if len(lower) < 30 or lower[-1].isdigit() or "|" in lower or "page" in lower:
        return True
    first, last = lower[: lower.find(" ")], lower[lower.rfind(" ") + 1 :]
    return first[-1:].isdigit() or not first.strip("ivx") or not last.strip("ivx")


def without_lines(block: Block, numbers: set[int]) -> Block | None:
    """What is left of a block at a page's edge."""
    if isinstance(block, Table):
        block.rows = [row for at, row in enumerate(block.rows) if at not in numbers]
        return block if any(block.rows) else None
    if isinstance(block, Fixed):
        typed = [line for at, line in enumerate(block.text.split("\n")) if at not in numbers]
        block.text = "\n".join(typed).strip("\n")
        return block if block.text else None
    if not isinstance(block, Paragraph):
        return None
    lines = enumerate(split_lines(block.runs))
    block.runs = text_lines([line for at, line in lines if at not in numbers])
    return block if block.runs else None


def _side(
    blocks: list[Block], indices: range, most: int, known: dict[int, list[Line]]
) -> list[Line]:
    side: list[Line] = []
    for index in indices:
        if index not in known:
            known[index] = _lines_of(blocks[index], index)
        lines = known[index]
        side.extend(lines if indices.step > 0 else reversed(lines))
        if not lines or len(side) >= most:
            break
    return side


def _lines_of(block: Block, index: int) -> list[Line]:
    """The lines of a block that is small enough to be furniture, and none of any other."""
    if isinstance(block, Table):
        rows = [(at, row) for at, row in enumerate(block.rows[: 2 * _MOST_LINES + 1]) if row]
        # More cells than a left, a middle and a right are a table's header or its data.
        if len(block.rows) > 2 * _MOST_LINES or len(rows) > 3 or any(len(x) > 3 for _, x in rows):
            return []
        if any(cell.rowspan > 1 for _, row in rows for cell in row) and len(rows) > 1:
            return []
        texts = [(at, " | ".join([cell.text for cell in row if cell.text])) for at, row in rows]
        return _lines(block, index, texts, CENTER if len(rows) == 1 else LEFT)
    if isinstance(block, Fixed) and not block.is_table:
        typed = block.text.split("\n", _MOST_LINES)
        is_centred = len(typed) == 1 and not typed[0][:_TYPED_MARGIN].strip()
        return _lines(block, index, list(enumerate(typed)), CENTER if is_centred else LEFT)
    if isinstance(block, Heading):
        return _lines(block, index, [(0, block.text)], LEFT)
    if not isinstance(block, Paragraph) or block.marker:
        return []
    lines = _lines(block, index, list(enumerate(block.text.split("\n"))), block.align)
    for line in lines[:1]:
        if block.runs and block.runs[0].style & RAISED and line.folio is not None:
            line.folio, line.shape = None, shape_of(line.text)  # a footnote's mark
    pictures = [run.link or run.text or "-" for run in block.runs if run.style & IMAGE]
    if pictures and len(lines) == 1:
        lines[0].picture = " ".join(pictures)
    return [] if pictures and len(lines) > 1 else lines


def _lines(block: Block, index: int, texts: list[tuple[int, str]], align: int) -> list[Line]:
    if len(texts) > _MOST_LINES or any(len(text) > 2 * _LONGEST_LINE for _, text in texts):
        return []
    spaced = [(number, " ".join(text.split())) for number, text in texts]
    if any(len(text) > _LONGEST_LINE for _, text in spaced):
        return []
    lines = [Line(index, number, block, text, align) for number, text in spaced]
    for line in lines:
        line.count = len(lines)
    return lines


def _roman_value(letters: str) -> int:
    worths = [_ROMAN.get(letter, 0) for letter in letters] + [0]
    return sum([-w if w < worths[at + 1] else w for at, w in enumerate(worths[:-1])])
