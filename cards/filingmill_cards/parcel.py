"""All that one `publish` puts in a repository, and how that differs from what is there."""

import hashlib
import shutil
from functools import partial
from pathlib import Path

from filingmill_builder.base.errors import SetupError
from filingmill_builder.dataset.manifest import MANIFEST
from filingmill_builder.dataset.store import Store
from filingmill_cards.card import DATASET
from filingmill_cards.hub import Repository
from filingmill_cards.packing import Entry, is_data, is_ours


class Parcel:
    """The card's files are `made`, and the bytes of the other `entries` are in `store`."""

    def __init__(
        self, store: Store, kind: str, entries: list[Entry], made: dict[str, bytes]
    ) -> None:
        self.store, self.kind, self.made = store, kind, made
        self.entries = {entry.path: entry for entry in entries}
        self.entries |= {path: Entry.of(path, data) for path, data in made.items()}

    @property
    def snapshot(self) -> str:
        """A dataset's manifest names all its data. A set's leaves out its review and answers."""
        if self.kind == DATASET:
            return self.entries[MANIFEST].sha256
        lines = (f"{e.sha256} {path}\n" for path, e in self.entries.items() if is_data(path))
        return hashlib.sha256("".join(sorted(lines)).encode()).hexdigest()

    def changes(self, hub: Repository) -> tuple[list[Entry], list[str]]:
        """What to send, and what to remove."""
        adds = [e for e in self.entries.values() if not hub.has(e, partial(self._read, e))]
        ours = (path for path in hub.files() if is_ours(self.kind, path))
        return adds, [path for path in ours if path not in self.entries]

    def source(self, entry: Entry, staging: Path) -> Path | bytes:
        """What the client can upload. A build may have changed a file since it was checked."""
        if not entry.path.endswith(".parquet"):
            data = self._read(entry)
            if Entry.of(entry.path, data) != entry:
                raise SetupError(f"{self.store.name}: {entry.path} has just changed: publish again")
            return data
        if self.store.local:
            return Path(self.store.path(entry.path))
        with self.store.open(entry.path) as file, (staging / entry.sha256).open("wb") as copy:
            shutil.copyfileobj(file, copy, 1 << 23)
        return staging / entry.sha256

    def _read(self, entry: Entry) -> bytes:
        return self.made.get(entry.path) or self.store.read(entry.path) or b""
