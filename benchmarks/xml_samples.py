"""Submissions of any size for the XML benchmarks, made by repeating a real filing's records."""

import re
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

from benchmarks.common import corpus

_HEADER = """<SEC-DOCUMENT>0000000001-26-000001.txt : 20260101
<SEC-HEADER>0000000001-26-000001.hdr.sgml : 20260101
ACCESSION NUMBER:\t\t0000000001-26-000001
CONFORMED SUBMISSION TYPE:\t{form}
PUBLIC DOCUMENT COUNT:\t\t1
FILED AS OF DATE:\t\t20260101
</SEC-HEADER>
<DOCUMENT>
<TYPE>{kind}
<SEQUENCE>1
<FILENAME>primary_doc.xml
<TEXT>
<XML>
"""
_FOOTER = b"\n</XML>\n</TEXT>\n</DOCUMENT>\n</SEC-DOCUMENT>\n"


def submission(name: str, form: str) -> bytes:
    """The corpus file `name`, in an envelope if it has none."""
    data = (corpus("edgar/xml") / name).read_bytes()
    if not name.endswith(".xml"):
        return data
    kind = "EX-102" if form == "ABS-EE" else form
    return _HEADER.format(form=form, kind=kind).encode() + data.strip() + _FOOTER


def write_repeated(path: Path, data: bytes, record: str, size: int) -> None:
    with path.open("wb") as file:
        file.writelines(_repeated(data, record, size))


def _repeated(data: bytes, record: str, size: int) -> Iterator[bytes]:
    pattern = rb"(?s)<((?:\w+:)?%b)>.*?</\1>\s*" % record.encode()
    records = list(re.finditer(pattern, data))
    yield data[: records[-1].end()]
    size -= len(data)
    for match in cycle(records):
        if size <= 0:
            break
        size -= len(match[0])
        yield match[0]
    yield data[records[-1].end() :]
