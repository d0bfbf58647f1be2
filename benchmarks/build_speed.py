"""A whole build of real HTML beside the converter alone, and two workers beside one.

python -m benchmarks.build_speed [COPIES]
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.build_runs import built, measured
from benchmarks.common import corpus
from filingmill_builder.workers.serving import GC_THRESHOLD

_ROUNDS = 2
_CONVERT = f"""
import gc, pathlib, sys, filingmill
gc.set_threshold({GC_THRESHOLD})  # as in a worker
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    filingmill.convert(path)
"""


def copied(folder: Path, copies: int) -> int:
    """Fill `folder` with copies that differ by a comment, so that none is a duplicate."""
    folder.mkdir()
    return sum(
        (folder / f"{copy}-{path.name}").write_bytes(path.read_bytes() + b"<!-- %d -->" % copy)
        for copy in range(copies)
        for path in corpus("edgar/html").iterdir()
    )


def main(copies: int = 20) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        inputs, dataset = Path(scratch, "in"), Path(scratch, "out")
        size = copied(inputs, copies) / 1e6
        rounds = [
            (measured("-c", _CONVERT, inputs), *(built(inputs, dataset, n)[0] for n in (1, 2)))
            for _ in range(_ROUNDS)
        ]
    alone, one, two = (min(runs, key=lambda run: run.seconds) for runs in zip(*rounds, strict=True))
    print(f"{size:,.0f} MB, the best of {_ROUNDS} rounds, start-up included")
    for name, run in (
        ("converter alone", alone),
        ("build, 1 worker", one),
        ("build, 2 workers", two),
    ):
        print(
            f"{name:18}{run.seconds:6.2f} s{size / run.seconds:7.1f} MB/s"
            f"{size / run.cpu_seconds:7.1f} MB a CPU second{run.memory:6.0f} MB of memory"
        )
    print(
        f"a build keeps {alone.seconds / one.seconds:.0%} of the converter's speed by the clock,"
        f" and {alone.cpu_seconds / one.cpu_seconds:.0%} by the CPU time of all its processes"
    )
    print(f"two workers give {one.seconds / two.seconds:.2f}x one")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
