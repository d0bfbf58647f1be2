"""HWPML: a whole document as one XML file."""

import re

from filingmill_builder.base.body import Body
from filingmill_builder.base.errors import InputError
from filingmill_builder.base.limits import check_size
from filingmill_builder.model.reading import Options
from filingmill_builder.parse.hwp.vocabulary import HWPML, parse, setting
from filingmill_builder.parse.unpacking import UNPACKED_BYTES, korean_text
from filingmill_builder.readers.hwp.xml_source import XmlSource
from filingmill_builder.readers.hwp.xml_styles import read_styles

_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")


def open_source(body: Body, options: Options) -> XmlSource:
    check_size(len(body), UNPACKED_BYTES)
    root = parse(_DECLARATION.sub("", korean_text(body.read())).encode(), "it")
    head, sections = root.find("HEAD"), root.findall("BODY/SECTION")
    if not sections:
        raise InputError("is incomplete: it has no section")
    styles = read_styles(root if head is None else head)
    for index, item in enumerate(root.iterfind("HEAD/MAPPINGTABLE/BINDATALIST/BINITEM"), 1):
        styles.pictures[str(index)] = f"BIN{index:04X}.{setting(item, 'Format')}"
    return XmlSource(HWPML, styles, sections, [])
