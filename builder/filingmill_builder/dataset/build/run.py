"""A build from start to finish."""

import errno
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain

from filingmill_builder.base.errors import ServiceError, SetupError, require
from filingmill_builder.base.progress import progress_bar
from filingmill_builder.dataset.build import accounts
from filingmill_builder.dataset.build.converting import Advance, Job
from filingmill_builder.dataset.build.index import Index
from filingmill_builder.dataset.build.ledger import join_rounds, next_round, write_entries
from filingmill_builder.dataset.build.originals import find_copies
from filingmill_builder.dataset.build.packing import Packer
from filingmill_builder.dataset.build.planning import catch_up, plan, refuse_missing_shards
from filingmill_builder.dataset.build.request import Request, manifest_for
from filingmill_builder.dataset.build.runners import Backlog, LocalRunner, Runner
from filingmill_builder.dataset.build.summary import Summary
from filingmill_builder.dataset.folder import existing_manifest, finish, start
from filingmill_builder.dataset.lock import Claim, locked
from filingmill_builder.dataset.manifest import Manifest
from filingmill_builder.dataset.store import Store
from filingmill_builder.inputs import Input, find_files
from filingmill_builder.workers import Pool

_AGAIN = "What was stored is kept: make room, and run the same command again"


def run_build(request: Request, pool: Pool, write_card: Callable[[str], object]) -> Summary:
    """Nothing is written until the inputs, the folder and the settings are known to be good."""
    store = Store(request.output)
    files = _files(request, store)
    try:
        manifest_for(request, existing_manifest(store))
    except ServiceError as error:
        raise SetupError(str(error)) from error
    # The lock ends first, which tells whatever is still running to stop.
    with closing(_runner(request, pool)) as runner, _resumable(store), locked(store) as claim:
        existing = existing_manifest(store)
        manifest = manifest_for(request, existing)
        request = replace(
            request, withdraw=request.withdraw - set(existing.withdrawn if existing else ())
        )
        refuse_missing_shards(store, manifest)
        with closing(Index(manifest.withdrawn)) as index:
            summary = _Build(request, claim, runner, index).run(manifest, files)
        write_card(request.output)
        return summary


class _Build:
    def __init__(self, request: Request, claim: Claim, runner: Runner, index: Index) -> None:
        self._request = request
        self._claim = claim
        self._store = claim.store
        self._runner = runner
        self._index = index
        self._packer = Packer(claim, index, partial(runner.pack, claim), runner.packers)

    def run(self, manifest: Manifest, files: Iterable[Input]) -> Summary:
        began, store, index = time.monotonic(), self._store, self._index
        catch_up(store, index, self._request.progress)
        if manifest.finished:
            index.query("DELETE FROM fresh")
        index.drop_renamed()
        index.forget_lost_rows()
        if not self._request.inputs and (unknown := self._unknown_ids()):
            raise SetupError(f"{store.name} has no filing with the id {', '.join(unknown)}")
        before = sum(held.kept for held in index.shards.values())
        backlog = plan(self._request, store, files, index)
        start(store, manifest)
        processed = self._convert(manifest, backlog)
        self._settle_rows()
        inputs = accounts.settle_accounts(store, index)
        stats = finish(store, manifest, inputs, accounts.quarantined_ids(index))
        outcomes = accounts.named_outcomes(index)
        return Summary(
            stats=stats,
            added=max(0, stats["filings"] - before),
            processed=processed,
            reused=max(0, sum(outcomes.values()) - processed),
            outcomes=outcomes,
            problems=accounts.named_problems(index),
            skipped=accounts.named_skipped(index),
            unknown=self._unknown_ids(),
            lost=index.still_lost(),
            seconds=time.monotonic() - began,
        )

    def _convert(self, manifest: Manifest, backlog: Backlog) -> int:
        request, index = self._request, self._index
        withdrawn = frozenset(manifest.withdrawn)
        job = Job(self._claim, request.recipe, request.limits, next_round(self._store), withdrawn)
        processed = 0
        events = self._runner.convert(job, backlog)
        with closing(events), progress_bar(backlog.size, "B", request.progress) as bar:
            for event in events:
                if isinstance(event, Advance):
                    bar.update(event.size)
                    continue
                index.record(event.ledger, event.entries)
                for path, keys in event.shards.items():
                    index.add_shard(path, keys)
                processed += len(event.entries)
                bar.set_postfix_str(f"{processed:,} inputs", refresh=False)
                self._packer.pack_full()
        return processed

    def _settle_rows(self) -> None:
        store, index = self._store, self._index
        self._packer.wait()
        catch_up(store, index)  # A Dask worker that was killed told nobody what it had stored.
        if copies := find_copies(store, index, self._request.workers):
            index.record(write_entries(store, next_round(store), copies), copies)
        index.drop_renamed()
        self._packer.pack_all()
        self._claim.check()
        join_rounds(store)

    def _unknown_ids(self) -> tuple[str, ...]:
        return tuple(sorted(self._request.withdraw - self._index.withdrawn_met))


def _files(request: Request, store: Store) -> Iterator[Input]:
    files = find_files(request.inputs, exclude=store.path() if store.local else None)
    if not request.inputs:
        return files
    first = next(files, None)
    if first is None:
        raise SetupError(f"there are no files in {', '.join(request.inputs)}")
    return chain([first], files)


def _runner(request: Request, pool: Pool) -> Runner:
    if request.scheduler is None:
        return LocalRunner(pool)
    require("cluster", "distributed")
    from filingmill_builder.dataset.build.cluster import ClusterRunner

    return ClusterRunner(request.scheduler)


@contextmanager
def _resumable(store: Store) -> Iterator[None]:
    """Tell the user of a full disk that nothing is lost."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise ServiceError(f"{store.name}: {os.strerror(error.errno)}. {_AGAIN}") from error
    except sqlite3.OperationalError as error:
        raise ServiceError(f"the index in the temporary folder: {error}. {_AGAIN}") from error
