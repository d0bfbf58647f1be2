"""A number in a table, with all that the page says about it."""

from datetime import date
from decimal import Decimal

import msgspec


class Figure(msgspec.Struct, gc=False):
    """One cell's number. What the page leaves open is None.

    `value` has its sign and scale applied, so `(1,204)` in millions is -1,204,000,000, and 12.5% is
    0.125. `unit` is a currency such as "USD", or "shares", "per share", "percent", "ratio" or
    "years". `months` is None for a balance at the date `period_end`.
    """

    text: str
    label: str | None
    parents: tuple[str, ...]
    """The labels over its row, outermost first."""
    headers: tuple[str, ...]
    value: Decimal | None
    unit: str | None
    period_end: date | None
    months: int | None
    marks: tuple[str, ...]
    table: int
    """Its table's place in `Filing.tables`. `row` and `column` are its place in that table."""
    row: int
    column: int
    page: str | None
    page_index: int | None
    scale_from: str | None
    """The words from which its scale was read. `period_from` is the same for its period."""
    period_from: str | None
    concept: str | None = None
    """The filer's own name for it, where the cell has an inline XBRL tag."""
