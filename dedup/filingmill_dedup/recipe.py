"""What `derive` keeps: the recipe, and applying its filters and cuts to one shard."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import batched, groupby, pairwise, repeat
from operator import itemgetter
from typing import NamedTuple

import msgspec
import pyarrow as pa

from filingmill_builder.base.errors import InputError, SetupError
from filingmill_builder.base.files import file_sha256
from filingmill_builder.base.tokens import Tokenizer, load_tokenizer
from filingmill_builder.dataset.editing import Row, day_of, recount, splice
from filingmill_builder.dataset.filters import excludes
from filingmill_builder.dataset.folder import Dataset
from filingmill_builder.dataset.manifest import Settings, Shard
from filingmill_builder.dataset.schema import SCHEMA, column_of, plain_rows, table_of
from filingmill_builder.dataset.shards import (
    GROUP_BYTES,
    read_filings,
    read_groups,
    shelf_of,
    write_shard,
)
from filingmill_builder.dataset.store import Store
lazy from filingmill_builder.layout.numbering import numbering_of
lazy from filingmill_builder.model.blocks import Heading
lazy from filingmill_builder.model.sections import sections_in
lazy from filingmill_builder.readback.blocks import read_blocks

_ITEM = re.compile(r"(?:(?:PART ?)?([IVX]{1,4})[ :.-]+)?(?:ITEM ?)?(\d{1,2}(?:\.\d\d|[A-Z])?)\.?")
# Compressing is most of the work. This is 1.7 times as quick as a build's level, and 12% larger.
_ZSTD_LEVEL = 1
_MOST_SLICES = 64


class Recipe(msgspec.Struct, frozen=True, omit_defaults=True):
    """The options of `filingmill derive`. `dedup` is the threshold, or None to keep duplicates."""

    forms: tuple[str, ...] = ()
    since: str | None = None
    until: str | None = None
    dated_only: bool = False
    ciks: tuple[str, ...] = ()
    main_only: bool = False
    items: tuple[str, ...] = ()
    min_tokens: int | None = None
    max_tokens: int | None = None
    dedup: float | None = None
    sample_tokens: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.max_tokens is not None and (self.min_tokens or 0) > self.max_tokens:
            raise SetupError(f"--min-tokens is more than --max-tokens, {self.max_tokens:,}")
        if self.sample_tokens is not None and self.sample_tokens < 1:
            raise SetupError(f"--sample-tokens must be 1 or more, not {self.sample_tokens}")
        if self.seed and self.sample_tokens is None:
            raise SetupError("--seed chooses a sample: give --sample-tokens too")

    @property
    def cuts(self) -> bool:
        """Whether it changes the text of rows."""
        return self.main_only or bool(self.items)

    @property
    def selects(self) -> bool:
        """Whether it has a step before duplicates are dropped."""
        return self != Recipe(dedup=self.dedup, sample_tokens=self.sample_tokens, seed=self.seed)

    def has_room_for(self, tokens: int) -> bool:
        most = tokens if self.max_tokens is None else self.max_tokens
        return (self.min_tokens or 0) <= tokens <= most


class Filing(NamedTuple):
    """A filing of the parent: its number of rows and tokens, and whether it passes the filters."""

    id: str
    rows: int
    tokens: int
    shelf: str
    taken: bool


def items_of(given: str | Iterable[str]) -> tuple[str, ...]:
    """Return Items in one spelling.

    >>> items_of("item 1a, Part II Item 1")
    ('1A', 'II-1')
    """
    items = set()
    for name in ",".join([given] if isinstance(given, str) else given).upper().split(","):
        if match := _ITEM.fullmatch(name.strip()):
            items.add("-".join(filter(None, match.groups())))
        elif name.strip():
            raise SetupError(f"an Item is written as 1A, 2.02 or II-1, not as {name.strip()}")
    return tuple(sorted(items))


def filings_of(
    source: Dataset, shard: Shard, recipe: Recipe, mask: bytes | None
) -> Iterator[Filing]:
    """Yield each filing of a shard, without reading its text. A 0 in `mask` leaves it out."""
    filters = Settings(
        forms=recipe.forms, since=recipe.since, until=recipe.until, dated_only=recipe.dated_only
    )

    @cache
    def place(origin: str, form: str | None, days: int | None) -> tuple[str, bool]:
        day = day_of(days)
        return shelf_of(origin, int(day[:4]) if day else None, form), not excludes(
            filters, form, day
        )

    columns = ["id", "tokens", "source", "form_type", "filing_date"]
    columns += ["cik", "filers.list.element.cik"] if recipe.ciks else []
    ciks, uncut = frozenset(recipe.ciks), not recipe.cuts
    filings = read_filings(source.store, shard.path, columns)
    for parts, allowed in zip(filings, repeat(1) if mask is None else mask, strict=False):
        row, tokens = parts[0], sum([part["tokens"] for part in parts])
        shelf, taken = place(row["source"], row["form_type"], row["filing_date"])
        if ciks and ciks.isdisjoint([row["cik"], *(filer["cik"] for filer in row["filers"])]):
            taken = False
        if not allowed or (uncut and not recipe.has_room_for(tokens)):
            taken = False
        yield Filing(row["id"], len(parts), tokens, shelf, taken)


def copy_shard(
    source: Dataset, store: Store, recipe: Recipe, tokenizer: str, shard: Shard, mask: bytes | None
) -> list[str]:
    """Write what the recipe keeps of a shard into `store`, and return the new shards' paths."""
    filings = list(filings_of(source, shard, recipe, mask))
    if shard.family and not recipe.cuts and all(filing.taken for filing in filings):
        return [_copy_file(source, store, shard)]
    paths = []
    # Only a shard of format 1 has filings of several shelves.
    for shelf in sorted({filing.shelf for filing in filings if filing.taken}):
        flags = [one.taken and one.shelf == shelf for one in filings for _ in range(one.rows)]
        groups = _filtered(read_groups(source.store, shard.path), flags)
        if recipe.cuts:
            groups = _cut_filings(groups, recipe, load_tokenizer(tokenizer))
        paths.append(write_shard(store, shelf, _regrouped(groups), level=_ZSTD_LEVEL))
    return [path for path in paths if path]


