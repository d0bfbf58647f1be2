"""Scoring a run against the answers and against the baselines."""

import math
from collections import Counter
from dataclasses import asdict, dataclass
from datetime import date
from statistics import StatisticsError, correlation, fmean, median

from filingmill_bench_core.intervals import Interval, bootstrap
from filingmill_bench_core.records import Record
from filingmill_builder.base.errors import SetupError
from filingmill_forecast_bench.agents.baselines import BASELINES
from filingmill_forecast_bench.agents.service import Usage
from filingmill_forecast_bench.entries import Entry
from filingmill_forecast_bench.sets import ForecastSet, Instance, Target

# A forecast exactly at a bound is within it, whatever floating point makes of the division.
_SLACK = 1e-9
_FEWEST_FOR_CORRELATION = 3


@dataclass(frozen=True, slots=True)
class Tolerance:
    """The relative errors up to which a forecast scores 1, and 0.5."""

    full: float = 0.05
    half: float = 0.10

    def __post_init__(self) -> None:
        if not 0 <= self.full <= self.half < 1:
            raise SetupError("the tolerance is two fractions below 1, the smaller first: 0.05 0.1")

    def credit(self, error: float) -> float:
        return 1.0 if error <= self.full + _SLACK else 0.5 if error <= self.half + _SLACK else 0.0


def relative_error(prediction: float | None, truth: float) -> float:
    """Infinite for no answer, and for any miss of a truth of zero. A wrong sign is over 1."""
    if prediction is None or not truth:
        return 0.0 if prediction == truth else math.inf
    return abs(prediction - truth) / abs(truth)


@dataclass(frozen=True, slots=True)
class Scored:
    """One target. `error` is None where it is infinite, and `flag` says what a model may know."""

    id: str
    truth: float
    prediction: float | None
    error: float | None
    score: float
    flag: str


FILED_BEFORE_CUTOFF = "filed before the cutoff"
ENDED_BEFORE_CUTOFF = "quarter ended before the cutoff"


@dataclass(frozen=True, slots=True)
class Score:
    """A run's figures over the instances that it has answered. Intervals resample companies.

    `skill` is the share of what the best baseline misses that the run gains, and `gain` the plain
    difference from it. `history_correlation` is Pearson's, of instances' scores and tokens.
    `endings` counts the instances by how they ended.
    """

    model: str
    tools: str
    cutoff: str | None
    tolerance: Tolerance
    score: float
    interval: tuple[float, float]
    median_error: float | None
    baselines: dict[str, float]
    best_baseline: str
    skill: float | None
    gain: Interval
    history_correlation: float | None
    by_kind: dict[str, float]
    instances: int
    instances_not_run: int
    companies: int
    missing: int
    before_cutoff: int
    score_after_cutoff: float | None
    endings: dict[str, int]
    tokens: dict[str, int]
    targets: list[Scored]

    def record(self) -> Record:
        return asdict(self)

    @property
    def mean(self) -> Interval:
        return Interval(self.score, *self.interval)


def score(forecast_set: ForecastSet, entry: Entry, tolerance: Tolerance) -> Score:
    results, cutoff = entry.results, entry.cutoff
    answers = forecast_set.answers()
    targets = [target for instance in results for target in forecast_set.targets[instance]]
    homes = [forecast_set.instances[target.instance] for target in targets]
    predictions = [results[target.instance]["predictions"].get(target.id) for target in targets]
    truths = [answers[target.id] for target in targets]
    errors = list(map(relative_error, predictions, truths, strict=True))
    credits = list(map(tolerance.credit, errors))
    flags = [_flag(home, cutoff) for home in homes]
    ciks = [home.cik for home in homes]
    baselines = {
        name: list(
            map(tolerance.credit, map(relative_error, map(forecast, targets), truths, strict=True))
        )
        for name, forecast in BASELINES.items()
    }
    best = max(baselines, key=lambda name: fmean(baselines[name]))
    interval = bootstrap(credits, ciks)
    gain = bootstrap([own - base for own, base in zip(credits, baselines[best], strict=True)], ciks)
    room = 1 - fmean(baselines[best])
    usages = [Usage(**result["usage"]) for result in results.values()]
    unseen = [credit for credit, flag in zip(credits, flags, strict=True) if not flag]
    ids = [target.id for target in targets]
    return Score(
        model=entry.model,
        tools=entry.tools,
        cutoff=cutoff,
        tolerance=tolerance,
        score=interval.mean,
        interval=(interval.low, interval.high),
        median_error=_finite(median(errors)),
        baselines={name: fmean(each) for name, each in baselines.items()},
        best_baseline=best,
        skill=gain.mean / room if room else None,
        gain=gain,
        history_correlation=_history_correlation(forecast_set, targets, credits),
        by_kind=_means([target.kind for target in targets], credits),
        instances=len(results),
        instances_not_run=len(forecast_set.targets) - len(results),
        companies=len(set(ciks)),
        missing=predictions.count(None),
        before_cutoff=sum(map(bool, flags)),
        score_after_cutoff=fmean(unseen) if cutoff and unseen else None,
        endings=dict(Counter(result["ended"] for result in results.values())),
        tokens={name: sum(getattr(usage, name) for usage in usages) for name in Usage._fields},
        targets=list(
            map(Scored, ids, truths, predictions, map(_finite, errors), credits, flags, strict=True)
        ),
    )


def _flag(instance: Instance, cutoff: str | None) -> str:
    """Results are often announced weeks before the 10-Q, so the quarter's end counts too."""
    if cutoff is None or date.fromisoformat(cutoff) <= instance.period_end:
        return ""
    filed = instance.filed <= date.fromisoformat(cutoff)
    return FILED_BEFORE_CUTOFF if filed else ENDED_BEFORE_CUTOFF


def _history_correlation(
    forecast_set: ForecastSet, targets: list[Target], credits: list[float]
) -> float | None:
    scores = _means([target.instance for target in targets], credits)
    lengths = [float(forecast_set.instances[instance].tokens) for instance in scores]
    if len(scores) < _FEWEST_FOR_CORRELATION:
        return None
    try:
        return correlation(lengths, list(scores.values()))
    except StatisticsError:  # one of the two never varies
        return None


def _means(groups: list[str], values: list[float]) -> dict[str, float]:
    members: dict[str, list[float]] = {}
    for group, value in zip(groups, values, strict=True):
        members.setdefault(group, []).append(value)
    return {group: fmean(each) for group, each in members.items()}


def _finite(number: float) -> float | None:
    return number if math.isfinite(number) else None
