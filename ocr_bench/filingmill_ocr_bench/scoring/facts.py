"""The score that ranks: the facts of a table that a prediction has right.

A fact is a cell of the body with the label of its row and the headers over it. So it makes no
difference how a prediction spans, stacks or styles its cells, or into how many parts it cuts the
table. This module reads numbers and finds headers by rules of its own, so that a fault of the
converter's cannot hide itself here.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise, takewhile

from rapidfuzz.distance import Indel, LCSseq

from filingmill_builder.model.blocks import RAISED, Cell, Run, Table
from filingmill_ocr_bench.scoring.alignment import align_freely, plain_text, reach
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
_YEAR = re.compile(r"(?:19|20)\d\d")
_LEADERS = re.compile(r"(?: ?\.){2,}(?=[\s$]*$)")
_SPLIT_DIGITS = re.compile(r"\d \d(?!\d\d(?!\d))")
_NO_LETTER = re.compile(r"[^\w%$]|_")
_LONGEST_FIGURE = 60

_LEAST_LIKENESS = 0.6
_FOR_A_WRONG_DIGIT = 0.5
_FOR_A_WRONG_UNIT = 0.9
_WEIGHT_OF_A_SHARED_HEADER = 0.25


@dataclass(frozen=True, slots=True)
class FactScore:
    """`earned` has the credit of each of the key's facts, and `given` that of the prediction's.

    `invented` has, for each part of the prediction, the rows that stand for none of the key's.
    """

    earned: dict[Cell, float]
    given: dict[Cell, float]
    surplus: int
    invented: list[list[int]]

    @property
    def f1(self) -> float:
        """A fact that is left out counts against precision too, just as a wrong one does."""
        facts = len(self.earned)
        return 2 * sum(self.earned.values()) / (2 * facts + self.surplus) if facts else 0.0


@dataclass(frozen=True, slots=True)
class _Text:
    """A cell's letters and digits, `bare` of its footnote marks and `whole`, with its `figure`."""

    bare: str = ""
    whole: str = ""
    figure: Decimal | str | None = None
    units: str = ""

    def __add__(self, other: _Text) -> _Text:
        return _Text(self.bare + other.bare, self.whole + other.whole)


@dataclass(slots=True)
class _Entry:
    cell: Cell
    text: _Text
    columns: range


@dataclass(slots=True)
class _Row:
    number: int
    label: _Text
    own_label: _Text
    """Without the cells that span down into it, which Markdown cannot show."""
    label_cells: list[Cell]
    entries: list[_Entry]


@dataclass(slots=True)
class _Part:
    """`header` has, for each of its rows, the text over each column that has any."""

    header: list[dict[int, _Text]]
    rows: list[_Row]
    width: int
    spans: dict[_Text, int]
    """The most columns that each header stands over."""


