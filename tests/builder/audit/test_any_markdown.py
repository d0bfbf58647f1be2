"""`filingmill.audit` and `filingmill audit`, on our Markdown and on other converters'."""

import json
from pathlib import Path
from random import Random
from unicodedata import normalize

import pytest
from click.testing import CliRunner
from pages import table
from submissions_made import document, submission

import filingmill
from benchmarks.damage import KINDS, damaged
from filingmill.cli import main
from filingmill_builder.audit.envelope import audit_header

EXAMPLES = Path(__file__).parents[3] / "examples"
PAGE = (
    "<html><body><h1>Results</h1><p>Sales <b>rose</b> by 4%, as <a href=a.htm>planned</a>.</p>"
    "<ul><li>Two mills</li><li>One depot</li></ul>"
    + table("|{colspan=2}Year", "|2024|2023", "Sales|8,410|7,905", "Costs|(644)|(318)")
    + "</body></html>"
).encode()
PROSE = (
    'Results\n=======\n\nSales __rose__ by 4%, as [planned](<a b.htm> "x").\n\n'
    "* Two mills\n+ One depot\n\n"
)
TABLES = {
    "mmd": "| |Year||\n| |2024|2023|\n|-|-|-|\n|Sales|8,410|7,905|\n|Costs|(644)|(318)|\n",
    "gfm": "| | Year 2024 | Year 2023 |\n|:--|--:|--:|\n| Sales | 8,410 | 7,905 |\n"
    "| Costs | (644) | (318) |\n",
    "bare": "&nbsp; | Year | Year\n--- | --- | ---\n&nbsp; | 2024 | 2023\n"
    "Sales | 8,410 | 7,905\nCosts | (644) | (318)\n",
    "html": '<table>\n<tr><th></th><th colspan="2">Year</th></tr>\n<tr><td></td><td>2024</td>'
    "<td>2023</td></tr>\n<tr><td>Sales<td>8,410<td>7,905\n<tr><td>Costs<td>(644)<td>(318)</table>",
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("dialect", TABLES)
def test_other_dialects_pass_and_can_fail(dialect, line_end):
    markdown = (PROSE + TABLES[dialect]).replace("\n", line_end)
    result = filingmill.audit(PAGE, markdown)
    assert (result.missing, result.cells, result.cells_kept) == ((), 4, 4)
    swapped = markdown.replace("8,410", "@").replace("7,905", "8,410").replace("@", "7,905")
    assert {each.kind for each in filingmill.audit(PAGE, swapped).findings} == {"misplaced"}


@pytest.mark.parametrize(
    ("old", "new", "kind", "text", "line"),
    [
        (" by 4%", "", "lost", "by 4%", 4),
        ("Sales __rose__", "Sales never __rose__", "added", "never", 4),
        ("* Two mills\n+ One depot", "+ One depot\n* Two mills", "moved", "One depot", 6),
        ("|Year||", "|Year| |", "misplaced", "2023", 10),
    ],
)
def test_a_finding_has_its_kind_and_both_places(old, new, kind, text, line):
    first = filingmill.audit(PAGE, (PROSE + TABLES["mmd"]).replace(old, new)).findings[0]
    assert (first.kind, first.text, first.line, first.page_index) == (kind, text, line, 1)


def test_nothing_written_loses_everything():
    result = filingmill.audit(PAGE, "")
    assert (result.passed, result.words_kept, result.cells_kept) == (False, 0, 0)


FILED = submission(
    document("<p>The report says much.</p>", "8-K", "a.htm"),
    document("The release says   12   more.", "EX-99", "b.txt"),
)


def test_a_submission_is_audited_document_by_document():
    markdown = filingmill.convert(FILED).markdown
    assert filingmill.audit(FILED, markdown).missing == ()
    (finding,) = filingmill.audit(FILED, markdown.replace("release ", "")).findings
    line = markdown.split("\n").index("The release says   12   more.") + 1
    assert (finding.document, finding.text, finding.line) == ("b.txt", "release", line)


def test_documents_are_found_without_our_headings():
    markdown = "The report says much.\n\n## EX-99\n\n```\nThe release says   12   more.\n```\n"
    findings = filingmill.audit(FILED, markdown).findings
    assert {each.kind for each in findings} == {"lost"}
    assert [each.text for each in findings if each.document] == ["8-K"]


HEADER = "FILED AS OF DATE:\t20240305\nPERIOD:\t20231231\nCITY:\tPORT ANSEL\nSROS:\t\n"
LINE = "Filed 2024-03-05; period 2023-12-31; PORT ANSEL\n"


@pytest.mark.parametrize(
    "changed",
    [
        LINE.replace("03-05", "05-03"),
        LINE.replace(" ANSEL", ""),
        LINE.replace("PORT", "NEW PORT"),
        "Filed 2023-12-31; period 2024-03-05; PORT ANSEL\n",
    ],
)
def test_a_changed_header_is_caught(changed):
    assert (audit_header(HEADER, LINE).passed, audit_header(HEADER, LINE).cells_kept) == (True, 3)
    assert not audit_header(HEADER, changed).passed


def test_every_kind_of_damage_is_noticed_in_the_examples():
    paths = sorted((EXAMPLES / "history" / "brindlemoor").iterdir())[-2:]
    tried = set()
    for path in paths:
        markdown = filingmill.convert(path).markdown
        for kind in sorted(KINDS.keys() - tried):
            if changed := damaged(markdown, kind, Random(kind)):
                tried.add(kind)
                assert not filingmill.audit(path, changed).passed, kind
    assert len(tried) > 40


def run(tmp_path, markdown, *flags):
    (tmp_path / "a.htm").write_bytes(PAGE)
    (tmp_path / "a.md").write_bytes(markdown)
    paths = [str(tmp_path / "a.htm"), str(tmp_path / "a.md")]
    return CliRunner().invoke(main, ["audit", *paths, *flags])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_command_passes_right_markdown(tmp_path, encoding):
    result = run(tmp_path, (PROSE + TABLES["gfm"]).encode(encoding))
    assert (result.exit_code, result.stdout[:7]) == (0, "passed;")


def test_the_command_fails_with_its_findings(tmp_path):
    markdown = (PROSE + TABLES["gfm"]).replace("(644)", "644").encode()
    result = run(tmp_path, markdown, "--json")
    record = json.loads(result.stdout)
    assert (result.exit_code, record["passed"], record["cells_kept"]) == (1, False, 3)
    assert [(each["kind"], each["text"]) for each in record["findings"]] == [
        ("lost", "("),
        ("lost", ")"),
    ]
    assert "failed: 2 lost" in run(tmp_path, markdown).stdout


def test_a_missing_file_stops_the_command(tmp_path):
    result = CliRunner().invoke(main, ["audit", str(EXAMPLES), str(tmp_path / "none.md")])
    assert (result.exit_code, "none.md" in result.stderr) == (2, True)


@pytest.mark.parametrize("line_end", ["\n", "  \r\n", "\t\n"])
def test_space_that_an_editor_left_is_no_finding(line_end):
    form = EXAMPLES / "filings" / "quillhaven-form-4.txt"
    markdown = (filingmill.convert(form).markdown + "   \n\n").replace("\n", line_end)
    assert filingmill.audit(form, markdown).missing == ()
    assert not filingmill.audit(form, markdown.replace("58.10", "58.11")).passed


def test_a_form_may_end_in_a_table_before_the_next_document():
    filing = EXAMPLES / "filings" / "larkspindle-13F.txt"
    assert filingmill.audit(filing, filingmill.convert(filing).markdown).missing == ()


@pytest.mark.parametrize(("filed", "saved"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_composed_and_decomposed_letters_are_the_same(filed, saved):
    page = normalize(filed, "<p>Société 가람해운 agreed.</p>").encode()
    assert filingmill.audit(page, normalize(saved, "Société 가람해운 agreed.")).missing == ()
    assert not filingmill.audit(page, normalize(saved, "Societe 가람해운 agreed.")).passed
