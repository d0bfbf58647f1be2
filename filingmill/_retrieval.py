"""Chunking filings for retrieval, and measuring extractors, from Python."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from filingmill_builder.base.errors import InputError
from filingmill_builder.chunking import Chunk
from filingmill_builder.convert.batch import Outcome
from filingmill_builder.convert.options import checked_options
from filingmill_builder.inputs import Paths
from filingmill_builder.model.reading import Dialect
from filingmill_builder.retrieval.chunks import Settings, checked_items, chunk_many
lazy from filingmill_builder.retrieval.tables import TablesSummary, write_figures

if TYPE_CHECKING:
    from filingmill_builder.retrieval.measure.report import Report

StrPath = str | os.PathLike[str]


def chunk(
    inputs: Paths,
    max_tokens: int,
    *,
    item: str | int | Iterable[str | int] | None = None,
    part: str | None = None,
    tokenizer: str | None = None,
    on_problem: Callable[[Outcome], object] | None = None,
    workers: int | None = None,
    dialect: Dialect = "mmd",
    ocr: str | None = None,
    ocr_all: bool = False,
    ocr_budget: int | None = None,
    ocr_cache: StrPath | None = None,
) -> Iterator[Chunk]:
    """The chunks of every filing in files, folders, archives, URLs or datasets, in order.

    With `item`, such as "1A" or ["7", "7A"], only those Items are chunked, as `Filing.item` finds
    them with `part`. A filing whose Item only points elsewhere counts as incomplete.

    `on_problem` is given each filing that failed, failed its audit or is incomplete. Without it,
    an InputError names them, once the chunks of all the others have been yielded.
    """
    options = checked_options(dialect, ocr, ocr_all, ocr_budget, ocr_cache)
    settings = Settings(max_tokens, tokenizer, options, checked_items(item), part)
    results = chunk_many(inputs, settings, workers)
    return _flattened(results, on_problem)


def _flattened(
    results: Iterator[tuple[Outcome, list[Chunk]]], on_problem: Callable[[Outcome], object] | None
) -> Iterator[Chunk]:
    problems = []
    for outcome, chunks in results:
        yield from chunks
        if outcome.status in ("converted", "skipped"):
            continue
        if on_problem:
            on_problem(outcome)
        else:
            problems.append(f"{outcome.input}: {'; '.join(outcome.causes[:1]) or outcome.status}")
    if problems:
        raise InputError("\n".join(problems))


def tables(
    inputs: Paths,
    output: StrPath,
    *,
    workers: int | None = None,
    dialect: Dialect = "mmd",
    ocr: str | None = None,
    ocr_all: bool = False,
    ocr_budget: int | None = None,
    ocr_cache: StrPath | None = None,
) -> TablesSummary:
    """Write the figures of every filing in `inputs`, or in a dataset, to a Parquet or CSV file.

    A bad input raises nothing: it is among the summary's `problems`.
    """
    options = checked_options(dialect, ocr, ocr_all, ocr_budget, ocr_cache)
    return write_figures(inputs, output, options, workers)


def measure(
    originals: StrPath,
    outputs: StrPath,
    *,
    before: StrPath | None = None,
    freeze: StrPath | None = None,
) -> Report:
    """Score an extractor's `outputs` against `originals`, which may be a golden set.

    `before` is an earlier run's outputs or saved report, and fills the report's `.moved`.
    `freeze` names a new file to keep the originals' rows in, as a golden set.
    """
    import filingmill_builder.retrieval.measure

    earlier, golden_set = (None if path is None else Path(path) for path in (before, freeze))
    return filingmill_builder.retrieval.measure.measure(
        Path(originals), Path(outputs), earlier, golden_set
    )
