"""Tiny invented submissions, and reading back the dataset that they make."""

import io
import json
import tarfile

import pyarrow.parquet as pq

from filingmill_builder.base.tokens import load_tokenizer


def accession(number):
    return f"0009900001-24-{number:06}"


def submission(number, text=None, form="8-K", day="20240305"):
    return f"""\
<SEC-DOCUMENT>{accession(number)}.txt : {day}
<SEC-HEADER>{accession(number)}.hdr.sgml : {day}
<ACCEPTANCE-DATETIME>{day}171830
ACCESSION NUMBER:\t\t{accession(number)}
CONFORMED SUBMISSION TYPE:\t{form}
FILED AS OF DATE:\t\t{day}

FILER:
\tCOMPANY DATA:
\t\tCOMPANY CONFORMED NAME:\t\tTOLLMERE ROPE CO
\t\tCENTRAL INDEX KEY:\t\t0009900001
\t\tSTANDARD INDUSTRIAL CLASSIFICATION:\tCORDAGE [2298]
</SEC-HEADER>
{_document(number, text, form)}</SEC-DOCUMENT>
""".encode()


def feed_submission(number, text=None):
    """The same filing as the daily feed has it."""
    return f"""\
<SUBMISSION>
<ACCESSION-NUMBER>{accession(number)}
<TYPE>8-K
<FILING-DATE>20240305
<FILER>
<COMPANY-DATA>
<CONFORMED-NAME>TOLLMERE ROPE CO
<CIK>0009900001
</COMPANY-DATA>
</FILER>
{_document(number, text, "8-K")}</SUBMISSION>
""".encode()


def _document(number, text, form):
    text = text or f"Tollmere sold {number} coils of rope."
    return f"<DOCUMENT>\n<TYPE>{form}\n<FILENAME>report.txt\n<TEXT>\n{text}\n</TEXT>\n</DOCUMENT>\n"


def folder_of(path, files):
    """A folder with these files, given by name, or for a range of numbers."""
    if isinstance(files, range):
        files = {f"{n}.txt": submission(n, day=f"202{3 + n % 2}0305") for n in files}
    for name, data in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(data)
    return path


def tar_gz(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            tar.addfile(entry, io.BytesIO(data))
    return packed.getvalue()


def shards_of(dataset):
    return sorted(dataset.glob("data/**/*.parquet"))


def rows_of(dataset):
    return [row for shard in shards_of(dataset) for row in pq.ParquetFile(shard).read().to_pylist()]


def assert_consistent(row):
    """The row's counts and places are those of its text."""
    text, count = row["text"], load_tokenizer().count
    assert (row["tokens"], row["text_bytes"]) == (count(text), len(text.encode()))
    for document in row["documents"]:
        own = text[document["start"] : document["end"]]
        assert (own[:2], own[-1], count(own)) == ("# ", "\n", document["tokens"])
    for section in row["sections"] or ():
        heading = text[section["start"] : section["end"]].partition("\n")[0]
        assert heading == f"{'#' * section['level']} {section['title']}"
    assert all(page["start"] <= page["end"] <= len(text) for page in row["pages"] or ())
    assert row["documents"][-1]["end"] == len(text)


def ids_of(dataset):
    return sorted(row["id"] for row in rows_of(dataset))


def lines_of(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def contents(dataset):
    """Every file but the build's own records."""
    files = (path for path in dataset.rglob("*") if path.is_file())
    named = {path.relative_to(dataset).as_posix(): path for path in files}
    return {name: path.read_bytes() for name, path in named.items() if not name.startswith(".")}
