import pytest
from submissions_made import ACCESSION, party, submission

from filingmill import InputError, convert, convert_all


def header_lines(data):
    result = convert(data)
    assert result.audit.missing == ()
    return result.markdown[: result.documents[0].start].strip().split("\n\n")


def with_lines(lines):
    return submission().replace(b"FILED AS OF", lines.encode() + b"FILED AS OF")


@pytest.mark.parametrize(
    ("lines", "phrases"),
    [
        ("CONFIRMING COPY:\t\n", "; confirming copy; filed"),
        ("ITEM INFORMATION:\t\nSROS:\t\n", "03-01; filed"),
        ("13p-1\t\t1.01\t\t20231231\n", "; 13p-1 1.01 20231231; filed"),
        ("]SROS:\n", "03-01; filed"),
        ("<GROUP-MEMBERS>>\n", "; group member >; filed"),
        (
            "<RULE>\n<RULE-NAME>13p-1\n<ITEM>\n<ITEM-PERIOD>20231231\n</ITEM>\n</RULE>\n",
            "03-01; rule name 13p-1; item period 2023-12-31; filed",
        ),
        ("A NEW FIELD:\t*x* <b>\n", r"; a new field \*x\* \<b>; filed"),
    ],
)
def test_rare_fields(lines, phrases):
    assert phrases in header_lines(with_lines(lines))[1]
    assert convert(with_lines(lines)).metadata == convert(submission()).metadata


def test_an_address_is_one_phrase_and_is_given_once():
    address = (
        "\t\tADDRESS IS A NON US LOCATION: \tYES\n\t\tCITY:\tOSLO\n\t\tPROVINCE COUNTRY:\tQ8\n"
    )
    parties = f"{party()}\tBUSINESS ADDRESS:\n{address}\tMAIL ADDRESS:\t\n{address}"
    line = header_lines(submission(parties=parties))[2]
    assert line.endswith("; business and mail address abroad YES, OSLO, Q8")


def test_a_field_after_the_parties_is_the_filings():
    parties = f"{party()}\tMAIL ADDRESS:\n\t\tCITY:\tOSLO\nPUBLIC REFERENCE NUMBER:\t77\n"
    _, own, filer = header_lines(submission(parties=parties))
    assert own.endswith("; public reference number 77")
    assert filer.endswith("; mail address OSLO")


def test_an_industry_that_is_not_given():
    data = submission(parties=party().replace("CORDAGE & TWINE [2298]", " []"))
    assert header_lines(data)[2] == "Filer: HALYARD ROPE CO; CIK 0009900301"
    assert convert(data).metadata.sic is None


def test_any_role_and_the_tags_of_early_ownership_forms():
    owner = party("X", "TARR IONE", "9900302").replace("X:", "<REPORTING-OWNER>")
    parties = f"{party('SERIAL COMPANY')}{owner}<RELATIONSHIP>DIRECTOR\n</REPORTING-OWNER>\n"
    data = submission(form="4", parties=parties + party("SUBJECT COMPANY", "HEMP CO", "9900303"))
    title, _, _, line, _ = header_lines(data)
    assert title == "# HEMP CO: Form 4"
    assert line.startswith("Reporting owner: TARR IONE;")
    assert line.endswith("; relationship DIRECTOR")
    roles = [filer.role for filer in convert(data).metadata.filers]
    assert roles == ["serial company", "reporting owner", "subject company"]


def test_the_feeds_notice_of_a_deletion_is_no_filing(tmp_path):
    notice = f"<SUBMISSION>\n<CORRECTION>\n<DELETION>\n<ACCESSION-NUMBER>{ACCESSION}\n</SUBMISSION>"
    (tmp_path / "a.corr01.nc").write_text(notice)
    assert [outcome.status for outcome in convert_all(tmp_path)] == ["skipped"]
    with pytest.raises(InputError, match="notice of a correction or deletion"):
        convert(tmp_path / "a.corr01.nc")


def test_a_header_with_none_of_its_documents_is_incomplete():
    whole = submission()
    result = convert(whole[: whole.index(b"<DOCUMENT>")] + b"</SEC-DOCUMENT>\n")
    assert result.unread == ("the file holds a header and none of its documents",)


def test_a_header_copied_from_a_web_page_has_no_break_spaces():
    head, tag, rest = submission().partition(b"<DOCUMENT>")
    copied = head.replace(b"CONFORMED NAME", "CONFORMED\xa0NAME".encode()) + tag + rest
    assert convert(copied).metadata.company == "HALYARD ROPE CO"
    assert header_lines(copied) == header_lines(submission())
