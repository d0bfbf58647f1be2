"""A dataset made from a dataset: filter and cut its filings, drop duplicates, then sample.

The new dataset records its parent and its recipe. Made again, it reuses every shard that comes
from the same parent shard in the same way.
"""

import hashlib
import os
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, chain, pairwise

import msgspec
from msgspec.structs import replace

from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.files import StrPath
from filingmill_builder.base.tokens import load_tokenizer
from filingmill_builder.base.version import VERSION
from filingmill_builder.dataset.folder import (
    Dataset,
    existing_manifest,
    finish,
    open_dataset,
    start,
)
from filingmill_builder.dataset.manifest import MANIFEST, Shard
from filingmill_builder.dataset.shards import list_shards
from filingmill_builder.dataset.statistics import Stock
from filingmill_builder.dataset.store import STATE, Store, locked
from filingmill_dedup.jobs import Crew, text_size
from filingmill_dedup.recipe import Recipe, copy_shard, filings_of
from filingmill_dedup.reports import Record, recipe_flags
lazy from filingmill_dedup.duplicates import Duplicates, find_duplicates

_MADE = f"{STATE}/derived.json"
_SELECTED = f"{STATE}/scratch/selected"
_BEFORE_SECTIONS = "0.1.0"
_SPARE_CANDIDATES = 1000

type _Masks = list[bytes | None]
"""For each shard, a byte for each filing that says whether it may be taken, or None for all."""
type _Candidate = tuple[bytes, int, int, int]
"""A filing's hash, its tokens, and the numbers of its shard and of its place there."""


@dataclass(frozen=True)
class Derivation:
    """A derived dataset's statistics, its parent's, and the report of `--dedup`, if any."""

    stats: Record
    parent_stats: Record
    duplicates: Record | None
    warnings: list[str]


def recipe_for(parent: Dataset, output: StrPath, asked: Recipe) -> Recipe:
    """Return the recipe to follow. Refuse an output that is neither free nor made of `parent`."""
    store = Store(output)
    if store.path().startswith(parent.store.path()):
        raise SetupError(f"{store.name} is inside {parent.store.name}: name a folder outside it")
    manifest = existing_manifest(store)
    if manifest is None:
        return asked
    if not manifest.parent:
        raise SetupError(f"{store.name} already holds a dataset: name a new or empty folder")
    if not parent.continues(manifest.parent["manifest_sha256"]):
        raise SetupError(
            f"{store.name} was derived from another dataset, or a later state of"
            f" {parent.store.name}: name a new or empty folder"
        )
    recorded = msgspec.convert(manifest.parent["recipe"], Recipe)
    if asked not in (Recipe(), recorded):
        flags = recipe_flags(manifest.parent["recipe"]) or "no options"
        raise SetupError(
            f"{store.name} was derived with {flags}: give those or none,"
            " or name a new or empty folder"
        )
    return recorded


def derive(
    parent: Dataset,
    output: StrPath,
    recipe: Recipe,
    tokenizer: str | None,
    work_dir: StrPath | None,
    crew: Crew,
) -> Derivation:
    copy = partial(_copy, _tokenizer(parent, tokenizer) if recipe.cuts else "", crew)
    store = Store(output)
    origin = {"manifest_sha256": parent.manifest_sha256, "recipe": msgspec.to_builtins(recipe)}
    manifest = replace(parent.manifest, shards=(), parent=origin)
    crew.check_shared(parent.store, MANIFEST, "move it to a shared disk or to S3")
    with locked(store), ExitStack() as stack:
        recipe_for(parent, output, recipe)
        start(store, manifest)
        crew.check_shared(store, MANIFEST, "name an output on a shared disk or on S3")
        source, rest, found = parent, recipe, None
        masks: _Masks = [None] * len(parent.manifest.shards)
        # Duplicates and tokens are those of what was selected, not of the parent.
        if (recipe.dedup and recipe.selects) or (recipe.sample_tokens and recipe.cuts):
            selected = Store(f"{store.name.rstrip('/')}/{_SELECTED}")
            stack.callback(lambda: selected.remove(*selected.files("")))
            start(selected, manifest)
            copy(parent, selected, recipe, masks)
            finish(selected, manifest, {})
            source, rest = open_dataset(selected.name), Recipe()
            masks = [None] * len(source.manifest.shards)
        if recipe.dedup:
            found = stack.enter_context(find_duplicates(source, recipe.dedup, work_dir, crew))
            edges = accumulate((shard.filings for shard in source.manifest.shards), initial=0)
            masks = [(~found.flags[first:last]).tobytes() for first, last in pairwise(edges)]
        if recipe.sample_tokens:
            masks = _sample(source, rest, masks, recipe.sample_tokens, recipe.seed, crew)
        copy(source, store, rest, masks)
        before = parent.stats()
        stock = Stock(store, source.store)
        stock.save()
        inputs = _inputs(before, sum(shard.filings for shard in stock.shards()), found)
        stats = finish(store, manifest, inputs, before["quarantined_ids"])
        if found and source is parent:
            found.keep_in(parent, removed=False)
        report = found.keep_in(open_dataset(output), removed=True) if found else None
    return Derivation(stats, before, report, list(_warnings(stats, before, recipe)))


