"""A process for the Hub's real clients, which read their endpoint once, when they are imported."""

import os
import sys
import time
from contextlib import contextmanager
from functools import partial

from hub_server import HubServer

from filingmill_builder.base.errors import FilingmillError
from filingmill_builder.workers import Failure, Pool


class Client:
    """`client.publish(...)` is `filingmill.publish(...)` there, and so on. See also `load`."""

    def __init__(self, pool, environment):
        self._pool, self.environment = pool, environment

    def __getattr__(self, name):
        def call(*arguments, **options):
            task = partial(_call, self.environment, name, arguments)
            [(_, result)] = self._pool.map(task, [options])
            if isinstance(result, FilingmillError):
                raise result
            assert not isinstance(result, Failure), result.cause
            return result

        return call


@contextmanager
def hub_and_client(home, xet=False):
    with HubServer() as hub, Pool(1) as pool:
        yield hub, Client(pool, hub.environment(home, xet))


def load(*arguments, columns, **options):
    """The rows that `datasets.load_dataset` gives, with pictures as their sizes."""
    import datasets
    from huggingface_hub import HfFileSystem

    HfFileSystem.clear_instance_cache()
    datasets.config.USE_PARQUET_EXPORT = False  # it would ask the viewer, which is another host
    datasets.disable_progress_bars()
    rows = datasets.load_dataset(*arguments, **options)
    return [{name: getattr(row[name], "size", row[name]) for name in columns} for row in rows]


def _call(environment, name, arguments, options):
    if "huggingface_hub" not in sys.modules:
        os.environ.update(environment)
        sys.addaudithook(_only_loopback)
        time.sleep = partial(lambda sleep, seconds: sleep(seconds / 200), time.sleep)
    import filingmill

    try:
        return (load if name == "load" else getattr(filingmill, name))(*arguments, **options)
    except FilingmillError as error:
        return error


def _only_loopback(event, arguments):
    """Ends the process, since the clients pass over a call that merely fails."""
    if event == "socket.getaddrinfo" and arguments[0] != "127.0.0.1":
        print(f"a client was about to look up {arguments[0]}", file=sys.stderr, flush=True)
        os._exit(3)
