"""Each number of a table with its value, unit and period."""

import re
from typing import Final

from filingmill_builder.figures.context import Context
from filingmill_builder.figures.kinds import (
    COUNT,
    MONEY,
    PER_SHARE,
    PERCENT,
    PRICE,
    RATIO,
    SHARES,
    UNSAID,
    YEARS,
)
from filingmill_builder.figures.scales import OPEN, Scale, currency_in, scaled
from filingmill_builder.figures.sheet import Column, Entry, Row, Sheet
from filingmill_builder.figures.timing import Timing
from filingmill_builder.model.figure import Figure
from filingmill_builder.model.numbers import Number, parse_number
from filingmill_builder.model.sections import page_of_row

_UNITS: Final = {
    SHARES: "shares",
    PER_SHARE: "per share",
    PERCENT: "percent",
    RATIO: "ratio",
    YEARS: "years",
}
_SIGNS: Final = {
    "%": (PERCENT, -2), "%p": (PERCENT, -2), "pp": (PERCENT, -2), "pt": (PERCENT, -2),
    "pts": (PERCENT, -2), "ppt": (PERCENT, -2), "ppts": (PERCENT, -2), "bp": (PERCENT, -4),
    "bps": (PERCENT, -4), "x": (RATIO, 0), "¢": (PER_SHARE, -2),
}  # fmt: skip
_NIL: Final = Number("0", "", "", ())
_RATE: Final = re.compile(
    r"(?i)\b(?:rates?|margins?|yields?|volatility|growth|return on)\b|율|률|비중"
)
_NO_AMOUNT: Final = re.compile(
    r"(?i)^(?:page|notes?|exhibit|age|item|cusip|zip"
    r"|no\.|번호|연번|주 ?석)(?: (?:no\.?|number|code))?$"
)


