"""One huge ABS-EE submission through a whole build: time by size, and memory.

python -m benchmarks.build_huge [MB...]
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.build_runs import built
from benchmarks.xml_samples import submission, write_repeated

# Its records differ in most fields, so little is saved by stating a constant column once.
_REAL = "EX-102-cmbs_2017-11.xml"


def main(sizes: list[int]) -> None:
    for size in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "abs-ee.txt")
            write_repeated(path, submission(_REAL, "ABS-EE"), "assets", size * 10**6)
            run, stats = built(path, Path(scratch, "out"), 2)
        print(
            f"{size:6,} MB: {run.seconds:.1f} s, {size / run.cpu_seconds:.1f} MB a CPU second,"
            f" {run.memory:,.0f} MB of memory; {stats['text_bytes'] / 1e6:,.0f} MB of text in"
            f" {stats['rows']} parts",
            flush=True,
        )


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [250, 1000])