def _tokenizer(parent: Dataset, given: str | None) -> str:
    """Text that is cut is counted again, and must be counted as the parent's was."""
    settings = parent.manifest.settings
    name = given or settings.tokenizer
    with suppress(SetupError):
        loaded = load_tokenizer(name)
        if (loaded.sha256 or loaded.name) == (settings.tokenizer_sha256 or settings.tokenizer):
            return os.path.abspath(name) if loaded.sha256 and os.path.exists(name) else name
    raise SetupError(
        f"{parent.store.name} was counted with the tokenizer {settings.tokenizer}: give that very"
        " one with --tokenizer"
    )


def _copy(
    tokenizer: str, crew: Crew, source: Dataset, store: Store, recipe: Recipe, masks: _Masks
) -> None:
    """Make the shards of `store` those that `recipe` makes of `source`, and no others."""
    made: dict[str, list[str]] = {}
    with suppress(msgspec.DecodeError):
        made = msgspec.json.decode(store.read(_MADE) or b"", type=dict[str, list[str]])
    work = {}
    for shard, mask in zip(source.manifest.shards, masks, strict=True):
        inputs = msgspec.json.encode([VERSION, shard.sha256, recipe, mask])
        work[hashlib.sha256(inputs).hexdigest()] = shard, mask
    present = list_shards(store).keys()
    made = {key: made[key] for key in work if key in made and present >= set(made[key])}
    left = [(key, *work[key]) for key in work if key not in made]
    size = text_size(source) * len(left) / max(len(work), 1)
    task = partial(_copy_one, source, store, recipe, tokenizer)
    try:
        for (key, _, _), paths in crew.run(task, left, "shards", size):
            made[key] = paths
    finally:
        store.write(_MADE, msgspec.json.encode(made))
    store.remove(*list_shards(store).keys() - set(chain(*made.values())))


def _copy_one(
    source: Dataset,
    store: Store,
    recipe: Recipe,
    tokenizer: str,
    work: tuple[str, Shard, bytes | None],
) -> list[str]:
    return copy_shard(source, store, recipe, tokenizer, *work[1:])


def _sample(
    source: Dataset, recipe: Recipe, masks: _Masks, tokens: int, seed: int, crew: Crew
) -> _Masks:
    """Take whole filings in the order of their hashes, passing over any that no longer fit."""
    shards = source.manifest.shards
    candidates: list[_Candidate] = []
    pruned = 0
    task = partial(_candidates, source, recipe, tokens, seed)
    for _, found in crew.run(task, list(enumerate(masks)), "shards", text_size(source) / 100):
        candidates += found
        if len(candidates) > 2 * pruned:
            pruned = len(candidates := _leading(candidates, tokens))
    chosen = [bytearray(shard.filings) for shard in shards]
    for _, size, shard, filing in _leading(candidates, tokens):
        if size <= tokens:
            tokens -= size
            chosen[shard][filing] = True
    return [bytes(mask) for mask in chosen]


def _candidates(
    source: Dataset, recipe: Recipe, tokens: int, seed: int, work: tuple[int, bytes | None]
) -> list[_Candidate]:
    shard, mask = work
    filings = filings_of(source, source.manifest.shards[shard], recipe, mask)
    found = [
        (hashlib.sha256(f"{seed} {one.id}".encode()).digest()[:8], one.tokens, shard, number)
        for number, one in enumerate(filings)
        if one.taken and one.tokens <= tokens
    ]
    return _leading(found, tokens)


def _leading(candidates: list[_Candidate], tokens: int) -> list[_Candidate]:
    """Return the first by hash that hold so many tokens, and some more to fill the last gap."""
    candidates.sort()
    fitting = bisect_right(list(accumulate(size for _, size, _, _ in candidates)), tokens)
    return candidates[: fitting + _SPARE_CANDIDATES]


def _inputs(parent: Record, filings: int, found: Duplicates | None) -> dict[str, int]:
    """Return the parent's count of each outcome, with the filings that were left out here."""
    duplicates = found.summary["exact"] + found.summary["near"] if found else 0
    inputs = dict(parent["inputs"])
    inputs["duplicate"] += duplicates
    inputs["filtered"] += parent["filings"] - filings - duplicates
    return inputs


def _warnings(stats: Record, parent: Record, recipe: Recipe) -> Iterator[str]:
    if recipe.items and _BEFORE_SECTIONS in parent["converter_versions"]:
        yield (
            f"rows that filingmill {_BEFORE_SECTIONS} wrote are cut by their headings, and its"
            " fixed-width filings have none: `filingmill build --redo` converts them again"
        )
    if not stats["filings"]:
        yield "no filing matches, so the new dataset is empty"
    if (recipe.since or recipe.until) and (undated := stats["by_year"].get("undated")):
        yield f"undated filings were kept ({undated['filings']:,}): --dated-only leaves them out"
