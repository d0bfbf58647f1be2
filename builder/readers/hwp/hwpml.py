"""HWPML: a whole document as one XML file."""

import re

from builder.body import Body
from builder.decoding import decode
from builder.errors import InputError
from builder.limits import check_size
from builder.readers.hwp.vocabulary import HWPML, parse, setting
from builder.readers.hwp.xml_source import XmlSource
from builder.readers.hwp.xml_styles import read_styles
from builder.readers.korean.unpacking import UNPACKED_BYTES
from builder.source import Options

# An editor that saves the file in another encoding leaves its declaration as it was.
_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")


def open_source(body: Body, options: Options) -> XmlSource:
    check_size(len(body), UNPACKED_BYTES)
    root = parse(_DECLARATION.sub("", decode(body.read())).encode(), "it")
    head, sections = root.find("HEAD"), root.findall("BODY/SECTION")
    if not sections:
        raise InputError("is incomplete: it has no section")
    styles = read_styles(root if head is None else head)
    for index, item in enumerate(root.iterfind("HEAD/MAPPINGTABLE/BINDATALIST/BINITEM"), 1):
        styles.pictures[str(index)] = f"BIN{index:04X}.{setting(item, 'Format')}"
    return XmlSource(HWPML, styles, sections, [])
