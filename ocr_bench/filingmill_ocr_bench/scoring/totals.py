"""A model's scores over a set. Every table counts the same, whatever its size."""

import statistics
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from filingmill_bench_core.intervals import Interval, bootstrap
from filingmill_bench_core.records import Record
from filingmill_builder.base.errors import SetupError
from filingmill_builder.workers import Failure, spread
from filingmill_ocr_bench.predictions import Prediction, read_predictions
from filingmill_ocr_bench.scoring.credit import TableScore, score_table
from filingmill_ocr_bench.sets import TableSet

_FEWEST_FOR_WORKERS = 20
MEASURES = {
    "f1": "F1",
    "weighted_recall": "Weighted recall",
    "adjusted_recall": "Adjusted recall",
    "precision": "Precision",
    "exact_shape": "Exact shape",
}


@dataclass(frozen=True, slots=True)
class Scores:
    """`tables` has the score of each table that the model was asked about, by id."""

    model: str
    set: TableSet
    predictions: dict[str, Prediction]
    tables: dict[str, TableScore]

    @property
    def pending(self) -> int:
        return len(self.set.items) - len(self.tables)

    @property
    def median_seconds(self) -> float | None:
        times = [p.seconds for p in self.predictions.values() if p.seconds is not None]
        return statistics.median(times) if times else None

    def interval(self, measure: str) -> Interval:
        return bootstrap([float(getattr(score, measure)) for score in self.tables.values()])

    def faults(self, kind: str) -> int:
        return sum(score.fault == kind for score in self.tables.values())

    def f1_by_tag(self) -> dict[str, float]:
        scores: dict[str, list[float]] = {}
        for item in self.set.items:
            for tag in item.tags if item.id in self.tables else ():
                scores.setdefault(tag, []).append(self.tables[item.id].f1)
        return {tag: statistics.fmean(scores[tag]) for tag in sorted(scores)}

    def totals(self) -> Record:
        intervals = {measure: self.interval(measure) for measure in MEASURES}
        predictions = self.predictions.values()
        return {
            "model": self.model,
            **{measure: interval.mean for measure, interval in intervals.items()},
            "intervals": {measure: [i.low, i.high] for measure, i in intervals.items()},
            "tables": len(self.tables),
            "pending": self.pending,
            "missing": self.faults("missing"),
            "unreadable": self.faults("unreadable"),
            "median_seconds": self.median_seconds,
            "input_tokens": _total(p.input_tokens for p in predictions),
            "output_tokens": _total(p.output_tokens for p in predictions),
            "f1_by_tag": self.f1_by_tag(),
            "set_hash": self.set.hash,
        }


def score_set(tables: TableSet, path: Path) -> Scores:
    model, predictions = read_predictions(path, tables)
    asked = [item for item in tables.items if item.id in predictions]
    tasks = [(item.answers, predictions[item.id].output) for item in asked]
    scores = {}
    for item, result in zip(asked, _score_all(tasks), strict=True):
        if isinstance(result, Failure):
            raise SetupError(f"{tables.folder}: table {item.id} {result.cause}")
        scores[item.id] = result
    return Scores(model, tables, predictions, scores)


def _score_all(tasks: list[tuple[list[str], str | None]]) -> list[TableScore | Failure]:
    return [result for _, result in spread(_score, tasks, fewest=_FEWEST_FOR_WORKERS)]


def _score(task: tuple[list[str], str | None]) -> TableScore:
    return score_table(*task)


def summary(totals: Record) -> str:
    """`Scores.totals` for a person."""
    lines = [
        f"{title:16} {Interval(totals[measure], *totals['intervals'][measure]).percent()}"
        for measure, title in MEASURES.items()
    ]
    counts = "{tables} tables, {missing} missing, {unreadable} unreadable".format_map(totals)
    seconds = totals["median_seconds"]
    return "\n".join([*lines, counts + ("" if seconds is None else f", median {seconds:.2f} s")])


def _total(counts: Iterable[float | None]) -> int | None:
    known = [count for count in counts if count is not None]
    return round(sum(known)) if known else None
