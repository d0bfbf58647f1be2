"""What an XBRL measure is, in words: its kind, its names, and whether it can be asked for."""

import re

from forecast_bench.generate.facts import Fact, Measure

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
_EVERYDAY_NAMES: dict[str, tuple[str, ...]] = {
    REVENUE: ("revenue", "sales"),
    PER_SHARE: ("earnings per share", "income per share", "loss per share", "EPS"),
}
_PLAIN_AXIS = re.compile(
    r"(ProductOrService|Segments|Subsegments|Geographical|ConsolidationItems|ClassOfStock"
    r"|IncomeStatementLocation|ConcentrationRiskBy\w+|AwardType|AntidilutiveSecurities"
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
_WORD_EDGE = re.compile(r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z\d])(?=[A-Z][a-z]{2})|_")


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
    """Other axes are often mis-tagged, or mean little to someone who reads only the text."""
    return all(_PLAIN_AXIS.search(axis) for axis, _ in measure.dimensions)


def names(measure: Measure, kind: str) -> tuple[str, ...]:
    """What a sentence might call the measure."""
    members = [spelled(member) for _, member in measure.dimensions]
    concept = spelled(measure.concept)
    # Text shortens "Effective Income Tax Rate Continuing Operations" to the first few words.
    short = " ".join(concept.split()[:4])
    return (concept, short, *(members or _EVERYDAY_NAMES.get(kind, ())))


def spelled(name: str) -> str:
    """`us-gaap:OEMAndOtherMember` as `OEM And Other`."""
    return _WORD_EDGE.sub(" ", re.sub(r"(Member|Axis|(?<=[a-z])1)$", "", _local(name)))


def _local(name: str) -> str:
    return name.rpartition(":")[2]
