import gzip
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from submissions_made import PNG, document, submission, uuencoded, zipped

from filingmill import SetupError, convert, convert_all
from filingmill_builder.convert.paths import ResultPaths
from filingmill_builder.inputs import Input

COMMAND = [sys.executable, "-m", "filingmill", "convert"]


def lay(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def results(folder):
    found = [path for path in folder.rglob("*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in found}


def test_one_filing_is_printed_in_any_locale(cli, tmp_path):
    path = (
        lay(tmp_path, {"사업 보고서.HTM": "<P>매출이 크게 늘었습니다.</P>".encode()})
        / "사업 보고서.HTM"
    )
    plain = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    run = cli("convert", path, env=plain)
    assert (run.returncode, run.stdout, run.stderr) == (0, "매출이 크게 늘었습니다.\n", "")


def test_a_dash_is_standard_input(cli):
    run = cli("convert", "-", input="<p>Net sales <b>rose</b>.</p>")
    assert (run.returncode, run.stdout) == (0, "Net sales **rose**.\n")


def test_text_in_place_of_a_path_says_what_to_do():
    with pytest.raises(SetupError, match="as bytes"):
        convert("<p>Net sales rose.</p>")


def test_a_folder_keeps_its_paths_and_accounts_for_everything(cli, tmp_path):
    files = {
        "a.htm": b"<p>A</p>",
        "a.htm.truth.json": b'{"tables": []}',
        "a_files/logo.png": PNG,
        "a_files/site.js.download": b"var a = 1;",
        "a_files/viewer.html": b"<p>Framed</p>",
        "sub/b.txt.gz": gzip.compress(submission()),
        "sub/empty.txt": b"",
        ".git/config": b"[core]",
    }
    run = cli("convert", lay(tmp_path / "in", files), "-o", tmp_path / "in" / "out")
    assert set(results(tmp_path / "in/out")) == {
        "a.htm.md",
        "a_files/viewer.html.md",
        "sub/b.txt.gz.md",
    }
    assert (run.returncode, run.stdout) == (1, "")
    assert "empty.txt: is empty" in run.stderr
    assert "3 converted, 1 failed" in run.stderr
    assert "4 skipped as no filings" in run.stderr


def test_two_inputs_never_overwrite_each_other(tmp_path):
    lay(tmp_path, {"x/a.htm": b"<p>1</p>", "y/a.htm": b"<p>2</p>", "y/b.htm": b"<p>3</p>"})
    outcomes = convert_all([tmp_path / "x", tmp_path / "y"], tmp_path / "out", workers=1)
    assert results(tmp_path / "out") == {"a.htm.md": "1\n", "a.htm~2.md": "2\n", "b.htm.md": "3\n"}
    assert [Path(each.path).name for each in outcomes] == ["a.htm.md", "a.htm~2.md", "b.htm.md"]


def test_names_that_a_file_system_would_confuse(tmp_path):
    names = ["a", "A", "a~2", "a.md/b", "\u00e9", "e\u0301", "가" * 200, "가" * 201, "x\0y"]
    paths = ResultPaths(str(tmp_path))
    for name in names:
        path = Path(paths.claim(Input(name, name)).path)
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(b"")
    assert len({name.casefold() for name in results(tmp_path)}) == len(names)


def test_results_may_lie_beside_their_sources(tmp_path):
    lay(tmp_path, {"a.htm": b"<p>1</p>", "b.zip": zipped({"../../c.htm": "<p>2</p>"})})
    for _ in range(2):
        convert_all(tmp_path, tmp_path, workers=1)
        written = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.md")}
        assert written == {"a.htm.md", "b.zip~2/c.htm.md"}


def test_with_no_folder_the_outcomes_hold_the_conversions(tmp_path):
    lay(tmp_path, {"a.txt": submission(), "b.txt": b""})
    good, bad = convert_all(tmp_path, workers=1)
    assert good.conversion == convert(submission())
    assert (bad.status, bad.causes, bad.conversion) == ("failed", ("is empty",), None)


@pytest.mark.parametrize(("flags", "code"), [([], 0), (["--strict"], 1)])
def test_an_unread_attachment_is_flagged(cli, tmp_path, flags, code):
    lay(tmp_path, {"a.txt": submission(document(uuencoded(bytes(range(99))), name="x.bin"))})
    run = cli("convert", tmp_path / "a.txt", *flags)
    assert run.returncode == code
    assert "a.txt: incomplete: x.bin" in run.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["nothing.htm"], "no such file"),
        (["."], "add -o DIR"),
        (["a", "-o", "b"], "b is a file: name a folder"),
        (["a", "-o", "a.md"], "-o takes a folder"),
    ],
)
def test_a_job_that_cannot_start_exits_with_2(cli, tmp_path, arguments, words):
    run = cli("convert", *arguments, cwd=lay(tmp_path, {"a": b"1", "b": b"2"}))
    assert run.returncode == 2
    assert words in run.stderr


@pytest.mark.parametrize("settings", [{"dialect": "rst"}, {"ocr": "none"}, {"ocr_all": True}])
def test_wrong_settings_are_refused(settings):
    with pytest.raises(SetupError):
        convert(b"text", **settings)


def test_a_small_conversion_loads_nothing_heavy(examples):
    code = "import sys, filingmill; filingmill.convert(sys.argv[1]); print(*sys.modules)"
    path = examples / "filings" / "brackenford-8-K.nc"
    loaded = subprocess.check_output([sys.executable, "-c", code, path], encoding="utf-8").split()
    assert not {"pyarrow", "numpy", "lxml", "fsspec", "tarfile", "tqdm", "pypdfium2"} & set(loaded)


def test_a_closed_pipe_ends_quietly(tmp_path):
    lay(tmp_path, {"a.txt": b"A line of the filing.\n" * 50_000})
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, tmp_path / "a.txt"], **pipes) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_ctrl_c_stops_with_no_traceback(tmp_path):
    page = "<p>A line of the filing.</p>" * 4000
    lay(tmp_path, {"a.zip": zipped({f"{number}.htm": page for number in range(400)})})
    command = [*COMMAND, tmp_path / "a.zip", "-o", tmp_path / "out", "--workers", "1"]
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    log = tmp_path / "log"
    with (
        log.open("wb") as file,
        subprocess.Popen(command, stderr=file, preexec_fn=restore) as process,
    ):
        while process.poll() is None and not list(tmp_path.glob("out/*/*.md")):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
    assert log.read_bytes().strip().endswith(b"filingmill: interrupted")
    assert b"Traceback" not in log.read_bytes()
    assert process.returncode == 130
