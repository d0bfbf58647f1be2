import json

import pytest

from filingmill_builder.base.files import json_bytes, replacing, write_text


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "new" / "a.txt"
    write_text(path, "old\n")
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], b"old\n")


def test_json_holds_any_file_name():
    assert json.loads(json_bytes(["한글", "\udcb0"]).decode()) == ["한글", "\udcb0"]
