"""Many inputs converted on all cores, each to a file of its own and an outcome."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import Literal, get_args

from filingmill_builder.base.errors import InputError, SetupError
from filingmill_builder.convert import NotAFilingError, convert_input
from filingmill_builder.convert.paths import ResultPaths
from filingmill_builder.convert.result import Filing
from filingmill_builder.inputs import Input
from filingmill_builder.model.audit import Audit
from filingmill_builder.model.reading import Options

Status = Literal["converted", "incomplete", "audit failed", "no text", "failed", "skipped"]
OutputFormat = Literal["md", "json"]


@dataclass(frozen=True, slots=True)
class Outcome:
    """What became of one input. `causes` explains any status but `converted`.

    The Markdown is in the file `path` or, where no folder was given, in `conversion`.
    """

    input: str
    status: Status
    causes: tuple[str, ...] = ()
    path: str | None = None
    conversion: Filing | None = None
    audit: Audit | None = None


def convert_many(
    inputs: Iterator[Input],
    folder: str | None,
    options: Options,
    workers: int | None,
    format: OutputFormat = "md",
) -> Iterator[Outcome]:
    """An outcome for each input, in order. One that fails never stops the rest."""
    if workers is not None and workers < 1:
        raise SetupError(f"the number of workers must be 1 or more, not {workers}")
    if format not in get_args(OutputFormat):
        raise SetupError(f"the format is md or json, not {format!r}")
    names = ResultPaths(folder, f".{format}") if folder is not None else None
    tasks = ((found, names.claim(found.name) if names else None) for found in inputs)
    first = list(islice(tasks, 2))
    if len(first) < 2:  # nothing else is at stake, and a worker takes longer to start
        yield from (_convert_here(options, task) for task in first)
        return
    from filingmill_builder.workers import Failure, Pool

    with Pool(workers) as pool:
        work = partial(convert_one, options)
        for (found, _), result in pool.map(work, chain(first, tasks), _size, ordered=True):
            found.discard()
            if isinstance(result, Failure):
                yield Outcome(found.origin, "failed", (result.cause,))
            else:
                yield result


def outcome_of(name: str, conversion: Filing) -> Outcome:
    audit = conversion.audit
    status: Status = "converted"
    if not audit.passed:
        status = "audit failed"
    elif not conversion.has_text:
        status = "no text"
    elif not conversion.complete:
        status = "incomplete"
    return Outcome(name, status, audit.missing + conversion.unread, None, conversion, audit)


def _size(task: tuple[Input, str | None]) -> int:
    return task[0].size * (10 if task[0].gzipped else 1)


def _convert_here(options: Options, task: tuple[Input, str | None]) -> Outcome:
    try:
        return convert_one(options, task)
    except SetupError:
        raise
    except Exception as error:
        from filingmill_builder.workers.serving import failure_of

        return Outcome(task[0].origin, "failed", (failure_of(error).cause,))
    finally:
        task[0].discard()


def convert_one(options: Options, task: tuple[Input, str | None]) -> Outcome:
    """Convert an input, to the file at the given path if there is one."""
    found, path = task
    try:
        conversion = convert_input(found, options)
    except NotAFilingError as error:
        return Outcome(found.origin, "skipped", (error.kind,))
    except InputError as error:
        return Outcome(found.origin, "failed", (str(error),))
    outcome = outcome_of(found.origin, conversion)
    if path is None:
        return outcome
    from filingmill_builder.base.files import write_text

    text = conversion.to_json() if path.endswith(".json") else conversion.markdown
    write_text(path, text, durable=False)
    return replace(outcome, path=path, conversion=None)
