"""The cells of a table that hold one number, read and written in their own format."""

import re
from dataclasses import dataclass, replace

from filingmill_ocr_bench.sheet import Box, Place, Sheet

CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥]|RMB|EUR|USD|CHF)"
NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+"
YEAR = r"(?:19[5-9]|20[0-7])\d"
_FIGURE = re.compile(
    rf"(?P<before>(?:{CURRENCY}|[-−–+(\s])*?)(?:(?P<digits>{NUMBER})|[-−–—]+)"
    r"(?P<after>(?:[%)\sx]|bps?|pts?|[mb]illion|years)*)(?:\(\w\)|\*+)?\s*"
)
_NO_AMOUNT = re.compile(rf"\s*(?:{YEAR}|0\d+)\s*")
_MAX_DIGITS = 15


@dataclass(frozen=True, slots=True)
class Figure:
    """A number, counted in `units` of its last shown digit. A dash is zero."""

    units: int
    decimals: int = 0
    percent: bool = False

    @property
    def step(self) -> float:
        return 10.0**-self.decimals

    @property
    def value(self) -> float:
        return self.units * self.step

    @property
    def significant(self) -> str:
        return str(abs(self.units)).strip("0")


Figures = dict[Place, Figure]


def find_figures(sheet: Sheet) -> Figures:
    """The numbers of the body, right of the labels. Years and codes are not among them."""
    figures: Figures = {}
    # Filers mark only the first and last of a column of percentages.
    percent_decimals: dict[int, int | None] = {}
    for box in sheet.boxes:
        match = _match(box) if box.column and box.row >= sheet.header_rows else None
        if match is None:
            continue
        figure = read_number(match["digits"] or "0", "%" in match["after"])
        if figure.units:
            if re.search(CURRENCY, match["before"]):
                percent_decimals[box.column] = None
            column = percent_decimals.setdefault(
                box.column, figure.decimals if figure.percent else None
            )
            figure = replace(
                figure,
                units=-figure.units if re.search("[-−–(]", match["before"]) else figure.units,
                percent=figure.percent or (column == figure.decimals and figure.value < 1000),
            )
        figures[box.place] = figure
    return figures


def is_figure(box: Box) -> bool:
    return _match(box) is not None


def read_number(digits: str, percent: bool = False) -> Figure:
    whole, _, fraction = digits.replace(",", "").partition(".")
    return Figure(int(whole + fraction), len(fraction), percent)


def write_number(units: int, like: str) -> str:
    """`units`, unsigned, with the decimals and separators of the digits in `like`."""
    whole_like, _, fraction_like = like.partition(".")
    whole, fraction = divmod(abs(units), 10 ** len(fraction_like))
    text = f"{whole:,}" if "," in like or len(whole_like) < 4 else str(whole)
    text = text if whole or whole_like else ""
    return f"{text}.{fraction:0{len(fraction_like)}}" if fraction_like else text


def with_units(box: Box, units: int) -> Box:
    """A figure's cell with other digits, and with its signs, marks and styles as they were."""
    match = _match(box)
    if match is None or not units:
        return box
    return box.edited(*match.span("digits"), write_number(units, match["digits"]))


def _match(box: Box) -> re.Match[str] | None:
    text = box.unmarked
    match = _FIGURE.fullmatch(text) if len(text) < 40 else None
    if match is None or _NO_AMOUNT.fullmatch(text):
        return None
    return match if sum(map(str.isdigit, match["digits"] or "")) <= _MAX_DIGITS else None
