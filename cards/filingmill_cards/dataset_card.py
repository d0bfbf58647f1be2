"""The card of a dataset of filings, from its manifest, statistics and reports."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from filingmill_builder.base.errors import SetupError
from filingmill_builder.dataset.filters import FAMILIES, OTHER
from filingmill_builder.dataset.manifest import (
    MANIFEST,
    SHARD_PATH,
    STATS,
    Manifest,
    Shard,
    Withdrawal,
    parse_manifest,
)
from filingmill_builder.dataset.schema import COLUMNS
from filingmill_cards import contents, findings
from filingmill_cards.draft import (
    PERSONAL_DATA,
    Draft,
    Folder,
    Record,
    address,
    config,
    licence,
    read_json,
    size_category,
)
from filingmill_cards.markup import (
    bullets,
    counted,
    fenced,
    percent,
    short,
    size,
    table,
    text,
)
from filingmill_cards.notes import Notes
from filingmill_cards.releases import Release, citation, releases_section
from filingmill_dedup.reports import recipe_flags

_ORIGINS = {"edgar": "SEC EDGAR", "dart": "Korea's DART"}
_LANGUAGES = {"edgar": "en", "dart": "ko"}
_IDS_SHOWN = 20
_REASONS_SHOWN = 20
_SAMPLE_BYTES, _SAMPLE_PART = 20_000_000, 5
_OUTCOMES = {
    "written": "in this dataset",
    "duplicate": "repeat a filing that is in it",
    "filtered": "left out by a filter",
    "withdrawn": "kept out on request",
    "quarantined": "failed the audit twice, and are left out",
    "failed": "could not be read",
}
_INLINE = (
    "`**bold**`, `*italic*`, `<u>underline</u>` and `<s>struck</s>` keep the page's styles. `<br>`"
    " is a line break in a cell, and each `&emsp;` is one level of indent."
)
_AS_FILED = "Values stay as filed, and fixed-width text keeps its columns in a code fence."

_DIALECTS = {
    "mmd": [
        "## The dialect",
        "The text is MultiMarkdown, whose tables have merged cells and several header rows.",
        fenced(
            "text",
            "|(In millions)|Three Months Ended||",
            "|^^|2025|2024|",
            "|-|-|-|",
            "|Revenue^(1)^|$46,743|$30,040|",
            "|&emsp;Other, net|(1,204)|—|",
        ),
        *bullets(
            "`||` continues the cell to its left, and `^^` the cell above. An empty cell is one"
            " space. A table with no header starts with its divider.",
            f"{_INLINE} `^raised^` and `~lowered~` are superscript and subscript.",
            _AS_FILED,
        ),
    ],
    "gfm": [
        "## The dialect",
        "The text is GitHub Flavored Markdown. A table has one header row, and a merged cell's text"
        " is repeated in each cell that it covers.",
        *bullets(_INLINE, _AS_FILED),
    ],
}

_AUDIT = (
    "Every word and number of a source must be in its text, and each table number must keep its"
    " sign, row and column. Hidden text, page numbers, running titles, repeated headers,"
    " machine-made companion files and graphics are left out on purpose. A document that fails is"
    " converted again with no layout guesses. If that fails too, its filing is quarantined."
)

_LIMITS = (
    "Pictures, and so charts and signatures drawn as pictures, are left out.",
    "Headings, indents and styles are inferred from the page, and the audit does not check them.",
    "A filing is its filer's statement on the day of filing. It may be wrong, and an amendment does"
    " not replace the original here.",
    "Filings repeat much legal wording, and come only from those who must file.",
)


def draft_dataset(folder: Folder, notes: Notes, releases: list[Release]) -> Draft:
    stored = folder.read(MANIFEST) or b""
    manifest = finished_manifest(stored, folder.name)
    snapshot = hashlib.sha256(stored).hexdigest()
    stats = read_json(folder, STATS)
    front = _front(manifest, stats)
    draft = Draft.titled(front)
    taken_down = {*manifest.masked, *(each.id for each in manifest.withdrawals if each.id)}
    reports = findings.Reports(folder, snapshot, taken_down)
    draft.files |= reports.cleaned
    findings.remove_quotes(notes, taken_down)
    draft.sections |= {
        "summary": _summary(manifest, stats, snapshot, findings.headlines(reports)),
        "origin": _origin(manifest.parent),
        "use": _use(manifest, stats, address(notes.repository)),
        **contents.contents(draft, stats),
        "archive": contents.whole_archive(stats, notes.choices.get("archive_size")),
        "schema": _schema(),
        "dialect": _DIALECTS[manifest.settings.dialect],
        "audit": _audit(stats),
        "overlap": findings.overlap(reports),
        "duplicates": findings.duplicates(reports),
        "boilerplate": findings.boilerplate(reports),
        "limits": _limits(manifest, stats),
        "releases": releases_section(releases),
        "personal": _personal_data(manifest, stats),
        "citation": citation(front | notes.front, notes.repository, releases),
        "licence": licence(notes.front),
    }
    return draft


def finished_manifest(stored: bytes, name: str) -> Manifest:
    manifest = parse_manifest(stored, name)
    if not manifest.finished:
        raise SetupError(f"{name}: its build has not finished: wait for it, or run it again")
    for shard in manifest.shards:
        if not re.fullmatch(SHARD_PATH, shard.path):
            raise SetupError(f"{name} lists {shard.path}, which is no file that filingmill writes")
    return manifest


def _front(manifest: Manifest, stats: Record) -> Record:
    sources = list(stats["by_source"])
    languages = [_LANGUAGES[source] for source in sources if source in _LANGUAGES]
    known = [source for source in _ORIGINS if source in sources]
    return {
        "pretty_name": f"{' and '.join(map(str.upper, known)) or 'Corporate'} filings",
        **({"language": sorted(languages)} if languages else {}),
        "task_categories": ["text-generation"],
        "tags": ["finance", "filings", *known, "filingmill"],
        "size_categories": [size_category(stats["rows"])],
        "configs": _configs(manifest.shards),
    }


def _configs(shards: Sequence[Shard]) -> list[Record]:
    """Everything, each family of forms, a sample and, if there are several, sources and years."""
    years = sorted({tuple(shard.path.split("/")[1:3]) for shard in shards})
    sources = sorted({(source,) for source, _ in years})
    parts = [part for kind in (sources, years) if len(kind) > 1 for part in kind]
    return [
        config("default", "train", _shards_of()),
        *(config(name, "train", _shards_of(start=f"{name}-")) for name in _families(shards)),
        *([config("sample", "train", _sample(shards))] if shards else []),
        *(config("-".join(part), "train", _shards_of(*part)) for part in parts),
    ]


def _shards_of(source: str = "*", year: str = "*", start: str = "") -> str:
    return f"data/{source}/{year}/{start}*.parquet"


def _families(shards: Sequence[Shard]) -> list[str]:
    """A shard of format 1 holds every family, so with one of those no config would be whole."""
    present = {shard.family for shard in shards}
    return [] if None in present else [name for name in (*FAMILIES, OTHER) if name in present]


def _sample(shards: Sequence[Shard]) -> list[str]:
    """Choose small shards, at most one a family. No copy of any text is then left to take down."""
    room = min(_SAMPLE_BYTES, sum(shard.bytes for shard in shards) // _SAMPLE_PART)
    share = room / len({shard.family for shard in shards})
    best: dict[str | None, Shard] = {}
    for shard in sorted(shards, key=lambda shard: shard.bytes):
        if shard.family not in best or shard.bytes <= share:
            best[shard.family] = shard
    chosen: list[str] = []
    for shard in sorted(best.values(), key=lambda shard: shard.bytes):
        if shard.bytes <= room or not chosen:
            chosen.append(shard.path)
            room -= shard.bytes
    return sorted(chosen)


def _summary(manifest: Manifest, stats: Record, snapshot: str, found: dict[str, str]) -> list[str]:
    named = [name for key, name in _ORIGINS.items() if key in stats["by_source"]]
    if named and "other" in stats["by_source"]:
        named.append("elsewhere")
    origins = " and ".join(filter(None, [", ".join(named[:-1]), *named[-1:]]))
    audit = stats["audit"]
    versions = ", ".join(map(text, stats["converter_versions"]))
    facts = {
        "Filings": f"{stats['filings']:,}",
        "Tokens": f"{stats['tokens']:,} ({text(stats['tokenizer'])}, counted exactly)",
        "Filed": stats["first_date"] and text(f"{stats['first_date']} to {stats['last_date']}"),
        "Text": f"{size(stats['text_bytes'])}, from {size(stats['source_bytes'])} of source files",
        "Download": f"{size(stats['shard_bytes'])} in {counted(len(manifest.shards), 'shard')}",
        "Audit": audit["words"]
        and f"{percent(audit['words_kept'], audit['words'])} of words and numbers kept,"
        f" {counted(stats['inputs']['quarantined'], 'filing')} quarantined",
        **found,
        "Converter": versions and f"filingmill {versions}",
        "Snapshot": f"`{snapshot[:12]}`, which begins the SHA-256 of `{MANIFEST}`",
    }
    return [
        f"{counted(stats['filings'], 'filing')}{origins and ' from ' + origins}, as"
        f" {short(stats['tokens'])} tokens of Markdown that keeps their layout. Each was compared"
        " with its source after conversion.",
        table(["Dataset", ""], [fact for fact in facts.items() if fact[1]], labels=2),
    ]


def _use(manifest: Manifest, stats: Record, location: str) -> list[str]:
    example = fenced(
        "python",
        "from datasets import load_dataset",
        f'filings = load_dataset({location}, split="train", streaming=True)',
        "filing = next(iter(filings))",
        'main = filing["documents"][0]  # the report, without its exhibits',
        'print(filing["text"][main["start"] : main["end"]])',
    )
    rows = [
        (
            f"`{name}`",
            text(FAMILIES.get(name, "all other forms").replace(",", ", ")),
            f"{stats['by_family'][name]['filings']:,}",
        )
        for name in _families(manifest.shards)
    ]
    return [
        "## Use",
        example,
        f'A config downloads only a part, as in `load_dataset({location}, "sample")`. That one is a'
        " few small shards for a first look, and no random sample. Where there are several sources"
        " or years, each has a config, such as `edgar` or `edgar-2024`.",
        *([table(["Config", "Form types", "Filings"], rows, labels=2)] if rows else []),
    ]


def _personal_data(manifest: Manifest, stats: Record) -> list[str]:
    blocks = list(PERSONAL_DATA)
    if found := stats.get("personal_data"):
        blocks.append(
            "The text was scanned for social security, bank account and resident registration"
            f" numbers. They are masked in {counted(found['masked'], 'filing')}, and left as filed"
            f" in {found['accepted'] + found['flagged']:,}, where `has_personal_data` is true. The"
            " scan can miss some."
        )
    by_reason: dict[str, list[Withdrawal]] = defaultdict(list)
    for withdrawal in manifest.withdrawals:
        if withdrawal.id:
            by_reason[withdrawal.reason or "no reason given"].append(withdrawal)
    ranked = sorted(by_reason.items(), key=lambda item: -len(item[1]))
    if others := [each for _, taken in ranked[_REASONS_SHOWN:] for each in taken]:
        ranked[_REASONS_SHOWN:] = [("other reasons", others)]
    rows = [
        (
            text(reason),
            text(max(each.date or "" for each in taken)),
            f"{sum(not each.document for each in taken):,}",
            f"{sum(bool(each.document) for each in taken):,}",
        )
        for reason, taken in ranked
    ]
    headers = ["Reason for withdrawal", "Latest", "Filings", "Single documents"]
    return [*blocks, table(headers, rows, labels=2) if rows else "Nothing has been withdrawn."]


def _origin(parent: Record | None) -> list[str]:
    if not parent:
        return []
    recipe = parent["recipe"]
    cut = "main_only" in recipe or "items" in recipe
    return [
        "## Origin",
        f"This dataset was derived from snapshot {text(parent['manifest_sha256'][:12])} of another,"
        f" with the options: {text(recipe_flags(recipe) or 'none')}."
        + " Its texts were cut, while the audit and the source's size are of whole filings."
        * cut,
    ]


def _schema() -> list[str]:
    rows = [(f"`{name}`", _type_name(kind), text(meaning)) for name, kind, meaning in COLUMNS]
    return [
        "## Schema",
        "One row is one filing. A fact that the filing does not state is null.",
        table(["Column", "Type", "Meaning"], rows, labels=3),
    ]


def _type_name(kind: Any) -> str:
    if pa.types.is_list(kind):
        return f"list of {_type_name(kind.value_type)}"
    if pa.types.is_struct(kind):
        return ", ".join(f"`{field.name}`" for field in kind)
    return str(kind).partition("[")[0]


def _audit(stats: Record) -> list[str]:
    audit, inputs = stats["audit"], stats["inputs"]
    kept = [
        (name, f"{audit[key]:,}", f"{audit[f'{key}_kept']:,}", percent(audit[f"{key}_kept"], total))
        for name, key in (("Words and numbers", "words"), ("Table cells and form values", "cells"))
        if (total := audit[key])
    ]
    outcomes = [(name, meaning, f"{inputs[name]:,}") for name, meaning in _OUTCOMES.items()]
    return [
        "## Audit",
        _AUDIT,
        table(["Checked", "In the sources", "In the text", "Kept"], kept),
        f"Converted again with no layout guesses: {counted(stats['written_plainly'], 'filing')}."
        f" Left out on purpose: {counted(audit['omissions'], 'item')}. The build found"
        f" {counted(inputs['found'], 'filing')} in all:",
        table(["Outcome", "Meaning", "Filings"], outcomes, labels=2),
        *_quarantined(stats["quarantined_ids"], inputs["quarantined"]),
    ]


def _quarantined(ids: list[str], count: int) -> list[str]:
    shown = ids[:_IDS_SHOWN]
    more = f", and {count - len(shown):,} more" if count > len(shown) else ""
    return [f"Quarantined: {', '.join(map(text, shown))}{more}."] if shown else []


def _limits(manifest: Manifest, stats: Record) -> list[str]:
    settings = manifest.settings
    filters = {
        "of the forms": ", ".join(map(text, settings.forms)),
        "from": text(settings.since or ""),
        "up to": text(settings.until or ""),
    }
    chosen = " ".join(f"{words} {value}" for words, value in filters.items() if value)
    incomplete = (
        f"`complete` is false for {counted(stats['incomplete'], 'filing')}: a placeholder stands"
        " where an attachment or a page was not read."
    )
    with_ocr = (
        f"`has_ocr` is true for {counted(stats['with_ocr'], 'filing')}. The audit cannot check"
        " text that was read by OCR."
    )
    return [
        "## Limits",
        *bullets(
            chosen and f"The build kept only filings {chosen}.",
            incomplete if stats["incomplete"] else "",
            with_ocr if stats["with_ocr"] else "",
            *_LIMITS,
        ),
    ]
