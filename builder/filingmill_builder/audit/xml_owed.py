"""What a form owes its reader, by a walk that is the audit's own, and the tally of what is paid.

Labels and codes come from the form's description, and nothing comes from the conversion.
"""

import re
from collections.abc import Iterable

from filingmill_builder.model.audit import MOST_MISSING, Audit, Finding, Kind, audit_with
from filingmill_builder.model.omissions import Omission, Reason
from filingmill_builder.parse.xml.description import HIDDEN, SECTION, TABLE, TEXT, Node
from filingmill_builder.parse.xml.tree import NO_SLOT, Part
lazy from filingmill_builder.audit.check import check
lazy from filingmill_builder.audit.witness import Witness

type Source = tuple[Node, int]
type Member = tuple[Node, Part]
type Span = tuple[int, int]

_FIGURE = re.compile(r"\d\d|\d[.,]\d")


class Owed:
    """The `fields` of a section or record by label, and its `lists` of records by caption.

    `order` follows the source: the label of each field, the list of each caption, each section.
    A field is `plain` if it is one value as filed, and `spelled` if not.
    """

    def __init__(self, node: Node, part: Part, record: bool) -> None:
        self.fields: dict[str, list[Source]] = {}
        self.lists: dict[str, list[Member]] = {}
        self.order: list[str | tuple[str, list[Member]] | Section] = []
        self.hidden: list[tuple[str, int]] = []
        self.branch = ""
        self._record = record
        self.plain: dict[str, int] = {}
        self.spelled: dict[str, list[Source]] = {}
        self._visit(node, part, (), "")

    def _visit(self, node: Node, part: Part, nths: tuple[int, ...], mark: str) -> None:
        if node.branch and not self.branch:
            self.branch = node.branch
        members = part.children
        if node.order:
            rank = {name: place for place, name in enumerate(node.order)}
            members = sorted(members, key=lambda member: rank.get(member.name, len(rank)))
        if part.leads and part.slot != NO_SLOT:
            self._owe(node, part.slot, mark)
        for member in members:
            inner = node.child(member.name)
            if inner.kind == HIDDEN and not member.children:
                self.hidden.append((member.name, member.slot))
            elif inner.kind or member.size > 1 or member.repeats > 1:
                self._visit_group(inner, member, nths, mark)
            elif member.children:
                self._visit(inner, member, nths, mark)
            else:
                self._owe(inner, member.slot, mark)
        if part.slot != NO_SLOT and not part.leads:
            self._owe(node, part.slot, mark)

    def _owe(self, node: Node, slot: int, mark: str) -> None:
        label = (node.label or (TEXT if self._record else "")) + mark
        sources = self.fields.get(label)
        if sources and not (node.joins or sources[0][0] is node):
            label = node.full_label() + mark
            sources = self.fields.get(label)
        if sources:
            sources.append((node, slot))
            self.plain.pop(label, None)
        else:
            sources = self.fields[label] = [(node, slot)]
            self.order.append(label)
        if len(sources) > 1 or node.spelled or node.codes:
            self.spelled[label] = sources
        else:
            self.plain[label] = slot

    def _visit_group(self, node: Node, part: Part, nths: tuple[int, ...], mark: str) -> None:
        alone = part.repeats == 1 and part.run is None
        if not self._record and (node.kind == SECTION or (node.top and alone and not node.kind)):
            self.order.append(Section(node, part))
        elif (
            node.kind == TABLE or part.run or (not alone and (part.repeats > 3 or not self._record))
        ):
            caption = node.caption + mark
            if caption not in self.lists:
                self.order.append((caption, self.lists.setdefault(caption, [])))
            self.lists[caption].append((node, part))
        elif alone:
            self._visit(node, part, nths, mark)
        else:
            nths = (*nths, part.nth)
            mark = f" #{'.'.join(map(str, nths))}" if set(nths) != {1} else ""
            self._visit(node, part, nths, mark)


class Section:
    def __init__(self, node: Node, part: Part) -> None:
        self.title = node.own_label + (f" {part.nth} of {part.repeats}" if part.repeats > 1 else "")
        self.node = node.opened()
        self.part = part


def shown(sources: list[Source], values: list[str]) -> str:
    """What a reader should see of the values under one label."""
    node, slot = sources[0]
    text = node.spell(values[slot]) if node.spelled else values[slot]
    if len(sources) > 1:
        text += "".join([node.joint + node.spell(values[slot]) for node, slot in sources[1:]])
    return text.replace("\n", " ")


class Tally:
    """The count of a form's values and words, and the findings."""

    def __init__(self, markdown: str) -> None:
        self._markdown = markdown
        self.values = self.values_lost = self.words = self.words_lost = 0
        self.omissions: list[Omission] = []
        self._hidden: set[str] = set()
        self._findings: list[Finding] = []

    @property
    def full(self) -> bool:
        return len(self._findings) >= MOST_MISSING

    def count(self, values: list[str]) -> None:
        self.values += len(values)
        self.words += _words(values)

    def excuse(self, owed: Owed, values: list[str]) -> None:
        """Take from the count what the description hides, such as a password."""
        for name, slot in owed.hidden:
            self._hidden.add(name)
            self.values -= 1
            self.words -= _words([values[slot]])

    def lose(self, values: list[str]) -> None:
        self.values_lost += len(values)
        self.words_lost += _words(values)

    def find(self, kind: Kind, text: str, where: str, span: Span) -> None:
        """Note a fault, at `where` in the source and `span` in the Markdown."""
        if not self.full:
            line = self._markdown.count("\n", 0, span[0]) + 1
            self._findings.append(Finding(kind, text.strip()[:300], place=where, line=line))

    def differ(self, owed: str, found: str, where: str, span: Span) -> None:
        """Note that `found` stands where `owed` should. Either may be blank."""
        if owed.strip():
            self.find("lost", owed, where, span)
        if found.strip() or not owed.strip():
            self.find("added", found, where, span)

    def audit(self) -> Audit:
        hidden = [Omission(Reason.HIDDEN, name) for name in sorted(self._hidden)]
        return audit_with(
            self._findings,
            self.words,
            self.words - self.words_lost,
            self.values,
            self.values - self.values_lost,
            (*self.omissions, *hidden),
        )


def is_foreign(markdown: str) -> bool:
    """Whether the Markdown has no table of ours, and so may be another converter's."""
    return "|-|-|" not in markdown


def audit_values(values: Iterable[tuple[str, bool]], markdown: str) -> Audit:
    """Audit another converter's Markdown, whose labels and layout are its own affair.

    Each value must be there, in order, unless it is marked optional. No figure may be added.
    """
    witness = Witness()
    for value, optional in values:
        witness.add_text(value, optional=optional)
    audit = check(witness, markdown)
    findings = [x for x in audit.findings if x.kind != "added" or _FIGURE.search(x.text)]
    return audit_with(findings, audit.words, audit.words_kept, omissions=audit.omissions)


def _words(values: list[str]) -> int:
    joined = " ".join(values)
    return joined.count(" ") + joined.count("\n") + 1 if joined else 0
