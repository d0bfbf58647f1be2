"""Text as a browser shows it."""

import pytest
from pages import PROSE, convert, lines, markdown, table

import filingmill
from filingmill_builder.base.errors import InputError


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<b>Net</b> <strong>sales</strong> rose", "**Net sales** rose"),
        ('<span style="font-weight:700">a <i>b</i></span> c', "**a** ***b*** c"),
        ('<span style="font:italic bold 10pt Times">Net</span> sales', "***Net*** sales"),
        ('<b>all <span style="font-weight:normal">but</span> one</b>', "**all** but **one**"),
        ('a <u>b <span style="text-decoration:none">c</span></u>', "a <u>b c</u>"),
        ('a <span style="border-bottom:1px solid">b</span>', "a <u>b</u>"),
        ("a <del>old</del> rate", "a <s>old</s> rate"),
        ("CO<sub>2</sub> sales<sup>(1)</sup>", "CO~2~ sales^(1)^"),
        ("sales<sup>(1), (2)</sup>", "sales<sup>(1), (2)</sup>"),
        ('a<span style="position:relative;top:-3pt;font-size:7pt">1</span>', "a^1^"),
        ("<b>(단위: 원)</b>은", "<b>(단위: 원)</b>은"),
        ("<style>.k{font-weight:bold}</style>a <span class=k>b</span>", "a **b**"),
        ("<style>p > .k{font-style:italic}</style><p>a <a class=k>b</a> <a>c</a>", "a *b* c"),
        ("<style>#x{font-weight:bold}</style>a <span id=x>b</span> <span id=y>c", "a **b** c"),
        ("<style>@media print{p{font-weight:bold}}</style><p>a b", "a b"),
    ],
)
def test_styles_come_from_tags_and_css_in_the_fewest_runs(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<span>lea</span><span>ses 1,</span><font>640</font> looms", "leases 1,640 looms"),
        ("owes $<ix:nonFraction contextRef=c>41.7</ix:nonFraction> million", "owes $41.7 million"),
        ("one\n   two&nbsp;&nbsp;three", "one two three"),
        ('<span>(a)</span><span style="padding-left:9pt">rent</span>', "(a) rent"),
        ("<div>one</div><div>two</div>", "one\n\ntwo"),
        ("one<br>two<br><br>three", "one  \ntwo\n\nthree"),
        ("the lender&#146;s con&shy;sent", "the lender’s consent"),
        ("2*3 &lt;b&gt; a_b_ [x](y)", "2\\*3 \\<b> a_b\\_ [x]\\(y)"),
        ("# 1 in sales", "\\# 1 in sales"),
    ],
)
def test_words_are_neither_glued_nor_split_nor_taken_for_markup(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    "hidden",
    [
        '<span style="display:none">2318</span>',
        '<span style="visibility:hidden"><b>2318</b></span>',
        "<span hidden>2318</span>",
        "<style>.off{display:none}</style><span class=off>2318</span>",
        "<ix:header><ix:hidden>2318</ix:hidden></ix:header>",
    ],
)
def test_hidden_text_is_left_out_and_recorded(hidden):
    result = convert(f"<div>It has 2,318 weavers.{hidden}<script>go()</script><!-- a --></div>")

    assert result.markdown == "It has 2,318 weavers.\n"
    assert [(one.reason, one.text) for one in result.audit.omissions] == [("hidden", "2318")]


@pytest.mark.parametrize(
    ("font", "letter", "sign"),
    [
        ("Wingdings", "x", "☒"),
        ("Wingdings", "þ", "☑"),
        ("Wingdings", "o", "☐"),
        ("Wingdings", "¨", "☐"),
        ("'Wingdings 2'", "T", "☒"),
        ("Webdings", "a", "✓"),
        ("Symbol", "³", "≥"),
    ],
)
def test_a_letter_in_a_symbol_font_is_the_sign_that_it_draws(font, letter, sign):
    assert markdown(f'Shell <span style="font-family:{font}">{letter}</span>') == f"Shell {sign}"


def test_a_greek_letter_may_end_a_word():
    assert markdown("TNF<font face=Symbol>a</font>, 5 <font face=Symbol>m</font>g") == "TNFα, 5 μg"


def test_a_block_inside_preformatted_text_starts_a_line():
    assert markdown("<pre>12<div>34</div>56<br>78</pre>") == lines(
        "```", "12", "34", "56", "78", "```"
    )


def test_a_table_inside_preformatted_text_is_a_table():
    assert markdown(f"<pre>a   b{table('Rent||5', 'Tax|6|7')}c   d") == lines(
        "```", "a   b", "```", "", "|-|-|-|", "|Rent| |5|", "|Tax|6|7|", "", "```", "c   d", "```"
    )


def test_links_and_pictures():
    assert markdown(
        '<a href="ex21.htm">Units</a> <a href="#p3">page</a> <a href="javascript:go()">run</a>'
        ' <img src="http://a.example/x/chart.jpg" alt="Sales"><img src="dot.gif" height=1>'
    ) == ("[Units](ex21.htm) page run ![Sales](chart.jpg)")


def test_preformatted_text_is_fenced_and_keeps_its_columns():
    assert markdown("<pre><b>Hobb &amp; Co</b>   340\nMill      1,115</pre>") == lines(
        "```", "Hobb & Co   340", "Mill      1,115", "```"
    )


def test_lists_keep_their_numbers_and_depth():
    assert markdown("<ol start=3><li>three<ul><li>inner</ul><li>four</ol>") == lines(
        "3. three", "", "   - inner", "", "4. four"
    )


@pytest.mark.parametrize(
    "deeper",
    ['<p style="margin-left:36pt">', '<p style="padding-left:.5in">', "<p>" + "&nbsp;" * 8],
)
def test_any_kind_of_indent_is_one_level(deeper):
    assert markdown(f"<p>{PROSE}</p>{deeper}a clause</p>").endswith("\n\n&emsp;a clause")


def test_a_positioned_page_is_read_row_by_row():
    columns = [("Pads", "Stations", "Capital"), ("148", "206", "379"), ("20%", "28%", "52%")]
    page = "".join(
        f'<div style="position:absolute;left:{50 + 150 * x}pt;top:{14 * y}pt">{text}</div>'
        for x, column in enumerate(columns)
        for y, text in enumerate(column)
    )
    assert markdown(page).endswith("|Pads|148|20%|\n|Stations|206|28%|\n|Capital|379|52%|")


def test_a_title_that_is_never_closed_does_not_swallow_the_page():
    html = b"<html><head><title/></head><body><p>Net sales rose.</p></body></html>"
    assert filingmill.convert(html).markdown == "Net sales rose.\n"


def test_fonts_that_are_never_closed_nest_without_limit():
    assert markdown("<font size=2>a " * 30_000).count("a") == 30_000


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        ("<b><i></b>" + "<div>" * 60_000 + "a" + "</div>" * 60_000, "nested more than 20,000"),
        (table("{colspan=1000}1|" * 21), "more than 20,000 columns"),
    ],
    ids=["deep", "wide"],
)
def test_a_page_past_a_limit_is_refused(html, cause):
    with pytest.raises(InputError, match=cause):
        convert(html)
