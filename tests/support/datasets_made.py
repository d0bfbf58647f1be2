"""Datasets made straight from texts, for tests of what reads them."""

import hashlib
from collections import defaultdict

import pyarrow as pa

from filingmill_builder.base.tokens import load_tokenizer
from filingmill_builder.dataset.editing import upgrade
from filingmill_builder.dataset.folder import finish, open_dataset, start
from filingmill_builder.dataset.manifest import Manifest, Settings
from filingmill_builder.dataset.schema import SCHEMA
from filingmill_builder.dataset.shards import shelf_of, write_shard
from filingmill_builder.dataset.store import Store


def row(id, text, **columns):
    tokens, words = load_tokenizer().count(text), len(text.split())
    document = {"type": "", "file_name": "", "source_format": "html", "start": 0, "end": len(text)}
    counts = dict.fromkeys(("cells", "cells_kept", "omissions", "plain", "ocr_pages"), 0)
    return {
        "id": id,
        "text": text,
        "tokens": tokens,
        "source": "edgar",
        "filers": [],
        "has_ocr": False,
        "complete": True,
        "unread": [],
        "audit": {"coverage": 1.0, "words": words, "words_kept": words, **counts},
        "documents": [{**document, "tokens": tokens}],
        "source_format": "html",
        "source_sha256": hashlib.sha256(text.encode()).hexdigest(),
        "source_bytes": 6 * len(text),
        "text_bytes": len(text.encode()),
        "converter_version": "0.1.0",
        "part": 1,
        "parts": 1,
        **columns,
    }


def make_dataset(folder, rows, inputs=None):
    """A finished dataset with a shard for each source and year of `rows`."""
    store, manifest = Store(folder), Manifest(Settings())
    start(store, manifest)
    shards, before = defaultdict(list), None
    for one in sorted(rows, key=lambda one: (one["id"], one["part"])):
        given = {name: one[name] for name in ("sections", "pages") if name in one}
        before = one = upgrade(one, before) | given
        day = one.get("filing_date")
        shards[shelf_of(one["source"], day and day.year, one.get("form_type"))].append(one)
    for name, members in shards.items():
        write_shard(store, name, [pa.Table.from_pylist(members, SCHEMA)])
    finish(store, manifest, inputs or {})
    return open_dataset(folder)
