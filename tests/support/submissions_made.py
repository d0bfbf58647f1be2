"""Small invented submissions and archives."""

import binascii
import io
import tarfile
import zipfile

from pdfs import drawn
from pdfs import text as pdf_text

ACCESSION = "0009900301-24-000007"
PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(80))
PARTY = """
{role}:

\tCOMPANY DATA:\t
\t\tCOMPANY CONFORMED NAME:\t\t\t{name}
\t\tCENTRAL INDEX KEY:\t\t\t{cik}
\t\tSTANDARD INDUSTRIAL CLASSIFICATION:\tCORDAGE & TWINE [2298]
"""


def party(role="FILER", name="HALYARD ROPE CO", cik="0009900301"):
    return PARTY.format(role=role, name=name, cik=cik)


def document(text, kind="8-K", name="report.txt", description=""):
    about = f"<DESCRIPTION>{description}\n" if description else ""
    lines = f"<DOCUMENT>\n<TYPE>{kind}\n<SEQUENCE>1\n<FILENAME>{name}\n{about}"
    return f"{lines}<TEXT>\n{text}\n</TEXT>\n</DOCUMENT>\n"


def submission(*documents, accession=ACCESSION, form="8-K", parties=None):
    documents = documents or [document("The loft was sold for $1,250.")]
    return (
        f"<SEC-DOCUMENT>{accession}.txt : 20240305\n<SEC-HEADER>{accession}.hdr.sgml : 20240305\n"
        f"<ACCEPTANCE-DATETIME>20240305161530\nACCESSION NUMBER:\t\t{accession}\n"
        f"CONFORMED SUBMISSION TYPE:\t{form}\nPUBLIC DOCUMENT COUNT:\t\t{len(documents)}\n"
        "CONFORMED PERIOD OF REPORT:\t20240301\nFILED AS OF DATE:\t\t20240305\n"
        f"{parties or party()}</SEC-HEADER>\n{''.join(documents)}</SEC-DOCUMENT>\n"
    ).encode()


def signed(data):
    """In a PEM wrapper, with long lines broken and dashes stuffed as EDGAR's signer did it."""
    lines = [
        line[at : at + 1023] for line in data.splitlines() for at in range(0, len(line) + 1, 1023)
    ]
    text = b"".join(b"- " * line.startswith(b"-") + line + b"\n" for line in lines)
    return (
        b"-----BEGIN PRIVACY-ENHANCED MESSAGE-----\nProc-Type: 2001,MIC-CLEAR\nMIC-Info:\n QUJ\n\n"
        b"%b-----END PRIVACY-ENHANCED MESSAGE-----\n" % text
    )


def uuencoded(data, name="file.bin"):
    """As EDGAR has it: with the spaces at the ends of lines stripped."""
    lines = [
        binascii.b2a_uu(data[at : at + 45]).decode().rstrip() for at in range(0, len(data), 45)
    ]
    return "\n".join([f"begin 644 {name}", *lines, "", "end"])


def pdf(*lines):
    """A page of lines of text."""
    return drawn("".join(pdf_text(line, 72, 72 + 14 * at) for at, line in enumerate(lines)))


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def tarred(members, mode="w:gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, data in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()
