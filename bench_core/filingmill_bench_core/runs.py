"""A run: one model's results on one set, kept a file a task so that it can stop and resume."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote
lazy from multiprocessing.pool import ThreadPool

lazy from filelock import FileLock, Timeout

from filingmill_bench_core.records import Record, read_manifest, read_record, typed
from filingmill_builder.base.errors import ServiceError, SetupError
from filingmill_builder.base.files import write_json
from filingmill_builder.base.outputs import output_folder
from filingmill_builder.base.progress import progress_bar
from filingmill_builder.base.version import VERSION

FORMAT_VERSION = 1
_MANIFEST = "run.json"
_LOCK = ".lock"
_OUTAGES = "outages.json"
# So many failures in a row mean that the service is down, and waiting on each task is no use.
_OUTAGES_IN_A_ROW = 5


@dataclass(frozen=True, slots=True)
class Sampling:
    """How a model is asked to write. What is None is left to the server.

    `given()` goes into the run's `Identity.settings`, so a run resumes only with the same.
    """

    temperature: float | None = None
    max_tokens: int | None = None
    reasoning_effort: str | None = None

    def __post_init__(self) -> None:
        if self.temperature is not None and not 0 <= self.temperature <= 2:
            raise SetupError(f"the temperature must be from 0 to 2, not {self.temperature}")
        if self.max_tokens is not None and self.max_tokens < 1:
            raise SetupError(f"the token limit must be 1 or more, not {self.max_tokens}")

    def given(self) -> Record:
        return {name: value for name, value in asdict(self).items() if value is not None}


@dataclass(frozen=True, slots=True)
class Identity:
    """What makes results belong together. A run resumes only under the same identity."""

    benchmark: str
    model: str
    set_hash: str
    prompt_hash: str
    settings: Record = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Run:
    """A run's folder. `set_folder` is where its set lay when it last ran."""

    folder: Path
    identity: Identity
    set_folder: Path

    def results(self, repeat: int = 1) -> dict[str, Record]:
        paths = sorted(_results_folder(self.folder, repeat).glob("*.json"))
        return {unquote(path.stem): read_record(path) for path in paths}

    def repeats(self) -> list[dict[str, Record]]:
        """The results of each repeat that has begun. There is always a first."""
        later = [path.name for path in (self.folder / "repeats").glob("*")]
        return [self.results(n) for n in (1, *sorted(map(int, filter(str.isdecimal, later))))]


@dataclass(frozen=True, slots=True)
class Outcome:
    """How a call to `execute` ended. `outages` has the cause of each task that failed."""

    run: Run
    total: int
    reused: int
    done: int
    outages: dict[str, str]

    @property
    def left(self) -> int:
        return self.total - self.reused - self.done

    def summary(self) -> str:
        text = f"{self.reused + self.done} of {self.total} answered"
        if self.reused:
            text += f", {self.reused} of them earlier"
        if self.outages:
            text += f"; {len(self.outages)} failed: {next(iter(self.outages.values()))}"
        return text + ("; run again to go on" if self.left else "")


def open_run(folder: Path, benchmark: str) -> Run:
    manifest = read_manifest(folder / _MANIFEST, f"{benchmark}-run", FORMAT_VERSION)
    identity = typed(manifest | {"benchmark": benchmark}, Identity, folder / _MANIFEST)
    if not isinstance(manifest.get("set_folder"), str):
        raise SetupError(f"{folder / _MANIFEST}: has no set_folder")
    return Run(folder, identity, Path(manifest["set_folder"]))


def refuse_mix(runs: Sequence[Run]) -> None:
    """Stop unless all runs had the same set, and all that had a prompt had the same prompt."""
    for what in ("set", "prompt"):
        by_hash = {getattr(run.identity, f"{what}_hash"): run.folder for run in runs}
        by_hash.pop("", None)
        if len(by_hash) > 1:
            first, second, *_ = by_hash.values()
            raise SetupError(f"{first} and {second} ran on different {what}s: report them apart")


