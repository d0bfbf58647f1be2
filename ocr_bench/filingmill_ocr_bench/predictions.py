"""What a model said of each picture: asking it, and reading a run or a file of JSON Lines."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec

from filingmill_bench_core.records import Record, digest, read_lines, typed
from filingmill_bench_core.runs import Identity, Outcome, Sampling, execute, open_run
from filingmill_builder.base.errors import InputError, SetupError
from filingmill_builder.ocr import open_engine
from filingmill_builder.ocr.stops import stop_in, stop_of
from filingmill_ocr_bench.sets import KIND, TableSet, open_set

STOPS = frozendict(cut_off="cut off", refused="refused", filtered="filtered", rejected="rejected")
"""Why a reply is no whole answer. The last is a picture that the server would not take."""

type _Cost = Annotated[float, msgspec.Meta(ge=0, lt=1e15)] | None


class Prediction(msgspec.Struct, frozen=True):
    """One reply, as a run stores it. `raw` is the service's own JSON."""

    output: str | None = None
    seconds: _Cost = None
    input_tokens: _Cost = None
    output_tokens: _Cost = None
    finish_reason: str | None = None
    refusal: str | None = None
    """What the server said when it would not take the picture."""
    raw: Any = None

    @property
    def stop(self) -> str | None:
        """One of STOPS, or None for a whole answer."""
        if self.refusal:
            return "rejected"
        return stop_in(self.raw, self.output or "") or stop_of(
            self.finish_reason, self.output or ""
        )


@dataclass(frozen=True, slots=True)
class Predictions:
    """`repeats` has the predictions of each repeat by id. A run recorded its `settings`."""

    model: str
    settings: Record
    repeats: list[dict[str, Prediction]]


def read_predictions(path: Path, tables: TableSet) -> Predictions:
    """Read a run or a file.

    A file answers for every table, so one that it leaves out is missing. A run has no entry for a
    table that it has not reached, whether through a limit or an outage.
    """
    if not path.exists():
        raise SetupError(f"{path}: no such run or file of predictions")
    if not path.is_dir():
        return Predictions(path.stem, {}, _from_file(path, tables))
    run = open_run(path, KIND)
    if run.identity.set_hash != tables.hash:
        raise SetupError(f"{path}: ran on another set than {tables.folder}")
    repeats = [
        {id: _prediction(result, f"{path}, {id}") for id, result in results.items()}
        for results in run.repeats()
    ]
    if not any(repeats):
        raise SetupError(f"{path}: has no answers yet: run it again")
    return Predictions(run.identity.model, run.identity.settings, repeats)


def _from_file(path: Path, tables: TableSet) -> list[dict[str, Prediction]]:
    # Data frames and spreadsheets turn the id 0007 into 7, and some use the picture's name.
    ids = {
        name: item.id
        for item in tables.items
        for name in (item.id.lstrip("0"), item.file_name, Path(item.file_name).name)
    } | {item.id: item.id for item in tables.items}
    repeats: dict[str, dict[str, Prediction]] = {}
    for place, record in read_lines(path):
        if "id" not in record or "output" not in record:
            raise SetupError(f'{place}: needs "id" and "output"')
        id = ids.get(str(record["id"]).strip().removesuffix(".0"))
        if id is None:
            raise SetupError(f"{place}: {tables.folder} has no table with the id {record['id']!r}")
        given = repeats.setdefault(str(record.get("repeat", 1)), {})
        if id in given:
            raise SetupError(f'{place}: repeats the id {id}: number further tries with "repeat"')
        given[id] = _prediction(record, place)
    if not repeats:
        raise SetupError(f"{path}: has no predictions")
    return [
        {i.id: given.get(i.id, Prediction()) for i in tables.items} for given in repeats.values()
    ]


def _prediction(record: Record, place: str) -> Prediction:
    if isinstance(output := record.get("output"), str):
        # A reply that was cut off may end in half of a surrogate pair, which UTF-8 cannot hold.
        record = record | {"output": output.encode("utf-8", "replace").decode("utf-8")}
    return typed(record, Prediction, place)


def run_set(
    set_folder: Path,
    spec: str,
    folder: Path,
    sampling: Sampling,
    repeats: int,
    limit: int | None,
    workers: int | None,
    progress: bool,
) -> Outcome:
    tables = open_set(set_folder)
    engine = open_engine(spec, sampling.temperature, sampling.max_tokens)
    items = {item.id: item for item in tables.items}

    def read(id: str, repeat: int) -> Record:
        try:
            reply = engine.read(tables.image(items[id]))
        except InputError as refusal:
            return {"id": id, "output": None, "refusal": str(refusal)}
        return {
            "id": id,
            "output": "\n\n".join(reply.pages),
            "seconds": round(reply.seconds, 4),
            "input_tokens": reply.input_tokens,
            "output_tokens": reply.output_tokens,
            "finish_reason": reply.stop,
            "raw": reply.raw,
        }

    prompt_hash = engine.prompt and digest(engine.prompt)
    identity = Identity(KIND, engine.name, tables.hash, prompt_hash, sampling.given())
    return execute(
        folder,
        identity,
        set_folder,
        list(items),
        read,
        workers=engine.concurrency if workers is None else workers,
        repeats=repeats,
        limit=limit,
        unit="tables",
        progress=progress,
    )
