"""What a form's description says of each element: its label, its codes and how it is laid out.

The descriptions are in `forms/`, and docs/forms.md gives their syntax.
"""

import os
import re
from collections.abc import Mapping
from datetime import date
from functools import cache, lru_cache
from typing import Final
from xml.etree.ElementTree import Element

from filingmill_builder.parse.xml.tree import CONTINUATION, local_name

type Lists = dict[str, dict[str, str]]

SECTION: Final = "section"
TABLE: Final = "table"
HIDDEN: Final = "hidden"
COMMENTS: Final = "XML-comments"
TEXT: Final = "Text"
ROW_NAME: Final = "Item"
LIST_JOINT: Final = "; "

_FOLDER: Final = os.path.join(os.path.dirname(__file__), "forms")
_SEC: Final = "{http://www.sec.gov/edgar/"
_SECRET: Final = re.compile(r"ccc|\w+Ccc|\w*[sS]chemaLocation")
_PLACE: Final = re.compile(r"state|country|jurisdiction|citizenship", re.IGNORECASE)
_FLAG: Final = re.compile(r"(?:is|are|has|have|did|does|was)[A-Z].*|.*(?:Flag|Indicator)")
_FLAGS: Final = frozendict(
    dict.fromkeys(("1", "true", "Y"), "Yes") | dict.fromkeys(("0", "false", "N"), "No")
)

_WORD: Final = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_QUESTION: Final = re.compile(r"(?:is|are|has|have|did|does|was)[A-Z]")
_SENTENCE: Final = re.compile(r"[A-Z][a-z]|A ")
_ENDING: Final = re.compile(r"(?:ies|y|(?<=ss)es|(?<!s)s)$")
_PLAIN: Final = frozenset({"Address", "Name", "Date"})
_FILLER: Final = frozenset(
    {"info", "information", "detail", "list", "data", "type", "conditional", "of", "the", "and"}
)

_MOST_NODES: Final = 20_000
"""A form remembers the names that it has met, from one filing to the next, up to this many."""
_forms: Final[dict[tuple[str, str], Form]] = {}


@cache
def read_description(name: str) -> Lists:
    """Each `[list]` of a file. In `fields`, a name maps to the rest of every line that has it."""
    with open(os.path.join(_FOLDER, f"{name}.form"), encoding="utf-8") as file:
        lines = file.read().splitlines()
    lists: Lists = {"fields": {}}
    entries = lists["fields"]
    for line in lines:
        if line.startswith("["):
            entries = lists.setdefault(line[1:-1], {})
        elif line.startswith("include "):
            for title, included in read_description(line[8:]).items():
                lists.setdefault(title, {}).update(included)
        elif line and not line.startswith("#"):
            names, _, rest = line.replace(" =", " | label", 1).partition(" | ")
            if entries is lists["fields"]:
                for key in names.split():
                    entries[key] = f"{entries[key]} | {rest}" if key in entries else rest
            else:
                entries[names] = rest.removeprefix("label").strip()
    return lists


def form_for(root: Element, filed: date | None = None) -> Form:
    """The form of the root's namespace or, where it has none, of its name and what it holds."""
    catalog = read_description("catalog")["forms"]
    name = local_name(root.tag)
    if root.tag.startswith(_SEC):
        described = catalog.get(root.tag[len(_SEC) : root.tag.index("}")])
    else:
        stated = (root.findtext("documentType") or "").strip().removesuffix("/A")
        described = catalog.get(f"{name} {stated}")
        for child in () if described else root[:10]:
            described = described or catalog.get(f"{name}/{local_name(child.tag)}")
    described = described or catalog.get(name)
    if not described:
        return Form()
    key = described, _unit_on(filed, read_description(described))
    if key not in _forms or _forms[key].nodes > _MOST_NODES:
        _forms[key] = Form(*key)
    return _forms[key]


def _unit_on(filed: date | None, lists: Lists) -> str:
    """The unit of `dated` fields in a filing of that day. With no day, it is unknown."""
    units = lists.get("units", {})
    begun = [since for since in units if filed and since <= filed.isoformat()]
    return units[max(begun)] if begun else ""


