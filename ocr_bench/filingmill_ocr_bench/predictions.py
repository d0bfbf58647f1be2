"""What a model said of each picture, from a run's folder or from a file of JSON Lines."""

from dataclasses import dataclass
from pathlib import Path

from filingmill_bench_core.records import Record, read_lines
from filingmill_bench_core.runs import open_run
from filingmill_builder.base.errors import SetupError
from filingmill_ocr_bench.sets import KIND, TableSet


@dataclass(frozen=True, slots=True)
class Prediction:
    output: str | None = None
    seconds: float | None = None
    input_tokens: float | None = None
    output_tokens: float | None = None


def read_predictions(path: Path, tables: TableSet) -> tuple[str, dict[str, Prediction]]:
    """The model's name and its predictions by id.

    A file answers for every table, so one that it leaves out is missing. A run has no entry for a
    table that it has not reached, whether through a limit or an outage.
    """
    if not path.exists():
        raise SetupError(f"{path}: no such run or file of predictions")
    if not path.is_dir():
        return path.stem, _from_file(path, tables)
    run = open_run(path, KIND)
    if run.identity.set_hash != tables.hash:
        raise SetupError(f"{path}: ran on another set than {tables.folder}")
    results = run.results()
    if not results:
        raise SetupError(f"{path}: has no answers yet: run it again")
    return run.identity.model, {id: _prediction(f"{path}, {id}", results[id]) for id in results}


def _from_file(path: Path, tables: TableSet) -> dict[str, Prediction]:
    # Data frames turn the id 0007 into the number 7.
    ids: dict[object, str] = {int(item.id): item.id for item in tables.items if item.id.isdecimal()}
    ids.update({item.id: item.id for item in tables.items})
    given: dict[str, Prediction] = {}
    for place, record in read_lines(path):
        if "id" not in record or "output" not in record:
            raise SetupError(f'{place}: needs "id" and "output"')
        id = ids.get(record["id"]) if isinstance(record["id"], str | int) else None
        if id is None:
            raise SetupError(f"{place}: {tables.folder} has no table with the id {record['id']!r}")
        if id in given:
            raise SetupError(f"{place}: repeats the id {id}")
        given[id] = _prediction(place, record)
    return {item.id: given.get(item.id, Prediction()) for item in tables.items}


def _prediction(place: str, record: Record) -> Prediction:
    output = record.get("output")
    if not isinstance(output, str | None):
        raise SetupError(f'{place}: "output" must be text or null')
    costs = {key: record.get(key) for key in ("seconds", "input_tokens", "output_tokens")}
    for key, cost in costs.items():
        if cost is not None and not (isinstance(cost, int | float) and 0 <= cost < 1e15):
            raise SetupError(f'{place}: "{key}" must be a number, 0 or more')
    return Prediction(output, **costs)
