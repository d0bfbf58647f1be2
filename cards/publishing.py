"""Publishing a dataset or a benchmark set, and regenerating the card of one that is on the Hub."""

import hashlib
import json
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from builder.dataset.manifest import MANIFEST
from builder.dataset.store import Store
from builder.errors import SetupError
from builder.files import StrPath
from builder.progress import progress_bar
from cards import card, findings
from cards.card import DATASET, FORECAST_SET, README, Choices
from cards.commits import Commit, plan_commits
from cards.hub import Repository
from cards.notes import Notes
from cards.parcel import Entry, is_ours, pack
from cards.set_cards import ANSWERS

_TAG = re.compile(r"\w+(?:[.-]\w+)*", re.ASCII)


@dataclass(frozen=True)
class Request:
    """The options of `filingmill publish`."""

    repository: str
    choices: Choices
    public: bool
    tag: str | None
    with_answers: bool
    dry_run: bool
    progress: bool


@dataclass(frozen=True)
class Publication:
    """What was done or, in a dry run, would be. `sent` has each file's size by path."""

    url: str
    tag: str
    private: bool
    created: bool
    sent: dict[str, int]
    removed: list[str]
    unchanged: int
    commits: int
    warnings: list[str]


def publish(location: StrPath, request: Request) -> Publication:
    store = Store(location)
    kind = card.kind_of(store)
    _check_request(request, kind, store)
    manifest = store.read(MANIFEST) or b""
    entries = {
        entry.path: entry for entry in pack(store, kind, request.with_answers, request.progress)
    }
    hub = Repository(request.repository)
    _check_repository(hub, kind, request.tag, manifest)
    notes = _merged_notes(store, hub, request.choices)
    made = card.card_files(store, notes, Choices(), request.with_answers)
    entries |= {path: Entry(path, len(data), _sha256(data)) for path, data in made.items()}
    parcel = _Parcel(store, made)
    adds = [
        e
        for e in entries.values()
        if not hub.has(e.path, e.size, e.sha256, partial(parcel.read, e))
    ]
    deletes = [path for path in hub.files() if is_ours(kind, path) and path not in entries]
    commits = plan_commits(adds, deletes)
    default_tag = f"snapshot-{_sha256(manifest)[:12]}{'-answers' if request.with_answers else ''}"
    result = Publication(
        url=hub.url,
        tag=request.tag or default_tag,
        private=bool(hub.private) if hub.exists else not request.public,
        created=not hub.exists,
        sent={entry.path: entry.size for commit in commits for entry in commit.adds},
        removed=deletes,
        unchanged=len(entries) - len(adds),
        commits=len(commits),
        warnings=list(_warnings(store, hub, request, notes, deletes)),
    )
    if not request.dry_run:
        _send(hub, parcel, commits, result, request.progress)
    return result


def regenerate_on_hub(name: str, choices: Choices, output: StrPath | None) -> str:
    """Commit the card and its charts if they have changed, or else write them into `output`."""
    hub = Repository(name)
    if not hub.exists:
        raise SetupError(
            f"{name} is not a folder here, nor a dataset on the Hub that you may read;"
            " for a private one, run `hf auth login`"
        )
    notes = card.notes_of(hub)
    notes.repository = name
    made = card.card_files(hub, notes, choices, with_answers=ANSWERS in hub.files())
    if output is not None:
        return card.save(made, card.card_folder(output))
    changed = {
        path: data
        for path, data in made.items()
        if not hub.has(path, len(data), _sha256(data), partial(bytes, data))
    }
    if changed:
        hub.commit(changed, [], "Regenerate the card")
    return made[README].decode("utf-8")


@dataclass(frozen=True)
class _Parcel:
    """Where the bytes are: the card's files are `made`, and the others are in `store`."""

    store: Store
    made: dict[str, bytes]

    def read(self, entry: Entry) -> bytes:
        return self.made.get(entry.path) or self.store.read(entry.path) or b""

    def source(self, entry: Entry, staging: Path) -> Path | bytes:
        """What the client can upload. A build may have changed a file since it was checked."""
        if not entry.path.endswith(".parquet"):
            data = self.read(entry)
            if _sha256(data) != entry.sha256:
                raise SetupError(f"{self.store.name}: {entry.path} has just changed: publish again")
            return data
        if self.store.local:
            return Path(self.store.path(entry.path))
        with self.store.open(entry.path) as file, (staging / entry.sha256).open("wb") as copy:
            shutil.copyfileobj(file, copy, 1 << 23)
        return staging / entry.sha256


def _check_request(request: Request, kind: str, store: Store) -> None:
    if request.with_answers and kind != FORECAST_SET:
        raise SetupError(f"--with-answers is for a forecast set, and {store.name} is none")
    if request.tag is not None and (not _TAG.fullmatch(request.tag) or request.tag == "main"):
        raise SetupError(f"a tag is a name such as v1.0 or 2026-q4, and not {request.tag!r}")


def _check_repository(hub: Repository, kind: str, tag: str | None, manifest: bytes) -> None:
    if MANIFEST in hub.files():
        theirs = None
        with suppress(ValueError, KeyError, TypeError):
            theirs = json.loads(hub.read(MANIFEST) or b"")["kind"]
        if theirs != kind:
            raise SetupError(f"{hub.name} holds another kind of data: name another repository")
    if tag and hub.tagged(tag, MANIFEST) not in (None, manifest):
        raise SetupError(f"{hub.name} has the tag {tag} on another snapshot: choose another tag")


def _merged_notes(store: Store, hub: Repository, choices: Choices) -> Notes:
    notes = card.notes_of(store)
    if notes.repository != hub.name:
        notes.repository, notes.published = hub.name, set()
    notes.adopt(card.notes_of(hub))
    card.apply_choices(choices, notes, store)
    notes.mark_published()
    return notes


def _warnings(
    store: Store, hub: Repository, request: Request, notes: Notes, deletes: list[str]
) -> Iterator[str]:
    for path in findings.stale_reports(store, _sha256(store.read(MANIFEST) or b"")):
        yield f"{path} measured an earlier snapshot, and the card says so"
    if "license" not in notes.front:
        yield "the card names no licence: choose one with --license"
    if request.public and hub.private:
        yield "the repository exists and stays private: change that in its settings on the Hub"
    if ANSWERS in deletes:
        yield "the answers were published before, and stay in the repository's history and tags"
    if card.kind_of(store) == DATASET:
        for path in hub.files("data"):
            if path.endswith(".parquet") and not is_ours(DATASET, path):
                yield f"{path} on the Hub is not ours: it stays, and load_dataset will read it too"


def _send(
    hub: Repository, parcel: _Parcel, commits: list[Commit], plan: Publication, progress: bool
) -> None:
    if commits:
        hub.check_card(parcel.made[README].decode("utf-8"))
    if not hub.exists:
        hub.create(plan.private)
    with progress_bar(sum(plan.sent.values()), "B", progress) as bar:
        for number, commit in enumerate(commits, 1):
            with TemporaryDirectory() as staging:
                adds = {entry.path: parcel.source(entry, Path(staging)) for entry in commit.adds}
                hub.commit(adds, commit.deletes, f"Publish {plan.tag} ({number} of {len(commits)})")
            bar.update(sum(entry.size for entry in commit.adds))
    hub.tag(plan.tag)
    with suppress(PermissionError):  # a folder that may only be read can still be published
        card.save(parcel.made, parcel.store)


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
