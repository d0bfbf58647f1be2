"""Chunks for retrieval."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from pages import PROSE, convert, table

import filingmill
from filingmill_builder.base.tokens import load_tokenizer
from filingmill_builder.dataset.cutting import cut

ROWS = [f"Mill number {n}|{n},100|{n},200" for n in range(1, 60)]
REPORT = (
    f"<p><b>PART I</b></p><p><b>Item 2. Mills</b></p><p>{PROSE * 6}</p><p>(In thousands)</p>"
    + table("|<b>2024</b>|<b>2023</b>", *ROWS)
)


def test_a_chunk_of_a_table_has_whole_rows_its_header_its_unit_and_its_headings():
    chunks = [chunk for chunk in convert(REPORT).chunks(120) if "Mill number" in chunk.text]

    assert len(chunks) > 5
    for chunk in chunks:
        assert "(In thousands)\n\n| |**2024**|**2023**|\n|-|-|-|\n" in chunk.text
        assert chunk.headings == ("PART I", "Item 2. Mills")
    rows = [line for chunk in chunks for line in chunk.text.splitlines() if "Mill number" in line]
    assert rows == [f"|{row}|" for row in ROWS]


@pytest.mark.parametrize("limit", [40, 200, 5000])
def test_the_chunks_of_every_format_hold_all_of_the_text_within_the_limit(examples, limit):
    count = load_tokenizer().count
    for path in sorted((examples / "filings").iterdir()):
        result = filingmill.convert(path)
        chunks = result.chunks(limit)
        covered = "".join(result.markdown[chunk.start : chunk.end] for chunk in chunks)
        assert "".join(covered.split()) == "".join(result.markdown.split())
        for chunk in chunks:
            assert chunk.tokens == count(chunk.text)
            assert chunk.oversized == (chunk.tokens > limit)
            assert not chunk.oversized or limit < 5000
            assert len(re.findall(r"(?m)^```$", chunk.text)) % 2 == 0


def test_a_row_that_is_too_long_stays_whole_and_is_marked():
    (chunk,) = convert(table("<b>Name</b>|<b>Terms</b>", f"Lease|{PROSE}")).chunks(20)
    assert chunk.oversized


def test_the_command_writes_each_chunk_with_its_filing(cli, examples):
    done = cli("chunk", examples / "filings" / "quillhaven-10-K.txt", "--max-tokens", 300)

    chunks = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 0
    assert [chunk["index"] for chunk in chunks] == list(range(len(chunks)))
    assert {(chunk["form_type"], bool(chunk["id"] and chunk["cik"])) for chunk in chunks} == {
        ("10-K", True)
    }


def holding(chunks, text):
    (chunk,) = [chunk for chunk in chunks if text in chunk.text]
    return chunk


def band(year):
    return [f"Mill {n}|{year % 100},{n}00|{n},{year % 100}0" for n in range(1, 10)]


@pytest.mark.parametrize(
    "label", ["Six Months Ended June 30, {}||", "<b>{}</b>||", "Fiscal {}:||", "{}년 12월 31일||"]
)
def test_a_chunk_names_the_period_of_its_rows_and_no_other(label):
    rows = [label.format(2025), *band(2025), label.format(2024), *band(2024)]
    chunks = convert(table("|<b>North</b>|<b>South</b>", *rows)).chunks(90)

    for year, other in ((2025, 2024), (2024, 2025)):
        for n in range(1, 10):
            text = holding(chunks, f"|{year % 100},{n}00|").text
            assert str(year) in text
            assert "North" in text
            assert str(other) not in text or f"|{other % 100}," in text


def test_a_period_in_the_header_gives_way_to_a_later_one():
    top = "<b>Three Months Ended June 30, 2025</b>|<b>North</b>|<b>South</b>"
    rows = [*band(2025), "Six Months Ended June 30, 2025||", *band(2024)]
    text = holding(convert(table(top, *rows)).chunks(90), "|24,900|").text
    assert ("Six Months" in text, "Three Months" in text, "North" in text) == (True, False, True)


def test_a_label_with_a_year_in_it_is_no_period():
    top = "<b>December 31, 2024</b>|<b>North</b>|<b>South</b>"
    chunks = convert(table(top, *band(2025), "Notes due 2028:||", *band(2024))).chunks(90)
    assert "December 31, 2024" in holding(chunks, "|24,900|").text


def test_a_chunk_names_the_segment_of_its_rows():
    rows = ["Flour||", *band(2025), "Feed||", *band(2024)]
    text = holding(convert(table("|<b>North</b>|<b>South</b>", *rows)).chunks(90), "|24,900|").text
    assert ("Feed" in text, "Flour" in text) == (True, False)


def test_a_cell_that_spans_rows_is_written_again_where_a_chunk_starts():
    rows = "".join(f"<tr><td>Mill {n}<td>{n},100" for n in range(2, 30))
    head = "<tr><th>Area<th>Mill<th>Tons"
    chunks = convert(
        f"<table>{head}<tr><td rowspan=29>North<td>Mill 1<td>1,100{rows}</table>"
    ).chunks(80)
    assert len(chunks) > 2
    assert all("|-|-|-|\n|North|Mill " in chunk.text for chunk in chunks)


def typed_band(year):
    return f"{year}\n" + "".join(
        f"Mill {n}.......   {year % 100},{n}00      {n}0\n" for n in range(1, 10)
    )


TYPED = f"""ITEM 8.  FINANCIAL STATEMENTS

                 OUTPUT BY MILL
                 (In thousands)

                 North   South
                 -----   -----
{typed_band(1995)}
{typed_band(1994)}
                      1
