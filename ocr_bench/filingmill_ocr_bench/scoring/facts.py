"""The score that ranks: the facts of a table that a prediction has right.

A fact is a cell of the body with the label of its row and the headers over it. So it makes no
difference how a prediction spans, stacks or styles its cells, or into how many parts it cuts the
table.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from rapidfuzz.distance import Indel, LCSseq

from filingmill_builder.model.blocks import Cell, Table
from filingmill_ocr_bench.scoring.alignment import align_freely
from filingmill_ocr_bench.scoring.reading import Part, Reader, Row, Text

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


def score_facts(key: Table, parts: Sequence[Table]) -> FactScore:
    """Score the flat tables of a prediction against the main answer."""
    reader = Reader(key)
    wanted = reader.key
    earned = {entry.cell: 0.0 for row in wanted.rows for entry in row.entries}
    headings = {row.label_cells[0]: 0.0 for row in wanted.rows if _is_heading(row)}
    rows: list[tuple[int, Row]] = []
    columns: list[dict[tuple[int, int], float]] = []
    header: list[dict[int, Text]] = []
    for number, table in enumerate(parts):
        part = reader.read(table)
        # A part with no header of its own goes on under the one before.
        header = part.header[-reader.reach :] if any(part.header) else header
        columns.append(_column_credits(wanted, header, part) if len(rows) < reader.reach else {})
        rows += [(number, row) for row in part.rows]
    near = [row for _, row in rows[: reader.reach]]
    given = {entry.cell: 0.0 for _, row in rows for entry in row.entries}
    claims = len(given)
    tall = [
        (range(row.number + 1, row.number + fact.cell.rowspan), fact)
        for row in wanted.rows
        for fact in row.entries
        if fact.cell.rowspan > 1
    ]
    matches = []
    paired = set()
    for (due, at), label in _row_credits(wanted.rows, near).items():
        part_number, row = rows[at]
        own = wanted.rows[due]
        paired.add(at)
        if _is_heading(own):
            headings[own.label_cells[0]] = max(headings[own.label_cells[0]], label)
        for fact in own.entries + [fact for below, fact in tall if own.number in below]:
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


def _is_heading(row: Row) -> bool:
    """A label with no figures, such as `Current assets:`, is a fact of its own."""
    return not row.entries and bool(row.own_label.whole)


def _value_credit(wanted: Text, given: Text) -> float:
    if wanted.figure is not None:
        if wanted.figure == given.figure:
            return 1.0 if wanted.units == given.units else _FOR_A_WRONG_UNIT
        # A mark that was not raised runs into the figure, as in `1,2041`.
        return float(wanted.bare != wanted.whole == given.whole and given.figure is None)
    same_digits = any(_digits(a) == _digits(b) for a, b in _forms(wanted, given))
    return _likeness(wanted, given) if same_digits else 0.0


def _forms(one: Text, other: Text) -> tuple[tuple[str, str], ...]:
    bare, whole = (one.bare, other.bare), (one.whole, other.whole)
    return (bare,) if bare == whole else (bare, whole)


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _likeness(wanted: Text, given: Text) -> float:
    """1 for the same letters, a little less for a slip, half for a wrong digit, else 0."""
    best = 0.0
    for one, other in _forms(wanted, given):
        if likeness := Indel.normalized_similarity(one, other, score_cutoff=_LEAST_LIKENESS):
            is_wrong = _digits(one) not in _digits(other) and _digits(one)
            best = max(best, likeness * (_FOR_A_WRONG_DIGIT if is_wrong else 1))
    return best


def _row_credits(wanted: list[Row], given: list[Row]) -> dict[tuple[int, int], float]:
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
    key: Part, header: list[dict[int, Text]], part: Part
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
            text = sum((row[column] for row in rows if column in row), Text())
            credits.update({(due, column): c for due, c in _named_by(text, paths).items()})
        credits = _in_order_where_repeated(credits, credits, key.width, part.width)
        best = max(best, credits, key=_total)
    return best


def _total(credits: dict[tuple[int, int], float]) -> float:
    ordered = sorted(credits.items(), key=lambda item: item[1])
    return sum({due: credit for (due, _), credit in ordered}.values())


def _filled_columns(part: Part) -> list[int]:
    filled = {column for row in part.rows for entry in row.entries for column in entry.columns}
    headed = part.header[-1].keys() if part.header else set()
    return sorted(filled | headed)


def _widened(
    row: dict[int, Text], columns: list[int], spans: dict[Text, int], lead: float
) -> dict[int, Text]:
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


def _to_the_nearest(row: dict[int, Text], columns: list[int]) -> dict[int, Text]:
    return {c: row[min(row, key=lambda at: (abs(at - c), at))] for c in columns} if row else row


def _named_by(text: Text, paths: dict[int, list[Text]]) -> dict[int, float]:
    """The columns of the key whose headers explain the most of `text`, each with its credit.

    Headers differ little, often by one digit of a year, so any other column earns nothing.
    """
    joined = {column: sum(path, Text()) for column, path in paths.items()}
    if same := [column for column, own in joined.items() if own.whole == text.whole]:
        return dict.fromkeys(same, 1.0)
    # Amid other words, the letters of a wrong header can be found too, but not side by side.
    fits = {
        column: (
            sum(len(own.bare) for own in path if own.bare in text.bare),
            LCSseq.similarity(joined[column].bare, text.bare),
            quality,
        )
        for column, path in paths.items()
        if (quality := _header_quality(path, text, paths))
    }
    best = max(fits.values(), default=(0, 0, 0.0))
    nearest = [column for column, fit in fits.items() if fit == best]
    rivals = len({joined[column].bare for column in nearest})
    return dict.fromkeys(nearest, best[2] / (rivals or 1))


def _header_quality(path: list[Text], text: Text, paths: dict[int, list[Text]]) -> float:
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
