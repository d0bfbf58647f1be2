"""Unpacking the parts of one document, within limits that are checked before memory is spent."""

import io
import zipfile
import zlib
from typing import Final

from filingmill_builder.base.decoding import KOREAN, decode
from filingmill_builder.base.errors import InputError
from filingmill_builder.base.limits import MB

UNPACKED_BYTES: Final = 200 * MB
"""The text and formatting of one document. Its pictures are never unpacked."""
FREE_BYTES: Final = 16 * MB
EXPANSION: Final = 100
"""Unpacked bytes for each packed byte, beyond the first FREE_BYTES."""
PASSWORD_PROTECTED: Final = "is password-protected; save a copy without the password"

_ZIP_ERRORS: Final = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OSError, RuntimeError)
_STEP: Final = 4 * MB
_FEW_STRAY_BYTES: Final = 4
_HANGUL_PER_STRAY_BYTE: Final = 20


def korean_text(data: bytes) -> str:
    """Decode a Korean document. In the wrong encoding none of it is legible, so that is refused."""
    text = decode(data, KOREAN)
    if "\ufffd" in text:
        stray = text.count("\ufffd") - data.count("\ufffd".encode())
        letters = len(text) - len(text.encode("ascii", "ignore"))
        if stray > _FEW_STRAY_BYTES + letters // _HANGUL_PER_STRAY_BYTE:
            raise InputError("mixes encodings, or is not in the one it declares; save it as UTF-8")
    return text


class Allowance:
    """How much one document has unpacked to so far."""

    def __init__(self) -> None:
        self._packed = 0
        self._unpacked = 0

    def spend(self, packed: int, unpacked: int) -> None:
        self._packed += packed
        self._unpacked += unpacked
        if self._unpacked > FREE_BYTES + EXPANSION * self._packed:
            raise InputError(f"unpacks to more than {EXPANSION} times its size, which is the limit")
        if self._unpacked > UNPACKED_BYTES:
            raise InputError(f"holds more than the limit of {UNPACKED_BYTES // MB} MB of text")

    def inflate(self, data: bytes, name: str) -> bytes:
        """Unpack a bare deflate stream."""
        self.spend(len(data), 0)
        inflater = zlib.decompressobj(-zlib.MAX_WBITS)
        parts = []
        while not inflater.eof:
            try:
                part = inflater.decompress(data, _STEP)
            except zlib.error as error:
                raise InputError(f"is damaged: {name} cannot be unpacked") from error
            if not part and not inflater.eof:
                raise InputError(f"is truncated: {name} ends early")
            self.spend(0, len(part))
            parts.append(part)
            data = inflater.unconsumed_tail
        return b"".join(parts)


class Package:
    """A zip that holds one document."""

    def __init__(self, data: bytes) -> None:
        try:
            self._archive = zipfile.ZipFile(io.BytesIO(data))
        except _ZIP_ERRORS as error:
            raise InputError("is a truncated or damaged zip: its directory is missing") from error
        self._size = len(data)
        self._allowance = Allowance()
        self.names: list[str] = self._archive.namelist()

    def read(self, names: list[str]) -> list[bytes]:
        """The named members, none of which is unpacked unless all of them are within the limits."""
        try:
            members = [self._archive.getinfo(name) for name in names]
        except KeyError as error:
            raise InputError(f"is incomplete: {error.args[0].lower()}") from error
        packed = min(sum(member.compress_size for member in members), self._size)
        self._allowance.spend(packed, sum(member.file_size for member in members))
        return [self._read(member) for member in members]

    def _read(self, member: zipfile.ZipInfo) -> bytes:
        if member.flag_bits & 1:
            raise InputError(PASSWORD_PROTECTED)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"packs {member.filename} by a method other than deflate")
        try:
            with self._archive.open(member) as stream:
                # With no size given, a member that understates its own is unpacked whole.
                return stream.read(member.file_size + 1)
        except _ZIP_ERRORS as error:
            raise InputError(f"is damaged: {member.filename} cannot be unpacked") from error
