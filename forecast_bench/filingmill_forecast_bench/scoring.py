"""Scoring a run or a file of predictions against the answers, the baselines and another run."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path
from statistics import StatisticsError, correlation, fmean, median

from filingmill_bench_core.intervals import Comparison, Interval, bootstrap, compare, mean_by_repeat
from filingmill_bench_core.records import Record, read_lines
from filingmill_bench_core.runs import open_run, refuse_mix
from filingmill_builder.base.errors import SetupError
from filingmill_forecast_bench.agents.service import Usage
from filingmill_forecast_bench.baselines import BASELINES, past_misses, predict
from filingmill_forecast_bench.printed import plain_number
from filingmill_forecast_bench.running import current_results
from filingmill_forecast_bench.sets import KIND, PERCENTAGE, ForecastSet, Instance, Target, open_set
lazy from filingmill_forecast_bench.agents.forecasting import interval_in

# A forecast exactly at a bound is within it, whatever floating point makes of the division.
_SLACK = 1e-9
_FEWEST_FOR_CORRELATION = 3
_FEWEST_TO_COMPARE = 6
_LEAST_USUAL_MISS = 0.005
OWN_TOOLS = "not recorded"


@dataclass(frozen=True, slots=True)
class Entry:
    """Each repeat's results, by instance. One that met an outage or a rewording has none."""

    path: Path
    model: str
    tools: str
    cutoff: str | None
    repeats: list[dict[str, Record]]


def open_entry(forecast_set: ForecastSet, path: Path) -> Entry:
    return _of_file(forecast_set, path) if path.is_file() else _of_run(forecast_set, path)


def open_entries(paths: Sequence[Path], set_folder: Path | None) -> tuple[ForecastSet, list[Entry]]:
    """Entries that may be compared, and their set, which is where they ran unless it is given."""
    if not paths:
        raise SetupError("a report needs at least one run")
    runs = [open_run(path, KIND) for path in paths if not path.is_file()]
    refuse_mix(runs)
    set_folder = set_folder or next((r.set_folder for r in runs if r.set_folder.is_dir()), None)
    if set_folder is None:
        lost = f"is no longer at {runs[0].set_folder}" if runs else "is not known"
        raise SetupError(f"the set {lost}: name it with --set")
    forecast_set = open_set(set_folder)
    return forecast_set, [open_entry(forecast_set, path) for path in paths]


def by_name(entries: list[Entry]) -> dict[str, Entry]:
    """By their models, and by their folders too where a model ran twice."""
    models = Counter(entry.model for entry in entries)
    named: dict[str, Entry] = {}
    for entry in entries:
        name = entry.model + f" ({entry.path.resolve().name})" * (models[entry.model] > 1)
        named[name + f" {len(named) + 1}" * (name in named)] = entry
    return named


def _of_run(forecast_set: ForecastSet, folder: Path) -> Entry:
    run = open_run(folder, KIND)
    if run.identity.set_hash != forecast_set.hash:
        raise SetupError(f"{folder}: ran on another set than {forecast_set.folder}")
    repeats = [
        {instance: stored[name] for instance, name in current.items()}
        for stored in run.repeats()
        if (current := current_results(forecast_set, stored))
    ]
    if not repeats:
        raise SetupError(f"{folder}: has no answers to the set's questions yet: run it again")
    settings = run.identity.settings
    model = " ".join(filter(None, [run.identity.model, settings.get("reasoning_effort")]))
    return Entry(folder, model, settings["tools"], settings.get("cutoff"), repeats)


def _of_file(forecast_set: ForecastSet, path: Path) -> Entry:
    """Every target counts, and one with no line, or with null, is unanswered."""
    predictions: dict[str, float | None] = {}
    intervals = {}
    for place, line in read_lines(path):
        id, value = str(line.get("id")), line.get("value", "")
        if id not in forecast_set.generated:
            raise SetupError(f'{place}: its "id" is no target of {forecast_set.folder}')
        if id in predictions:
            raise SetupError(f"{place}: {id} is answered twice")
        predictions[id] = plain_number(value)
        if predictions[id] is None and value is not None:
            raise SetupError(f'{place}: its "value" must be a plain number, or null')
        intervals[id] = interval_in(line)
        if not intervals[id] and (line.get("low"), line.get("high")) != (None, None):
            raise SetupError(
                f'{place}: its "low" and "high" must be plain numbers, the lower first'
            )
    if not predictions:
        raise SetupError(f"{path}: is empty")
    result = {"predictions": predictions, "intervals": intervals, "ended": "submitted", "usage": {}}
    return Entry(path, path.name, OWN_TOOLS, None, [dict.fromkeys(forecast_set.targets, result)])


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


