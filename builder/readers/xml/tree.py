"""The parsed form that the reader and the audit share: a tree of names over a list of values.

Records that fill the same fields share one tree, so work on it is done once for all of them.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, count
from xml.etree.ElementTree import Element

from builder.errors import InputError
from builder.readers.xml.spool import Spool

NO_SLOT = -1
DEEPEST = 100
LONGEST_PLAIN = 200
"""A longer value may be a file."""

BLOCK_MARKUP = frozenset({"p", "br", "div", "ul", "ol", "li"})
MARKUP = BLOCK_MARKUP | {"a", "b", "i", "u", "em", "strong", "span", "font", "sup", "sub"}
FILE_FIELDS = frozenset({"contents", "documentMimeBlock"})
SERIES = "series of records"
"""The tag, which no document can have, of an element that stands for records already read."""
_IRREGULAR = MARKUP | FILE_FIELDS | {SERIES}

Outline = tuple[tuple[str, ...], tuple[int, ...], bytes, tuple[int, ...], tuple[str, ...]]
"""In document order: tags, numbers of children, which texts are filled, and attributes."""

_PARAGRAPH_END = re.compile(r"(?<=[.:;])[ \t]*\n|\n[ \t]*\n")
_attributes = Element.items


class Part:
    """An element or attribute with something in it. Its own text is `values[slot]`.

    `size` counts the values within. Siblings of one name are numbered, as `nth` of `repeats`, if
    any holds several values. A part with a `run` stands for a series of such siblings.
    """

    __slots__ = ("children", "name", "nth", "outline", "repeats", "run", "size", "slot")

    def __init__(self, name: str, slot: int, run: "Run | None" = None) -> None:
        self.name = name
        self.slot = slot
        self.run = run
        self.children: list[Part] = []
        self.size = 2 if run else int(slot != NO_SLOT)
        self.nth = self.repeats = 1
        self.outline: Outline | None = None

    def adopt(self, children: list["Part"]) -> "Part":
        self.children = children
        compound: dict[str, list[Part]] = {}
        for child in children:
            self.size += child.size
            if child.size > 1:
                compound[child.name] = []
        if compound:
            _number(children, compound)
        return self

    def batches(self, values: list[str]) -> "Iterator[list[Record]]":
        """The records that this part stands for, given the values of the record around it."""
        return self.run.batches() if self.run else iter([[(self, values)]])


Record = tuple[Part, list[str]]


def _number(children: list[Part], namesakes: dict[str, list[Part]]) -> None:
    for child in children:
        if child.name in namesakes:
            namesakes[child.name].append(child)
    for group in namesakes.values():
        for nth, child in enumerate(group, 1):
            child.nth, child.repeats = nth, len(group)


class Run:
    """Consecutive records of one name. With `spooled`, `flush` moves them to disk."""

    def __init__(self, spooled: bool) -> None:
        self.records: list[Record] = []
        self._spooled = spooled
        self._spool: Spool[list[tuple[Outline | None, list[str]]]] | None = None

    def flush(self) -> None:
        if self._spooled and self.records:
            self._spool = self._spool or Spool()
            self._spool.append([(part.outline, values) for part, values in self.records])
            self.records = []

    def batches(self) -> Iterator[list[Record]]:
        for batch in self._spool or ():
            yield [(part, values) for outline, values in batch if (part := _shape(outline))]
        for start in range(0, len(self.records), 500):
            yield self.records[start : start + 500]


@lru_cache(maxsize=8192)
def local_name(tag: str) -> str:
    return tag.rpartition("}")[2]


def tidy(text: str) -> str:
    """`text` with single spaces, and a newline only where a paragraph ends."""
    if "\n" not in text:
        return " ".join(text.split())
    lines = [" ".join(line.split()) for line in _PARAGRAPH_END.split(text)]
    return "\n".join(filter(None, lines))


def check_depth(depth: int) -> None:
    if depth > DEEPEST:
        raise InputError(f"nests XML elements more than {DEEPEST} deep")


def flatten(element: Element) -> Record | None:
    """`element` as a record, unless it is empty or may hold mixed content or a file.

    This runs once for each record of the largest forms, so every loop in it is the interpreter's.
    """
    members = list(element.iter())
    if "".join([member.tail or "" for member in members[1:]]).strip():
        return None
    texts = [(member.text or "").strip() for member in members]
    counts: tuple[int, ...] = ()
    names: tuple[str, ...] = ()
    attributes = list(map(_attributes, members))
    if any(attributes):
        counts = tuple(map(len, attributes))
        names, given = zip(*chain.from_iterable(attributes), strict=True)
        texts += map(str.strip, given)
    tags = tuple([member.tag for member in members])
    part = _shape((tags, tuple(map(len, members)), bytes(map(bool, texts)), counts, names))
    if part is None:
        return None
    values = list(filter(None, texts))
    joined = " ".join(values)
    if holds_file(joined, values):
        return None
    if "  " in joined or not joined.isprintable():
        values = list(map(tidy, values))
    return part, values


def holds_file(joined: str, values: list[str]) -> bool:
    return len(joined) > 5 * LONGEST_PLAIN and any(map(may_be_file, values))


def may_be_file(text: str) -> bool:
    return len(text) > LONGEST_PLAIN and " " not in text[:60]


@lru_cache(maxsize=4096)
def _shape(outline: Outline) -> Part | None:
    tags, lengths, filled, counts, names = outline
    if any(name in _IRREGULAR for name in map(local_name, tags)):
        return None
    numbers = count()
    slots = [next(numbers) if flag else NO_SLOT for flag in filled]
    members = zip(tags, lengths, slots, counts or [0] * len(tags), strict=False)
    attributes = zip(names, slots[len(tags) :], strict=True)

    def build(depth: int) -> Part:
        check_depth(depth)
        tag, length, slot, attribute_count = next(members)
        part = Part(local_name(tag), slot)
        if not length and not attribute_count:
            return part
        given = [next(attributes) for _ in range(attribute_count)]
        children = [Part(local_name(name), slot) for name, slot in given]
        children += [build(depth + 1) for _ in range(length)]
        return part.adopt([child for child in children if child.size])

    part = build(0)
    part.outline = outline
    return part if part.size else None
