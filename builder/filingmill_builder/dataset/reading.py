"""A dataset's statistics. Those of a finished one are read with no need of Arrow."""

import json
from typing import Any

from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.files import StrPath
from filingmill_builder.dataset.manifest import MANIFEST, Manifest, parse_manifest
from filingmill_builder.dataset.store import Store

STATS = "stats.json"


def read_manifest(store: Store) -> tuple[Manifest, bytes]:
    data = store.read(MANIFEST)
    if data is None:
        raise SetupError(f"{store.name} is not a dataset: it has no {MANIFEST}")
    return parse_manifest(data, store.name), data


def read_stats(store: Store) -> dict[str, Any]:
    try:
        stats: dict[str, Any] = json.loads(store.read(STATS) or b"")
    except ValueError:
        raise SetupError(f"{store.name}: its {STATS} is missing or damaged: build again") from None
    return stats


def current_stats(location: StrPath) -> dict[str, Any]:
    """The statistics, and whether the build has `finished`. If not, the shards are counted now."""
    store = Store(location)
    manifest, _ = read_manifest(store)
    if manifest.finished:
        return read_stats(store) | {"finished": True}
    from filingmill_builder.dataset.statistics import take_stock

    return take_stock(store).stats(manifest.settings.tokenizer, {}) | {"finished": False}