def scaled_error(prediction: float | None, truth: float, target: Target) -> float:
    """The miss over the best baseline's usual miss, in the last four quarters of the history.

    That baseline's miss on this very quarter would be a worse yardstick: by luck it may be nil.
    """
    if prediction is None:
        return math.inf
    usual = fmean(past_misses(target.history, target.kind == PERCENTAGE) or [0.0])
    return abs(prediction - truth) / (max(usual, _LEAST_USUAL_MISS * abs(truth)) or 1.0)


def smooth_credit(error: float) -> float:
    """1 for no scaled error, 0.5 for the baseline's usual one, and towards 0 beyond."""
    return 1 / (1 + error)


@dataclass(frozen=True, slots=True)
class Scored:
    """One target. `prediction` and `interval` are the first repeat's, and the rest are means.

    An error is None where it is infinite, and `flag` says what a model may know.
    """

    id: str
    truth: float
    prediction: float | None
    interval: tuple[float, float] | None
    error: float | None
    scaled_error: float | None
    score: float
    smooth: float
    flag: str


FILED_BEFORE_CUTOFF = "filed before the cutoff"
ENDED_BEFORE_CUTOFF = "quarter ended before the cutoff"


@dataclass(frozen=True, slots=True)
class Score:
    """A run's figures over the instances that it has answered. Intervals resample companies.

    `skill` is the share of what the best baseline misses that the run gains, and `gain` the plain
    difference from it. `history_correlation` is Pearson's, of instances' scores and tokens.
    `coverage` is the share of the `intervals_given` that hold the truth. `repeats` has each
    repeat's score, and `endings` counts the conversations by how they ended.
    """

    model: str
    tools: str
    cutoff: str | None
    tolerance: Tolerance
    score: float
    interval: tuple[float, float]
    smooth: Interval
    median_error: float | None
    median_scaled_error: float | None
    coverage: float | None
    intervals_given: int
    repeats: list[float]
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


@dataclass(frozen=True, slots=True)
class Compared:
    """Two runs' paired difference in each score. `resampled` is what the intervals draw."""

    score: Comparison
    smooth: Comparison
    resampled: str

    def record(self) -> Record:
        verdicts = {"is_clear": self.score.is_clear, "smooth_is_clear": self.smooth.is_clear}
        smooth = {"smooth": asdict(self.smooth), "resampled": self.resampled}
        return asdict(self.score) | verdicts | smooth

    def summary(self) -> str:
        return (
            f"score         {self.score.summary()}\nsmooth score  {self.smooth.summary()}\n"
            f"The 95% intervals resample {self.resampled}."
        )


def scored_targets(forecast_set: ForecastSet, entry: Entry, tolerance: Tolerance) -> list[Scored]:
    """The targets of the instances that the entry has reached."""
    answers = forecast_set.answers()
    scored = []
    for target in forecast_set.standing:
        if given := list(_given(entry, target).values()):
            flag = _flag(forecast_set.instances[target.instance], entry.cutoff)
            scored.append(_scored(target, answers[target.id], given, tolerance, flag))
    return scored


