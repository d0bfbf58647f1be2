"""Publishing a dataset or a benchmark set, and regenerating the card of one that is on the Hub."""

import hashlib
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from filingmill_builder.base.errors import ServiceError, SetupError
from filingmill_builder.base.files import StrPath
from filingmill_builder.base.progress import progress_bar
from filingmill_builder.dataset.folder import Dataset, open_dataset
from filingmill_builder.dataset.manifest import FORMAT_VERSION, MANIFEST, STATS
from filingmill_builder.dataset.manifest import KIND as DATASET
from filingmill_builder.dataset.store import Store
from filingmill_cards import card, findings
from filingmill_cards.card import Choices
from filingmill_cards.draft import README, Folder, read_json
from filingmill_cards.hub import Entry, Repository
from filingmill_cards.markup import counted, size, some, visible
from filingmill_cards.notes import Notes
from filingmill_cards.parcel import Commit, Parcel, is_data, is_ours, plan_commits
from filingmill_cards.releases import RELEASES, Release, read_releases, releases_file
from filingmill_cards.succession import Succession, compare
from filingmill_forecast_bench import sets as forecast

FREE_PRIVATE_BYTES = 100_000_000_000
_TAG = re.compile(r"\w+(?:[.-]\w+)*", re.ASCII)
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    """The options of `filingmill publish`."""

    repository: str
    choices: Choices
    public: bool
    tag: str | None
    with_answers: bool
    replace: bool
    purge: bool
    dry_run: bool
    progress: bool


@dataclass(frozen=True)
class Publication:
    """What was done or, in a dry run, would be.

    `sent` has each file's size by path. `storage` is the most bytes that the repository needs for
    it, history included. `purged_tags` are those that `purge` deleted.
    """

    url: str
    tag: str
    private: bool
    created: bool
    sent: dict[str, int]
    removed: list[str]
    unchanged: int
    commits: int
    storage: int
    purged_tags: list[str]
    warnings: list[str]


def publish(location: StrPath, request: Request) -> Publication:
    store = Store(location)
    kind = card.kind_of(store)
    _check_request(request, kind, store)
    if kind == DATASET:
        _refuse_personal_data(open_dataset(location))
    hub = Repository(request.repository)
    notes = _merged_notes(store, hub, kind)
    parcel = Parcel(store, kind, hub, request.with_answers, request.progress)
    tags = [tag.name for tag in hub.refs().tags]
    releases = read_releases(hub) or _unlisted_releases(hub, kind, tags)
    succession = _succession(parcel, hub, releases, request.replace)
    tag = request.tag or _default_tag(parcel.snapshot, releases)
    if request.tag in tags:
        _check_tag(Repository(hub.name, tag), tag, parcel)
    if not releases or (releases[-1].tag, releases[-1].snapshot) != (tag, parcel.snapshot):
        releases.append(_release(store, kind, tag, parcel.snapshot, datetime.now(UTC), succession))
    for release in releases:
        release.removed = release.tag != tag and (request.purge or release.tag not in tags)
    parcel.add({RELEASES: releases_file(releases)})
    parcel.add(
        card.card_files(
            store, notes, request.choices, releases, request.with_answers, publishing=True
        )
    )
    adds, deletes = parcel.changes(hub)
    commits = plan_commits(adds, deletes)
    result = Publication(
        url=hub.url,
        tag=tag,
        private=bool(hub.private) if hub.exists else not request.public,
        created=not hub.exists,
        sent={entry.path: entry.size for commit in commits for entry in commit.adds},
        removed=deletes,
        unchanged=len(parcel.entries) - len(adds),
        commits=len(commits),
        storage=hub.stored_bytes + sum(entry.size for entry in adds),
        purged_tags=[old for old in tags if request.purge and old != tag],
        warnings=[*succession.warnings, *_warnings(parcel, hub, request, notes, succession)],
    )
    for notice in _notices(result, hub, request):
        _log.warning("filingmill: %s", notice)
    if not request.dry_run:
        _send(hub, parcel, commits, result, request.progress)
        if request.purge:
            hub.purge(tags, partial(is_ours, kind))
        _finish(hub, parcel, result)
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
    made = card.card_files(hub, notes, choices, read_releases(hub), forecast.ANSWERS in hub.files())
    if output is not None:
        return card.save_copy(made, output)
    changed = {
        path: data
        for path, data in made.items()
        if not hub.has(Entry.of(path, data), partial(bytes, data))
    }
    if changed:
        hub.commit(changed, [], "Regenerate the card")
    return made[README].decode("utf-8")


def _check_request(request: Request, kind: str, store: Store) -> None:
    if request.with_answers and kind != forecast.KIND:
        raise SetupError(f"--with-answers is for a forecast set, and {store.name} is none")
    if request.tag is not None and (not _TAG.fullmatch(request.tag) or request.tag == "main"):
        raise SetupError(f"a tag is a name such as v1.0 or 2026-q4, and not {request.tag!r}")


def _refuse_personal_data(dataset: Dataset) -> None:
    if flagged := dataset.flagged_ids():
        name = dataset.store.name
        folder = "PARENT" if dataset.manifest.parent else name
        report = f"{folder}/personal_data.jsonl"
        if dataset.manifest.format_version < FORMAT_VERSION:
            report += f", which `filingmill build -o {folder}` writes"
        raise SetupError(
            f"{name}: social security, bank account or resident registration numbers seem to be in"
            f" {counted(len(flagged), 'filing')} ({some(flagged)}). Nothing was sent."
            f" Read {report}. Then run `filingmill build -o {folder}` with --mask ID,"
            " --withdraw ID or --accept ID" + ", and derive again" * bool(dataset.manifest.parent)
        )


