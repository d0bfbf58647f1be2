"""Downloading a list of files into a folder, and accounting for each."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime
from itertools import islice
from pathlib import Path

from filelock import FileLock, Timeout

from filingmill_builder.base.errors import ServiceError, SetupError
from filingmill_builder.base.files import write_bytes
from filingmill_builder.base.progress import progress_bar
from filingmill_builder.fetch import Fetched
from filingmill_builder.fetch.client import AbsentError, BlockedError, Client, ReplyError

_FAILURES_IN_A_ROW = 3
_AGAIN = "what was fetched is kept, and the same command goes on from there"


@dataclass(frozen=True, slots=True)
class Wanted:
    """A file to save as `name`. One that is `listed` ought to be there; others may not exist.

    If the service lacks a file that is `settled`, later runs do not ask for it again.
    """

    name: str
    url: str
    verify: Callable[[Path], bool]
    listed: bool = False
    settled: bool = False
    query: Mapping[str, str] | None = None


def fetch_all(
    client: Client, wanted: Iterable[Wanted], limit: int | None, progress: bool, *, list_first: bool
) -> Fetched:
    """One file that fails does not stop the rest, but a service that is down or blocks us does.

    With `list_first`, all listings are read before any file, so that the bar knows the total.
    """
    if limit is not None and limit < 1:
        raise SetupError(f"the limit must be 1 or more, not {limit}")
    fetched = Fetched()
    with _claimed(client.folder):
        try:
            files = list(islice(wanted, limit)) if list_first else islice(wanted, limit)
            total = len(files) if isinstance(files, list) else limit
            with progress_bar(total, "files", progress) as bar:
                for _ in _download(client, files, fetched):
                    bar.update()
        except ServiceError as error:
            raise ServiceError(f"{error}; {_AGAIN} ({len(fetched.saved):,} saved now)") from None
    return fetched


def day_range(start: date | str | None, end: date | str | None) -> tuple[date | None, date | None]:
    """Return the first and the last day, checked. Either may be missing."""
    first, last = _day(start), _day(end)
    if first and last and first > last:
        raise SetupError(f"the first day, {first}, is after the last, {last}")
    if first and first > date.fromordinal(date.today().toordinal() + 1):
        raise SetupError(f"the first day, {first}, is yet to come")
    return first, last


def _day(day: date | str | None) -> date | None:
    if isinstance(day, datetime):
        return day.date()
    try:
        return date.fromisoformat(day) if isinstance(day, str) else day
    except ValueError as error:
        raise SetupError(f"{day!r} is not a day such as 2024-01-31") from error


def _download(client: Client, files: Iterable[Wanted], fetched: Fetched) -> Iterator[None]:
    in_a_row = 0
    for file in files:
        path = client.folder / file.name
        absence = client.notes / "absent" / path.name
        try:
            if path.exists():
                fetched.present.append(path)
            elif file.settled and absence.exists():
                fetched.absent.append(file.name)
            else:
                client.download(file.url, path, file.verify, file.query)
                fetched.saved.append(path)
            in_a_row = 0
        except AbsentError:
            in_a_row = 0
            if file.listed:
                fetched.failed[file.name] = "is listed, but the server does not have it"
            else:
                fetched.absent.append(file.name)
            if file.settled:
                write_bytes(absence, b"", durable=False)
        except ReplyError as error:
            fetched.failed[file.name] = str(error)
            in_a_row += 1
            if isinstance(error, BlockedError) or in_a_row >= _FAILURES_IN_A_ROW:
                raise
        yield


@contextmanager
def _claimed(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SetupError(f"{folder}: cannot be made a folder: {error.strerror}") from error
    try:
        with FileLock(folder / ".fetch.lock", timeout=0):
            yield
    except Timeout as error:
        raise SetupError(f"{folder}: another fetch is writing here") from error
