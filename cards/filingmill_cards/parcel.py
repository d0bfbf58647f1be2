"""The files that one `publish` sends, and the commits that carry them.

Only files that are named here leave the machine.
"""

import hashlib
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from posixpath import dirname

from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.progress import progress_bar
from filingmill_builder.dataset.manifest import KIND as DATASET
from filingmill_builder.dataset.manifest import MANIFEST, SHARD_PATH, STATS
from filingmill_builder.dataset.store import Store
from filingmill_builder.workers import core_count
from filingmill_cards.card import picture_paths
from filingmill_cards.dataset_card import finished_manifest
from filingmill_cards.draft import README
from filingmill_cards.findings import report_paths
from filingmill_cards.hub import Entry, Repository
from filingmill_cards.markup import some
from filingmill_cards.releases import RELEASES
from filingmill_cards.set_cards import repeated_companies
from filingmill_dedup.reports import CLUSTERS, DUPLICATES, OVERLAP
from filingmill_forecast_bench import sets as forecast
from filingmill_ocr_bench import sets as ocr

FILES_A_COMMIT = 100
BYTES_A_COMMIT = 5_000_000_000

_IMAGE = r"images/[\w-]+\.png"
_VISIBLE = r"instances/([^/]+)/(?:index\.md|questions\.json|filings/[^/.][^/]*\.md)"
_OURS = {
    DATASET: [SHARD_PATH, OVERLAP.pattern, *map(re.escape, (DUPLICATES, CLUSTERS))],
    ocr.KIND: [_IMAGE],
    forecast.KIND: [
        _VISIBLE,
        *map(re.escape, (forecast.REVIEW, forecast.ANSWERS, forecast.REJECTED)),
    ],
}


def is_ours(kind: str, path: str) -> bool:
    """Whether only `publish` puts such a file in a repository, and so may remove it."""
    return re.fullmatch("|".join(_OURS[kind]), path) is not None


def is_bulk(path: str) -> bool:
    """Whether a file is sent ahead, and not with the card."""
    return re.fullmatch(f"{SHARD_PATH}|{_IMAGE}|{_VISIBLE}", path) is not None


def is_data(path: str) -> bool:
    """Whether a file makes the snapshot what it is, and does not merely describe it."""
    return path not in (README, STATS, RELEASES) and not path.startswith(("charts/", "reports/"))


class Parcel:
    """What a dataset or set publishes. The bytes of `entries` are in `made`, or else in `store`.

    Every file is checked against any hash on record, except the shards that `hub` already has.
    """

    def __init__(
        self, store: Store, kind: str, hub: Repository, with_answers: bool, progress: bool
    ) -> None:
        self.store, self.kind = store, kind
        self.made: dict[str, bytes] = {}
        self.entries = _shards_on(hub, store) if kind == DATASET else {}
        recorded = _files(store, kind, with_answers)
        unchecked = {path: recorded[path] for path in recorded if path not in self.entries}
        self.entries |= _check_all(store, unchecked, progress)

    def add(self, made: dict[str, bytes]) -> None:
        self.made |= made
        self.entries |= {path: Entry.of(path, data) for path, data in made.items()}

    @property
    def snapshot(self) -> str:
        """A dataset's manifest names all its data. A set's leaves out its review and answers."""
        if self.kind == DATASET:
            return self.entries[MANIFEST].sha256
        lines = (f"{e.sha256} {path}\n" for path, e in self.entries.items() if is_data(path))
        return hashlib.sha256("".join(sorted(lines)).encode()).hexdigest()

    def changes(self, hub: Repository) -> tuple[list[Entry], list[str]]:
        """What to send, and what to remove."""
        adds = [e for e in self.entries.values() if not hub.has(e, partial(self.read, e))]
        ours = (path for path in hub.files() if is_ours(self.kind, path))
        return adds, [path for path in ours if path not in self.entries]

    def source(self, entry: Entry, staging: Path) -> Path | bytes:
        """What the client can upload. A build may have changed a file since it was checked."""
        if not entry.path.endswith(".parquet"):
            data = self.read(entry)
            if Entry.of(entry.path, data) != entry:
                raise SetupError(f"{self.store.name}: {entry.path} has just changed: publish again")
            return data
        if self.store.local:
            return Path(self.store.path(entry.path))
        with self.store.open(entry.path) as file, (staging / entry.sha256).open("wb") as copy:
            shutil.copyfileobj(file, copy, 1 << 23)
        return staging / entry.sha256

    def read(self, entry: Entry) -> bytes:
        return self.made.get(entry.path) or self.store.read(entry.path) or b""


def _shards_on(hub: Repository, store: Store) -> dict[str, Entry]:
    """A shard is named by its hash, so one that both sides have need not be read."""
    shards = finished_manifest(store.read(MANIFEST) or b"", store.name).shards
    sizes = store.files("data")
    here = (Entry(s.path, s.bytes, s.sha256) for s in shards if sizes.get(s.path) == s.bytes)
    return {entry.path: entry for entry in here if hub.has(entry, bytes)}


