"""The user's own part of a card: found in the old card, and put back into the new one.

A comment at the card's end holds a digest of each generated block and front matter entry. All else
is the user's, wherever it stands, and so is a generated block that the user has changed.
"""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import yaml

from builder.errors import SetupError
from cards.draft import Draft, Record, refuse_newer
from cards.markup import text

MARKER_START = "<!-- filingmill:"
_VERSION = 1
_FRONT = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_MARKER = re.compile(MARKER_START + r" [^{\n]*(\{.*\}) -->")
_MARKER_NOTE = "this line lets `filingmill card` tell its own text from yours."
_BLOCK = re.compile(r"^.*\S.*(?:\n(?!#{1,6} ).*\S.*)*", re.MULTILINE)
_HEADING = re.compile(r"^(?=#{1,2} )", re.MULTILINE)
_ALWAYS_GENERATED = ("size_categories",)


class Note(NamedTuple):
    """A section of the user's, which follows the generated section named `after`."""

    after: str
    markdown: str

    @property
    def heading(self) -> str:
        return self.markdown.partition("\n")[0]


@dataclass
class Notes:
    """`published` has digests of the sections and entries that `publish` has sent from here."""

    front: Record = field(default_factory=dict)
    sections: list[Note] = field(default_factory=list)
    archive_size: str | None = None
    repository: str | None = None
    published: set[str] = field(default_factory=set)

    @property
    def address(self) -> str:
        """What a reader of the card gives to `load_dataset`, as a literal."""
        return json.dumps(self.repository or "path/to/this/folder")

    def adopt(self, hub: "Notes") -> None:
        """Take what was written on the Hub. It replaces only what has not changed here since."""
        for key, value in hub.front.items():
            ours_is_old = key not in self.front or self._was_sent([key, self.front[key]])
            if ours_is_old and not self._was_sent([key, value]):
                self.front[key] = value
        for note in hub.sections:
            here = [ours.markdown for ours in self.sections]
            if self._was_sent(note.markdown) or note.markdown in here:
                continue
            for place, ours in enumerate(self.sections):
                if ours.heading == note.heading and self._was_sent(ours.markdown):
                    self.sections[place] = note
                    break
            else:
                self.sections.append(note)
        self.archive_size = self.archive_size or hub.archive_size

    def mark_published(self) -> None:
        self.published |= {_digest([key, value]) for key, value in self.front.items()}
        self.published |= {_digest(note.markdown) for note in self.sections}

    def _was_sent(self, value: object) -> bool:
        return _digest(value) in self.published


def read_notes(card: bytes | None, name: str) -> Notes:
    """The user's part of the card called `name`."""
    try:
        # Editors on Windows add a byte-order mark and change line ends.
        body = (card or b"").decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise SetupError(f"{name} is not UTF-8, which the Hub needs: save it as that") from None
    front: Record = {}
    if head := _FRONT.match(body):
        front, body = _parse_front(head[1], name), body[head.end() :]
    state = _parse_marker(body, name)
    generated = {section: digests.split() for section, digests in state["generated"].items()}
    return Notes(
        _own_entries(front, generated.pop("front", [])),
        list(_own_sections(_MARKER.sub("", body), generated)),
        state.get("archive_size"),
        state.get("repository"),
        set(state.get("published", "").split()),
    )


def compose(draft: Draft, notes: Notes) -> str:
    """The whole card."""
    front = _front(draft, notes)
    titled = any(note.after == "" and note.markdown.startswith("# ") for note in notes.sections)
    sections = {"title": [] if titled else [f"# {text(front['pretty_name'])}"], **draft.sections}
    last = list(sections)[-1]
    blocks = [note.markdown for note in notes.sections if note.after == ""]
    for name, generated in sections.items():
        blocks += generated
        for note in notes.sections:
            if note.after and name == (note.after if note.after in sections else last):
                blocks.append(note.markdown)
    head = f"---\n{yaml.safe_dump(front, sort_keys=False, allow_unicode=True)}---"
    return "\n\n".join([head, *blocks, _marker(draft, sections, notes)]) + "\n"


def _front(draft: Draft, notes: Notes) -> Record:
    names = [config["config_name"] for config in draft.front["configs"]]
    added = [c for c in notes.front.get("configs", []) if c.get("config_name") not in names]
    return draft.front | notes.front | {"configs": draft.front["configs"] + added}


def _marker(draft: Draft, sections: dict[str, list[str]], notes: Notes) -> str:
    entries = [[key, value] for key, value in draft.front.items() if key not in notes.front]
    generated = {"front": entries + draft.front["configs"], **sections}
    state = {
        "format_version": _VERSION,
        "generated": {name: " ".join(map(_digest, made)) for name, made in generated.items()},
        "archive_size": notes.archive_size,
        "repository": notes.repository,
        "published": " ".join(sorted(notes.published)),
    }
    return f"{MARKER_START} {_MARKER_NOTE} {json.dumps(state)} -->"


def _parse_front(source: str, name: str) -> Record:
    try:
        front = yaml.safe_load(source) or {}
    except yaml.YAMLError as error:
        raise SetupError(f"{name}: its front matter is not YAML: {error}") from None
    configs = front.get("configs", []) if isinstance(front, dict) else None
    if not isinstance(configs, list) or not all(isinstance(entry, dict) for entry in configs):
        raise SetupError(f"{name}: its front matter must be keys, and `configs` a list of them")
    return dict(front)


def _parse_marker(body: str, name: str) -> Record:
    marker = _MARKER.search(body)
    if not marker:
        return {"generated": {}}
    try:
        state: Record = json.loads(marker[1])
        refuse_newer(name, state["format_version"], _VERSION)
    except (ValueError, KeyError):
        raise SetupError(f"{name}: the filingmill comment at its end is damaged") from None
    return state


def _own_entries(front: Record, generated: list[str]) -> Record:
    configs = [
        config
        for config in front.pop("configs", [])
        if _digest(config) not in generated and config.get("config_name") != "default"
    ]
    own = {
        key: value
        for key, value in front.items()
        if key not in _ALWAYS_GENERATED and _digest([key, value]) not in generated
    }
    return own | ({"configs": configs} if configs else {})


def _own_sections(body: str, generated: dict[str, list[str]]) -> Iterator[Note]:
    section_of = {digest: name for name, digests in generated.items() for digest in digests}
    unseen = Counter(digest for digests in generated.values() for digest in digests)
    after, start = "", 0
    for block in _BLOCK.finditer(body):
        digest = _digest(block[0])
        if unseen[digest]:
            unseen[digest] -= 1
            yield from _split(after, body[start : block.start()])
            after, start = section_of[digest], block.end()
    yield from _split(after, body[start:])


def _split(after: str, markdown: str) -> Iterator[Note]:
    """A note for each heading. In a fence, a line that starts with `#` is none."""
    section = ""
    for piece in _HEADING.split(markdown):
        if section.strip() and section.count("```") % 2 == section.count("~~~") % 2 == 0:
            yield Note(after, section.strip("\n"))
            section = ""
        section += piece
    if section.strip():
        yield Note(after, section.strip("\n"))


def _digest(value: object) -> str:
    """Blind to spaces and to the width of a table's rule, which Markdown formatters change."""
    written = value if isinstance(value, str) else json.dumps(value, default=str)
    return hashlib.sha256(re.sub(r"\s+|-{2,}", "", written).encode()).hexdigest()[:8]
