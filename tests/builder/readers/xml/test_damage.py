"""XML as it is really filed and saved gives the clean file's result."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from xml_forms import FORM_4, convert, holding, information_table, many_holdings

from filingmill_builder.base.errors import InputError

TABLE = information_table(holding("B&amp;Z CAFÉ CO", "009912108", 815), *many_holdings(80))


def prefixed(xml):
    return re.sub(r"<(/?)(?=\w)", r"<\1n1:", xml)


def broken(xml):
    line = re.sub(r">\s+<", "><", xml).encode()
    return b"\n".join(line[at : at + 1023] for at in range(0, len(line), 1023))


SAME = {
    "bare ampersand": TABLE.replace("&amp;", "&"),
    "html entity": TABLE.replace("É", "&Eacute;"),
    "cdata": TABLE.replace("B&amp;Z", "<![CDATA[B&Z]]>"),
    "prefix": prefixed(TABLE).replace("xmlns=", "xmlns:n1="),
    "undeclared prefix": prefixed(TABLE),
    "byte-order mark": "\ufeff" + TABLE,
    "blank first line": "\r\n  " + TABLE,
    "crlf": TABLE.replace("\n", "\r\n"),
    "bare cr": TABLE.replace("\n", "\r"),
    "utf-16": TABLE.encode("utf-16"),
    "lying declaration": TABLE.replace('"1.0"', '"1.0" encoding="ISO-8859-1"'),
    "windows-1252": TABLE.encode("cp1252"),
    "broken at column 1023": broken(TABLE),
    "broken, with crlf": broken(TABLE).replace(b"\n", b"\r\n"),
    "broken tags": TABLE.replace("<cusip>", "<cu\nsip>").replace("</value>", "</val\nue>"),
    "misspelt end tag": TABLE.replace("</cusip>", "</cusp>"),
    "end tag without its bracket": TABLE.replace("</cusip>", "</cusip"),
    "control character": TABLE.replace(" CO<", "\x0cCO<"),
    "end-of-file mark": TABLE + "\x1a",
}


@pytest.mark.parametrize("damage", SAME)
def test_damage_costs_nothing(damage):
    result = convert(SAME[damage])
    assert result.markdown == convert(TABLE).markdown
    assert "|B&Z CAFÉ CO|009912108|815|" in result.markdown
    assert not result.document.unread


def test_a_line_that_happens_to_be_1023_wide_is_not_joined():
    text = "a " * 509 + "bb\nnext " + "c" * 1100
    assert "bb next" in convert(f"<r>{text}</r>").markdown


def test_brackets_in_a_sentence_are_text():
    markdown = convert(FORM_4.replace("the price.", "a < b and <none> of 5 > 4")).markdown
    assert "Corrects a < b and \\<none> of 5 > 4" in markdown


def test_a_file_cut_short_keeps_what_it_has_and_says_so():
    result = convert(TABLE[: TABLE.index("MILL 40") + 7])
    assert result.document.unread == ["the XML ends before its last element does"]
    assert "Incomplete" in result.markdown
    assert "|MILL 40|" in result.markdown


def test_records_after_the_end_are_kept():
    result = convert(information_table(*many_holdings(80)) + holding("LATE CO", 1, 2) * 2)
    assert result.markdown.count("LATE CO") == 2


def test_external_entities_are_never_resolved(tmp_path):
    secret = tmp_path / "private.txt"
    secret.write_text("classified", "utf-8")
    doctype = f'<!DOCTYPE r [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
    markdown = convert(f"{doctype}<r><c>before &e; after</c></r>").markdown
    assert "classified" not in markdown
    assert "before \\&e; after" in markdown


def test_entities_that_multiply_are_not_expanded():
    entities = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 12))
    xml = f'<!DOCTYPE r [<!ENTITY e0 "laughter">{entities}]><r><c>&e11;</c></r>'
    assert len(convert(xml).markdown) < 100


@pytest.mark.parametrize("inside", ["<c>" * 5000, "<x><d/><d/></x><x><d/>" + "<c>" * 5000])
def test_absurd_depth_is_refused(inside):
    with pytest.raises(InputError, match="more than 100 deep"):
        convert(f"<r>{inside}")


def test_text_without_elements_is_refused():
    with pytest.raises(InputError, match="too damaged"):
        convert('<?xml version="1.0"?>')


@settings(max_examples=150)
@given(st.integers(50, len(FORM_4)), st.integers(0, 40), st.text("<>/&\"'=!?- \na", max_size=3))
def test_any_local_damage_passes_the_audit(at, length, junk):
    result = convert(FORM_4[:at] + junk + FORM_4[at + length :])
    assert "Oxbow Tile Inc" in result.markdown or "Corrects the price" in result.markdown
