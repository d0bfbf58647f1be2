"""What the scan for personal numbers flags in the corpus, and what the text's columns cost a build.

python -m benchmarks.text_columns [CORPUS_FOLDER...]
"""

import sys
import tempfile
import time
from pathlib import Path

from benchmarks.build_runs import built
from benchmarks.common import corpus
from filingmill_builder.dataset.editing import describe
from filingmill_builder.dataset.folder import open_dataset

_FOLDERS = ("edgar/html", "edgar/submissions", "edgar/legacy", "edgar/xml", "korea/dart")


def main(*folders: str) -> None:
    for folder in folders or _FOLDERS:
        with tempfile.TemporaryDirectory() as scratch:
            dataset = Path(scratch, "out")
            run, stats = built(corpus(folder), dataset, 1)
            rows = list(open_dataset(dataset).rows())
            began = time.process_time()
            for row in rows:
                describe(row)
            seconds = time.process_time() - began
            print(
                f"{folder}: {stats['personal_data']['flagged']} of {stats['filings']} flagged;"
                f" {stats['text_bytes'] / seconds / 1e6:.0f} MB of text a second, which adds"
                f" {seconds / (run.cpu_seconds - seconds):.1%} to the build's CPU time"
            )
            for report in dataset.glob("personal_data.jsonl"):
                print(report.read_text("utf-8"), end="")


if __name__ == "__main__":
    main(*sys.argv[1:])
