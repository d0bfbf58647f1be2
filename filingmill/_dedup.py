"""Subsets of a dataset, its duplicates and its overlap with a reference corpus, from Python."""

import os
from collections.abc import Iterable
from datetime import date
from itertools import islice
from typing import Any

lazy import msgspec

from filingmill_builder.base.errors import SetupError, require
from filingmill_builder.base.files import StrPath
lazy from filingmill_builder.dataset.filters import ciks_of, filters_of
lazy from filingmill_builder.dataset.folder import Dataset, open_dataset
lazy from filingmill_builder.dataset.store import Store
lazy from filingmill_cards.card import copy_card, notes_of, write_card
lazy from filingmill_dedup import derive as deriving
lazy from filingmill_dedup.duplicates import check_threshold, find_duplicates
lazy from filingmill_dedup.jobs import Crew
lazy from filingmill_dedup.overlap import Request, measure_overlap
lazy from filingmill_dedup.recipe import Recipe, items_of
lazy from filingmill_dedup.reports import CLUSTERS

SAMPLE_TOKENS = 50_000_000
BOILERPLATE_FILINGS = 5
THRESHOLD = 0.8


def overlap(
    dataset: StrPath,
    reference: StrPath | Iterable[StrPath],
    *,
    config: str | None = None,
    text_field: str = "text",
    sample_tokens: int = SAMPLE_TOKENS,
    seed: int = 0,
    limit: int | None = None,
    boilerplate: int = BOILERPLATE_FILINGS,
    workers: int | None = None,
    work_dir: StrPath | None = None,
    progress: bool = True,
) -> dict[str, Any]:
    """Measure how much of a dataset also occurs in files, folders or a Hub dataset, or resume that.

    Gives the report, whose "overlap" is the share of tokens from 0 to 1, and puts it in the
    dataset and its card. The keywords are the flags of `filingmill overlap`.
    """
    require("dedup", "numpy")
    inputs = [reference] if isinstance(reference, str | os.PathLike) else reference
    request = Request(
        reference=[os.fspath(one) for one in inputs],
        config=config,
        text_field=text_field,
        sample_tokens=sample_tokens,
        seed=seed,
        limit=limit,
        boilerplate=boilerplate,
        workers=workers,
        work_dir=work_dir,
        progress=progress,
    )
    report = measure_overlap(_opened(dataset), request)
    write_card(dataset)
    return report


def dedup(
    dataset: StrPath,
    output: StrPath | None = None,
    *,
    threshold: float = THRESHOLD,
    workers: int | None = None,
    scheduler: str | None = None,
    work_dir: StrPath | None = None,
    most_clusters: int | None = None,
    progress: bool = True,
) -> dict[str, Any]:
    """Find exact and near duplicates and, given `output`, derive a dataset without them.

    Returns the report with its "clusters", all or the `most_clusters` largest, and puts it in the
    dataset and its card.
    """
    require("dedup", "numpy")
    if output is None:
        opened = _opened(dataset)
        with (
            Crew(workers, progress, scheduler) as crew,
            find_duplicates(opened, threshold, work_dir, crew) as found,
        ):
            report = found.keep_in(opened, removed=False)
        write_card(dataset)
    else:
        report = (
            derive(
                dataset,
                output,
                dedup=True,
                threshold=threshold,
                workers=workers,
                scheduler=scheduler,
                work_dir=work_dir,
                progress=progress,
            ).duplicates
            or {}
        )
    with Store(dataset).open(CLUSTERS, sequential=True) as lines:
        return report | {"clusters": list(map(msgspec.json.decode, islice(lines, most_clusters)))}


def derive(
    dataset: StrPath,
    output: StrPath,
    *,
    forms: str | Iterable[str] = (),
    since: date | str | None = None,
    until: date | str | None = None,
    dated_only: bool = False,
    ciks: str | int | Iterable[str | int] = (),
    main_only: bool = False,
    items: str | Iterable[str] = (),
    min_tokens: int | None = None,
    max_tokens: int | None = None,
    dedup: bool = False,
    threshold: float | None = None,
    sample_tokens: int | None = None,
    seed: int = 0,
    tokenizer: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    work_dir: StrPath | None = None,
    progress: bool = True,
) -> deriving.Derivation:
    """Make a dataset at `output` from some of a dataset's filings, or bring one up to date.

    The keywords are the flags of `filingmill derive`. With none, a dataset that is already at
    `output` is derived again by its own recipe.
    """
    if threshold is not None and not dedup:
        raise SetupError("--threshold belongs to --dedup: give that too")
    filters = filters_of(forms, since, until)
    asked = Recipe(
        forms=filters.forms,
        since=filters.since,
        until=filters.until,
        dated_only=dated_only,
        ciks=tuple(sorted(ciks_of(ciks))),
        main_only=main_only,
        items=items_of(items),
        min_tokens=min_tokens,
        max_tokens=max_tokens,
        dedup=(THRESHOLD if threshold is None else threshold) if dedup else None,
        sample_tokens=sample_tokens,
        seed=seed,
    )
    parent = _opened(dataset)
    recipe = deriving.recipe_for(parent, output, asked)
    if recipe.dedup is not None:
        require("dedup", "numpy")
        check_threshold(recipe.dedup)
    with Crew(workers, progress, scheduler) as crew:
        result = deriving.derive(parent, output, recipe, tokenizer, work_dir, crew)
    if result.duplicates and not recipe.selects:  # the report is the parent's too
        write_card(dataset)
    copy_card(dataset, output)
    return result


def _opened(location: StrPath) -> Dataset:
    """A card that cannot be rewritten is refused now, and not after hours of work."""
    dataset = open_dataset(location)
    notes_of(dataset.store)
    return dataset
