"""Overlap with a reference corpus, and duplicates, from Python."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from filingmill_builder.base.errors import require
from filingmill_builder.base.files import StrPath

if TYPE_CHECKING:
    from filingmill_builder.dataset.folder import Dataset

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
    from filingmill_cards import write_card
    from filingmill_dedup.overlap import Request, measure_overlap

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
    work_dir: StrPath | None = None,
    progress: bool = True,
) -> dict[str, Any]:
    """Find exact and near duplicates and, given `output`, write a new dataset without them.

    Gives the report with its "clusters", and puts it in the dataset and its card.
    """
    require("dedup", "numpy")
    from filingmill_cards.card import copy_card, write_card
    from filingmill_dedup.crew import Crew
    from filingmill_dedup.duplicates import find_duplicates

    with Crew(workers, progress) as crew:
        report = find_duplicates(_opened(dataset), threshold, output, work_dir, crew)
    write_card(dataset)
    if output is not None:
        copy_card(dataset, output)
    return report


def _opened(location: StrPath) -> Dataset:
    """A card that cannot be rewritten is refused now, and not after hours of work."""
    from filingmill_builder.dataset.folder import open_dataset
    from filingmill_cards.card import notes_of

    dataset = open_dataset(location)
    notes_of(dataset.store)
    return dataset
