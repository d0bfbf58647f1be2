"""Files that are written whole or not at all, JSON, and hashes."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

StrPath = str | os.PathLike[str]


@contextmanager
def replacing(path: StrPath, durable: bool = True) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block ends well. Folders are made.

    `durable` also holds through a power cut, at the cost of a flush to the disk.
    """
    folder, name = os.path.split(os.path.abspath(path))
    os.makedirs(folder, exist_ok=True)
    # Hidden, so that nobody's glob picks it up; short, as names have a limit.
    temporary = os.path.join(folder, f".{name[:32]}.{os.urandom(4).hex()}.tmp")
    try:
        with open(temporary, "xb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            os.remove(temporary)
        raise


def write_bytes(path: StrPath, data: bytes, durable: bool = True) -> None:
    with replacing(path, durable) as file:
        file.write(data)


def write_text(path: StrPath, text: str, durable: bool = True) -> None:
    write_bytes(path, text.encode("utf-8"), durable)


def write_json(path: StrPath, value: Any) -> None:
    write_bytes(path, json_bytes(value, indent=1))


def json_bytes(value: Any, indent: int | None = None) -> bytes:
    """`value` as UTF-8 JSON that ends with a newline: one line of JSON Lines, unless indented."""
    # A file name that is not UTF-8 holds surrogates, and their escapes are valid JSON.
    text = json.dumps(value, ensure_ascii=False, indent=indent) + "\n"
    return text.encode("utf-8", "backslashreplace")


def file_sha256(path: StrPath) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
