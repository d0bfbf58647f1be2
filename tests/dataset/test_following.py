"""Following the source: corrections, cut-off downloads, wider filters and moved inputs."""

import itertools
import json
import os
import shutil
from datetime import UTC, date, datetime

import pytest
from small_filings import (
    accession,
    assert_consistent,
    contents,
    feed_submission,
    folder_of,
    ids_of,
    lines_of,
    rows_of,
    shards_of,
    submission,
    tar_gz,
)

import filingmill
from filingmill_builder.dataset.build import packing

PAGE = b"<html><body>%b</body></html>" % b"".join(b"<p>Coil %d sold.</p>" % n for n in range(300))
GONE = "<DELETION>\n"


def filer(number, deleted="", more=""):
    data = f"<CONFORMED-NAME>ROPE CO {number}\n<CIK>000990000{number}\n"
    return f"<FILER>\n{deleted}<COMPANY-DATA>\n{data}</COMPANY-DATA>\n{more}</FILER>\n"


def file_number(number, deleted=""):
    return f"<FILING-VALUES>\n{deleted}<FILE-NUMBER>{number}\n</FILING-VALUES>\n"


def feed(top="", form="8-K", day="20240305", filers=None, text=None, exhibit="<TYPE>EX-99\n"):
    """A filing of two documents or, with no `text`, the list of them that a correction has."""
    texts = [f"<TEXT>\n{each}\n</TEXT>\n" if text else "" for each in (text, "The lease.")]
    return (
        f"<SUBMISSION>\n{top}<ACCESSION-NUMBER>{accession(1)}\n<TYPE>{form}\n<FILING-DATE>{day}\n"
        f"{filers or filer(1)}"
        f"<DOCUMENT>\n<TYPE>{form}\n<FILENAME>report.txt\n{texts[0]}</DOCUMENT>\n"
        f"<DOCUMENT>\n{exhibit}<FILENAME>lease.txt\n{texts[1]}</DOCUMENT>\n</SUBMISSION>\n"
    ).encode()


def correction(sent, top="", **changes):
    return feed(f"<CORRECTION>\n<TIMESTAMP>202404{sent:02}:101500\n{top}", **changes)


@pytest.fixture
def in_any_order(build, tmp_path, monkeypatch):
    """Builds each file as a day of its own, in every order, and gives the one dataset they make."""
    monkeypatch.setattr("filingmill._build.write_card", lambda _: None)

    def run(*files, **settings):
        inputs = folder_of(tmp_path / "in", {f"{n}.nc": data for n, data in enumerate(files)})
        whole = tmp_path / "at-once"
        assert build(inputs, whole, **settings).succeeded()
        for order in itertools.permutations(range(len(files))):
            dataset = tmp_path / "".join(map(str, order))
            for day in (*order, order[0]):
                summary = build(inputs / f"{day}.nc", dataset, **settings)
            if summary.lost:
                build(inputs, dataset, **settings)
            assert contents(dataset) == contents(whole), order
        return whole

    return run


def test_the_latest_correction_sets_the_facts_and_the_text_stays(in_any_order):
    original = feed(
        filers=filer(1, more=file_number("1-1") + file_number("3-3")) + filer(2), text="Sold."
    )
    filers = filer(1, more=file_number("1-1") + file_number("3-3", GONE)) + filer(2, GONE)
    latest = correction(9, form="10-K", day="20231229", filers=filers, exhibit="<TYPE>EX-10\n")
    dataset = in_any_order(original, correction(2, form="10-Q"), latest)
    [row] = rows_of(dataset)
    assert_consistent(row)
    assert (row["form_type"], row["filing_date"]) == ("10-K", date(2023, 12, 29))
    assert row["corrected"] == datetime(2024, 4, 9, 14, 15, tzinfo=UTC)
    assert [each["cik"] for each in row["filers"]] == ["0009900001"]
    assert [each["type"] for each in row["documents"]] == ["10-K", "EX-10"]
    assert all(
        kept in row["text"] for kept in ("Sold.", "The lease.", "1-1", "2023-12-29", "# EX-10")
    )
    assert not any(gone in row["text"] for gone in ("ROPE CO 2", "3-3", "8-K", "eletion"))
    assert shards_of(dataset)[0].match("edgar/2023/10-K-*.parquet")


