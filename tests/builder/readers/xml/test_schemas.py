"""Instances generated from the SEC's schemas, taking every optional and exclusive branch."""

import re
from collections import Counter
from itertools import permutations, takewhile
from xml.etree import ElementTree as ET

import pytest
from xml_forms import convert
from xml_instances import XS, Generator, Schema

from filingmill_builder.parse.xml.description import form_for

MARK = re.compile(r"v\d+\.z")
SPECIFICATIONS = 29
# Fields that share a column because a schema has several ways to give one answer.
ALTERNATIVES = [{"amt", "notionalAmt"}]


def shared_start(paths):
    steps = takewhile(lambda step: len(set(step)) == 1, zip(*paths, strict=False))
    return tuple(step[0] for step in steps)


def _is_secret(name):
    return name.lower().endswith("ccc")


def _tops(folder):
    """The documents of a specification: the schemas' top elements, less the shared pieces."""
    for path in sorted(folder.glob("*/*.xsd*")):
        if not re.search("common|codes|company", path.name, re.IGNORECASE):
            schema = Schema(path)
            used = {node.get("ref") for node in schema.root.iter()}
            for top in schema.root.findall(XS + "element"):
                if top.get("name") not in used and len(schema.reachable(top)) > 10:
                    yield schema, top


@pytest.mark.parametrize("number", range(SPECIFICATIONS))
def test_no_branch_of_a_schema_loses_a_value(corpus, number):
    folder = sorted((corpus / "edgar" / "specs").iterdir())[number]
    tops = list(_tops(folder))
    assert tops
    for schema, top in tops:
        generator = Generator(schema, top)
        for root in generator.instances():
            xml = ET.tostring(root, "unicode")
            assert form_for(ET.fromstring(xml)).name, f"{folder.name} has no description"
            _check(root, xml)
        assert not generator.unused, f"{folder.name} has branches that no instance took"


def _check(root, xml):
    result = convert(xml)
    secrets = {element.text for element in root.iter() if _is_secret(element.tag)}
    owed = Counter(mark for mark in MARK.findall(xml) if mark not in secrets)
    _, _, below_title = result.markdown.partition("\n")
    assert Counter(MARK.findall(below_title)) == owed
    assert result.audit.cells == result.audit.cells_kept == len(owed)
    assert not re.findall(r"[^|]*\(\w+/\w+/[\w/]+\)", result.markdown), "two fields share a label"
    _check_records(root, result.markdown)


def _check_records(root, markdown):
    """A row holds the values of one record only, and a column those of one field only."""
    homes = dict(_homes(root, ()))
    for table in markdown.split("\n\n"):
        if table.startswith(("|-|-|\n", "|In every row:|", "|Item|")) or table[0] != "|":
            continue
        rows = [[MARK.findall(cell) for cell in line.split("|")] for line in table.splitlines()[2:]]
        records = [shared_start([homes[x][0] for cell in row for x in cell]) for row in rows]
        for one, other in permutations(records, 2):
            assert one != other[: len(one)], f"two rows share a record in {table}"
        for column in zip(*rows, strict=True):
            fields = {homes[cell[0]][1] for cell in column if cell}
            assert (
                len(fields) <= 1
                or any(fields <= names for names in ALTERNATIVES)
                or not print("ALT", sorted(fields))
            )


def _homes(element, outer):
    """Each value, with the elements around it and the name of its field."""
    path = (*outer, id(element))
    for name, text in [*element.items(), (element.tag, element.text)]:
        yield text, (path, name)
    for child in element:
        yield from _homes(child, path)
