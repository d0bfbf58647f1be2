"""Scoring any extractor's output against originals that have real tables."""

import os
from pathlib import Path

from builder.decoding import decode
from builder.errors import InputError, SetupError
from builder.inputs import find_inputs
from builder.measure.files import find_output, read_golden_set, read_report, write_golden_set
from builder.measure.report import Report
from builder.measure.scoring import Score, score
from builder.measure.truth import Row, rows_of
from builder.sniff import NotAFilingError


def measure(originals: Path, outputs: Path, before: Path | None, freeze: Path | None) -> Report:
    for path in (outputs, before):
        if path is not None and not path.exists():
            raise SetupError(f"{path}: no such file or folder")
    if freeze is not None and freeze.exists():
        raise SetupError(f"{freeze}: exists already, and a golden set is never overwritten")
    earlier = read_report(before) if before else None
    failures: dict[str, str] = {}
    rows = read_golden_set(originals) or _read_originals(originals, outputs, failures)
    truth = {name: found for name, found in rows.items() if found}
    if not truth and not failures:
        raise SetupError(f"{originals}: has no HWP, HWPX, HWPML, DART or HTML file with a table")
    if freeze is not None:
        write_golden_set(freeze, truth)
    if before is not None and earlier is None:
        earlier = _score_all(truth, before, {})
    scores = _score_all(truth, outputs, failures)
    return Report(scores, failures, tuple(name for name in rows if name not in truth), earlier)


def _read_originals(
    originals: Path, outputs: Path, failures: dict[str, str]
) -> dict[str, list[Row]]:
    rows: dict[str, list[Row]] = {}
    exclude = None if originals.resolve() == outputs.resolve() else os.fspath(outputs)
    for found in find_inputs(originals, exclude=exclude):
        try:
            with found.open() as body:
                rows[found.name] = rows.get(found.name, []) + rows_of(body)
        except NotAFilingError:
            rows[found.name] = []
        except InputError as error:
            failures[found.name] = str(error)
        finally:
            found.discard()
    return rows


def _score_all(
    truth: dict[str, list[Row]], outputs: Path, failures: dict[str, str]
) -> dict[str, Score]:
    if outputs.is_file() and len(truth) > 1:
        raise SetupError(f"{outputs}: is one file, but there are {len(truth)} originals")
    scores = {}
    for name, rows in truth.items():
        path = find_output(outputs, name)
        text = ""
        try:
            if path is None:
                raise InputError(f"is missing: there is no {name}.md in {outputs}")
            text = decode(path.read_bytes())
        except InputError as error:
            failures[name] = f"its output {error}"
        scores[name] = score(rows, text)
    return scores
