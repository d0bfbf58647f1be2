"""Turn parsed elements into the shared tree, taking records out as they finish."""

import binascii
import re
from itertools import pairwise
from typing import Final
from xml.etree.ElementTree import Element

from filingmill_builder.base.body import Body
from filingmill_builder.model.reading import Attachment
from filingmill_builder.parse.xml.description import COMMENTS, SECTION, TABLE, Form, Node, is_secret
from filingmill_builder.parse.xml.tree import (
    BLOCK_MARKUP,
    CONTINUATION,
    FILE_FIELDS,
    LONGEST_PLAIN,
    MARKUP,
    NO_SLOT,
    SERIES,
    Part,
    Record,
    Run,
    Spool,
    check_depth,
    flatten,
    local_name,
    may_be_file,
    tidy,
)

CUT_SHORT: Final = "the XML ends before its last element does"
_MANY: Final = 32
_ACCESS_CODE: Final = re.compile(r"(?<=ccc>)[^<]{1,32}(?=</)", re.IGNORECASE)
_RECORDS: Final = "records"
_SIGNATURES: Final = (
    b"%PDF",
    b"\xff\xd8\xff",
    b"GIF8",
    b"\x89PNG",
    b"PK\3\4",
    b"<?xml",
    b"<html",
    b"<HTML",
)
_NAMES: Final = ("conformedName", "documentName", "fileName")
_TYPES: Final = ("conformedDocumentType", "documentType")


class Parsed:
    """A document: `root` names the `values`, and `form` describes it."""

    def __init__(self, form: Form, spooled: bool) -> None:
        self.form = form
        self.spool = Spool() if spooled else None
        self.root = Part("", NO_SLOT)
        self.values: list[str] = []
        self.attachments: list[Attachment] = []
        self.cut_short = False


class Harvest:
    """Turns elements into parts."""

    def __init__(self, root: Element, series: dict[Element, list[Record]], parsed: Parsed) -> None:
        self._series = series
        self._root = root
        self._parsed = parsed
        self._begun: dict[Element, list[Part]] = {}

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
            many = repeated and len(element) > _MANY and not _has_text(element[-2].tail)
            if inner.bulk or last.tag == SERIES or many:
                begun = [self._begun.setdefault(outer, []) for outer in spine][-1]
                self._take(element, len(element) - 1, node, begun, len(spine))
                del element[:-1]
                if begun and (run := begun[-1].run):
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
        leads = False
        if len(element):
            check_depth(depth)
            begun = self._begun.pop(element, None)
            if begun is None and _is_prose(element):
                text = _prose(element)
                children += [
                    x for inner in element.iterfind(".//*") for x in self._attributes(inner)
                ]
            else:
                begun, leads = begun or [], True
                self._take(element, len(element), node, begun, depth + 1)
                children += _gather_continuations(begun)
        text = text.strip()
        suspect = text and (name in FILE_FIELDS or may_be_file(text))
        if suspect and (file := _attached_file(name, text, parent)):
            self._parsed.attachments.append(file)
            text = ""
        if node and node.divided:
            children = _divide(node, children)
        elif node and len(children) > 2 and not self._parsed.form.name:
            children = _group_repeats(children)
        if not text and not children:
            return None
        part = Part(name, self._slot(text) if text else NO_SLOT)
        part.leads = leads
        return part.adopt(children) if children else part

    def _take(
        self, parent: Element, end: int, node: Node | None, parts: list[Part], depth: int
    ) -> None:
        """Add the first `end` children of `parent` to `parts`, each with the text after it."""
        members = list(parent)
        for index in range(end):
            element = members[index]
            if len(element) or not self._take_simple(element, parts):
                inner = node.child(local_name(element.tag)) if node else None
                record = None
                whole = element not in self._begun
                if inner and whole and _is_record(inner, members, index, parts):
                    inner, record = None, flatten(element)
                if record:
                    self._run(parts, record[0].name).records.append(record)
                elif part := self._part(element, parent, inner, depth):
                    parts.append(part)
            if element.tail and not element.tail.isspace():
                parts.append(Part(CONTINUATION, self._slot(element.tail)))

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
        run = Run(self._parsed.spool)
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


def _has_text(text: str | None) -> bool:
    return bool(text and not text.isspace())


