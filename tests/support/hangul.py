"""Korean documents made for tests."""

import struct
import zlib

from submissions_made import zipped

_NAMES = 'xmlns:hp="urn:paragraph" xmlns:hh="urn:head"'
_HEAD = (
    f'<hh:head {_NAMES} secCnt="1"><hh:charPr id="0" height="1000"/>'
    '<hh:charPr id="1" height="1000"><hh:bold/></hh:charPr>'
    '<hh:paraPr id="1"><hh:heading type="OUTLINE" level="0"/></hh:paraPr>'
    '<hh:paraPr id="2"><hh:heading type="OUTLINE" level="1"/></hh:paraPr></hh:head>'
)


def run(content, bold=False):
    inner = content if content.startswith("<") else f"<hp:t>{content}</hp:t>"
    return f'<hp:run charPrIDRef="{int(bold)}">{inner}</hp:run>'


def paragraph(*runs):
    return f"<hp:p>{''.join(one if one.startswith('<hp:run') else run(one) for one in runs)}</hp:p>"


def outlined(text, level):
    return f'<hp:p paraPrIDRef="{level}">{run(text)}</hp:p>'


def cell(content, row, column, rowspan=1, colspan=1):
    inside = content if content.startswith(("<hp:p>", "<hp:p ")) else paragraph(content)
    return (
        f"<hp:tc><hp:subList>{inside}</hp:subList>"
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
    return zipped(
        {name: part if isinstance(part, bytes) else part.encode() for name, part in members.items()}
    )


def record(tag, level, data=b""):
    """A record of HWP 5."""
    return struct.pack("<I", tag | level << 10 | len(data) << 20) + data


def paragraph_records(text, level=0):
    return record(66, level, bytes(22)) + record(67, level + 1, (text + "\r").encode("utf-16le"))


def table_records(*rows):
    records = object_records(b"tbl ", record(77, 2, bytes(8)))
    for y, row in enumerate(rows):
        for x, text in enumerate(row):
            records += record(72, 2, bytes(8) + struct.pack("<4H", x, y, 1, 1))
            records += paragraph_records(text, 2)
    return records


def compound_file(streams):
    """A compound file of paths one or two deep. Each stream is padded to 4096 bytes with spaces."""
    end, none = 0xFFFFFFFE, 0xFFFFFFFF
    chain, sectors = [0xFFFFFFFD], b""

    def store(data):
        nonlocal sectors
        start, count = len(chain), -(-len(data) // 512)
        chain.extend([*range(start + 1, start + count), end])
        sectors += data.ljust(count * 512, b"\0")
        return start

    entries = {"": ["Root Entry", 5, none, none, end, 0]}  # name, kind, sibling, child, start, size
    for path, data in streams.items():
        folder, _, name = path.rpartition("/")
        data = data.ljust(4096)
        for key, parent, entry in [
            (folder, "", [folder, 1, none, none, 0, 0]),
            (path, folder, [name, 2, none, none, store(data), len(data)]),
        ]:
            if key not in entries:
                entry[2], entries[parent][3] = entries[parent][3], len(entries)
                entries[key] = entry
    directory = store(
        b"".join(
            struct.pack("<64sHBxI", name.encode("utf-16le"), 2 * len(name) + 2, kind, none)
            + struct.pack("<II36xIQ", *rest)
            for name, kind, *rest in entries.values()
        )
    )
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H6x10I", 62, 3, 0xFFFE, 9, 6, 0, 1, directory, 0, 4096, end, 0, end, 0, 0
    )
    table = struct.pack(f"<{len(chain)}I", *chain)
    return header.ljust(512, b"\xff") + table.ljust(512, b"\xff") + sectors


def hwp(section, info=b"", **embedded):
    """An HWP 5 file of the records in `section`."""
    streams = {"DocInfo": info, "BodyText/Section0": section, **embedded}
    packed = {name: zlib.compress(data, wbits=-15) for name, data in streams.items()}
    return compound_file(
        {"FileHeader": b"HWP Document File".ljust(36, b"\0") + b"\1\0\0\0", **packed}
    )


def object_records(kind, *inside):
    """A paragraph that holds only a control, such as `gso `, set as a character."""
    anchor = "\x0b" + "\0" * 6 + "\x0b"
    return (
        paragraph_records(anchor) + record(71, 1, kind[::-1] + b"\1" + bytes(39)) + b"".join(inside)
    )


def dart(body, name="감사보고서"):
    return (
        '<?xml version="1.0" encoding="utf-8"?>\n<DOCUMENT>\n'
        f'<DOCUMENT-NAME ACODE="00760">{name}</DOCUMENT-NAME>\n'
        '<COMPANY-NAME AREGCIK="00990001">한빛방직</COMPANY-NAME>\n'
        f"<BODY>{body}</BODY>\n</DOCUMENT>"
    )
