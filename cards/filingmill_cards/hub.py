"""A dataset repository on the Hugging Face Hub, as a folder that can be read and committed to."""

import hashlib
import logging
import re
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import httpx2
import pyarrow as pa
import pyarrow.parquet as pq
import tenacity
from huggingface_hub import (
    CommitOperationAdd,
    CommitOperationDelete,
    DatasetCard,
    HfApi,
    HfFileSystem,
)
from huggingface_hub.errors import (
    HfHubHTTPError,
    HFValidationError,
    RepositoryNotFoundError,
    RevisionNotFoundError,
)
from huggingface_hub.hf_api import DatasetInfo, GitRefs, RepoFile
from huggingface_hub.utils import (  # type: ignore[attr-defined]
    disable_progress_bars,
    parse_ratelimit_headers,
    validate_repo_id,
)
lazy import hf_xet  # type: ignore[import-untyped]

from filingmill_builder.base.errors import ServiceError, SetupError
from filingmill_builder.dataset.manifest import SHARD_PATH

ATTEMPTS = 8
_ATTEMPTS_TO_CONNECT = 3
_PASSING = (408, 429, 500, 502, 503, 504)
_BACKOFF = tenacity.wait_exponential(max=60)
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Entry:
    """A file to publish."""

    path: str
    size: int
    sha256: str

    @classmethod
    def of(cls, path: str, data: bytes) -> Entry:
        return cls(path, len(data), hashlib.sha256(data).hexdigest())


