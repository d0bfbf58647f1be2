"""A table as the scorer reads it: rows of figures, each with its label, under headers.

Numbers and headers are found by rules of its own, so that a fault of the converter's cannot hide
itself here.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from filingmill_builder.model.blocks import RAISED, Cell, Run, Table
from filingmill_ocr_bench.scoring.alignment import plain_text, reach
from filingmill_ocr_bench.tables import cells_of, changed, columns_of, runs_of, unmarked

_CURRENCY = r"[A-Z]{0,3}[$€£¥₩₹]|RMB|EUR|USD|CHF|GBP"
_MARKS = r"(?:\(\w{1,2}\),?|\[\w{1,2}\]|[*†‡])"
_FIGURE = re.compile(
    rf"(?P<before>(?:{_CURRENCY}|[-+(△Δ])*+)"
    r"(?:(?P<digits>(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?|\.\d+)|(?<=-))"
    rf"(?P<after>(?:[%)x]|bps?|pts?)*+){_MARKS}*+"
)
_ONLY_MARKS = re.compile(f"{_MARKS}+")
_MARK_AFTER_TEXT = re.compile(rf"(?<=.){_MARKS}")
_OPENS = re.compile(rf"(?:{_CURRENCY}|\()+")
_CLOSES = re.compile(rf"[)%]+{_MARKS}*")
_LOOSE_SIGN = re.compile(f"{_OPENS.pattern}|{_CLOSES.pattern}")
_TYPED_RULE = re.compile(r"[-=_ ]{5,}")
_YEAR = re.compile(r"(?:19|20)\d\d")
_SPLIT_DIGITS = re.compile(r"\d \d(?!\d\d(?!\d))")
_NO_LETTER = re.compile(r"[^\w%$]|_")
_LONGEST_FIGURE = 60


@dataclass(frozen=True, slots=True)
class Text:
    """A cell's letters and digits, `bare` of its footnote marks and `whole`, with its `figure`."""

    bare: str = ""
    whole: str = ""
    figure: Decimal | str | None = None
    units: str = ""

    def __add__(self, other: Text) -> Text:
        return Text(self.bare + other.bare, self.whole + other.whole)


@dataclass(slots=True)
class Entry:
    cell: Cell
    text: Text
    columns: range


@dataclass(slots=True)
class Row:
    number: int
    label: Text
    own_label: Text
    """Without the cells that span down into it, which Markdown cannot show."""
    label_cells: list[Cell]
    entries: list[Entry]


@dataclass(slots=True)
class Part:
    """`header` has, for each of its rows, the text over each column that has any."""

    header: list[dict[int, Text]]
    rows: list[Row]
    width: int
    spans: dict[Text, int]
    """The most columns that each header stands over."""


