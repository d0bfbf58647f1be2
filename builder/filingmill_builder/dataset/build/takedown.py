"""Deciding what is kept out of a dataset: by the user's orders, and by the SEC's deletions."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from datetime import date

from msgspec.structs import replace

from filingmill_builder.dataset.build.index import Index
from filingmill_builder.dataset.build.request import ALL, ID, Orders
from filingmill_builder.dataset.editing import WITHDRAWN, Row
from filingmill_builder.dataset.manifest import DELETED, Manifest, Withdrawal
from filingmill_builder.dataset.shards import read_filings
from filingmill_builder.dataset.store import Store
from filingmill_builder.parse.submission.corrections import Correction

_COLUMNS = ["id", "filers", "documents"]
_DOCUMENTS_SHOWN = 12


def is_named(document: Row, name: str) -> bool:
    """Whether a withdrawal or a correction means this document of a row."""
    return name in (document["file_name"], str(document["number"]))


def with_deletions(manifest: Manifest, index: Index) -> Manifest:
    """The manifest with each filing that the SEC has deleted, and has not sent again since."""
    withdrawals = {each.name: each for each in manifest.withdrawals}
    for corrections in index.corrections():
        id_ = corrections[0].id
        last = next((each for each in reversed(corrections) if each.deleted or each.has_text), None)
        known = withdrawals.get(id_)
        if last and last.deleted and (known is None or known.reason == DELETED):
            withdrawals[id_] = Withdrawal(id_, reason=DELETED, date=_day(last))
        elif last and known and known.reason == DELETED and (known.date or "") <= _day(last):
            del withdrawals[id_]
    return replace(manifest, withdrawals=_in_order(withdrawals))


class Takedown:
    """Turns a build's orders into the manifest's withdrawals. It changes no row.

    With `in_advance`, an id that no input has had yet is withdrawn all the same.
    """

    def __init__(
        self, store: Store, index: Index, manifest: Manifest, orders: Orders, in_advance: bool
    ) -> None:
        self._store = store
        self._index = index
        self._manifest = manifest
        self._orders = orders
        self._in_advance = in_advance
        self._withdrawals = {each.name: each for each in manifest.withdrawals}
        self._order = Withdrawal(reason=orders.reason, date=date.today().isoformat())
        self._kept_digests: dict[str, Withdrawal] = {}
        self.withdrawn: list[str] = []
        self.duplicates: dict[str, str] = {}
        self.unknown: list[str] = []
        self.refused: list[str] = []

    def decide(self) -> Manifest:
        self._take_named()
        self._take_deleted_documents()
        self._take_parties()
        self._take_duplicates()
        manifest = replace(self._manifest, withdrawals=_in_order(self._withdrawals))
        mask = self._flagged(self._orders.mask, {*manifest.accepted, *self._orders.accept})
        accept = self._flagged(self._orders.accept, {*manifest.masked, *mask})
        masked = {*manifest.masked, *mask}
        accepted = {*manifest.accepted, *accept} - masked
        return replace(manifest, masked=tuple(sorted(masked)), accepted=tuple(sorted(accepted)))

    def _take_named(self) -> None:
        names = sorted(self._orders.withdraw - self._withdrawals.keys())
        ids = {name.partition("/")[0] for name in names}
        filings = dict(self._filings(ids))
        # A filing that is quarantined or filtered has no row, and is known all the same.
        rowless = ids - filings.keys()
        met = self._index.query("SELECT id FROM entries") if rowless else ()
        known = {id_ for (id_,) in met if id_ in rowless}
        for name in names:
            id_, _, document = name.partition("/")
            if document and id_ in filings:
                self._take_document(id_, filings[id_], document)
            elif id_ in filings:
                self._take(replace(self._order, id=id_), _digest(filings[id_]))
            elif id_ in self._withdrawals:
                continue
            elif not document and id_ in known:
                self._take(replace(self._order, id=id_), None)
            elif self._admit_unknown(name, bool(re.fullmatch(ID, name))):
                self._withdrawals[name] = replace(self._order, id=id_)

    def _take_document(self, id_: str, parts: list[Row], given: str) -> None:
        documents = _documents(parts)
        fitting = [each for each in documents if is_named(each, given)] or [
            each
            for each in documents
            if given.lower() in (each["type"].lower(), each["file_name"].lower())
        ]
        if len(fitting) == 1:
            order = replace(self._order, id=id_, document=_name(fitting[0], documents))
            self._take(order, fitting[0]["digest"])
            return
        shown = (fitting or documents)[:_DOCUMENTS_SHOWN]
        listed = ", ".join(f"{_name(each, documents)} ({each['type']})" for each in shown)
        how_many = "several documents" if fitting else "no document"
        self.refused.append(f"{id_} has {how_many} called {given}: name one of {listed}")

    def _take_deleted_documents(self) -> None:
        deleted: dict[str, dict[str, str]] = {}
        for correction in (each for found in self._index.corrections() for each in found):
            for listed in correction.documents:
                if listed.deleted:
                    deleted.setdefault(correction.id, {}).setdefault(listed.name, _day(correction))
        for id_, parts in self._filings(deleted):
            for name, day in deleted[id_].items():
                if any(is_named(document, name) for document in _documents(parts)):
                    self._take(Withdrawal(id_, name, reason=DELETED, date=day), None)

    def _take_parties(self) -> None:
        standing = {each.name: each for each in self._withdrawals.values() if not each.id}
        new = {cik: replace(self._order, cik=cik) for cik in self._orders.ciks - standing.keys()}
        orders, met = standing | new, set()
        for id_, parts in self._unchecked(bool(new)) if orders else ():
            if ciks := sorted(orders.keys() & {filer["cik"] for filer in parts[0]["filers"]}):
                met.update(ciks)
                self._take(replace(orders[ciks[0]], id=id_), _digest(parts))
        for cik in sorted(new):
            if cik in met or self._admit_unknown(cik, True):
                self._withdrawals[cik] = new[cik]

    def _take_duplicates(self) -> None:
        taken = {each.digest: each for each in self._withdrawals.values() if each.digest}
        originals = self._kept_digests | taken
        for id_, parts in self._unchecked(bool(self.withdrawn)) if originals else ():
            documents = _documents(parts)
            candidates: list[tuple[Row | None, str | None]] = [(None, _digest(parts))]
            candidates += [(document, document["digest"]) for document in documents]
            for document, digest in candidates:
                if id_ not in self._withdrawals and (original := originals.get(digest or "")):
                    name = _name(document, documents) if document else None
                    copy = Withdrawal(
                        id_, name, None, original.name, None, original.reason, original.date
                    )
                    if copy.name not in self._withdrawals:
                        self.duplicates[copy.name] = original.name
                        if digest in taken:
                            self._withdrawals[copy.name] = copy

    def _take(self, withdrawal: Withdrawal, digest: str | None) -> None:
        if withdrawal.name in self._withdrawals:
            return
        if not self._orders.keep_duplicates:
            withdrawal = replace(withdrawal, digest=digest)
        elif digest:
            self._kept_digests[digest] = withdrawal
        self._withdrawals[withdrawal.name] = withdrawal
        self.withdrawn.append(withdrawal.name)

    def _admit_unknown(self, name: str, well_formed: bool) -> bool:
        """Note an id or a CIK that no filing has. Return whether to withdraw it all the same."""
        self.unknown.append(name)
        if not (well_formed and self._in_advance):
            self.refused.append(f"{name} is not withdrawn: the dataset has no such filing or filer")
        return well_formed and self._in_advance

    def _flagged(self, names: frozenset[str], decided: set[str]) -> set[str]:
        """The filings that the user means. `all` is those that are flagged and undecided."""
        ids = set()
        if ALL in names:
            ids = set(self._index.column("SELECT id FROM rows WHERE flagged")) - decided
        for id_ in sorted(names - {ALL}):
            if (key := self._index.key_of(id_)) is None:
                self.refused.append(f"{id_} is left as it is: the dataset has no such filing")
            elif key.flagged:
                ids.add(id_)
            elif id_ not in self._manifest.masked:
                self.refused.append(f"{id_} is left as it is: no personal number was found in it")
        return ids - self._withdrawals.keys()

    def _filings(self, ids: Iterable[str]) -> Iterator[tuple[str, list[Row]]]:
        """The rows of these filings, without their text."""
        for held, wanted in self._index.by_shard(ids):
            yield from self._read(held.path, wanted)

    def _unchecked(self, has_new_orders: bool) -> Iterator[tuple[str, list[Row]]]:
        """Every filing or, for orders that an earlier build carried out, those stored since."""
        checked = set() if has_new_orders else {shard.path for shard in self._manifest.shards}
        for held in self._index.shards.values():
            if held.path not in checked:
                yield from self._read(held.path, {key.id for key in self._index.kept_in(held)})

    def _read(self, path: str, ids: set[str]) -> Iterator[tuple[str, list[Row]]]:
        for parts in read_filings(self._store, path, _COLUMNS):
            if parts[0]["id"] in ids:
                yield parts[0]["id"], parts


def _documents(parts: list[Row]) -> list[Row]:
    return list({each["number"]: each for part in parts for each in part["documents"]}.values())


def _name(document: Row, documents: list[Row]) -> str:
    """A document's file name or, if that does not tell it from the others, its number."""
    name = document["file_name"]
    is_unique = sum(is_named(each, name) for each in documents) == 1
    return name if name and is_unique else str(document["number"])


def _digest(parts: list[Row]) -> str | None:
    """The same for filings with the same documents, or None if one of them was not read."""
    documents = [each for part in parts for each in part["documents"]]
    digests = [each["digest"] for each in documents if each["source_format"] != WITHDRAWN]
    if not digests or not all(digests):
        return None
    return hashlib.sha256(" ".join(digests).encode()).hexdigest()[:32]


def _day(correction: Correction) -> str:
    return f"{correction.time[:4]}-{correction.time[4:6]}-{correction.time[6:8]}"


def _in_order(withdrawals: dict[str, Withdrawal]) -> tuple[Withdrawal, ...]:
    return tuple(withdrawals[name] for name in sorted(withdrawals))