def _files(store: Store, kind: str, with_answers: bool) -> dict[str, str | None]:
    """Return each path to publish but the card's, with its hash if one is on record."""
    if kind == DATASET:
        recorded = _dataset_files(store)
    elif not store.local:
        raise SetupError(f"{store.name}: a benchmark set is published from a folder on this disk")
    elif kind == ocr.KIND:
        recorded = _ocr_files(store)
    else:
        recorded = dict.fromkeys(_forecast_files(store, with_answers))
    return recorded | dict.fromkeys([MANIFEST, *picture_paths(store)])


def _check_all(store: Store, recorded: dict[str, str | None], progress: bool) -> dict[str, Entry]:
    entries, faults = [], []
    threads = ThreadPoolExecutor(core_count())
    try:
        with progress_bar(len(recorded), "files checked", progress) as bar:
            for entry in threads.map(lambda path: _checked(store, path, recorded[path]), recorded):
                bar.update()
                if isinstance(entry, Entry):
                    entries.append(entry)
                else:
                    faults.append(entry)
    finally:
        threads.shutdown(cancel_futures=True)
    if faults:
        raise SetupError(f"{store.name}: {some(faults, '; ')}. Nothing was sent")
    return {entry.path: entry for entry in entries}


def _dataset_files(store: Store) -> dict[str, str | None]:
    manifest = finished_manifest(store.read(MANIFEST) or b"", store.name)
    # A takedown may take the last filing, and must still reach the Hub.
    if not manifest.shards and not manifest.withdrawals:
        raise SetupError(f"{store.name} has no filings to publish")
    hashes: dict[str, str | None] = {shard.path: shard.sha256 for shard in manifest.shards}
    return hashes | dict.fromkeys([STATS, *report_paths(store)])


def _ocr_files(store: Store) -> dict[str, str | None]:
    items = ocr.open_set(Path(store.path())).items
    images: dict[str, str | None] = {item.file_name: item.sha256 for item in items}
    for path in images:
        if not re.fullmatch(_IMAGE, path):
            raise SetupError(f"{store.name} lists {path}, which is no file that filingmill writes")
    return images | {ocr.METADATA: None}


def _forecast_files(store: Store, with_answers: bool) -> list[str]:
    opened = forecast.open_set(Path(store.path()))
    instances = [instance.record() for instance in opened.instances.values()]
    if not with_answers and (repeated := repeated_companies(instances)):
        raise SetupError(
            f"{store.name} has several instances of {', '.join(repeated)}, and the later ones show"
            " the earlier ones' answers: generate one for each company, or pass --with-answers"
        )
    paths = {forecast.TARGETS}
    for instance in opened.instances:
        opened.check_filings(instance)
        folder = f"{forecast.INSTANCES}/{instance}"
        paths |= {f"{folder}/index.md", f"{folder}/questions.json"}
        paths |= {path for path in store.files(folder) if re.fullmatch(_VISIBLE, path)}
    optional = [forecast.REVIEW]
    if with_answers:
        opened.answers()
        # The reasons for rejecting a target quote the hidden filing too.
        optional += [forecast.ANSWERS, forecast.REJECTED]
    return sorted(paths | {path for path in optional if (opened.folder / path).exists()})


def _checked(store: Store, path: str, recorded: str | None) -> Entry | str:
    """The file's entry, or what is wrong with it."""
    if store.local and not recorded and os.path.islink(store.path(path)):
        return f"{path} is a link, and could lead to what must not be published"
    try:
        with store.open(path) as file:
            digest, size = hashlib.sha256(), 0
            while chunk := file.read(1 << 23):
                digest.update(chunk)
                size += len(chunk)
    except FileNotFoundError:
        return f"{path} is missing"
    if recorded not in (None, digest.hexdigest()):
        return f"{path} does not have the hash that was recorded for it"
    return Entry(path, size, digest.hexdigest())


@dataclass
class Commit:
    adds: list[Entry] = field(default_factory=list)
    deletes: list[str] = field(default_factory=list)

    def takes(self, other: Commit) -> bool:
        adds = self.adds + other.adds
        return (
            len(adds) + len(self.deletes) + len(other.deletes) <= FILES_A_COMMIT
            and sum(entry.size for entry in adds) <= BYTES_A_COMMIT
        )

    def extend(self, other: Commit) -> None:
        self.adds += other.adds
        self.deletes += other.deletes


def plan_commits(adds: list[Entry], deletes: list[str]) -> list[Commit]:
    """A folder's new shards replace its old ones at once, so a kill leaves no filing there twice.

    Only a folder that is too large for one commit has both for a while.
    """
    folders: dict[str, Commit] = defaultdict(Commit)
    last = Commit()
    for entry in sorted(adds, key=lambda entry: (entry.path == README, entry.path)):
        (folders[dirname(entry.path)] if is_bulk(entry.path) else last).adds.append(entry)
    for path in deletes:
        (folders[dirname(path)] if is_bulk(path) else last).deletes.append(path)
    commits: list[Commit] = []
    for name in sorted(folders, key=lambda name: (not folders[name].adds, name)):
        for piece in _pieces(folders[name]):
            if not commits or not commits[-1].takes(piece):
                commits.append(Commit())
            commits[-1].extend(piece)
    return [*commits, last] if last.adds or last.deletes else commits


def _pieces(folder: Commit) -> Iterator[Commit]:
    if Commit().takes(folder):
        yield folder
    else:
        yield from (Commit(adds=[entry]) for entry in folder.adds)
        yield from (Commit(deletes=[path]) for path in folder.deletes)
