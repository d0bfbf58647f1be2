"""Building a dataset, and reading its statistics, from Python."""

import os
from collections.abc import Iterable
from datetime import date
from typing import Any

from filingmill_builder.base.files import StrPath
from filingmill_builder.dataset.filters import ciks_of, filters_of
from filingmill_builder.dataset.folder import current_stats
lazy from filingmill_builder.convert.options import checked_options
lazy from filingmill_builder.dataset.build.request import (
    Orders,
    Request,
    Summary,
    ids_of,
    limits_for,
    recipe_for,
)
lazy from filingmill_builder.dataset.build.rows import load_converter
lazy from filingmill_builder.dataset.build.run import run_build
lazy from filingmill_builder.model.reading import Dialect
lazy from filingmill_builder.workers import Pool
lazy from filingmill_cards import write_card


def build(
    inputs: StrPath | Iterable[StrPath],
    output: StrPath,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    tokenizer: StrPath = "cl100k_base",
    dialect: Dialect = "mmd",
    ocr: str | None = None,
    ocr_all: bool = False,
    ocr_budget: int | None = None,
    ocr_cache: StrPath | None = None,
    forms: str | Iterable[str] = (),
    since: date | str | None = None,
    until: date | str | None = None,
    dated_only: bool = False,
    retry: bool = False,
    redo: bool = False,
    withdraw: str | Iterable[str] = (),
    withdraw_ciks: str | int | Iterable[str | int] = (),
    reason: str | None = None,
    keep_duplicates: bool = False,
    restore: str | Iterable[str] = (),
    mask: str | Iterable[str] = (),
    accept: str | Iterable[str] = (),
    time_limit: float | None = None,
    memory_limit: int | None = None,
    progress: bool = True,
) -> Summary:
    """Build the dataset `output` from files, folders, archives or URLs, or resume it, or add to it.

    The keywords are the flags of `filingmill build`: `time_limit` is in seconds and `memory_limit`
    in MB. A bad input raises nothing: see `.succeeded()` and `.problems` of the result.
    """
    paths = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    options = checked_options(dialect, ocr, ocr_all, ocr_budget, ocr_cache)
    filters = filters_of(forms, since, until, dated_only)
    request = Request(
        inputs=tuple(os.fspath(path) for path in paths),
        output=os.fspath(output),
        recipe=recipe_for(options, os.fspath(tokenizer), filters),
        workers=workers,
        scheduler=scheduler,
        limits=limits_for(options, time_limit, memory_limit),
        retry=retry,
        redo=redo,
        orders=Orders(
            withdraw=ids_of(withdraw),
            ciks=ciks_of(withdraw_ciks),
            reason=reason and " ".join(reason.encode("utf-8", "replace").decode().split()),
            keep_duplicates=keep_duplicates,
            restore=ids_of(restore),
            mask=ids_of(mask),
            accept=ids_of(accept),
        ),
        progress=progress,
    )
    with Pool(workers, request.limits) as pool:
        if request.inputs and scheduler is None:
            pool.warm_up(load_converter, request.recipe)  # The workers load while Arrow does.
        return run_build(request, pool, write_card)


def stats(dataset: StrPath) -> dict[str, Any]:
    """What `stats.json` holds. For an unfinished build, the same for the shards there so far."""
    return current_stats(dataset)
