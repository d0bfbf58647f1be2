import html
from datetime import date

import pytest
from submissions_made import PNG, document, pdf, submission, zipped

from filingmill import InputError, convert
from filingmill_builder.base.body import Body
from filingmill_builder.sniff import document_format

PAGE = "<html><body><p>Café sales — “up” 4%, the trustees’ report says.</p>\n</body></html>"
FILING = submission(document(PAGE, name="a.htm"), document("A   1\nB   2", "EX-99")).decode()


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"<HTML><BODY>x", "html"),
        (b'<?xml version="1.0"?>\n<!-- c -->\n<html xmlns="x">', "html"),
        (b"<!--" + b"long " * 4000 + b"--><div>x</div>", "html"),
        (b"<table><tr><td>1</td></tr></table>", "html"),
        (b"<TABLE>" + b" " * 3000 + b"<TR><TD>1", "html"),
        (b"<PAGE>\n<P>One<P>Two<P>Three", "html"),
        (b"<b>Exhibit 21</b>", "html"),
        (b"Exhibit 21<br>Subsidiaries", "html"),
        (b"Exhibit\n<html>\nx", "html"),
        (b"<pre>\n<TABLE>\n<S> <C>\n</pre>", "html"),
        (b"<ownershipDocument><x><p>y</p></x></ownershipDocument>\n", "xml"),
        (b'\xef\xbb\xbf\n<n1:table xmlns:n1="x"><n1:p/></n1:table>', "xml"),
        (b'<?xml version="1.0"?><a><p>1</p><p>2</p></a>', "xml"),
        (b"<PAGE> 1\n<TABLE>\n<S> <C>\n</TABLE>", "text"),
        (b"<TABLE>\n<S> <C>\nA 1\n</TABLE>\nUse the <p> tag.", "text"),
        (b"<CENTER>Assets\n<TABLE>\n<S>   <C>\nCash  1\n</TABLE>", "text"),
        (b"<Name of fund>\nLetter to holders", "text"),
        (b"The file starts with %PDF-1.4, we are told.", "text"),
        (b"<TABLE> <S> <C>\n<ARTICLE> 5\n<CASH> 1", "ex27"),
        (b"<PAGE>      PAGE  1\n000 B000000 12/31/2003\n000 C000000 0009900301\n", "nsar"),
        (pdf("x"), "pdf"),
        (bytes(range(256)), None),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_content_decides(data, expected):
    assert document_format(Body.of(data)) == expected


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: ("\ufeff" + text).encode("utf-16-be"),
        lambda text: text.encode("utf-16-le"),
        lambda text: text.encode("cp1252"),
        lambda text: f"\n\n{text}\n\n\x1a".encode(),
    ],
)
@pytest.mark.parametrize("text", [FILING, PAGE, "Plant   1995\nDam    4,210\n"], ids=len)
def test_as_editors_save_it(save, text):
    if text is PAGE:
        text += "<!--"  # a browser would show an end-of-file mark
    assert convert(save(text)).markdown == convert(text.encode()).markdown


def test_a_submission_as_a_browser_saves_it():
    shown = f'<html><head></head><body><pre style="x">{html.escape(FILING, False)}</pre></body>'
    assert convert(shown.encode()) == convert(FILING.encode())


def test_a_document_as_a_browser_saves_it():
    saved = (
        "<!-- saved from url=(0020)https://example.test -->\n<html><head></head><body>"
        "<document>\n<type>EX-10\n<sequence>2\n<filename>a.htm\n<text>\n<title>a</title>"
        "<p>Ten years.</p></text></filename></sequence></type></document></body></html>"
    )
    result = convert(saved.encode())
    assert (result.markdown, result.metadata.form_type) == ("Ten years.\n", "EX-10")


def test_a_page_saved_as_a_single_file():
    saved = (
        b'From: <Saved by Blink>\r\nContent-Type: multipart/related; boundary="b"\r\n\r\n--b\r\n'
        b"Content-Type: text/html\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n"
        b'<html><p class=3D"a">Ten y=\r\nears.</p></html>\r\n--b--\r\n'
    )
    assert convert(saved).markdown == "Ten years.\n"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b" \r\n", "has no text"),
        (b"<html><body></body></html>", "has no text"),
        (b"<html><title>SEC.gov | Request Rate Threshold Exceeded</title>", "rate-limit page"),
        (b"<title>Your Request Originates from an Undeclared Automated Tool</title>", "undeclared"),
        (b'<?xml version="1.0"?>\n<Error><Code>NoSuchKey</Code></Error>', "error reply"),
        (b"<html><title>Inline XBRL Viewer</title>", "viewer"),
        (b"<html><title>404 Not Found</title>", "error page"),
        (b"Description:           Master Index of EDGAR Dissemination Feed", "EDGAR index"),
        (b'<?xml version="1.0"?>\n<link:linkbase xmlns:link="x"/>', "companion of XBRL"),
        (b"/* Updated */\n..report td {}", "companion of XBRL"),
        (b'{"cik": 1}', "JSON, not a filing"),
        (PNG, "a picture, not a filing"),
        (zipped({"[Content_Types].xml": "<a/>"}), "office"),
        (b"7z\xbc\xaf\x27\x1c", "unpack it first"),
        (bytes(500), "is not text"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_what_is_no_filing_gets_its_name_and_cause(tmp_path, data, cause):
    (tmp_path / "10-K.htm").write_bytes(data)
    with pytest.raises(InputError, match=rf"10-K\.htm: .*{cause}"):
        convert(tmp_path / "10-K.htm")


def inline(*facts):
    tag = '<ix:nonNumeric name="dei:{}" contextRef="{}" format="{}">{}</ix:nonNumeric>'
    header = "".join(tag.format(*fact) for fact in facts)
    namespace = 'xmlns:ix="http://www.xbrl.org/2013/inlineXBRL"'
    return f'<html {namespace}><div style="display:none">{header}</div><p>Report.</p>'.encode()


def test_cover_facts_are_metadata_and_not_text():
    result = convert(
        inline(
            ("EntityRegistrantName", "sub", "", "Halyard Twine LLC"),
            ("EntityCentralIndexKey", "sub", "", "9900302"),
            ("DocumentType", "main", "", "10-Q"),
            ("EntityRegistrantName", "main", "", "<b>Halyard</b>\n Rope Co."),
            ("EntityCentralIndexKey", "main", "", "0009900301"),
        )
    )
    about = result.metadata
    assert (about.form_type, about.company, about.cik) == ("10-Q", "Halyard Rope Co.", "0009900301")
    assert [filer.cik for filer in about.filers] == ["0009900301", "0009900302"]
    assert result.markdown == "Report.\n"


@pytest.mark.parametrize(
    ("shown", "form", "day"),
    [
        ("March&#160;4, 2024", "", date(2024, 3, 4)),
        ("4th Mar. 2024", "", date(2024, 3, 4)),
        ("2024-03-04", "", date(2024, 3, 4)),
        ("3/4/24", "ixt:date-month-day-year", date(2024, 3, 4)),
        ("4.3.2024", "ixt:date-day-month-year", date(2024, 3, 4)),
        ("March 44, 2024", "", None),
        ("March 4", "", None),
    ],
)
def test_the_period_as_covers_show_it(shown, form, day):
    assert convert(inline(("DocumentPeriodEndDate", "c", form, shown))).metadata.period == day
