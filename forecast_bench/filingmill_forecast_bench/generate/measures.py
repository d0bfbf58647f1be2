"""What an XBRL measure is, in words: its kind, its names, and whether it can be asked for."""

import re

from filingmill_forecast_bench.generate.concepts import EVERYDAY_NAMES
from filingmill_forecast_bench.generate.facts import Fact, Measure

REVENUE = "revenue"
COST = "cost"
VOLUME = "volume"
PERCENTAGE = "percentage"
PER_SHARE = "per share"
PROFIT = "profit"
BALANCE = "balance"
OTHER = "other"
KINDS = (REVENUE, COST, PER_SHARE, PERCENTAGE, VOLUME, PROFIT, BALANCE, OTHER)
"""In the order in which an instance takes one of each."""

_CURRENCY = re.compile(r"[A-Z]{3}")
_FLOWS = (
    (OTHER, re.compile(r"Comprehensive|Payments|Proceeds|IncreaseDecrease|Adjustment|Deferred")),
    (PROFIT, re.compile(r"IncomeLoss|Profit|GrossMargin")),
    (OTHER, re.compile(r"IncomeExpense|GainLoss|Liability|StockIssued")),
    (COST, re.compile(r"Cost|Expense|Depreciation|Amortization|Compensation|Charges")),
    (REVENUE, re.compile(r"Revenue|Sales|PremiumsEarned|(Interest\w*|Noninterest|Lease)Income")),
)
# Terms of contracts, inputs of valuations and small print: figures that nobody forecasts.
_SMALL_PRINT = re.compile(
    r"DiscountRate|Assumption|InterestRateStated|BasisSpread|ExercisePrice|GrantDateFairValue"
    r"|ParOrStated|Authorized|Antidilutive|IncrementalCommonShares|OutstandingAdjustment"
    r"|Reconciliation|AvailableForGrant|ReservedFor|MeasurementInput|ConversionPrice"
)
_REMAINDER = re.compile(r":(All)?Other|Elimination|Reconciling|CorporateNonSegment")
_PLAIN_AXIS = re.compile(
    r"(ProductOrService|Segments|Subsegments|Geographical|ConsolidationItems|ClassOfStock"
    r"|IncomeStatementLocation|ConcentrationRiskBy\w+|AwardType"
    r"|TimingOfTransferOfGoodOrService|SalesChannel)Axis$"
)
_VAGUE_AXES = {
    "MajorCustomersAxis": "unnamed customers change places between filings",
    "RangeAxis": "it is one end of a range",
    "StatementScenarioAxis": "it belongs to a scenario",
    "SubsequentEventTypeAxis": "it belongs to a later event",
    "RestatementAxis": "it belongs to a restatement",
}
_NOT_FINANCIAL = ("dei:", "ecd:", "cyd:")
_WORD_EDGE = re.compile(
    r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z\d])(?=[A-Z](?!sand)[a-z]{2})|(?<=[A-Z]s)(?=and)|_"
)


def is_currency(unit: str) -> bool:
    return _CURRENCY.fullmatch(unit) is not None


def kind(fact: Fact) -> str:
    unit = fact.measure.unit
    if unit == "pure":
        return PERCENTAGE if fact.scale == -2 else OTHER
    if "/" in unit:
        return PER_SHARE if unit.endswith("/shares") else OTHER
    if not is_currency(unit):
        return VOLUME
    if not fact.period.start:
        return BALANCE
    concept = _local(fact.measure.concept)
    return next((kind for kind, pattern in _FLOWS if pattern.search(concept)), OTHER)


def vagueness(fact: Fact) -> str:
    """Why no question could name this figure, or nothing."""
    if fact.measure.concept.startswith(_NOT_FINANCIAL):
        return "it is no part of the financial statements"
    if fact.measure.unit == "pure" and fact.scale != -2:
        return "its tag does not say whether it is a count, a ratio or a percentage"
    reasons = (_VAGUE_AXES.get(_local(axis)) for axis, _ in fact.measure.dimensions)
    return next(filter(None, reasons), "")


def is_plain(measure: Measure) -> bool:
    """Whether it is no small print, no "all other", and on axes that a reader of the text sees."""
    return not _SMALL_PRINT.search(measure.concept) and all(
        _PLAIN_AXIS.search(axis) and not _REMAINDER.search(member)
        for axis, member in measure.dimensions
    )


def names(measure: Measure) -> tuple[str, ...]:
    """What a sentence might call the measure. A part of a total goes by its own name."""
    if members := [m for axis, m in measure.dimensions if "ConsolidationItems" not in axis]:
        return tuple(map(spelled, members))
    concept = spelled(measure.concept)
    # Text shortens "Effective Income Tax Rate Continuing Operations" to the first few words.
    short = " ".join(concept.split()[:4])
    return (concept, short, *EVERYDAY_NAMES.get(measure.concept, ()))


def spelled(name: str) -> str:
    """`us-gaap:OEMAndOtherMember` as `OEM And Other`."""
    return _WORD_EDGE.sub(" ", re.sub(r"(Member|Axis|(?<=[a-z])1)$", "", _local(name)))


def _local(name: str) -> str:
    return name.rpartition(":")[2]
