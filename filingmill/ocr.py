"""EDGAR-OCR from Python: generate a set, run an engine on it, score and report."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from filingmill_builder.base.errors import require
from filingmill_builder.base.files import StrPath
from filingmill_builder.base.outputs import output_folder
lazy from filingmill_bench_core.intervals import Comparison, Interval
lazy from filingmill_bench_core.leaderboard import Report
lazy from filingmill_bench_core.runs import Outcome, Sampling
lazy from filingmill_builder.inputs import Paths
lazy from filingmill_cards import write_card
lazy from filingmill_ocr_bench.generating import Generated, generate_set
lazy from filingmill_ocr_bench.inspect_task import edgar_ocr
lazy from filingmill_ocr_bench.predictions import run_set
lazy from filingmill_ocr_bench.reporting import compare_runs, report_runs
lazy from filingmill_ocr_bench.sets import TIERS, open_set
lazy from filingmill_ocr_bench.totals import score_set

__all__ = [
    "Comparison",
    "Generated",
    "Interval",
    "Outcome",
    "Report",
    "compare",
    "generate",
    "inspect_task",
    "report",
    "run",
    "score",
]

_SCORING = ("numpy", "rapidfuzz")


def generate(
    inputs: Paths,
    output: StrPath,
    *,
    count: int = 300,
    seed: int = 0,
    tiers: str | Iterable[str] | None = None,
    model: str | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> Generated:
    """Write a set of up to `count` fresh tables, modelled on those of the filings in `inputs`.

    They are shared among `tiers`, by default all that the filings allow.
    `model`, as `openai:MODEL`, is shown the real tables and proposes further names and relations.
    The result has `.count`, `.manifest`, and the inputs that could not be read in `.failures`.
    """
    require("ocr", "playwright", "numpy", "PIL", *(["openai"] if model else []))
    names = [tiers] if isinstance(tiers, str) else list(TIERS if tiers is None else tiers)
    folder = Path(output_folder(output))
    generated = generate_set(inputs, folder, count, seed, names, model, workers, progress)
    write_card(generated.folder)
    return generated


def run(
    set: StrPath,
    model: str,
    output: StrPath,
    *,
    repeats: int = 1,
    temperature: float | None = None,
    max_tokens: int | None = None,
    limit: int | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> Outcome:
    """Have `tesseract`, `mistral` or `openai:MODEL` read the set, or its first `limit` pictures.

    Calling it again resumes. The result has `.done`, `.left`, and `.outages` by table.
    """
    folder, sampling = Path(output_folder(output)), Sampling(temperature, max_tokens)
    return run_set(Path(set), model, folder, sampling, repeats, limit, workers, progress)


def score(set: StrPath, predictions: StrPath) -> dict[str, Any]:
    """Score a run, or JSON Lines of `id` and `output`: `score`, `teds` and the rest."""
    require("ocr", *_SCORING)
    return score_set(open_set(Path(set)), Path(predictions)).totals()


def compare(set: StrPath, first: StrPath, second: StrPath) -> Comparison:
    """The score of one run or file less that of another, table by table, with its interval."""
    require("ocr", *_SCORING)
    return compare_runs(Path(set), [Path(first), Path(second)])


def inspect_task(set: StrPath, tier: str | None = None) -> Any:
    """The set, or one of its tiers, as an `inspect_ai.Task`."""
    require("inspect", "inspect_ai", "openai", *_SCORING)
    return edgar_ocr(os.fspath(set), tier)


def report(
    runs: StrPath | Iterable[StrPath], output: StrPath = "report", *, set: StrPath | None = None
) -> Report:
    """Write leaderboard.md and leaderboard.html for runs or files of predictions on one set.

    `set` is needed where the set has moved, or where only files of predictions are given.
    """
    require("ocr", *_SCORING)
    paths = [Path(runs)] if isinstance(runs, str | os.PathLike) else [Path(path) for path in runs]
    return report_runs(paths, None if set is None else Path(set), Path(output_folder(output)))
