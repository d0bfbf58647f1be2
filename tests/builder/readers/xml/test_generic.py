"""XML of no known form loses nothing."""

import base64
import re
from xml.etree import ElementTree as ET

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from xml_forms import convert

from filingmill_builder.base.errors import InputError
from filingmill_builder.readback.plain import plain_text

PDF = b"%PDF-1.4\n" + bytes(range(256))


def test_fields_are_labelled_and_repeated_records_are_a_table():
    result = convert("""<tradeLog version="2"><deskName>North</deskName>
        <trade id="007"><unitPrice>1.50</unitPrice><tag>x</tag><tag>y</tag></trade>
        <trade id="008"><unitPrice>1e5</unitPrice></trade></tradeLog>""")
    assert "# Trade log\n\n|-|-|\n|Version|2|\n|Desk name|North|\n\n## Trade\n" in result.markdown
    assert result.rows() == [
        {"ID": "007", "Unit price": "1.50", "Tag": "x; y"},
        {"ID": "008", "Unit price": "1e5"},
    ]
    assert (result.audit.cells, result.audit.cells_kept) == (8, 8)


def test_two_fields_never_share_a_label():
    markdown = convert("<r><unit_price>1</unit_price><unitPrice>2</unitPrice></r>").markdown
    assert "|Unit price|1|\n|Unit price (unitPrice)|2|" in markdown


def test_fields_named_like_our_own_columns_stay_apart_from_them():
    rows = "".join(f"<x><inEveryRow>{n}</inEveryRow><value>{n}0</value></x>" for n in (1, 2))
    assert "|2|20|" in convert(f"<r>{rows}</r>").markdown


def test_identical_records_keep_their_number():
    result = convert("<r>" + "<x><c>1</c><d>2</d></x>" * 4 + "</r>")
    assert result.rows() == [{"C": "1"}] * 4


def test_text_with_html_tags_keeps_its_order():
    markdown = convert("<r><note><p>One <b>big</b> lot.</p><p>Two.</p></note></r>").markdown
    assert "|Note|One big lot.<br>Two.|" in markdown


MIXED = {
    "Sold <n>300</n> shares and bought <n>45</n> bonds.": "Sold 300 shares and bought 45 bonds.",
    "<n>300</n> shares were sold": "300 shares were sold",
    "The fund sold <n>300</n>": "The fund sold 300",
    "Sold<n>3</n><unit>lots</unit>at $<n>4</n>.": "Sold 3 lots at $4.",
    "A <x>big <y>red</y> lot</x> sold.": "A big red lot sold.",
    "H<sub>2</sub>O cost 1,000<sup>1</sup>": "H2O cost 1,000 1",
    "<p>Sold <n>3</n> lots.</p><p>Kept <n>4</n>.</p>": "Sold 3 lots.<br>Kept 4.",
    "One<pause/>two <![CDATA[& three]]>": "One two & three",
}


@pytest.mark.parametrize("content", MIXED)
def test_a_sentence_with_elements_in_it_keeps_its_order(content):
    assert f"|Note|{MIXED[content]}|" in convert(f"<r><note>{content}</note></r>").markdown


def test_a_sentence_in_a_record_stays_in_its_cell():
    record = "<x><id>{0}</id><note>Sold <n>{0}0</n> lots.</note></x>"
    result = convert(f"<r>{record.format(1)}{record.format(2)}</r>")
    assert result.row("2") == {"ID": "2", "Note": "Sold 20 lots."}


@pytest.mark.parametrize("around", ["<r>{}</r>", "<r><s>{}</s></r>", "<r><x>{}</x><x>0</x></r>"])
def test_text_between_records_keeps_its_place_and_the_records_their_labels(around):
    row = "<row><name>w{}</name><sum>w{}</sum></row>".format
    content = f"w1{row(2, 3)}{row(4, 5)}w6<total>w7</total>{row(8, 9)}w10{row(11, 12)}w13"
    markdown = convert(around.format(content)).markdown
    assert re.findall(r"w(\d+)", markdown) == [str(n) for n in range(1, 14)]
    assert "sum" in markdown.lower()


def test_a_long_text_with_many_elements_is_still_one_text():
    markdown = convert("<r><note>" + "Sold <n>3</n> lots. " * 9000 + "</note></r>").markdown
    assert markdown.count("Sold 3 lots.") == 9000


def test_thousands_of_names_are_read_unless_their_table_would_be_all_but_empty():
    fields = "".join(f"<f{n}>{n}</f{n}>" for n in range(3000))
    assert "|F 2999|2999|" in convert(f"<r>{fields}</r>").markdown
    assert "|2998|2999|" in convert(f"<r><x>{fields}</x><x>{fields}</x></r>").markdown
    records = "".join(f"<x><id>{n}</id><f{n}>1</f{n}></x>" for n in range(3000))
    with pytest.raises(InputError, match="too few fields in common"):
        convert(f"<r>{records}</r>")


def test_a_base64_file_is_an_attachment_and_not_text():
    encoded = base64.encodebytes(PDF).decode()
    document = "<document><conformedName>{}</conformedName><contents>{}</contents></document>"
    result = convert(
        f"<r>{document.format('a.pdf', encoded)}{document.format('b.txt', 'SGk=')}</r>"
    )
    files = [(file.name, file.body.read()) for file in result.document.attachments]
    assert files == [("a.pdf", PDF), ("b.txt", b"Hi")]
    assert "JVBER" not in result.markdown
    assert "a.pdf" in result.markdown


def test_a_file_is_known_by_its_bytes_in_any_field():
    result = convert(f"<r><scan>{base64.b64encode(PDF).decode()}</scan></r>")
    assert [file.name for file in result.document.attachments] == ["scan"]


def test_a_value_that_merely_could_be_base64_is_text():
    result = convert(f"<r><contents>Cash</contents><key>{'abcd' * 100}</key></r>")
    assert not result.document.attachments
    assert "Cash" in result.markdown


NAMES = st.sampled_from(["item", "items", "name", "itemName", "value", "text", "b", "p", "Item"])
TEXTS = st.text(" \n|*_#-=:\\&<>[]()`^~;.1aé", max_size=6)
TREES = st.recursive(
    st.tuples(NAMES, TEXTS, st.just({}), st.just([])),
    lambda inner: st.tuples(
        NAMES, TEXTS, st.dictionaries(NAMES, TEXTS, max_size=2), st.lists(inner, max_size=6)
    ),
    max_leaves=30,
)


def _element(tree, marks):
    def marked(text):
        marks.append(f"v{len(marks)}z")
        return f"{text} {marks[-1]} {text}"

    name, text, attributes, children = tree
    element = ET.Element(name, {key: marked(value) for key, value in attributes.items()})
    element.text = marked(text) if len(text) % 3 else text
    element.extend([_element(child, marks) for child in children])
    for child in element:
        child.tail = marked(text) if len(child.text) == 2 else None
    return element


@settings(max_examples=150)
@given(TREES)
def test_any_tree_passes_its_audit_with_each_value_written_once(tree):
    marks = []
    markdown = convert(ET.tostring(_element(tree, marks), "utf-8")).markdown
    assert sorted(re.findall(r"v\d+z", plain_text(markdown))) == sorted(marks)
