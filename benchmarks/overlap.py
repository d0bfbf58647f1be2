"""Overlap beside datatrove's n-gram decontamination, on one core, and what all of C4 would take.

Both index the 13-grams of the same filings and stream the same gzipped pages of C4 past them. The
sample of C4 is small, so its sentences' words are shuffled into new pages, which no cache has seen.
"""

import gzip
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import filingmill
from benchmarks.common import corpus, offline, peer_python
from filingmill_builder.dataset.folder import open_dataset
from filingmill_dedup.reference import file_parts
from filingmill_dedup.scan import index_stem, load_scan, scan_part
from filingmill_dedup.words import Index

C4_PAGES = 365_000_000
OUR_COPIES, PEER_COPIES = 200, 4
FULL_INDEX_KEYS = 35_000_000
"""About what the default sample of 50M tokens gives."""

# The indexer's `run` needs lighteval, for tasks that play no part here, so its steps are called.
PEER = """
import json, sys, time
import numpy as np
from datatrove.pipeline.decont import NGramsDecontConfig, NGramsDecontFilter, NGramsDecontIndexer
from datatrove.pipeline.readers import JsonlReader, ParquetReader

data, pages, index = sys.argv[1:]
config = NGramsDecontConfig(n_grams=13)
NGramsDecontIndexer._requires_dependencies = []
indexer = NGramsDecontIndexer(index, config=config)
indexer.compute_hashes("loads the word tokenizer")
start = time.process_time()
hashes = {h for filing in ParquetReader(data).run() for h in indexer.compute_hashes(filing.text)}
np.array(list(hashes), config.hash_config.np_descr).tofile(f"{index}/filings.index.hashes")
check = NGramsDecontFilter(index, config=config)
check.load_index_hashes()
indexed = time.process_time()
for page in JsonlReader(pages).run():
    check.filter(page)
print(json.dumps([indexed - start, time.process_time() - indexed]))
"""


def write_pages(folder: Path, copies: int) -> tuple[Path, int]:
    """A file like one of C4's, and its number of pages."""
    lines = gzip.decompress(corpus("c4/c4-sample.json.gz").read_bytes()).splitlines()
    chance = random.Random(0)
    folder.mkdir()
    with gzip.open(folder / "pages.json.gz", "wt", 4, encoding="utf-8") as file:
        for line in lines * copies:
            page = json.loads(line)
            sentences = [sentence.split(" ") for sentence in page["text"].split(". ")]
            shuffled = (" ".join(chance.sample(words, len(words))) for words in sentences)
            file.write(json.dumps(page | {"text": ". ".join(shuffled)}) + "\n")
    return folder / "pages.json.gz", len(lines) * copies


def time_command(dataset: Path, pages: Path) -> float:
    start = time.process_time()
    filingmill.overlap(dataset, pages, workers=1, progress=False)
    return time.process_time() - start


def time_scan_past_full_index(folder: Path, pages: Path) -> tuple[float, int]:
    """Seconds and characters. An index this large is not in the processor's cache."""
    keys = np.random.default_rng(0).integers(0, 2**64, FULL_INDEX_KEYS, np.uint64)
    Index.of(keys).save(index_stem(folder))
    [part] = file_parts(pages, "text")
    start = time.process_time()
    scan_part(folder, part)
    return time.process_time() - start, load_scan(folder, part)[0].characters


def time_peer(dataset: Path, pages: Path, index: Path) -> list[float]:
    python = peer_python(
        "datatrove", "datatrove==0.10.1", "orjson", "pyarrow", "regex", "spacy", "xxhash<4"
    )
    index.mkdir()
    command = offline(python, "-c", PEER, dataset / "data", pages.parent, index)
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    if done.returncode:
        sys.exit(done.stderr)
    return list(json.loads(done.stdout))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        dataset = home / "dataset"
        filingmill.build(corpus("edgar/html"), dataset, progress=False)
        few, few_pages = write_pages(home / "few", PEER_COPIES)
        many, many_pages = write_pages(home / "many", OUR_COPIES)
        peer_index, peer_scan = time_peer(dataset, few, home / "peer")
        whole = time_command(dataset, few)
        scan, characters = time_scan_past_full_index(home / "full", many)
        tokens = open_dataset(dataset).stats()["tokens"]
    print(f"{tokens:,} tokens of filings against {few_pages:,} pages, in CPU seconds:")
    peer_whole = peer_index + peer_scan
    print(f"  datatrove {peer_whole:.1f}, filingmill {whole:.2f} ({peer_whole / whole:.0f}x)")
    rates = {"datatrove": few_pages / peer_scan, "filingmill": many_pages / scan}
    print(f"The scan alone; filingmill's is of {many_pages:,} pages past {FULL_INDEX_KEYS:,} keys:")
    for name, rate in rates.items():
        print(
            f"  {name:<11}{rate:>8,.0f} pages/s {rate * characters / many_pages / 1e6:>6.1f} MB/s"
            f" {rate / rates['datatrove']:>4.0f}x {C4_PAGES / rate / 3600:>6.1f} core-hours for C4"
        )


if __name__ == "__main__":
    main()
