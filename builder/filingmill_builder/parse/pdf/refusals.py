"""Checks of a file's bytes that spare PDFium a truncated file or a compression bomb."""

import mmap
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack

from filingmill_builder.base import limits
from filingmill_builder.base.body import Body
from filingmill_builder.base.errors import InputError

MOST_PAGES = 20_000

_TAIL = 1 << 16
_STEP = 1 << 20
_OBJECT = re.compile(rb"\d+ \d+ obj\b")
_STREAM = re.compile(rb"stream\r?\n?(?=[\x08-\x78])")
_PICTURE = re.compile(rb"/Subtype\s*/Image")
_DICTIONARY = 600
_MOST_FILTERS = 4


def check_whole(body: Body) -> None:
    """PDFium would open what is left of a cut file, and show its lost pages as blank."""
    tail = body.part(max(len(body) - _TAIL, 0)).read()
    _, end, after = tail.rpartition(b"%%EOF")
    if not end or _OBJECT.search(after):
        raise InputError("is a truncated PDF: its end is missing")


def check_expansion(body: Body) -> None:
    """Unpack each stream but pictures, keeping none of it, until the total passes the limit."""
    with ExitStack() as stack:
        if isinstance(body.store, bytes):
            data: bytes | mmap.mmap = body.store
        else:
            file = stack.enter_context(open(body.store, "rb"))
            data = stack.enter_context(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        total = position = 0
        while found := _STREAM.search(data, position):
            end = data.find(b"endstream", found.end())
            if end < 0:
                return
            position = end + len(b"endstream")
            head = data[max(found.start() - _DICTIONARY, 0) : found.start()].rpartition(b" obj")[2]
            if _PICTURE.search(head):
                continue
            steps = range(found.end(), end, _STEP)
            pieces: Iterable[bytes] = (data[at : min(at + _STEP, end)] for at in steps)
            for _ in range(min(head.count(b"/Fl"), _MOST_FILTERS)):
                pieces = _inflated(pieces)
            for piece in pieces:
                total += len(piece)
                limits.check_expansion(total, len(body))


def _inflated(pieces: Iterable[bytes]) -> Iterator[bytes]:
    inflater = zlib.decompressobj()
    try:
        for piece in pieces:
            while piece and not inflater.eof:
                yield inflater.decompress(piece, _STEP)
                piece = inflater.unconsumed_tail
    except zlib.error:
        return  # Encrypted, or packed in another way. The cap on PDFium's memory holds for those.
