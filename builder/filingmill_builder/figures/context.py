"""What a document says once for all of its tables: its calendar, its currency and their scale."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import Final

from filingmill_builder.figures.dates import when_in
from filingmill_builder.figures.periods import Calendar, as_date, months_between
from filingmill_builder.figures.scales import OPEN, Scale, currency_in, scale_in
from filingmill_builder.figures.sheet import Sheet
from filingmill_builder.figures.surroundings import is_table
from filingmill_builder.figures.tags import Tags
from filingmill_builder.model.blocks import Block, Fixed, Heading, Paragraph, block_text
from filingmill_builder.model.metadata import Metadata

_COVER: Final = 8000
_ON_THE_COVER: Final = re.compile(
    r"(?i)for\W+the\W+(fiscal\W+year|year|quarter(?:ly\W+period)?"
    r"|period)\W+ended\W+(.{6,30}?(?:19|20)\d\d)"
)
_ANNUAL_FORMS: Final = ("10-K", "20-F", "40-F")
_SCALE_WORD: Final = re.compile(
    r"[Ii]n (?:[Tt]housands|[Mm]illions|[Bb]illions)|IN (?:THOUSANDS|MILLIONS)"
)
_FOR_ALL: Final = re.compile(
    r"(?i)\b(?:all (?:\w+ ){0,3}amounts|tabular|tables|unless (?:\w+ ){0,2}otherwise"
    r"|otherwise (?:\w+ed)"
    r"|(?:amounts|dollars) (?:\w+ ){0,12}(?:presented|expressed|stated|reported|shown) in)\b"
)
_NOTES: Final = re.compile(
    r"(?im)^(?:notes to .{0,60}statements(?!\.)|.{0,30}discussion and analysis)"
)
_REPORTED_IN: Final = re.compile(
    r"(?i)(?:expressed|stated|presented|reported"
    r"|amounts(?: are)?) in (?:\w+ of )?([\w. ]{3,24}(?:dollars|euros?|renminbi))"
)
_LINES_UNDER_A_TITLE: Final = 4


class Context:
    """A document's calendar and dollar, and the scale that holds for tables from a place on."""

    def __init__(
        self,
        blocks: Sequence[Block],
        sheets: list[Sheet],
        text: str,
        metadata: Metadata,
        resources: str,
    ) -> None:
        self.tags = Tags(resources)
        self.calendar = _calendar(sheets, text[:_COVER], metadata)
        self._places: list[int] = []
        self._scales: list[Scale | None] = []
        self._find_scales(blocks, text)
        self.counts_in_ones = not self._scales and _counts_in_ones(sheets, text)
        self.dollar = "USD" if metadata.source != "dart" else None
        for found in (
            _REPORTED_IN.finditer(text) if "anadian" in text or "ustralian" in text else []
        ):
            currency = currency_in(found.group(1))
            if currency not in (None, "$"):
                self.dollar = currency
                break

    def scale_at(self, index: int) -> Scale | None:
        at = bisect_right(self._places, index)
        return self._scales[at - 1] if at else None

    def _find_scales(self, blocks: Sequence[Block], text: str) -> None:
        if not blocks:
            return
        starts = [block.start for block in blocks]
        stated: dict[int, Scale | None] = {}
        for found in _SCALE_WORD.finditer(text):
            index = bisect_right(starts, starts[0] + found.start()) - 1
            block = blocks[index]
            scale = scale_in(block.text) if isinstance(block, Paragraph | Heading | Fixed) else None
            if scale is None or scale.amounts == OPEN or is_table(block):
                continue
            if _FOR_ALL.search(scale.words) and not block_text(block).endswith(":"):
                stated[index] = scale
            elif _is_subtitle(blocks, index, scale):
                stated[index] = scale
                stated.setdefault(_next_item(blocks, index), None)
        self._places = sorted(stated)
        self._scales = [stated[index] for index in self._places]


def _is_subtitle(blocks: Sequence[Block], index: int, scale: Scale) -> bool:
    """Whether a caption stands under the title of the notes or of management's discussion."""
    above = blocks[max(index - _LINES_UNDER_A_TITLE, 0) : index + 1]
    texts = [block_text(block) for block in above if not is_table(block)]
    if len(texts[-1]) > len(scale.words) + 200:
        return False
    return any(
        len(text) < 300 and _NOTES.search(" ".join(text.split(" ")).strip()) for text in texts
    )


