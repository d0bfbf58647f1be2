"""`stats.json`: filings and tokens by kind, with all that a card needs to know of the shards."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from filingmill_builder.dataset.editing import Row, day_of
from filingmill_builder.dataset.filters import family_of
from filingmill_builder.dataset.manifest import FORMAT_VERSION, Manifest, Shard
from filingmill_builder.dataset.shards import family_on, list_shards, parse_path, read_filings
from filingmill_builder.dataset.store import STATE, Store

OUTCOMES = ("written", "duplicate", "filtered", "withdrawn", "quarantined", "failed")
LENGTHS = ("under 1k", "1k-10k", "10k-100k", "100k and above")

_TALLIES = f"{STATE}/tallies-{FORMAT_VERSION}.json"
_LENGTH_EDGES = (1_000, 10_000, 100_000)
_KINDS = ("source", "form_type", "family", "source_format", "language", "year", "length")
_SUMS = (
    "filings",
    "tokens",
    "text_bytes",
    "source_bytes",
    "tokens_squared",
    "source_bytes_squared",
    "tokens_times_source_bytes",
)
_AUDITED = (
    *("words", "words_kept", "cells", "cells_kept"),
    *("omissions", "plain", "blocks_plain", "ocr_pages"),
)
_FLAGS = ("incomplete", "with_ocr", "written_plainly", "with_layout_faults", "corrected")
_COLUMNS = [
    *("id", "tokens", "text_bytes", "source_bytes", "source", "form_type", "source_format"),
    *("filing_date", "has_ocr", "complete", "audit", "converter_version", "language"),
    *("has_personal_data", "corrected"),
    *(f"documents.list.element.{name}" for name in ("source_format", "tokens")),
]

type _Cells = list[tuple[list[str], list[int]]]


class Tally(msgspec.Struct):
    """The sums over one shard. A shard never changes, so its tally is kept between builds.

    `cells` has the `_SUMS` of each kind of filing, whose `_KINDS` are joined by NUL.
    """

    counts: dict[str, int] = msgspec.field(default_factory=dict)
    cells: dict[str, list[int]] = msgspec.field(default_factory=dict)
    document_tokens: dict[str, int] = msgspec.field(default_factory=dict)
    versions: dict[str, int] = msgspec.field(default_factory=dict)
    days: list[str] = msgspec.field(default_factory=list)
    flagged: list[str] = msgspec.field(default_factory=list)

    def add(self, parts: list[Row]) -> None:
        row, audit = parts[0], parts[0]["audit"]
        tokens, raw = sum([part["tokens"] for part in parts]), row["source_bytes"]
        text_bytes = sum([part["text_bytes"] for part in parts])
        day = day_of(row["filing_date"])
        kind = (
            row["source"],
            row["form_type"] or "unknown",
            family_of(row["form_type"]),
            row["source_format"] or "none",
            row["language"] or "unknown",
            day[:4] if day else "undated",
            LENGTHS[bisect_right(_LENGTH_EDGES, tokens)],
        )
        sums = self.cells.setdefault("\0".join(kind), [0] * len(_SUMS))
        for at, term in enumerate((1, tokens, text_bytes, raw, tokens**2, raw**2, tokens * raw)):
            sums[at] += term
        flags = (not row["complete"], row["has_ocr"], audit["plain"], audit["layout_faults"])
        for name, flag in zip(_FLAGS, (*flags, row["corrected"]), strict=True):
            _count(self.counts, name, bool(flag))
        for name in _AUDITED:
            _count(self.counts, name, audit[name] or 0)
        _count(self.counts, "rows", len(parts))
        _count(self.versions, row["converter_version"], 1)
        for part in parts:
            for document in part["documents"]:
                _count(self.document_tokens, document["source_format"], document["tokens"])
        if day:
            self.days = [min(day, *self.days), max(day, *self.days)] if self.days else [day]
        if any(part["has_personal_data"] for part in parts):
            self.flagged.append(row["id"])


class Stock:
    """The shards that lie in a dataset, each with its tally. Only new shards are read.

    Shards that were copied from a `parent` dataset take the tallies that it has kept.
    """

    def __init__(self, store: Store, parent: Store | None = None) -> None:
        known: dict[str, Tally] = {}
        for keeper in (parent, store) if parent else (store,):
            with suppress(msgspec.DecodeError):
                known |= msgspec.json.decode(keeper.read(_TALLIES) or b"{}", type=dict[str, Tally])
        self._store = store
        self._sizes = list_shards(store)
        self.tallies = {path: known.get(path) or _tally(store, path) for path in self._sizes}

    def save(self) -> None:
        self._store.write(_TALLIES, msgspec.json.encode(self.tallies))

    def shards(self) -> tuple[Shard, ...]:
        listed = []
        for path, tally in self.tallies.items():
            shelf, sha256, _ = parse_path(path)
            total = _total([([], sums) for sums in tally.cells.values()])
            counts = (tally.counts["rows"], total["filings"], total["tokens"])
            listed.append(Shard(path, sha256, self._sizes[path], *counts, family_on(shelf)))
        return tuple(listed)

    def flagged(self) -> set[str]:
        """The filings whose text holds personal numbers."""
        return {id_ for tally in self.tallies.values() for id_ in tally.flagged}

    def stats(
        self, manifest: Manifest, inputs: Mapping[str, int], quarantined: Sequence[str] = ()
    ) -> dict[str, Any]:
        """`inputs` counts the filings found that were not written, by outcome."""
        tallies = self.tallies.values()
        cells = [(key.split("\0"), sums) for each in tallies for key, sums in each.cells.items()]
        total, counts = _total(cells), _added([each.counts for each in tallies])
        outcomes = {name: inputs.get(name, 0) for name in OUTCOMES} | {"written": total["filings"]}
        audit = {name: counts.get(name, 0) for name in _AUDITED}
        days = [day for each in tallies for day in each.days]
        flagged, raw = self.flagged(), total["source_bytes"]
        return {
            "format_version": FORMAT_VERSION,
            "tokenizer": manifest.settings.tokenizer,
            **total,
            "reduction": 1 - total["text_bytes"] / raw if raw else 0.0,
            "rows": counts.get("rows", 0),
            "shards": len(self._sizes),
            "shard_bytes": sum(self._sizes.values()),
            "first_date": min(days, default=None),
            "last_date": max(days, default=None),
            **{name: counts.get(name, 0) for name in _FLAGS},
            "personal_data": {
                "flagged": len(flagged.difference(manifest.accepted)),
                "accepted": len(flagged.intersection(manifest.accepted)),
                "masked": len(set(manifest.masked).difference(manifest.withdrawn)),
            },
            "inputs": {"found": sum(outcomes.values()), **outcomes},
            "quarantined_ids": list(quarantined),
            "audit": {"coverage": audit["words_kept"] / audit["words"] if audit["words"] else 1.0}
            | audit,
            "converter_versions": _added([each.versions for each in tallies]),
            "document_tokens_by_format": _added([each.document_tokens for each in tallies]),
            **{f"by_{kind}": _by(cells, kind) for kind in _KINDS},
            "by_length": {name: _total([]) for name in LENGTHS} | _by(cells, "length"),
            "by_year_and_source_format": _by(cells, "year", lambda c: _by(c, "source_format")),
        }


def _tally(store: Store, path: str) -> Tally:
    tally = Tally()
    for parts in read_filings(store, path, _COLUMNS):
        tally.add(parts)
    return tally


def _count(counts: dict[str, int], name: str, more: int) -> None:
    counts[name] = counts.get(name, 0) + more


def _added(counts: list[dict[str, int]]) -> dict[str, int]:
    total: Counter[str] = Counter()
    for each in counts:
        total.update(each)
    return dict(sorted(total.items()))


def _total(cells: _Cells) -> dict[str, Any]:
    return {name: sum(sums[at] for _, sums in cells) for at, name in enumerate(_SUMS)}


def _by(
    cells: _Cells, kind: str, summarise: Callable[[_Cells], dict[str, Any]] = _total
) -> dict[str, Any]:
    groups: dict[str, _Cells] = defaultdict(list)
    for cell in cells:
        groups[cell[0][_KINDS.index(kind)]].append(cell)
    return {name: summarise(groups[name]) for name in sorted(groups)}
