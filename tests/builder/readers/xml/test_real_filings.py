"""Real filings and the SEC's samples, checked against a second parser."""

import re

from lxml import etree
from xml_forms import convert

from filingmill_builder.readback.plain import plain_text

LEFT_OUT = re.compile(r"(?i).*(ccc|schemaLocation|contents|MimeBlock)")
FLAGS = {"true", "false"}


def _documents(corpus):
    edgar = corpus / "edgar"
    for path in sorted([*edgar.glob("xml/*"), *edgar.glob("specs/*/sec-samples/*")]):
        data = path.read_bytes()
        if not path.name.endswith(".xsd.xml"):
            for xml in re.findall(rb"(?s)<XML>(.*?)</XML>", data) or [data]:
                yield path.name, xml.strip()


def test_every_form_is_described_and_keeps_every_value(corpus):
    parser = etree.XMLParser(recover=True, huge_tree=True, remove_comments=True)
    for name, xml in _documents(corpus):
        result = convert(xml)
        assert result.document.metadata.source == "edgar", name
        assert not result.document.unread, name
        words = set(re.findall(r"\w+", plain_text(result.markdown)))
        for element in etree.fromstring(xml, parser).iter("*"):
            for field, text in [*element.items(), (element.tag, element.text or "")]:
                if len(text.strip()) > 1 and not LEFT_OUT.fullmatch(field):
                    assert set(re.findall(r"\w+", text)) - FLAGS <= words, (name, field)
