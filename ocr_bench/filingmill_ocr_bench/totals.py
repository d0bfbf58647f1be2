"""A model's scores over a set. Every table counts the same, whatever its size."""

import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from filingmill_bench_core.intervals import (
    Comparison,
    Interval,
    bootstrap,
    compare,
    mean_by_repeat,
    mean_by_task,
)
from filingmill_bench_core.records import Record
from filingmill_builder.base.errors import SetupError
from filingmill_builder.workers import Failure, spread
from filingmill_ocr_bench.predictions import STOPS, Prediction, Predictions, read_predictions
from filingmill_ocr_bench.scoring import MEASURES, TableScore, score_table
from filingmill_ocr_bench.sets import TIERS, Item, TableSet

_FEWEST_FOR_WORKERS = 20
_FAULTS = ("missing", "unreadable")


@dataclass(frozen=True, slots=True)
class Scores:
    """`repeats` has, for each repeat, the score of each reply that was a whole answer, by id."""

    model: str
    set: TableSet
    predictions: Predictions
    repeats: list[dict[str, TableScore]]

    @property
    def replies(self) -> list[Prediction]:
        return [reply for repeat in self.predictions.repeats for reply in repeat.values()]

    @property
    def pending(self) -> int:
        """The tables that the model has not been asked about."""
        return len({item.id for item in self.set.items}.difference(*self.predictions.repeats))

    @property
    def median_seconds(self) -> float | None:
        times = [reply.seconds for reply in self.replies if reply.seconds is not None]
        return statistics.median(times) if times else None

    def by_repeat(self, measure: str = "score") -> list[dict[str, float]]:
        return [{id: s.measures[measure] for id, s in repeat.items()} for repeat in self.repeats]

    def by_table(self, measure: str = "score") -> dict[str, float]:
        return mean_by_task(self.by_repeat(measure))

    def interval(self, measure: str = "score") -> Interval:
        return bootstrap(list(self.by_table(measure).values()))

    def counts(self) -> dict[str, int]:
        """How many replies had no table, and how many were no whole answer, by cause."""
        faults = [score.fault for repeat in self.repeats for score in repeat.values()]
        stops = [reply.stop for reply in self.replies]
        return {f: faults.count(f) for f in _FAULTS} | {stop: stops.count(stop) for stop in STOPS}

    def by_tier(self) -> dict[str, list[float]]:
        grouped = self._grouped("score", lambda item: [item.tier])
        return {tier: grouped[tier] for tier in (*TIERS, *grouped) if tier in grouped}

    def by_tag(self, measure: str = "score") -> dict[str, float]:
        grouped = self._grouped(measure, lambda item: item.tags)
        return {tag: statistics.fmean(grouped[tag]) for tag in sorted(grouped)}

    def _grouped(self, measure: str, groups: Callable[[Item], list[str]]) -> dict[str, list[float]]:
        scores = self.by_table(measure)
        grouped: dict[str, list[float]] = {}
        for item in self.set.items:
            for group in groups(item) if item.id in scores else ():
                grouped.setdefault(group, []).append(scores[item.id])
        return grouped

    def against(self, other: Scores) -> Comparison:
        return compare((self.model, self.by_table()), (other.model, other.by_table()))

    def totals(self) -> Record:
        intervals = {measure: self.interval(measure) for measure in MEASURES}
        earned = sum(score for repeat in self.by_repeat() for score in repeat.values())
        return {
            "model": self.model,
            **{measure: interval.mean for measure, interval in intervals.items()},
            "intervals": {measure: [i.low, i.high] for measure, i in intervals.items()},
            "score_of_all_replies": earned / len(self.replies),
            "tables": len(self.by_table()),
            "pending": self.pending,
            **self.counts(),
            "repeats": len(self.repeats),
            "score_by_repeat": mean_by_repeat(self.by_repeat()),
            "score_by_tier": {tier: statistics.fmean(s) for tier, s in self.by_tier().items()},
            "score_by_tag": self.by_tag(),
            "f1_by_tag": self.by_tag("f1"),
            "score_by_table": self.by_table(),
            "median_seconds": self.median_seconds,
            "input_tokens": _total(reply.input_tokens for reply in self.replies),
            "output_tokens": _total(reply.output_tokens for reply in self.replies),
            "settings": self.predictions.settings,
            "set_hash": self.set.hash,
        }


def score_set(tables: TableSet, path: Path) -> Scores:
    predictions = read_predictions(path, tables)
    asked = [
        (number, item)
        for number, repeat in enumerate(predictions.repeats)
        for item in tables.items
        if item.id in repeat and not repeat[item.id].stop
    ]
    tasks = [(item.answers, predictions.repeats[n][item.id].output) for n, item in asked]
    results = [result for _, result in spread(_score, tasks, fewest=_FEWEST_FOR_WORKERS)]
    repeats: list[dict[str, TableScore]] = [{} for _ in predictions.repeats]
    for (number, item), result in zip(asked, results, strict=True):
        if isinstance(result, Failure):
            raise SetupError(f"{tables.folder}: table {item.id} {result.cause}")
        repeats[number][item.id] = result
    return Scores(predictions.model, tables, predictions, repeats)


def _score(task: tuple[list[str], str | None]) -> TableScore:
    return score_table(*task)


def summary(totals: Record) -> str:
    """`Scores.totals` for a person."""
    lines = [
        f"{title:16} {Interval(totals[measure], *totals['intervals'][measure]).percent()}"
        for measure, title in MEASURES.items()
        if totals["tables"]
    ]
    if len(totals["score_by_tier"]) > 1:
        lines[1:1] = [f"  {tier:14} {score:.1%}" for tier, score in totals["score_by_tier"].items()]
    if len(totals["score_by_repeat"]) > 1:
        lines.append("by repeat: " + ", ".join(f"{s:.1%}" for s in totals["score_by_repeat"]))
    counts = "{tables} tables, {missing} missing, {unreadable} unreadable".format_map(totals)
    seconds = totals["median_seconds"]
    lines.append(counts + ("" if seconds is None else f", median {seconds:.2f} s"))
    if stopped := stops_in_words(totals):
        lines.append(f"not scored: {stopped} (as zeros: {totals['score_of_all_replies']:.1%})")
    return "\n".join(lines)


def stops_in_words(counts: Record) -> str:
    return ", ".join(f"{counts[stop]} {words}" for stop, words in STOPS.items() if counts[stop])


def _total(counts: Iterable[float | None]) -> int | None:
    known = [count for count in counts if count is not None]
    return round(sum(known)) if known else None
