"""Korean documents made for tests."""

import struct

from submissions_made import zipped

_NAMES = 'xmlns:hp="urn:paragraph" xmlns:hh="urn:head"'
_HEAD = (
    f'<hh:head {_NAMES} secCnt="1"><hh:charPr id="0" height="1000"/>'
    '<hh:charPr id="1" height="1000"><hh:bold/></hh:charPr></hh:head>'
)


def run(content, bold=False):
    inner = content if content.startswith("<") else f"<hp:t>{content}</hp:t>"
    return f'<hp:run charPrIDRef="{int(bold)}">{inner}</hp:run>'


def paragraph(*runs):
    return f"<hp:p>{''.join(one if one.startswith('<hp:run') else run(one) for one in runs)}</hp:p>"


def cell(content, row, column, rowspan=1, colspan=1):
    return (
        f"<hp:tc><hp:subList>{paragraph(content)}</hp:subList>"
        f'<hp:cellAddr colAddr="{column}" rowAddr="{row}"/>'
        f'<hp:cellSpan colSpan="{colspan}" rowSpan="{rowspan}"/></hp:tc>'
    )


def table(*rows):
    """Each row is a list of texts, or of finished cells."""
    made = [
        "".join(one if one.startswith("<hp:tc") else cell(one, y, x) for x, one in enumerate(row))
        for y, row in enumerate(rows)
    ]
    return f"<hp:tbl>{''.join(f'<hp:tr>{row}</hp:tr>' for row in made)}</hp:tbl>"


def hwpx(*paragraphs, **parts):
    section = f"<hp:sec {_NAMES}>{''.join(paragraphs)}</hp:sec>"
    members = {"Contents/header.xml": _HEAD, "Contents/section0.xml": section, **parts}
    return zipped({name: part.encode() for name, part in members.items()})


def record(tag, level, data=b""):
    """A record of HWP 5."""
    return struct.pack("<I", tag | level << 10 | len(data) << 20) + data


def paragraph_records(text, level=0):
    return record(66, level, bytes(22)) + record(67, level + 1, (text + "\r").encode("utf-16le"))


def table_records(*rows):
    anchor = "\x0b" + "\0" * 6 + "\x0b"
    records = (
        paragraph_records(anchor) + record(71, 1, b" lbt" + bytes(40)) + record(77, 2, bytes(8))
    )
    for y, row in enumerate(rows):
        for x, text in enumerate(row):
            records += record(72, 2, bytes(8) + struct.pack("<4H", x, y, 1, 1))
            records += paragraph_records(text, 2)
    return records


def dart(body, name="감사보고서"):
    return (
        '<?xml version="1.0" encoding="utf-8"?>\n<DOCUMENT>\n'
        f'<DOCUMENT-NAME ACODE="00760">{name}</DOCUMENT-NAME>\n'
        '<COMPANY-NAME AREGCIK="00990001">한빛방직</COMPANY-NAME>\n'
        f"<BODY>{body}</BODY>\n</DOCUMENT>"
    )