<PAGE>
Mill 10......   94,999      99
Mill 11......   94,998      98
"""


def test_a_chunk_of_a_typed_table_has_its_fence_its_titles_its_header_and_its_period():
    chunks = filingmill.convert(TYPED.encode()).chunks(100)

    lines = holding(chunks, "94,900").text.split("\n")
    assert lines[0] == "```"
    assert {"OUTPUT BY MILL", "(In thousands)", "North   South", "1994"} < {*map(str.strip, lines)}
    assert "1995" not in lines
    assert "North   South" in holding(chunks, "94,999").text
    assert {chunk.headings for chunk in chunks} == {("ITEM 8. FINANCIAL STATEMENTS",)}


RISKS = [f"We depend on mill number {n}, and a long stoppage there would hurt us." for n in (1, 2)]


@pytest.mark.parametrize(
    "form", ["<p><b>{}</b></p><p>{}</p>", "<p><i>{}</i></p><p>{}</p>", "<p><b>{}</b> {}</p>"]
)
@pytest.mark.parametrize("limit", [60, 120, 2000])
def test_a_risk_factor_starts_a_chunk_and_titles_each_of_its_chunks(form, limit):
    risks = [form.format(title, f"Risk {n}. {PROSE * 4} End {n}.") for n, title in enumerate(RISKS)]
    chunks = convert(f"<p><b>Item 1A. Risk Factors</b></p><p>{PROSE}</p>{''.join(risks)}").chunks(
        limit
    )

    for n, title in enumerate(RISKS):
        assert holding(chunks, f"Risk {n}.").text.lstrip("*").startswith(title)
        assert holding(chunks, f"End {n}.").headings == ("Item 1A. Risk Factors", title)


def test_elsewhere_a_bold_sentence_stays_with_the_next_but_titles_nothing():
    body = (
        f"<p><b>Item 2. Mills</b></p><p>{PROSE}</p><p><b>{RISKS[0]}</b></p><p>Next. {PROSE * 2}</p>"
    )
    for limit in range(50, 120, 10):
        chunk = holding(convert(body).chunks(limit), RISKS[0])
        assert ("Next." in chunk.text, chunk.headings) == (True, ("Item 2. Mills",))


def test_prose_is_cut_between_sentences_and_its_style_is_closed():
    chunks = convert(f"<p>See <i>{'The mill grinds wheat by day. ' * 30}</i></p>").chunks(40)
    assert len(chunks) > 3
    assert all(re.fullmatch(r"(See )?\*The .* day\.\*\s*", chunk.text) for chunk in chunks)


QUARTER = "<p>FORM 10-Q</p>" + "".join(
    f'{body}<p align=center>{number}</p><hr style="page-break-after:always">'
    for number, body in enumerate(
        [
            f"<p><b>PART I</b></p><p><b>Item 1. Financial Statements</b></p><p>First. {PROSE}</p>",
            f"<p><b>Item 2. Management's Discussion</b></p><p>Second. {PROSE} It goes on and</p>",
            f"<p>on to the third. {PROSE}</p><p><b>Item 3. Market Risk</b></p>"
            "<p>The information is set forth on page 5.</p>",
            "<p><b>PART II</b></p><p><b>Item 1. [Reserved]</b></p>"
            f"<p><b>Item 2. Sales of Securities</b></p><p>Fourth. {PROSE}</p>",
        ],
        5,
    )
)


@pytest.fixture
def quarter(tmp_path):
    (tmp_path / "q.htm").write_text(f"<html><body>{QUARTER}</body></html>", "utf-8")
    return tmp_path / "q.htm"


def test_each_chunk_has_its_item_and_its_pages(quarter):
    chunks = filingmill.convert(quarter).chunks(2000)
    assert [(c.part, c.item, c.page, c.page_index, c.pages) for c in chunks[1:]] == [
        ("I", "1", "5", 1, ("5",)),
        ("I", "2", "6", 2, ("6", "7")),
        ("I", "3", "7", 3, ("7",)),
        ("II", "1", "8", 4, ("8",)),
        ("II", "2", "8", 4, ("8",)),
    ]
    assert (chunks[0].part, chunks[0].item) == (None, None)


@pytest.mark.parametrize(
    ("item", "part", "words"),
    [(2, None, ["Second."]), ("Item 2", "ii", ["Fourth."]), ("2, 1", None, ["First.", "Second."])],
)
def test_only_the_wanted_items(quarter, item, part, words):
    chunks = filingmill.chunk(quarter, 2000, item=item, part=part)
    assert [re.search(r"(First|Second|Fourth)\.", chunk.text)[0] for chunk in chunks] == words


def test_an_item_that_points_elsewhere_is_reported_and_gives_no_stub(quarter):
    problems = []
    assert list(filingmill.chunk(quarter, 2000, item=3, on_problem=problems.append)) == []
    assert [(each.status, "on page 5" in each.causes[0]) for each in problems] == [
        ("incomplete", True)
    ]


@pytest.mark.parametrize(
    ("flags", "code", "words"),
    [(["--item", "7"], 1, "Item 7 was not found in 1"), (["--item", "risks"], 2, "such as 1A")],
)
def test_the_command_says_why_an_item_gave_nothing(cli, quarter, flags, code, words):
    done = cli("chunk", quarter, "--max-tokens", 99, *flags)
    assert (done.returncode, done.stdout, words in done.stderr) == (code, "", True)


@pytest.fixture(scope="module")
def dataset(examples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("chunked") / "dataset"
    filingmill.build(examples / "filings", folder, workers=1)
    return folder


@pytest.mark.parametrize("item", [None, "2"])
def test_a_dataset_gives_the_chunks_of_its_filings(examples, dataset, item):
    def by_filing(inputs):
        found = filingmill.chunk(inputs, 150, item=item, workers=1, on_problem=print)
        records = (replace(chunk, input="").as_json() for chunk in found)
        return sorted(json.dumps({**record, "id": None, "source": None}) for record in records)

    assert by_filing(dataset) == by_filing(examples / "filings") != []


def test_a_dataset_is_not_chunked_in_another_dialect_or_written_over(cli, dataset):
    other = cli("chunk", dataset, "--max-tokens", 99, "--dialect", "gfm")
    over = cli("chunk", dataset, "--max-tokens", 99, "-o", dataset / "stats.json")
    assert (other.returncode, "not built as GFM" in other.stderr) == (2, True)
    assert (over.returncode, "would be overwritten" in over.stderr) == (2, True)


def test_a_dataset_of_the_first_release_is_chunked_but_has_no_items():
    released = Path(__file__).parents[2] / "released" / "dataset"
    chunks = list(filingmill.chunk(released, 200, workers=1, on_problem=print))
    assert {(chunk.item, chunk.page, chunk.pages) for chunk in chunks} == {(None, None, ())}
    assert any(chunk.headings and chunk.metadata.cik for chunk in chunks)
    with pytest.raises(filingmill.InputError, match="written without sections"):
        list(filingmill.chunk(released, 200, item="1A", workers=1))


def test_stored_text_is_cut_between_rows_under_its_header():
    markdown = convert(REPORT).markdown
    pieces = list(cut(markdown, 400))
    assert "".join(markdown[piece.start : piece.end] for piece in pieces) == markdown
    assert all(len(piece.text) <= 400 for piece in pieces)
    assert all("**2024**" in piece.text for piece in pieces if "Mill number" in piece.text)
