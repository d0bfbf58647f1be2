"""EDGAR-OCR from Python: generate a set, run an engine on it, score and report."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filingmill_builder.base.errors import require
from filingmill_builder.base.outputs import output_folder

if TYPE_CHECKING:
    from filingmill_bench_core.leaderboard import Report
    from filingmill_bench_core.runs import Outcome
    from filingmill_builder.inputs import Paths
    from filingmill_ocr_bench.generating import Generated

__all__ = ["generate", "report", "run", "score"]

StrPath = str | os.PathLike[str]


def generate(
    inputs: Paths,
    output: StrPath,
    *,
    count: int = 300,
    seed: int = 0,
    model: str | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> Generated:
    """Write a set of up to `count` fresh tables, modelled on those of the filings in `inputs`.

    `model`, as `openai:MODEL`, is shown the real tables and proposes further names and relations.
    The result has `.count`, `.manifest`, and the inputs that could not be read in `.failures`.
    """
    require("ocr", "playwright", *(["openai"] if model else []))
    from filingmill_cards import write_card
    from filingmill_ocr_bench import generating

    generated = generating.generate(
        inputs, Path(output_folder(output)), count, seed, model, workers, progress
    )
    write_card(generated.folder)
    return generated


def run(
    set: StrPath,
    model: str,
    output: StrPath,
    *,
    limit: int | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> Outcome:
    """Have `tesseract`, `mistral` or `openai:MODEL` read the set, or its first `limit` pictures.

    Calling it again resumes. The result has `.done`, `.left`, and `.outages` by table.
    """
    require("ocr", "filelock")
    from filingmill_ocr_bench.running import run_set

    return run_set(Path(set), model, Path(output_folder(output)), limit, workers, progress)


def score(set: StrPath, predictions: StrPath) -> dict[str, Any]:
    """Score a run, or JSON Lines of `id` and `output`: `f1`, `weighted_recall` and the rest."""
    require("ocr", "filelock")
    from filingmill_ocr_bench.scoring.totals import score_set
    from filingmill_ocr_bench.sets import open_set

    return score_set(open_set(Path(set)), Path(predictions)).totals()


def report(
    runs: StrPath | Iterable[StrPath], output: StrPath = "report", *, set: StrPath | None = None
) -> Report:
    """Write leaderboard.md and leaderboard.html for runs or files of predictions on one set.

    `set` is needed where the set has moved, or where only files of predictions are given.
    """
    require("ocr", "filelock", "jinja2")
    from filingmill_ocr_bench import reporting

    paths = [Path(runs)] if isinstance(runs, str | os.PathLike) else [Path(path) for path in runs]
    return reporting.report(paths, None if set is None else Path(set), Path(output_folder(output)))
