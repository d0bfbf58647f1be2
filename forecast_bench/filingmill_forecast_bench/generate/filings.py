"""One input as a forecast needs it: first who filed it and when, and later its text and facts."""

import hashlib
import pickle
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from filingmill_builder.base import limits
from filingmill_builder.base.body import Body
from filingmill_builder.base.decoding import decode
from filingmill_builder.base.errors import InputError
from filingmill_builder.base.tokens import load_tokenizer
from filingmill_builder.convert import NotAFilingError, convert_body
from filingmill_builder.inputs import Input
from filingmill_builder.model.metadata import Metadata
from filingmill_builder.model.reading import Options
from filingmill_builder.parse.html import parse_html
from filingmill_builder.parse.submission.envelope import is_submission, open_envelope
from filingmill_builder.readers.ixbrl import cover_metadata
from filingmill_builder.readers.submission import header_metadata
from filingmill_builder.sniff import document_format, start_of
from filingmill_builder.sniff.saved import as_filed
from filingmill_builder.sniff.strays import refuse_strays
from filingmill_forecast_bench.generate.deadlines import PERIODIC, deadline
from filingmill_forecast_bench.generate.facts import read_facts
from filingmill_forecast_bench.generate.ledger import Statement, settle

_INLINE = b"/inlineXBRL"
_OWN_ROLES = ("filer", "issuer", "subject company")
_YEARS = range(1900, 2200)


@dataclass(frozen=True, slots=True)
class Filing:
    """The input numbered `number`. `key` is the same for copies, and `ciks` are all its issuers."""

    number: int
    origin: str
    key: str
    cik: str
    ciks: tuple[str, ...]
    company: str
    form: str
    period: date | None
    filed: date
    estimated: bool
    inline: bool

    @property
    def is_periodic(self) -> bool:
        return self.form.removesuffix("/A") in PERIODIC


@dataclass(frozen=True, slots=True)
class Store:
    """Where converted filings wait, by number, so that memory holds one issuer's at a time."""

    folder: Path

    def text_path(self, number: int) -> Path:
        return self.folder / f"{number}.md"

    def text(self, number: int) -> str:
        return self.text_path(number).read_bytes().decode("utf-8")

    def statement(self, number: int) -> Statement:
        statement: Statement = pickle.loads((self.folder / f"{number}.facts").read_bytes())
        return statement

    def keep(self, task: tuple[int, Input]) -> tuple[int, str]:
        """Convert a filing. The result is its tokens, and what its text lacks, if anything."""
        number, found = task
        with found.open() as body:
            conversion = convert_body(body, found.name, Options())
            facts = read_facts(_inline_trees(as_filed(body)))
        self.text_path(number).write_bytes(conversion.markdown.encode("utf-8"))
        (self.folder / f"{number}.facts").write_bytes(pickle.dumps(settle(facts)))
        losses = conversion.audit.missing
        flaw = f"failed its audit: {losses[0]}" if losses else ""
        return load_tokenizer().count(conversion.markdown), flaw


def describe(task: tuple[int, Input]) -> Filing | str:
    """The filing, or why this input can have no place in a company's history."""
    number, found = task
    try:
        with found.open() as saved:
            if not len(saved):
                raise InputError("is empty")
            body = as_filed(saved)
            if metadata := header_metadata(body):
                inline = metadata.form_type == "10-Q" and body.find(_INLINE) >= 0
                return _filing(number, found.origin, metadata, inline)
            refuse_strays(start_of(body))
            tree = next(_inline_trees(body), None)
            if tree is None:
                return "has neither an SEC header nor inline XBRL to say who filed it and when"
            return _bare(number, found.origin, tree, hashlib.sha256(body.read()).hexdigest())
    except NotAFilingError as error:
        return str(error)


def _filing(number: int, origin: str, metadata: Metadata, inline: bool) -> Filing | str:
    cik, filed = metadata.cik, metadata.filing_date
    if not (cik and filed and metadata.form_type):
        return "does not give its CIK, form and filing date"
    issuers = [filer.cik for filer in metadata.filers if filer.cik and filer.role in _OWN_ROLES]
    return Filing(
        number=number,
        origin=origin,
        key=metadata.id or origin,
        cik=cik,
        ciks=tuple(dict.fromkeys([cik, *issuers])),
        company=metadata.company or f"CIK {cik}",
        form=metadata.form_type,
        period=metadata.period if metadata.period and metadata.period.year in _YEARS else None,
        filed=filed,
        estimated=False,
        inline=inline,
    )


def _bare(number: int, origin: str, tree: LexborHTMLParser, sha256: str) -> Filing | str:
    """A document with no header counts as filed on its deadline, unless its cover is later."""
    metadata = cover_metadata(parse_html(tree.raw_html))
    form, period = metadata.form_type, metadata.period
    if not (form and period and period.year in _YEARS):
        return "has no cover facts that give its form and period"
    if form.endswith("/A") or _is_flagged_amendment(tree):
        return "is an amendment with no SEC header, so nothing bounds its date"
    category = tree.css_first('[name="dei:EntityFilerCategory"]')
    due = deadline(form, period, category.text() if category else "")
    if due is None:
        return f"is a {form} with no SEC header, so nothing bounds its date"
    counted = read_facts([tree], '[name="dei:EntityCommonStockSharesOutstanding"]')
    filed = max([due, *(fact.period.end for fact in counted if fact.period.end.year in _YEARS)])
    key = f"{metadata.cik} {form} {period}" if form in PERIODIC else sha256
    filing = _filing(number, origin, replace(metadata, id=key, filing_date=filed), inline=True)
    return filing if isinstance(filing, str) else replace(filing, estimated=True)


def _is_flagged_amendment(tree: LexborHTMLParser) -> bool:
    flag = tree.css_first('[name="dei:AmendmentFlag"]')
    return flag is not None and "true" in f"{flag.attrs.get('format')} {flag.text()}".lower()


def _inline_trees(body: Body) -> Iterator[LexborHTMLParser]:
    documents = [part.body for part in open_envelope(body).parts] if is_submission(body) else [body]
    for document in documents:
        if document_format(document) == "html" and document.find(_INLINE) >= 0:
            limits.check_size(len(document), limits.DOCUMENT_BYTES)
            yield LexborHTMLParser(decode(document.read()))
