"""The streams of an HWP 5 compound file: unpacked and, if locked for distribution, unlocked."""

import io
import re
from typing import Any

import olefile
lazy from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from filingmill_builder.base.errors import InputError
from filingmill_builder.parse.hwp.records import DISTRIBUTION_KEY, DOCUMENT_PROPERTIES, Cursor
from filingmill_builder.parse.unpacking import PASSWORD_PROTECTED, Allowance
from filingmill_builder.sniff.korean import COMPOUND_FILE, DRM_SIGNATURES, HWP_SIGNATURE

_COMPRESSED = 1 << 0
_PASSWORD = 1 << 1
_DISTRIBUTION = 1 << 2
_RIGHTS_MANAGED = 1 << 4 | 1 << 8 | 1 << 10
_KEY_RECORD = 256
_AES_BLOCK = 16
_OBSOLETE = "is in the obsolete HWP 3 format; save it from Hangul as HWP 5 or HWPX"
_ENCRYPTED = "is encrypted by DRM or a certificate; save an unprotected copy"
_DAMAGED = "is a truncated or damaged HWP file"


class Container:
    """The file's styles (`info`) and its `sections`, as records."""

    def __init__(self, data: bytes) -> None:
        if data.startswith(HWP_SIGNATURE):
            raise InputError(_OBSOLETE)
        if data.startswith(DRM_SIGNATURES):
            raise InputError(_ENCRYPTED)
        self._storage = Storage(data)
        header = self._storage.read("FileHeader")
        if not header.startswith(HWP_SIGNATURE) or len(header) < 40:
            raise InputError(f"{_DAMAGED}: its header is missing")
        self._flags = int.from_bytes(header[36:40], "little")
        if self._flags & _PASSWORD:
            raise InputError(PASSWORD_PROTECTED)
        if self._flags & _RIGHTS_MANAGED:
            raise InputError(_ENCRYPTED)
        self._allowance = Allowance()
        self.info = self._unpack("DocInfo")
        # A locked file's BodyText is a decoy that asks for a newer viewer.
        folder = "ViewText" if self._flags & _DISTRIBUTION else "BodyText"
        found = [
            name for name in self._storage.names if re.fullmatch(rf"{folder}/Section\d+", name)
        ]
        count = max(len(found), _declared_sections(self.info), 1)
        self.sections = [self._unpack(f"{folder}/Section{number}") for number in range(count)]

    def embedded(self, name: str) -> bytes:
        return self._unpack(f"BinData/{name}")

    def _unpack(self, name: str) -> bytes:
        stream = self._storage.read(name)
        if name.startswith("ViewText"):
            stream = _unlock(stream)
        # An embedded object may be stored as it is in a file that is otherwise compressed.
        if self._flags & _COMPRESSED and not stream.startswith(COMPOUND_FILE, 4):
            return self._allowance.inflate(stream, name)
        self._allowance.spend(len(stream), len(stream))
        return stream


def _declared_sections(info: bytes) -> int:
    first = Cursor(info)
    return first.word(0) if first.tag == DOCUMENT_PROPERTIES else 0


class Storage:
    """olefile, which answers a damaged file with errors of many kinds or with a short stream."""

    def __init__(self, data: bytes) -> None:
        self._size = len(data)
        # olefile trusts the sector sizes and the count of allocation sectors.
        sane = data[30:34] in (b"\x09\0\x06\0", b"\x0c\0\x06\0")
        if not sane or int.from_bytes(data[44:48], "little") > len(data) // 512:
            raise InputError(f"{_DAMAGED}: its sectors cannot be found")
        try:
            self._file: Any = olefile.OleFileIO(io.BytesIO(data))
            self.names = ["/".join(path) for path in self._file.listdir()]
        except Exception as error:
            raise InputError(f"{_DAMAGED}: its directory cannot be read") from error
        if self._file.root.size > self._size or self._file.num_mini_fat_sectors * 512 > self._size:
            raise InputError(f"{_DAMAGED}: its directory cannot be read")

    def read(self, name: str) -> bytes:
        try:
            size = self._file.get_size(name)
            stream: bytes = self._file.openstream(name).read() if size <= self._size else b""
        except Exception as error:
            raise InputError(f"{_DAMAGED}: {name} is missing") from error
        if len(stream) != size:
            raise InputError(f"{_DAMAGED}: {name} ends early")
        return stream


def _unlock(stream: bytes) -> bytes:
    """Decrypt a section with the key that its first record holds, as every viewer does."""
    record = Cursor(stream)
    if record.tag != DISTRIBUTION_KEY or record.end - record.start != _KEY_RECORD:
        raise InputError(f"{_DAMAGED}: the key of its distribution lock is missing")
    seed = record.long(0)
    at = 4 + (seed & 15)
    masked = stream[record.start + at : record.start + at + _AES_BLOCK]
    key = bytes([byte ^ mask for byte, mask in zip(masked, _mask(seed)[at:], strict=False)])
    return Cipher(algorithms.AES(key), modes.ECB()).decryptor().update(stream[record.end :])


def _mask(seed: int) -> bytes:
    """Runs of one byte, whose value and length come in turn from Microsoft C's `rand`."""
    draws = []
    for _ in range(2 * _KEY_RECORD):
        seed = (seed * 214013 + 2531011) & 0xFFFFFFFF
        draws.append(seed >> 16)
    runs = zip(draws[::2], draws[1::2], strict=True)
    return b"".join([bytes([value & 0xFF]) * ((length & 15) + 1) for value, length in runs])
