"""The folder in which an overlap keeps its index and checkpoints, so that it can resume."""

import hashlib
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from builder.dataset.folder import Dataset
from builder.dataset.store import STATE
from builder.errors import SetupError
from builder.files import StrPath
from dedup.pages import Part
from dedup.scan import checkpoint_path

_METHOD = 1
"""Raised whenever words or their hashes change, which makes older checkpoints useless."""


@contextmanager
def workspace(dataset: Dataset, parent: StrPath | None, *settings: object) -> Iterator[Path]:
    """A folder for this dataset and these settings. Those for an older dataset are removed."""
    home = working_home(dataset, parent) / "overlap"
    home.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(home / "lock").acquire(blocking=False)
    except Timeout:
        raise SetupError(f"{dataset.store.name}: another overlap is in progress there") from None
    with held:
        snapshot = _name(_METHOD, dataset.manifest_sha256)
        for old in home.glob("run-*"):
            if not old.name.startswith(f"run-{snapshot}-"):
                shutil.rmtree(old)
        yield home / f"run-{snapshot}-{_name(*settings)}"


def working_home(dataset: Dataset, parent: StrPath | None) -> Path:
    """By default on the dataset's own disk, as the system's temporary folder may be memory."""
    if parent is None and dataset.store.local:
        return Path(dataset.store.path(STATE))
    parent = Path(parent or Path.home() / ".cache" / "filingmill")
    return parent / f"dataset-{_name(dataset.store.path())}"


def release(folder: Path, parts: Iterable[Part]) -> None:
    """Remove what a finished scan leaves, unless the scan of another reference needs it."""
    paths = [checkpoint_path(folder, part) for part in parts]
    for path in paths:
        path.unlink(missing_ok=True)
    if not any(paths[0].parent.glob("*.npz")):
        shutil.rmtree(folder, ignore_errors=True)


def _name(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:12]