def execute(
    folder: Path,
    identity: Identity,
    set_folder: Path,
    tasks: Sequence[str],
    work: Callable[[str, int], Record],
    *,
    repeats: int = 1,
    workers: int = 4,
    limit: int | None = None,
    stop: Callable[[], bool] = lambda: False,
    unit: str = "tasks",
    progress: bool = False,
) -> Outcome:
    """Keep `work(task, repeat)` for each of the first `limit` tasks that has no result yet.

    Repeats count from 1 and are taken one after another. A later call may ask for more of them.

    `work` raises ServiceError for an outage. That leaves no result, so it is never scored: the
    task is tried again once the others are through, and by the next call. No task starts while
    `stop()` is true.
    """
    if workers < 1 or repeats < 1 or (limit is not None and limit < 1):
        raise SetupError("the workers, the repeats and the limit must each be at least 1")
    jobs = {
        task if repeat == 1 else f"{task} (repeat {repeat})": _Job(task, repeat, folder)
        for repeat in range(1, repeats + 1)
        for task in tasks
    }
    due = set(tasks[:limit])
    with _claim(folder, identity, set_folder) as run:
        have = {name for name, job in jobs.items() if job.path.is_file()}
        waiting = [name for name, job in jobs.items() if job.task in due and name not in have]
        # Tasks that always fail would otherwise end every later call before the rest had a turn.
        failed = read_record(folder / _OUTAGES) if (folder / _OUTAGES).is_file() else {}
        turns = {task: turn for turn, task in enumerate(failed, 1)}
        waiting.sort(key=lambda task: turns.get(task, 0))
        attempts = _Attempts(jobs, work, stop)
        # Its threads are daemons, so Ctrl-C does not wait for a reply that is on its way.
        with ThreadPool(workers) as pool, progress_bar(len(waiting), unit, progress) as bar:
            try:
                for _ in range(2):
                    for kept in pool.imap_unordered(attempts.attempt, waiting):
                        bar.update(kept)
                    waiting = list(attempts.outages)
            finally:
                attempts.ended = True
                _note_outages(folder, jobs, failed, dict(attempts.outages))
    return Outcome(run, len(jobs), len(have), attempts.done, attempts.outages)


@dataclass(frozen=True, slots=True)
class _Job:
    task: str
    repeat: int
    run_folder: Path

    @property
    def path(self) -> Path:
        return _results_folder(self.run_folder, self.repeat) / f"{quote(self.task, safe='')}.json"


def _note_outages(
    folder: Path, jobs: dict[str, _Job], earlier: Record, latest: dict[str, str]
) -> None:
    """Keep the cause of each failure that still stands, the latest last."""
    causes = {task: cause for task, cause in earlier.items() if task not in latest} | latest
    standing = {t: cause for t, cause in causes.items() if t in jobs and not jobs[t].path.is_file()}
    if standing:
        write_json(folder / _OUTAGES, standing)
    else:
        (folder / _OUTAGES).unlink(missing_ok=True)


class _Attempts:
    def __init__(
        self, jobs: dict[str, _Job], work: Callable[[str, int], Record], stop: Callable[[], bool]
    ) -> None:
        self._jobs = jobs
        self._work = work
        self._stop = stop
        self._lock = threading.Lock()
        self._in_a_row = 0
        self.ended = False
        self.done = 0
        self.outages: dict[str, str] = {}

    def attempt(self, task: str) -> bool:
        if self.ended or self._in_a_row >= _OUTAGES_IN_A_ROW or self._stop():
            return False
        job = self._jobs[task]
        try:
            result = self._work(job.task, job.repeat)
        except ServiceError as error:
            with self._lock:
                self._in_a_row += 1
                self.outages[task] = str(error)
            return False
        write_json(job.path, result)
        with self._lock:
            self._in_a_row = 0
            self.done += 1
            self.outages.pop(task, None)
        return True


@contextmanager
def _claim(folder: Path, identity: Identity, set_folder: Path) -> Iterator[Run]:
    """The run in `folder`, new or resumed, held against other processes."""
    output_folder(folder)
    resumed = (folder / _MANIFEST).exists()
    if not resumed and any(path.name[0] != "." for path in folder.glob("*")):
        raise SetupError(f"{folder}: is not empty and holds no run: name another folder")
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / _LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise SetupError(f"{folder}: another process is writing this run") from None
    try:
        if resumed and any((folder / "results").glob("*.json")):
            _refuse_change(open_run(folder, identity.benchmark), identity)
        manifest = {
            "kind": f"{identity.benchmark}-run",
            "format_version": FORMAT_VERSION,
            "version": VERSION,
            "set_folder": str(set_folder.resolve()),
            **asdict(identity),
        }
        write_json(folder / _MANIFEST, manifest)
        yield Run(folder, identity, set_folder)
    finally:
        lock.release()


def _refuse_change(run: Run, wanted: Identity) -> None:
    had = run.identity
    differs = {
        "model": had.model != wanted.model,
        "set": had.set_hash != wanted.set_hash,
        "prompt": had.prompt_hash != wanted.prompt_hash,
    }
    for key in sorted(had.settings.keys() | wanted.settings.keys()):
        differs[f"{key} setting"] = had.settings.get(key) != wanted.settings.get(key)
    changed = [what for what, differ in differs.items() if differ]
    if changed:
        raise SetupError(
            f"{run.folder}: holds a run of {had.model} with another {' and '.join(changed)}: "
            "name another folder"
        )


def _results_folder(folder: Path, repeat: int) -> Path:
    return folder / "results" if repeat == 1 else folder / "repeats" / str(repeat)