def _check_tag(tagged: Repository, tag: str, parcel: Parcel) -> None:
    adds, deletes = parcel.changes(tagged)
    if any(map(is_data, [*deletes, *(entry.path for entry in adds)])):
        raise SetupError(f"{tagged.name} has the tag {tag} on another snapshot: choose another")


def _merged_notes(store: Store, hub: Repository, kind: str) -> Notes:
    notes, theirs = card.notes_of(store), card.notes_of(hub)
    if (manifest := hub.read(MANIFEST)) is not None:
        foreign = card.stated_kind(manifest) != kind
    else:  # `push_to_hub` records columns and sizes, which `datasets` would hold our shards to
        foreign = "dataset_info" in theirs.front
    if foreign:
        raise SetupError(f"{hub.name} holds another kind of data: name another repository")
    if notes.repository != hub.name:
        notes.repository, notes.published = hub.name, set()
    notes.adopt(theirs)
    return notes


def _succession(
    parcel: Parcel, hub: Repository, releases: list[Release], replace: bool
) -> Succession:
    """Refuse to lose anything that is live, unless the user has said to replace it."""
    succession = compare(parcel, hub, releases)
    if succession.losses:
        losses = ", and ".join(succession.losses)
        if not replace:
            raise SetupError(
                f"{parcel.store.name} does not continue {hub.name}: publishing it would {losses}."
                " Nothing was sent. Publish from the folder that made the last release, name"
                " another repository, or pass --replace"
            )
        succession.warnings.append(f"--replace lets this {losses}")
    return succession


def _default_tag(snapshot: str, releases: list[Release]) -> str:
    unchanged = releases and releases[-1].snapshot == snapshot
    return releases[-1].tag if unchanged else f"snapshot-{snapshot[:12]}"


def _release(
    folder: Folder, kind: str, tag: str, snapshot: str, time: datetime | None, change: Succession
) -> Release:
    release = Release(tag, snapshot, time.date().isoformat() if time else "")
    if kind == DATASET:
        stats = read_json(folder, STATS)
        release.filings, release.tokens = stats["filings"], stats["tokens"]
        release.added, release.withdrawn = change.added, change.withdrawn
        release.converters = list(stats["converter_versions"])
    return release


def _unlisted_releases(hub: Repository, kind: str, tags: list[str]) -> list[Release]:
    """Read the releases of a dataset that has no `releases.json` from its tags."""
    revisions = {tag: Repository(hub.name, tag) for tag in tags if kind == DATASET}
    releases = []
    for tag in sorted(revisions, key=lambda tag: str(revisions[tag].modified)):
        tagged = revisions[tag]
        if (manifest := tagged.read(MANIFEST)) and STATS in tagged.files():
            snapshot = hashlib.sha256(manifest).hexdigest()
            releases.append(_release(tagged, kind, tag, snapshot, tagged.modified, Succession()))
    return releases


def _notices(plan: Publication, hub: Repository, request: Request) -> Iterator[str]:
    """What the user is told before anything is sent."""
    if plan.sent and (request.progress or request.dry_run):
        yield (
            f"{size(sum(plan.sent.values()))} to send. With its history, {hub.name} needs up to"
            f" {size(plan.storage)} of {'private' if plan.private else 'public'} storage"
        )
    if plan.sent and plan.private and plan.storage > FREE_PRIVATE_BYTES:
        yield (
            f"{size(plan.storage)} is more than the {size(FREE_PRIVATE_BYTES)} that a free account"
            " may store in private. Without a paid plan, make the repository public"
        )
    if request.purge:
        tags = ", ".join(map(visible, plan.purged_tags)) or "none"
        yield f"--purge erases the history of {hub.name} for good. Tags that will go: {tags}"


def _warnings(
    parcel: Parcel, hub: Repository, request: Request, notes: Notes, succession: Succession
) -> Iterator[str]:
    for path in findings.stale_reports(parcel.store, parcel.snapshot):
        yield f"{path} measured an earlier snapshot, and the card says so"
    if "license" not in notes.front:
        yield "the card names no licence: choose one with --license"
    if request.public and hub.private:
        yield "the repository exists and stays private: change that in its settings on the Hub"
    if request.purge:
        refs = hub.refs()
        for ref in [*refs.branches, *refs.converts, *(refs.pull_requests or ())]:
            if ref.name != "main":
                yield f"{visible(ref.ref)} is not purged, and may keep withdrawn text: delete it"
    elif forecast.ANSWERS in hub.files().keys() - parcel.entries.keys():
        yield "the answers were published before, and stay in the history and tags: see --purge"
    elif succession.erases_text:
        yield "withdrawn or masked text stays in the history and older tags: see --purge"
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


def _finish(hub: Repository, parcel: Parcel, plan: Publication) -> None:
    """Tag the snapshot, and keep its card and releases in the folder."""
    if not hub.tag(plan.tag) and plan.commits:
        plan.warnings.append(f"{plan.tag} stays on its commit: the same data, with an older card")
    try:
        card.save(parcel.made, parcel.store)
    except (OSError, ServiceError) as error:  # a folder that may only be read is published too
        plan.warnings.append(f"the card was published, but not kept here: {error}")
