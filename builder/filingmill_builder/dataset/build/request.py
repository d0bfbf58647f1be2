"""What a user asks of a build, whether the dataset that is there allows it, and what they learn."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import asdict, replace

from filingmill_builder.base.decoding import decode
from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.limits import MB
from filingmill_builder.base.tokens import load_tokenizer
from filingmill_builder.dataset.build.rows import Recipe
from filingmill_builder.dataset.filters import is_among
from filingmill_builder.dataset.manifest import DELETED, FORMAT_VERSION, Manifest, Settings
from filingmill_builder.model.reading import Options
from filingmill_builder.workers import Limits

ALL = "all"
ID = r"\d{10}-\d\d-\d{6}|[0-9a-f]{64}|\d{14}"
"""An accession number, a content hash or a receipt number."""

_OCR_SECONDS = 6 * 3600.0
_DASHLESS = r"(?<![0-9a-f])(\d{10})(\d\d)(\d{6})(?![0-9a-f])"
_DASHES = dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-")


@dataclass(frozen=True, slots=True)
class Orders:
    """What to take out, let back in, mask and accept. A document is named `ID/DOCUMENT`."""

    withdraw: frozenset[str] = frozenset()
    ciks: frozenset[str] = frozenset()
    reason: str | None = None
    keep_duplicates: bool = False
    restore: frozenset[str] = frozenset()
    mask: frozenset[str] = frozenset()
    accept: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        if both := sorted(self.mask & self.accept):
            raise SetupError(f"{', '.join(both)}: mask or accept, but not both")
        if both := sorted(self.withdraw & self.restore):
            raise SetupError(f"{', '.join(both)}: withdraw or restore, but not both")
        if self.reason == DELETED:
            raise SetupError(f"the reason {DELETED!r} is kept for the feed's deletions: reword it")

    @property
    def count(self) -> int:
        """How many orders need no inputs."""
        return len(self.withdraw) + len(self.ciks) + len(self.mask) + len(self.accept)


@dataclass(frozen=True, slots=True)
class Request:
    """`retry` converts again what failed or was quarantined, and `redo` an older version's work."""

    inputs: tuple[str, ...]
    output: str
    recipe: Recipe
    workers: int | None = None
    scheduler: str | None = None
    limits: Limits = field(default_factory=Limits)
    retry: bool = False
    redo: bool = False
    orders: Orders = field(default_factory=Orders)
    progress: bool = False


@dataclass(frozen=True, slots=True)
class Problem:
    """An input that `failed`, was `quarantined`, gave `no text` or is `incomplete`."""

    input: str
    outcome: str
    cause: str


@dataclass(frozen=True, slots=True)
class Summary:
    """`stats` is the whole dataset's `stats.json`. The rest is about this build."""

    stats: dict[str, Any]
    added: int
    processed: int
    """Inputs that were read now."""
    reused: int
    """Inputs that an earlier build read."""
    outcomes: Mapping[str, int]
    """What became of both."""
    problems: tuple[Problem, ...]
    """The first few of each kind."""
    skipped: Mapping[str, int]
    """Files that are no filings, by kind."""
    cut_off: int
    """Incomplete inputs whose file ends too early."""
    undated: int
    """Filings that the dataset keeps although its date filter cannot place them."""
    formless: int
    """Inputs that the filters left out, and that state no form type."""
    withdrawn: tuple[str, ...]
    """The filings and documents that were taken out now, but for duplicates."""
    duplicates: Mapping[str, str]
    """Each exact duplicate of something withdrawn, with what it repeats."""
    unknown: tuple[str, ...]
    """Ids and CIKs to withdraw that the dataset has never had."""
    refused: tuple[str, ...]
    """Each order that was not carried out, with the cause."""
    lost: int
    """Filings that belong in the dataset, and wait for their inputs to be named again."""
    seconds: float

    def succeeded(self, strict: bool = False) -> bool:
        """Every order was carried out, and every input gave a whole row or needed none.

        Unless `strict`, a filing may have a part that could not be read.
        """
        bad = ["failed", "quarantined", "no text", *(["incomplete"] if strict else [])]
        return not (self.cut_off or self.refused or any(map(self.outcomes.get, bad)))


def recipe_for(options: Options, tokenizer: str, filters: Settings) -> Recipe:
    loaded = load_tokenizer(tokenizer)
    settings = replace(
        filters,
        dialect=options.dialect,
        tokenizer=loaded.name.encode("utf-8", "replace").decode(),
        tokenizer_sha256=loaded.sha256,
        # A local server may call its model by a path.
        ocr=options.ocr
        and re.sub(r"(?<=:)(?:[A-Za-z]:|~|\.+)?[\\/](?:.*[\\/])?(?=.)", "", options.ocr),
        ocr_all=options.ocr_all,
    )
    is_file = loaded.sha256 and os.path.exists(tokenizer)
    return Recipe(options, settings, os.path.abspath(tokenizer) if is_file else tokenizer)


def limits_for(options: Options, seconds: float | None, megabytes: int | None) -> Limits:
    for name, limit in (("time", seconds), ("memory", megabytes)):
        if limit is not None and not limit > 0:
            raise SetupError(f"the {name} limit must be more than 0, not {limit}")
    usual = _OCR_SECONDS if options.ocr else Limits().seconds
    return Limits(seconds or usual, megabytes and megabytes * MB)


