"""Taking filings and documents out, and deciding on personal numbers."""

import itertools
import json
import shutil
from dataclasses import replace
from datetime import date

import pytest
from small_filings import assert_consistent, contents, folder_of, ids_of, lines_of, rows_of
from submissions_made import document, party, submission

import filingmill
from filingmill import SetupError
from filingmill_builder.dataset.build.request import ids_in_file, recipe_for
from filingmill_builder.dataset.folder import open_dataset

A, B, C, D = IDS = [f"0009900301-24-00000{n}" for n in range(4)]
LEASE = "The loft — all of it — is let to Mira Odderby."
SIGNED = "Mira Odderby\nSocial Security No. 219-09-9999"


@pytest.fixture
def inputs(tmp_path):
    """B has A's exhibit under another name, and C is all of A again from another filer."""
    report, lease = document("Rope sold."), document(LEASE, "EX-10", "lease.txt")
    owner = party() + party("REPORTING-OWNER", "ODDERBY MIRA", "0009900777")
    files = {
        "a": submission(
            report, lease, document("Twine.", "EX-99", "x.txt"), accession=A, parties=owner
        ),
        "b": submission(document(LEASE, "EX-99", "same.txt"), document("Sails."), accession=B),
        "c": submission(report, lease, document("Twine.", "EX-99", "x.txt"), accession=C),
        "d": submission(document("Lofts."), document(SIGNED, "EX-24", "poa.txt"), accession=D),
    }
    return folder_of(tmp_path / "in", files)


def withdrawals_of(dataset):
    return json.loads((dataset / "manifest.json").read_bytes())["withdrawals"]


def text_of(dataset):
    rows = rows_of(dataset)
    for row in rows:
        assert_consistent(row)
    return "".join(row["text"] for row in rows)


def test_exact_duplicates_go_too_and_come_back_with_the_original(build, out, inputs):
    build(inputs)
    before = contents(out)
    summary = build([], withdraw=A, reason="a court order")
    assert (summary.withdrawn, summary.duplicates, ids_of(out)) == ((A,), {C: A}, [B, D])
    assert {(each["reason"], each["date"]) for each in withdrawals_of(out)} == {
        ("a court order", date.today().isoformat())
    }
    build(inputs, restore=A)
    assert contents(out) == before


def test_duplicates_are_named_and_may_stay(build, out, inputs):
    assert build(inputs, withdraw=A, keep_duplicates=True).duplicates == {C: A}
    build(inputs)
    assert ids_of(out) == [B, C, D]


def test_a_duplicate_that_comes_later_stays_out_until_restored(build, out, inputs):
    build(inputs / "a", withdraw=A)
    assert (build(inputs).duplicates, ids_of(out)) == ({C: A}, [B, D])
    build(inputs, restore=C)
    assert ids_of(out) == [B, C, D]


def test_a_cik_takes_every_filing_of_that_party_now_and_later(build, out, inputs):
    build(inputs)
    build([], withdraw_ciks=9900777, keep_duplicates=True)
    later = submission(accession="0009900777-25-000001", parties=party(cik="0009900777"))
    build(folder_of(inputs, {"e": later}))
    assert (ids_of(out), filingmill.stats(out)["inputs"]["withdrawn"]) == ([B, C, D], 2)
    with pytest.raises(SetupError, match="restore the CIK"):
        build(inputs, restore=A)
    build(inputs, restore="9900777")
    assert (len(ids_of(out)), withdrawals_of(out)) == (5, [])


@pytest.mark.parametrize("name", ["lease.txt", "ex-10", "2"])
def test_one_document_goes_from_every_filing_that_has_it(build, out, inputs, name):
    build(inputs)
    before = contents(out)
    summary = build([], withdraw=f"{A}/{name}")
    assert sorted(summary.duplicates) == [f"{B}/same.txt", f"{C}/lease.txt"]
    text = text_of(out)
    assert (ids_of(out), "The loft" in text, text.count("Twine.")) == (IDS, False, 2)
    build(shutil.copytree(inputs, inputs / "again"), redo=True)
    assert text_of(out) == text
    shutil.rmtree(inputs / "again")
    build(inputs, restore=f"{A}/lease.txt")
    assert contents(out) == before


def test_unknown_ids_are_named_and_the_rest_are_withdrawn(build, out, inputs):
    build(inputs)
    summary = build([], withdraw=[B, "0009900301-24-000099", "typo", f"{A}/none.htm"])
    assert (summary.succeeded(), summary.unknown) == (False, ("0009900301-24-000099", "typo"))
    assert "name one of report.txt (8-K), lease.txt (EX-10)" in summary.refused[0]
    assert [each["id"] for each in withdrawals_of(out)] == [B]


