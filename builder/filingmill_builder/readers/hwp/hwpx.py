"""HWPX: a zip of XML parts."""

import re

from filingmill_builder.base.body import Body
from filingmill_builder.base.errors import InputError
from filingmill_builder.model.reading import Options
from filingmill_builder.parse.hwp.vocabulary import HWPX, Element, number, parse, setting
from filingmill_builder.parse.unpacking import PASSWORD_PROTECTED, Package
from filingmill_builder.readers.hwp.xml_source import XmlSource
from filingmill_builder.readers.hwp.xml_styles import read_styles

_HEADER = "Contents/header.xml"
_CONTENTS = "Contents/content.hpf"
_MANIFEST = "META-INF/manifest.xml"
_PART = re.compile(r"Contents/(section|masterpage)(\d{1,9})\.xml")
# Line positions, cell sizes and font metrics are two thirds of the XML, and nothing reads them.
# Cutting them out costs much less than parsing them.
_REST = rb" [^>]{0,600}+(?<=/)>"
_GEOMETRY = re.compile(
    rb"<h(?:p:(?:linesegarray>(?:<hp:lineseg%b)*+</hp:linesegarray>|cellSz%b<hp:cellMargin%b)"
    rb"|h:(?:fontRef%b(?:<hh:(?:ratio|spacing|relSz|offset)%b)*+"
    rb"|(?:breakSetting|autoSpacing|lineSpacing|border|outline|shadow)%b))" % ((_REST,) * 6)
)
_LIST_SETTINGS = re.compile(rb'<hp:subList [^>]{0,600}+(?<=")>')


def open_source(body: Body, options: Options) -> XmlSource:
    package = Package(body.read())
    if _MANIFEST in package.names and b"encryption-data" in package.read([_MANIFEST])[0]:
        raise InputError(PASSWORD_PROTECTED)
    [head] = _parse(package, [_HEADER])
    styles = read_styles(head)
    if _CONTENTS in package.names:
        for item in _parse(package, [_CONTENTS])[0].iter("{*}item"):
            name = re.split(r"[/\\]", setting(item, "href"))[-1]
            styles.pictures[setting(item, "id")] = name
    sections = _numbered(package, "section")
    declared = max(number(head.get("secCnt")), 1)
    if len(sections) < declared:
        raise InputError(f"is incomplete: it has {len(sections)} of its {declared} sections")
    master_pages = _parse(package, _numbered(package, "masterpage"))
    return XmlSource(HWPX, styles, _parse(package, sections), master_pages)


def _numbered(package: Package, kind: str) -> list[str]:
    parts = [_PART.fullmatch(name) for name in set(package.names)]
    return [name for _, name in sorted((int(p[2]), p[0]) for p in parts if p and p[1] == kind)]


def _parse(package: Package, names: list[str]) -> list[Element]:
    parts = [
        _LIST_SETTINGS.sub(b"<hp:subList>", _GEOMETRY.sub(b"", part))
        for part in package.read(names)
    ]
    return [parse(part, name) for name, part in zip(names, parts, strict=True)]
