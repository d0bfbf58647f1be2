import pytest

from filingmill_builder.base.decoding import decode
from filingmill_builder.base.errors import InputError

WESTERN = ["x,y\n" * 300 + "the Company’s", "<td>—</td><td>\xa0</td>" * 50, "Société €5"]
KOREAN = ["<p>매출액 1,000</p>", "<p>" + "─" * 300 + "합계</p>"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "legacy"])
@pytest.mark.parametrize("text", WESTERN + KOREAN)
def test_text_comes_back_however_it_was_saved(text, encoding):
    if encoding == "legacy":
        encoding = "cp949" if text in KOREAN else "cp1252"
    assert decode(text.encode(encoding)) == text


def test_bytes_that_are_no_text_are_refused():
    with pytest.raises(InputError, match="not text"):
        decode(b"\x81\x8d\xff")
