"""What the remote engines share: a client that times one attempt, and the meaning of a status."""

import base64
import threading
import time
from http import HTTPStatus

import httpx2

from builder.errors import FilingmillError, InputError, ServiceError, SetupError

_WRONG_SETUP = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND)


class TimedClient(httpx2.Client):
    """Knows when each thread last sent a request, so that latency leaves out the retries."""

    def __init__(self) -> None:
        self._sent = threading.local()
        super().__init__(follow_redirects=True, event_hooks={"request": [self._note_time]})

    def _note_time(self, request: httpx2.Request) -> None:
        self._sent.at = time.perf_counter()

    def seconds(self) -> float:
        return time.perf_counter() - float(self._sent.at)


def data_url(data: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode('ascii')}"


def failure(engine: str, status: int, body: str, key: str) -> FilingmillError:
    """The error for a reply that the SDK gave up on, without the key that some servers quote."""
    said = " ".join((body.replace(key, "[key]") if key else body).split())[:300]
    message = f"{engine} answered {status}: {said}"
    if status in _WRONG_SETUP:
        return SetupError(f"{message} (check the key, the model's name and the address)")
    if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
        return InputError(message)
    return ServiceError(message)
