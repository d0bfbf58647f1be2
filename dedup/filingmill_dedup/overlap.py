"""The share of a dataset's tokens that also occur, in runs of 13 words, in a reference corpus.

Our side is indexed, and the reference streams past it. Nothing of the reference is kept but which
of our n-grams it has.
"""

import hashlib
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np

from filingmill_builder.base.errors import FilingmillError, SetupError
from filingmill_builder.base.files import StrPath
from filingmill_builder.dataset.folder import Dataset
from filingmill_builder.workers import Failure
from filingmill_dedup import arrays, sample
from filingmill_dedup.jobs import Crew, resumable
from filingmill_dedup.reference import Reference, find_reference
from filingmill_dedup.reports import Record, overlap_path, stamped, write_report
from filingmill_dedup.sample import PASSAGE_TOKENS, Evidence, Plan, draw
from filingmill_dedup.scan import (
    checkpoint_path,
    index_stem,
    load_scan,
    longest_of,
    scan_part,
)
from filingmill_dedup.words import GRAM_WORDS, Index, Positions, batches, distinct, ngrams, words_of

_PARTS_TRIED = 3
_PAGES_TRIED = 100
_PROBLEMS_KEPT = 100
# A scan takes hours, so one report answers for other ideas of "many filings" too.
_SHARED_BY = (2, 10, 100, 1000)


@dataclass(frozen=True)
class Request:
    """The options of `filingmill overlap`."""

    reference: Sequence[str]
    config: str | None
    text_field: str
    sample_tokens: int
    seed: int
    limit: int | None
    boilerplate: int
    workers: int | None
    work_dir: StrPath | None
    progress: bool

    def __post_init__(self) -> None:
        for name, least in (
            ("sample_tokens", 10 * PASSAGE_TOKENS),
            ("limit", 1),
            ("boilerplate", 2),
        ):
            if (value := getattr(self, name)) is not None and value < least:
                raise SetupError(f"{name.replace('_', '-')} must be {least:,} or more, not {value}")


@dataclass
class _Found:
    """The sum of the scans of all parts."""

    matched: Index
    pages: int = 0
    characters: int = 0
    finished: int = 0
    problems: list[str] = field(default_factory=list)
    candidates: list[Record] = field(default_factory=list)


def measure_overlap(dataset: Dataset, request: Request) -> Record:
    """The report, which is also kept in the dataset."""
    tokens = sum(shard.tokens for shard in dataset.manifest.shards)
    if not tokens:
        raise SetupError(f"{dataset.store.name} has no text to compare")
    reference = find_reference(request.reference, request.config, request.text_field)
    _refuse_unreadable(reference)
    share = min(request.sample_tokens / tokens, 1.0)
    with (
        resumable(dataset, request.work_dir, share, request.seed) as folder,
        Crew(request.workers, request.progress) as crew,
    ):
        plan = Plan(dataset, share, request.seed, folder)
        _build_index(plan, crew)
        found = _gather(folder, reference, _scan(folder, reference, request.limit, crew))
        unfinished = len(reference.parts) - found.finished
        partial_scan = bool(unfinished or found.problems or reference.gaps)
        measured = _measure(plan, found, request.boilerplate, crew)
        head = {"overlap": measured["overlap"], "lower_bound": partial_scan, "tokens": tokens}
        report = stamped(dataset, "overlap", head | _describe(reference, found) | measured)
        _keep(dataset, report)
        if not partial_scan:
            _release(folder, reference)
    return report


def _refuse_unreadable(reference: Reference) -> None:
    """Before any index is built for it."""
    causes = []
    for part in reference.parts[:_PARTS_TRIED]:
        cause = ""
        try:
            for page in islice(part.pages(0), _PAGES_TRIED):
                if not page.fault:
                    return
                cause = cause or page.fault
        except FilingmillError as error:
            cause = str(error)
        causes.append(f"{part.name}: {cause or 'has no pages'}")
    raise SetupError("; ".join(dict.fromkeys(causes)) or f"{reference.name} has no files")


def _build_index(plan: Plan, crew: Crew) -> None:
    stem = index_stem(plan.folder)
    if not all(path.exists() for path in Index.files(stem)):
        crew.over_shards(partial(draw, plan), plan.dataset)
        grams = [ngrams(passages.words.hashes, GRAM_WORDS) for passages in plan.passages()]
        Index.of(np.concatenate(grams)).save(stem)


def _scan(folder: Path, reference: Reference, limit: int | None, crew: Crew) -> list[str]:
    """Gives the problems that no checkpoint records, such as a worker's death."""
    if limit is not None:
        for part in reference.parts:
            limit -= scan_part(folder, part, limit)
        return []
    size = sum(part.size for part in reference.parts)
    outcomes = crew.attempt(partial(scan_part, folder), reference.parts, "files", size)
    return [f"{part.name}: {end.cause}" for part, end in outcomes if isinstance(end, Failure)]


def _gather(folder: Path, reference: Reference, problems: list[str]) -> _Found:
    keys = Index.load(index_stem(folder)).keys
    met = np.zeros(len(keys), bool)
    found = _Found(Index.of(keys[:0]), problems=problems)
    for part in reference.parts:
        scan, numbers = load_scan(folder, part)
        met[numbers] = True
        found.pages += scan.pages
        found.characters += scan.characters
        found.finished += scan.finished
        found.problems += [f"{part.name}: {problem}" for problem in scan.problems()]
        found.candidates = longest_of(found.candidates + scan.longest)
    found.matched = Index.of(keys[met])
    return found


