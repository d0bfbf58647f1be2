"""`releases.json`, which lists the snapshots that were published, and the card's table of them."""

import re

import msgspec

from filingmill_builder.base.errors import SetupError
from filingmill_cards.draft import Folder, Record, read_json
from filingmill_cards.markup import fenced, table, text, visible

RELEASES = "releases.json"
_FORMAT_VERSION = 1
_HEADERS = ("Tag", "Date", "Converter", "Filings", "Tokens", "Added", "Withdrawn")
_TEX_MARKS = re.compile(r"[&%$#_]")
_TEX_COMMANDS = re.compile(r"[\\{}~^`]")


class Release(msgspec.Struct, omit_defaults=True):
    """One tagged snapshot. A count is None where it is unknown, and in a benchmark set.

    `added` and `withdrawn` count filings since the release before. A `removed` tag no longer loads.
    """

    tag: str
    snapshot: str
    date: str
    filings: int | None = None
    tokens: int | None = None
    added: int | None = None
    withdrawn: int | None = None
    converters: list[str] = []
    removed: bool = False


def read_releases(folder: Folder) -> list[Release]:
    """Return the releases, oldest first."""
    if folder.read(RELEASES) is None:
        return []
    try:
        stored = read_json(folder, RELEASES, _FORMAT_VERSION).get("releases")
        return msgspec.convert(stored, list[Release])
    except msgspec.ValidationError as error:
        raise SetupError(f"{folder.name}: its {RELEASES} is damaged: {error}") from None


def releases_file(releases: list[Release]) -> bytes:
    record = {"format_version": _FORMAT_VERSION, "releases": releases}
    return msgspec.json.format(msgspec.json.encode(record), indent=1) + b"\n"


def releases_section(releases: list[Release]) -> list[str]:
    if not releases:
        return []
    return [
        "## Releases",
        "Pass a tag to `load_dataset` as `revision` to get that release. Added and withdrawn"
        " filings are counted from the release before.",
        table(_HEADERS, map(_row, reversed(releases)), labels=3),
    ]


def citation(front: Record, repository: str | None, releases: list[Release]) -> list[str]:
    """Return a BibTeX entry for the latest release. The repository's owner is its author."""
    fields = {"title": _tex(front["pretty_name"])}
    if repository:
        fields["author"] = f"{{{_tex(repository.partition('/')[0])}}}"
        fields["howpublished"] = f"\\url{{https://huggingface.co/datasets/{visible(repository)}}}"
    if releases:
        fields |= {"year": _tex(releases[-1].date[:4]), "version": _tex(releases[-1].tag)}
    fields["note"] = "Converted with filingmill"
    key = re.sub(r"\W+", "_", repository or "filings")
    lines = (f"  {name} = {{{value}}}," for name, value in fields.items())
    return ["## Citation", fenced("bibtex", f"@misc{{{key},", *lines, "}")]


def _row(release: Release) -> list[str]:
    counts = (release.filings, release.tokens, release.added, release.withdrawn)
    return [
        text(release.tag) + (" (removed)" if release.removed else ""),
        text(release.date),
        ", ".join(map(text, release.converters)),
        *("unknown" if count is None else f"{count:,}" for count in counts),
    ]


def _tex(value: object) -> str:
    return _TEX_MARKS.sub(r"\\\g<0>", _TEX_COMMANDS.sub("", visible(value)))
