"""The ledger on disk: gzipped JSON Lines of entries, in files that are replayed in name order."""

import gzip
import json
import os
import shutil
import zlib
from collections.abc import Iterable, Iterator
from itertools import groupby, islice

from filingmill_builder.base.errors import SetupError
from filingmill_builder.dataset.build.entries import Entry
from filingmill_builder.dataset.store import LEDGER, Store

_AT_ONCE = 4096


def list_ledger(store: Store) -> list[str]:
    return [path for path in store.files(LEDGER) if path.endswith(".jsonl.gz")]


def next_round(store: Store) -> int:
    """A number for new entries, which then overrule all that are there."""
    return max(map(_round_of, list_ledger(store)), default=0) + 1


def write_entries(store: Store, round_: int, entries: Iterable[Entry]) -> str:
    path = _new_path(round_)
    lines = "".join([json.dumps([*place, *verdict]) + "\n" for place, verdict in entries])
    store.write(path, gzip.compress(lines.encode(), 1))
    return path


def read_entries(store: Store, path: str) -> Iterator[list[Entry]]:
    with store.open(path, sequential=True) as file, gzip.open(file) as lines:
        try:
            while batch := list(islice(lines, _AT_ONCE)):
                yield [Entry.of(values) for values in json.loads(b"[%s]" % b",".join(batch))]
        except ValueError, TypeError, EOFError, zlib.error, gzip.BadGzipFile:
            raise SetupError(
                f"{store.name}: {path} is damaged: delete it, and its inputs are converted again"
            ) from None


def join_rounds(store: Store) -> None:
    """Make one file of each round's many. Gzip files can be joined as they are."""
    for round_, group in groupby(list_ledger(store), _round_of):
        paths = list(group)
        if len(paths) > 1:
            with store.scratch() as scratch:
                with open(os.path.join(scratch, "ledger"), "wb") as joined:
                    for path in paths:
                        with store.open(path, sequential=True) as file:
                            shutil.copyfileobj(file, joined)
                store.put(joined.name, _new_path(round_))
            store.remove(*paths)


def _new_path(round_: int) -> str:
    return f"{LEDGER}/{round_:08}-{os.urandom(8).hex()}.jsonl.gz"


def _round_of(path: str) -> int:
    return int(path.rpartition("/")[2].partition("-")[0])