class Repository:
    """The files of `main` or a tag, as they were when this was made. It need not exist yet."""

    def __init__(self, name: str, branch: str = "main") -> None:
        try:
            validate_repo_id(name)
            if "/" not in name:
                raise HFValidationError
        except HFValidationError:
            raise SetupError(f"a repository on the Hub is named OWNER/NAME, not {name!r}") from None
        self.name, self._branch = name, branch
        self._answered = False
        self._api = HfApi(library_name="filingmill")
        self._fetched: dict[str, bytes] = {}
        self._revision: str | None = None
        self._look()

    @property
    def url(self) -> str:
        return f"{self._api.endpoint}/datasets/{self.name}"

    def files(self, folder: str = "") -> dict[str, int]:
        prefix = f"{folder}/" if folder else ""
        listed = sorted(path for path in self._files if path.startswith(prefix))
        return {path: self._files[path].size or 0 for path in listed}

    def read(self, path: str) -> bytes | None:
        if path in self._files and path not in self._fetched:
            self._fetched[path] = self._call(lambda: self._download(path))
        return self._fetched.get(path)

    def has(self, entry: Entry, content: Callable[[], bytes]) -> bool:
        """Whether the file is there with these bytes, which the Hub's hashes tell."""
        file = self._files.get(entry.path)
        if file is None or file.size not in (entry.size, None):
            return False
        if file.lfs:
            return file.lfs.sha256 == entry.sha256
        if re.fullmatch(SHARD_PATH, entry.path):  # its name holds its hash
            return True
        if file.xet_hash:
            return file.xet_hash == _xet_hash(content())
        return file.blob_id in _git_hashes(content())

    def rows(self, path: str, columns: list[str]) -> Iterator[dict[str, Any]]:
        """Yield some columns of a shard, without downloading the others."""

        def fetch() -> pa.Table:
            files = HfFileSystem(endpoint=self._api.endpoint, skip_instance_cache=True)
            address = f"datasets/{self.name}@{self._revision}/{path}"
            with files.open(address, "rb", cache_type="none") as file:
                return pq.ParquetFile(file, pre_buffer=True).read(columns, use_threads=False)

        for batch in self._call(fetch).to_batches(max_chunksize=1024):
            yield from batch.to_pylist()

    def refs(self) -> GitRefs:
        if not self.exists:
            return GitRefs([], [], [], [])
        ask = partial(self._api.list_repo_refs, self.name, repo_type="dataset")
        return self._call(lambda: ask(include_pull_requests=True))

    def check_card(self, card: str) -> None:
        self._call(lambda: DatasetCard(card).validate())

    def create(self, private: bool) -> None:
        self._call(
            lambda: self._api.create_repo(
                self.name, repo_type="dataset", private=private, exist_ok=True
            )
        )
        self._look()

    def commit(
        self,
        adds: Mapping[str, Path | bytes],
        deletes: Sequence[str],
        title: str,
        progress: bool = False,
    ) -> None:
        """Refused if someone else has committed since we looked, as their edit could be undone."""
        parent = self._revision

        def send() -> str:
            operations: list[CommitOperationAdd | CommitOperationDelete] = [
                *(CommitOperationDelete(path) for path in deletes if path in self._files),
                *(CommitOperationAdd(path, source) for path, source in adds.items()),
            ]
            return self._api.create_commit(
                self.name,
                operations,
                commit_message=title,
                repo_type="dataset",
                parent_commit=parent,
            ).oid

        with nullcontext() if progress and sys.stderr.isatty() else disable_progress_bars():
            # A commit may land although its answer is lost, and a file cannot be deleted twice.
            self._revision = self._call(send, before_again=self._look if deletes else None)

    def tag(self, tag: str) -> bool:
        """Whether the tag is new."""

        def create() -> bool:
            try:
                self._api.create_tag(
                    self.name, tag=tag, revision=self._revision, repo_type="dataset"
                )
            except HfHubHTTPError as error:
                if _status(error) != 409:
                    raise
                return False
            return True

        return self._call(create)

    def purge(self, tags: Sequence[str], is_ours: Callable[[str], bool]) -> None:
        """Delete `tags`, squash `main` into one commit, and erase our large files that it lacks."""
        for tag in tags:
            self._call(partial(self._delete_tag, tag))
        self._call(lambda: self._api.super_squash_history(self.name, repo_type="dataset"))
        self._look()
        files = self._files.values()
        in_use = {file.lfs.sha256 if file.lfs else file.xet_hash for file in files}
        # The list of large files is by LFS hash, so without one a file is known only by its name.
        unhashed = {file.path for file in files if file.xet_hash and not file.lfs}

        def erase() -> None:
            unused = [
                file
                for file in self._api.list_lfs_files(self.name, repo_type="dataset")
                if is_ours(file.filename)
                and file.file_oid not in in_use
                and file.filename not in unhashed
            ]
            self._api.permanently_delete_lfs_files(
                self.name, unused, rewrite_history=False, repo_type="dataset"
            )

        self._call(erase)

    def _delete_tag(self, tag: str) -> None:
        with suppress(RevisionNotFoundError):
            self._api.delete_tag(self.name, tag=tag, repo_type="dataset")

    def _look(self) -> None:
        def ask() -> DatasetInfo | None:
            with suppress(RepositoryNotFoundError, RevisionNotFoundError):
                return self._api.dataset_info(
                    self.name,
                    revision=self._branch,
                    expand=["sha", "private", "lastModified", "usedStorage"],
                )
            return None

        info = self._call(ask)
        self._answered, self.exists = True, info is not None
        self.private = info and info.private
        self.modified = info.last_modified if info else None
        self._revision = info.sha if info else None
        self._files = self._call(self._list) if info else {}
        self.stored_bytes = (info and info.used_storage) or sum(self.files().values())

    def _list(self) -> dict[str, RepoFile]:
        """Page through the tree, as the `siblings` of a large repository are cut short."""
        tree = self._api.list_repo_tree(
            self.name, recursive=True, revision=self._revision, repo_type="dataset"
        )
        return {entry.path: entry for entry in tree if isinstance(entry, RepoFile)}

    def _download(self, path: str) -> bytes:
        with tempfile.TemporaryDirectory() as cache, disable_progress_bars():
            file = self._api.hf_hub_download(
                self.name, path, repo_type="dataset", revision=self._revision, cache_dir=cache
            )
            return Path(file).read_bytes()

    def _call[T](
        self, request: Callable[[], T], before_again: Callable[[], None] | None = None
    ) -> T:
        """The client retries uploads by itself, but not commits, tags or questions."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_is_passing),
            wait=_wait,
            stop=self._gives_up,
            before=lambda state: (
                before_again() if before_again and state.attempt_number > 1 else None
            ),
            before_sleep=_tell_of_wait,
            reraise=True,
        )
        try:
            return retrying(request)
        except (httpx2.HTTPError, OSError, ValueError, RuntimeError) as error:
            raise self._explained(error) from error

    def _gives_up(self, state: tenacity.RetryCallState) -> bool:
        """Soon, if there has never been a connection: the network or the address is wrong."""
        self._answered |= bool(state.outcome and _status(state.outcome.exception()))
        return state.attempt_number >= (ATTEMPTS if self._answered else _ATTEMPTS_TO_CONNECT)

    def _explained(self, error: BaseException) -> ServiceError | SetupError:
        cause = " ".join(str(getattr(error, "server_message", None) or error).split())
        if isinstance(error, httpx2.TransportError) and not self._answered:
            return SetupError(f"{self.name}: cannot reach the Hub at {self._api.endpoint}: {cause}")
        if _status(error) == 412:
            return ServiceError(
                f"{self.name} was changed on the Hub meanwhile: run again to resume"
            )
        if _is_passing(error):
            return ServiceError(f"{self.name}: the Hub still fails ({cause}): run again to resume")
        if re.search(r"storage (limit|quota)", cause, re.IGNORECASE):
            return SetupError(
                f"{self.name}: the account's storage is full ({cause}): make the repository public,"
                " free some storage or buy more, and run again to resume"
            )
        if _status(error) in (401, 403) or isinstance(error, PermissionError):
            return SetupError(
                f"{self.name}: the Hub refuses ({cause}): run `hf auth login`, or set HF_TOKEN,"
                " with a token that may write there"
            )
        return SetupError(f"{self.name}: the Hub refuses: {cause}")


def _status(error: BaseException | None) -> int | None:
    """Return the HTTP status. Xet gives it only in the message of a ConnectionError."""
    if isinstance(error, HfHubHTTPError):
        return error.response.status_code
    stated = re.search(r"HTTP status \w+ error \((\d{3})", str(error))
    return int(stated[1]) if stated else None


def _is_passing(error: BaseException) -> bool:
    """The client wraps the failure of an upload or a download in an error of its own."""
    if status := _status(error):
        return status in _PASSING
    if isinstance(error, httpx2.TransportError | ConnectionError | TimeoutError):
        return True
    return error.__cause__ is not None and _is_passing(error.__cause__)


def _wait(state: tenacity.RetryCallState) -> float:
    """As long as the Hub asks, if it does."""
    error = state.outcome and state.outcome.exception()
    if isinstance(error, HfHubHTTPError):
        limit = parse_ratelimit_headers(error.response.headers)
        if limit and not limit.remaining:
            return float(limit.reset_in_seconds + 1)
        if (asked := error.response.headers.get("Retry-After", "")).isdecimal():
            return float(asked)
    return _BACKOFF(state)


def _tell_of_wait(state: tenacity.RetryCallState) -> None:
    _log.warning(
        "filingmill: the Hub is busy or away; trying again in %.0f s", state.upcoming_sleep
    )


def _git_hashes(content: bytes) -> list[str]:
    blob = b"blob %d\0%s" % (len(content), content)
    return [
        hashlib.new(kind, blob, usedforsecurity=False).hexdigest() for kind in ("sha1", "sha256")
    ]


def _xet_hash(content: bytes) -> str:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "file").write_bytes(content)
        return str(hf_xet.hash_files([str(Path(folder, "file"))])[0].hash)
