"""Many small filings in flat memory, and what the whole EDGAR archive would take.

python -m benchmarks.build_scale [FILINGS] [files]

The filings are the corpus's Form 4s from the daily feed, each under an accession number of its
own, in archives of 5,000 or, with `files`, as a file each.
"""

import io
import re
import sys
import tarfile
import tempfile
from collections.abc import Iterable, Iterator
from itertools import cycle, islice
from pathlib import Path

from benchmarks.build_runs import built
from benchmarks.common import corpus
from filingmill_builder.workers import core_count

ARCHIVE_FILINGS, ARCHIVE_BYTES, ARCHIVE_TOKENS = 18.5e6, 19.8e12, 549e9
_A_DAY = 5_000
_ACCESSION = re.compile(rb"(?<=<ACCESSION-NUMBER>)\d{10}-\d\d-\d{6}")


def form_4s() -> Iterator[tuple[str, bytes]]:
    feed = [path.read_bytes() for path in sorted(corpus("edgar").glob("*/*.nc"))]
    real = [data for data in feed if re.search(rb"<TYPE>4\s", data)]
    for number, data in enumerate(cycle(real)):
        accession = f"{number * 7919 % 1_000_003:010}-25-{number % 1_000_000:06}"
        yield f"{accession}.nc", _ACCESSION.sub(accession.encode(), data, 1)


def write_archive(path: Path, members: Iterable[tuple[str, bytes]]) -> None:
    with tarfile.open(path, "w:gz", compresslevel=1) as tar:
        for name, data in members:
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            tar.addfile(entry, io.BytesIO(data))


def write_days(folder: Path, filings: Iterator[tuple[str, bytes]], as_files: bool) -> None:
    folder.mkdir(exist_ok=True)
    while members := list(islice(filings, _A_DAY)):
        day = folder / members[0][0]
        if as_files:
            day.mkdir()
            for name, data in members:
                (day / name).write_bytes(data)
        else:
            write_archive(day.with_suffix(".nc.tar.gz"), members)


def small_filings(scratch: Path, total: int, as_files: bool) -> float:
    """Build a tenth of the filings, and then all. Gives the CPU seconds of one."""
    filings, written, cores = form_4s(), 0, core_count()
    for count in (total // 10, total):
        write_days(scratch / "in", islice(filings, count - written), as_files)
        written = count
        run, stats = built(scratch / "in", scratch / "out", cores)
        assert stats["filings"] == count
        print(
            f"{count:9,} filings of {stats['source_bytes'] / count / 1e3:.1f} kB on {cores} cores:"
            f" {run.seconds:.1f} s, {count / run.seconds / cores:,.0f} a second for each core,"
            f" {count / run.cpu_seconds:,.0f} a CPU second, {run.memory:,.0f} MB of memory",
            flush=True,
        )
    return run.cpu_seconds / total


def whole_archive(scratch: Path, per_filing: float) -> None:
    paths = [
        path
        for name in ("submissions", "legacy", "xml", "feed")
        for path in corpus(f"edgar/{name}").iterdir()
    ]
    write_archive(scratch / "mix.tar.gz", ((path.name, path.read_bytes()) for path in paths))
    run, stats = built(scratch / "mix.tar.gz", scratch / "out", 1)
    raw, tokens = stats["source_bytes"], stats["tokens"]
    print(
        f"{stats['filings']} real filings: {raw / 1e6:.1f} MB, {tokens / 1e6:.2f}M tokens,"
        f" {run.cpu_seconds:.2f} CPU seconds,"
        f" {stats['shard_bytes'] / tokens:.2f} shard bytes a token"
    )
    fixed = ARCHIVE_FILINGS * per_filing / 3600
    for name, scale in (("raw bytes", ARCHIVE_BYTES / raw), ("tokens", ARCHIVE_TOKENS / tokens)):
        print(
            f"the archive, by {name}: {scale * run.cpu_seconds / 3600:.0f} + {fixed:.0f} core-hours"
        )
    print(f"its shards: {ARCHIVE_TOKENS * stats['shard_bytes'] / tokens / 1e9:,.0f} GB")


def main(total: str = "200000", layout: str = "archives") -> None:
    with tempfile.TemporaryDirectory() as scratch:
        whole_archive(Path(scratch), small_filings(Path(scratch), int(total), layout == "files"))


if __name__ == "__main__":
    main(*sys.argv[1:])
