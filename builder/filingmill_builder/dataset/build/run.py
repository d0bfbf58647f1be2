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

from filingmill_builder.base.errors import ServiceError, SetupError
from filingmill_builder.base.progress import progress_bar
from filingmill_builder.dataset.build import accounts, planning
from filingmill_builder.dataset.build.converting import Advance, Job
from filingmill_builder.dataset.build.copies import find_copies
from filingmill_builder.dataset.build.index import Index
from filingmill_builder.dataset.build.ledger import join_rounds, next_round, write_entries
from filingmill_builder.dataset.build.packing import Packer
from filingmill_builder.dataset.build.request import Request, Summary, manifest_for
from filingmill_builder.dataset.build.revising import Reviser, migrate, refiltered
from filingmill_builder.dataset.build.runners import ClusterRunner, LocalRunner, Runner
from filingmill_builder.dataset.build.takedown import Takedown, with_deletions
from filingmill_builder.dataset.folder import existing_manifest, finish, read_manifest, start
from filingmill_builder.dataset.manifest import DELETED, Manifest
from filingmill_builder.dataset.store import Claim, Store, locked
from filingmill_builder.inputs import Input, find_files
from filingmill_builder.workers import Pool

_AGAIN = "What was stored is kept: make room, and run the same command again"
_REFUSALS_SHOWN = 20


def run_build(request: Request, pool: Pool, write_card: Callable[[str], object]) -> Summary:
    """Nothing is written until the inputs, the folder and the settings are known to be good."""
    store = Store(request.output)
    files = _files(request, store)
    try:
        manifest_for(request, existing_manifest(store))
    except ServiceError as error:
        raise SetupError(str(error)) from error
    runner = ClusterRunner(request.scheduler) if request.scheduler else LocalRunner(pool)
    # The lock ends first, which tells whatever is still running to stop.
    with closing(runner), _resumable(store), locked(store) as claim, closing(Index()) as index:
        existing = existing_manifest(store)
        manifest = manifest_for(request, existing)
        planning.refuse_missing_shards(store, manifest)
        widened = existing is not None and existing.settings != manifest.settings
        summary = _Build(request, manifest, claim, runner, index).run(files, widened)
        write_card(request.output)
        return summary


class _Build:
    def __init__(
        self, request: Request, manifest: Manifest, claim: Claim, runner: Runner, index: Index
    ) -> None:
        self._request = request
        self._manifest = manifest
        self._claim = claim
        self._store = claim.store
        self._runner = runner
        self._index = index
        self._packer = Packer(claim, index, partial(runner.pack, claim), runner.packers)

    def run(self, files: Iterable[Input], widened: bool) -> Summary:
        began, store, index = time.monotonic(), self._store, self._index
        planning.catch_up(store, index, self._request.progress)
        if self._manifest.finished:
            index.query("DELETE FROM fresh")
        before = sum(held.kept for held in index.shards.values())
        self._migrate()
        processed = self._take_in(files) if self._request.inputs else 0
        takedown = self._take_out()
        self._packer.pack_all()
        self._claim.check()
        join_rounds(store)
        inputs = accounts.settle_accounts(store, index, self._manifest)
        stats = finish(store, self._manifest, inputs, accounts.quarantined_ids(index))
        named, settings = accounts.of_named_inputs(index), self._manifest.settings
        undated = stats["by_year"].get("undated", {}).get("filings", 0)
        return Summary(
            stats=stats,
            added=max(0, stats["filings"] - before),
            processed=processed,
            reused=max(0, sum(named["outcomes"].values()) - processed),
            undated=undated if settings.since or settings.until else 0,
            withdrawn=tuple(takedown.withdrawn),
            duplicates=takedown.duplicates,
            unknown=tuple(takedown.unknown),
            refused=tuple(takedown.refused),
            lost=self._count_missing(widened),
            seconds=time.monotonic() - began,
            **named,
        )

    def _migrate(self) -> None:
        count = sum(held.is_format_1 for held in self._index.shards.values())
        if not count:
            return
        start(self._store, self._manifest)
        with progress_bar(count, "shards migrated", self._request.progress) as bar:
            for _ in migrate(self._store, self._index):
                self._packer.pack_full()
                bar.update()
        self._packer.wait()

    def _take_in(self, files: Iterable[Input]) -> int:
        """Convert what is left to do, and return the number of inputs read."""
        store, index = self._store, self._index
        planning.name_files(store, index, files, self._request.progress)
        start(store, self._manifest)
        planning.follow_moved_files(store, index)
        self._review()
        admitted = self._request.recipe.admitted
        processed = self._convert(self._request)
        self._review()
        # A correction that was just read may let in a filing that the filters had left out.
        if self._request.recipe.admitted - admitted:
            processed += self._convert(replace(self._request, retry=False))
        if copies := find_copies(store, index, self._request.workers):
            index.record(write_entries(store, next_round(store), copies), copies)
        return processed

    def _review(self) -> None:
        """Work out which filings may have a row, and which lack the one that they should have."""
        index, request = self._index, self._request
        self._manifest = with_deletions(self._manifest, index)
        admitted, filtered = refiltered(self._manifest.settings, index)
        recipe = replace(request.recipe, settings=self._manifest.settings, admitted=admitted)
        self._request = replace(request, recipe=recipe)
        index.bar(self._manifest.withdrawn, filtered)
        index.note_lost_rows(self._reviser().restored())

    def _convert(self, request: Request) -> int:
        index, backlog = self._index, planning.plan(request, self._index)
        # What the SEC deleted, it may send again.
        orders = [each for each in self._manifest.withdrawals if each.reason != DELETED]
        withdrawn = frozenset(each.id for each in orders if each.id and not each.document)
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
        self._packer.wait()
        # A Dask worker that was killed told nobody what it had stored.
        planning.catch_up(self._store, index)
        return processed

    def _take_out(self) -> Takedown:
        """Decide what goes and what changes, say so in the manifest, and only then do it."""
        store, index, request = self._store, self._index, self._request
        self._review()
        index.drop_unwanted()
        takedown = Takedown(store, index, self._manifest, request.orders, bool(request.inputs))
        self._manifest = takedown.decide()
        all_refused = 0 < request.orders.count == len(takedown.refused)
        if all_refused and read_manifest(store)[0].finished:
            raise SetupError(f"{store.name}: {'; '.join(takedown.refused[:_REFUSALS_SHOWN])}")
        self._review()
        index.drop_unwanted()
        reviser = self._reviser()
        due = reviser.due()
        start(store, self._manifest)
        reviser.revise(due)
        return takedown

    def _reviser(self) -> Reviser:
        return Reviser(self._store, self._index, self._manifest, self._request.recipe.tokenizer)

    def _count_missing(self, widened: bool) -> int:
        """The filings whose row is gone, and those that the filters take only now."""
        recipe = self._request.recipe
        filtered = self._index.entries(
            "outcome = 'filtered' AND id NOT IN (SELECT id FROM barred)"
            " AND id NOT IN (SELECT id FROM rows) AND (form IS NOT NULL OR ?)",
            widened,
            order="file",
        )
        wanted = sum(planning.is_wanted_now(recipe, verdict) for _, verdict in filtered)
        return wanted + len(self._index.column("SELECT id FROM lost"))


def _files(request: Request, store: Store) -> Iterator[Input]:
    files = find_files(request.inputs, exclude=store.path() if store.local else None)
    if not request.inputs:
        return files
    first = next(files, None)
    if first is None:
        raise SetupError(f"there are no files in {', '.join(request.inputs)}")
    return chain([first], files)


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
