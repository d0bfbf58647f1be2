"""Running a command as a user would, and measuring its whole tree of processes."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import psutil

_SAMPLE_SECONDS = 0.05


@dataclass(frozen=True)
class Run:
    """`memory` is the most that all of the processes held at one time, in MB."""

    seconds: float
    cpu_seconds: float
    memory: float


def measured(*arguments: object) -> Run:
    """Run Python with these arguments."""
    began, before = time.perf_counter(), os.times()
    process = psutil.Popen([sys.executable, *map(str, arguments)], stderr=subprocess.DEVNULL)
    family, peak = [process], 0
    for sample in count():
        with suppress(psutil.Error):
            if sample % 10 == 5:
                family = [process, *process.children()]
            peak = max(peak, sum(each.memory_info().rss for each in family if each.is_running()))
        with suppress(psutil.TimeoutExpired):
            if process.wait(_SAMPLE_SECONDS):
                sys.exit(f"this did not end well: python {' '.join(map(str, arguments))}")
            break
    after = os.times()
    cpu = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    return Run(time.perf_counter() - began, cpu, peak / 1e6)


def built(inputs: Path, dataset: Path, workers: int) -> tuple[Run, dict[str, Any]]:
    """A build from nothing, and its statistics."""
    shutil.rmtree(dataset, ignore_errors=True)
    run = measured("-m", "filingmill", "build", inputs, "-o", dataset, "--workers", workers)
    return run, json.loads((dataset / "stats.json").read_bytes())
