"""What the fuzzers ask of any reader. Import it under atheris, so that it is instrumented."""

from collections.abc import Callable
from contextlib import suppress

from builder.errors import InputError
from builder.markdown.writer import write
from builder.source import Source


def read_and_audit(open_source: Callable[[], Source]) -> None:
    with suppress(InputError):
        source = open_source()
        for plain in (False, True):
            document = source.read(plain)
            source.audit(write(document.blocks), document.omissions)
