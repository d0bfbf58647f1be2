"""One filing from bytes to audited Markdown: sniff, read, write, audit."""

from filingmill_builder.base import limits
from filingmill_builder.base.body import Body
from filingmill_builder.base.errors import InputError
from filingmill_builder.convert.document import format_of, write_document
from filingmill_builder.convert.filing import FilingDraft
from filingmill_builder.convert.result import Filing
from filingmill_builder.inputs.input import Input
from filingmill_builder.model.metadata import Metadata
from filingmill_builder.model.reading import Options
from filingmill_builder.parse.submission.corrections import correction_in
from filingmill_builder.parse.submission.envelope import Part, is_submission, open_envelope
from filingmill_builder.parse.submission.transport import is_uuencoded, uudecode
from filingmill_builder.sniff import NotAFilingError, start_of
from filingmill_builder.sniff.saved import as_filed, is_cut_html
from filingmill_builder.sniff.strays import (
    INDEX_PAGE,
    UNMARKED,
    is_saved_page_part,
    refuse_strays,
    stray_kind,
)

__all__ = ["NotAFilingError", "convert_body", "convert_input", "read_filing", "stray_in"]


def convert_body(body: Body, name: str, options: Options) -> Filing:
    """The filing in `body`. An InputError gives the cause alone; the caller adds the name.

    A failed audit raises nothing: see `audit.passed`, `complete` and `has_text` of the result.
    NotAFilingError, a kind of InputError, says that the file is no filing at all.
    """
    return read_filing(body, name, options).conversion()


def convert_input(found: Input, options: Options) -> Filing:
    """Like `convert_body`, but notes, scripts and the like are skipped too.

    A file that the user named is never skipped. Nor, unlike in a dataset, is one that may be worth
    reading: an index page, or any text that is not known to be a note.
    """
    try:
        with found.open() as body:
            stray = None if found.named else stray_in(body, found.name)
            if stray and stray not in (INDEX_PAGE, UNMARKED):
                raise NotAFilingError(stray)
            return convert_body(body, found.name, options)
    except NotAFilingError as error:
        if found.named:
            raise InputError(str(error)) from error
        raise


def stray_in(body: Body, name: str) -> str | None:
    """What a file is, if it could be converted but is no filing."""
    if is_submission(body) or is_submission(body := as_filed(body)) or is_uuencoded(body):
        return None
    return stray_kind(body, format_of(body), name)


def read_filing(body: Body, name: str, options: Options) -> FilingDraft:
    limits.check_size(len(body))
    if not len(body):
        raise InputError("is empty")
    if not is_submission(body):
        body = as_filed(body)
        if not is_submission(body):
            return _read_document(body, name, options)
    return _read_submission(body, options)


def _read_submission(body: Body, options: Options) -> FilingDraft:
    if (correction := correction_in(body)) and not correction.has_text:
        raise NotAFilingError("the feed's notice of a correction or deletion")
    envelope = open_envelope(body)
    filing = FilingDraft(options, envelope)
    if envelope.header or len(envelope.parts) != 1:
        for part in envelope.parts:
            filing.add(part)
    else:
        filing.add_alone(envelope.parts[0], filing.write_part(envelope.parts[0], 0))
    if not envelope.header and envelope.parts:
        filing.fill_metadata(Metadata(source="edgar", form_type=envelope.parts[0].type or None))
    return filing


def _read_document(body: Body, name: str, options: Options) -> FilingDraft:
    """A file with no envelope."""
    if is_uuencoded(body):
        body = uudecode(body)
    kind = format_of(body)
    if kind in (None, "text", "html", "xml"):
        refuse_strays(start_of(body))
    if is_saved_page_part(name, kind, len(body)):
        raise NotAFilingError("a part of a saved web page")
    filing = FilingDraft(options)
    part = Part(body, file_name=name.rpartition("/")[2], cut=kind == "html" and is_cut_html(body))
    filing.add_alone(part, write_document(body, kind, options, 0))
    if filing.metadata.source == "dart" and filing.metadata.id is None:
        from filingmill_builder.readers.dart_metadata import with_receipt

        filing.metadata = with_receipt(filing.metadata, part.file_name)
    return filing
