"""Publishing a dataset or a benchmark set, and regenerating the card of one that is on the Hub."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from filingmill_builder.base.errors import ServiceError, SetupError
from filingmill_builder.base.files import StrPath
from filingmill_builder.base.progress import progress_bar
from filingmill_builder.dataset.manifest import MANIFEST
from filingmill_builder.dataset.store import Store
from filingmill_cards import card, findings
from filingmill_cards.card import DATASET, FORECAST_SET, README, Choices
from filingmill_cards.commits import Commit, plan_commits
from filingmill_cards.draft import Folder, Record
from filingmill_cards.hub import Repository
from filingmill_cards.notes import Notes
from filingmill_cards.packing import Entry, is_data, is_ours, pack
from filingmill_cards.parcel import Parcel
from filingmill_forecast_bench.sets import ANSWERS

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
    hub = Repository(request.repository)
    notes = _merged_notes(store, hub, kind)
    draft = card.draft_card(store, notes, request.choices, request.with_answers)
    notes.mark_published()
    entries = pack(store, kind, request.with_answers, request.progress)
    parcel = Parcel(store, kind, entries, card.card_files(draft, notes))
    if request.tag:
        _check_tag(Repository(hub.name, request.tag), request.tag, parcel)
    adds, deletes = parcel.changes(hub)
    commits = plan_commits(adds, deletes)
    result = Publication(
        url=hub.url,
        tag=request.tag or f"snapshot-{parcel.snapshot[:12]}",
        private=bool(hub.private) if hub.exists else not request.public,
        created=not hub.exists,
        sent={entry.path: entry.size for commit in commits for entry in commit.adds},
        removed=deletes,
        unchanged=len(parcel.entries) - len(adds),
        commits=len(commits),
        warnings=list(_warnings(parcel, hub, request, notes, deletes)),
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
    made = card.card_files(card.draft_card(hub, notes, choices, ANSWERS in hub.files()), notes)
    if output is not None:
        return card.save(made, card.card_folder(output))
    changed = {
        path: data
        for path, data in made.items()
        if not hub.has(Entry.of(path, data), partial(bytes, data))
    }
    if changed:
        hub.commit(changed, [], "Regenerate the card")
    return made[README].decode("utf-8")


def _check_request(request: Request, kind: str, store: Store) -> None:
    if request.with_answers and kind != FORECAST_SET:
        raise SetupError(f"--with-answers is for a forecast set, and {store.name} is none")
    if request.tag is not None and (not _TAG.fullmatch(request.tag) or request.tag == "main"):
        raise SetupError(f"a tag is a name such as v1.0 or 2026-q4, and not {request.tag!r}")


def _check_tag(tagged: Repository, tag: str, parcel: Parcel) -> None:
    if tagged.exists:
        adds, deletes = parcel.changes(tagged)
        if any(map(is_data, [*deletes, *(entry.path for entry in adds)])):
            raise SetupError(f"{tagged.name} has the tag {tag} on another snapshot: choose another")


def _merged_notes(store: Store, hub: Repository, kind: str) -> Notes:
    notes, theirs = card.notes_of(store), card.notes_of(hub)
    if MANIFEST in hub.files():
        foreign = _manifest_of(hub).get("kind") != kind
    else:  # `push_to_hub` records columns and sizes, which `datasets` would hold our shards to
        foreign = "dataset_info" in theirs.front
    if foreign:
        raise SetupError(f"{hub.name} holds another kind of data: name another repository")
    if notes.repository != hub.name:
        notes.repository, notes.published = hub.name, set()
    notes.adopt(theirs)
    return notes


def _manifest_of(folder: Folder) -> Record:
    with suppress(ValueError, TypeError):
        return dict(json.loads(folder.read(MANIFEST) or b""))
    return {}


def _warnings(
    parcel: Parcel, hub: Repository, request: Request, notes: Notes, deletes: list[str]
) -> Iterator[str]:
    for path in findings.stale_reports(parcel.store, parcel.snapshot):
        yield f"{path} measured an earlier snapshot, and the card says so"
    if "license" not in notes.front:
        yield "the card names no licence: choose one with --license"
    if request.public and hub.private:
        yield "the repository exists and stays private: change that in its settings on the Hub"
    if ANSWERS in deletes:
        yield "the answers were published before, and stay in the repository's history and tags"
    ours, theirs = (_manifest_of(folder).get("withdrawn", []) for folder in (parcel.store, hub))
    if deletes and set(ours) - set(theirs):
        yield "withdrawn filings that were published stay in the repository's history and tags"
    for path in hub.files("data") if parcel.kind == DATASET else ():
        if re.fullmatch(r"data/[^/]+/[^/]+/[^/]+\.parquet", path) and not is_ours(DATASET, path):
            yield f"{path} on the Hub is not ours: it stays, and load_dataset will read it too"


def _send(
    hub: Repository, parcel: Parcel, commits: list[Commit], plan: Publication, progress: bool
) -> None:
    if commits:
        hub.check_card(parcel.made[README].decode("utf-8"))
    if not hub.exists:
        hub.create(plan.private)
    with progress_bar(sum(plan.sent.values()), "B", progress) as bar:
        for number, commit in enumerate(commits, 1):
            with TemporaryDirectory() as staging:
                adds = {entry.path: parcel.source(entry, Path(staging)) for entry in commit.adds}
                title = f"Publish {plan.tag} ({number} of {len(commits)})"
                hub.commit(adds, commit.deletes, title, progress)
            bar.update(sum(entry.size for entry in commit.adds))
    if not hub.tag(plan.tag) and commits:
        plan.warnings.append(f"{plan.tag} stays on its commit: the same data, with an older card")
    try:
        card.save(parcel.made, parcel.store)
    except (OSError, ServiceError) as error:  # a folder that may only be read is published too
        plan.warnings.append(f"the card was published, but not kept here: {error}")
