"""Files behind fsspec URLs, such as `s3://bucket/folder`."""

from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import urlsplit

from fsspec.core import url_to_fs

from filingmill_builder.base.errors import SetupError
from filingmill_builder.inputs.input import Input

_VERSION_KEYS = ("ETag", "etag", "mtime", "LastModified", "updated", "created")


def remote_files(url: str) -> Iterable[Input]:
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