def ids_of(ids: str | Iterable[str]) -> frozenset[str]:
    """Ids as they are typed, pasted or listed: with or without dashes, among commas, in URLs.

    Text with no id in it is passed on as it is, so that the user hears of it.

    >>> sorted(ids_of(["000990000124000007, 0009900001-24-000008/ex99.htm", "typo"]))
    ['0009900001-24-000007', '0009900001-24-000008/ex99.htm', 'typo']
    """
    found = set()
    for given in [ids] if isinstance(ids, str) else ids:
        for line in str(given).translate(_DASHES).splitlines():
            found.update(_ids_in(line) or line.replace(",", " ").split())
    return frozenset(found)


def ids_in_file(data: bytes, name: str) -> frozenset[str]:
    """The ids in a list or a CSV file. Titles, other columns and `#` comments are passed over."""
    text = decode(data).translate(_DASHES).replace("\0", "")  # UTF-16 may come with no mark
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise SetupError(f"{name} is not a text file: save the ids as CSV, or one a line")
    found: set[str] = set()
    for line in text.splitlines():
        entry = re.sub(r"(?:^|\s)#.*", "", line).strip(" \t\ufeff\x1a\xa0,;|[]\"'")
        if ids := _ids_in(entry):
            found.update(ids)
        elif re.search(r"\d{5}|\d[Ee]\+\d", entry) or (found and re.search(r"\w", entry)):
            found.add("_".join(entry.split())[:80].replace(",", ";"))
    if not found and text.strip():
        raise SetupError(f"{name} holds no accession number, receipt number or content hash")
    return frozenset(found)


def manifest_for(request: Request, existing: Manifest | None) -> Manifest:
    """The manifest to build under. A dataset takes new inputs under its settings, or wider ones."""
    orders, name = request.orders, request.output
    if existing and existing.parent is not None:
        raise SetupError(f"{name} is derived from another dataset: change that, and derive again")
    if not request.inputs:
        has_work = existing and (orders.count or existing.format_version < FORMAT_VERSION)
        if existing and (has_work or not existing.finished) and not orders.restore:
            return existing
        raise SetupError("name the INPUTs; only withdrawing, masking and accepting need none")
    settings = request.recipe.settings
    if existing is None:
        return _restored(Manifest(settings), orders.restore, name)
    old = _widened(existing.settings, settings)
    if changes := _differences(old, settings):
        raise SetupError(
            f"{name} was built with other settings: {'; '.join(changes)}. Use the same, add to"
            " its forms or dates, or build into a new folder"
        )
    return _restored(replace(existing, settings=old), orders.restore, name)


def _ids_in(line: str) -> list[str]:
    line = re.sub(_DASHLESS, r"\1-\2-\3", line)
    found = re.finditer(rf"""(?i)(/?)(?<![0-9a-f])({ID})(?![0-9a-f])(/[^\s,;"'|]+)?""", line)
    # In a URL, what follows the id is a page about the filing.
    ids = [
        id_.lower() + ("" if slash else rest or "")
        for slash, id_, rest in map(re.Match.groups, found)
    ]
    # Beside an accession number, fourteen digits are a time.
    return [id_ for id_ in ids if not id_.isdigit()] or ids


def _restored(manifest: Manifest, names: frozenset[str], dataset: str) -> Manifest:
    """The manifest less the withdrawals with these names, and those that they brought about."""
    withdrawals = list(manifest.withdrawals)
    for given in sorted(names):
        name = given.zfill(10) if given.isdigit() else given
        undone = [each for each in manifest.withdrawals if name in (each.name, each.cik)]
        if not undone:
            raise SetupError(f"{dataset} has not withdrawn {given}")
        if any(each.reason == DELETED for each in undone):
            raise SetupError(f"{given} was {DELETED}, and cannot be restored")
        if cik := next((each.cik for each in undone if each.cik and each.cik != name), None):
            raise SetupError(f"{given} was withdrawn with all of CIK {cik}: restore the CIK")
        gone, repeated = {each.name for each in undone}, {each.duplicate_of for each in undone}
        withdrawals = [
            replace(each, digest=None) if each.name in repeated else each
            for each in withdrawals
            if each.name not in gone and each.duplicate_of not in gone
        ]
    return replace(manifest, withdrawals=tuple(withdrawals))


def _widened(old: Settings, new: Settings) -> Settings:
    """`old` with each filter that `new` widens. To leave one out is no way to widen it."""
    if old.forms and new.forms and all(is_among(form, new.forms) for form in old.forms):
        old = replace(old, forms=new.forms)
    if old.since and new.since and new.since < old.since:
        old = replace(old, since=new.since)
    if old.until and new.until and new.until > old.until:
        old = replace(old, until=new.until)
    return old


def _differences(old: Settings, new: Settings) -> list[str]:
    if old.tokenizer_sha256 and old.tokenizer_sha256 == new.tokenizer_sha256:
        new = replace(new, tokenizer=old.tokenizer)  # the same file under another name
    elif old.tokenizer != new.tokenizer:
        new = replace(new, tokenizer_sha256=old.tokenizer_sha256)  # said once is enough
    pairs = [(name, was, getattr(new, name)) for name, was in asdict(old).items()]
    return [f"{name} {_shown(was)}, not {_shown(now)}" for name, was, now in pairs if was != now]


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return (",".join(value) if isinstance(value, tuple) else str(value or "")) or "none"
