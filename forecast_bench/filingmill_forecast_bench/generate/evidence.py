"""The second path to a truth: finding it in a filing's text, without its tags."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import product

from filingmill_builder.model.blocks import Table
from filingmill_builder.readback.plain import plain_text
from filingmill_builder.readback.tables import read_tables
from filingmill_forecast_bench.figures import (
    SCALE_WORDS,
    Printed,
    months_in,
    printed_numbers,
    quoted,
)
from filingmill_forecast_bench.generate.candidates import Candidate
from filingmill_forecast_bench.generate.measures import is_currency
from filingmill_forecast_bench.generate.wording import keywords

_CAPTION = re.compile(rf"(?:\bin\s+|[(|*$]\s*)({'|'.join(SCALE_WORDS.values())})s")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_QUARTER = re.compile(r"three|quarter|(twelve|thirteen|fourteen|sixteen|1[2-7])\W+weeks?", re.I)
_LONGER = re.compile(r"(six|nine|twelve)\W+months|year\W+to\W+date|\bweeks", re.I)
_NEGATIVE = re.compile(r"[(−–-]\s*\$?\s*\.?\d")
_LOSS = re.compile(r"loss|deficit|benefit|used in|negative", re.IGNORECASE)
_GAIN = re.compile(r"income|earning|profit|gain", re.IGNORECASE)
_RESULT = re.compile(r"us-gaap:(\w*IncomeLoss|\w*Profit|EarningsPerShare)")
_DASH = re.compile(r"\$?\s*[-–—]+\s*%?")
_SENTENCE_END = re.compile(r"(?<=[a-z%)\d]\.)\s+(?=[A-Z])")


class FilingText:
    """A filing's Markdown, in blocks."""

    def __init__(self, markdown: str) -> None:
        self._blocks = markdown.split("\n\n")

    def evidence(self, candidate: Candidate) -> str:
        """The cell or sentence that prints the truth for this measure and period, or nothing."""
        # A sentence may print 1,234 million as 1.234 billion, so only the last digits are sought.
        tail = quoted(candidate.truth.scaleb(2 * candidate.is_percentage))
        tail = re.split(r"[.,]", tail)[-1].rstrip("0")
        likely = [at for at, block in enumerate(self._blocks) if tail in block]
        tables = [at for at in likely if self._blocks[at].startswith("|")]
        prose = [self._blocks[at] for at in likely if not self._blocks[at].startswith("|")]
        cells = (cell for at in tables for cell in self._cells(at, candidate))
        return next(cells, "") or next(_sentences(prose, candidate), "")

    def _cells(self, at: int, candidate: Candidate) -> Iterator[str]:
        # Captions make exceptions of shares and rates, unless those too are tagged as scaled.
        scaled = candidate.scale > 0 and not is_currency(candidate.unit)
        captions = scale_captions(self._blocks, at) if scaled or is_currency(candidate.unit) else []
        if scaled and not captions:
            return
        for table in read_tables(self._blocks[at]):
            headers = column_headers(table)
            for row in table.grid()[table.header_rows :]:
                label = " ".join(next((cell for cell in row if keywords(cell)), row[0]).split())
                if not _is_label(label, candidate):
                    continue
                cells = zip(headers, row, strict=True)
                for (header, cell), caption in product(cells, captions or [""]):
                    if (
                        _is_truth(cell, caption, candidate)
                        and _has_sign(cell, label, candidate)
                        and _may_be_period(header, candidate)
                    ):
                        yield " | ".join(filter(None, [label, header, cell, caption]))


def scale_captions(blocks: list[str], at: int, reach: int = 3) -> list[str]:
    """The scale words in the table `blocks[at]`, or up to `reach` blocks above it."""
    for place in range(at, max(at - reach, 0) - 1, -1):
        if place < at and blocks[place].startswith("|"):
            break
        if words := _CAPTION.findall(blocks[place].lower()):
            return list(dict.fromkeys(words))
    return []


def sentences(block: str) -> list[str]:
    return _SENTENCE_END.split(" ".join(plain_text(block).split()))


def column_headers(table: Table) -> list[str]:
    columns = zip(*table.grid(), strict=True)
    stacks = (dict.fromkeys(column[: table.header_rows]) for column in columns)
    return [" ".join(" ".join(stack).split()) for stack in stacks]


def prints(text: str, value: Decimal, percentage: bool, caption: str = "") -> bool:
    """Whether `text` has every digit of `value`, in the scale that it or its caption names."""
    return any(
        abs(value) in Printed(number, unit or caption).readings(percentage)
        for number, unit in printed_numbers(text)
    )


def _is_truth(cell: str, caption: str, candidate: Candidate) -> bool:
    if _DASH.fullmatch(cell):
        return not candidate.truth
    alone = len(list(printed_numbers(cell))) == 1
    return alone and prints(cell, candidate.truth, candidate.is_percentage, caption)


def _has_sign(cell: str, label: str, candidate: Candidate) -> bool:
    """A cost may stand in brackets, as it is taken away. A profit that does is a loss."""
    if candidate.truth <= 0:
        return not candidate.truth or bool(_NEGATIVE.search(cell) or _LOSS.search(label))
    is_loss = _NEGATIVE.search(cell) or ("loss" in label.lower() and not _GAIN.search(label))
    return not (is_loss and _RESULT.match(candidate.measure))


def _is_label(label: str, candidate: Candidate) -> bool:
    """Most words must be shared both ways, so that "Deferred revenue" is not "Revenue"."""
    words = keywords(label)
    return any(
        3 * len(words & wanted) > 2 * len(words | wanted) or label.lower() == name.lower()
        for name in candidate.hidden_names
        for wanted in [keywords(name)]
    )


def _names(sentence: str, candidate: Candidate) -> bool:
    """Half of a name's words are enough, since a sentence words it in its own way."""
    names = filter(None, map(keywords, candidate.hidden_names))
    return any(2 * len(keywords(sentence) & wanted) >= len(wanted) for wanted in names)


def _may_be_month(text: str, candidate: Candidate) -> bool:
    months = months_in(text)
    return not months or _MONTHS[candidate.period.end.month - 1] in months


def _may_be_period(header: str, candidate: Candidate) -> bool:
    """Whether a column's header allows the period. A fiscal year may be named for its end."""
    years = {int(year) for year in _YEAR.findall(header)}
    if years and years.isdisjoint({candidate.period.end.year, candidate.period.end.year + 1}):
        return False
    if not _may_be_month(header, candidate):
        return False
    return not (candidate.period.start and _LONGER.search(header) and not _QUARTER.search(header))


def _sentences(blocks: list[str], candidate: Candidate) -> Iterator[str]:
    for block in blocks:
        for sentence in sentences(block):
            signed = candidate.truth >= 0 or _NEGATIVE.search(sentence) or _LOSS.search(sentence)
            printed = prints(sentence, candidate.truth, candidate.is_percentage)
            if (
                printed
                and signed
                and _names(sentence, candidate)
                and _may_be_month(sentence, candidate)
            ):
                yield sentence
