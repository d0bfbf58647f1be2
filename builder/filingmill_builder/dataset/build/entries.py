"""What is recorded of each input, and the rule that chooses among the rows of one filing."""

import hashlib
import re
from typing import Any, Literal, NamedTuple

from filingmill_builder.base.version import VERSION

QUARANTINE = "quarantine"

Outcome = Literal[
    "converted", "incomplete", "no text", "copy", "filtered", "skipped", "quarantined", "failed"
]


class Place(NamedTuple):
    """Where an input lies: `file` is a hash of the path, which is never stored.

    `member` counts an archive's inputs from 0, and `last` marks the one that ends it.
    """

    file: str
    stamp: str
    member: int
    last: bool
    name: str


class Verdict(NamedTuple):
    """What became of an input. It gave a row if it has a `rank`.

    A `copy` is a PDF of the filing `id`. A `passing` failure is tried again by every build.
    `likeness` is for finding a PDF's original.
    """

    outcome: Outcome
    cause: str = ""
    passing: bool = False
    id: str = ""
    rank: str = ""
    digest: str = ""
    likeness: str = ""
    version: str = VERSION


class Entry(NamedTuple):
    place: Place
    verdict: Verdict

    @staticmethod
    def of(values: Any) -> Entry:
        """The entry whose place and verdict have these `values`, in one sequence.

        The ledger stores them so, and later versions may only add values at the end.
        """
        count = len(Place._fields)
        return Entry(Place(*values[:count]), Verdict(*values[count:][: len(Verdict._fields)]))


class RowKey(NamedTuple):
    """A filing in a shard."""

    id: str
    rank: str
    text_bytes: int
    parts: int


def hashed(location: str) -> str:
    return hashlib.sha256(location.encode("utf-8", "backslashreplace")).hexdigest()[:24]


def release(version: str) -> tuple[int, ...]:
    return tuple(int(number) for number in re.findall(r"\d+", version)[:3])


def rank_of(row: dict[str, Any]) -> str:
    """Of two rows with one id, that with the lesser rank is kept. Order of arrival plays no part.

    The complete filing wins; then the newer converter; then the one with an acceptance time, which
    the daily feed lacks; then the one with more words; then the lesser hash and file name.
    """
    return "".join(
        [
            "0" if row["complete"] else "1",
            *(f"{9999 - number:04}" for number in release(row["converter_version"])),
            "1" if row["accepted"] is None else "0",
            f"{10**11 - 1 - row['audit']['words']:011}",
            row["source_sha256"][:16],
            row["documents"][0]["file_name"] if row["documents"] else "",
        ]
    )


def quarantine_stem(verdict: Verdict) -> str:
    """The path of a quarantined input's two files, but for their endings."""
    return f"{QUARANTINE}/{re.sub(r'[^0-9A-Za-z-]', '_', verdict.id)[:24]}.{verdict.digest}"
