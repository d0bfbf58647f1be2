"""What lies among filings in a folder, downloads that were cut short, and results in the way."""

import os
from collections import Counter
from compression import bz2, lzma, zstd
from pathlib import Path

import pytest
from small_filings import folder_of
from submissions_made import document, submission, tarred

import filingmill
from filingmill_builder.sniff.strays import INDEX_PAGE, UNMARKED

STRAYS = {
    "notes.txt": (b"Ask Mira about the 10-K. It cost $5.\n", "a note"),
    "monday.txt": ("Fetch the 10-K for 2021 again.\r\n".encode("utf-16"), UNMARKED),
    "README.md": (b"# Filings\n\nSecurities and Exchange Commission\n", "a note"),
    "fetch.log": (b"12:00   200   0009900001-24-000001\n", "a note"),
    "get": (b"#!/bin/sh\necho $1\n", "a script"),
    "get.txt": (b"import os\n\nprint('FORM 10-K')\n", "a script"),
    "get.py": (b"print(1)\n", "a script"),
    "list.txt": (b'cik,name,sales\n1,"Tollmere, Inc.",$5\n2,Odderby,$6\n', "a table of data"),
    "list.csv": (b"cik\n9900001\n", "a table of data"),
    "a-index.htm": (b"<html><title>EDGAR Filing Documents for 1</title>List</html>", INDEX_PAGE),
    "dir.htm": (b"<html><title>Directory Listing of /Archives/</title>List</html>", INDEX_PAGE),
    "feed.xml": (b'<feed xmlns="http://www.w3.org/2005/Atom"><id>1</id></feed>', "an EDGAR index"),
    "a_htm.xml": (b'<?xml version="1.0"?><x:xbrl xmlns:x="x"><a/></x:xbrl>', "a companion of XBRL"),
    "R2.htm": (b'<html><link href="include/report.css"><p>5</p></html>', "a companion of XBRL"),
}
FILINGS = {
    "annual.txt": b"      SECURITIES AND EXCHANGE COMMISSION\n\n   FORM 10-K\n",
    "annual.csv": b"FORM 10-K\n\nItem 1. Business\n",
    "notes-to-accounts.txt": b"Rope in store      1,204\nTwine in store       310\n",
    "lease.txt": b"The tenant hereby takes the loft.\n",
    "ex99.txt": b"Tollmere opens a loft.\n",
    "annual.htm": b"<html><body><p>Rope.</p></body></html>",
    "form.xml": b'<?xml version="1.0"?><loans><loan>5</loan></loans>',
}
PAGE = b"<html><body>%b</body></html>\n" % b"".join(
    b"<div><p>Coil %d sold.</p></div><table><tr><td>Rope</td><td>%d</td></tr></table>\n" % (n, n)
    for n in range(80)
)


def outcomes_of(*arguments):
    found = filingmill.convert_all(*arguments, workers=1)
    return {Path(outcome.input).name: outcome for outcome in found}


def test_strays_in_a_folder_are_skipped_and_filings_are_not(tmp_path):
    folder_of(tmp_path, {name: data for name, (data, _) in STRAYS.items()} | FILINGS)
    outcomes = outcomes_of(tmp_path)
    skipped = {name: each.causes[0] for name, each in outcomes.items() if each.status == "skipped"}
    readable = (INDEX_PAGE, UNMARKED)
    assert skipped == {name: kind for name, (_, kind) in STRAYS.items() if kind not in readable}
    summary = filingmill.build(tmp_path, tmp_path / "out", workers=1, progress=False)
    assert summary.skipped == Counter(kind for _, kind in STRAYS.values())
    assert (summary.added, summary.succeeded()) == (len(FILINGS), True)
    assert {outcomes[name].status for name in FILINGS} == {"converted"}
    assert "Ask Mira" in filingmill.convert(tmp_path / "notes.txt").markdown


def test_the_definitions_that_the_renderer_adds_are_left_out():
    definitions = "<XBRL>\n<DefinitionAndReference><a>No authority.</a></DefinitionAndReference>"
    filing = filingmill.convert(
        submission(document("Rope."), document(f"{definitions}\n</XBRL>", "XML", "defnref.xml"))
    )
    assert ("No authority" in filing.markdown, filing.audit.passed) == (False, True)


def test_a_page_that_is_cut_anywhere_is_incomplete():
    ends = [*range(4200, 4290, 7), PAGE.index(b"</table>", 5000) + 8, 30, 60]
    for end in ends:
        filing = filingmill.convert(PAGE[:end])
        assert not filing.complete, PAGE[:end][-30:]
        assert "Coil 0" in filing.markdown


@pytest.mark.parametrize(
    "page",
    [
        PAGE,
        PAGE.upper() + b"<script>var a = 1</script>\0\0" * 40,
        PAGE.replace(b"</html>", b""),
        PAGE.decode().encode("utf-16"),
        PAGE.removeprefix(b"<html><body>").removesuffix(b"</body></html>\n"),
        b"<html><body><p>Rope.</p>",
        PAGE.replace(b"</body></html>", b"<body>"),
        b"<p>Less than 5 < 6",
    ],
    ids=range(8),
)
def test_a_whole_page_is_complete(page):
    assert filingmill.convert(page).complete


def test_a_file_that_is_cut_off_exits_with_1(cli, tmp_path):
    folder_of(tmp_path, {"in/a.htm": PAGE[:5000], "b.txt": submission()[:-45]})
    for words in (
        ["convert", tmp_path / "in", "-o", tmp_path / "o"],
        ["convert", tmp_path / "b.txt"],
    ):
        result = cli(*words)
        assert (result.returncode, "is cut off" in result.stderr) == (1, True)


def test_a_submission_that_ends_between_documents_and_states_no_count():
    whole = submission(document("Rope."), document("Twine.")).replace(b"PUBLIC DOCUMENT C", b"C")
    assert filingmill.convert(whole).complete
    assert not filingmill.convert(whole[: whole.rindex(b"<DOCUMENT>")]).complete


def test_a_second_run_overwrites_only_an_inputs_own_result(tmp_path):
    def run(name):
        return Path(outcomes_of(tmp_path / name / "a.htm", out)["a.htm"].path).name

    out = tmp_path / "out"
    folder_of(tmp_path, {"x/a.htm": b"<p>1</p>", "y/a.htm": b"<p>2</p>"})
    assert [run("x"), run("y"), run("x"), run("y")] == ["a.htm.md", "a.htm~2.md"] * 2
    folder_of(tmp_path, {"y/a.htm": b"<p>3</p>"})
    os.rename(tmp_path / "x", tmp_path / "moved")
    assert [run("y"), run("moved")] == ["a.htm~2.md", "a.htm.md"]
    (out / "a.htm.md").write_bytes(b"My own edit.")
    assert run("moved") == "a.htm~3.md"
    assert [path.read_bytes() for path in sorted(out.iterdir())] == [
        b"My own edit.",
        b"3\n",
        b"1\n",
    ]


@pytest.mark.parametrize("packer", [zstd, lzma, bz2])
def test_other_compressions_are_read_and_their_damage_is_named(packer, tmp_path):
    day = packer.compress(tarred({"a.txt": submission()}, "w"))
    folder_of(tmp_path, {"day": day, "one": packer.compress(PAGE), "cut": day[:-40]})
    outcomes = filingmill.convert_all([tmp_path / "day", tmp_path / "one"], workers=1)
    assert [outcome.status for outcome in outcomes] == ["converted"] * 2
    assert "damaged or incomplete" in outcomes_of(tmp_path / "cut")["cut"].causes[0]
