"""Where results go: a file for each input, none outside the folder, none over another's result.

A result's modification time says which input it came from: its microseconds are a hash of the
input's path. So the folder needs no file of ours besides the results.
"""

import os
import re
import time
import unicodedata
import zlib
from collections.abc import Iterator
from itertools import count, filterfalse
from typing import NamedTuple

from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.files import write_bytes
from filingmill_builder.base.outputs import output_folder
from filingmill_builder.inputs import Input

_LONGEST_NAME = 240
_SECOND = 1_000_000_000
_FORBIDDEN = re.compile(
    r'(?i)[\0-\x1f<>:"|?*\\]|[. ]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))'
    if os.name == "nt"
    else r"\0"
)


class Target(NamedTuple):
    """Where a result goes. Where there is a `spare`, `path` may hold another input's result."""

    path: str
    spare: str | None
    mark: int

    def write(self, text: str) -> str:
        """Write the result, and return its path."""
        data = text.encode()
        path = self.spare if self.spare and not _holds(self.path, data) else self.path
        write_bytes(path, data, durable=False)
        now = time.time_ns()
        os.utime(path, ns=(now, now - (now - self.mark) % _SECOND))
        return path


class ResultPaths:
    """Names count as alike where a file system that ignores case or composition would say so."""

    def __init__(self, folder: str, suffix: str = ".md") -> None:
        try:
            os.makedirs(output_folder(folder), exist_ok=True)
        except OSError as error:
            raise SetupError(f"{folder}: cannot be made a folder: {error.strerror}") from error
        self._root = folder
        self._suffix = suffix
        self._folders: dict[tuple[str, str], str] = {}
        self._used: set[str] = set()
        self._numbers: dict[str, int] = {}

    def claim(self, found: Input) -> Target:
        """`FOLDER/name.md`, or `name~2.md` and so on for a name that another input has."""
        *steps, last = found.name.split("/")
        folder = self._root
        for step in steps:
            if (folder, step) not in self._folders:
                # An archive's members need a folder, and the archive may lie where that would be.
                paths = self._unused(folder, step, "")
                self._folders[folder, step] = self._use(next(filterfalse(os.path.isfile, paths)))
            folder = self._folders[folder, step]
        mark, first = _mark_of(found), None
        for path in self._unused(folder, last, self._suffix):
            if not os.path.lexists(path):
                break
            if os.lstat(path).st_mtime_ns % _SECOND == mark:
                return Target(self._use(path), None, mark)
            first = first or path
        self._use(path)
        return Target(self._use(first), path, mark) if first else Target(path, None, mark)

    def _unused(self, folder: str, name: str, suffix: str) -> Iterator[str]:
        stem = os.path.join(folder, _storable(name))
        first = _key(stem + suffix)
        for number in count(self._numbers.get(first, 1)):
            path = f"{stem}~{number}{suffix}" if number > 1 else stem + suffix
            if _key(path) not in self._used:
                yield path
            elif number == self._numbers.get(first, 1):
                self._numbers[first] = number + 1  # so that many namesakes take no longer each

    def _use(self, path: str) -> str:
        self._used.add(_key(path))
        return path


def _mark_of(found: Input) -> int:
    """Nanoseconds that stand for the input's path or, since a pipe has none, for its bytes."""
    if found.named and isinstance(found.store, bytes):
        identity = found.store
    else:
        place = found.origin if "://" in found.origin else os.path.abspath(found.origin)
        identity = place.encode("utf-8", "backslashreplace")
    return (1 + zlib.crc32(identity) % 999_999) * 1000


def _holds(path: str, data: bytes) -> bool:
    if not os.path.isfile(path) or os.path.getsize(path) != len(data):
        return False
    with open(path, "rb") as file:
        return file.read() == data


def _key(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def _storable(name: str) -> str:
    """`name` as this system can keep it: an archive may hold any characters, and any number."""
    name = _FORBIDDEN.sub("_", name[:_LONGEST_NAME])
    try:
        os.fsencode(name)
    except UnicodeEncodeError:
        name = os.fsdecode(name.encode("utf-8", "replace"))
    while len(os.fsencode(name)) > _LONGEST_NAME:
        name = name[:-1]
    return name
