"""What a form's description says of each element: its label, its codes and how it is laid out.

Descriptions are the files in forms/, and docs/forms.md gives their syntax.
"""

import os
import re
from functools import cache

from builder.readers.xml.labels import join_labels, label_for

SECTION = "section"
TABLE = "table"
HIDDEN = "hidden"

LIST_JOINT = "; "

_FOLDER = os.path.join(os.path.dirname(__file__), "forms")
# A filer's access code is a password, and a schema's location is a hint to parsers.
_HIDDEN = re.compile(r"ccc|\w*(?:Ccc|CCC)|\w*[sS]chemaLocation")
_PLACE = re.compile(r"state|country|jurisdiction|citizenship", re.IGNORECASE)
_FLAGS = {"1": "Yes", "true": "Yes", "Y": "Yes", "0": "No", "false": "No", "N": "No"}

Lists = dict[str, dict[str, str]]


@cache
def read_description(name: str) -> Lists:
    """Each `[list]` of a file. In `fields`, a name maps to the rest of every line that has it."""
    lists: Lists = {"fields": {}}
    with open(os.path.join(_FOLDER, f"{name}.form"), encoding="utf-8") as file:
        lines = file.read().splitlines()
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
                entries[names] = rest.removeprefix("label ")
    return lists


class Form:
    """A description, or with no name the lack of one."""

    def __init__(self, name: str = "") -> None:
        self.name = name
        self.lists = read_description(name) if name else {"fields": {}}
        self.root = Node(self, "", (), {}, ())

    def options(self, path: tuple[str, ...]) -> dict[str, str]:
        """What is said of the ends of `path`. A longer end overrules a shorter one."""
        fields, options = self.lists["fields"], {}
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

    def __init__(
        self,
        form: Form,
        name: str,
        path: tuple[str, ...],
        options: dict[str, str],
        groups: tuple[str, ...],
        top: bool = True,
    ) -> None:
        self.name = name
        self.path = path
        self.own_label = options["label"] if "label" in options else label_for(name)
        self.label = join_labels((*groups, self.own_label)) or label_for(name)
        self.kind = _kind(name, options)
        self.top = top and bool(self.own_label)
        self.caption = options.get("row", self.label)
        self.row_name = self.label if "row" in options else ""
        self.bulk = "bulk" in options
        self.branch = options.get("branch", "")
        self.keep = "keep" in options
        self.fact = options.get("fact", "")
        self.codes = form.lists[options["codes"]] if "codes" in options else {}
        self.mark = "mark" in options
        self.joins = self.mark or "joined" in options
        self.joint = " " if self.mark else options.get("joined", ";") + " "
        self._flag = "flag" in options
        self._place = bool(form.name and _PLACE.search(name))
        self.spelled = self.mark or self._flag or self._place
        self.order = options.get("order", "").split()
        self._form = form
        self._options = options
        self._groups = (*groups, self.own_label)
        self._above_sections = top and not self.own_label
        self._children: dict[str, Node] = {}
        self._opened: Node | None = None

    def child(self, name: str) -> "Node":
        node = self._children.get(name)
        if node is None:
            path = (*self.path, name)
            options = self._form.options(path)
            node = Node(self._form, name, path, options, self._groups, self._above_sections)
            self._children[name] = node
        return node

    def opened(self) -> "Node":
        """This element as a section or record, whose label its members need not repeat."""
        if self._opened is None:
            options = {key: x for key, x in self._options.items() if key != "label"}
            self._opened = Node(self._form, self.name, self.path, options, (), top=False)
            self._opened._groups = ()
            if self.kind == SECTION:
                self._opened.label = ""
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
    return TABLE if options.keys() & {TABLE, "row", "bulk"} else ""
