"""Making the card of a dataset or a benchmark set, and writing it into its folder."""

import json
import re
from dataclasses import dataclass

from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.files import StrPath
from filingmill_builder.dataset.manifest import KIND, MANIFEST
from filingmill_builder.dataset.reading import STATS
from filingmill_builder.dataset.store import Store
from filingmill_cards.dataset_card import draft_dataset
from filingmill_cards.draft import Draft, Folder, read_json
from filingmill_cards.notes import MARKER_START, Notes, compose, read_notes
from filingmill_cards.set_cards import draft_forecast_set, draft_ocr_set
from filingmill_cards.sizes import check_archive
from filingmill_forecast_bench import sets as forecast
from filingmill_ocr_bench import sets as ocr

README = "README.md"
DATASET, OCR_SET, FORECAST_SET = KIND, ocr.KIND, forecast.KIND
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
    notes = notes_of(folder)
    files = card_files(draft_card(folder, notes, choices or Choices()), notes)
    return save(files, folder if output is None else card_folder(output))


def copy_card(original: StrPath, copy: StrPath) -> None:
    """Give a dataset that was made from another a card with that one's licence and notes."""
    source, folder = Store(original), Store(copy)
    for path in picture_paths(source):
        folder.write(path, source.read(path) or b"")
    notes = notes_of(source)
    save(card_files(draft_card(folder, notes, Choices()), notes), folder)


def picture_paths(folder: Folder) -> list[str]:
    """The charts, and the pictures that the user has put beside them."""
    return [path for path in folder.files("charts") if _PICTURE.fullmatch(path)]


def card_folder(output: StrPath) -> Store:
    """A folder to write a copy of a card into. Another README there is not ours to replace."""
    folder = Store(output)
    if (old := folder.read(README)) and MARKER_START.encode() not in old:
        raise SetupError(
            f"{folder.name} has a {README} that is no card of ours: name another folder"
        )
    return folder


def notes_of(folder: Folder) -> Notes:
    return read_notes(folder.read(README), f"{folder.name}/{README}")


def draft_card(folder: Folder, notes: Notes, choices: Choices, with_answers: bool = False) -> Draft:
    """The generated part of a card. `notes` takes the choices."""
    kind = kind_of(folder)
    try:
        _apply_choices(choices, notes, folder)
        if kind == DATASET:
            draft = draft_dataset(folder, notes)
        elif kind == OCR_SET:
            draft = draft_ocr_set(folder, notes)
        else:
            draft = draft_forecast_set(folder, notes, with_answers)
    except KeyError as key:
        raise SetupError(
            f"{folder.name}: its manifest, statistics or a report lacks {key}: write them again"
        ) from None
    notes.sort_out(draft)
    return draft


def card_files(draft: Draft, notes: Notes) -> dict[str, bytes]:
    """The charts and, last, the card, by path."""
    return draft.charts | {README: compose(draft, notes).encode("utf-8")}


def save(files: dict[str, bytes], folder: Store) -> str:
    """Write those of a card's `files` that have changed, and give its text."""
    for path, data in files.items():
        if folder.read(path) != data:
            folder.write(path, data)
    return files[README].decode("utf-8")


def kind_of(folder: Folder) -> str:
    stored = folder.read(MANIFEST)
    if stored is None:
        raise SetupError(f"{folder.name} is not a dataset or a benchmark set: it has no {MANIFEST}")
    try:
        kind = json.loads(stored)["kind"]
    except ValueError, KeyError, TypeError:
        kind = None
    if kind not in (DATASET, OCR_SET, FORECAST_SET):
        raise SetupError(f"{folder.name}: its {MANIFEST} is not that of a dataset or benchmark set")
    return str(kind)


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
