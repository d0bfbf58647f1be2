"""The tree is the one that a browser builds, with the styles that hold on a screen."""

import random

import pytest
from selectolax.lexbor import LexborHTMLParser

from filingmill_builder.base.errors import InputError
from filingmill_builder.parse.html import Element, parse_html
from filingmill_builder.parse.html.css import TRANSPARENT, UNKNOWN, color_of

NAMES = (
    "p p div div span span table table tr tr td td td th tbody thead tfoot caption colgroup col b "
    "font a nobr ul ol li li dl dd dt h1 h2 center pre hr br img ix:fact blockquote form button"
)
TEXTS = ["a", "1 ", " ", "\n", "&lt;", "&amp b", "&#150;", "&notit;", "< 2", "<!--c-->", "<?p>"]
ATTRIBUTES = ["", "", "", " k=1", " K='a>b' k=2", ' k = "&quot;" j', " k=a/", "/"]
ATTRIBUTES += [' K="a" j="" k="b"', ' k="a>b"', ' k="&lt;"/', " k='\"' j=\"'\""]
GRIDS = ("table", "tbody", "thead", "tfoot", "tr", "colgroup")


def soup(rng):
    """Random tags and texts, in which most end tags close the last element."""
    names, parts, opened = rng.sample(NAMES.split(), 8), [], []
    for _ in range(rng.randrange(25)):
        draw = rng.random()
        if draw < 0.45:
            opened.append(rng.choice(names))
            parts.append(f"<{opened[-1]}{rng.choice(ATTRIBUTES)}>")
            if opened[-1] == "table" and rng.random() < 0.8:
                parts.append("<td>")
        elif draw < 0.65 and opened:
            parts.append(f"</{opened.pop().upper()}>")
        else:
            parts.append(f"</{rng.choice(names)}>" if draw < 0.75 else rng.choice(TEXTS))
    return rng.choice(["", "<!doctype html>"]) + "<body>" + "".join(parts)


def ours(html):
    return "".join(
        f"<{node.name} {node.attributes}>" if isinstance(node, Element) else node or "</>"
        for node in parse_html(html.encode()).nodes[1:-1]
    )


def lexbors(node):
    if node.is_text_node:
        return "" if node.parent.tag in GRIDS else node.text_content
    if not node.is_element_node:
        return ""
    attributes = {name: value or "" for name, value in node.attributes.items()}
    return f"<{node.tag} {attributes}>{''.join(map(lexbors, node.iter(include_text=True)))}</>"


def test_random_markup_gives_the_tree_of_a_full_parser():
    rng = random.Random(1)
    for html in (soup(rng) for _ in range(3_000)):
        assert ours(html) == lexbors(LexborHTMLParser(html).body), html


def declared(html, name="color"):
    tree = parse_html(html.encode())
    return tree.nodes[tree.nodes.index("x") - 1].declared(name)


@pytest.mark.parametrize(
    "html",
    [
        "<font color=red>x",
        "<style>font{color:red}</style><font color=blue>x",
        "<style>.a{color:red}p{color:blue}</style><p class=a>x",
        "<style>p{color:red !important}</style><p style=color:blue>x",
        "<style>div>p:first-child{color:red}p{color:blue}</style><div><p>x</p><p>y",
        "<style>p{color:red}p:hover,p::before{color:blue}</style><p>x",
        "<style>p{color:red}</style><style media=print>p{color:blue}</style><p>x",
        "<style media='print, screen'>p{color:red}</style><p>x",
        "<style>@media not print{p{color:red}}@media (max-width:600px){p{color:blue}}</style><p>x",
        "<style>@media screen and (min-width:600px){p{color:red}}</style><p>x",
        "<!doctype html><style>.a{color:red}.A{color:blue}</style><p class=a>x",
    ],
)
def test_the_declaration_that_wins_on_a_screen_comes_last(html):
    assert declared(html) == "red"


def test_a_page_break_for_print_is_kept():
    html = "<style>@media print{p{page-break-before:always;display:none}}</style><p>x"
    assert (declared(html, "page-break-before"), declared(html, "display")) == ("always", "")


def test_colours():
    whites = ["white", "#fff", "#ffffffff", "rgb(255, 255, 255)", "rgb(100% 100% 100%)"]
    assert {color_of(value) for value in [*whites, "hsl(0,0%,100%)"]} == {0xFFFFFF}
    assert {color_of(value) for value in ["transparent", "rgba(0,0,0,0)", "#0000"]} == {TRANSPARENT}
    assert {color_of(value) for value in ["var(--ink)", "rgba(0,0,0,.5)", "#ff"]} == {UNKNOWN}


def test_distinct_unclosed_fonts_are_not_copied_without_end():
    tree = parse_html("".join(f"<p><font k={n}>w{n}" for n in range(2_000)).encode())
    assert [node for node in tree.nodes if isinstance(node, str)] == [f"w{n}" for n in range(2_000)]
    assert len(tree.nodes) < 60 * 2_000


def test_the_end_of_a_quotation_is_not_that_of_a_table():
    with pytest.raises(InputError, match="nested more than 20,000"):
        parse_html(b"<b><i></b>" + b"<div><blockquote></blockquote>" * 21_000)


@pytest.mark.parametrize("stray", [b"</x>", b"</b>", b"</div>", b"<p></p>"])
def test_many_searches_through_many_open_elements_are_refused(stray):
    with pytest.raises(InputError, match=r"30,00\d elements open"):
        parse_html(b"<b><i></b>" + b"<span>" * 30_000 + stray * 30_000)


@pytest.mark.parametrize(
    "unit", [b"<p><span>a</x>", b"<li><span>a</x>", b"<td><span>a</x>", b"<h2><span>a</h3></x>"]
)
def test_what_a_browser_closes_is_not_counted_as_open(unit):
    tree = parse_html(b"<b><i></b><table><td>" + unit * 40_000)
    assert tree.nodes.count("a") == 40_000


def test_the_end_of_a_cell_closes_its_blocks():
    tree = parse_html(b"<b><i></b><table>" + b"<tr><td><div>a" * 21_000)
    assert tree.nodes.count("a") == 21_000
