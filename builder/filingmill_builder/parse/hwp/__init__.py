"""The three files of the Hangul word processor, each parsed into the one tree of `tree.py`."""

import re
from collections.abc import Callable
lazy import base64

from filingmill_builder.base.errors import InputError
from filingmill_builder.base.limits import check_size
from filingmill_builder.parse.hwp.tree import Node, Tree, picture
from filingmill_builder.parse.unpacking import (
    PASSWORD_PROTECTED,
    UNPACKED_BYTES,
    Allowance,
    Package,
    korean_text,
)
lazy from filingmill_builder.parse.hwp import binary, records, xml_body, xml_styles
lazy from filingmill_builder.parse.hwp.charts import read_chart
lazy from filingmill_builder.parse.hwp.container import Container
lazy from filingmill_builder.parse.hwp.vocabulary import (
    HWPML,
    HWPX,
    Element,
    is_on,
    number,
    parse,
    setting,
)

_HEADER = "Contents/header.xml"
_CONTENTS = "Contents/content.hpf"
_MANIFEST = "META-INF/manifest.xml"
_PART = r"Contents/(section|masterpage)(\d{1,9})\.xml"
# Line positions, cell sizes and font metrics are two thirds of the XML, and nothing reads them.
# Cutting them out costs much less than parsing them.
_REST = rb" [^>]{0,600}+(?<=/)>"
_GEOMETRY = (
    rb"<h(?:p:(?:linesegarray>(?:<hp:lineseg%b)*+</hp:linesegarray>|cellSz%b<hp:cellMargin%b)"
    rb"|h:(?:fontRef%b(?:<hh:(?:ratio|spacing|relSz|offset)%b)*+"
    rb"|(?:breakSetting|autoSpacing|lineSpacing|border|outline|shadow)%b))" % ((_REST,) * 6)
)
_LIST_SETTINGS = rb'<hp:subList [^>]{0,600}+(?<=")>'


def parse_hwp(data: bytes) -> Tree:
    """HWP 5: records in a compound file."""
    container = Container(data)
    styles = records.read_styles(container.info)
    objects = _Objects(container.embedded)
    nodes: list[Node] = []
    for section in container.sections:
        nodes += binary.SectionParser(section, styles, objects.read).parse()
    return Tree(nodes, objects.unread)


def parse_hwpx(data: bytes) -> Tree:
    """HWPX: a zip of XML parts."""
    package = Package(data)
    if _MANIFEST in package.names and b"encryption-data" in package.read([_MANIFEST])[0]:
        raise InputError(PASSWORD_PROTECTED)
    [head] = _parse_parts(package, [_HEADER])
    styles = xml_styles.read_styles(head)
    if _CONTENTS in package.names:
        for item in _parse_parts(package, [_CONTENTS])[0].iter("{*}item"):
            styles.files[setting(item, "id")] = setting(item, "href").replace("\\", "/")
    names = _numbered(package, "section")
    declared = max(number(head.get("secCnt")), 1)
    if len(names) < declared:
        raise InputError(f"is incomplete: it has {len(names)} of its {declared} sections")
    master_pages = _parse_parts(package, _numbered(package, "masterpage"))
    sections = _parse_parts(package, names)
    objects = _Objects(lambda name: package.read([name])[0])
    nodes = xml_body.SectionParser(HWPX, styles, objects.read).parse(sections, master_pages)
    return Tree(nodes, objects.unread)


def parse_hwpml(data: bytes) -> Tree:
    """HWPML: a whole document as one XML file."""
    check_size(len(data), UNPACKED_BYTES)
    root = parse(re.sub(r"\A\s*<\?xml[^>]*>", "", korean_text(data)).encode(), "it")
    head, sections = root.find("HEAD"), root.findall("BODY/SECTION")
    if not sections:
        raise InputError("is incomplete: it has no section")
    styles = xml_styles.read_styles(root if head is None else head)
    by_id = {item.get("Id"): item for item in root.iterfind("TAIL/BINDATASTORAGE/BINDATA")}
    stored = {}
    for index, item in enumerate(root.iterfind("HEAD/MAPPINGTABLE/BINDATALIST/BINITEM"), 1):
        name = styles.files[str(index)] = f"BIN{index:04X}.{setting(item, 'Format') or 'OLE'}"
        stored[name] = by_id.get(item.get("BinData"))
    allowance = Allowance()
    objects = _Objects(lambda name: _stored_bytes(stored.get(name), name, allowance))
    nodes = xml_body.SectionParser(HWPML, styles, objects.read).parse(sections, [])
    return Tree(nodes, objects.unread)


class _Objects:
    """A document's embedded objects. A chart gives its data, and any other is a picture."""

    def __init__(self, load: Callable[[str], bytes]) -> None:
        self.unread: list[str] = []
        self._load = load

    def read(self, name: str) -> list[Node]:
        try:
            chart = read_chart(self._load(name)) if name else []
        except InputError as error:
            self.unread.append(f"the embedded object {name} {error}")
            chart = []
        return chart or picture(name.rpartition("/")[2], "개체")


def _stored_bytes(element: Element | None, name: str, allowance: Allowance) -> bytes:
    try:
        data = base64.b64decode("" if element is None else element.text or "")
    except ValueError as error:
        raise InputError("is damaged") from error
    if element is not None and is_on(element.get("Compress")):
        return allowance.inflate(data, name)
    allowance.spend(len(data), len(data))
    return data


def _numbered(package: Package, kind: str) -> list[str]:
    parts = [re.fullmatch(_PART, name) for name in set(package.names)]
    return [name for _, name in sorted((int(p[2]), p[0]) for p in parts if p and p[1] == kind)]


def _parse_parts(package: Package, names: list[str]) -> list[Element]:
    return [
        parse(re.sub(_LIST_SETTINGS, b"<hp:subList>", re.sub(_GEOMETRY, b"", part)), name)
        for name, part in zip(names, package.read(names), strict=True)
    ]
