"""A PDF is written as a reader of its pages sees it."""

import pytest
from pdfs import box, drawn, picture, rule, stream, text

import filingmill

SEEN = text("The dividend is 18 cents.", 72, 100)
OTHER = text("The dividend is 25 cents.", 72, 200)
LAYERS = {
    "more": ["<</Type/OCG/Name(Draft)>>", "<</Type/OCG/Name(Final)>>"],
    "catalog": "/OCProperties<</OCGs[5 0 R 6 0 R]/D<</OFF[5 0 R]>>>>",
    "resources": "/Properties<</Draft 5 0 R/Final 6 0 R>>",
}


def convert(*pages, **settings):
    filing = filingmill.convert(drawn(*pages, **settings))
    assert (filing.audit.missing, filing.audit.plain) == ((), 0)
    return filing


@pytest.mark.parametrize(
    "unseen",
    [
        pytest.param(f"q 3 Tr {OTHER} Q", id="unpainted"),
        pytest.param(f"q 1 g {OTHER} Q", id="white"),
        pytest.param(f"q .6 g {box(60, 180, 300, 220)} f {OTHER} Q", id="as its background"),
        pytest.param(f"{OTHER} q 1 g {box(60, 180, 300, 220)} f Q", id="painted over"),
        pytest.param(f"q {box(60, 300, 300, 320)} W n {OTHER} Q", id="clipped"),
        pytest.param(f"q 1 0 0 1 700 0 cm {OTHER} Q", id="off the page"),
        pytest.param(text("The dividend is 25 cents.", 72, 200, size=0.2), id="tiny"),
        pytest.param(f"/OC /Draft BDC {OTHER} EMC", id="switched off"),
    ],
)
def test_unseen_text_is_left_out_and_recorded(unseen):
    filing = convert(SEEN + unseen, **LAYERS)
    assert filing.markdown == "The dividend is 18 cents.\n"
    assert [(x.reason, x.text) for x in filing.audit.omissions] == [
        ("hidden", "The dividend is 25 cents.")
    ]


@pytest.mark.parametrize(
    "seen",
    [
        pytest.param(f"{box(60, 180, 300, 220)} f q 1 g {OTHER} Q", id="white on black"),
        pytest.param(f"q {box(60, 180, 120, 220)} W n {OTHER} Q", id="partly clipped"),
        pytest.param(f"/OC /Final BDC {OTHER} EMC", id="switched on"),
        pytest.param(f"q 1 g {OTHER} Q {OTHER}", id="drawn again in black"),
        pytest.param(f"{picture(60, 180, 300, 220)} q 3 Tr {OTHER} Q", id="over a scan"),
        pytest.param(f"{OTHER} {picture(60, 180, 300, 220)}", id="under a scan"),
        pytest.param(f"{picture(60, 250, 560, 600)} q 1 g {OTHER} Q", id="beside a slide"),
    ],
)
def test_text_that_shows_or_says_what_a_picture_shows_stays(seen):
    assert convert(SEEN + seen, **LAYERS).markdown.count("The dividend is 25 cents.") == 1


def test_of_two_layers_at_one_place_the_one_that_is_on_stays():
    draft = text("The dividend is 25 cents.", 72, 100)
    page = f"/OC /Draft BDC {draft} EMC /OC /Final BDC {SEEN} EMC"
    assert convert(page, **LAYERS).markdown == "The dividend is 18 cents.\n"


def test_white_filler_does_not_change_a_figure():
    page = text("Vans", 72, 100) + f"q 1 g {text('1,0', 98, 100)} Q" + text("42", 112, 100)
    assert "1,0" not in convert(page).markdown


def test_a_line_that_a_page_cuts_is_written_once():
    cut = f"q {box(0, 0, 612, 194)} W n {OTHER} Q", f"q {box(0, 194, 612, 792)} W n {OTHER} Q"
    assert convert(SEEN + cut[0], cut[1]).markdown.count("25 cents") == 1


def test_struck_text_is_marked_whether_a_line_or_an_annotation_strikes_it():
    page = text("The fee is", 72, 100) + text("12", 120, 100) + text("15 dollars.", 135, 100)
    note = "/Annots[<</Subtype/StrikeOut/Rect[120 690 131 700]"
    note += "/QuadPoints[120 700 131 700 120 690 131 690]>>]"
    for filing in convert(page + rule(120, 97, 131, 97)), convert(page, page=note):
        assert filing.markdown == "The fee is <s>12</s> 15 dollars.\n"


def with_glyph(words, shape):
    """A line in which `#` is a glyph of this shape, whose font gives it no meaning."""
    before, after = words.split("#")
    page = f"BT /F1 10 Tf 72 692 Td ({before}) Tj /F3 10 Tf (\\001) Tj /F1 10 Tf ({after}) Tj ET"
    font = (
        "<</Type/Font/Subtype/Type3/FontBBox[0 0 560 740]/FontMatrix[.001 0 0 .001 0 0]"
        "/FirstChar 1/LastChar 1/Widths[600]/Encoding<</Differences[1/g1]>>"
        "/CharProcs<</g1 6 0 R>>>>"
    )
    glyph = stream(f"600 0 0 0 560 740 d1 {shape} f")
    return convert(page, more=[font, glyph], fonts="/F3 5 0 R")


F = "100 0 80 660 re 150 640 200 100 re 0 460 330 60 re"


@pytest.mark.parametrize(
    ("words", "shape", "expected"),
    [
        ("The #scal year", f"{F} 480 0 80 520 re 480 640 80 90 re", "The fiscal year\n"),
        ("Cash #ow rose", f"{F} 480 0 80 740 re", "Cash flow rose\n"),
    ],
)
def test_an_unnamed_ligature_is_read_by_its_shape(words, shape, expected):
    filing = with_glyph(words, shape)
    assert (filing.markdown, filing.complete) == (expected, True)


def test_a_glyph_that_cannot_be_read_is_marked_and_makes_the_filing_incomplete():
    filing = with_glyph("Sales rose by #a lot this year", "0 0 560 740 re")
    assert (filing.markdown, filing.complete) == ("Sales rose by \ufffda lot this year\n", False)


def test_a_symbol_font_gives_what_it_draws():
    page = text("Yes", 72, 100) + text("x", 93, 100, font=3) + text("No", 107, 100)
    font = "<</Type/Font/Subtype/Type1/BaseFont/ABCDEF+Wingdings-Regular/Encoding/WinAnsiEncoding>>"
    assert convert(page, more=[font], fonts="/F3 5 0 R").markdown.split() == ["Yes", "☒", "No"]


def test_a_page_of_charts_with_text_around_them_is_no_scan():
    lines = [f"Note {n} says how many parcels the vans carried on an average day." for n in "abcd"]
    notes = "".join(text(line, 72, 660 + 12 * at) for at, line in enumerate(lines))
    assert convert(picture(72, 60, 540, 640) + notes).complete
    assert not convert(picture(0, 0, 612, 792) + text("Fax page 2", 72, 20)).complete
