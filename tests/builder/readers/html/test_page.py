"""What a reader of the page sees: nothing that is unseen, and nothing glued or closed up."""

import pytest
from pages import PROSE, convert, lines, markdown, table

import filingmill
from filingmill_builder.model.blocks import BOTTOM, MIDDLE, TOP
from filingmill_builder.parse.html import parse_html
from filingmill_builder.readers.html import read_html

WORDS = "The kilns fired 412,000 bricks"


def raw_blocks(html):
    return read_html(parse_html(html.encode())).blocks


@pytest.mark.parametrize(
    "html",
    [
        "<font color=white>1,0</font>42",
        "<font color=FFFFFF><b>1,0</b></font>42",
        '<span style="color:rgba(0,0,0,0)">1,0</span>42',
        '<span style="opacity:0"><b style="opacity:1">1,0</b></span>42',
        '<span style="font-size:0">1,0</span>42',
        '<span style="font-size:1px">1,0</span>42',
        '<span style="position:absolute;left:-9999px">1,0</span>42',
        '<span style="display:inline-block;width:0;overflow:hidden">1,0</span>42',
        '<div style="background:#cef"><span style="color:#cceeff">1,0</span>42</div>',
        '<div style="background:#cef"><span style="color:white">1,0</span>42</div>',
        "<style>p .pad{color:#fff}</style><p><span class=pad>1,0</span>42",
    ],
)
def test_filler_does_not_join_a_figure_and_is_recorded(html):
    result = convert(html)
    assert result.markdown == "42\n"
    assert [(one.reason, one.text) for one in result.audit.omissions] == [("hidden", "1,0")]


@pytest.mark.parametrize(
    "start",
    [
        "<table><tr bgcolor=003366><td><font color=white>",
        '<table><col style="background:navy"><tr><td><font color=white>',
        "<table background=sea.gif><tr><td><font color=white>",
        "<style>html{background:#000}body{color:#fff}</style>",
        '<div style="background:url(sea.gif);color:white">',
        '<div style="background:var(--sea);color:white">',
        '<link rel=stylesheet href=a.css><div class=band><font color="white">',
        '<div style="color:white;position:absolute">',
        '<div style="color:white;text-shadow:1px 1px black"><span style="background:white">',
        '<div style="font-size:0"><span style="font-size:9pt">',
        '<font color=white style="color:inherit">',
        "<font color=white><table><tr><td>",
        '<font color=white><a href="#a">',
        "<small>" * 40,
        "<style media=print>p{display:none}</style><p>",
    ],
)
def test_text_that_may_be_seen_stays(start):
    assert markdown(start + "1,042") == "1,042"


@pytest.mark.parametrize("style", ["color:white;font-size:1pt", "font-size:0", "display:none"])
@pytest.mark.parametrize("order", ["<img src=a.jpg>{}", "{}<img src=a.jpg>"])
def test_the_unseen_words_of_a_picture_stay(style, order):
    assert WORDS in markdown(order.format(f'<div style="{style}">{WORDS}</div>'))


@pytest.mark.parametrize("title", ["Appendix", "$18.4 12% 412,000"])
def test_a_slide_may_have_only_a_title_or_figures(title):
    assert markdown(f"<img src=a.jpg><p style=color:white>{title}").endswith(title)


@pytest.mark.parametrize(
    "before", [f"<img src=a.jpg><p>{PROSE}</p>", "<img src=logo.jpg width=80 height=30>"]
)
def test_unseen_words_that_are_not_a_pictures_go(before):
    assert WORDS not in markdown(f"{before}<p style=color:white>{WORDS}</p>")


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("7<font size=1>1/2</font>%", "7 1/2%"),
        ("7<font size=-1>1</font>/<font size=-1>2</font>%", "7 1/2%"),
        ("10<small>3&frasl;8</small>", "10 3⁄8"),
        ("1<span>1/2</span>/2009", "11/2/2009"),
        ("1,2<small>34</small>", "1,234"),
        ('<span style="float:left">10.1</span>2024 Plan', "10.1 2024 Plan"),
        ('<div style="float:left;width:9%">10.1</div><div>2024 Plan</div>', "10.1 2024 Plan"),
        ('<p><b style="float:right"></b><span style="float:right">1,200</span>2026', "2026 1,200"),
        ('<span style="float:left;font-size:3em">T</span>he mill', "The mill"),
        ('<div style="display:flex"><span>12</span><span>34</span></div>', "12 34"),
        ('<div style="display:grid"><span>12</span><span>34</span></div>', "12\n\n34"),
        ('<pre>12<span style="float:left">34</span>56</pre>', "```\n12 34 56\n```"),
        ("<svg><text>12</text><text>34</text></svg>", "12 34"),
        ('<p style="white-space:pre-line">12\n34', "12  \n34"),
    ],
)
def test_what_stands_apart_is_not_glued(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    ("outer", "row", "cell"),
    [
        ("display:table", "display:table-row", "display:table-cell"),
        ("", "display:table-row", "display:table-cell"),
        ("", "display:flex", ""),
        ("display:grid;grid-template-columns:2fr repeat(2,1fr)", "display:contents", ""),
    ],
)
def test_a_table_drawn_with_css_is_a_table(outer, row, cell):
    rows = [("Route", "<b>2024</b>", "<b>2023</b>"), ("Quay", "412", ""), ("Sound", "", "954")]
    html = "".join(
        f'<div style="{row}">{"".join(f"<span style={cell!r}>{x}</span> " for x in texts)}</div>'
        for texts in rows
    )
    assert markdown(f'<div style="{outer}">{html}</div>') == lines(
        "|Route|**2024**|**2023**|", "|-|-|-|", "|Quay|412| |", "|Sound| |954|"
    )