def _copy_file(source: Dataset, store: Store, shard: Shard) -> str:
    with store.scratch() as folder:
        copy = os.path.join(folder, "shard")
        with source.store.open(shard.path, sequential=True) as old, open(copy, "wb") as new:
            shutil.copyfileobj(old, new, 1 << 23)
        if file_sha256(copy) != shard.sha256:
            raise InputError(f"{source.store.name}: {shard.path} does not have its recorded hash")
        store.put(copy, shard.path)
    return shard.path


def _filtered(groups: Iterable[pa.Table], flags: list[bool]) -> Iterator[pa.Table]:
    first = 0
    for group in groups:
        some = flags[first : (first := first + len(group))]
        edges = [at for at, (a, b) in enumerate(pairwise([False, *some, False])) if a != b]
        # Slices copy nothing, but keep all of their group in memory.
        if len(edges) <= 2 * _MOST_SLICES and 2 * sum(some) >= len(some):
            yield pa.concat_tables(
                group[start:end] for start, end in batched(edges, 2, strict=True)
            )
        elif edges:
            yield group.filter(column_of(some, pa.bool_()))


def _regrouped(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Join small tables into row groups of up to the usual size."""
    waiting: list[pa.Table] = []
    size = 0
    for table in tables:
        if waiting and size + table.nbytes > GROUP_BYTES:
            yield pa.concat_tables(waiting)
            waiting, size = [], 0
        waiting.append(table)
        size += table.nbytes
    if waiting:
        yield pa.concat_tables(waiting)


def _cut_filings(
    groups: Iterable[pa.Table], recipe: Recipe, tokenizer: Tokenizer
) -> Iterator[pa.Table]:
    rows = (row for group in groups for row in plain_rows(group))
    waiting: list[Row] = []
    size = 0
    for _, parts in groupby(rows, itemgetter("id")):
        kept = _cut_filing(list(parts), recipe, tokenizer)
        if kept and recipe.has_room_for(sum(row["tokens"] for row in kept)):
            for row in kept:
                if waiting and size + row["text_bytes"] > GROUP_BYTES:
                    yield table_of(waiting)
                    waiting, size = [], 0
                waiting.append(row)
                size += row["text_bytes"]
    if waiting:
        yield table_of(waiting)


def _cut_filing(parts: list[Row], recipe: Recipe, tokenizer: Tokenizer) -> list[Row]:
    """Return the rows that have text left after the cuts, numbered anew."""
    kept = []
    for row in parts:
        length = len(row["text"])
        if recipe.main_only:
            _keep_main(row)
        if recipe.items:
            _keep_items(row, recipe.items)
        if len(row["text"]) == length and not recipe.items:
            kept.append(row)
        elif row["text"]:
            recount(row, tokenizer)
            kept.append(row)
    for number, row in enumerate(kept, 1):
        row["part"], row["parts"] = number, len(kept)
    return kept


def _keep_main(row: Row) -> None:
    exhibits = [document for document in row["documents"] if document["number"] > 1]
    if exhibits:
        main = row["documents"] = row["documents"][: -len(exhibits)]
        end = main[-1]["end"] if main else exhibits[0]["start"] if row["part"] == 1 else 0
        splice(row, end, len(row["text"]), "")


def _keep_items(row: Row, items: tuple[str, ...]) -> None:
    """Cut out all else, from the end, so that the places still to cut do not move."""
    if row["sections"] is None:
        row["sections"] = _sections_by_headings(row["text"])
    spans: list[list[int]] = []
    for section in row["sections"]:
        if any(
            item in items or f"{section['part']}-{item}" in items for item in _items_in(section)
        ):
            if spans and section["start"] <= spans[-1][1]:
                spans[-1][1] = max(spans[-1][1], section["end"])
            else:
                spans.append([section["start"], section["end"]])
    # A Part's heading is cut out, so it is no section of what is left.
    for name, keeps in (("sections", _within), ("documents", _meets)):
        row[name] = [one for one in row[name] if any(keeps(one, *span) for span in spans)]
    following = len(row["text"])
    for place, (start, end) in enumerate(reversed(spans)):
        tail = row["text"][max(start, end - 2) : end]
        breaks = len(tail) - len(tail.rstrip("\n"))
        splice(row, end, following, "\n" * (2 - breaks) if place else "")
        following = start
    splice(row, 0, following, "")


def _items_in(section: Row) -> tuple[str, ...]:
    """The column has only the first Item of such a title as `Items 1 and 2`."""
    if not section["item"]:
        return ()
    numbering = numbering_of(section["title"])
    return (section["item"], *(numbering.items if numbering else ()))


def _sections_by_headings(text: str) -> list[Row]:
    """A row of format 1 has no `sections`, so they are read from its Markdown."""
    blocks = list(read_blocks(text, skim=True))
    for block in blocks:
        if isinstance(block, Heading) and (numbering := numbering_of(block.text)):
            block.part, block.items = numbering.part, numbering.items
    names = [field.name for field in SCHEMA.field("sections").type.value_type]
    sections = (inner for outer in sections_in(blocks, text, None, None) for inner in outer.walk())
    return [{name: getattr(section, name) for name in names} for section in sections]


def _within(span: Row, start: int, end: int) -> bool:
    return bool(start <= span["start"] < end)


def _meets(span: Row, start: int, end: int) -> bool:
    return bool(span["start"] < end and start < span["end"])
