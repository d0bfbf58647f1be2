"""Generating a set: list the filings, convert those that are needed, and make the instances."""

import os
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from itertools import chain, islice, zip_longest
from multiprocessing.pool import ThreadPool
from pathlib import Path
from tempfile import TemporaryDirectory

from filingmill_bench_core.records import Record
from filingmill_bench_core.runs import Sampling
from filingmill_builder.base.errors import InputError, ServiceError, SetupError
from filingmill_builder.base.files import json_bytes, write_bytes, write_json, write_text
from filingmill_builder.base.progress import progress_bar
from filingmill_builder.base.version import VERSION
from filingmill_builder.inputs import Input, Paths, find_inputs
from filingmill_builder.workers import Failure, Pool
from filingmill_forecast_bench import sets
from filingmill_forecast_bench.agents.limits import Limits
from filingmill_forecast_bench.agents.loop import Agent, open_agent
from filingmill_forecast_bench.agents.service import Budget, RefusedError
from filingmill_forecast_bench.generate.filings import YEARS, Filing, Plan, describe, plans
from filingmill_forecast_bench.generate.instances import (
    Job,
    Made,
    Store,
    company_of,
    job_for,
    make_instance,
)
from filingmill_forecast_bench.generate.proposals import HIDDEN, propose
from filingmill_forecast_bench.generate.selection import TARGETS
from filingmill_forecast_bench.printed import counted
lazy from filingmill_forecast_bench.agents.tools import Files

_PROPOSERS = 4
_NAMES_SHOWN = 5


@dataclass(slots=True)
class Generated:
    """What `generate` made. `failed` and `skipped` give causes by input; `notes` are warnings."""

    folder: Path
    instances: int = 0
    targets: int = 0
    rejected: int = 0
    tokens: int = 0
    failed: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def summary(self) -> str:
        return (
            f"{counted(self.instances, 'instance')} with {counted(self.targets, 'target')} in "
            f"{self.folder}; {self.rejected:,} rejected"
            + (f"; {self.tokens:,} tokens spent on proposals" if self.tokens else "")
        )


def generate(
    inputs: Paths,
    folder: Path,
    *,
    after: date | None,
    count: int | None,
    seed: int,
    model: str | None,
    token_budget: int | None,
    workers: int | None,
    progress: bool,
) -> Generated:
    if count is not None and count < 1:
        raise SetupError(f"the count must be 1 or more, not {count}")
    places = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
    find_inputs(places)  # a missing path stops the job before a folder is made
    budget = Budget(token_budget)
    agent = open_agent(model, Limits(), budget, Sampling()) if model else None
    _refuse_occupied(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=folder) as scratch, Pool(workers) as pool:
        work = _Generation(places, Generated(folder), Path(scratch), pool, progress)
        filings = list(work.list_filings())
        issuers = plans(filings, after, seed)
        work.result.notes += _left_out(filings, issuers, after)
        queue = _in_turn(issuers) if count else iter([issuer[0] for issuer in issuers])
        made: dict[str, Made] = {}
        wanted = count or len(issuers)
        while batch := list(islice(queue, wanted - work.result.instances)):
            made |= work.make(batch, seed, agent)
        if not work.result.instances:
            raise InputError(_why_empty(work.result, after))
        settings = {"after": after and after.isoformat(), "count": count, "seed": seed}
        settings |= {"years": YEARS, "model": model}
        _write_set(work.staged, folder, [made[id] for id in sorted(made)], settings)
    if count and work.result.instances < count:
        work.result.notes.append(
            f"the filings give only {counted(work.result.instances, 'instance')}"
        )
    ends = [each.instance.period_end for each in made.values() if each.instance]
    if early := sum(end < (after or end) for end in ends):
        work.result.notes.append(
            f"{early} of the hidden quarters ended before {after}, so their results may have been "
            "announced by then"
        )
    work.result.tokens = budget.spent
    return work.result


