"""A file server on loopback that can be told to misbehave."""

import ssl
import subprocess
import threading
import time
import zlib
from contextlib import contextmanager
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
    `gate` sees every request before them, and may return a reply in place of the file.
    """

    url: str = ""
    files: dict = field(default_factory=dict)
    faults: dict = field(default_factory=dict)
    requests: list = field(default_factory=list)
    gate: object = lambda: None


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site, address = self.server.site, urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        site.requests.append(Request(address.path, query, self.headers, time.monotonic()))
        if refusal := site.gate():
            return self.reply(*refusal)
        faults = site.faults.get(address.path)
        fault = faults.pop(0) if faults else None
        data = site.files.get(address.path)
        if isinstance(fault, tuple):
            return self.reply(*fault)
        if data is None:
            return self.reply(403, NO_SUCH_KEY)
        return self.send_file(data(query) if callable(data) else data, fault)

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


@contextmanager
def serve(tls=None):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    if tls:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
    server.site = Site(f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}")
    threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
    try:
        yield server.site
    finally:
        server.shutdown()
        server.server_close()


@pytest.fixture
def site():
    with serve() as site:
        yield site


@pytest.fixture
def other_site():
    with serve() as site:
        yield site


@pytest.fixture(scope="session")
def tls_files(tmp_path_factory):
    """An RSA key, certificates for this address and for another name, and a DH group."""
    folder = tmp_path_factory.mktemp("tls")
    certificate = "req -x509 -key key.pem -subj /CN=test -addext subjectAltName="
    for command in (
        "genpkey -algorithm RSA -out key.pem",
        "genpkey -genparam -algorithm DH -pkeyopt group:ffdhe2048 -out dh.pem",
        f"{certificate}IP:127.0.0.1 -out right.pem",
        f"{certificate}DNS:other.example -out other.pem",
    ):
        subprocess.run(["openssl", *command.split()], cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture
def serve_tls(tls_files):
    """Start a server that speaks only TLS 1.2, with one cipher."""

    def start(cipher, certificate="right.pem"):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.maximum_version = ssl.TLSVersion.TLSv1_2
        context.set_ciphers(cipher)
        context.load_dh_params(tls_files / "dh.pem")
        context.load_cert_chain(tls_files / certificate, tls_files / "key.pem")
        return serve(context)

    return start


@dataclass
class Clock:
    """Time that passes only while the client sleeps. `waits` leaves out its pace."""

    now: float = 1e9
    waits: list = field(default_factory=list)

    def sleep(self, seconds):
        self.now += seconds
        if seconds > 1:
            self.waits.append(round(seconds))


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(client, "sleep", clock.sleep)
    monkeypatch.setattr(client, "time", lambda: clock.now)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("EDGAR_IDENTITY", raising=False)
    monkeypatch.delenv("DART_API_KEY", raising=False)
    return clock
