"""Requests at a set pace, with retries, and downloads that go on where they stopped."""

import logging
import ssl
from collections.abc import Callable, Mapping
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from time import monotonic, sleep, time
from typing import Any, Self
from urllib.parse import quote

import httpx2
import tenacity

from filingmill_builder.base.errors import ServiceError, SetupError
from filingmill_builder.base.files import write_text

type Judge = Callable[[int, bytes], None]

ATTEMPTS = 5
_FIRST_WAIT = 2.0
_LONGEST_WAIT = 3600.0
_TIMEOUT = 60.0
_HEAD = 1 << 16
_GONE = (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)
_log = logging.getLogger("filingmill.fetch")


class AbsentError(Exception):
    """The service says that it has no such file."""


class ReplyError(ServiceError):
    """One request went wrong, and may go right next time, after `wait` seconds if that is known."""

    wait: float | None = None


class BlockedError(ReplyError):
    """The service takes no requests for now."""


class BannedError(BlockedError):
    """The service refuses this address for `wait` seconds, and any request starts them anew."""

    def __init__(self, message: str, wait: float) -> None:
        super().__init__(message)
        self.wait = wait


class Client:
    """A connection to one service, for downloads into `folder`.

    `judge` gets a reply's status and first bytes, and raises where they tell of a refusal.
    `ciphers` are offered after Python's own. `notes` is the hidden folder for what a later run
    should know about this server.
    """

    def __init__(
        self,
        service: str,
        servers: list[str],
        folder: Path,
        *,
        rate: float,
        agent: str,
        judge: Judge,
        ciphers: tuple[str, ...] = (),
    ) -> None:
        try:
            urls = [httpx2.URL(server) for server in servers]
        except httpx2.InvalidURL as error:
            raise SetupError(f"the server's address is not valid: {error}") from error
        if any(url.scheme not in ("http", "https") or not url.host for url in urls):
            raise SetupError("the server's address must start with https:// or http://")
        self.folder = folder
        self.notes = folder / ".fetch" / quote(urls[0].netloc, safe="")
        self._ban = self.notes / "banned-until"
        self._service = service
        self._origins = {(url.scheme, url.netloc) for url in urls}
        self._interval = 1 / rate
        self._next_turn = 0.0
        self._judge = judge
        self._http = httpx2.Client(
            headers=[(b"User-Agent", agent.encode())],
            verify=_tls_context(ciphers),
            timeout=_TIMEOUT,
            follow_redirects=True,
            event_hooks={"request": [self._before_request]},
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def get[Result](
        self, url: str, parse: Callable[[bytes], Result], query: Mapping[str, Any] | None = None
    ) -> Result:
        """Return a small reply, parsed. If `parse` cannot take it, it is asked for again."""

        def attempt() -> Result:
            reply = self._http.get(url, params=query)
            self._check(reply, reply.content[:_HEAD])
            try:
                return parse(reply.content)
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                raise ReplyError(f"{self._service} sent something other than a listing") from error

        return self._retried(attempt)

    def download(
        self, url: str, path: Path, verify: Callable[[Path], bool], query: Mapping[str, Any] | None
    ) -> None:
        """Download to a hidden file, and rename it to `path` once `verify` finds it whole."""
        partial = _Partial(path)

        def attempt() -> None:
            reply = self._receive(url, query, partial)
            try:
                with partial.file.open("rb") as file:
                    self._check(reply, file.read(_HEAD))
                if not verify(partial.file):
                    raise ReplyError(f"{self._service} sent a damaged file, or no filing")
            except Exception:
                partial.remove()
                raise
            partial.finish()

        self._retried(attempt)

    def _receive(
        self, url: str, query: Mapping[str, Any] | None, partial: _Partial
    ) -> httpx2.Response:
        with self._http.stream("GET", url, params=query, headers=partial.range()) as reply:
            if reply.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                partial.remove()
            if not reply.is_success:
                self._check(reply, reply.read()[:_HEAD])
            partial.write(reply)
        return reply

    def _check(self, reply: httpx2.Response, head: bytes) -> None:
        try:
            self._judge(reply.status_code, head)
            if reply.status_code in _GONE:
                raise AbsentError
            if reply.status_code == HTTPStatus.TOO_MANY_REQUESTS:
                raise BlockedError(f"{self._service} says that there were too many requests")
            if not reply.is_success:
                raise ReplyError(f"{self._service} answered with status {reply.status_code}")
        except ReplyError as error:
            with suppress(ValueError):
                error.wait = max(int(reply.headers.get("Retry-After", "")), error.wait or 0)
            if isinstance(error, BannedError):
                write_text(self._ban, str(time() + min(error.wait or 0, _LONGEST_WAIT)))
            raise

    def _retried[Result](self, attempt: Callable[[], Result]) -> Result:
        """Run `attempt` until it succeeds. A ban is waited out once, and a second one is raised."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_is_worth_retrying),
            stop=tenacity.stop_after_attempt(ATTEMPTS),
            wait=_seconds_to_wait,
            sleep=sleep,
            reraise=True,
        )
        try:
            with suppress(BannedError):
                self._wait_out_ban()
                return retrying(attempt)
            self._wait_out_ban()
            return retrying(attempt)
        except httpx2.RequestError as error:
            # The error holds the request, and so any key in it: only its kind is passed on.
            cause = f"the connection to {self._service} failed ({_kind_of(error)})"
        raise ReplyError(cause)

    def _wait_out_ban(self) -> None:
        """The ban's end is kept on disk, so that a run which is started again keeps silent too."""
        with suppress(FileNotFoundError, ValueError):
            seconds = min(float(self._ban.read_bytes()) - time(), _LONGEST_WAIT)
            if seconds > 0:
                message = "%s is blocking this address: waiting %d seconds for the block to end"
                _log.warning(message, self._service, round(seconds))
                sleep(seconds)
            self._ban.unlink()

    def _before_request(self, request: httpx2.Request) -> None:
        """Runs for redirects too, which count against the rate and might carry the identity off."""
        if (request.url.scheme, request.url.netloc) not in self._origins:
            raise ServiceError(f"{self._service} redirects to another server, {request.url.host}")
        sleep(max(self._next_turn - monotonic(), 0))
        self._next_turn = monotonic() + self._interval


class _Partial:
    """A download under way, with the server's mark of the version that it is a part of."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.file = path.with_name(f".{path.name}.part")
        self._version = path.with_name(f".{path.name}.version")

    def range(self) -> dict[bytes, bytes]:
        """The headers that ask for the rest, if the file has not changed meanwhile."""
        if not (self.file.exists() and self._version.exists()):
            return {}
        return {
            b"Range": b"bytes=%d-" % self.file.stat().st_size,
            b"If-Range": self._version.read_bytes(),
            b"Accept-Encoding": b"identity",
        }

    def write(self, reply: httpx2.Response) -> None:
        if reply.status_code != HTTPStatus.PARTIAL_CONTENT:
            self._restart(reply.headers)
        elif not reply.headers.get("Content-Range", "").startswith(f"bytes {self._size()}-"):
            self.remove()
            raise ReplyError("the server sent another part of the file than was asked for")
        with self.file.open("ab") as file:
            file.writelines(reply.iter_bytes())

    def finish(self) -> None:
        self.file.replace(self._path)
        self.remove()

    def remove(self) -> None:
        self.file.unlink(missing_ok=True)
        self._version.unlink(missing_ok=True)

    def _size(self) -> int:
        return self.file.stat().st_size if self.file.exists() else 0

    def _restart(self, headers: httpx2.Headers) -> None:
        self.remove()
        self._path.parent.mkdir(parents=True, exist_ok=True)
        tag = "" if "Content-Encoding" in headers else headers.get("ETag", "")
        if version := tag if tag.startswith('"') else headers.get("Last-Modified"):
            self._version.write_bytes(version.encode())


def _tls_context(ciphers: tuple[str, ...]) -> ssl.SSLContext:
    """The usual context with more ciphers. Certificates and host names are checked as ever."""
    context = httpx2.create_ssl_context()
    if ciphers:
        usual = [cipher["name"] for cipher in context.get_ciphers()]
        context.set_ciphers(":".join([*usual, *ciphers]))
    return context


def _tls_error(error: BaseException | None) -> ssl.SSLError | None:
    while error and not isinstance(error, ssl.SSLError):
        error = error.__cause__ or error.__context__
    return error if isinstance(error, ssl.SSLError) else None


def _kind_of(error: httpx2.RequestError) -> str:
    tls = _tls_error(error)
    if isinstance(tls, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted: {getattr(tls, 'verify_message', tls)}"
    reason = getattr(tls, "reason", None)
    return f"TLS: {reason}" if reason else type(error).__name__


def _is_worth_retrying(error: BaseException) -> bool:
    if isinstance(error, httpx2.RequestError):
        return not isinstance(_tls_error(error), ssl.SSLCertVerificationError)
    return isinstance(error, ReplyError) and not isinstance(error, BannedError)


def _seconds_to_wait(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked = error.wait if isinstance(error, ReplyError) else None
    usual = _FIRST_WAIT * 2 ** (state.attempt_number - 1)
    return min(usual if asked is None else asked, _LONGEST_WAIT)
