"""The folders in which a job keeps its working files, and an overlap its checkpoints."""

import hashlib
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.files import StrPath
from filingmill_builder.dataset.folder import Dataset
from filingmill_builder.dataset.store import STATE
from filingmill_dedup.pages import Part
from filingmill_dedup.scan import checkpoint_path

_METHOD = 1
"""Raised whenever words or their hashes change, which makes older checkpoints useless."""


@contextmanager
def resumable(dataset: Dataset, parent: StrPath | None, *settings: object) -> Iterator[Path]:
    """A folder for an overlap with these settings. Those for an older snapshot are removed."""
    with _claimed(dataset, parent, "overlap") as home:
        snapshot = _name(_METHOD, dataset.manifest_sha256)
        for old in home.glob("run-*"):
            if not old.name.startswith(f"run-{snapshot}-"):
                shutil.rmtree(old)
        yield home / f"run-{snapshot}-{_name(*settings)}"


@contextmanager
def scratch(dataset: Dataset, parent: StrPath | None) -> Iterator[Path]:
    """A folder for a search for duplicates, which takes the place of any that a kill has left."""
    with _claimed(dataset, parent, "dedup") as home:
        (home / "run").mkdir(exist_ok=True)
        try:
            yield home / "run"
        finally:
            shutil.rmtree(home / "run", ignore_errors=True)


def release(folder: Path, parts: Iterable[Part]) -> None:
    """Remove what a finished scan leaves, unless the scan of another reference needs it."""
    paths = [checkpoint_path(folder, part) for part in parts]
    for path in paths:
        path.unlink(missing_ok=True)
    if not any(paths[0].parent.glob("*.npz")):
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _claimed(dataset: Dataset, parent: StrPath | None, job: str) -> Iterator[Path]:
    """By default on the dataset's own disk, as the system's temporary folder may be memory."""
    if parent is None and dataset.store.local:
        home = Path(dataset.store.path(STATE), job)
    else:
        parent = parent or Path.home() / ".cache" / "filingmill"
        home = Path(parent, f"dataset-{_name(dataset.store.path())}", job)
    home.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(home / "lock").acquire(blocking=False)
    except Timeout:
        raise SetupError(f"{dataset.store.name}: another {job} is in progress there") from None
    with held:
        yield home


def _name(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:12]