class Reader:
    """Reads the key, and then a prediction with its help: the key says what a header looks like."""

    def __init__(self, key: Table) -> None:
        self._texts: dict[tuple[tuple[str, str], ...], Text] = {}
        cells = cells_of(key)
        raised = (run.text for _, cell in cells for run in runs_of(cell) if run.style & RAISED)
        self._marks = {"".join(plain_text(text).split()) for text in raised}
        header = [self._text([cell]) for row, cell in cells if row < key.header_rows]
        body = [(cell, self._text([cell])) for row, cell in cells if row >= key.header_rows]
        self._in_header = "|".join(text.whole for text in header)
        self._in_body = {text.whole for cell, text in body if cell.column}
        # Under a label that spans rows, the next column of words tells those rows apart.
        grouping = {cell.column for cell, _ in body if cell.rowspan > 1}
        numeric = {cell.column for cell, text in body if text.figure is not None}
        self._label_columns = next(
            (n for n in range(1, key.width) if n - 1 not in grouping or n in numeric), 1
        )
        self._word_columns = min(numeric - {0}, default=key.width)
        self.reach = reach(len(key.rows))
        self._widest = reach(key.width)
        self.key = self.read(key, key.header_rows)
        self.key.rows = [row for row in self.key.rows if row.number >= key.header_rows]

    def read(self, table: Table, header_rows: int | None = None) -> Part:
        """Only the key's `header_rows` are trusted: a model's markup may declare any."""
        originals: dict[Cell, Cell] = {}
        if header_rows is None:
            table, originals = self._closed_up(table)
            is_data = map(self._is_data, table.rows)
            header_rows = next((n for n, found in enumerate(is_data) if found), len(table.rows))
        moved = self._folded(table, header_rows)
        width = min(max(moved.values(), default=0) + 1, self._widest)
        slots: list[dict[int, list[Cell]]] = [{} for _ in table.rows]
        spanned: list[dict[int, list[Cell]]] = [{} for _ in table.rows]
        for row, cell in cells_of(table):
            slots[row].setdefault(moved[cell.column], []).append(cell)
            for below in spanned[row + 1 : row + cell.rowspan]:
                below[moved[cell.column]] = [cell]
        part = Part([], [], width, {})
        for number, starting in enumerate(slots):
            if all(_TYPED_RULE.fullmatch(c.text) for cells in starting.values() for c in cells):
                continue
            entries = [
                Entry(
                    originals.get(main := max(cells, key=lambda cell: len(cell.text)), main),
                    self._text(cells),
                    range(column, max(moved[columns_of(cell)[-1]] for cell in cells) + 1),
                )
                for column, cells in starting.items()
            ]
            labels = [e for e in entries if e.columns.start < self._label_columns]
            own = sum(dict.fromkeys(entry.text for entry in labels), Text())
            # A heading that spans the table is written in every column by Markdown.
            facts = [e for e in entries[len(labels) :] if e.text.figure is not None or e.text.whole]
            if all(e.text.figure is None and e.text.whole == own.whole for e in facts):
                facts = []
            over = {column: entry.text for entry in facts for column in entry.columns}
            if number < header_rows and facts:
                part.header.append(over)
                for entry in facts:
                    part.spans[entry.text] = max(part.spans.get(entry.text, 1), len(entry.columns))
            elif number < header_rows or not over or over not in part.header:
                above = (cells for at, cells in spanned[number].items() if at < self._label_columns)
                label = sum(map(self._text, above), Text()) + own
                if facts or own.whole:
                    part.rows.append(Row(number, label, own, [e.cell for e in labels], facts))
        return part

    def _closed_up(self, table: Table) -> tuple[Table, dict[Cell, Cell]]:
        """A row that is too long for its signs or marks in cells of their own has those rejoined.

        The second result has the cell that each moved one was.
        """
        ends = [columns_of(row[-1]).stop if row else 0 for row in table.rows]
        usual = min(filter(lambda end: end >= self.key.width, ends), default=table.width)
        rows, originals = [], {}
        for row, end in zip(table.rows, ends, strict=True):
            texts = ["".join(plain_text(cell.text).split()) for cell in row]
            loose = [t in self._marks or bool(_LOOSE_SIGN.fullmatch(t)) for t in texts]
            if end > usual and sum(loose) == end - usual and not loose[0]:
                kept: list[Cell] = []
                opening: list[Run] = []
                for at, cell in enumerate(row):
                    if not loose[at]:
                        kept.append(
                            changed(cell, opening + runs_of(cell), cell.column - sum(loose[:at]))
                        )
                        originals[kept[-1]], opening = cell, []
                    elif _OPENS.fullmatch(texts[at]):
                        opening += runs_of(cell)
                    elif _CLOSES.fullmatch(texts[at]):
                        runs_of(kept[-1]).extend(runs_of(cell))
                row = kept
            rows.append(row)
        return Table(rows), originals

    def _is_data(self, row: list[Cell]) -> bool:
        """Whether it has a cell of the key's body, or mostly figures that its header has not."""
        texts = [self._text([cell]) for cell in row if cell.blocks and cell.column]
        strange = [text for text in texts if text.whole not in self._in_header or not text.whole]
        strange = [text for text in strange if text.whole or text.figure]
        figures = [t for t in strange if t.figure is not None and not _YEAR.fullmatch(t.bare)]
        in_body = any(text.whole in self._in_body for text in strange if len(text.whole) > 1)
        return in_body or 2 * len(figures) > len([text for text in texts if text.whole != "$"])

    def _folded(self, table: Table, header_rows: int) -> dict[int, int]:
        """Each column's place once those of signs, brackets and marks have joined their figures."""
        texts: dict[int, list[str]] = {}
        headers: dict[int, list[str]] = {}
        for row, cell in cells_of(table):
            kept = texts if row >= header_rows else headers
            kept.setdefault(cell.column, []).append("".join(plain_text(cell.text).split()))
        moved = {}
        place, is_open = -1, False
        for column in range(table.width):
            own = texts.get(column, [])
            has_header = headers.get(column) not in (None, headers.get(column - 1))
            closes = all(
                _CLOSES.fullmatch(text) or (not has_header and self._is_mark(text)) for text in own
            )
            if not is_open and (place < 0 or not closes or (has_header and not own)):
                place += 1
            # A header may stand over the currency sign, with the figures in the next column.
            opens = column > 0 and bool(own) and all(map(_OPENS.fullmatch, own))
            is_open = opens or ((is_open or not column) and not own and column not in headers)
            moved[column] = place
        # Some engines cut a label into columns of words. Those that the key lacks rejoin it.
        numeric = (moved[column] for column, own in sorted(texts.items()) if _are_figures(own))
        extra = max(0, next(filter(None, numeric), 0) - self._word_columns)
        return {column: max(0, place - extra) for column, place in moved.items()}

    def _is_mark(self, text: str) -> bool:
        return text in self._marks or bool(_ONLY_MARKS.fullmatch(text))

    def _text(self, cells: Iterable[Cell]) -> Text:
        """The text of cells that stand side by side as one. Copies of a header count once."""
        pairs = tuple(dict.fromkeys((unmarked(cell), cell.text) for cell in cells))
        if pairs not in self._texts:
            texts = (" ".join(plain_text(" ".join(t)).split()) for t in zip(*pairs, strict=True))
            self._texts[pairs] = self._parsed(*texts)
        return self._texts[pairs]

    def _parsed(self, bare: str, whole: str) -> Text:
        without_leaders = bare.rstrip(". $")
        bare = (without_leaders if bare.count(".", len(without_leaders)) > 1 else bare) or whole
        first, _, last = bare.rpartition(" ")
        if last in self._marks and _figure_in(first):
            bare = first
        first, _, last = bare.partition(" ")
        if first in self._marks and not first.isdigit() and _figure_in(last):
            bare = last
        figure, units = _figure_in(bare) or (None, "")
        bare = _MARK_AFTER_TEXT.sub("", bare) if figure is None else bare
        letters = [_NO_LETTER.sub("", text).casefold() for text in (bare, whole)]
        if figure is None and not letters[1]:
            letters = [bare.strip(". _=")] * 2
        return Text(letters[0], letters[1], figure, units)


def _are_figures(texts: list[str]) -> bool:
    """Whether a column is one of figures, though many be misread."""
    return 3 * sum(any(map(str.isdigit, text)) or text == "-" for text in texts) > len(texts)


def _figure_in(text: str) -> tuple[Decimal | str, str] | None:
    """A figure's signed value, or "-" for a dash, and its currency and percent signs."""
    if len(text) > _LONGEST_FIGURE or _SPLIT_DIGITS.search(text):
        return None
    match = _FIGURE.fullmatch(text.replace(" ", ""))
    if match is None:
        return None
    signs = match["before"] + match["after"]
    units = re.sub(r"[-+()△Δ]", "", signs)
    if match["digits"] is None:
        return "-", units
    value = Decimal(match["digits"].replace(",", ""))
    return -value if re.search(r"[-()△Δ]", signs) else value, units
