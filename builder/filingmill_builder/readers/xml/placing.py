"""Sort what a section or a record holds into labelled fields, tables and further sections."""

from typing import Final

from filingmill_builder.parse.xml.description import HIDDEN, SECTION, TABLE, TEXT, Node
from filingmill_builder.parse.xml.tree import NO_SLOT, Part

MOST_IN_A_ROW: Final = 3
"""A group that repeats more often within one record gets a table of its own."""

type Member = tuple[Node, Part]


class Field:
    """The values that stand under one label."""

    __slots__ = ("label", "node", "slots")

    def __init__(self, label: str, node: Node) -> None:
        self.label = label
        self.node = node
        self.slots: list[tuple[Node, int]] = []

    def text(self, values: list[str]) -> str:
        node, slot = self.slots[0]
        text = node.spell(values[slot])
        if len(self.slots) == 1:
            return text
        return text + "".join([x.joint + x.spell(values[at]) for x, at in self.slots[1:]])


class Listing:
    """The records of one table."""

    __slots__ = ("caption", "members")

    def __init__(self, caption: str) -> None:
        self.caption = caption
        self.members: list[Member] = []


class Subsection:
    __slots__ = ("node", "part")

    def __init__(self, node: Node, part: Part) -> None:
        self.node = node
        self.part = part


class Contents:
    """The `entries` of a section, or of a record if `in_row`, in the order of the source."""

    def __init__(self, node: Node, part: Part, in_row: bool) -> None:
        self.entries: list[Field | Listing | Subsection] = []
        self.fields: dict[str, Field] = {}
        self.listings: dict[str, Listing] = {}
        self.hidden: list[str] = []
        self.branch = ""
        self._in_row = in_row
        self._gather(node, part, ())

    def _gather(self, node: Node, part: Part, numbers: tuple[int, ...]) -> None:
        self.branch = self.branch or node.branch
        most = MOST_IN_A_ROW if self._in_row else 1
        if part.leads and part.slot != NO_SLOT:
            self._add_value(node, part.slot, numbers)
        for child in _ordered(node, part):
            inner = node.child(child.name)
            if inner.kind == HIDDEN and not child.children:
                self.hidden.append(child.name)
            elif not self._in_row and _is_section(inner, child):
                self.entries.append(Subsection(inner, child))
            elif inner.kind == TABLE or child.run or child.repeats > most:
                self._add_record(inner, child, numbers)
            elif child.children or child.repeats > 1:
                self._gather(inner, child, (*numbers, child.nth) if child.repeats > 1 else numbers)
            else:
                self._add_value(inner, child.slot, numbers)
        if part.slot != NO_SLOT and not part.leads:
            self._add_value(node, part.slot, numbers)

    def _add_value(self, node: Node, slot: int, numbers: tuple[int, ...]) -> None:
        suffix = _suffix(numbers) if numbers else ""
        label = (node.label or (TEXT if self._in_row else "")) + suffix
        field = self.fields.get(label)
        if field and field.node is not node and not node.joins:
            label = node.full_label() + suffix
            field = self.fields.get(label)
        if field is None:
            field = self.fields[label] = Field(label, node)
            self.entries.append(field)
        field.slots.append((node, slot))

    def _add_record(self, node: Node, part: Part, numbers: tuple[int, ...]) -> None:
        caption = node.caption + _suffix(numbers)
        if caption not in self.listings:
            self.listings[caption] = Listing(caption)
            self.entries.append(self.listings[caption])
        self.listings[caption].members.append((node, part))


def _is_section(node: Node, part: Part) -> bool:
    if node.kind:
        return node.kind == SECTION
    return node.top and part.size > 1 and part.repeats == 1 and not part.run


def _ordered(node: Node, part: Part) -> list[Part]:
    """Attributes come in any order, so a description may give one."""
    order = node.order
    if not order:
        return part.children
    return sorted(
        part.children, key=lambda x: order.index(x.name) if x.name in order else len(order)
    )


def _suffix(numbers: tuple[int, ...]) -> str:
    """The mark of a group's second or later occurrence within a record."""
    return " #" + ".".join(map(str, numbers)) if max(numbers, default=1) > 1 else ""
