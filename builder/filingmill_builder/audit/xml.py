"""Audit a form: each value must stand in its own section or row, under its own label."""

from collections import deque

from filingmill_builder.audit.xml_expected import Owed
from filingmill_builder.audit.xml_rows import ListCheck
from filingmill_builder.audit.xml_tally import Tally
from filingmill_builder.audit.xml_written import Passage, read_passages
from filingmill_builder.model.audit import Audit
from filingmill_builder.model.omissions import Omission, Reason
from filingmill_builder.parse.xml.description import Node
from filingmill_builder.parse.xml.harvest import Parsed
from filingmill_builder.parse.xml.tree import Part


def audit_form(parsed: Parsed, markdown: str, omissions: list[Omission]) -> Audit:
    tally = Tally()
    _FormCheck(parsed, read_passages(markdown), tally).run()
    claimed = {omission.text for omission in omissions if omission.reason == Reason.HIDDEN}
    for name in sorted(claimed ^ tally.hidden):
        tally.fault(f"{name}: what is left out and what is recorded as left out differ")
    return Audit(
        tally.words,
        tally.words - tally.words_lost,
        tally.values,
        tally.values - tally.values_lost,
        tuple(tally.faults),
        tuple(omissions),
    )


class _FormCheck:
    """Walks the sections of the source beside the passages of the Markdown."""

    def __init__(self, parsed: Parsed, passages: list[Passage], tally: Tally) -> None:
        self._parsed = parsed
        self._tally = tally
        self._passages = passages or [Passage("")]
        self._unread: dict[str, deque[int]] = {}
        self._place = 0
        for place in range(1, len(passages)):
            self._unread.setdefault(passages[place].title, deque()).append(place)

    def run(self) -> None:
        parsed, tally = self._parsed, self._tally
        tally.count(parsed.values)
        self._section(parsed.form.root, parsed.root, self._passages[0])
        for title, places in self._unread.items():
            if places:
                tally.fault(f"{title}: the source has no such section")
        for passage in self._passages:
            for label in passage.strays:
                tally.fault(f"{passage.title}, {label}: stated twice")
            for caption, grids in passage.grids.items():
                if grids:
                    tally.fault(f"{passage.title}, {caption}: the source has no such table")

    def _passage(self, title: str) -> Passage:
        places = self._unread.get(title)
        if not places:
            return Passage(title)
        if places[0] < self._place:
            self._tally.fault(f"{title}: stands in another part of the form")
        self._place = places.popleft()
        return self._passages[self._place]

    def _section(self, node: Node, part: Part, passage: Passage) -> None:
        values, tally = self._parsed.values, self._tally
        owed = Owed(node, part, record=False)
        tally.excuse(owed, values)
        tally.compare(passage.title, owed, values, passage.fields, [])
        for entry in owed.later:
            if not isinstance(entry, str):
                inner, member = entry
                number = f" {member.nth} of {member.repeats}" if member.repeats > 1 else ""
                self._section(inner.opened(), member, self._passage(inner.own_label + number))
            elif node.path:
                ListCheck(passage, entry, tally).run(owed.lists[entry], values)
            else:
                ListCheck(self._passage(entry), "", tally).run(owed.lists[entry], values)
