"""The files of a dataset or set that are published. What is not named here stays at home."""

import hashlib
import os
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from builder.dataset.manifest import MANIFEST
from builder.dataset.reading import STATS
from builder.dataset.store import Store
from builder.errors import SetupError
from builder.progress import progress_bar
from builder.workers import core_count
from cards.card import DATASET, OCR_SET, picture_paths
from cards.dataset_card import finished_manifest
from cards.draft import read_json, read_lines
from cards.findings import CLUSTERS, DUPLICATES_REPORT, OVERLAP_REPORT, report_paths
from cards.set_cards import ANSWERS, OCR_TABLES, TARGETS, repeated_companies

GIVEAWAYS = (ANSWERS, "rejected.jsonl")
"""The files of a forecast set that quote the hidden filings."""

_SHARD = r"data/\w+/\w+/[0-9a-f]{64}\.parquet"
_IMAGE = r"images/[\w-]+\.png"
_VISIBLE = r"instances/([^/]+)/(?:index\.md|questions\.json|filings/[^/]+\.md)"
_DATASET_FILES = [_SHARD, OVERLAP_REPORT.pattern, *map(re.escape, (DUPLICATES_REPORT, CLUSTERS))]
_FORECAST_FILES = [_VISIBLE, *map(re.escape, GIVEAWAYS)]
_FAULTS_SHOWN = 5


@dataclass(frozen=True)
class Entry:
    path: str
    size: int
    sha256: str


def is_ours(kind: str, path: str) -> bool:
    """Whether only `publish` puts such a file in a repository, and so may remove it."""
    patterns = {DATASET: _DATASET_FILES, OCR_SET: [_IMAGE]}.get(kind, _FORECAST_FILES)
    return re.fullmatch("|".join(patterns), path) is not None


def is_bulk(path: str) -> bool:
    """Whether a file is sent ahead, and not with the card."""
    return re.fullmatch(f"{_SHARD}|{_IMAGE}|{_VISIBLE}", path) is not None


def pack(store: Store, kind: str, with_answers: bool, progress: bool) -> list[Entry]:
    """All that is published but the card, each file checked against any hash on record."""
    if kind == DATASET:
        recorded = _dataset_files(store)
    elif kind == OCR_SET:
        recorded = _ocr_files(store)
    else:
        recorded = dict.fromkeys(_forecast_files(store, with_answers))
    recorded |= dict.fromkeys([MANIFEST, *picture_paths(store)])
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
        more = f", and {len(faults) - _FAULTS_SHOWN:,} more" if len(faults) > _FAULTS_SHOWN else ""
        raise SetupError(
            f"{store.name}: {'; '.join(faults[:_FAULTS_SHOWN])}{more}. Nothing was sent"
        )
    return entries


def _dataset_files(store: Store) -> dict[str, str | None]:
    shards = finished_manifest(store.read(MANIFEST) or b"", store.name).shards
    if not shards:
        raise SetupError(f"{store.name} has no filings to publish")
    hashes = _recorded(store, _SHARD, {shard.path: shard.sha256 for shard in shards})
    return hashes | dict.fromkeys([STATS, *report_paths(store)])


def _ocr_files(store: Store) -> dict[str, str | None]:
    images = {table["file_name"]: table["sha256"] for table in read_lines(store, OCR_TABLES)}
    return _recorded(store, _IMAGE, images) | {OCR_TABLES: None}


def _recorded(store: Store, pattern: str, hashes: dict[str, str | None]) -> dict[str, str | None]:
    for path in hashes:
        if not re.fullmatch(pattern, path):
            raise SetupError(f"{store.name} lists {path}, which is no file that filingmill writes")
    return hashes


def _forecast_files(store: Store, with_answers: bool) -> list[str]:
    instances = read_json(store, MANIFEST)["instances"]
    if not with_answers and (repeated := repeated_companies(instances)):
        raise SetupError(
            f"{store.name} has several instances of {', '.join(repeated)}, and the later ones show"
            " the earlier ones' answers: generate one for each company, or pass --with-answers"
        )
    ids = {instance["id"] for instance in instances}
    matches = (re.fullmatch(_VISIBLE, path) for path in store.files("instances"))
    visible = [match[0] for match in matches if match and match[1] in ids]
    needed = [f"instances/{one}/{name}" for one in ids for name in ("index.md", "questions.json")]
    optional = [path for path in ("review.txt", GIVEAWAYS[1]) if store.read(path) is not None]
    paths = sorted({*visible, *needed, TARGETS, ANSWERS, *optional})
    return [path for path in paths if with_answers or path not in GIVEAWAYS]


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
