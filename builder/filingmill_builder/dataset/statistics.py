"""`stats.json`: filings and tokens by kind, with all that a card needs to know of the shards."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from filingmill_builder.dataset.manifest import FORMAT_VERSION, Shard
from filingmill_builder.dataset.shards import list_shards, parse_path, read_rows
from filingmill_builder.dataset.store import Store

OUTCOMES = ("written", "duplicate", "filtered", "withdrawn", "quarantined", "failed")
LENGTHS = ("under 1k", "1k-10k", "10k-100k", "100k and above")

_LENGTH_EDGES = (1_000, 10_000, 100_000)
_SUMS = (
    "filings",
    "tokens",
    "text_bytes",
    "source_bytes",
    "tokens_squared",
    "source_bytes_squared",
    "tokens_times_source_bytes",
)
_AUDITED = ("words", "words_kept", "cells", "cells_kept", "omissions", "plain", "ocr_pages")
_COLUMNS = [
    *("id", "tokens", "text_bytes", "source_bytes", "source", "form_type", "source_format"),
    *("filing_date", "has_ocr", "complete", "audit", "converter_version", "part"),
    *(f"documents.list.element.{name}" for name in ("source_format", "tokens")),
]


class _Kind(NamedTuple):
    source: str
    form_type: str
    source_format: str
    year: str
    length: str


_Cells = list[tuple[_Kind, list[int]]]


class Tally:
    """Sums over shards, in memory that does not grow with the number of filings."""

    def __init__(self) -> None:
        self._cells: dict[_Kind, list[int]] = defaultdict(lambda: [0] * len(_SUMS))
        self._audit = dict.fromkeys(_AUDITED, 0)
        self._document_tokens: Counter[str] = Counter()
        self._flags = dict.fromkeys(("incomplete", "with_ocr", "written_plainly"), 0)
        self._versions: Counter[str] = Counter()
        self._dates: set[Any] = set()
        self.shards: list[Shard] = []

    def add_shard(self, store: Store, path: str, size: int) -> None:
        rows = filings = tokens = 0
        for parts in _filings(read_rows(store, path, _COLUMNS)):
            rows += len(parts)
            filings += 1
            tokens += self._add_sizes(parts)
            self._add_facts(parts[0])
        self.shards.append(Shard(path, parse_path(path)[1], size, rows, filings, tokens))

    def stats(
        self, tokenizer: str, inputs: Mapping[str, int], quarantined: Sequence[str] = ()
    ) -> dict[str, Any]:
        """`inputs` counts the filings found that were not written, by outcome."""
        cells = list(self._cells.items())
        total = _total(cells)
        outcomes = {name: inputs.get(name, 0) for name in OUTCOMES} | {"written": total["filings"]}
        words, raw = self._audit["words"], total["source_bytes"]
        return {
            "format_version": FORMAT_VERSION,
            "tokenizer": tokenizer,
            **total,
            "reduction": 1 - total["text_bytes"] / raw if raw else 0.0,
            "rows": sum(shard.rows for shard in self.shards),
            "shards": len(self.shards),
            "shard_bytes": sum(shard.bytes for shard in self.shards),
            "first_date": min(self._dates).isoformat() if self._dates else None,
            "last_date": max(self._dates).isoformat() if self._dates else None,
            **self._flags,
            "inputs": {"found": sum(outcomes.values()), **outcomes},
            "quarantined_ids": list(quarantined),
            "audit": {"coverage": self._audit["words_kept"] / words if words else 1.0}
            | self._audit,
            "converter_versions": dict(sorted(self._versions.items())),
            "document_tokens_by_format": dict(sorted(self._document_tokens.items())),
            "by_source": _by(cells, "source"),
            "by_form_type": _by(cells, "form_type"),
            "by_source_format": _by(cells, "source_format"),
            "by_year": _by(cells, "year"),
            "by_length": {name: _total([]) for name in LENGTHS} | _by(cells, "length"),
            "by_year_and_source_format": _by(cells, "year", lambda c: _by(c, "source_format")),
        }

    def _add_sizes(self, parts: list[dict[str, Any]]) -> int:
        tokens = text_bytes = 0
        for part in parts:
            tokens += part["tokens"]
            text_bytes += part["text_bytes"]
            for document in part["documents"]:
                self._document_tokens[document["source_format"]] += document["tokens"]
        row = parts[0]
        kind = _Kind(
            row["source"],
            row["form_type"] or "unknown",
            row["source_format"] or "none",
            str(row["filing_date"].year) if row["filing_date"] else "undated",
            LENGTHS[bisect_right(_LENGTH_EDGES, tokens)],
        )
        raw = row["source_bytes"]
        sums = self._cells[kind]
        for index, term in enumerate((1, tokens, text_bytes, raw, tokens**2, raw**2, tokens * raw)):
            sums[index] += term
        return tokens

    def _add_facts(self, row: dict[str, Any]) -> None:
        for name in _AUDITED:
            self._audit[name] += row["audit"][name]
        self._flags["incomplete"] += not row["complete"]
        self._flags["with_ocr"] += row["has_ocr"]
        self._flags["written_plainly"] += row["audit"]["plain"] > 0
        self._versions[row["converter_version"]] += 1
        if row["filing_date"]:
            self._dates.add(row["filing_date"])


def take_stock(store: Store) -> Tally:
    tally = Tally()
    for path, size in list_shards(store).items():
        tally.add_shard(store, path, size)
    return tally


def _filings(rows: Iterable[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    return (list(parts) for _, parts in groupby(rows, itemgetter("id")))


def _total(cells: _Cells) -> dict[str, Any]:
    return {name: sum(sums[index] for _, sums in cells) for index, name in enumerate(_SUMS)}


def _by(
    cells: _Cells, field: str, summarise: Callable[[_Cells], dict[str, Any]] = _total
) -> dict[str, Any]:
    groups: dict[str, _Cells] = defaultdict(list)
    for cell in cells:
        groups[getattr(cell[0], field)].append(cell)
    return {name: summarise(groups[name]) for name in sorted(groups)}
