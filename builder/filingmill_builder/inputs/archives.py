"""The members of compressed, tar and zip files, streamed, and on disk only where they are huge."""

import tarfile
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import IO, cast

from filingmill_builder.base import limits
from filingmill_builder.base.body import CHUNK
from filingmill_builder.base.decoding import KOREAN, decode
from filingmill_builder.base.errors import InputError
from filingmill_builder.inputs.input import (
    ZIP,
    Input,
    cause_of,
    damage,
    decompressed,
    is_packed,
    is_tar,
    stored,
)
from filingmill_builder.sniff.korean import korean_format

_ENCRYPTED = 1
_UTF8_NAME = 1 << 11
_OFFICE_MEMBERS = {"[Content_Types].xml", "mimetype"}


def unpack(archive: Input, head: bytes, spool: str | None) -> Iterator[Input]:
    """The inputs in a packed file. Damage ends them with an Input that carries the error."""
    return _Unpacking(archive.size, spool).guarded(archive, head, 1)


class _Unpacking:
    """The walk through one archive and those inside it, which share one limit on expansion."""

    def __init__(self, packed: int, spool: str | None) -> None:
        self._packed = packed
        self._unpacked = 0
        self._spool = spool

    def guarded(self, archive: Input, head: bytes, depth: int) -> Iterator[Input]:
        try:
            yield from self._inputs(archive, head, depth)
        except damage() as error:
            archive.discard()
            yield Input(archive.name, archive.origin, error=cause_of(error))

    def _inputs(self, archive: Input, head: bytes, depth: int) -> Iterator[Input]:
        if depth > limits.NESTING:
            raise InputError(f"lies in more than {limits.NESTING} archives, which is the limit")
        with archive.stream() as raw:
            inner = decompressed(raw).read(512)
        if not is_packed(inner) and depth == 1:
            yield replace(archive, compressed=True)  # the worker unpacks it
            return
        if head.startswith(ZIP) and _is_one_document(archive):
            yield archive
            return
        with archive.stream() as raw:
            if head.startswith(ZIP):
                members = self._zip_members(archive, raw)
            elif is_tar(inner):
                members = self._tar_members(archive, decompressed(raw), raw)
            else:
                members = iter([self._load(archive, decompressed(raw), raw.tell)])
            for member in members:
                if is_packed(first := member.head()):
                    yield from self.guarded(member, first, depth + 1)
                else:
                    yield member
        archive.discard()

    def _tar_members(self, archive: Input, stream: IO[bytes], raw: IO[bytes]) -> Iterator[Input]:
        with tarfile.open(fileobj=stream, mode="r:", encoding="utf-8") as tar:
            while entry := tar.next():
                tar.members.clear()  # type: ignore[attr-defined]  # else it keeps every entry
                member = _member(archive, entry.name)
                if entry.isfile():
                    limits.check_size(entry.size)
                    yield self._load(member, cast(IO[bytes], tar.extractfile(entry)), raw.tell)
                elif not entry.isdir():
                    yield replace(member, skip="a link or a device")
            # tarfile takes a damaged entry for the end, and gzip checks its sum only at the end.
            rest = stream.read(CHUNK)
            if not rest or rest.strip(b"\0"):
                raise tarfile.ReadError("it has no proper end")

    def _zip_members(self, archive: Input, raw: IO[bytes]) -> Iterator[Input]:
        with zipfile.ZipFile(raw) as folder:
            entries = [entry for entry in folder.infolist() if not entry.filename.endswith("/")]
            if not entries:
                raise InputError("is an empty archive")
            limits.check_expansion(sum(entry.file_size for entry in entries), archive.size)
            for entry in entries:
                yield self._zip_member(_member(archive, _zip_name(entry)), folder, entry)

    def _zip_member(self, member: Input, folder: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Input:
        if entry.flag_bits & _ENCRYPTED:
            return replace(member, error="is locked with a password")
        try:
            limits.check_size(entry.file_size)
            limits.check_expansion(entry.file_size, entry.compress_size)
            with folder.open(entry) as stream:
                return self._load(member, stream, lambda: entry.compress_size)
        except damage() as error:
            return replace(member, error=cause_of(error))

    def _load(self, member: Input, stream: IO[bytes], packed: Callable[[], int]) -> Input:
        def check(size: int) -> None:
            limits.check_expansion(size, packed())
            limits.check_expansion(self._unpacked + size, self._packed)

        limits.check_expansion(self._unpacked, self._packed)
        store, size = stored(stream, self._spool, check)
        self._unpacked += size
        return Input(member.name, member.origin, store, size, spooled=isinstance(store, str))


def _is_one_document(archive: Input) -> bool:
    """An HWPX, a DART download and an office file are zips, but not archives of filings."""
    if archive.size > limits.DOCUMENT_BYTES:
        return False
    with archive.open() as body:
        if korean_format(body):
            return True
    with archive.stream() as raw, zipfile.ZipFile(raw) as folder:
        return not _OFFICE_MEMBERS.isdisjoint(folder.namelist())


def _member(archive: Input, path: str) -> Input:
    """A member's name never leads out of the folder that results are written to."""
    steps = [step for step in path.replace("\\", "/").split("/") if step not in ("", ".", "..")]
    inner = "/".join(steps) or "_"
    return Input(f"{archive.name}/{inner}", f"{archive.origin}/{inner}")


def _zip_name(entry: zipfile.ZipInfo) -> str:
    """Windows and macOS store names in their own encodings, and zipfile takes both for cp437."""
    if entry.flag_bits & _UTF8_NAME or entry.filename.isascii():
        return entry.filename
    try:
        return decode(entry.filename.encode("cp437"), KOREAN)
    except UnicodeError:
        return entry.filename
