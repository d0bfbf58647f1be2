"""What EDGAR and its users do to a submission on its way, and that none of it shows."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from submissions_made import PNG, document, signed, submission, uuencoded

from filingmill import convert
from filingmill_builder.base.body import Body
from filingmill_builder.parse.submission.transport import uudecode


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_lines_that_the_signer_broke_are_whole_again(line_end):
    rows = [
        f"<tr><td>Co-op-to-co-op&nbsp;{n}</td><td>{n * 7919:,}</td></tr>" for n in range(1, 900)
    ]
    clean = submission(document(f"<html><table>{''.join(rows)}</table></html>"))
    assert b"\n- -" in signed(clean)
    assert convert(signed(clean).replace(b"\n", line_end)) == convert(clean)


def test_a_line_of_the_same_length_stays_where_longer_ones_were_not_broken():
    text = f"{'a' * 1023}\nsecond\n{'b' * 1500}"
    wrapped = signed(submission(document("TEXT HERE"))).replace(b"TEXT HERE", text.encode())
    assert text in convert(wrapped).markdown


@pytest.mark.parametrize("line_end", ["\n", "\r"])
def test_a_doubled_dot_is_single_again(line_end):
    text = "Rate   Term\n.25%   1 year\n...... 2 years"
    stuffed = submission(document(text)).replace(b"\n.", b"\n..").replace(b"\n", line_end.encode())
    assert text in convert(stuffed).markdown


@pytest.mark.parametrize("text", ["Rate\n.25%\n.. and so on", "Name\n.......... 5"])
def test_dots_that_were_not_doubled_stay(text):
    assert text in convert(submission(document(text))).markdown


@pytest.mark.parametrize("stuff", [lambda line: line, "- {}".format, ".{}".format])
@given(st.integers(0, 2), st.binary(min_size=14, max_size=14).filter(lambda data: data[-1]))
def test_the_last_line_of_uuencoding_may_be_stuffed(stuff, lines, last):
    data = bytes(45 * lines) + (last[1:] if stuff("")[:1] == "-" else last)
    begin, *middle, line, blank, end = uuencoded(data).split("\n")
    text = "\n".join([begin, *middle, stuff(line.ljust(21)), blank, end])
    assert uudecode(Body.of(text.encode())).read() == data


def test_text_after_an_encoded_file_is_not_lost_in_silence():
    result = convert(submission(document(uuencoded(b"A letter.") + "\nA postscript.")))
    assert result.unread == ("report.txt: has more after the end of its uuencoding",)


def test_uuencoding_under_any_tag_is_not_text():
    result = convert(submission(document("A."), document(f"<pdf>\n{uuencoded(PNG)}\n</pdf>")))
    assert ("begin" in result.markdown, result.audit.passed) == (False, True)


def test_a_signature_within_a_signature():
    clean = submission(document("Report."))
    header = clean[: clean.index(b"<DOCUMENT>")]
    assert convert(signed(header + signed(clean) + b"</SEC-DOCUMENT>\n")) == convert(clean)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"</DOCUMENT>\n", b""),
        (b"</TEXT>\n", b""),
        (b"</SEC-DOCUMENT>\n", b""),
        (b"</SEC-HEADER>\n", b""),
        (b"\n<SEQUENCE>1\n<FILENAME>", b"<SEQUENCE>1<FILENAME>"),
        (b"\n\t\t", b"\n"),
        (b"\t", b"    "),
    ],
    ids=repr,
)
def test_a_looser_envelope_gives_the_same(old, new):
    clean = submission(document(uuencoded(PNG), "GRAPHIC"), document("A."), document("B.", "EX-1"))
    assert old in clean
    assert convert(clean.replace(old, new)) == convert(clean)