def score_facts(key: Table, parts: Sequence[Table]) -> FactScore:
    """Score the flat tables of a prediction against the main answer."""
    reader = _Reader(key)
    wanted = reader.key
    earned = {entry.cell: 0.0 for row in wanted.rows for entry in row.entries}
    headings = {row.label_cells[0]: 0.0 for row in wanted.rows if _is_heading(row)}
    rows: list[tuple[int, _Row]] = []
    columns: list[dict[tuple[int, int], float]] = []
    header: list[dict[int, _Text]] = []
    for number, table in enumerate(parts):
        part = reader.read(table)
        # A part with no header of its own goes on under the one before.
        header = part.header if any(part.header) else header
        columns.append(_column_credits(wanted, header, part) if len(rows) < reader.reach else {})
        rows += [(number, row) for row in part.rows]
    near = [row for _, row in rows[: reader.reach]]
    given = {entry.cell: 0.0 for _, row in rows for entry in row.entries}
    claims = len(given)
    matches = []
    paired = set()
    for (due, at), label in _row_credits(wanted.rows, near).items():
        part_number, row = rows[at]
        own = wanted.rows[due]
        paired.add(at)
        if _is_heading(own):
            headings[own.label_cells[0]] = max(headings[own.label_cells[0]], label)
        for fact in own.entries:
            for entry in row.entries:
                if value := _value_credit(fact.text, entry.text):
                    pairs = ((mine, theirs) for mine in fact.columns for theirs in entry.columns)
                    place = max(columns[part_number].get(pair, 0.0) for pair in pairs)
                    matches.append((value * label * place, fact.cell, entry.cell))
    copies: Counter[Cell] = Counter()
    for credit, fact_cell, cell in sorted(matches, key=lambda match: -match[0]):
        # Markdown writes a spanning cell once in each slot that it covers.
        if credit and not given[cell] and copies[fact_cell] < fact_cell.colspan * fact_cell.rowspan:
            claims -= copies[fact_cell] > 0
            copies[fact_cell] += 1
            earned[fact_cell] = max(earned[fact_cell], credit)
            given[cell] = credit
    invented: list[list[int]] = [[] for _ in parts]
    for at, (part_number, row) in enumerate(rows):
        if at not in paired and row.entries:
            invented[part_number].append(row.number)
    return FactScore(earned | headings, given, max(0, claims - len(earned)), invented)


def _is_heading(row: _Row) -> bool:
    """A label with no figures, such as `Current assets:`, is a fact of its own."""
    return not row.entries and bool(row.own_label.whole)


class _Reader:
    """Reads the key, and then a prediction with its help: the key says what a header looks like."""

    def __init__(self, key: Table) -> None:
        self._texts: dict[tuple[tuple[str, str], ...], _Text] = {}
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

    def read(self, table: Table, header_rows: int | None = None) -> _Part:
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
        part = _Part([], [], width, {})
        for number, starting in enumerate(slots):
            entries = [
                _Entry(
                    originals.get(main := max(cells, key=lambda cell: len(cell.text)), main),
                    self._text(cells),
                    range(column, max(moved[columns_of(cell)[-1]] for cell in cells) + 1),
                )
                for column, cells in starting.items()
            ]
            labels = [e for e in entries if e.columns.start < self._label_columns]
            own = sum(dict.fromkeys(entry.text for entry in labels), _Text())
            # A heading that spans the table is written in every column by Markdown.
            facts = [
                entry
                for entry in entries[len(labels) :]
                if entry.text.figure is not None or entry.text.whole not in ("", own.whole)
            ]
            over = {column: entry.text for entry in facts for column in entry.columns}
            if number < header_rows and facts:
                part.header.append(over)
                for entry in facts:
                    part.spans[entry.text] = max(part.spans.get(entry.text, 1), len(entry.columns))
            elif number < header_rows or not over or over not in part.header:
                above = (cells for at, cells in spanned[number].items() if at < self._label_columns)
                label = sum(map(self._text, above), _Text()) + own
                if facts or own.whole:
                    part.rows.append(_Row(number, label, own, [e.cell for e in labels], facts))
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
            opens = bool(own) and all(map(_OPENS.fullmatch, own))
            is_open = opens or ((is_open or not column) and not own and column not in headers)
            moved[column] = place
        # Some engines cut a label into columns of words. Those that the key lacks rejoin it.
        numeric = (moved[column] for column, own in sorted(texts.items()) if _are_figures(own))
        extra = max(0, next(filter(None, numeric), 0) - self._word_columns)
        return {column: max(0, place - extra) for column, place in moved.items()}

    def _is_mark(self, text: str) -> bool:
        return text in self._marks or bool(_ONLY_MARKS.fullmatch(text))

    def _text(self, cells: Iterable[Cell]) -> _Text:
        """The text of cells that stand side by side as one. Copies of a header count once."""
        pairs = tuple(dict.fromkeys((unmarked(cell), cell.text) for cell in cells))
        if pairs not in self._texts:
            texts = (" ".join(plain_text(" ".join(t)).split()) for t in zip(*pairs, strict=True))
            self._texts[pairs] = self._parsed(*texts)
        return self._texts[pairs]

    def _parsed(self, bare: str, whole: str) -> _Text:
        bare = _LEADERS.sub("", bare) or whole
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
        return _Text(*letters, figure, units)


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