def _describe(reference: Reference, found: _Found) -> Record:
    scanned = {
        "name": reference.name,
        "hub_revisions": reference.revisions,
        "pages": found.pages,
        "characters": found.characters,
        "parts": len(reference.parts),
        "parts_finished": found.finished,
        "absent": reference.gaps,
        "problems": found.problems[:_PROBLEMS_KEPT],
    }
    return {"gram_words": GRAM_WORDS, "reference": scanned}


def _measure(plan: Plan, found: _Found, many: int, crew: Crew) -> Record:
    matched, evidence = found.matched, Evidence(found.candidates)
    counts_folder = plan.folder / f"matched-{hashlib.sha256(matched.keys.data).hexdigest()[:12]}"
    sharing = _count_filings(plan.dataset, matched, counts_folder, crew)
    shared = dict.fromkeys(sorted({many, *_SHARED_BY}), 0.0)
    checked, covered, filings = [], [], []
    for passages in plan.passages():
        starts, keys = matched.search(passages.words)
        checked.append(passages.tokens)
        covered.append(sample.covered_tokens(passages, starts))
        filings += sample.by_filing(passages, covered[-1])
        for least in shared:
            shared[least] += sample.covered_tokens(passages, starts[sharing[keys] >= least]).sum()
        evidence.seek(passages, starts, matched.keys[keys])
    tokens, hits = np.concatenate(checked), np.concatenate(covered)
    whole = sample.with_share({"tokens": float(tokens.sum()), "covered": float(hits.sum())})
    touched = [sample.with_share(filing) for filing in filings if filing["covered"]]
    shares = {str(n): min(float(part / (hits.sum() or 1)), 1.0) for n, part in shared.items()}
    return {
        "overlap": whole["overlap"],
        "interval": sample.interval(hits, tokens, plan.share),
        "sample": {
            "exact": plan.share >= 1,
            "tokens": whole["tokens"],
            "filings": len(filings),
            "seed": plan.seed,
        },
        "boilerplate": {"filings": many, "share_of_overlap": shares[str(many)], "ladder": shares},
        "by_form_type": sample.by_group(filings, lambda row: row["form_type"] or "unknown"),
        "longest_matches": evidence.longest(),
        "by_document": sorted(touched, key=lambda filing: (-filing["overlap"], filing["id"])),
    }


def _count_filings(dataset: Dataset, matched: Index, folder: Path, crew: Crew) -> Positions:
    """Count the filings that have each key. A sample cannot tell, so the whole dataset is read."""
    filings = np.zeros(len(matched.keys), np.intp)
    if len(filings):
        matched.save(folder / "matched")
        crew.over_shards(partial(_count_in_shard, dataset, folder), dataset)
        for shard in range(len(dataset.manifest.shards)):
            counted = arrays.load(_counts_path(folder, shard))[1]
            filings[counted["keys"]] += counted["filings"]
    return filings


def _count_in_shard(dataset: Dataset, folder: Path, shard: int) -> None:
    if _counts_path(folder, shard).exists():
        return
    matched = Index.load(folder / "matched")
    size = len(matched.keys)
    # Filings are numbered from 1. Remembering the last keeps one in several parts counted once.
    filings, last_filing, seen = np.zeros(size, np.intp), np.zeros(size, np.intp), 0
    rows = dataset.rows(["text", "part"], dataset.manifest.shards[shard].path)
    for batch in batches(rows, lambda row: len(row["text"])):
        filing_of_row = seen + np.cumsum([row["part"] == 1 for row in batch])
        seen = filing_of_row[-1]
        words = words_of(row["text"] for row in batch)
        starts, keys = matched.search(words)
        filing, keys = np.divmod(distinct(filing_of_row[words.owners(starts)] * size + keys), size)
        np.add.at(filings, keys[last_filing[keys] != filing], 1)
        np.maximum.at(last_filing, keys, filing)
    found = np.flatnonzero(filings)
    arrays.save(_counts_path(folder, shard), {}, keys=found, filings=filings[found])


def _counts_path(folder: Path, shard: int) -> Path:
    return folder / f"filings-{shard}.npz"


def _keep(dataset: Dataset, report: Record) -> None:
    """A trial must not take the place of a whole scan that is still good."""
    path = overlap_path(report["reference"]["name"])
    with suppress(msgspec.DecodeError, KeyError, TypeError):
        old = msgspec.json.decode(dataset.store.read(path) or b"")
        current = old["manifest_sha256"] == dataset.manifest_sha256
        if report["lower_bound"] and current and not old["lower_bound"]:
            return
    write_report(dataset, path, report)


def _release(folder: Path, reference: Reference) -> None:
    """Remove what a finished scan leaves, unless the scan of another reference needs it."""
    paths = [checkpoint_path(folder, part) for part in reference.parts]
    for path in paths:
        path.unlink(missing_ok=True)
    if not any(paths[0].parent.glob("*.npz")):
        shutil.rmtree(folder, ignore_errors=True)
