"""Read the records of bulk forms without building their trees.

Most records of a filing have the same markup as some earlier one. The XML parser reads that markup
once. A later record is taken only if putting its values back into the markup gives its very text,
and any other goes to the parser, so this saves time and decides nothing.
"""

import html
import re
from operator import itemgetter
from typing import Final
from xml.etree.ElementTree import ParseError, fromstring

from filingmill_builder.parse.xml.tree import SHAPES, Part, Record, flatten, holds_file, tidy

_PROBE: Final = "\ue000"
_PREFIX: Final = re.compile(r"(</?)[\w.-]+:")
_UNUSUAL_REFERENCE: Final = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)")
_MOST_VARIANTS: Final = 16
_LONGEST: Final = 20_000
"""A longer record holds a list, and the next one will differ."""

type Stretch = str | list[Record]


class _Stencil:
    """A record's text with a gap for each value. `places` are the values' among its tokens."""

    __slots__ = ("by_slot", "in_order", "part", "text")

    def __init__(self, record: str, tokens: list[str], part: Part, places: list[int]) -> None:
        self.part = part
        self.by_slot = itemgetter(*places)
        self.in_order = itemgetter(*sorted(places))
        self.text = _rebuilt(record, tokens, dict.fromkeys(places, "\0"))
        self.text = self.text.replace("%", "%%").replace("\0", "%s")


_stencils: Final[dict[str, list[_Stencil | None]]] = {}
"""By markup. Records with the same markup may still differ in their blanks and indentation."""


def split_records(text: str, names: list[str]) -> list[Stretch]:
    """`text` as series of the records with these `names`, and as text where those cannot be had."""
    stretches: list[Stretch] = [text]
    if not names or _has_declaration(text):
        return stretches
    for name in names:
        if tag := _tag_of(name, text):
            whole, stretches = stretches, []
            for stretch in whole:
                stretches += _split(stretch, tag) if isinstance(stretch, str) else [stretch]
    return stretches


def _tag_of(name: str, text: str) -> str:
    """`name` with the prefix that it has in `text`, or nothing if no such element ends there."""
    if f"</{name}>" in text:
        return name
    end = text.find(f":{name}>")
    return text[text.rfind("<", 0, end) + 1 : end].lstrip("/") + ":" + name if end > 0 else ""


def _split(text: str, tag: str) -> list[Stretch]:
    start_tag, end_tag = f"<{tag}>", f"</{tag}>"
    stretches: list[Stretch] = []
    records: list[Record] = []
    done = 0
    start = text.find(start_tag)
    while start >= 0 and (end := text.find(end_tag, start)) >= 0:
        if record := _read(text[start:end], end_tag):
            between = text[done:start]
            if not records or between.strip(" \t\r\n"):
                records = []
                stretches += [between, records]
            records.append(record)
            done = end + len(end_tag)
        start = text.find(start_tag, end)
    stretches.append(text[done:])
    return stretches


def _has_declaration(text: str) -> bool:
    """Whether something that looks like a tag might lie in a comment or the like."""
    return ("!" in text and "<!" in text) or ("?" in text and "<?" in text)


def _read(body: str, end_tag: str) -> Record | None:
    marked = body.replace(">", "<")
    if "=" in marked and '="' in marked:
        marked = marked.replace('"', "<")
    tokens = marked.split("<")
    markup = "".join(tokens[1::2])
    variants = _stencils.get(markup, [])
    for stencil in variants:
        if stencil and _fits(stencil, tokens, body):
            return _record(stencil, tokens)
    if len(variants) >= _MOST_VARIANTS or len(body) > _LONGEST:
        return None
    if len(_stencils) >= SHAPES:
        _stencils.clear()
    stencil = _learn(body, end_tag, tokens)
    _stencils.setdefault(markup, []).append(stencil)
    return _record(stencil, tokens) if stencil else None


def _fits(stencil: _Stencil, tokens: list[str], body: str) -> bool:
    try:
        return bool(stencil.text % stencil.in_order(tokens) == body)
    except IndexError:
        return False


def _record(stencil: _Stencil, tokens: list[str]) -> Record | None:
    values = list(stencil.by_slot(tokens))
    joined = f" {' '.join(values)} "
    if not joined.isprintable() or holds_file(joined, values):
        return None
    if "&" in joined:
        if _UNUSUAL_REFERENCE.search(joined):
            return None
        values = [html.unescape(value) if "&" in value else value for value in values]
    if "  " in joined:
        values = list(map(tidy, values))
        if not all(values):
            return None
    return stencil.part, values


def _learn(body: str, end_tag: str, tokens: list[str]) -> _Stencil | None:
    """Parse the record with each value replaced by its place, to see where each one goes."""
    probes = {at: f"{_PROBE}{at}" for at in range(0, len(tokens), 2) if tokens[at].strip()}
    try:
        record = flatten(fromstring(_PREFIX.sub(r"\1", _rebuilt(body, tokens, probes) + end_tag)))
    except ParseError:
        return None
    if record is None or len(record[1]) < 2 or sorted(record[1]) != sorted(probes.values()):
        return None
    return _Stencil(body, tokens, record[0], [int(value[1:]) for value in record[1]])


def _rebuilt(body: str, tokens: list[str], replacements: dict[int, str]) -> str:
    pieces = []
    end = 0
    for place, token in enumerate(tokens):
        end += len(token) + 1
        pieces.append(replacements.get(place, token) + body[end - 1 : end])
    return "".join(pieces)