class Form:
    """A description, or with no name the lack of one. `unit` is that of its `dated` fields."""

    def __init__(self, name: str = "", unit: str = "") -> None:
        self.name = name
        self.unit = unit
        self.nodes = 0
        self.lists = read_description(name or "generic")
        fields = self.lists["fields"]
        self.bulk = [name for name, options in fields.items() if "| bulk" in options]
        self.root = Node(self, (), None)

    def options(self, path: tuple[str, ...]) -> dict[str, str]:
        """What is said of the ends of `path`. A longer end overrules a shorter one."""
        fields = self.lists["fields"]
        options: dict[str, str] = {}
        for start in range(1, min(len(path), 3) + 1):
            for option in fields.get("/".join(path[-start:]), "").split(" | "):
                word, _, argument = option.partition(" ")
                options[word] = argument
        return options

    def title(self, form_type: str) -> str:
        titles, form_type = self.lists.get("titles", {}), form_type.replace("\n", " ")
        title = titles.get(form_type) or titles.get(form_type.removesuffix("/A")) or titles.get("*")
        if not title or not form_type:
            return title or ""
        named = form_type.startswith("SCHEDULE ")
        return f"{'Schedule' if named else 'Form'} {form_type.removeprefix('SCHEDULE ')}: {title}"


class Node:
    """An element's place in a form.

    `label` includes the labels of the groups between the element and its section or record. Only
    repeats of a field share a cell, and fields that are `joined` or a `mark`.
    """

    def __init__(self, form: Form, path: tuple[str, ...], parent: Node | None) -> None:
        """With no `parent`, this is the inside of a section, of a record or of the whole form."""
        options = form.options(path)
        form.nodes += 1
        name = self.name = path[-1] if path else ""
        self.path = path
        self.kind = _kind(name, options)
        self.own_label = options["label"] if "label" in options and parent else label_for(name)
        if "item" in options:
            self.own_label = f"{options['item']}. {self.own_label}"
        elif "label" in options and self.own_label and name in path[:-2]:
            self.own_label += f" (level {path.count(name)})"
        groups = parent.groups if parent else ()
        self.label = join_labels((*groups, self.own_label)) or label_for(name)
        if unit := form.unit if "dated" in options else options.get("unit"):
            self.label += f" ({unit})"
        if "prose" in options or (self.kind == SECTION and not parent):
            self.label = ""
        elif not parent:
            self.label = TEXT
        self._in_named_row: bool = parent._in_named_row if parent else "row" in options
        if self._in_named_row and self.label == ROW_NAME:
            self.label = self.full_label()
        self.flat: bool = "flat" in options or bool(parent and parent.flat)
        prefixes = parent and ("label" in options or not self.flat)
        self.groups: tuple[str, ...] = (*groups, self.own_label) if prefixes else groups
        in_top = parent.holds_sections if parent else not path
        self.top: bool = in_top and bool(self.own_label)
        self.holds_sections: bool = in_top and not self.own_label
        self._describe_records(options)
        self._describe_values(form, options)
        self._form = form
        self._children: dict[str, Node] = {}
        self._opened: Node | None = None

    def _describe_records(self, options: dict[str, str]) -> None:
        self.caption = options.get("row") or options.get("caption") or self.label
        self.row_name = self.label if "row" in options else ""
        self.bulk = "bulk" in options
        self.branch = options.get("branch", "")
        self.order = options.get("order", "").split()
        self.divided = "divided" in options
        self.starts = options.get("starts", "")

    def _describe_values(self, form: Form, options: dict[str, str]) -> None:
        self.keep = "keep" in options
        self.fact = options.get("fact", "")
        listed = options.get("codes")
        self.codes = (form.lists.get(listed) or _places()[listed]) if listed else {}
        self.mark = "mark" in options
        self.joins = self.mark or "joined" in options
        self.joint = " " if self.mark else options.get("joined", ";") + " "
        self.spellings: Mapping[str, str] = {}
        if form.name and not listed:
            if "flag" in options or _FLAG.fullmatch(self.name):
                self.spellings = _FLAGS
            elif "place" in options or _PLACE.search(self.name):
                self.spellings = _named_places(options.get("place", "foreign"))
        self.spelled = self.mark or bool(self.spellings)

    def child(self, name: str) -> Node:
        node = self._children.get(name)
        if node is None:
            node = self._children[name] = (
                self._continuation()
                if name == CONTINUATION
                else Node(self._form, (*self.path, name), self)
            )
        return node

    def _continuation(self) -> Node:
        """The rest of this element from a text among its children: a section, or more of a row."""
        node = Node(self._form, self.path, None)
        node.kind, node.groups, node.flat = SECTION, self.groups, self.flat
        node.label = node.caption = f"{self.label or TEXT}, continued"
        node.own_label = f"{self.own_label or label_for(self.name) or TEXT}, continued"
        node.row_name = ""
        return node

    def opened(self) -> Node:
        """This element as a section or record, whose label its members need not repeat."""
        if self._opened is None:
            self._opened = Node(self._form, self.path, None)
            self._opened.flat = self.flat
            if self.kind == SECTION:
                self._opened.label = ""
        return self._opened

    def spell(self, value: str) -> str:
        """One value as it is written."""
        return f"({value})" if self.mark else self.spellings.get(value, value)

    def explain(self, cell: str) -> str:
        """`cell` with the meaning of each code after it, for where there is no key above it."""
        if not self.codes:
            return cell
        entries = [entry.partition(" (") for entry in cell.split(LIST_JOINT)]
        return LIST_JOINT.join(
            f"{code} ({self.codes[code]}){bracket}{rest}"
            if code in self.codes
            else code + bracket + rest
            for code, bracket, rest in entries
        )

    def full_label(self) -> str:
        """A label that no other field has, for when two fields would share one."""
        return f"{self.label or TEXT} ({'/'.join(self.path)})"