def score(forecast_set: ForecastSet, entry: Entry, tolerance: Tolerance) -> Score:
    scored = scored_targets(forecast_set, entry, tolerance)
    answers = {each.id: each.truth for each in scored}
    targets = [target for target in forecast_set.standing if target.id in answers]
    answered = {target.instance for target in targets}
    covered, missing = [], 0
    by_repeat: list[dict[str, float]] = [{} for _ in entry.repeats]
    for target in targets:
        truth = answers[target.id]
        for repeat, (value, interval) in _given(entry, target).items():
            by_repeat[repeat][target.id] = tolerance.credit(relative_error(value, truth))
            covered += [interval[0] <= truth <= interval[1]] if interval else []
            missing += value is None
    credits = [each.score for each in scored]
    baselines = {
        name: [tolerance.credit(relative_error(predict(name, t), answers[t.id])) for t in targets]
        for name in BASELINES
    }
    best = max(baselines, key=lambda name: fmean(baselines[name]))
    _, groups = _groups(forecast_set, targets, 2)
    mean = bootstrap(credits, groups)
    gain = bootstrap(
        [own - base for own, base in zip(credits, baselines[best], strict=True)], groups
    )
    room = 1 - fmean(baselines[best])
    results = [result for repeat in entry.repeats for result in repeat.values()]
    usages = [Usage(**result["usage"]) for result in results]
    unseen = [each.score for each in scored if not each.flag]
    return Score(
        model=entry.model,
        tools=entry.tools,
        cutoff=entry.cutoff,
        tolerance=tolerance,
        score=mean.mean,
        interval=(mean.low, mean.high),
        smooth=bootstrap([each.smooth for each in scored], groups),
        median_error=_median([each.error for each in scored]),
        median_scaled_error=_median([each.scaled_error for each in scored]),
        coverage=fmean(covered) if covered else None,
        intervals_given=len(covered),
        repeats=mean_by_repeat(by_repeat),
        baselines={name: fmean(each) for name, each in baselines.items()},
        best_baseline=best,
        skill=gain.mean / room if room else None,
        gain=gain,
        history_correlation=_history_correlation(forecast_set, targets, credits),
        by_kind=_means([target.kind for target in targets], credits),
        instances=len(answered),
        instances_not_run=len(forecast_set.targets) - len(answered),
        companies=len({forecast_set.instances[instance].cik for instance in answered}),
        missing=missing,
        before_cutoff=len(scored) - len(unseen),
        score_after_cutoff=fmean(unseen) if entry.cutoff and unseen else None,
        endings=dict(Counter(result["ended"] for result in results)),
        tokens={name: sum(getattr(usage, name) for usage in usages) for name in Usage._fields},
        targets=scored,
    )


def compare_scores(
    forecast_set: ForecastSet, first: tuple[str, Score], second: tuple[str, Score]
) -> Compared:
    """Each is a name and its score. They are compared on the targets that both were asked."""
    ids = {each.id for each in first[1].targets} & {each.id for each in second[1].targets}
    shared = [target for target in forecast_set.standing if target.id in ids]
    if not shared:
        raise SetupError(f"{first[0]} and {second[0]} answered no instance in common")
    resampled, groups = _groups(forecast_set, shared, _FEWEST_TO_COMPARE)
    clusters = {target.id: group for target, group in zip(shared, groups, strict=True)}

    def paired(measure: str) -> Comparison:
        one, other = (
            (name, {each.id: getattr(each, measure) for each in own.targets})
            for name, own in (first, second)
        )
        return compare(one, other, clusters)

    return Compared(paired("score"), paired("smooth"), resampled)


type _Answer = tuple[float | None, tuple[float, float] | None]


def _given(entry: Entry, target: Target) -> dict[int, _Answer]:
    """The value and the interval in each repeat that has reached the target."""
    given: dict[int, _Answer] = {}
    for number, repeat in enumerate(entry.repeats):
        if result := repeat.get(target.instance):
            interval = result.get("intervals", {}).get(target.id)
            given[number] = result["predictions"].get(target.id), interval and tuple(interval)
    return given


def _scored(
    target: Target, truth: float, given: list[_Answer], tolerance: Tolerance, flag: str
) -> Scored:
    errors = [relative_error(value, truth) for value, _ in given]
    scaled = [scaled_error(value, truth, target) for value, _ in given]
    return Scored(
        id=target.id,
        truth=truth,
        prediction=given[0][0],
        interval=given[0][1],
        error=_finite(fmean(errors)),
        scaled_error=_finite(fmean(scaled)),
        score=fmean(map(tolerance.credit, errors)),
        smooth=fmean(map(smooth_credit, scaled)),
        flag=flag,
    )


def _groups(forecast_set: ForecastSet, targets: list[Target], fewest: int) -> tuple[str, list[str]]:
    """What an interval resamples, and each target's group: the widest kind with `fewest` groups.

    Drawing from one company alone would give an interval of no width.
    """
    kinds = {
        "companies": [forecast_set.instances[target.instance].cik for target in targets],
        "instances": [target.instance for target in targets],
    }
    enough = (each for each in kinds.items() if len(set(each[1])) >= fewest)
    return next(enough, ("targets", [target.id for target in targets]))


def _median(errors: list[float | None]) -> float | None:
    return _finite(median(math.inf if error is None else error for error in errors))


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
