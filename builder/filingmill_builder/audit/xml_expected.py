"""What a section or record of a form owes the reader, by a walk that is the audit's own.

It takes labels and codes from the form's description, and nothing from the conversion.
"""

from filingmill_builder.parse.xml.description import HIDDEN, SECTION, TABLE, Node
from filingmill_builder.parse.xml.tree import NO_SLOT, Part

Source = tuple[Node, int]


class Owed:
    """Each value by its label, each list of records by its caption, and what has a heading.

    `later` has the sections and, as captions, the lists, in the order of the source.
    """

    def __init__(self, node: Node, part: Part, record: bool) -> None:
        self.fields: dict[str, list[Source]] = {}
        self.lists: dict[str, list[tuple[Node, Part]]] = {}
        self.later: list[tuple[Node, Part] | str] = []
        self.hidden: list[tuple[str, int]] = []
        self.branch = ""
        self._record = record
        self._visit(node, part, (), "")

    def _visit(self, node: Node, part: Part, nths: tuple[int, ...], mark: str) -> None:
        if node.branch and not self.branch:
            self.branch = node.branch
        members = part.children
        if node.order:
            rank = {name: place for place, name in enumerate(node.order)}
            members = sorted(members, key=lambda member: rank.get(member.name, len(rank)))
        for member in members:
            inner = node.child(member.name)
            if inner.kind == HIDDEN and not member.children:
                self.hidden.append((member.name, member.slot))
            elif not inner.kind and member.size == member.repeats == 1:
                self._visit(inner, member, nths, mark)
            else:
                self._visit_group(inner, member, nths, mark)
        if part.slot != NO_SLOT:
            sources = self.fields.setdefault(node.label + mark, [])
            if sources and not (node.joins or sources[0][0] is node):
                sources = self.fields.setdefault(node.full_label() + mark, [])
            sources.append((node, part.slot))

    def _visit_group(self, node: Node, part: Part, nths: tuple[int, ...], mark: str) -> None:
        alone = part.repeats == 1 and part.run is None
        if not self._record and (node.kind == SECTION or (node.top and alone and not node.kind)):
            self.later.append((node, part))
        elif (
            node.kind == TABLE or part.run or (not alone and (part.repeats > 3 or not self._record))
        ):
            if node.caption + mark not in self.lists:
                self.later.append(node.caption + mark)
            self.lists.setdefault(node.caption + mark, []).append((node, part))
        elif alone:
            self._visit(node, part, nths, mark)
        else:
            nths = (*nths, part.nth)
            mark = f" #{'.'.join(map(str, nths))}" if set(nths) != {1} else ""
            self._visit(node, part, nths, mark)


def shown(sources: list[Source], values: list[str]) -> str:
    """What a reader should see of the values under one label."""
    text = ""
    for node, slot in sources:
        value = node.spell(values[slot]) if node.spelled else values[slot]
        text = text + node.joint + value if text else value
    return text.replace("\n", " ")