def is_secret(name: str) -> bool:
    """Whether this is a filer's access code, which is a password, or a hint to parsers."""
    return _SECRET.fullmatch(name) is not None


def _places() -> Lists:
    return read_description("places")


@cache
def _named_places(system: str) -> dict[str, str]:
    """Each code of a system, such as `K3`, as it is written: `K3 (Hong Kong)`."""
    places = _places()
    names = places["foreign"] | places["states"] if system == "edgar" else places[system]
    return {code: f"{code} ({name})" for code, name in names.items()}


def _kind(name: str, options: dict[str, str]) -> str:
    if is_secret(name):
        return HIDDEN
    if SECTION in options:
        return SECTION
    if HIDDEN in options:
        return HIDDEN
    return TABLE if options.keys() & {TABLE, "row", "bulk"} else ""


@lru_cache(maxsize=8192)
def label_for(name: str) -> str:
    """`rptOwnerCik` as `Reporting owner CIK`."""
    spellings = read_description("words")["words"]
    words = [
        spellings.get(word.lower(), word if word[:2].isupper() else word.lower())
        for word in _WORD.findall(name)
    ]
    label = " ".join(filter(None, words)) or name
    if _QUESTION.match(name):
        label += "?"
    return label[:1].upper() + label[1:]


def join_labels(labels: tuple[str, ...]) -> str:
    """A field's label after those of its groups, less any that adds nothing to the others."""
    joined = ""
    for label in filter(None, reversed(labels)):
        if not joined or (joined in _PLAIN and joined.lower() in label.lower().split()):
            joined = label
        elif not _stems(label) <= _stems(joined):
            inner = joined[0].lower() + joined[1:] if _SENTENCE.match(joined) else joined
            joined = f"{label}: {inner}"
    return joined


@lru_cache(maxsize=8192)
def _stems(label: str) -> frozenset[str]:
    words = re.findall(r"\w+", label.lower())
    return frozenset(_ENDING.sub("", word) for word in words) - _FILLER
