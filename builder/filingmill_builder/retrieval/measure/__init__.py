"""Scoring any extractor's output against originals that have real tables."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from filingmill_builder.base.decoding import decode
from filingmill_builder.base.errors import InputError, SetupError
from filingmill_builder.inputs import Input, find_inputs
from filingmill_builder.retrieval.measure.files import (
    find_output,
    read_golden_set,
    read_report,
    write_golden_set,
)
from filingmill_builder.retrieval.measure.report import Report
from filingmill_builder.retrieval.measure.scoring import Score, score
from filingmill_builder.retrieval.measure.truth import Truth, truth_of
from filingmill_builder.sniff import NotAFilingError
from filingmill_builder.workers import Failure, spread

_Original = tuple[str, Input | Truth]


@dataclass(frozen=True, slots=True)
class _Measured:
    """One original's score in each folder of outputs. It has none if it has no table."""

    scores: tuple[Score, ...] = ()
    failure: str = ""
    truth: Truth | None = None


def measure(originals: Path, outputs: Path, before: Path | None, freeze: Path | None) -> Report:
    for path in (outputs, before):
        if path is not None and not path.exists():
            raise SetupError(f"{path}: no such file or folder")
    if freeze is not None and freeze.exists():
        raise SetupError(f"{freeze}: exists already, and a golden set is never overwritten")
    earlier = read_report(before) if before else None
    folders = [outputs, before] if before is not None and earlier is None else [outputs]
    results = dict(_measure_all(_originals(originals, outputs), folders, freeze is not None))
    scored = {name: result for name, result in results.items() if result.scores}
    failures = {name: result.failure for name, result in results.items() if result.failure}
    if not scored and not failures:
        raise SetupError(f"{originals}: has no HWP, HWPX, HWPML, DART or HTML file with a table")
    for folder in folders:
        if folder.is_file() and len(scored) > 1:
            raise SetupError(f"{folder}: is one file, but there are {len(scored)} originals")
    if freeze is not None:
        write_golden_set(freeze, {name: one.truth for name, one in scored.items() if one.truth})
    if len(folders) > 1:
        earlier = {name: result.scores[1] for name, result in scored.items()}
    skipped = tuple(name for name in results if name not in scored and name not in failures)
    return Report({name: one.scores[0] for name, one in scored.items()}, failures, skipped, earlier)


def _originals(originals: Path, outputs: Path) -> Iterator[_Original]:
    if golden_set := read_golden_set(originals):
        return iter(golden_set.items())
    exclude = None if originals.resolve() == outputs.resolve() else os.fspath(outputs)
    return ((found.name, found) for found in find_inputs(originals, exclude=exclude))


def _measure_all(
    originals: Iterator[_Original], folders: list[Path], keeps_rows: bool
) -> Iterator[tuple[str, _Measured]]:
    work = partial(_measure, folders, keeps_rows)
    seen: set[str] = set()
    for (name, _), result in spread(work, originals):
        if name in seen:
            raise SetupError(f"two originals are named {name}: no output could be theirs")
        seen.add(name)
        yield name, _Measured(failure=result.cause) if isinstance(result, Failure) else result


def _measure(folders: list[Path], keeps_rows: bool, original: _Original) -> _Measured:
    name, source = original
    try:
        truth = source if isinstance(source, Truth) else _truth_in(source)
    except InputError as error:
        return _Measured(failure=str(error))
    if not truth.rows:
        return _Measured()
    outputs = [_output(folder, name) for folder in folders]
    scores = tuple(score(truth, text) for text, _ in outputs)
    return _Measured(scores, outputs[0][1], truth if keeps_rows else None)


def _truth_in(found: Input) -> Truth:
    try:
        with found.open() as body:
            return truth_of(body)
    except NotAFilingError:
        return Truth([], [])
    finally:
        found.discard()


def _output(folder: Path, name: str) -> tuple[str, str]:
    """An original's output, or why there is none."""
    path = find_output(folder, name)
    if path is None:
        return "", f"its output is missing: there is no {name}.md in {folder}"
    return decode(path.read_bytes()), ""
