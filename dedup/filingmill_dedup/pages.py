"""What every kind of reference gives to a scan."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Protocol

from filingmill_builder.base.errors import InputError


class Page(NamedTuple):
    """One record of a reference. If it could not be read, it has a `fault` and no text."""

    text: str
    url: object = None
    fault: str = ""


class Part(Protocol):
    """A stretch of a reference. Its `repr` changes when its pages do, and names its checkpoint."""

    @property
    def name(self) -> str: ...

    @property
    def size(self) -> float:
        """Roughly how many bytes of text it has."""

    def pages(self, skip: int) -> Iterator[Page]:
        """The pages after the first `skip`. Raises InputError or ServiceError if it must stop."""


def pages_of_tables(tables: Iterable[Any], column: str) -> Iterator[Page]:
    """The pages in Arrow tables or record batches."""
    for table in tables:
        if column not in table.schema.names:
            raise InputError(no_text(column, table.schema.names))
        texts = table[column].to_pylist()
        urls = table["url"].to_pylist() if "url" in table.schema.names else [None] * len(texts)
        for text, url in zip(texts, urls, strict=True):
            if isinstance(text, str | None):
                yield Page(text or "", url)
            else:
                raise InputError(f'its "{column}" is {type(text).__name__}, and not text')


def no_text(column: str, others: Iterable[str]) -> str:
    return f'has no "{column}": choose among {", ".join(list(others)[:20])} with --text-field'
