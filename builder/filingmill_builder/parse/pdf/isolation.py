"""Runs PDFium in a process of its own.

PDFium is not thread-safe, cannot be told to stop, and unpacks whatever a file asks it to. Apart, a
file that crashes it or passes a limit is refused, and the caller goes on.
"""

import atexit
import os
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import Any

from filingmill_builder.base import limits
from filingmill_builder.base.body import Body
from filingmill_builder.base.errors import InputError
from filingmill_builder.parse.pdf.page import Outline, Page, Pdf
from filingmill_builder.workers import Failure, Limits, Pool

LIMITS = Limits(seconds=60.0, memory=1_000 * limits.MB)

_MOST_SENT = 4 * limits.MB
_LEAST_TASK_PAGES = 50
_MOST_TASKS = 40
_lock = threading.Lock()
_pools: dict[int, Pool] = {}


def run(module: str, name: str, tasks: Iterable[Any]) -> list[Any]:
    """The result of this package's function `module.name` for each task."""
    function: Callable[[Any], Any] = partial(_call, module, name)
    with _lock:
        # A forked child must not talk to its parent's process.
        pool = _pools.pop(os.getpid(), None) or Pool(1, LIMITS)
        atexit.unregister(pool.close)
        try:
            results = [_checked(result) for _, result in pool.map(function, tasks, ordered=True)]
        except BaseException:
            pool.close()
            raise
        _pools[os.getpid()] = pool
        atexit.register(pool.close)
        return results


def scan_file(body: Body) -> Pdf:
    """Read the text layer of a `sendable` file."""
    outline: Outline = run("opening", "outline", [body])[0]
    indexes = range(outline.pages)
    step = max(_LEAST_TASK_PAGES, len(indexes) // _MOST_TASKS)
    tasks = [(body, indexes[start : start + step], outline.has_layers) for start in indexes[::step]]
    pages: list[Page] = [page for some in run("scanning", "scan", tasks) for page in some]
    return Pdf(outline, pages, {i: page.lacks for i, page in enumerate(pages) if page.lacks}, {})


@contextmanager
def sendable(body: Body) -> Iterator[Body]:
    """`body` as a whole file or as few bytes, either of which is cheap to send with each task."""
    if isinstance(body.store, str) and len(body) == os.path.getsize(body.store):
        yield Body.of(os.path.abspath(body.store))
    elif len(body) <= _MOST_SENT:
        yield Body.of(body.read())
    else:
        with tempfile.NamedTemporaryFile(suffix=".pdf", delete_on_close=False) as file:
            file.writelines(body.chunks())
            file.close()
            yield Body.of(file.name)


def _call(module: str, name: str, task: Any) -> Any:
    # By name, so that only the other process loads PDFium.
    return getattr(import_module(f"{__package__}.{module}"), name)(task)


def _checked(result: Any) -> Any:
    if isinstance(result, Failure):
        raise InputError(result.cause)
    return result