def _next_item(blocks: Sequence[Block], index: int) -> int:
    for at in range(index + 1, len(blocks)):
        block = blocks[at]
        if isinstance(block, Heading) and block.items:
            return at
    return len(blocks)


def _counts_in_ones(sheets: list[Sheet], text: str) -> bool:
    """Whether a table with no caption has plain amounts.

    So it has where no scale is ever named, or where few tables name one and most run to millions.
    """
    scaled = [x for x in sheets if x.scale is not None and x.scale.amounts > 0]
    if not scaled and _SCALE_WORD.search(text) is None:
        return not any(x.scale is not None and x.scale.currency == "KRW" for x in sheets)
    large = [x for x in sheets if x.scale is None and _has_millions(x)]
    return len(large) > 3 * len(scaled) and 3 * len(large) > len(sheets)


def _has_millions(sheet: Sheet) -> bool:
    return any(entry.text.count(",") > 1 for row in sheet.rows for entry in row.entries)


def _calendar(sheets: list[Sheet], cover: str, metadata: Metadata) -> Calendar:
    calendar = Calendar()
    year_ends: Counter[date] = Counter()
    balance_days: Counter[date] = Counter()
    years: Counter[int] = Counter()
    for sheet in sheets:
        whens = [column.when for column in sheet.columns if column.when is not None]
        for when in whens + sheet.around:
            calendar.term = max(calendar.term, when.term)
            for day in when.days[-1:] if when.is_range else when.days:
                if day.year and day.month:
                    calendar.days.add(as_date(day))
                    if when.lengths == [12] or (
                        when.is_range
                        and _is_a_year(when.days[0].year, as_date(when.days[0]), as_date(day))
                    ):
                        year_ends[as_date(day)] += 1
        bare = [x.days[0] for x in whens if len(x.days) == 1 and not x.lengths]
        balance_days.update([as_date(day) for day in bare if day.year and day.month])
        named = [day.year for day in bare if not day.month]
        if 1 < len(set(named)) <= 3 and named[0] == max(named):
            years[named[0]] += 1
    end, is_annual = _report_end(cover, metadata)
    calendar.report_end = end or max(calendar.days, default=None)
    if end is not None:
        calendar.days.add(end)
    if is_annual:
        calendar.year_end = end
    elif year_ends:
        calendar.year_end = year_ends.most_common(1)[0][0]
    elif end is not None:
        # A quarter's balance sheet stands beside that of the last year's end.
        earlier = [
            day
            for day, _ in balance_days.most_common(3)
            if months_between(day, end) in (3, 6, 8, 9)
        ]
        calendar.year_end = earlier[0] if earlier else None
    _set_year_offset(calendar, years)
    return calendar


def _is_a_year(year: int, start: date, end: date) -> bool:
    return year > 0 and months_between(start, end) == 12


def _report_end(cover: str, metadata: Metadata) -> tuple[date | None, bool]:
    found = _ON_THE_COVER.search(cover)
    when = when_in(found.group(2).replace("*", "")) if found is not None else None
    if found is not None and when is not None and when.days and when.days[0].month:
        return as_date(when.days[0]), "year" in found.group(1).lower()
    form = metadata.form_type or ""
    is_annual = form.startswith(_ANNUAL_FORMS) or "사업보고서" in form
    is_periodic = is_annual or form.startswith("10-Q") or metadata.source == "dart"
    return (metadata.period, is_annual) if is_periodic and metadata.period else (None, False)


def _set_year_offset(calendar: Calendar, years: Counter[int]) -> None:
    """The year that leads most tables is the one that the report is for."""
    end, year_end = calendar.report_end, calendar.year_end
    if end is None or year_end is None or year_end.month > 4:
        return
    this_year = calendar.moved(end, 12 - (calendar.months_into_year(end) or 12)).year
    if years[this_year - 1] > years[this_year] and (calendar.is_annual() or year_end.month < 3):
        calendar.year_offset = 1