class Reader:
    """Reads one sheet. `above` is the table that it continues, whose caption holds for it too."""

    def __init__(self, sheet: Sheet, number: int, above: Sheet | None, context: Context) -> None:
        self._sheet = sheet
        self._number = number
        self._context = context
        if sheet.scale is None and above is not None:
            sheet.scale = above.scale
        self._general = context.scale_at(sheet.index)
        self._timing = Timing(sheet, above, context.calendar)
        self._by_column = any(column.kind in (SHARES, PER_SHARE) for column in sheet.columns)
        signs = {
            entry.text[0]
            for row in sheet.rows
            for entry in row.entries
            if not entry.text[0].isdigit()
        }
        self._currency = currency_in("".join(sorted(signs - set("(-—–"))))
        self._money_decimals: dict[int, int] = {}
        self._percent_decimals: dict[int, int] = {}
        """For each column, the decimals of the percentage that was its last number."""
        self._percent_columns = _percent_columns(sheet)

    def figures(self) -> list[Figure]:
        sheet, figures = self._sheet, []
        for at, row in enumerate(sheet.rows):
            parents = tuple([label.text for label in row.parents])
            page = page_of_row(sheet.table, row.number)
            row_kind = _kind_of_row(row)
            for entry in row.entries:
                number = _NIL if entry.is_nil else parse_number(entry.text)
                column = sheet.columns[entry.cell.column]
                if number is None or (column.headers and _NO_AMOUNT.match(column.headers[-1])):
                    continue
                kind, power, words = self._measure(number, entry, row, row_kind, column)
                if not entry.is_nil:
                    decimals = _decimals(entry.text) if kind == PERCENT else -1
                    self._percent_decimals[entry.cell.column] = decimals
                value = None
                if number.digits is not None and (power != OPEN or entry.is_nil):
                    value = scaled(number.digits, 0 if entry.is_nil else power)
                period = self._timing.period(at, entry.cell.column)
                figures.append(
                    Figure(
                        entry.text,
                        row.label.text or None,
                        parents,
                        column.headers,
                        value,
                        self._unit(kind, number, column),
                        None if period is None else period.end,
                        None if period is None else period.months,
                        number.marks + entry.marks,
                        self._number,
                        row.number,
                        entry.cell.column,
                        page.page,
                        page.page_index or None,
                        words,
                        None if period is None else period.words,
                    )
                )
                if entry.tag:
                    self._context.tags.complete(figures[-1], entry.tag)
        return figures

    def _measure(
        self, number: Number, entry: Entry, row: Row, row_kind: int, column: Column
    ) -> tuple[int, int, str | None]:
        """What the number counts, its power of ten, and the words that gave that."""
        if number.unit:
            kind, power = _SIGNS.get(number.unit.rstrip("."), (UNSAID, OPEN))
            return kind, power, entry.text
        kind = self._kind(number, entry, row, row_kind, column)
        if kind == PERCENT:
            return kind, -2, None
        if kind in (PER_SHARE, PRICE, RATIO, YEARS):
            return kind, 0, None
        for label in [row.label, *column.labels, *reversed(row.parents)]:
            scale = label.scale
            if scale is not None:
                power = _power(scale, kind, row, label is row.label or label in column.labels[:1])
                if power != OPEN:
                    return kind, power, scale.words
        caption = row.scale or self._sheet.scale
        for scale in (caption, self._general):
            # What is said once for all tables covers shares only if it names them.
            if scale is not None and (
                scale is caption or kind != SHARES or "share" in scale.words.lower()
            ):
                power = _power(scale, kind, row, False)
                is_its_caption = scale is caption and scale.amounts != OPEN
                if power != OPEN or is_its_caption:
                    return kind, power, None if power == OPEN else scale.words
        return (
            kind,
            0 if self._context.counts_in_ones or _needs_no_scale(kind, number) else OPEN,
            None,
        )

    def _kind(self, number: Number, entry: Entry, row: Row, row_kind: int, column: Column) -> int:
        place = entry.cell.column
        kind = column.kind
        is_counted_by_column = self._by_column and row_kind in (SHARES, COUNT)
        if kind in (UNSAID, MONEY) and row_kind not in (UNSAID, MONEY) and not is_counted_by_column:
            kind = row_kind
        if number.currency:
            self._money_decimals[place] = _decimals(entry.text)
            return kind if kind in (PER_SHARE, PRICE) else MONEY
        if kind in (UNSAID, MONEY, RATIO) and self._is_bare_percent(entry, row, place):
            return PERCENT
        scale = self._sheet.scale
        if kind == UNSAID and scale is not None:
            if scale.all_percent:
                return PERCENT
            if scale.amounts == OPEN and scale.shares != OPEN and self._currency is None:
                return SHARES
        return kind

    def _is_bare_percent(self, entry: Entry, row: Row, column: int) -> bool:
        """Only the first and the last of a column of percentages carry the sign."""
        if column in self._percent_columns:
            return True
        if "," in entry.text or any("$" in other.text for other in row.entries):
            return False
        decimals = _decimals(entry.text)
        beside = [_decimals(other.text) for other in row.entries if "%" in other.text]
        is_alike = decimals in beside or self._percent_decimals.get(column, -1) == decimals
        if not is_alike and not (entry.is_nil and beside):
            return False
        if decimals and self._money_decimals.get(column, -1) not in (-1, decimals):
            return True
        return _RATE.search(" ".join([row.label.text, *[x.text for x in row.parents]])) is not None

    def _unit(self, kind: int, number: Number, column: Column) -> str | None:
        if kind in _UNITS or kind == COUNT:
            return _UNITS.get(kind)
        scale = self._sheet.scale or self._general
        stated = column.currency or (None if scale is None else scale.currency)
        currency = currency_in(number.currency) if number.currency else stated or self._currency
        if currency == "$":
            return stated if stated not in (None, "$") else self._context.dollar
        return currency


def _decimals(text: str) -> int:
    fraction = text.partition(".")[2]
    return len(fraction) - len(fraction.lstrip("0123456789"))


def _kind_of_row(row: Row) -> int:
    kind = row.label.kind
    for label in reversed(row.parents):
        if kind in (UNSAID, MONEY) and label.kind:
            return label.kind
    return kind


def _percent_columns(sheet: Sheet) -> set[int]:
    """The columns whose first number is a percentage, and which have no sum of money below it."""
    columns: set[int] = set()
    others: set[int] = set()
    for row in sheet.rows:
        for entry in row.entries:
            column, text = entry.cell.column, entry.text
            if "%" in text:
                columns.add(column)
            elif not entry.is_nil and (column not in columns or "$" in text or "," in text):
                others.add(column)
    return columns - others


def _power(scale: Scale, kind: int, row: Row, is_its_own: bool) -> int:
    """A scale beside the number's own label is its own, whatever it counts."""
    if is_its_own and kind != MONEY and not scale.exceptions and not scale.only_money:
        return (
            max(scale.amounts, scale.shares)
            if kind != SHARES or scale.shares == OPEN
            else scale.shares
        )
    if kind == SHARES:
        return scale.shares
    if scale.exceptions and kind != MONEY:
        label = row.label.text.lower()
        if any(noun in label for noun in scale.exceptions):
            return 0 if kind == COUNT else OPEN
    return OPEN if kind == COUNT else scale.amounts


def _needs_no_scale(kind: int, number: Number) -> bool:
    """Shares and things are counted one by one unless a caption says otherwise."""
    return kind in (SHARES, COUNT) and number.digits is not None and "." not in number.digits
