"""Turn parsed elements into the shared tree, taking records out as they finish."""

import re
from typing import Final
from xml.etree.ElementTree import Element

from filingmill_builder.model.reading import Attachment
from filingmill_builder.parse.xml.catalog import form_for, generic_form
from filingmill_builder.parse.xml.description import COMMENTS, SECTION, TABLE, Form, Node
from filingmill_builder.parse.xml.files import attached_file
from filingmill_builder.parse.xml.grouping import divide, group_repeats
from filingmill_builder.parse.xml.texts import BLOCK_MARKUP, MARKUP, tidy
from filingmill_builder.parse.xml.tree import (
    FILE_FIELDS,
    LONGEST_PLAIN,
    NO_SLOT,
    SERIES,
    Part,
    Record,
    Run,
    check_depth,
    flatten,
    local_name,
    may_be_file,
)

_MANY: Final = 32
_ACCESS_CODE: Final = re.compile(r"(?<=ccc>)[^<]{1,32}(?=</)", re.IGNORECASE)


class Parsed:
    """A document: `root` names the `values`, and `form` describes it."""

    def __init__(self, form: Form, spooled: bool) -> None:
        self.form = form
        self.spooled = spooled
        self.root = Part("", NO_SLOT)
        self.values: list[str] = []
        self.attachments: list[Attachment] = []
        self.cut_short = False


class _Begun:
    """What has been taken from an element so far."""

    def __init__(self) -> None:
        self.children: list[Part] = []
        self.texts: list[str] = []


class Harvest:
    """Turns elements into parts."""

    def __init__(
        self, root: Element, series: dict[Element, list[Record]], described: bool, spooled: bool
    ) -> None:
        self._series = series
        self._root = root
        self._parsed = Parsed(form_for(root) if described else generic_form(), spooled)
        self._begun: dict[Element, _Begun] = {}

    def finish(self, comments: list[str]) -> Parsed:
        root, parsed = self._root, self._parsed
        parsed.root = self._part(root, root, parsed.form.root, 0) or parsed.root
        parsed.root.name = local_name(root.tag)
        remarks = _ACCESS_CODE.sub("", "\n\n".join(comments)) if comments else ""
        if remarks.strip():
            parsed.root.children.append(Part(COMMENTS, self._slot(remarks)))
        return parsed

    def take_finished(self) -> None:
        """Empty the outermost open list of records, but for the record still being parsed."""
        spine, node = [self._root], self._parsed.form.root
        while len(element := spine[-1]):
            check_depth(len(spine))
            last = element[-1]
            inner = node.child(local_name(last.tag))
            repeated = len(element) > 1 and element[-2].tag == last.tag
            if inner.bulk or last.tag == SERIES or (repeated and len(element) > _MANY):
                begun = [self._begun.setdefault(outer, _Begun()) for outer in spine][-1]
                self._take(element, len(element) - 1, node, begun, len(spine))
                del element[:-1]
                if begun.children and (run := begun.children[-1].run):
                    run.flush()
                return
            if repeated or inner.kind == TABLE:
                return
            spine.append(last)
            node = inner

    def _part(
        self, element: Element, parent: Element, node: Node | None, depth: int
    ) -> Part | None:
        """`element` as a part. `node` is None within a record, where nothing makes a run."""
        name, text = local_name(element.tag), element.text or ""
        children = self._attributes(element) if element.keys() else []
        if len(element):
            check_depth(depth)
            begun = self._begun.pop(element, None)
            if begun is None and _is_prose(element):
                text = _prose(element)
                children += [
                    x for inner in element.iterfind(".//*") for x in self._attributes(inner)
                ]
            else:
                begun = begun or _Begun()
                self._take(element, len(element), node, begun, depth + 1)
                text = "\n\n".join([text, *begun.texts])
                children += begun.children
        text = text.strip()
        suspect = text and (name in FILE_FIELDS or may_be_file(text))
        if suspect and (file := attached_file(name, text, parent)):
            self._parsed.attachments.append(file)
            text = ""
        if node and node.divided:
            children = divide(node, children)
        elif node and len(children) > 2 and not self._parsed.form.name:
            children = group_repeats(children)
        if not text and not children:
            return None
        part = Part(name, self._slot(text) if text else NO_SLOT)
        return part.adopt(children) if children else part

    def _take(
        self, parent: Element, end: int, node: Node | None, begun: _Begun, depth: int
    ) -> None:
        """Add the first `end` children of `parent` to `begun`."""
        parts, members = begun.children, list(parent)
        for index in range(end):
            element = members[index]
            if element.tail and not element.tail.isspace():
                begun.texts.append(element.tail)
            if not len(element) and self._take_simple(element, parts):
                continue
            inner = None
            if node:
                inner = node.child(local_name(element.tag))
                if _is_record(inner, members, index, parts) and element not in self._begun:
                    inner = None
                    if record := flatten(element):
                        self._run(parts, record[0].name).records.append(record)
                        continue
            if part := self._part(element, parent, inner, depth):
                parts.append(part)

    def _take_simple(self, element: Element, parts: list[Part]) -> bool:
        """Take a childless element, unless it has attributes or may hold a file."""
        text, name = element.text or "", local_name(element.tag)
        if name == SERIES:
            records = self._series.pop(element)
            self._run(parts, records[0][0].name).records += records
        elif element.keys() or len(text) > LONGEST_PLAIN or name in FILE_FIELDS:
            return False
        elif text and not text.isspace():
            parts.append(Part(name, self._slot(text)))
        return True

    def _run(self, parts: list[Part], name: str) -> Run:
        if parts and parts[-1].name == name and (run := parts[-1].run):
            return run
        run = Run(self._parsed.spooled)
        parts.append(Part(name, NO_SLOT, run))
        return run

    def _attributes(self, element: Element) -> list[Part]:
        given = [(name, text) for name, text in element.items() if text.strip()]
        return [Part(local_name(name), self._slot(text)) for name, text in given]

    def _slot(self, text: str) -> int:
        self._parsed.values.append(tidy(text))
        return len(self._parsed.values) - 1


def _is_record(node: Node, siblings: list[Element], index: int, before: list[Part]) -> bool:
    if node.kind in (TABLE, SECTION):
        return node.kind == TABLE
    element = siblings[index]
    if len(element) < 2:
        return False
    if before and before[-1].name == node.name:
        return True
    return index + 1 < len(siblings) and siblings[index + 1].tag == element.tag


def _is_prose(element: Element) -> bool:
    """Whether `element` is one text with HTML's tags in it."""
    if local_name(element[0].tag) not in MARKUP:
        return False
    names = {local_name(inner.tag) for inner in element.iterfind(".//*")}
    around = [element.text, *[child.tail for child in element]]
    mixed = any(text and not text.isspace() for text in around)
    return names <= MARKUP and (mixed or not names.isdisjoint(BLOCK_MARKUP))


def _prose(element: Element) -> str:
    for inner in element.iterfind(".//*"):
        if local_name(inner.tag) in BLOCK_MARKUP:
            inner.text, inner.tail = f"\n\n{inner.text or ''}", f"\n\n{inner.tail or ''}"
    return "".join(element.itertext())
