"""One filing from bytes to audited Markdown: sniff, read, write, audit."""

from builder import limits
from builder.body import Body
from builder.conversion import Conversion
from builder.convert.filing import Filing, read_file, read_submission
from builder.errors import InputError
from builder.inputs.input import Input
from builder.readers.submission.envelope import is_submission
from builder.sniff.saved import as_filed
from builder.sniff.strays import NotAFilingError
from builder.source import Options

__all__ = ["NotAFilingError", "convert_body", "convert_input", "read_filing"]


def convert_body(body: Body, name: str, options: Options) -> Conversion:
    """The filing in `body`. An InputError gives the cause alone; the caller adds the name.

    A failed audit raises nothing: see `audit.passed`, `complete` and `has_text` of the result.
    NotAFilingError, a kind of InputError, says that the file is no filing at all.
    """
    return read_filing(body, name, options).conversion()


def read_filing(body: Body, name: str, options: Options) -> Filing:
    limits.check_size(len(body))
    if not len(body):
        raise InputError("is empty")
    body = as_filed(body)
    if is_submission(body):
        return read_submission(body, options)
    return read_file(body, name, options)


def convert_input(found: Input, options: Options) -> Conversion:
    """Like `convert_body`, but a file that the user named is never skipped as no filing."""
    try:
        with found.open() as body:
            return convert_body(body, found.name, options)
    except NotAFilingError as error:
        if found.named:
            raise InputError(str(error)) from error
        raise
