"""Scoring an extractor, and telling one document in two formats."""

import json
from pathlib import Path

import pytest
from hangul import hwpx, paragraph, table
from pdfs import drawn, text

import filingmill
from filingmill_builder.convert.same_text import same_document

ROWS = [["구분", "예산", "집행"], ["인건비", "1,200", "900"], ["운영비", "300", "250"]]


@pytest.fixture
def folders(tmp_path):
    for name in ("originals", "ours", "naive"):
        (tmp_path / name).mkdir()
    (tmp_path / "originals/a.hwpx").write_bytes(hwpx(paragraph(table(*ROWS))))
    (tmp_path / "naive/a.txt").write_text("\n".join(x for row in ROWS for x in row), "utf-8")
    filingmill.convert_all(tmp_path / "originals", tmp_path / "ours")
    return tmp_path


def shares(report):
    return [
        report.as_json()[name]
        for name in ("cell_preservation", "row_integrity", "label_number_pairing")
    ]


def test_keeping_every_cell_is_not_keeping_the_rows(folders):
    assert shares(filingmill.measure(folders / "originals", folders / "ours")) == [1, 1, 1]
    assert shares(filingmill.measure(folders / "originals", folders / "naive")) == [1, 0, 0]


def test_only_column_integrity_sees_reversed_columns(folders):
    rows = [f"|{row[0]}|{row[2]}|{row[1]}|" for row in ROWS[1:]]
    markdown = "\n".join(["|구분|예산|집행|", "|-|-|-|", *rows])
    (folders / "naive/a.txt").write_text(markdown, "utf-8")
    report = filingmill.measure(folders / "originals", folders / "naive")
    assert (shares(report), report.as_json()["column_integrity"]) == ([1, 1, 1], 0)
    right = filingmill.measure(folders / "originals", folders / "ours")
    assert (right.total.column_integrity.hits, right.total.column_integrity.total) == (4, 4)


def test_a_released_golden_set_and_report_still_serve(folders):
    released = Path(__file__).parents[2] / "released" / "measure"
    report = filingmill.measure(
        released / "golden.json", folders / "ours", before=released / "report.json"
    )
    assert (shares(report), report.as_json()["column_integrity"]) == ([1, 1, 1], None)
    assert [move.measure for move in report.moved] == ["row_integrity", "label_number_pairing"]


def test_a_golden_set_and_a_report_serve_after_another_tool_saved_them(folders):
    released = Path(__file__).parents[2] / "released" / "measure"
    golden, before = folders / "golden.json", folders / "report.json"
    for path in (golden, before):
        saved = json.loads((released / path.name).read_bytes(), parse_int=float)
        path.write_text(json.dumps(saved, sort_keys=True, indent=4), "utf-16", newline="\r\n")
    report = filingmill.measure(golden, folders / "ours", before=before)
    assert shares(report) == [1, 1, 1]
    assert [move.measure for move in report.moved] == ["row_integrity", "label_number_pairing"]
    with pytest.raises(filingmill.SetupError, match="is a golden-set, where a measure-report"):
        filingmill.measure(golden, folders / "ours", before=golden)


def test_a_golden_set_stands_for_the_originals_and_a_comparison_names_what_moved(cli, folders):
    golden = folders / "golden.json"
    filingmill.measure(folders / "originals", folders / "ours", freeze=golden)
    (folders / "originals/a.hwpx").unlink()

    done = cli(
        "measure", golden, folders / "naive", "--before", folders / "ours", "--strict", "--json"
    )

    assert done.returncode == 1
    moved = json.loads(done.stdout)["moved"]
    assert {(one["document"], one["measure"]) for one in moved} == {
        ("a.hwpx", "row_integrity"),
        ("a.hwpx", "label_number_pairing"),
        ("a.hwpx", "column_integrity"),
    }


def test_a_missing_output_scores_nothing_and_is_named(folders):
    (folders / "naive/a.txt").rename(folders / "naive/b.txt")
    (folders / "originals/b.hwpx").write_bytes(hwpx(paragraph(table(*ROWS))))
    (folders / "originals/c.hwpx").write_bytes(hwpx(paragraph("표가 없다")))
    report = filingmill.measure(folders / "originals", folders / "naive")
    assert (shares(report), report.skipped) == ([0.5, 0, 0], ("c.hwpx",))
    assert "missing" in report.failures["a.hwpx"]


NOTICE = [
    "The county invites bids for the repair of the old stone bridge at the mill,",
    "with a budget of 120 million won, to be finished within 90 days of the award.",
    "Bidders must hold a licence for masonry and must visit the site beforehand.",
]


def test_another_figure_makes_another_document():
    original = " ".join(NOTICE)
    assert same_document("\n".join(NOTICE), original)
    assert not same_document(original.replace("90", "60"), original)
    assert not same_document(original.replace("120", "20"), original)


def test_the_original_wins_over_its_pdf_but_not_over_a_revision(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.hwpx").write_bytes(hwpx(paragraph(" ".join(NOTICE))))
    for name, days in [("a.pdf", "90"), ("b.pdf", "60")]:
        page = "".join(text(x.replace("90", days), 72, 99 + 12 * n) for n, x in enumerate(NOTICE))
        (tmp_path / "in" / name).write_bytes(drawn(page))

    filingmill.build(tmp_path / "in", tmp_path / "out", workers=1)

    assert filingmill.stats(tmp_path / "out")["filings"] == 2
    assert json.loads((tmp_path / "out/duplicates.jsonl").read_bytes())["input"] == "a.pdf"
