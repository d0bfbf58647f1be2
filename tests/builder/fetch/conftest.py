"""A file server on loopback that can be told to misbehave."""

import threading
import time
import zlib
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from filingmill_builder.fetch import client

NO_SUCH_KEY = b'<?xml version="1.0"?>\n<Error><Code>AccessDenied</Code></Error>'


@dataclass
class Request:
    path: str
    query: dict
    headers: object
    at: float


@dataclass
class Site:
    """`files` maps a path to bytes, or to a function of the query. `faults` are used up first.

    A fault is `(status, body, headers)`, or the number of bytes after which to hang up.
    """

    url: str = ""
    files: dict = field(default_factory=dict)
    faults: dict = field(default_factory=dict)
    requests: list = field(default_factory=list)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site, address = self.server.site, urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        site.requests.append(Request(address.path, query, self.headers, time.monotonic()))
        faults = site.faults.get(address.path)
        fault = faults.pop(0) if faults else None
        data = site.files.get(address.path)
        if isinstance(fault, tuple):
            self.reply(*fault)
        elif data is None:
            self.reply(403, NO_SUCH_KEY)
        else:
            self.send_file(data(query) if callable(data) else data, fault)

    def send_file(self, data, cut):
        tag = f'"{zlib.crc32(data)}"'
        if self.headers["Range"] and self.headers["If-Range"] == tag:
            start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
            if start >= len(data):
                return self.reply(416, b"")
            span = f"bytes {start}-{len(data) - 1}/{len(data)}"
            return self.reply(206, data[start:], {"ETag": tag, "Content-Range": span}, cut)
        return self.reply(200, data, {"ETag": tag}, cut)

    def reply(self, status, body, headers=None, cut=None):
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[:cut])

    def log_message(self, *arguments):
        pass


def serve():
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.site = Site(f"http://127.0.0.1:{server.server_port}")
    threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
    yield server.site
    server.shutdown()
    server.server_close()


@pytest.fixture
def site():
    yield from serve()


@pytest.fixture
def other_site():
    yield from serve()


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that the client would have waited between attempts. Nor does it keep its pace."""
    asked = []
    seconds_to_wait = client._seconds_to_wait
    monkeypatch.setattr(client, "_seconds_to_wait", lambda s: asked.append(seconds_to_wait(s)) or 0)
    monkeypatch.setattr(client, "sleep", lambda seconds: None)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("EDGAR_IDENTITY", raising=False)
    monkeypatch.delenv("DART_API_KEY", raising=False)
    return asked
