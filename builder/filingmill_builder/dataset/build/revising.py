"""Changing stored rows with no need of their inputs: corrections, masks and withdrawn documents.

A row shows what has been done to it, so a revision that was cut short is made by the next build.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import cached_property
from itertools import groupby
from operator import itemgetter

from filingmill_builder.base.body import Body
from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.tokens import Tokenizer, load_tokenizer
from filingmill_builder.dataset.build.converting import store_pending
from filingmill_builder.dataset.build.index import Held, Index
from filingmill_builder.dataset.build.rows import filtered_on, header_columns, put_aside
from filingmill_builder.dataset.build.takedown import is_named
from filingmill_builder.dataset.editing import WITHDRAWN, Row, recount, splice
from filingmill_builder.dataset.filters import excludes, has_filters
from filingmill_builder.dataset.manifest import Manifest, Settings
from filingmill_builder.dataset.personal import masked
from filingmill_builder.dataset.schema import plain_rows
from filingmill_builder.dataset.shards import GROUP_BYTES, read_groups
from filingmill_builder.dataset.store import Store
from filingmill_builder.model.blocks import Block, Heading, Notice
from filingmill_builder.parse.submission.corrections import Correction
from filingmill_builder.parse.submission.envelope import Part
from filingmill_builder.parse.submission.header import parse_header
from filingmill_builder.readers.submission import metadata_of, moment_of, new_york
from filingmill_builder.readers.submission.summary import document_heading, header_blocks
from filingmill_builder.writers.markdown import write


def migrate(store: Store, index: Index) -> Iterator[Held]:
    """Give each shard of format 1 the later columns, and deal its rows out by family of forms."""
    for held in [held for held in index.shards.values() if held.is_format_1]:
        _rewrite(store, index, held, {key.id for key in index.kept_in(held)}, _unchanged)
        yield held


def refiltered(settings: Settings, index: Index) -> tuple[frozenset[str], frozenset[str]]:
    """The corrected filings that the filters take, and those that they leave out."""
    taken: set[str] = set()
    left: set[str] = set()
    for corrections in index.corrections() if has_filters(settings) else ():
        if latest := _in_force(corrections):
            facts = filtered_on(metadata_of(parse_header(latest.header)))
            (left if excludes(settings, *facts) else taken).add(latest.id)
    return frozenset(taken), frozenset(left)


class Reviser:
    """Brings each row into line with the manifest and with the SEC's latest correction."""

    def __init__(self, store: Store, index: Index, manifest: Manifest, tokenizer: str) -> None:
        self._store = store
        self._index = index
        self._settings = manifest.settings
        self._tokenizer_name = tokenizer
        self._masked = set(manifest.masked)
        self._documents: dict[str, list[str]] = defaultdict(list)
        for each in manifest.withdrawals:
            if each.id and each.document:
                self._documents[each.id].append(each.document)

    def restored(self) -> list[str]:
        """The filings that lack a document which is no longer withdrawn."""
        query = "SELECT id, withdrawn_documents FROM rows WHERE withdrawn_documents"
        found = self._index.query(query)
        return [id_ for id_, count in found if count > len(self._documents.get(id_, ()))]

    def due(self) -> list[tuple[Held, set[str]]]:
        """The filings to revise, by shard. Refuses if their tokens could not be counted again."""
        ids = {*self._masked, *self._documents, *self._index.column("SELECT id FROM corrections")}
        due = self._index.by_shard(filter(self._is_due, ids))
        if due:
            self._tokenizer.count("")
        return due

    def revise(self, due: list[tuple[Held, set[str]]]) -> None:
        for held, ids in due:
            _rewrite(self._store, self._index, held, ids, self._revise)

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        """That of the command or, since a takedown need not name it, the manifest's."""
        name, sha256 = self._settings.tokenizer, self._settings.tokenizer_sha256
        tokenizer = load_tokenizer(self._tokenizer_name if sha256 else name)
        if tokenizer.sha256 != sha256:
            raise SetupError(f"the changed rows must be counted again: add --tokenizer for {name}")
        return tokenizer

    def _is_due(self, id_: str) -> bool:
        if (key := self._index.key_of(id_)) is None:
            return False
        if key.flagged and id_ in self._masked:
            return True
        if key.withdrawn_documents < len(self._documents.get(id_, ())):
            return True
        if (latest := _in_force(self._index.corrections_of(id_))) is None:
            return False
        # Two corrections may have the same time.
        is_new = bool(self._index.column("SELECT 1 FROM fresh WHERE id = ?", id_))
        time = _milliseconds(latest)
        return key.corrected is None or key.corrected < time or (key.corrected == time and is_new)

    def _revise(self, row: Row) -> bytes:
        latest = _in_force(self._index.corrections_of(row["id"]))
        if latest and _milliseconds(latest) >= (row["corrected"] or 0):
            self._correct(row, latest)
        for document in row["documents"]:
            if any(is_named(document, name) for name in self._documents.get(row["id"], ())):
                blocks = [_heading(document["type"]), Notice("This document was withdrawn")]
                self._replace(row, document["start"], document["end"], blocks)
                document["source_format"] = WITHDRAWN
        if row["id"] in self._masked:
            _mask(row)
        return recount(row, self._tokenizer)

    def _correct(self, row: Row, correction: Correction) -> None:
        sections = parse_header(correction.header)
        metadata = metadata_of(sections)
        row.update(header_columns(metadata), corrected=_milliseconds(correction))
        if row["part"] == 1:
            if row["accepted"] and not metadata.accepted:  # The feed does not state it.
                moment = datetime.fromtimestamp(row["accepted"] / 1000, new_york())
                sections[0].fields.insert(0, ("ACCEPTANCE DATETIME", f"{moment:%Y%m%d%H%M%S}"))
            end = max(row["documents"][0]["start"] - 1, 0) if row["documents"] else len(row["text"])
            _, opening, notice = row["text"][:end].partition("\n*[Not read")
            blocks = header_blocks(sections, metadata)
            self._replace(row, 0, end, blocks, opening + notice)
        for listed in correction.documents:
            for document in row["documents"]:
                if is_named(document, listed.name) and listed.type not in ("", document["type"]):
                    self._retype(row, document, listed.type)

    def _retype(self, row: Row, document: Row, type_: str) -> None:
        old, new = (self._write([_heading(name)]).rstrip() for name in (document["type"], type_))
        if row["text"].startswith(old, start := document["start"]):
            splice(row, start, start + len(old), new)
            for section in row["sections"] or ():
                if section["start"] == start:
                    section["title"] = section["title"].replace(old[2:], new[2:], 1)
        document["type"] = type_

    def _replace(
        self, row: Row, start: int, end: int, blocks: list[Block], after: str = ""
    ) -> None:
        """Put blocks in place of a header or a document. Their heading makes them a section."""
        text = self._write(blocks) + after
        splice(row, start, end, text)
        if row["sections"] is not None and blocks and isinstance(heading := blocks[0], Heading):
            title = "".join(run.text for run in heading.runs)
            span = {"start": start, "end": start + len(text.rstrip("\n"))}
            section = dict.fromkeys(("item", "part", "page")) | {"title": title, "level": 1, **span}
            row["sections"] = sorted([*row["sections"], section], key=itemgetter("start"))

    def _write(self, blocks: list[Block]) -> str:
        return write(blocks, "gfm" if self._settings.dialect == "gfm" else "mmd")


