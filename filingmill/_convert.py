"""Converting filings from Python."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from filingmill_builder.base.collector import CollectorScope
from filingmill_builder.base.errors import InputError, SetupError
from filingmill_builder.convert import convert_input
from filingmill_builder.convert.batch import Outcome, OutputFormat, convert_many
from filingmill_builder.convert.options import checked_options
from filingmill_builder.convert.result import Filing
from filingmill_builder.inputs import Input, Paths, find_inputs, inputs_in, only_input
from filingmill_builder.model.audit import Audit
from filingmill_builder.model.reading import Dialect
lazy from filingmill_builder.convert.verify import audit_filing
lazy from filingmill_builder.view import View, write_view

StrPath = str | os.PathLike[str]


def convert(
    source: StrPath | bytes,
    *,
    dialect: Dialect = "mmd",
    ocr: str | None = None,
    ocr_all: bool = False,
    ocr_budget: int | None = None,
    ocr_cache: StrPath | None = None,
) -> Filing:
    """One filing, from a path, a URL or its bytes, with `.markdown`, `.metadata` and `.audit`.

    >>> convert(b"<p>Net sales <b>rose</b>.</p>").markdown
    'Net sales **rose**.\\n'

    Raises InputError if it cannot be read. A failed audit raises nothing: see `.audit.passed`.
    """
    options = checked_options(dialect, ocr, ocr_all, ocr_budget, ocr_cache)
    with CollectorScope(), _one_filing(source) as found:
        return convert_input(found, options)


def audit(source: StrPath | bytes, markdown: str) -> Audit:
    """Check any converter's `markdown` against a filing, given by its path, URL or bytes.

    >>> audit(b"<p>We do not agree.</p>", "We do agree.").missing
    ('lost "not" from "We do not agree." (page 1; Markdown line 1)',)

    The result has `.passed` and `.findings`. Raises InputError if the filing cannot be read.
    """
    if not isinstance(markdown, str):
        raise TypeError(f"markdown must be the text itself, not {type(markdown).__name__}")
    with _one_filing(source) as found, found.open() as body:
        return audit_filing(body, found.name, markdown)


def convert_all(
    inputs: Paths,
    output: StrPath | None = None,
    *,
    workers: int | None = None,
    format: OutputFormat = "md",
    dialect: Dialect = "mmd",
    ocr: str | None = None,
    ocr_all: bool = False,
    ocr_budget: int | None = None,
    ocr_cache: StrPath | None = None,
) -> list[Outcome]:
    """Convert every filing in files, folders, archives or URLs, on all cores.

    Each outcome has `.input`, `.status` and `.causes`, and either the `.path` that was written
    under `output` or, with no `output`, the `.conversion`. A bad input raises nothing.
    """
    options = checked_options(dialect, ocr, ocr_all, ocr_budget, ocr_cache)
    folder = None if output is None else os.fspath(output)
    return list(convert_many(find_inputs(inputs, exclude=folder), folder, options, workers, format))


def view(
    source: StrPath | bytes,
    output: StrPath | None = None,
    *,
    dialect: Dialect = "mmd",
    ocr: str | None = None,
    ocr_all: bool = False,
    ocr_budget: int | None = None,
    ocr_cache: StrPath | None = None,
) -> View:
    """Write one page that shows a filing beside its conversion, and has `.path` and `.conversion`.

    The page is `output`, or else `NAME.view.html` in the current folder.
    """
    options = checked_options(dialect, ocr, ocr_all, ocr_budget, ocr_cache)
    with _one_filing(source) as found:
        return write_view(found, output, options)


@contextmanager
def _one_filing(source: StrPath | bytes) -> Iterator[Input]:
    """The filing in `source`. An InputError in the block gains its name."""
    if isinstance(source, str) and ("\n" in source or source.lstrip().startswith("<")):
        raise SetupError("a str is taken for a path: give a filing's text as bytes, text.encode()")
    if isinstance(source, str | os.PathLike):
        origin, inputs = os.fspath(source), find_inputs(source)
    else:
        origin = "the input"
        data = source if isinstance(source, bytes) else memoryview(source).tobytes()
        inputs = inputs_in(Input("", origin, data, len(data)))
    found = only_input(inputs)
    if found is None:
        raise InputError(f"{origin}: holds several filings or none, and this takes one")
    try:
        yield found
    except InputError as error:
        raise InputError(f"{found.origin}: {error}") from None
    finally:
        found.discard()
