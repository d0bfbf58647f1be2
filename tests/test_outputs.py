"""The check of `-o` that all commands share."""

import os

import pytest

from filingmill import SetupError
from filingmill_builder.base.outputs import output_file, output_folder

OURS = (b'{"text"',)


@pytest.fixture
def filing(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.htm").write_bytes(b"<p>Rope.</p>")
    return tmp_path / "in" / "a.htm"


def test_a_folder_or_a_name_that_ends_in_a_slash_gets_the_default_name(tmp_path):
    assert output_file(f"{tmp_path}/new/", [], "x.jsonl") == f"{tmp_path}/new/x.jsonl"
    assert output_file(tmp_path, [], "x.jsonl") == str(tmp_path / "x.jsonl")
    assert list(tmp_path.iterdir()) == []


def test_an_input_is_refused_under_any_name(filing, tmp_path):
    os.link(filing, tmp_path / "link")
    for output in (filing, tmp_path / "link", tmp_path / "in" / ".." / "in" / "a.htm"):
        with pytest.raises(SetupError, match="is an input"):
            output_file(output, filing, "x")
    with pytest.raises(SetupError, match="is among the inputs"):
        output_file(filing, [filing.parent], "x")


def test_only_an_earlier_result_is_replaced(filing):
    result = filing.with_name("x.jsonl")
    result.write_bytes(b'{"text": ""}')
    assert output_file(result, filing.parent, "x", OURS) == str(result)
    with pytest.raises(SetupError, match="no earlier result"):
        output_file(filing, [], "x", OURS)


def test_a_file_in_the_way_of_a_folder_is_named(filing):
    with pytest.raises(SetupError, match=r"a\.htm is a file: name a folder"):
        output_folder(filing)
    for check in (output_folder, lambda path: output_file(path, [], "x")):
        with pytest.raises(SetupError, match=r"because .*a\.htm is a file"):
            check(filing / "deeper" / "x")
