"""What the remote engines share: a client that times one attempt, and the meaning of a status."""

import base64
import os
import re
import threading
import time
from http import HTTPStatus
from typing import Any

import httpx2

from filingmill_builder.base.errors import FilingmillError, InputError, ServiceError, SetupError

_WRONG_SETUP = (
    HTTPStatus.UNAUTHORIZED,
    HTTPStatus.PAYMENT_REQUIRED,
    HTTPStatus.FORBIDDEN,
    HTTPStatus.NOT_FOUND,
)
_WILL_NOT_TAKE = (
    HTTPStatus.BAD_REQUEST,
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    HTTPStatus.UNSUPPORTED_MEDIA_TYPE,
    HTTPStatus.UNPROCESSABLE_CONTENT,
)
_NO_SUCH_MODEL = re.compile(
    r"invalid[_ ]model|model[_ ](?:not[_ ]found|decommissioned)|not a valid model", re.IGNORECASE
)
# Servers also answer 400 for these, which would be the same for every picture.
_FOR_EVERY_PICTURE = re.compile(
    r"temperature|max_(?:completion_)?tokens['\"`]? (?:is|must)|unsupported[_ ]parameter|api[_ ]key"
    r"|credit|billing|multimodal|only supported by certain models|not support (?:image|vision)",
    re.IGNORECASE,
)


class TimedClient(httpx2.Client):
    """Knows when each thread last sent a request, so that latency leaves out the retries."""

    def __init__(self) -> None:
        self._sent = threading.local()
        super().__init__(follow_redirects=True, event_hooks={"request": [self._note_time]})

    def _note_time(self, request: httpx2.Request) -> None:
        self._sent.at = time.perf_counter()

    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        try:
            return super().send(request, **options)
        except httpx2.RemoteProtocolError as error:
            # Mistral's SDK retries a network error, but not a server that hangs up.
            raise httpx2.ReadError(str(error), request=request) from error

    def seconds(self) -> float:
        return time.perf_counter() - float(self._sent.at)


def address(variable: str) -> str | None:
    """The server that an environment variable names, if it is set."""
    url = os.environ.get(variable, "").strip()
    if url and not url.lower().startswith(("http://", "https://")):
        raise SetupError(f"{variable} must start with http:// or https://")
    return url or None


def data_url(data: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode('ascii')}"


def failure(engine: str, status: int, body: str, key: str) -> FilingmillError:
    """The error for a reply that the SDK gave up on, without the key that some servers quote."""
    said = " ".join((body.replace(key, "[key]") if key else body).split())[:300]
    message = f"{engine} answered {status}: {said}"
    if status in (*_WILL_NOT_TAKE, HTTPStatus.NOT_FOUND) and _NO_SUCH_MODEL.search(body):
        kind = engine.partition(":")[0]
        advice = f"the model is retired or misspelled: name a current one, as {kind}:MODEL"
        return SetupError(f"{message} ({advice})")
    if status in _WRONG_SETUP:
        return SetupError(f"{message} (check the key, the model's name and the address)")
    if status in _WILL_NOT_TAKE:
        return SetupError(message) if _FOR_EVERY_PICTURE.search(body) else InputError(message)
    return ServiceError(message)
