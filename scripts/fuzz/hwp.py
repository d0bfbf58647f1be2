"""Any records of HWP 5 give an InputError, or text and an audit."""

from contextlib import suppress

import atheris

from scripts.fuzz import fuzz

with atheris.instrument_imports(include=["filingmill_builder"]):
    from hangul import hwp, paragraph_records, record, table_records

    import filingmill

BETWEEN = b"\xfe\xfe\xfe\xfe"
INFO = b"".join(record(tag, 1, bytes(range(80))) for tag in (18, 20, 21, 23, 24, 25))
KINDS = [b"fn  ", b"en  ", b"gso ", b"eqed", b"head", b"%hlk", b"atno", b"tcps", b"tdut", b"form"]
SECTIONS = [
    table_records(["구분", "예산"], ["인건비", "1,200"]),
    *(
        paragraph_records("앞\x0b\0\0\0\0\0\0\x0b뒤")
        + record(71, 1, kind[::-1] + bytes(range(40)))
        + record(72, 2, bytes(12))
        + paragraph_records("안 1", 2)
        + record(88, 2, b"\0\0\0\0\x01\0x\0")
        for kind in KINDS
    ),
]


def check(data: bytes) -> None:
    info, _, section = data.rpartition(BETWEEN)
    with suppress(filingmill.InputError):
        filingmill.convert(hwp(section, info))


if __name__ == "__main__":
    fuzz(check, [INFO + BETWEEN + section for section in SECTIONS])
