"""One piece of work on each of many filings, on all cores: raw ones, and the rows of datasets."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from filingmill_builder.base.errors import InputError, SetupError
from filingmill_builder.convert.batch import Outcome, convert_one
from filingmill_builder.convert.result import Filing
from filingmill_builder.inputs import Input, Paths, find_inputs
from filingmill_builder.model.reading import Options
from filingmill_builder.workers import Failure, spread
lazy from filingmill_builder.dataset.folder import open_dataset
lazy from filingmill_builder.dataset.store import STATE, Store
lazy from filingmill_builder.retrieval.stored import COLUMNS, stored_filing

type Work[T] = Callable[[Filing, str], tuple[T, list[str]]]
"""From a filing and its input's name to a result, and the causes for which that is incomplete."""


class _Row(NamedTuple):
    dataset: str
    columns: dict[str, Any]


def map_filings[T](
    inputs: Paths, work: Work[T], options: Options, workers: int | None
) -> Iterator[tuple[Outcome, T | None]]:
    """Each filing's outcome and result, in order. The paths are checked at once."""
    listed = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    tasks = chain.from_iterable([_tasks_in(os.fspath(place), options) for place in listed])
    return (_result(*done) for done in spread(partial(_do, work, options), tasks, workers, _size))


def _tasks_in(place: str, options: Options) -> Iterator[Input | _Row]:
    if not _is_dataset(place):
        return find_inputs(place)
    dataset = open_dataset(place)
    if options.dialect == "gfm" and dataset.manifest.settings.dialect != "gfm":
        raise SetupError(f"{place} was not built as GFM, and its text is read as it is stored")
    return (_Row(place, columns) for columns in dataset.rows(COLUMNS))


def _is_dataset(place: str) -> bool:
    """A folder of filings may have a `manifest.json` of some other tool's."""
    is_remote = "://" in place and not place.startswith(("http://", "https://"))
    if not is_remote and not os.path.isfile(os.path.join(place, "manifest.json")):
        return False
    store = Store(place)
    manifest = store.read("manifest.json") or b""
    return (b'"dataset"' in manifest and b'"shards"' in manifest) or bool(store.entries(STATE))


def _size(task: Input | _Row) -> int:
    if isinstance(task, _Row):
        return len(task.columns["text"])
    return task.weight


def _result[T](
    task: Input | _Row, result: tuple[Outcome, T | None] | Failure
) -> tuple[Outcome, T | None]:
    if isinstance(task, Input):
        task.discard()
    if isinstance(result, Failure):
        return Outcome(_name(task), "failed", (result.cause,)), None
    return result


def _name(task: Input | _Row) -> str:
    return task.origin if isinstance(task, Input) else f"{task.dataset}: {task.columns['id']}"


def _do[T](work: Work[T], options: Options, task: Input | _Row) -> tuple[Outcome, T | None]:
    if isinstance(task, _Row):
        unread = tuple(task.columns["unread"]) if task.columns["part"] == 1 else ()
        outcome = Outcome(_name(task), "incomplete" if unread else "converted", unread)
        filing, name = stored_filing(task.columns), task.dataset
    else:
        outcome = convert_one(options, (task, None))
        if outcome.conversion is None:
            return outcome, None
        filing, name = outcome.conversion, outcome.input
    try:
        result, causes = work(filing, name)
    except InputError as error:
        return Outcome(outcome.input, "failed", (str(error),)), None
    if causes:
        status = "incomplete" if outcome.status == "converted" else outcome.status
        outcome = replace(outcome, status=status, causes=(*outcome.causes, *causes))
    if outcome.status == "converted":  # nobody looks at the filing, and it is slow to send
        outcome = replace(outcome, conversion=None)
    return outcome, result
