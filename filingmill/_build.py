"""Building a dataset, and reading its statistics, from Python."""

import os
from collections.abc import Iterable
from datetime import date
from typing import Any

from filingmill_builder.dataset.build.summary import Summary
from filingmill_builder.model.reading import Dialect

StrPath = str | os.PathLike[str]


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
    retry: bool = False,
    redo: bool = False,
    withdraw: str | Iterable[str] = (),
    restore: str | Iterable[str] = (),
    time_limit: float | None = None,
    memory_limit: int | None = None,
    progress: bool = True,
) -> Summary:
    """Build the dataset `output` from files, folders, archives or URLs, or resume it, or add to it.

    The keywords are the flags of `filingmill build`: `time_limit` is in seconds and `memory_limit`
    in MB. A bad input raises nothing: see `.succeeded()` and `.problems` of the result.
    """
    from filingmill_builder.convert.options import checked_options
    from filingmill_builder.dataset.build.filters import filters_of
    from filingmill_builder.dataset.build.request import Request, ids_of, limits_for, recipe_for
    from filingmill_builder.dataset.build.starting import build_dataset

    paths = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    options = checked_options(dialect, ocr, ocr_all, ocr_budget, ocr_cache)
    request = Request(
        inputs=tuple(os.fspath(path) for path in paths),
        output=os.fspath(output),
        recipe=recipe_for(options, os.fspath(tokenizer), filters_of(forms, since, until)),
        workers=workers,
        scheduler=scheduler,
        limits=limits_for(options, time_limit, memory_limit),
        retry=retry,
        redo=redo,
        withdraw=ids_of(withdraw),
        restore=ids_of(restore),
        progress=progress,
    )
    return build_dataset(request, _write_card)


def stats(dataset: StrPath) -> dict[str, Any]:
    """What `stats.json` holds. For an unfinished build, the same for the shards there so far."""
    from filingmill_builder.dataset.reading import current_stats

    return current_stats(dataset)


def _write_card(dataset: str) -> None:
    from filingmill_cards import write_card

    write_card(dataset)
