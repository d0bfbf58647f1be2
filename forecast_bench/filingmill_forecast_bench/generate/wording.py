"""A target's question, and the words by which a measure is recognised in text."""

import re
from functools import lru_cache
from textwrap import shorten

from filingmill_forecast_bench.figures import SCALE_WORDS
from filingmill_forecast_bench.generate.concepts import EVERYDAY_NAMES
from filingmill_forecast_bench.generate.facts import Fact, Measure, Period
from filingmill_forecast_bench.generate.measures import spelled

_UNITS = {"USD": "US dollars", "shares": "shares"}
_AXES = {
    "Statement Geographical": "region",
    "Statement Business Segments": "segment",
    "Consolidation Items": "part",
    "Income Statement Location": "within",
    "Statement Equity Components": "part of equity",
}
_LONGEST_LABEL = 140
_WORD = re.compile(r"per share|\b[^\W\d_]+&[^\W\d_]+|[^\W\d_]{3,}")
_PLURAL = re.compile(r"(?<=\w{3})(ies|y|s)$")
_FILLERS = {"and", "the", "for", "from", "with", "total", "per"}


def question(company: str, example: Fact, period: Period, scale: int) -> str:
    """Ask for the measure of `example`, a visible fact, whose place and sign show what is meant."""
    if example.label:
        place = f'is in the row "{shorten(example.label, _LONGEST_LABEL)}"'
    else:
        place = f'follows the words "{example.lead}"' if example.lead else "is printed"
    sign = "negative" if example.value < 0 else "positive"
    return (
        f"What will {company} report as {_subject(example.measure)} {when(period)}? "
        f"{how_to_answer(example.measure.unit, scale)} The figure for {dates(example.period)} "
        f"{place} in {example.file}{f', and counts as {sign}' if example.value else ''}."
    )


def when(period: Period) -> str:
    if period.start:
        return f"for the quarter from {dates(period)} (not the year to date)"
    return f"as of {period.end}"


def dates(period: Period) -> str:
    return f"{period.start} to {period.end}" if period.start else str(period.end)


def how_to_answer(unit: str, scale: int) -> str:
    if scale == -2:
        return "Answer in percent, not as a fraction."
    name = " per ".join(_UNITS.get(part, spelled(part)) for part in unit.split("/"))
    name = name.replace("per shares", "per share")
    if scale:
        return f"Answer in {SCALE_WORDS[scale]}s of {name}."
    return f"Answer in {name}." if "/" in unit else f"Answer in {name}, unscaled."


def usual_scale(scale: int) -> int:
    return scale if scale in SCALE_WORDS else 0


def stems(text: str) -> list[str]:
    """The telling words of `text` in order, in lower case and without a plural's ending."""
    return [_stem(word) for word in _WORD.findall(text.lower()) if word not in _FILLERS]


def keywords(text: str) -> set[str]:
    """A label's stems. It is the same label with "net" and without."""
    return set(stems(text)) - {"net"}


def overlap(one: str, other: str) -> bool:
    return not keywords(one).isdisjoint(keywords(other))


@lru_cache(maxsize=1 << 14)
def _stem(word: str) -> str:
    return _PLURAL.sub("", word)


def _subject(measure: Measure) -> str:
    everyday = EVERYDAY_NAMES.get(measure.concept)
    parts = [f"{_axis(spelled(axis))}: {_member(member)}" for axis, member in measure.dimensions]
    name = everyday[0] if everyday else f'"{spelled(measure.concept)}"'
    scope = "; ".join(parts).replace("part: Operating Segments; segment:", "operating segment:")
    return f"{name} ({scope or 'whole company'})"


def _axis(words: str) -> str:
    """Long names end in what they divide by, as in "Concentration Risk By Benchmark"."""
    return _AXES.get(words) or words.removeprefix("Statement ").rpartition(" By ")[2].lower()


def _member(name: str) -> str:
    prefix, _, code = name.partition(":")
    return f"country {code}" if prefix == "country" else spelled(name)
