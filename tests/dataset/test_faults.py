"""Kills, full disks, and filings that bring their worker down."""

import errno
import itertools
import os
import shutil
import signal
import subprocess
import sys
from functools import partial

import psutil
import pytest
from small_filings import (
    accession,
    contents,
    feed_submission,
    folder_of,
    ids_of,
    lines_of,
    submission,
    tar_gz,
)

import filingmill
from filingmill_builder.dataset.build import converting, packing
from filingmill_builder.dataset.folder import open_dataset

posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")


def test_a_kill_at_any_step_loses_nothing(build, converted, tmp_path, monkeypatch, killed_at):
    monkeypatch.setattr(converting, "_SAVE_ENTRIES", 2)
    monkeypatch.setattr(converting, "_FIRST_SAVE_SECONDS", 1e9)
    monkeypatch.setattr(converting, "_SAVE_SECONDS", 1e9)
    monkeypatch.setattr("filingmill._build.write_card", lambda _: None)
    start = tmp_path / "start"
    build(folder_of(tmp_path / "old", {f"{n}.nc": feed_submission(n) for n in range(3)}), start)
    day = tar_gz({f"{n}.txt": submission(n) for n in (3, 0, 4, 5)})
    inputs = folder_of(tmp_path / "in", {"day.tar.gz": day, "x": submission(6, "LOSSY"), "y": b""})
    build(inputs, shutil.copytree(start, tmp_path / "whole"), withdraw=accession(1))
    expected = contents(tmp_path / "whole")
    for step in itertools.count():
        dataset = shutil.copytree(start, tmp_path / str(step))
        if not killed_at(step, partial(build, inputs, dataset, withdraw=accession(1))):
            break
        before = set(converted)
        assert {accession(0), accession(2)} <= set(ids_of(dataset))
        build(inputs, dataset, withdraw=accession(1))
        assert len(before & set(converted)) <= 2
        assert ids_of(dataset) == ids_of(tmp_path / "whole")
        for name in ("failures.jsonl", "duplicates.jsonl"):
            assert (dataset / name).read_bytes() == expected[name]
        assert contents(dataset) == expected
    assert step > 15


def test_a_full_disk_leaves_a_dataset_that_opens(
    build, out, tmp_path, monkeypatch, load, killed_at
):
    monkeypatch.setattr(converting, "_SAVE_ENTRIES", 2)
    monkeypatch.setattr(packing, "SHARD_FILINGS", 3)
    inputs = folder_of(tmp_path / "in", range(20))
    with pytest.raises(filingmill.ServiceError, match="make room, and run the same command"):
        killed_at(18, partial(build, inputs), OSError(errno.ENOSPC, "full"), ("write", "put"))
    assert 0 < len(load(out)) == filingmill.stats(out)["filings"] < 20
    with pytest.raises(filingmill.SetupError, match="has not finished"):
        open_dataset(out)
    assert build(inputs).reused > 0
    assert sorted(load(out)["id"]) == [accession(n) for n in range(20)]


def test_a_filing_that_crashes_hangs_or_swells_fails_alone(gate, out, tmp_path):
    faults = {f"5{word}.txt": submission(99, word) for word in ("CRASH", "SWELL")}
    inputs = folder_of(folder_of(tmp_path / "in", range(40)), faults)
    summary = filingmill.build(inputs, out, workers=1, memory_limit=250, progress=False)
    assert ids_of(out) == [accession(n) for n in range(40)]
    assert [problem.cause for problem in summary.problems] == [
        "crashed its worker (exit status 139)",
        "needed more memory than the limit of 250 MB",
    ]
    hanging = folder_of(tmp_path, {"hang.txt": submission(98, "HANG")}) / "hang.txt"
    filingmill.build(hanging, out, workers=1, time_limit=0.3, progress=False)
    assert "limit of 0.3 seconds" in lines_of(out / "failures.jsonl")[-1]["cause"]


@posix
@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT"])
def test_a_stopped_build_leaves_no_worker_and_resumes(
    how, gate, out, tmp_path, eventually, request
):
    inputs = folder_of(folder_of(tmp_path / "in", range(30)), {"z.txt": submission(99, "WAIT")})
    command = [sys.executable, "-m", "filingmill", "build", inputs, "-o", out, "--workers", "2"]
    running = subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    eventually(gate.with_suffix(".reached").exists)
    workers = psutil.Process(running.pid).children()
    running.send_signal(getattr(signal, how))
    errors = running.communicate(timeout=20)[1]  # The workers hold this pipe too.
    assert workers
    assert b"Traceback" not in errors
    assert running.returncode == (130 if how == "SIGINT" else -9)
    build = request.getfixturevalue("build")
    build(inputs)
    build(inputs, tmp_path / "whole")
    assert contents(out) == contents(tmp_path / "whole")
