"""Converting filings from Python."""

import os

from builder.conversion import Conversion
from builder.convert import convert_input
from builder.convert.batch import Outcome, convert_many
from builder.convert.options import checked_options
from builder.errors import InputError
from builder.inputs import Input, Paths, find_inputs, inputs_in, only_input
from builder.source import Dialect

StrPath = str | os.PathLike[str]


def convert(
    source: StrPath | bytes,
    *,
    dialect: Dialect = "mmd",
    ocr: str | None = None,
    ocr_all: bool = False,
    ocr_budget: int | None = None,
    ocr_cache: StrPath | None = None,
) -> Conversion:
    """One filing, from a path, a URL or its bytes, with `.markdown`, `.metadata` and `.audit`.

    >>> convert(b"<p>Net sales <b>rose</b>.</p>").markdown
    'Net sales **rose**.\\n'

    Raises InputError if it cannot be read. A failed audit raises nothing: see `.audit.passed`.
    """
    options = checked_options(dialect, ocr, ocr_all, ocr_budget, ocr_cache)
    found = _one_filing(source)
    try:
        return convert_input(found, options)
    except InputError as error:
        raise InputError(f"{found.origin}: {error}") from None
    finally:
        found.discard()


def convert_all(
    inputs: Paths,
    output: StrPath | None = None,
    *,
    workers: int | None = None,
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
    return list(convert_many(find_inputs(inputs, exclude=folder), folder, options, workers))


def _one_filing(source: StrPath | bytes) -> Input:
    if isinstance(source, str | os.PathLike):
        origin, inputs = os.fspath(source), find_inputs(source)
    else:
        origin = "the input"
        inputs = inputs_in(Input("", origin, bytes(source), len(source)))
    found = only_input(inputs)
    if found is None:
        raise InputError(f"{origin}: is not a single filing; convert_all takes any number")
    return found
