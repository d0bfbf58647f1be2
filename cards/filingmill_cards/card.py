"""Making the card of a dataset or a benchmark set, and writing it into its folder."""

import re
from dataclasses import dataclass

import msgspec

from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.files import StrPath
from filingmill_builder.base.outputs import output_folder
from filingmill_builder.dataset.manifest import KIND as DATASET
from filingmill_builder.dataset.manifest import MANIFEST, STATS
from filingmill_builder.dataset.store import Store
from filingmill_cards.contents import CHARTS, check_archive
from filingmill_cards.dataset_card import draft_dataset
from filingmill_cards.draft import README, Draft, Folder, read_json
from filingmill_cards.notes import MARKER_START, Notes, compose, read_notes
from filingmill_cards.releases import Release, read_releases
lazy from filingmill_cards.set_cards import draft_forecast_set, draft_ocr_set
lazy from filingmill_forecast_bench import sets as forecast
lazy from filingmill_ocr_bench import sets as ocr

_PICTURE = re.compile(r"charts/[^/.][^/]*\.(?:svg|png|jpe?g|webp|gif)", re.IGNORECASE)


@dataclass(frozen=True)
class Choices:
    """What the user states for a card. Later cards keep it. An `archive_size` of 0 removes it."""

    license: str | None = None
    archive_size: int | str | None = None


def write_card(
    location: StrPath, choices: Choices | None = None, output: StrPath | None = None
) -> str:
    """Write the card and its charts into the folder at `location`, or else into `output`."""
    folder = Store(location)
    files = card_files(folder, notes_of(folder), choices or Choices(), read_releases(folder))
    return save(files, folder) if output is None else save_copy(files, output)


def copy_card(original: StrPath, copy: StrPath) -> None:
    """Write a derived dataset's card. Its first takes the original's licence and notes."""
    source, folder = Store(original), Store(copy)
    notes = notes_of(folder)
    if MARKER_START.encode() not in (folder.read(README) or b""):
        for path in picture_paths(source):
            folder.write(path, source.read(path) or b"")
        notes = notes_of(source)
        notes.repository, notes.published = None, set()
        notes.choices.pop("archive_size", None)  # a subset is no random sample of the archive
    save(card_files(folder, notes, Choices(), read_releases(folder)), folder)


def picture_paths(folder: Folder) -> list[str]:
    """The charts, and the pictures that the user has put beside them."""
    return [path for path in folder.files("charts") if _PICTURE.fullmatch(path)]


def save_copy(files: dict[str, bytes], output: StrPath) -> str:
    """Write a card and its charts into another folder. Any other README there is refused."""
    folder = Store(output_folder(output))
    if (old := folder.read(README)) and MARKER_START.encode() not in old:
        raise SetupError(
            f"{folder.name} has a {README} that is no card of ours: name another folder"
        )
    return save({path: files[path] for path in files if not path.startswith("reports/")}, folder)


def notes_of(folder: Folder) -> Notes:
    return read_notes(folder.read(README), f"{folder.name}/{README}")


def card_files(
    folder: Folder,
    notes: Notes,
    choices: Choices,
    releases: list[Release],
    with_answers: bool = False,
    publishing: bool = False,
) -> dict[str, bytes]:
    """Return the charts, any report that had to be cleaned and, last, the card, by path."""
    try:
        _apply_choices(choices, notes, folder)
        draft = _draft(folder, notes, releases, with_answers)
    except KeyError as key:
        raise SetupError(
            f"{folder.name}: its manifest, statistics or a report lacks {key}: write them again"
        ) from None
    notes.sort_out(draft)
    if publishing:
        notes.mark_published()
    return draft.files | {README: compose(draft, notes).encode("utf-8")}


def _draft(folder: Folder, notes: Notes, releases: list[Release], with_answers: bool) -> Draft:
    kind = kind_of(folder)
    if kind == DATASET:
        return draft_dataset(folder, notes, releases)
    if kind == ocr.KIND:
        return draft_ocr_set(folder, notes)
    return draft_forecast_set(folder, notes, with_answers)


def save(files: dict[str, bytes], folder: Store) -> str:
    """Write those of a card's `files` that have changed, and give its text."""
    folder.remove(*(path for path in CHARTS if path not in files and folder.read(path)))
    for path, data in files.items():
        if folder.read(path) != data:
            folder.write(path, data)
    return files[README].decode("utf-8")


def kind_of(folder: Folder) -> str:
    stored = folder.read(MANIFEST)
    if stored is None:
        raise SetupError(f"{folder.name} is not a dataset or a benchmark set: it has no {MANIFEST}")
    kind = stated_kind(stored)
    if kind != DATASET and kind not in (ocr.KIND, forecast.KIND):
        raise SetupError(f"{folder.name}: its {MANIFEST} is not that of a dataset or benchmark set")
    return kind


def stated_kind(manifest: bytes) -> str:
    """Return what a manifest says that it describes, or "" if it is not one of ours."""
    try:
        return str(msgspec.json.decode(manifest, type=dict).get("kind", ""))
    except msgspec.DecodeError:
        return ""


def _apply_choices(choices: Choices, notes: Notes, folder: Folder) -> None:
    if choices.license is not None:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9.+-]*", choices.license):
            raise SetupError(
                f"a licence is named by its id on the Hub, such as cc-by-4.0 or other,"
                f" and not {choices.license!r}"
            )
        notes.front["license"] = choices.license.lower()
        if notes.front["license"] != "other":
            notes.front.pop("license_name", None)
            notes.front.pop("license_link", None)
    if choices.archive_size in (0, "0"):
        notes.choices.pop("archive_size", None)
    elif choices.archive_size is not None:
        if kind_of(folder) != DATASET:
            raise SetupError(f"{folder.name} is a benchmark set, and no sample of an archive")
        check_archive(read_json(folder, STATS), str(choices.archive_size))
        notes.choices["archive_size"] = str(choices.archive_size).strip()
