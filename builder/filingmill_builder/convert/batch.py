"""Many inputs converted on all cores, each to a file of its own and an outcome."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, get_args

from filingmill_builder.base.collector import CollectorScope
from filingmill_builder.base.errors import InputError, SetupError
from filingmill_builder.convert import NotAFilingError, convert_input
from filingmill_builder.convert.paths import ResultPaths, Target
from filingmill_builder.convert.result import Filing
from filingmill_builder.inputs import Input
from filingmill_builder.model.audit import Audit
from filingmill_builder.model.reading import Options
from filingmill_builder.sniff.saved import says_cut_off
from filingmill_builder.workers import Failure, spread

type Status = Literal["converted", "incomplete", "audit failed", "no text", "failed", "skipped"]
OutputFormat = Literal["md", "json"]


@dataclass(frozen=True, slots=True)
class Outcome:
    """What became of one input. `causes` explains any status but `converted`.

    The Markdown is in the file `path` or, where no folder was given, in `conversion`. It was
    `diverted` there if its usual name was taken by a file that is not this input's result.
    """

    input: str
    status: Status
    causes: tuple[str, ...] = ()
    path: str | None = None
    conversion: Filing | None = None
    audit: Audit | None = None
    diverted: bool = False

    @property
    def label(self) -> str:
        """The status as commands count it. A file that is cut off is worse than `incomplete`."""
        is_cut = self.status == "incomplete" and says_cut_off(self.causes)
        return "incomplete (cut off)" if is_cut else self.status


def convert_many(
    inputs: Iterator[Input],
    folder: str | None,
    options: Options,
    workers: int | None,
    format: OutputFormat = "md",
) -> Iterator[Outcome]:
    """An outcome for each input, in order. One that fails never stops the rest."""
    if format not in get_args(OutputFormat):
        raise SetupError(f"the format is md or json, not {format!r}")
    paths = ResultPaths(folder, f".{format}") if folder is not None else None
    tasks = ((found, paths.claim(found) if paths else None) for found in inputs)
    for (found, _), result in spread(partial(convert_one, options), tasks, workers, _weight):
        found.discard()
        yield (
            Outcome(found.origin, "failed", (result.cause,))
            if isinstance(result, Failure)
            else result
        )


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


def convert_one(options: Options, task: tuple[Input, Target | None]) -> Outcome:
    """Convert an input, to its target file if it has one."""
    with CollectorScope():
        return _converted(options, *task)


def _converted(options: Options, found: Input, target: Target | None) -> Outcome:
    try:
        conversion = convert_input(found, options)
    except NotAFilingError as error:
        return Outcome(found.origin, "skipped", (error.kind,))
    except InputError as error:
        return Outcome(found.origin, "failed", (str(error),))
    outcome = outcome_of(found.origin, conversion)
    if target is None:
        return outcome
    is_json = target.path.endswith(".json")
    path = target.write(conversion.to_json() if is_json else conversion.markdown)
    return replace(outcome, path=path, conversion=None, diverted=path == target.spare)


def _weight(task: tuple[Input, Target | None]) -> int:
    return task[0].weight
