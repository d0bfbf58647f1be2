"""The store that Xet uploads go to: blocks of chunks ("xorbs"), and "shards" that list files."""

import io
import struct

import pyarrow as pa

_RECORD = 48
_END = b"\xff" * 32


def chunks_of(xorb):
    stream, chunks = io.BytesIO(xorb), []
    while (header := stream.read(8)) and not header.startswith(b"XETBLOB"):
        data, size = stream.read(_number(header[1:4])), _number(header[5:])
        assert header[4] in (0, 1), "only plain and LZ4 chunks are read"
        chunks.append(pa.decompress(data, size, "lz4", asbytes=True) if header[4] else data)
    return chunks


def files_of(shard, xorbs):
    """Each file that the shard describes, by its Xet hash."""
    stream, files = io.BytesIO(shard[_RECORD:]), {}
    while not (header := stream.read(_RECORD)).startswith(_END):
        flags, count = struct.unpack_from("<II", header, 32)
        data = b""
        for _ in range(count):
            term = stream.read(_RECORD)
            first, last = struct.unpack_from("<II", term, 40)
            data += b"".join(xorbs[_hex(term)][first:last])
        stream.read(_RECORD * (count * (flags >> 31) + (flags >> 30 & 1)))
        files[_hex(header)] = data
    return files


def _number(data):
    return int.from_bytes(data, "little")


def _hex(record):
    return "".join(f"{word:016x}" for word in struct.unpack_from("<4Q", record))