def test_flex_rows_of_a_marker_and_its_text_are_a_list():
    row = '<div style="display:flex;margin-left:{}pt"><span>•</span><div>{}</div></div>'
    assert markdown(row.format(0, "Rent") + row.format(36, "Tax")) == "- Rent\n  - Tax"


def test_marks_in_preformatted_text_part_figures_and_move_no_column():
    html = "<pre>Fee   <s>12</s>15       7\nWire  20<sup>1</sup>        8\n"
    assert markdown(html + "Post  <font color=white>1,0</font>4       9</pre>") == lines(
        "```", "Fee   ~~12~~15   7", "Wire  20^1^      8", "Post     4       9", "```"
    )


TYPED = ["                  2009     2008", "Rope sales       4,118    3,907", "Other:"]
TYPED += ["  Insurance                 212"]


@pytest.mark.parametrize(
    "html",
    [
        "".join(f"<p style=font-family:Courier>{x.replace(' ', '&nbsp;')}</p>" for x in TYPED),
        f"<tt>{'<br>\n'.join(x.replace(' ', '&nbsp;') for x in TYPED)}</tt>",
        f"<div style=white-space:pre-wrap>{'\n'.join(TYPED)}</div>",
    ],
)
def test_typed_columns_are_kept(html):
    assert markdown(f"<p>Before</p>{html}<p>After") == lines(
        "Before", "", "```", *TYPED, "```", "", "After"
    )


def test_prose_and_clauses_in_a_typewriter_font_are_not_fenced():
    gap = "&nbsp;" * 7
    html = f"<p>(a){gap}Rent is due.&nbsp; It is 12 a day.<p>(b){gap}{PROSE}<p>2.1{gap}Term"
    assert "```" not in markdown(f"<font face=Courier>{html}</font>")


@pytest.mark.parametrize(
    ("start", "markers"),
    [
        ('<ol style="list-style-type:lower-alpha" start=26>', ["z.", "aa."]),
        ("<style>li{list-style:upper-roman inside}</style><ol type=a>", ["I.", "II."]),
        ('<ul style="list-style:decimal">', ["1.", "2."]),
        ("<ol reversed>", ["2.", "1."]),
    ],
)
def test_list_items_have_the_markers_that_are_drawn(start, markers):
    assert markdown(f"{start}<li>rent<li>tax").replace("\\", "").split()[::2] == markers


def test_an_element_may_close_itself_in_xhtml():
    html = b'<?xml version="1.0"?><html><body><p style="display:none"/><b/>Waived <![CDATA[< 3]]>'
    assert filingmill.convert(html + b"</body></html>").markdown == "Waived < 3\n"


def test_blank_lines_in_a_cell_are_counted():
    cells = "{valign=top}<br>1<br>&nbsp;<br><br>2<br>|<p>&nbsp;<p>1<p><p>2<p><br>"
    [block] = raw_blocks(table(cells + "|{style=vertical-align:bottom}1<br><br>"))
    assert [
        ([line.blank_before for line in cell.blocks], cell.blank_after, cell.valign)
        for cell in block.rows[0]
    ] == [([1, 2], 0, TOP), ([1, 0], 1, MIDDLE), ([0], 1, BOTTOM)]


def test_blocks_know_their_nodes_and_the_links_between_them():
    html = '<p><a href="#a%201">One</a> <a href="#t">Two</a><a name="a 1"></a><p id=unused>Title'
    tree = parse_html((html + table("{id=t}Rent|5")).encode())
    contents, title, rent = read_html(tree).blocks
    assert (contents.targets, title.anchors, rent.anchors) == (("a 1", "t"), ("a 1",), ("t",))
    assert tree.nodes[title.origin : title.origin_end] == ["Title"]
    assert (tree.nodes[rent.origin].name, rent.origin_end) == (
        "table",
        tree.end_of(rent.origin) + 1,
    )


@pytest.mark.parametrize("misnested", ["", "<b><i></b></i>"])
def test_a_paragraph_has_its_first_numeric_fact_and_the_reading_their_contexts(misnested):
    facts = [f'<ix:nonFraction contextRef="c{number}">' for number in range(3)]
    end, context = "</ix:nonFraction>", '<xbrli:context id="c1">2024</xbrli:context>'
    html = f"<ix:header><ix:resources>{context}</ix:resources></ix:header>{misnested}"
    html += f"<p>{facts[0]}{end}none<p>${facts[1]}12{end} and {facts[2]}13{end}"
    reading = read_html(parse_html(html.encode()))
    assert [block.fact for block in reading.blocks] == ["", facts[1]]
    assert reading.xbrl_resources == context
