"""Read the records of bulk forms without building their trees.

Most records of a filing have the same markup as some earlier one. The XML parser reads that markup
once. A later record is taken only if putting its values back into the markup gives its very text,
and any other goes to the parser, so this saves time and decides nothing.
"""

import html
import re
from collections.abc import Iterator
from operator import itemgetter
from xml.etree.ElementTree import ParseError, fromstring

from builder.readers.xml.tree import Part, Record, flatten, holds_file, tidy

_PROBE = "\ue000"
_PREFIX = re.compile(r"(</?)[\w.-]+:")
_UNUSUAL_REFERENCE = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)")
_MOST_MARKUPS = 2048
_MOST_VARIANTS = 16


class _Stencil:
    """A record's text with a gap for each value. `places` are the values' among its tokens."""

    __slots__ = ("by_slot", "in_order", "part", "text")

    def __init__(self, record: str, tokens: list[str], part: Part, places: list[int]) -> None:
        self.part = part
        self.by_slot = itemgetter(*places)
        self.in_order = itemgetter(*sorted(places))
        self.text = _rebuilt(record, tokens, dict.fromkeys(places, "\0"))
        self.text = self.text.replace("%", "%%").replace("\0", "%s")


_stencils: dict[str, list[_Stencil | None]] = {}
"""By markup. Records with the same markup may still differ in their blanks and indentation."""


def split_records(text: str, name: str) -> Iterator[str | list[Record]]:
    """`text` as series of the records called `name`, and as text wherever those cannot be had."""
    closing = re.search(rf"</(?:[\w.-]+:)?{name}>", text) if name else None
    if closing is None or _has_declaration(text):
        yield text
        return
    end_tag = closing[0]
    *bodies, rest = text.split(end_tag)
    records: list[Record] = []
    for body in bodies:
        if record := _read(body, end_tag):
            records.append(record)
            continue
        if records:
            yield records
            records = []
        yield body + end_tag
    if records:
        yield records
    yield rest


def _has_declaration(text: str) -> bool:
    """Whether something that looks like a tag might lie in a comment or the like."""
    return ("!" in text and "<!" in text) or ("?" in text and "<?" in text)


def _read(body: str, end_tag: str) -> Record | None:
    marked = body.replace(">", "<")
    if "=" in marked and '="' in marked:
        marked = marked.replace('"', "<")
    tokens = marked.split("<")
    markup = "".join(tokens[1::2])
    variants = _stencils.get(markup, ())
    for stencil in variants:
        if stencil and _fits(stencil, tokens, body):
            return _record(stencil, tokens)
    if len(variants) >= _MOST_VARIANTS or not body.lstrip().startswith(f"<{end_tag[2:]}"):
        return None
    if len(_stencils) >= _MOST_MARKUPS:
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
