"""What the fuzzers ask of any reader. Import it under atheris, so that it is instrumented."""

from collections.abc import Callable
from contextlib import suppress

from filingmill_builder.base.errors import InputError
from filingmill_builder.convert.formats import Source
from filingmill_builder.writers.markdown import write


def read_and_audit(open_source: Callable[[], Source]) -> None:
    with suppress(InputError):
        source = open_source()
        document = source.read()
        source.audit(write(document.blocks), document.omissions)
