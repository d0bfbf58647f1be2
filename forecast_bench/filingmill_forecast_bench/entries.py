"""What is scored: a run, or a file of predictions from someone's own harness."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from filingmill_bench_core.records import Record, read_lines
from filingmill_bench_core.runs import open_run, refuse_mix
from filingmill_builder.base.errors import SetupError
from filingmill_forecast_bench.printed import plain_number
from filingmill_forecast_bench.running import current_results
from filingmill_forecast_bench.sets import KIND, ForecastSet, open_set
lazy from filingmill_forecast_bench.agents.forecasting import interval_in

OWN_TOOLS = "not recorded"


@dataclass(frozen=True, slots=True)
class Entry:
    """Each repeat's results, by instance. One that met an outage or a rewording has none."""

    path: Path
    model: str
    tools: str
    cutoff: str | None
    repeats: list[dict[str, Record]]


def open_entry(forecast_set: ForecastSet, path: Path) -> Entry:
    return _of_file(forecast_set, path) if path.is_file() else _of_run(forecast_set, path)


def open_entries(paths: Sequence[Path], set_folder: Path | None) -> tuple[ForecastSet, list[Entry]]:
    """Entries that may be compared, and their set, which is where they ran unless it is given."""
    if not paths:
        raise SetupError("a report needs at least one run")
    runs = [open_run(path, KIND) for path in paths if not path.is_file()]
    refuse_mix(runs)
    set_folder = set_folder or next((r.set_folder for r in runs if r.set_folder.is_dir()), None)
    if set_folder is None:
        lost = f"is no longer at {runs[0].set_folder}" if runs else "is not known"
        raise SetupError(f"the set {lost}: name it with --set")
    forecast_set = open_set(set_folder)
    return forecast_set, [open_entry(forecast_set, path) for path in paths]


def by_name(entries: list[Entry]) -> dict[str, Entry]:
    """By their models, and by their folders too where a model ran twice."""
    models = Counter(entry.model for entry in entries)
    named: dict[str, Entry] = {}
    for entry in entries:
        name = entry.model + f" ({entry.path.resolve().name})" * (models[entry.model] > 1)
        named[name + f" {len(named) + 1}" * (name in named)] = entry
    return named


def _of_run(forecast_set: ForecastSet, folder: Path) -> Entry:
    run = open_run(folder, KIND)
    if run.identity.set_hash != forecast_set.hash:
        raise SetupError(f"{folder}: ran on another set than {forecast_set.folder}")
    repeats = [
        {instance: stored[name] for instance, name in current.items()}
        for stored in run.repeats()
        if (current := current_results(forecast_set, stored))
    ]
    if not repeats:
        raise SetupError(f"{folder}: has no answers to the set's questions yet: run it again")
    settings = run.identity.settings
    model = " ".join(filter(None, [run.identity.model, settings.get("reasoning_effort")]))
    return Entry(folder, model, settings["tools"], settings.get("cutoff"), repeats)


def _of_file(forecast_set: ForecastSet, path: Path) -> Entry:
    """Every target counts, and one with no line, or with null, is unanswered."""
    predictions: dict[str, float | None] = {}
    intervals = {}
    for place, line in read_lines(path):
        id, value = str(line.get("id")), line.get("value", "")
        if id not in forecast_set.generated:
            raise SetupError(f'{place}: its "id" is no target of {forecast_set.folder}')
        if id in predictions:
            raise SetupError(f"{place}: {id} is answered twice")
        predictions[id] = plain_number(value)
        if predictions[id] is None and value is not None:
            raise SetupError(f'{place}: its "value" must be a plain number, or null')
        intervals[id] = interval_in(line)
        if not intervals[id] and (line.get("low"), line.get("high")) != (None, None):
            raise SetupError(
                f'{place}: its "low" and "high" must be plain numbers, the lower first'
            )
    if not predictions:
        raise SetupError(f"{path}: is empty")
    result = {"predictions": predictions, "intervals": intervals, "ended": "submitted", "usage": {}}
    return Entry(path, path.name, OWN_TOOLS, None, [dict.fromkeys(forecast_set.targets, result)])