class _Generation:
    def __init__(
        self, places: Paths, result: Generated, scratch: Path, pool: Pool, progress: bool
    ) -> None:
        self.result = result
        self.staged = scratch / "set"
        self._places = places
        self._store = Store(scratch)
        self._pool = pool
        self._progress = progress
        self._tokens: dict[int, int] = {}
        self._tried: set[int] = set()

    def list_filings(self) -> Iterator[Filing]:
        with progress_bar(None, "files", self._progress) as bar:
            for (_, found), filing in self._pool.map(describe, self._inputs(), _size, ordered=True):
                found.discard()
                bar.update()
                if isinstance(filing, Failure):
                    self.result.failed[found.origin] = filing.cause
                elif isinstance(filing, str):
                    self.result.skipped[found.origin] = filing
                else:
                    yield filing

    def make(self, batch: list[Plan], seed: int, agent: Agent | None) -> dict[str, Made]:
        self._convert({f.number: f for plan in batch for f in (plan.hidden, *plan.visible)})
        readable = [plan for plan in batch if plan.hidden.number in self._tokens]
        jobs = [job_for(plan, self._store, self._tokens) for plan in readable]
        if agent:
            with ThreadPool(_PROPOSERS) as threads:
                jobs = threads.map(partial(self._with_proposals, agent), jobs, chunksize=1)
        made = {}
        work = partial(make_instance, self._store, self.staged, seed)
        with progress_bar(len(jobs), "instances", self._progress) as bar:
            for job, outcome in self._pool.map(work, jobs, ordered=True):
                bar.update()
                if isinstance(outcome, Failure):
                    self.result.failed[job.plan.hidden.origin] = outcome.cause
                else:
                    made[job.plan.id] = outcome
                    self._count(job.plan, outcome)
        return made

    def _with_proposals(self, agent: Agent, job: Job) -> Job:
        """An outage costs one instance its proposals, and not the set all that were paid for."""
        filings = job.plan.file_names() | {HIDDEN: job.plan.hidden}
        files = Files({name: self._store.text_path(f.number) for name, f in filings.items()})
        try:
            return replace(job, proposed=propose(agent, files, company_of(job.plan), job.plan.end))
        except (ServiceError, RefusedError) as error:
            self.result.failed[job.plan.hidden.origin] = f"got no proposals: {error}"
            return job

    def _convert(self, filings: dict[int, Filing]) -> None:
        """Inputs come again in the same order, which spares holding an archive's members."""
        numbers = filings.keys() - self._tried
        self._tried |= numbers
        tasks = ((filings[number], found) for number, found in self._only(numbers))
        with progress_bar(len(numbers), "filings", self._progress) as bar:
            for (filing, found), kept in self._pool.map(self._store.keep, tasks, _size):
                found.discard()
                bar.update()
                if isinstance(kept, Failure):
                    self.result.failed[found.origin] = kept.cause
                    continue
                self._tokens[filing.number], flaw = kept
                if flaw:
                    self.result.failed[found.origin] = flaw

    def _inputs(self) -> Iterator[tuple[int, Input]]:
        return enumerate(find_inputs(self._places, exclude=str(self.result.folder)))

    def _only(self, numbers: set[int]) -> Iterator[tuple[int, Input]]:
        for number, found in islice(self._inputs(), max(numbers, default=-1) + 1):
            if number in numbers:
                yield number, found
            else:
                found.discard()

    def _count(self, plan: Plan, made: Made) -> None:
        self.result.instances += made.instance is not None
        self.result.targets += len(made.targets)
        self.result.rejected += len(made.rejected)
        if len(made.targets) < TARGETS:
            reasons = Counter(record["reason"] for record in made.rejected).most_common()
            why = ", ".join(f"{count} {reason}" for reason, count in reasons)
            self.result.notes.append(
                f"{plan.hidden.origin}: gives {len(made.targets)} of {TARGETS} targets "
                f"({why or 'no other row has a history'})"
            )


def _in_turn(issuers: list[list[Plan]]) -> Iterator[Plan]:
    """Every issuer's latest 10-Q, then every issuer's one before that, and so on."""
    return filter(None, chain.from_iterable(zip_longest(*issuers)))


def _size(task: tuple[object, Input]) -> int:
    return task[1].weight


def _needs(after: date | None) -> str:
    dated = f" filed after {after}" if after else ""
    return f"each needs a 10-Q{dated}, and earlier reports that print four quarters of a row"


def _left_out(filings: list[Filing], issuers: list[list[Plan]], after: date | None) -> list[str]:
    """A note on the issuers that have reports and no instance."""
    planned = {issuer[0].hidden.cik for issuer in issuers}
    names = {f.cik: f.company for f in filings if f.is_periodic and f.cik not in planned}
    shown = "; ".join([*names.values()][:_NAMES_SHOWN] + ["others"] * (len(names) > _NAMES_SHOWN))
    note = f"no instance for {counted(len(names), 'issuer')} ({shown}): {_needs(after)}"
    return [note] if names and planned else []


def _why_empty(result: Generated, after: date | None) -> str:
    causes = [f"{name}: {cause}" for name, cause in (result.failed | result.skipped).items()]
    return "\n".join([f"no instance can be made: {_needs(after)}", *(result.notes + causes)[:10]])


def _refuse_occupied(folder: Path) -> None:
    """A set may replace another, unless someone has reviewed that one."""
    if not any(path.name[0] != "." for path in folder.glob("*")):
        return
    if not (folder / sets.MANIFEST).exists():
        raise SetupError(f"{folder}: is not empty and holds no set: name another folder")
    old = sets.open_set(folder)
    if old.standing != list(old.generated.values()):
        raise SetupError(f"{folder}: holds a set with an edited {sets.REVIEW}: name another folder")


def _write_set(staged: Path, folder: Path, made: list[Made], settings: Record) -> None:
    """Add the set's files to the instances in `staged`, and move them all to `folder`."""
    instances = [each.instance for each in made if each.instance]
    targets = [target for each in made for target in each.targets]
    rejected = [record for each in made for record in each.rejected]
    _write_lines(staged / sets.TARGETS, (target.record() for target in targets))
    _write_lines(staged / sets.ANSWERS, (record for each in made for record in each.answers))
    _write_lines(staged / sets.REJECTED, rejected)
    write_text(staged / sets.REVIEW, sets.review_text({each.id: each.question for each in targets}))
    counts = {
        "instances": len(instances),
        "companies": len({instance.cik for instance in instances}),
        "targets": len(targets),
        "rejected": dict(sorted(Counter(record["reason"] for record in rejected).items())),
    }
    manifest = {
        "kind": sets.KIND,
        "format_version": sets.FORMAT_VERSION,
        "generator": VERSION,
        "settings": settings,
        "counts": counts,
        "instances": [instance.record() for instance in instances],
    }
    write_json(staged / sets.MANIFEST, manifest)
    sets.open_set(staged).write_questions()
    # Without its manifest, a half-replaced set cannot be opened.
    (folder / sets.MANIFEST).unlink(missing_ok=True)
    shutil.rmtree(folder / sets.INSTANCES, ignore_errors=True)
    for path in sorted(staged.iterdir(), key=lambda path: path.name == sets.MANIFEST):
        path.replace(folder / path.name)


def _write_lines(path: Path, records: Iterable[Record]) -> None:
    write_bytes(path, b"".join(map(json_bytes, records)))
