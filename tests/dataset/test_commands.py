"""`build` and `stats` as users run them."""

import json
import os
import subprocess
import sys

from small_filings import accession, contents, folder_of, ids_of, submission
from submissions_made import pdf


def test_the_examples_give_the_same_bytes_from_a_script_and_the_command(
    cli, examples, out, tmp_path, load
):
    result = cli("build", examples / "filings", "-o", out, "--workers", 1)
    assert (result.returncode, result.stdout) == (0, ""), result.stderr
    script = tmp_path / "script.py"  # with no guard on __main__
    script.write_text(
        "import sys, filingmill\nprint(filingmill.build(*sys.argv[1:], workers=3).added)\n"
        "assert 'pandas' not in sys.modules",
        encoding="utf-8",
    )
    other = tmp_path / "other" / "out"
    printed = subprocess.check_output([sys.executable, script, examples / "filings", other])
    assert int(printed) == len(load(out)) == len(list((examples / "filings").iterdir()))
    assert contents(other) == contents(out)


def test_hangul_in_paths_under_a_locale_that_lacks_it(cli, tmp_path):
    files = {"공시.txt": submission(1), "공고.pdf": pdf("Net sales rose.")}
    inputs, out = folder_of(tmp_path / "들 것", files), tmp_path / "자 료"
    plain = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    for words in (["build", inputs, "-o", out], ["dedup", out], ["stats", out, "--json"]):
        result = cli(*words, env=plain)
        assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["filings"] == 2


def test_exit_codes_and_messages(cli, out, tmp_path):
    inputs = folder_of(tmp_path / "in", {"a": submission(1), "b": submission(2), "bad\x1b": b""})
    folder_of(tmp_path, {"ids.txt": f"\ufeff{accession(2)}\r\nnone\r\n".encode()})
    result = cli("build", inputs, "-o", out, "--withdraw-from", tmp_path / "ids.txt")
    assert (result.returncode, ids_of(out)) == (1, [accession(1)])
    assert "filingmill: bad : failed: is empty" in result.stderr
    assert "none is not withdrawn: the dataset has no such filing" in result.stderr
    assert "3 found: 1 written, 0 duplicate, 0 filtered, 1 withdrawn" in result.stderr
    table = cli("stats", out).stdout
    assert all(word in table for word in ("8-K", "text", "2024", "under 1k", "cl100k_base"))
    assert json.loads(cli("stats", out, "--json").stdout)["filings"] == 1
    refused = cli("stats", inputs)
    assert (refused.returncode, "is not a dataset" in refused.stderr) == (2, True)