def _in_force(corrections: list[Correction]) -> Correction | None:
    """The latest correction of a header, unless the whole filing was sent again after it."""
    latest = next((each for each in reversed(corrections) if not each.deleted), None)
    return latest if latest and latest.header else None


def _milliseconds(correction: Correction) -> int:
    moment = moment_of(correction.time) or datetime(1993, 1, 1, tzinfo=UTC)
    return int(moment.timestamp() * 1000)


def _heading(type_: str) -> Block:
    return document_heading(Part(Body.of(b""), type_))


def _mask(row: Row) -> None:
    row["text"] = masked(row["text"].encode()).decode()
    for section in row["sections"] or ():
        section["title"] = masked(section["title"].encode()).decode()


def _unchanged(row: Row) -> bytes:
    text: str = row["text"]
    return text.encode()


def _rewrite(
    store: Store, index: Index, held: Held, ids: set[str], change: Callable[[Row], bytes]
) -> None:
    """Store these filings again as pending rows. `change` edits a row, and returns its text."""
    groups = read_groups(store, held.path)
    rows = (row for group in groups for row in plain_rows(group) if row["id"] in ids)
    filings: list[list[Row]] = []
    size = 0
    with store.scratch() as scratch:
        for _, parts in groupby(rows, itemgetter("id")):
            filings.append(
                [
                    put_aside(row, change(row), scratch if row["parts"] > 1 else None)
                    for row in parts
                ]
            )
            size += filings[-1][0]["text_bytes"]
            if size >= GROUP_BYTES:
                _store_revised(store, index, filings)
                filings, size = [], 0
        _store_revised(store, index, filings)


def _store_revised(store: Store, index: Index, filings: list[list[Row]]) -> None:
    for path, keys in store_pending(store, filings).items():
        index.add_shard(path, keys, revised=True)
