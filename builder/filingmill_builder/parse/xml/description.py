"""What a form's description says of each element: its label, its codes and how it is laid out."""

import re
from typing import Final

from filingmill_builder.parse.xml.forms import read_description
from filingmill_builder.parse.xml.labels import join_labels, label_for

SECTION: Final = "section"
TABLE: Final = "table"
HIDDEN: Final = "hidden"
COMMENTS: Final = "XML-comments"

LIST_JOINT: Final = "; "

# A filer's access code is a password, and a schema's location is a hint to parsers.
_HIDDEN: Final = re.compile(r"ccc|\w+Ccc|\w*[sS]chemaLocation")
_PLACE: Final = re.compile(r"state|country|jurisdiction|citizenship", re.IGNORECASE)
_FLAGS: Final = {"1": "Yes", "true": "Yes", "Y": "Yes", "0": "No", "false": "No", "N": "No"}


class Form:
    """A description, or with no name the lack of one."""

    def __init__(self, name: str = "") -> None:
        self.name = name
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
        titles = self.lists.get("titles", {})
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
        if "prose" in options or (self.kind == SECTION and not parent):
            self.label = ""
        elif not parent:
            self.label = "Text"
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
        self.codes = form.lists[options["codes"]] if "codes" in options else {}
        self.mark = "mark" in options
        self.joins = self.mark or "joined" in options
        self.joint = " " if self.mark else options.get("joined", ";") + " "
        self._flag = "flag" in options
        self._place = bool(form.name and not self.codes and _PLACE.search(self.name))
        self.spelled = self.mark or self._flag or self._place

    def child(self, name: str) -> Node:
        node = self._children.get(name)
        if node is None:
            node = self._children[name] = Node(self._form, (*self.path, name), self)
        return node

    def opened(self) -> Node:
        """This element as a section or record, whose label its members need not repeat."""
        if self._opened is None:
            self._opened = Node(self._form, self.path, None)
            self._opened.flat = self.flat
        return self._opened

    def spell(self, value: str) -> str:
        """One value as it is written."""
        if self.mark:
            return f"({value})"
        if self._flag:
            return _FLAGS.get(value, value)
        if self._place and len(value) == 2 and not value.isalpha():
            place = read_description("places")["places"].get(value)
            return f"{value} ({place})" if place else value
        return value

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
        return f"{self.label} ({'/'.join(self.path)})"


def _kind(name: str, options: dict[str, str]) -> str:
    if _HIDDEN.fullmatch(name):
        return HIDDEN
    if SECTION in options:
        return SECTION
    if HIDDEN in options:
        return HIDDEN
    return TABLE if options.keys() & {TABLE, "row", "bulk"} else ""