def _is_prose(element: Element) -> bool:
    """Whether `element` is one text with tags in it, as `Sold <amount>3</amount> bonds.` is.

    Records and lists with a remark among them are not: their values need their labels.
    """
    lead = element.text or ""
    after_tag = any(_has_text(child.tail) for child in element)
    if not (after_tag or _has_text(lead) or local_name(element[0].tag) in MARKUP):
        return False
    texts, fields, blocks = int(_has_text(lead)), 0, False
    for inner in element.iterfind(".//*"):
        name, own = local_name(inner.tag), inner.text or ""
        if name == SERIES or name in FILE_FIELDS or is_secret(name) or may_be_file(own.strip()):
            return False
        if name in MARKUP:
            blocks = blocks or name in BLOCK_MARKUP
        elif len(inner) > 1 and not (_has_text(own) or any(_has_text(x.tail) for x in inner)):
            return False
        else:
            fields += 1
        texts += _has_text(inner.tail) + (_has_text(own) and len(inner) > 0)
    if not fields:
        return blocks or after_tag or _has_text(lead)
    runs_into_tag = _has_text(lead) and lead.rstrip(" ") != lead and lead.rstrip(" ")[-1] != "\n"
    paragraphs = blocks and all(local_name(child.tag) in MARKUP for child in element)
    return (after_tag or runs_into_tag or paragraphs) and fields <= 2 * texts


def _prose(element: Element) -> str:
    """The text in order. A tag parts two words or figures, unless it is a style, such as bold."""
    pieces = [" "]

    def add(text: str | None, parted: bool) -> None:
        if text and parted and text[0].isalnum() and pieces[-1][-1].isalnum():
            pieces.append(" ")
        if text:
            pieces.append(text)

    def walk(outer: Element, parted: bool, depth: int) -> None:
        check_depth(depth)
        add(outer.text, parted)
        parted = parted and not outer.text
        for inner in outer:
            name = local_name(inner.tag)
            gap = "\n\n" if name in BLOCK_MARKUP else ""
            add(gap, False)
            raised = name == "sup" and pieces[-1][-1].isdigit()
            walk(inner, parted or raised or name not in MARKUP, depth + 1)
            add(gap, False)
            add(inner.tail, name not in MARKUP)
            parted = name not in MARKUP and not inner.tail

    walk(element, False, 0)
    return "".join(pieces)


def _gather_continuations(parts: list[Part]) -> list[Part]:
    """Put under each text among `parts` what follows it, so that no grouping can reorder them."""
    starts = [at for at, part in enumerate(parts) if part.name == CONTINUATION]
    if not starts:
        return parts
    for start, end in pairwise([*starts, len(parts)]):
        parts[start].adopt(parts[start + 1 : end]).leads = True
    return parts[: starts[0]] + [parts[start] for start in starts]


def _divide(node: Node, parts: list[Part]) -> list[Part]:
    """Group a flat list as the printed form does. A new field stays with its neighbours."""
    divided: list[Part] = []
    groups: list[tuple[str, list[Part]]] = []
    for part in parts:
        name = node.child(part.name).starts
        if name and not (groups and groups[-1][0] == name):
            groups.append((name, []))
        (groups[-1][1] if groups else divided).append(part)
    return divided + [Part(name, NO_SLOT).adopt(members) for name, members in groups]


def _group_repeats(parts: list[Part]) -> list[Part]:
    """Fields that take turns, as in `name amount name amount`, as a record for each turn."""
    last: dict[str, int] = {}
    recurring: set[str] = set()
    for at, part in enumerate(parts):
        if part.size == 1:
            if last.get(part.name, at - 1) < at - 1:
                recurring.add(part.name)
            last[part.name] = at
    if len(recurring) < 2:
        return parts
    start = next(at for at, part in enumerate(parts) if part.name in recurring)
    end = max([last[name] for name in recurring]) + 1
    turns: list[dict[str, Part]] = [{}]
    for part in parts[start:end]:
        if part.name in turns[-1] or (turns[-1] and part.name == parts[start].name):
            turns.append({})
        turns[-1][part.name] = part
    records = [Part(_RECORDS, NO_SLOT).adopt(list(turn.values())) for turn in turns]
    return parts[:start] + records + parts[end:]


def _attached_file(field: str, text: str, parent: Element) -> Attachment | None:
    """The file in `text`, if the field is meant for one or its bytes begin as a file's do."""
    try:
        data = binascii.a2b_base64("".join(text.split()), strict_mode=True)
    except ValueError:
        return None
    beside = {local_name(child.tag): (child.text or "").strip() for child in parent[:20]}
    name = next(filter(None, map(beside.get, _NAMES)), "")
    if not (name and field in FILE_FIELDS) and not data.startswith(_SIGNATURES):
        return None
    kind = next(filter(None, map(beside.get, _TYPES)), "")
    return Attachment(name or field, Body.of(data), kind)