def _value_credit(wanted: _Text, given: _Text) -> float:
    if wanted.figure is not None:
        if wanted.figure == given.figure:
            return 1.0 if wanted.units == given.units else _FOR_A_WRONG_UNIT
        # A mark that was not raised runs into the figure, as in `1,2041`.
        return float(wanted.bare != wanted.whole == given.whole and given.figure is None)
    same_digits = any(_digits(a) == _digits(b) for a, b in _forms(wanted, given))
    return _likeness(wanted, given) if same_digits else 0.0


def _forms(one: _Text, other: _Text) -> tuple[tuple[str, str], ...]:
    bare, whole = (one.bare, other.bare), (one.whole, other.whole)
    return (bare,) if bare == whole else (bare, whole)


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _likeness(wanted: _Text, given: _Text) -> float:
    """1 for the same letters, a little less for a slip, half for a wrong digit, else 0."""
    best = 0.0
    for one, other in _forms(wanted, given):
        if likeness := Indel.normalized_similarity(one, other, score_cutoff=_LEAST_LIKENESS):
            is_wrong = _digits(one) not in _digits(other) and _digits(one)
            best = max(best, likeness * (_FOR_A_WRONG_DIGIT if is_wrong else 1))
    return best


def _row_credits(wanted: list[_Row], given: list[_Row]) -> dict[tuple[int, int], float]:
    """How well each predicted row's label names each row of the key that it may stand for."""
    forms = [{own.label, own.own_label} for own in wanted]
    for due, (above, own) in enumerate(pairwise(wanted), 1):
        if _is_heading(above) and own.entries:
            forms[due].add(above.label + own.label)
    credits = {}
    for at, row in enumerate(given):
        labels = [row.label]
        # A label that wraps may come back as two rows, with the figures on either.
        if at and row.entries and not given[at - 1].entries:
            labels.append(given[at - 1].label + row.label)
        if at + 1 < len(given) and row.entries and not given[at + 1].entries:
            labels.append(row.label + given[at + 1].label)
        likeness = [
            max(_likeness(form, label) for form in own_forms for label in labels)
            if row.entries or not own.entries
            else 0.0
            for own, own_forms in zip(wanted, forms, strict=True)
        ]
        best = max(likeness, default=0.0)
        nearest = [due for due, credit in enumerate(likeness) if credit and credit == best]
        rivals = 1 if best == 1 else len({wanted[due].label.bare for due in nearest})
        credits.update({(due, at): best / rivals for due in nearest})

    def shared(due: int, at: int) -> float:
        own = {entry.text.whole for entry in wanted[due].entries}
        return len(own & {entry.text.whole for entry in given[at].entries}) / (len(own) or 1)

    weights = {pair: credit + shared(*pair) / 4 for pair, credit in credits.items()}
    return _in_order_where_repeated(credits, weights, len(wanted), len(given))


def _in_order_where_repeated(
    credits: dict[tuple[int, int], float],
    weights: dict[tuple[int, int], float],
    wanted: int,
    given: int,
) -> dict[tuple[int, int], float]:
    """Where the key has a label or a header twice, only their order says which is meant."""
    choices = Counter(at for _, at in credits)
    order = align_freely(wanted, given, weights)
    return {
        (due, at): credit
        for (due, at), credit in credits.items()
        if choices[at] == 1 or order.get(due) == at
    }


