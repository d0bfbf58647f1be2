"""What a user asks of a build, and whether the dataset that is there allows it."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace

from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.limits import MB
from filingmill_builder.base.tokens import load_tokenizer
from filingmill_builder.dataset.build.rows import Recipe
from filingmill_builder.dataset.manifest import Manifest, Settings
from filingmill_builder.model.reading import Options
from filingmill_builder.workers import Limits

_OCR_SECONDS = 6 * 3600.0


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
    withdraw: frozenset[str] = frozenset()
    restore: frozenset[str] = frozenset()
    progress: bool = False


def recipe_for(options: Options, tokenizer: str, filters: Settings) -> Recipe:
    loaded = load_tokenizer(tokenizer)
    settings = replace(
        filters,
        dialect=options.dialect,
        tokenizer=loaded.name,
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
    """Ids with commas or spaces between them. EDGAR's URLs drop the dashes, and they come back."""
    listed = " ".join([ids] if isinstance(ids, str) else ids).replace(",", " ").split()
    return frozenset(re.sub(r"^(\d{10})(\d\d)(\d{6})$", r"\1-\2-\3", id_) for id_ in listed)


def manifest_for(request: Request, existing: Manifest | None) -> Manifest:
    """The manifest to build under. A dataset takes new inputs only under its own settings."""
    if not request.inputs and (existing is None or not request.withdraw or request.restore):
        raise SetupError("name the INPUTs; only withdrawing from a dataset needs none")
    manifest = existing or Manifest(request.recipe.settings)
    if request.inputs and (changes := _differences(manifest.settings, request.recipe.settings)):
        raise SetupError(
            f"{request.output} was built with other settings: {'; '.join(changes)}."
            " Use the same, or build into a new folder"
        )
    if absent := sorted(request.restore - set(manifest.withdrawn)):
        raise SetupError(f"{request.output} has not withdrawn {', '.join(absent)}")
    withdrawn = (set(manifest.withdrawn) - request.restore) | request.withdraw
    return replace(manifest, withdrawn=tuple(sorted(withdrawn)))


def _differences(old: Settings, new: Settings) -> list[str]:
    if old.tokenizer_sha256 and old.tokenizer_sha256 == new.tokenizer_sha256:
        new = replace(new, tokenizer=old.tokenizer)  # the same file under another name
    elif old.tokenizer != new.tokenizer:
        new = replace(new, tokenizer_sha256=old.tokenizer_sha256)  # said once is enough
    pairs = [(f.name, getattr(old, f.name), getattr(new, f.name)) for f in fields(Settings)]
    return [f"{name} {_shown(was)}, not {_shown(now)}" for name, was, now in pairs if was != now]


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return (",".join(value) if isinstance(value, tuple) else str(value or "")) or "none"
