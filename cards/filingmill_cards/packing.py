"""The files of a dataset or set that are published. What is not named here stays at home."""

import hashlib
import os
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.progress import progress_bar
from filingmill_builder.dataset.manifest import MANIFEST, SHARD_PATH
from filingmill_builder.dataset.reading import STATS
from filingmill_builder.dataset.store import Store
from filingmill_builder.workers import core_count
from filingmill_cards.card import DATASET, FORECAST_SET, OCR_SET, README, picture_paths
from filingmill_cards.dataset_card import finished_manifest
from filingmill_cards.findings import report_paths
from filingmill_cards.set_cards import repeated_companies
from filingmill_dedup.reports import CLUSTERS, DUPLICATES, OVERLAP
from filingmill_forecast_bench import sets as forecast
from filingmill_ocr_bench import sets as ocr

_IMAGE = r"images/[\w-]+\.png"
_VISIBLE = r"instances/([^/]+)/(?:index\.md|questions\.json|filings/[^/.][^/]*\.md)"
_OURS = {
    DATASET: [SHARD_PATH, OVERLAP.pattern, *map(re.escape, (DUPLICATES, CLUSTERS))],
    OCR_SET: [_IMAGE],
    FORECAST_SET: [
        _VISIBLE,
        *map(re.escape, (forecast.REVIEW, forecast.ANSWERS, forecast.REJECTED)),
    ],
}
_FAULTS_SHOWN = 5


@dataclass(frozen=True)
class Entry:
    path: str
    size: int
    sha256: str

    @classmethod
    def of(cls, path: str, data: bytes) -> Entry:
        return cls(path, len(data), hashlib.sha256(data).hexdigest())


def is_ours(kind: str, path: str) -> bool:
    """Whether only `publish` puts such a file in a repository, and so may remove it."""
    return re.fullmatch("|".join(_OURS[kind]), path) is not None


def is_bulk(path: str) -> bool:
    """Whether a file is sent ahead, and not with the card."""
    return re.fullmatch(f"{SHARD_PATH}|{_IMAGE}|{_VISIBLE}", path) is not None


def is_data(path: str) -> bool:
    """Whether a file makes the snapshot what it is, and does not merely describe it."""
    return path not in (README, STATS) and not path.startswith(("charts/", "reports/"))


def pack(store: Store, kind: str, with_answers: bool, progress: bool) -> list[Entry]:
    """All that is published but the card, each file checked against any hash on record."""
    if kind == DATASET:
        recorded = _dataset_files(store)
    elif not store.local:
        raise SetupError(f"{store.name}: a benchmark set is published from a folder on this disk")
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
    hashes: dict[str, str | None] = {shard.path: shard.sha256 for shard in shards}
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
