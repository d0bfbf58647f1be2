"""An XML form as blocks: a title, then sections of labelled fields, prose and tables."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Final

from filingmill_builder.model.blocks import Block, Heading, Notice, Paragraph, Records, Run
from filingmill_builder.model.metadata import Filer, Metadata
from filingmill_builder.model.omissions import Omission, Reason
from filingmill_builder.model.reading import Reading
from filingmill_builder.parse.xml.description import label_for
from filingmill_builder.parse.xml.harvest import CUT_SHORT, Parsed
from filingmill_builder.parse.xml.tree import Spool
from filingmill_builder.readers.xml.placing import Contents, Field, Listing, Subsection
from filingmill_builder.readers.xml.tables import Tables, caption

LONGEST_CELL: Final = 300
_NO_HEADER: Final = ["", ""]
_DATE: Final = re.compile(r"(\d{4})-(\d\d)-(\d\d)|(\d\d?)[-/](\d\d?)[-/](\d{4})")


def read_form(parsed: Parsed) -> Reading:
    document = Reading((), attachments=parsed.attachments, laid_out=True)
    if parsed.cut_short:
        document.unread.append(CUT_SHORT)
    document.blocks = _Layout(parsed, document).blocks()
    return document


class _Layout:
    def __init__(self, parsed: Parsed, document: Reading) -> None:
        self._parsed = parsed
        self._values = parsed.values
        self._document = document
        self._facts = _Facts(parsed.values)
        self._hidden: set[str] = set()
        self._spool = Spool() if parsed.spool else None

    def blocks(self) -> Iterator[Block]:
        parsed, document = self._parsed, self._document
        contents = self._contents(Subsection(parsed.form.root, parsed.root))
        title = parsed.form.title(self._facts.form_type) or label_for(parsed.root.name)
        yield Heading(1, [Run(title)])
        if parsed.cut_short:
            yield Notice(f"Incomplete: {CUT_SHORT}.")
        yield from self._section(contents, 1)
        document.omissions += [Omission(Reason.HIDDEN, name) for name in sorted(self._hidden)]
        if parsed.form.name:
            document.metadata = self._facts.metadata()

    def _contents(self, section: Subsection) -> Contents:
        node = section.node if section.node is self._parsed.form.root else section.node.opened()
        contents = Contents(node, section.part, in_row=False)
        self._hidden.update(contents.hidden)
        self._facts.note(contents.fields.values())
        return contents

    def _section(self, contents: Contents, level: int) -> Iterator[Block]:
        """Whatever has a heading comes last, so that no field stands under the wrong one."""
        headed: list[Listing | Subsection] = []
        rows: list[list[str]] = []
        if "" in contents.fields:
            yield from _prose(contents.fields[""].text(self._values))
        for entry in contents.entries:
            if isinstance(entry, Field):
                if not entry.label:
                    continue
                text = entry.node.explain(entry.text(self._values))
                if len(text) <= LONGEST_CELL:
                    rows.append([entry.label, text])
                    continue
                blocks: Iterable[Block] = [caption(entry.label), *_prose(text)]
            elif isinstance(entry, Listing) and level > 1:
                blocks = self._tables(caption(entry.caption), entry)
            else:
                headed.append(entry)
                continue
            if rows:
                yield Records(_NO_HEADER, rows)
                rows = []
            yield from blocks
        if rows:
            yield Records(_NO_HEADER, rows)
        for entry in headed:
            if isinstance(entry, Listing):
                yield from self._tables(Heading(level + 1, [Run(entry.caption)]), entry)
            else:
                yield from self._subsection(entry, level + 1)

    def _subsection(self, section: Subsection, level: int) -> Iterator[Block]:
        title = section.node.own_label
        if section.part.repeats > 1:
            title += f" {section.part.nth} of {section.part.repeats}"
        yield Heading(min(level, 6), [Run(title)])
        yield from self._section(self._contents(section), level)

    def _tables(self, title: Block, listing: Listing) -> Iterator[Block]:
        tables = Tables(listing, self._values, self._spool)
        self._hidden |= tables.hidden
        yield title
        yield from tables.blocks()


def _prose(text: str) -> list[Block]:
    return [Paragraph([Run(line)]) for line in text.split("\n")]


class _Facts:
    """A fact is `type`, `period`, or a role with `.name` or `.cik`."""

    def __init__(self, values: list[str]) -> None:
        self._values = values
        self._stated: dict[str, str] = {}
        self._parties: list[tuple[str, dict[str, str]]] = []

    @property
    def form_type(self) -> str:
        return self._stated.get("type", "")

    def note(self, fields: Iterable[Field]) -> None:
        for field in fields:
            if field.node.fact:
                role, _, key = field.node.fact.rpartition(".")
                known = self._party(role, key) if role else self._stated
                known.setdefault(key, self._values[field.slots[0][1]])

    def _party(self, role: str, key: str) -> dict[str, str]:
        """The last party in `role`, or a new one. A form states its one filer in several places."""
        for known_role, party in reversed(self._parties):
            if known_role == role:
                if role == "filer" or key not in party:
                    return party
                break
        self._parties.append((role, {}))
        return self._parties[-1][1]

    def metadata(self) -> Metadata:
        filers = [Filer(role, x.get("name"), _cik(x.get("cik", ""))) for role, x in self._parties]
        subjects = [filer for filer in filers if filer.role in ("issuer", "subject company")]
        main = (subjects or filers or [Filer("")])[0]
        return Metadata(
            source="edgar",
            form_type=self.form_type or None,
            company=main.name,
            cik=main.cik,
            filers=tuple(filers),
            period=_date(self._stated.get("period", "")),
        )


def _cik(text: str) -> str | None:
    return text.zfill(10) if text.isascii() and text.isdigit() and len(text) <= 10 else None


def _date(text: str) -> date | None:
    """The SEC's schemas write a date year first or month first."""
    match = _DATE.match(text)
    if match is None:
        return None
    year, month, day = match.group(1, 2, 3) if match[1] else match.group(6, 4, 5)
    try:
        return date(int(year), int(month), int(day))
    except ValueError:
        return None