def test_a_deleted_filing_has_no_row_and_cannot_be_restored(in_any_order, build, tmp_path):
    dataset = in_any_order(feed(text="Sold."), correction(2, GONE))
    assert (rows_of(dataset), filingmill.stats(dataset)["inputs"]["withdrawn"]) == ([], 1)
    assert json.loads((dataset / "manifest.json").read_bytes())["withdrawals"] == [
        {"id": accession(1), "reason": "deleted by the SEC", "date": "2024-04-02"}
    ]
    with pytest.raises(filingmill.SetupError, match="cannot be restored"):
        build(tmp_path / "in", dataset, restore=accession(1))


def test_a_deleted_document_leaves_a_placeholder(in_any_order):
    [row] = rows_of(in_any_order(feed(text="Sold."), correction(2, exhibit=f"<TYPE>EX-99\n{GONE}")))
    assert_consistent(row)
    assert ("Sold." in row["text"], "The lease." in row["text"]) == (True, False)


def test_a_filing_that_is_sent_again_outlives_its_deletion(in_any_order):
    again = feed("<TIMESTAMP>20240409:120000\n<PRIVATE-TO-PUBLIC>\n", text="Less.")
    [row] = rows_of(in_any_order(feed(text="Many more words."), correction(2, GONE), again))
    assert "Less." in row["text"]


@pytest.mark.parametrize(("forms", "filings"), [("8-K", 0), ("10-K", 1)])
def test_the_filters_go_by_the_corrected_facts(in_any_order, forms, filings):
    dataset = in_any_order(feed(text="Sold."), correction(2, form="10-K"), forms=forms)
    inputs = filingmill.stats(dataset)["inputs"]
    assert (inputs["found"], inputs["written"]) == (1, filings)


def test_a_correction_keeps_the_time_of_acceptance_and_is_no_filing(build, out, tmp_path):
    files = {"a.txt": submission(1), "b.nc": correction(2), "c.nc": correction(3, form="4")[:-30]}
    summary = build(folder_of(tmp_path / "in", files))
    [row] = rows_of(out)
    assert (row["form_type"], row["accepted"].hour) == ("8-K", 22)
    assert "ccepted 2024-03-05 17:18:30" in row["text"]
    assert "correction that is cut off" in summary.problems[0].cause
    with pytest.raises(filingmill.InputError, match="notice of a correction"):
        filingmill.convert(files["b.nc"])


def test_the_shared_days_in_either_order(build, corpus, tmp_path):
    days = sorted((corpus / "edgar" / "corrections").glob("2005*"))
    for name, order in (("a", days), ("b", days[::-1])):
        for day in order:
            build(day, tmp_path / name / "out")
    assert contents(tmp_path / "a" / "out") == contents(tmp_path / "b" / "out")
    rows = {row["id"][-2:]: row for row in rows_of(tmp_path / "a" / "out")}
    assert sorted(rows) == ["10", "11", "13", "14"]
    assert (rows["11"]["period"], len(rows["13"]["filers"])) == (date(2005, 3, 31), 1)


@pytest.mark.parametrize(
    "whole", [PAGE, submission(1, "Rope.\n" * 900)], ids=["page", "submission"]
)
@pytest.mark.parametrize("same_path", [True, False])
@pytest.mark.parametrize("cut_first", [True, False])
def test_the_whole_copy_wins_over_one_that_is_cut(
    build, out, tmp_path, whole, same_path, cut_first
):
    copies = [whole[:4500], whole][:: 1 if cut_first else -1]
    for name, data in zip(("a", "a" if same_path else "a (1)"), copies, strict=True):
        summary = build(folder_of(tmp_path / "in", {name: data}) / name)
        assert summary.succeeded() == (data == whole)
        assert len(rows_of(out)) == 1
    build(tmp_path / "in")
    assert [(row["complete"], row["source_bytes"]) for row in rows_of(out)] == [(True, len(whole))]
    assert len(lines_of(out / "duplicates.jsonl")) <= 1