def _column_credits(
    key: _Part, header: list[dict[int, _Text]], part: _Part
) -> dict[tuple[int, int], float]:
    """How well the header of each predicted column names each column of the key.

    A header over several columns may have been written over the first, the middle or the last of
    them. The reading that fits best counts.
    """
    wanted = _filled_columns(key)
    given = [column for column in _filled_columns(part) if column < part.width]
    paths = {column: [row[column] for row in key.header if column in row] for column in wanted}
    readings = [
        header,
        *([_widened(row, given, key.spans, lead) for row in header] for lead in (0, 0.5, 1)),
        [_to_the_nearest(row, given) for row in header[:-1]] + header[-1:],
    ]
    best: dict[tuple[int, int], float] = {}
    for rows in [rows for number, rows in enumerate(readings) if rows not in readings[:number]]:
        credits = {}
        for column in given:
            text = sum((row[column] for row in rows if column in row), _Text())
            credits.update({(due, column): c for due, c in _named_by(text, paths).items()})
        credits = _in_order_where_repeated(credits, credits, key.width, part.width)
        best = max(best, credits, key=_total)
    return best


def _total(credits: dict[tuple[int, int], float]) -> float:
    ordered = sorted(credits.items(), key=lambda item: item[1])
    return sum({due: credit for (due, _), credit in ordered}.values())


def _filled_columns(part: _Part) -> list[int]:
    filled = {column for row in part.rows for entry in row.entries for column in entry.columns}
    headed = part.header[-1].keys() if part.header else set()
    return sorted(filled | headed)


def _widened(
    row: dict[int, _Text], columns: list[int], spans: dict[_Text, int], lead: float
) -> dict[int, _Text]:
    """`row` with each header over as many blanks as the key's spans, a share `lead` to its left."""
    widened = dict(row)
    for column, text in row.items():
        like = max(spans, key=lambda own: _likeness(own, text), default=None)
        further = spans[like] - 1 if like and _likeness(like, text) else 0
        at, left = bisect_left(columns, column), int(lead * further)
        after = columns[bisect_right(columns, column) :][: further - left + (column not in columns)]
        for side in (columns[:at][::-1][:left], after):
            widened.update(dict.fromkeys(takewhile(lambda c: c not in widened, side), text))
    return widened


def _to_the_nearest(row: dict[int, _Text], columns: list[int]) -> dict[int, _Text]:
    return {c: row[min(row, key=lambda at: (abs(at - c), at))] for c in columns} if row else row


def _named_by(text: _Text, paths: dict[int, list[_Text]]) -> dict[int, float]:
    """The columns of the key whose headers explain the most of `text`, each with its credit.

    Headers differ little, often by one digit of a year, so any other column earns nothing.
    """
    joined = {column: sum(path, _Text()) for column, path in paths.items()}
    if same := [column for column, own in joined.items() if own.whole == text.whole]:
        return dict.fromkeys(same, 1.0)
    fits = {
        column: (LCSseq.similarity(joined[column].bare, text.bare), quality)
        for column, path in paths.items()
        if (quality := _header_quality(path, text, paths))
    }
    explained, quality = max(fits.values(), default=(0, 0.0))
    nearest = [c for c, fit in fits.items() if fit == (explained, quality)]
    rivals = len({joined[column].bare for column in nearest})
    return dict.fromkeys(nearest, quality / (rivals or 1))


def _header_quality(path: list[_Text], text: _Text, paths: dict[int, list[_Text]]) -> float:
    """How much of a column's headers `text` holds. One that is over every column says less."""
    if not path:
        return 1.0
    total = weights = 0.0
    for own in path:
        is_shared = len(paths) > 1 and all(own in other for other in paths.values())
        weight = _WEIGHT_OF_A_SHARED_HEADER if is_shared else 1.0
        total += weight * max(_share_held(a, b) for a, b in _forms(own, text))
        weights += weight
    return total / weights


def _share_held(wanted: str, given: str) -> float:
    share = LCSseq.similarity(wanted, given) / len(wanted) if wanted else 1.0
    has_digits = all(number in given for number in re.findall(r"\d{1,4}", wanted))
    return 0.0 if share < _LEAST_LIKENESS else share * (1 if has_digits else _FOR_A_WRONG_DIGIT)
