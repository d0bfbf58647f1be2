"""A Dask cluster that the user named with `--scheduler`."""

import sys
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

lazy import distributed

from filingmill_builder.base.errors import ServiceError, SetupError, require

_CONNECT_SECONDS = 10


class Parcel:
    """Arguments that Dask passes on whole. It would search lists and tuples for tasks."""

    def __init__(self, *values: Any) -> None:
        self.values = values


def connect(address: str) -> Any:
    """Return a `distributed.Client`, for the caller to close."""
    require("cluster", "distributed")
    dask: Any = distributed  # Its calls have no types.
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SetupError(f"no Dask scheduler answers at {address}: {error}") from None
    if not client.nthreads():
        print(f"filingmill: waiting for a worker to join {address}", file=sys.stderr)
    return client


@contextmanager
def cluster_errors() -> Iterator[None]:
    """Turn the loss of the cluster into a ServiceError."""
    try:
        yield
    except (CancelledError, distributed.KilledWorker, OSError) as error:
        raise ServiceError(f"the cluster failed: {error}. Run the same command again") from error
