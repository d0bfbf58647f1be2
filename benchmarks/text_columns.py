"""What the scan for personal numbers flags in the corpus, and what it and the text's columns cost.

The cost is set against the rest of a worker's CPU time, with start-up and Parquet left out.

python -m benchmarks.text_columns [CORPUS_FOLDER...]
"""

import gc
import sys
import tempfile
import time

from benchmarks.common import corpus
from filingmill_builder.dataset.build.request import recipe_for
from filingmill_builder.dataset.build.rows import make_rows
from filingmill_builder.dataset.editing import describe
from filingmill_builder.dataset.manifest import Settings
from filingmill_builder.dataset.personal import personal_numbers
from filingmill_builder.inputs import find_inputs
from filingmill_builder.model.reading import Options
from filingmill_builder.workers.serving import GC_THRESHOLD

_FOLDERS = ("edgar/html", "edgar/legacy", "edgar/xml")


def measure(folder: str, scratch: str) -> None:
    recipe = recipe_for(Options(), "cl100k_base", Settings())
    inputs = list(find_inputs(corpus(folder)))
    for _ in range(2):  # The first round loads the code.
        began = time.process_time()
        made = [make_rows(recipe, scratch, found) for found in inputs]
        whole = time.process_time() - began
    rows = [row | {"text": row["text"].decode()} for each in made for row in each.parts or ()]
    began = time.process_time()
    texts = [describe(row) for row in rows]
    own = time.process_time() - began
    flagged = sum(row["has_personal_data"] for row in rows)
    print(f"{folder}: {flagged} of {len(rows)} flagged; adds {own / (whole - own):.1%}")
    for text in texts:
        for start, end, kind in personal_numbers(text):
            print(f"  {kind}: {text[max(start - 60, 0) : end].decode('utf-8', 'ignore')!r}")


if __name__ == "__main__":
    gc.set_threshold(GC_THRESHOLD)  # as in a worker
    with tempfile.TemporaryDirectory() as scratch:
        for folder in sys.argv[1:] or _FOLDERS:
            measure(folder, scratch)
