"""The user's own part of a card: found in the old card, and put back into the new one.

A comment at the card's end holds a digest of each generated block and front matter entry. All else
is the user's, wherever it stands, and so is a generated block that the user has changed.
"""

import hashlib
import json
import logging
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

import yaml

from filingmill_builder.base.decoding import decode
from filingmill_builder.base.errors import SetupError
from filingmill_cards.draft import Draft, Record, refuse_newer
from filingmill_cards.markup import text

MARKER_START = "<!-- filingmill:"
_VERSION = 1
_FRONT = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_MARKER = re.compile(MARKER_START + r" [^{\n]*(\{.*\}) -->")
_MARKER_NOTE = "keep this line: it lets `filingmill card` tell its own text from yours."
_BLOCK = re.compile(r"^#{1,6} .*|^[^\S\n]*\S.*(?:\n(?!#{1,6} |- )[^\S\n]*\S.*)*", re.MULTILINE)
_HEADING = re.compile(r"^(?=#{1,2} )", re.MULTILINE)
_ALWAYS_GENERATED = ("size_categories",)
_log = logging.getLogger(__name__)


class Note(NamedTuple):
    """A section of the user's, which follows the generated section named `after`."""

    after: str
    markdown: str

    @property
    def heading(self) -> str:
        return self.markdown.partition("\n")[0]


@dataclass
class Notes:
    """`published` has digests of the sections and entries that `publish` last sent from here.

    Text from a card that has lost its comment is `unsorted`: some of it may be generated.
    """

    front: Record = field(default_factory=dict)
    sections: list[Note] = field(default_factory=list)
    choices: Record = field(default_factory=dict)
    repository: str | None = None
    published: set[str] = field(default_factory=set)
    unsorted: bool = False

    def adopt(self, hub: Notes) -> None:
        """Make here the changes that were made on the Hub, except to what has changed here too."""
        # A repository that was made anew has deleted nothing.
        if hub.repository is None:
            self.published = set()
        self.unsorted |= hub.unsorted
        self._adopt_entries(self.front, hub.front)
        self._adopt_entries(self.choices, hub.choices)
        here, there = ({_digest(note.markdown) for note in one.sections} for one in (self, hub))
        new = [note for note in hub.sections if _digest(note.markdown) not in here | self.published]
        merged = []
        for note in self.sections:
            if _digest(note.markdown) not in self.published - there:
                merged.append(note)
            elif edited := next((other for other in new if other.heading == note.heading), None):
                merged.append(new.pop(new.index(edited)))
        self.sections = merged + new

    def mark_published(self) -> None:
        entries = (self.front | self.choices).items()
        self.published = {*map(_digest, entries), *(_digest(n.markdown) for n in self.sections)}

    def sort_out(self, draft: Draft) -> None:
        """Let go of unsorted text that `draft` has too, word for word."""
        if self.unsorted:
            generated = _digests(draft, {})
            self.front = _own_entries(self.front, generated.pop("front"))
            self.sections, _ = _own_sections(self.sections, generated)
            self.unsorted = False

    def _adopt_entries(self, ours: Record, theirs: Record) -> None:
        for key in ours | theirs:
            if key in ours and _digest((key, ours[key])) not in self.published:
                continue
            if key not in theirs:
                del ours[key]
            elif _digest((key, theirs[key])) not in self.published:
                ours[key] = theirs[key]


def read_notes(card: bytes | None, name: str) -> Notes:
    """The user's part of the card called `name`."""
    text = decode(card or b"")
    if text.count("\ufffd") > (card or b"").count("\ufffd".encode()):
        raise SetupError(f"{name} is not text in any one encoding; save it as UTF-8")
    body = re.sub(r"\r\n?", "\n", text)
    front: Record = {}
    if head := _FRONT.match(body):
        front, body = _parse_front(head[1], name), body[head.end() :]
    state = _parse_marker(body, name)
    generated = {section: digests.split() for section, digests in state["generated"].items()}
    own_front = _own_entries(front, generated.pop("front", []))
    sections, changed = _own_sections([Note("", _MARKER.sub("", body))], generated)
    if changed and sections:
        _log.warning(
            "filingmill: %s: generated text was changed (%s). It is written again, and what you"
            " wrote is kept after it, where its figures are no longer updated.",
            *(name, ", ".join(changed)),
        )
    published = set(state.get("published", "").split())
    choices, unsorted = state.get("choices", {}), bool(sections and not generated)
    return Notes(own_front, sections, choices, state.get("repository"), published, unsorted)


def compose(draft: Draft, notes: Notes) -> str:
    """The whole card."""
    front = _front(draft, notes)
    own_title = any(note.after == "" and note.heading.startswith("# ") for note in notes.sections)
    title = [] if own_title else [f"# {text(front['pretty_name'])}"]
    draft = replace(draft, sections=draft.sections | {"title": title})
    last = list(draft.sections)[-1]
    blocks = [note.markdown for note in notes.sections if note.after == ""]
    for name, generated in draft.sections.items():
        blocks += generated
        for note in notes.sections:
            if note.after and name == (note.after if note.after in draft.sections else last):
                blocks.append(note.markdown)
    blocks.append(_marker(draft, notes))
    card = f"---\n{yaml.safe_dump(front, sort_keys=False, allow_unicode=True)}---"
    for before, block in pairwise(["", *blocks]):
        card += ("\n" if before[:2] == block[:2] == "- " else "\n\n") + block
    return card + "\n"


def _front(draft: Draft, notes: Notes) -> Record:
    names = [config["config_name"] for config in draft.front["configs"]]
    added = [c for c in notes.front.get("configs", []) if c.get("config_name") not in names]
    return draft.front | notes.front | {"configs": draft.front["configs"] + added}


def _digests(draft: Draft, own_front: Record) -> dict[str, list[str]]:
    entries = [entry for entry in draft.front.items() if entry[0] not in own_front]
    generated = {"front": entries + draft.front["configs"], **draft.sections}
    return {name: list(map(_digest, made)) for name, made in generated.items()}


def _marker(draft: Draft, notes: Notes) -> str:
    state = {
        "format_version": _VERSION,
        "generated": {name: " ".join(made) for name, made in _digests(draft, notes.front).items()},
        "choices": notes.choices,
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
    except ValueError, KeyError:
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
        if key not in _ALWAYS_GENERATED and _digest((key, value)) not in generated
    }
    return own | ({"configs": configs} if configs else {})


def _own_sections(
    texts: list[Note], generated: dict[str, list[str]]
) -> tuple[list[Note], list[str]]:
    """What is left of `texts` without the generated blocks, and the sections that lack some."""
    section_of = {digest: name for name, digests in generated.items() for digest in digests}
    unseen = Counter(digest for digests in generated.values() for digest in digests)
    own: list[Note] = []
    reached = ""
    for after, body in texts:
        reached, start = after or reached, 0
        for block in _BLOCK.finditer(body):
            if unseen[digest := _digest(block[0])]:
                unseen[digest] -= 1
                own += _split(reached, body[start : block.start()])
                reached, start = section_of[digest], block.end()
        own += _split(reached, body[start:])
    return own, sorted({section_of[digest] for digest in +unseen} - {"title"})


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
