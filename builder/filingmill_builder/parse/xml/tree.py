import marshal
import weakref
from collections.abc import Iterator
from functools import lru_cache
from itertools import count
from typing import Any, Final
from xml.etree.ElementTree import Element
lazy import tempfile
lazy import threading

from filingmill_builder.base.errors import InputError

NO_SLOT: Final = -1
DEEPEST: Final = 100
LONGEST_PLAIN: Final = 200
"""A longer value may be a file."""

SHAPES: Final = 1024
"""How many shapes of record each cache remembers, from one filing to the next."""

FILE_FIELDS: Final = frozenset({"contents", "documentMimeBlock"})
SERIES: Final = "series of records"
"""The tag, which no document can have, of an element that stands for records already read."""
CONTINUATION: Final = "text among elements"
"""The name of a part that holds such a text and the elements that follow it."""
BLOCK_MARKUP: Final = frozenset({"p", "br", "div", "ul", "ol", "li"})
MARKUP: Final = BLOCK_MARKUP | {"a", "b", "i", "u", "em", "strong", "span", "font", "sup", "sub"}
_FULL_LINE: Final = 40
_IRREGULAR: Final = MARKUP | FILE_FIELDS | {SERIES}

type Outline = tuple[tuple[str, ...], tuple[int, ...], bytes, tuple[int, ...], tuple[str, ...]]
"""In document order: tags, numbers of children, which texts are filled, and attributes."""
type Ticket = tuple[int, int]
"""Where a batch starts in a spool, and its size."""


class Part:
    """An element or attribute with something in it. Its own text is `values[slot]`.

    `size` counts the values within. Siblings of one name are numbered, as `nth` of `repeats`, if
    they are more than a list of like values. A part with a `run` stands for a series of them.
    Its text comes after its children, which are then attributes, unless it `leads` them.
    """

    __slots__ = ("children", "leads", "name", "nth", "outline", "repeats", "run", "size", "slot")

    def __init__(self, name: str, slot: int, run: Run | None = None) -> None:
        self.name = name
        self.slot = slot
        self.run = run
        self.children: list[Part] = []
        self.size = 2 if run else int(slot != NO_SLOT)
        self.nth = self.repeats = 1
        self.leads = False
        self.outline: Outline | None = None

    def adopt(self, children: list[Part]) -> Part:
        self.children = children
        firsts: dict[str, Part] = {}
        compound: dict[str, list[Part]] = {}
        for child in children:
            self.size += child.size
            if child.size > 1 or child.children:
                first = firsts.setdefault(child.name, child)
                if child.size > 1 or _differ(first, child):
                    compound[child.name] = []
            if child.name == CONTINUATION:
                compound[CONTINUATION] = []
        if compound and len(children) > 1:
            _number(children, compound)
        return self

    def batches(self, values: list[str]) -> Iterator[list[Record]]:
        """The records that this part stands for, given the values of the record around it."""
        return self.run.batches() if self.run else iter([[(self, values)]])


type Record = tuple[Part, list[str]]


def _differ(one: Part, other: Part) -> bool:
    """Whether two groups of one value have it in different fields, and so make no simple list."""
    return one.size == 1 and one.children[0].name != other.children[0].name


def _number(children: list[Part], namesakes: dict[str, list[Part]]) -> None:
    for child in children:
        if child.name in namesakes:
            namesakes[child.name].append(child)
    for group in namesakes.values():
        for nth, child in enumerate(group, 1):
            child.nth, child.repeats = nth, len(group)


class Spool:
    """Lists of strings, numbers and tuples on disk. The file has no name and goes with this."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._size = 0
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def put(self, batch: list[Any]) -> Ticket:
        with self._lock:
            start = self._file.seek(self._size)
            self._size += self._file.write(marshal.dumps(batch))
            return start, self._size - start

    def get(self, ticket: Ticket) -> list[Any]:
        with self._lock:
            self._file.seek(ticket[0])
            batch: list[Any] = marshal.loads(self._file.read(ticket[1]))
        return batch


class Run:
    """Consecutive records of one name. `flush` moves them to the `spool`, if there is one."""

    def __init__(self, spool: Spool | None) -> None:
        self.records: list[Record] = []
        self._spool = spool
        self._tickets: list[Ticket] = []

    def flush(self) -> None:
        if self._spool and self.records:
            batch = [(part.outline, values) for part, values in self.records]
            self._tickets.append(self._spool.put(batch))
            self.records = []

    def batches(self) -> Iterator[list[Record]]:
        for batch in map(self._spool.get, self._tickets) if self._spool else ():
            yield [(part, values) for outline, values in batch if (part := _shape(outline))]
        for start in range(0, len(self.records), 500):
            yield self.records[start : start + 500]


@lru_cache(maxsize=8192)
def local_name(tag: str) -> str:
    return tag.rpartition("}")[2]


def check_depth(depth: int) -> None:
    if depth > DEEPEST:
        raise InputError(f"nests XML elements more than {DEEPEST} deep")


def flatten(element: Element) -> Record | None:
    """`element` as a record, unless it is empty or may hold mixed content or a file."""
    tags: list[str] = []
    lengths: list[int] = []
    counts: list[int] = []
    names: list[str] = []
    texts: list[str] = []
    given: list[str] = []
    for member in element.iter():
        tail = member.tail
        if tail and not tail.isspace() and member is not element:
            return None
        text, length = (member.text or "").strip(), len(member)
        if text and length:
            return None
        tags.append(member.tag)
        lengths.append(length)
        texts.append(text)
        attributes = member.items()
        counts.append(len(attributes))
        for name, text in attributes:
            names.append(name)
            given.append(text.strip())
    texts += given
    filled = bytes([1 if text else 0 for text in texts])
    part = _shape((tuple(tags), tuple(lengths), filled, tuple(counts), tuple(names)))
    if part is None:
        return None
    values = [text for text in texts if text]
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


@lru_cache(maxsize=SHAPES)
def _shape(outline: Outline) -> Part | None:
    tags, lengths, filled, counts, names = outline
    if any(name in _IRREGULAR for name in map(local_name, tags)):
        return None
    numbers = count()
    slots = [next(numbers) if flag else NO_SLOT for flag in filled]
    members = zip(tags, lengths, slots, counts, strict=False)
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


def tidy(text: str) -> str:
    """`text` with single spaces, and a newline only where the filer meant a line to end."""
    if "\n" not in text:
        return " ".join(text.split())
    pieces: list[str] = []
    before = ""
    for line in text.split("\n"):
        words = line.split()
        if words:
            pieces.append(" " if before and _runs_on(before, line) else "\n")
            pieces.append(" ".join(words))
        before = line.strip()
    return "".join(pieces[1:])


def _runs_on(before: str, line: str) -> bool:
    """Whether `line` was wrapped from the one before, and is no row, heading or list item."""
    first = line.lstrip()[0]
    if before[-1] in ".:;" or "\t" in before or "   " in before:
        return False
    if first.islower() or before[-1] == "," or (line[0].isspace() and first.isalpha()):
        return True
    return first.isalpha() and len(before) >= _FULL_LINE and before[-1].islower()
