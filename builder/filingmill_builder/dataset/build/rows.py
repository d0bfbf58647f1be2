"""A worker's task: one input to its verdict and its rows."""

from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, NamedTuple

from filingmill_builder.base.body import Body
from filingmill_builder.base.errors import InputError
from filingmill_builder.base.files import json_bytes
from filingmill_builder.base.tokens import load_tokenizer
from filingmill_builder.convert import NotAFilingError, convert_body
from filingmill_builder.convert.result import Filing
from filingmill_builder.dataset.build.entries import Outcome, RowKey, Verdict, rank_of
from filingmill_builder.dataset.build.facts import facts_of
from filingmill_builder.dataset.build.filters import excluded, has_filters
from filingmill_builder.dataset.build.likeness import likeness_of
from filingmill_builder.dataset.build.parts import parts_of
from filingmill_builder.dataset.manifest import Settings
from filingmill_builder.inputs import Input
from filingmill_builder.model.reading import Options
from filingmill_builder.readers.submission import header_metadata


@dataclass(frozen=True, slots=True)
class Recipe:
    """How inputs become rows. `tokenizer` is as the user named it, so it may be a path."""

    options: Options
    settings: Settings
    tokenizer: str
    part_bytes: int = 32_000_000


class Rows(NamedTuple):
    """A filing's rows, with their text as `parts_of` leaves it."""

    key: RowKey
    year: int | None
    parts: list[dict[str, Any]]


class Made(NamedTuple):
    """`quarantined` is the text that failed its audit, and the report on it."""

    verdict: Verdict
    rows: Rows | None = None
    quarantined: tuple[bytes, bytes] | None = None


def load_converter(recipe: Recipe) -> None:
    """Called for what it loads: this module, the converter and the tokenizer."""
    load_tokenizer(recipe.tokenizer).count("")


def make_rows(recipe: Recipe, scratch: str, found: Input) -> Made:
    with ExitStack() as stack:
        body = None
        try:
            body = stack.enter_context(found.open())
            return _made(recipe, scratch, found, body)
        except InputError as error:
            if isinstance(error, NotAFilingError) and not found.named:
                return Made(Verdict("skipped", error.kind))
            # Permissions and networks mend without a change to the file.
            return Made(Verdict("failed", str(error), passing=body is None))


def shown_name(found: Input) -> str:
    """The input's name, without the stray surrogates of a name that is not UTF-8."""
    return found.name.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def _made(recipe: Recipe, scratch: str, found: Input, body: Body) -> Made:
    header = header_metadata(body) if has_filters(recipe.settings) else None
    if header and excluded(recipe.settings, header, partial=True):
        return Made(Verdict("filtered"))
    name = shown_name(found)
    conversion = convert_body(body, name, recipe.options)
    if excluded(recipe.settings, conversion.metadata):
        return Made(Verdict("filtered"))
    facts = facts_of(conversion, body, name)
    id_, digest = facts["id"], facts["source_sha256"][:16]
    if missing := conversion.audit.missing:
        report = json_bytes({"input": name, "id": id_, "missing": missing}, indent=1)
        verdict = Verdict("quarantined", f"failed its audit: {missing[0]}", id=id_, digest=digest)
        return Made(verdict, quarantined=(conversion.markdown.encode(), report))
    if not conversion.markdown or conversion.markdown.isspace():
        raise InputError("has no text")
    rows = _rows(recipe, scratch, conversion, facts)
    cause, likeness = "; ".join(conversion.unread[:3]), likeness_of(conversion, found)
    return Made(
        Verdict(_outcome(conversion), cause, False, id_, rows.key.rank, digest, likeness), rows
    )


def _outcome(conversion: Filing) -> Outcome:
    if not conversion.has_text:
        return "no text"
    return "converted" if conversion.complete else "incomplete"


def _rows(recipe: Recipe, scratch: str, conversion: Filing, facts: dict[str, Any]) -> Rows:
    parts = parts_of(conversion, load_tokenizer(recipe.tokenizer), recipe.part_bytes, scratch)
    for number, part in enumerate(parts, 1):
        part.update(facts, part=number, parts=len(parts))
    size = sum([part["text_bytes"] for part in parts])
    day = conversion.metadata.filing_date
    return Rows(
        RowKey(facts["id"], rank_of(parts[0]), size, len(parts)), day.year if day else None, parts
    )
