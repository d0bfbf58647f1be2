"""A target's question, and the words by which a measure is recognised in text."""

import re
from textwrap import shorten

from forecast_bench.figures import SCALE_WORDS
from forecast_bench.generate.facts import Fact, Measure, Period
from forecast_bench.generate.measures import spelled

_UNITS = {"USD": "US dollars", "shares": "shares"}
_LONGEST_LABEL = 140
_WORD = re.compile(r"per share|[^\W\d_]{3,}")
_COMMON = {"and", "the", "for", "from", "with", "total", "net", "per"}


def question(company: str, example: Fact, period: Period, scale: int) -> str:
    """Ask for the measure of `example`, a visible fact, whose row and sign show what is meant."""
    place = f'in the row "{shorten(example.label, _LONGEST_LABEL)}"' if example.label else "in text"
    sign = "negative" if example.value < 0 else "positive"
    return (
        f"What will {company} report as {_subject(example.measure)} {when(period)}? "
        f"The same measure for {dates(example.period)} stands {place}, and counts as {sign}. "
        f"{how_to_answer(example.measure.unit, scale)}"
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


def keywords(text: str) -> set[str]:
    """The telling words of `text`, in lower case and without a plural's ending."""
    words = {word for word in _WORD.findall(text.lower()) if word not in _COMMON}
    return {re.sub(r"(?<=\w{3})(ies|y|s)$", "", word) for word in words}


def overlap(one: str, other: str) -> bool:
    return not keywords(one).isdisjoint(keywords(other))


def _subject(measure: Measure) -> str:
    parts = [
        f"{spelled(axis).removeprefix('Statement ').lower()}: {spelled(member)}"
        for axis, member in measure.dimensions
    ]
    return f'"{spelled(measure.concept)}" ({"; ".join(parts) or "whole company"})'