def test_a_cut_page_that_starts_no_other_keeps_its_row(build, out, tmp_path):
    build(folder_of(tmp_path / "in", {"a": PAGE, "b": PAGE.replace(b"Coil 9 ", b"Loft 9 ")[:4500]}))
    assert sorted(row["complete"] for row in rows_of(out)) == [False, True]


def test_a_date_filter_keeps_and_counts_undated_filings(build, out, tmp_path):
    inputs = folder_of(folder_of(tmp_path / "in", range(2)), {"bare.htm": PAGE})
    assert (build(inputs, since="2024-01-01").undated, len(rows_of(out))) == (1, 2)
    dated = build(inputs, tmp_path / "dated", since="2024-01-01", dated_only=True)
    assert (dated.undated, ids_of(tmp_path / "dated")) == (0, [accession(1)])


def test_filters_widen_in_place_and_never_narrow(build, converted, out, tmp_path):
    kinds = itertools.product(("10-K", "10-Q"), ("20230305", "20240305"))
    inputs = folder_of(
        tmp_path / "in", {f"{n}": submission(n, None, *k) for n, k in enumerate(kinds)}
    )
    build(inputs, forms="10-K", until="2023-12-31")
    build(inputs, forms="10-K", until="2024-12-31")
    assert converted == ["1"]
    assert build(inputs / "2", forms="10-K*,10-Q", until="2024-12-31").lost == 1
    build(inputs, forms="10-K*,10-Q", until="2024-12-31")
    build(inputs, tmp_path / "new" / "out", forms="10-K*,10-Q", until="2024-12-31")
    assert contents(out) == contents(tmp_path / "new" / "out")
    for narrower in ({"forms": "10-Q", "until": "2024-12-31"}, {"forms": "10-K*,10-Q"}):
        with pytest.raises(filingmill.SetupError, match="other settings"):
            build(inputs, **narrower)


@pytest.mark.parametrize(
    "move", [os.rename, lambda a, b: shutil.copytree(a, b, copy_function=shutil.copy)]
)
def test_moved_inputs_are_neither_read_nor_counted_again(build, converted, out, tmp_path, move):
    day = tar_gz({f"{n}.nc": feed_submission(n) for n in range(4)})
    files = {"x/day.tgz": day, "a": submission(1), "b": submission(7, form="4"), "empty": b""}
    build(folder_of(tmp_path / "in", files), forms="8-K")
    before = contents(out)
    move(tmp_path / "in", tmp_path / "moved")
    for _ in range(2):
        build(tmp_path / "moved", forms="8-K")
        assert (converted, contents(out)) == ([], before)


def test_another_file_of_the_same_name_size_and_time_is_not_taken_for_moved(build, out, tmp_path):
    for number in (1, 2):
        os.utime(folder_of(tmp_path / str(number), {"a": submission(number)}) / "a", (0, 0))
        build(tmp_path / str(number))
    assert ids_of(out) == [accession(1), accession(2)]


def test_daily_builds_leave_few_shards_and_the_large_ones_alone(build, out, tmp_path, monkeypatch):
    monkeypatch.setattr(packing, "_ALWAYS_MERGED", 0)
    monkeypatch.setattr("filingmill._build.write_card", lambda _: None)
    build(folder_of(tmp_path / "in", {f"{n}": submission(n) for n in range(100, 140)}))
    [large] = shards_of(out)
    for day in range(10, 25):
        build(folder_of(tmp_path / f"{day}", {"a": submission(day)}))
    assert (len(ids_of(out)), len(shards_of(out)), large.exists()) == (55, 5, True)
