"""Dividing the changes to a repository into commits, of which the last has the card."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from filingmill_cards.card import README
from filingmill_cards.packing import Entry, is_bulk

FILES_A_COMMIT = 100
BYTES_A_COMMIT = 5_000_000_000


@dataclass
class Commit:
    adds: list[Entry] = field(default_factory=list)
    deletes: list[str] = field(default_factory=list)

    def takes(self, other: Commit) -> bool:
        adds = self.adds + other.adds
        return (
            len(adds) + len(self.deletes) + len(other.deletes) <= FILES_A_COMMIT
            and sum(entry.size for entry in adds) <= BYTES_A_COMMIT
        )

    def extend(self, other: Commit) -> None:
        self.adds += other.adds
        self.deletes += other.deletes


def plan_commits(adds: list[Entry], deletes: list[str]) -> list[Commit]:
    """A folder's new shards replace its old ones at once, so a kill leaves no filing there twice.

    Only a folder that is too large for one commit has both for a while.
    """
    folders: dict[str, Commit] = defaultdict(Commit)
    last = Commit()
    for entry in sorted(adds, key=lambda entry: (entry.path == README, entry.path)):
        (folders[_folder(entry.path)] if is_bulk(entry.path) else last).adds.append(entry)
    for path in deletes:
        (folders[_folder(path)] if is_bulk(path) else last).deletes.append(path)
    commits: list[Commit] = []
    for name in sorted(folders, key=lambda name: (not folders[name].adds, name)):
        for piece in _pieces(folders[name]):
            if not commits or not commits[-1].takes(piece):
                commits.append(Commit())
            commits[-1].extend(piece)
    return [*commits, last] if last.adds or last.deletes else commits


def _pieces(folder: Commit) -> Iterator[Commit]:
    if Commit().takes(folder):
        yield folder
    else:
        yield from (Commit(adds=[entry]) for entry in folder.adds)
        yield from (Commit(deletes=[path]) for path in folder.deletes)


def _folder(path: str) -> str:
    return path.rpartition("/")[0]
