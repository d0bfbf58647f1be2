"""Instances of the SEC's schemas in which every value is unique, so that each can be traced."""

import random
from collections import Counter
from xml.etree import ElementTree as ET

from lxml import etree

XS = "{http://www.w3.org/2001/XMLSchema}"
_PARSER = etree.XMLParser(remove_comments=True)
_SPACES = {"complexType": "type", "simpleType": "type"}


class Schema:
    """A schema with those that it includes and imports."""

    def __init__(self, path):
        self.root = etree.parse(path, _PARSER).getroot()
        self.namespace = self.root.get("targetNamespace")
        self._definitions = {}
        self._load(path, {path})

    def _load(self, path, seen):
        root = etree.parse(path, _PARSER).getroot()
        for member in root:
            kind = member.tag.removeprefix(XS)
            key = (_SPACES.get(kind, kind), member.get("name"))
            self._definitions.setdefault(key, {})[root.get("targetNamespace")] = member
            other = path.with_name(member.get("schemaLocation", path.name).rpartition("/")[2])
            if other not in seen and other.exists():
                seen.add(other)
                self._load(other, seen)

    def _find(self, kind, node, name):
        prefix, _, local = (name or "").rpartition(":")
        namesakes = self._definitions.get((kind, local), {})
        return namesakes.get(node.nsmap.get(prefix or None), namesakes.get(None))

    def parts(self, node):
        """What `node` is made of: the definition that it names, then what it holds."""
        kind = node.tag.removeprefix(XS)
        named = self._find(kind, node, node.get("ref"))
        if named is None and kind != "restriction":
            named = self._find("type", node, node.get("type") or node.get("base"))
        inner = [part for part in node if part.tag != XS + "annotation"]
        return inner if named is None else [named, *inner]

    def reachable(self, node, found=None):
        found = set() if found is None else found
        if node not in found:
            found.add(node)
            for part in self.parts(node):
                self.reachable(part, found)
        return found


class Generator:
    """Makes instances of `top` until every element, attribute and branch has been in one."""

    def __init__(self, schema, top):
        self._schema = schema
        self._top = top
        self._random = random.Random(0)
        self._uses = Counter()
        self._count = 0
        self._within = {}
        self.unused = schema.reachable(top)

    def instances(self):
        for most in (1, 2, 5, *[1] * 40):
            if most == 1 and not self.unused:
                return
            holder = ET.Element("holder")
            self._add(self._top, holder, most, ())
            if self._schema.namespace:
                holder[0].set("xmlns", self._schema.namespace)
            yield holder[0]

    def _value(self):
        self._count += 1
        return f"v{self._count}.z"

    def _add(self, node, parent, most, stack):
        """Add `node` once or, if it may repeat, up to `most` times. Recursion goes two deep."""
        if stack.count(node) > 1:
            return
        self.unused.discard(node)
        self._uses[node] += 1
        limit = node.get("maxOccurs", "1")
        times = min(most, 5 if limit == "unbounded" else int(limit))
        for nth in range(times):
            self._add_once(node, parent, 1 if nth else most, (*stack, node))

    def _add_once(self, node, parent, most, stack):
        kind, name = node.tag.removeprefix(XS), node.get("name")
        parts = self._schema.parts(node)
        if kind == "attribute" and name:
            parent.set(name, self._value())
            parent = ET.Element("unused")
        elif kind == "element" and name:
            parent = ET.SubElement(parent, name)
        elif kind == "simpleContent":
            parent.text = self._value()
        elif kind == "choice" and parts:
            parts = [min(parts, key=self._wear)]
        for part in parts:
            self._add(part, parent, most, stack)
        if kind == "element" and name and not (len(parent) or parent.attrib or parent.text):
            parent.text = self._value()

    def _wear(self, branch):
        if branch not in self._within:
            self._within[branch] = self._schema.reachable(branch)
        spent = self.unused.isdisjoint(self._within[branch])
        return spent, self._uses[branch], self._random.random()
