"""Finding the filings in files, folders, archives and URLs, lazily and in a fixed order."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import IO, Any
lazy from urllib.parse import urlsplit

lazy from fsspec.core import url_to_fs

from filingmill_builder.base import limits
from filingmill_builder.base.errors import InputError, SetupError
from filingmill_builder.inputs.input import Input, is_packed, is_url
lazy from filingmill_builder.inputs.archives import unpack

__all__ = ["Input", "Paths", "find_files", "find_inputs", "inputs_in", "only_input"]

type Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
_VERSION_KEYS = ("ETag", "etag", "mtime", "LastModified", "updated", "created")


def find_inputs(paths: Paths, exclude: str | None = None) -> Iterator[Input]:
    """An Input for each file in `paths`, with archives opened. A missing path is refused at once.

    What cannot be read is an Input too, whose `open` raises the cause.
    """
    return chain.from_iterable(map(inputs_in, find_files(paths, exclude)))


def find_files(paths: Paths, exclude: str | None = None) -> Iterator[Input]:
    """The files in `paths`, none of them opened. The folder `exclude` is not entered."""
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    left_out = os.path.realpath(exclude) if exclude else None
    return chain.from_iterable([_listing(os.fspath(path), left_out) for path in listed])


def inputs_in(file: Input, spool: str | None = None) -> Iterator[Input]:
    """The members of an archive, or else the file itself. Damage never raises here.

    Huge members wait in the folder `spool`, by default a temporary one, until `discard`.
    """
    try:
        head = file.head()
    except InputError, OSError:
        head = b""  # opening the input gives the cause
    if is_packed(head):
        return unpack(file, head, spool)
    return iter([file])


def only_input(inputs: Iterator[Input]) -> Input | None:
    """The one input, taken as named, or None if there are more or none."""
    shown = (found for found in inputs if not found.skip and "__MACOSX/" not in found.name)
    first = list(islice(shown, 2))
    return replace(first[0], named=True) if len(first) == 1 else None


def _listing(place: str, exclude: str | None) -> Iterable[Input]:
    if place == "-":
        return [_piped("stdin", "standard input", sys.stdin.buffer)]
    if is_url(place):
        return _remote_files(place)
    if not os.path.exists(place):
        raise SetupError(f"{place}: no such file or folder")
    if os.path.isdir(place):
        return _walk(place, "", (os.path.realpath(place),), exclude)
    name = os.path.basename(place)
    if os.path.isfile(place):
        return [_file(name, place, os.path.abspath(place), os.stat(place), named=True)]
    with open(place, "rb") as pipe:
        return [_piped(name, place, pipe)]


def _piped(name: str, origin: str, pipe: IO[bytes]) -> Input:
    """A pipe can be read only once, so it is held in memory."""
    data = pipe.read(limits.DOCUMENT_BYTES + 1)
    if len(data) > limits.DOCUMENT_BYTES:
        most = limits.DOCUMENT_BYTES // limits.MB
        return Input(name, origin, error=f"is a pipe of over {most:,} MB; give it as a file")
    return Input(name, origin, data, len(data), named=True)


def _file(name: str, origin: str, path: str, status: os.stat_result, named: bool = False) -> Input:
    stamp = f"{status.st_size}:{status.st_mtime_ns}"
    return Input(name, origin, path, status.st_size, stamp, named)


def _walk(folder: str, prefix: str, above: tuple[str, ...], exclude: str | None) -> Iterator[Input]:
    try:
        names = sorted(os.listdir(folder))
    except OSError as error:
        yield Input(prefix or ".", folder, error=f"cannot be listed: {error.strerror}")
        return
    shown, absolute = os.path.join(folder, ""), os.path.join(os.path.abspath(folder), "")
    for entry in names:
        name, origin, path = prefix + entry, shown + entry, absolute + entry
        try:
            status = os.stat(path)
        except OSError as error:
            yield Input(name, origin, error=f"cannot be read: {error.strerror}")
            continue
        if entry.startswith("."):
            yield Input(name, origin, skip="a hidden file or folder")
        elif entry in ("Thumbs.db", "desktop.ini"):
            yield Input(name, origin, skip="a system file")
        elif entry.endswith(".md") and (exclude in above or os.path.isfile(path[:-3])):
            yield Input(name, origin, skip="the result of a conversion")
        elif stat.S_ISREG(status.st_mode):
            yield _file(name, origin, path, status)
        elif not stat.S_ISDIR(status.st_mode):
            yield Input(name, origin, skip="a device or a pipe")
        elif (real := os.path.realpath(path)) != exclude and real not in above:
            yield from _walk(origin, f"{name}/", (*above, real), exclude)


def _remote_files(url: str) -> Iterable[Input]:
    """The files at `url`. A URL that fails is refused at once."""
    if f".{urlsplit(url).hostname}".endswith(".sec.gov"):
        raise SetupError(f"{_shown(url)}: the SEC asks who is fetching: use filingmill fetch edgar")
    try:
        system, path = url_to_fs(url)
        info = system.info(path)
    except ImportError as error:
        raise SetupError(f"{_shown(url)}: {error}{_how_to_install(url)}") from error
    except FileNotFoundError as error:
        raise SetupError(f"{_shown(url)}: no such file or folder") from error
    except Exception as error:  # each file system has errors of its own
        raise SetupError(f"{_shown(url)}: {error}") from error
    if info["type"] == "directory":
        return _folder(system, path.rstrip("/"), _shown(url).rstrip("/"))
    name = _shown(url).rpartition("/")[2]
    return [Input(name, _shown(url), url, info["size"] or 0, _stamp(info), named=True)]


def _folder(system: Any, root: str, shown: str) -> Iterator[Input]:
    for _, folders, files in system.walk(root, detail=True, on_error="raise"):
        for name in sorted(folders):  # the walk follows this order
            folders[name] = folders.pop(name)
        for info in [files[name] for name in sorted(files) if name]:
            name = info["name"].removeprefix(root).lstrip("/")
            if "/." in f"/{name}":
                yield Input(name, f"{shown}/{name}", skip="a hidden file or folder")
            else:
                url = system.unstrip_protocol(info["name"])
                yield Input(name, f"{shown}/{name}", url, info["size"] or 0, _stamp(info))


def _how_to_install(url: str) -> str:
    scheme = urlsplit(url).scheme
    if scheme in ("s3", "s3a"):
        return '; in the filingmill checkout, run pip install ".[s3]"'
    return '; run pip install "fsspec[http]"' if scheme in ("http", "https") else ""


def _stamp(info: dict[str, Any]) -> str:
    version = next((info[key] for key in _VERSION_KEYS if info.get(key)), "")
    return f"{info['size']}:{version}"


def _shown(url: str) -> str:
    """`url` without a password or a signed query."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