@pytest.mark.parametrize(
    "saved",
    [
        f"{A}\r\n{B}\r\n".encode("utf-16"),
        f"{A}\n{B}\n".encode("utf-16-le"),
        f"{A}\r{B}\x1a".encode("utf-8-sig"),
        f'Löschliste\n\n"id";"note"\n"{A}";"20240305161530"\n;\n{B};José\n'.encode("cp1252"),
        f"# by request\n{A.replace('-', '–')}\xa0 # not {C}\n\t{B.replace('-', '')}".encode(),
        f"https://www.sec.gov/Archives/edgar/data/1/{A.replace('-', '')}/a.htm\n{B}.txt".encode(),
        json.dumps([A, B], indent=1).encode(),
    ],
    ids=range(7),
)
def test_a_list_reads_the_same_however_it_was_saved(saved):
    assert ids_in_file(saved, "list") == {A, B}


def test_a_list_with_no_id_is_refused_and_a_spoilt_id_is_passed_on():
    for data in (b"PK\x03\x04\x14\0", b"none\nat all\n"):
        with pytest.raises(SetupError, match=r"^list"):
            ids_in_file(data, "list")
    assert ids_in_file(f"9.90030E+15\n{A}".encode(), "list") == {A, "9.90030E+15"}


def test_personal_numbers_are_reported_until_masked(build, out, inputs):
    assert build(inputs).stats["personal_data"] == {"flagged": 1, "accepted": 0, "masked": 0}
    [place] = lines_of(out / "personal_data.jsonl")
    [row] = [row for row in rows_of(out) if row["has_personal_data"]]
    assert row["text"][place["start"] : place["end"]] == "219-09-9999"
    assert (place["id"], place["document"], "219" in place["context"]) == (D, "poa.txt", False)
    assert open_dataset(out).flagged_ids() == [D]
    assert build([], mask="all").stats["personal_data"] == {
        "flagged": 0,
        "accepted": 0,
        "masked": 1,
    }
    assert "Social Security No. XXX-XX-XXXX" in text_of(out)
    assert not (out / "personal_data.jsonl").exists()
    build(folder_of(inputs, {"d": (inputs / "d").read_bytes().replace(b"Lofts", b"More lofts")}))
    assert ("More lofts" in text_of(out), "219-09" in text_of(out)) == (True, False)


def test_accepting_covers_only_the_filings_flagged_so_far(build, out, inputs):
    build(inputs, accept="all")
    assert ("219-09-9999" in text_of(out), open_dataset(out).flagged_ids()) == (True, [])
    build(folder_of(inputs, {"e": submission(document(SIGNED), accession="0009900301-25-000001")}))
    assert open_dataset(out).flagged_ids() == ["0009900301-25-000001"]
    with pytest.raises(SetupError, match="no personal number was found"):
        build([], mask=A)


def test_a_filing_in_parts_is_masked_and_loses_a_document(build, out, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "filingmill._build.recipe_for", lambda *a: replace(recipe_for(*a), part_bytes=900)
    )
    pages = ["".join(f"<p>{word} {n} of many.</p>" for n in range(90)) for word in ("Coil", "Loft")]
    documents = [
        document(pages[0]),
        document(pages[1], "EX-10", "a.htm"),
        document(SIGNED, "EX-24", "b"),
    ]
    build(folder_of(tmp_path / "in", {"a": submission(*documents, accession=A)}))
    assert [place["part"] for place in lines_of(out / "personal_data.jsonl")] == [len(rows_of(out))]
    build([], withdraw=f"{A}/a.htm", mask=A)
    rows = rows_of(out)
    text = "".join(row["text"] for row in rows)
    assert [row["part"] for row in rows] == [1, 2, 3, 4]
    assert (text.count("Coil"), "Loft" in text, "XXX-XX-XXXX" in text) == (90, False, True)


def test_a_takedown_that_is_killed_at_any_step_is_finished_by_the_next(
    build, out, inputs, tmp_path, monkeypatch, killed_at
):
    monkeypatch.setattr("filingmill._build.write_card", lambda _: None)
    build(inputs)
    orders = {"withdraw": [C, f"{B}/same.txt"], "mask": "all", "keep_duplicates": True}
    build([], shutil.copytree(out, tmp_path / "whole"), **orders)
    for step in itertools.count():
        dataset = shutil.copytree(out, tmp_path / str(step))
        if not killed_at(step, lambda dataset=dataset: build([], dataset, **orders)):
            break
        build([], dataset, **orders)
        assert contents(dataset) == contents(tmp_path / "whole")
    assert step > 8
