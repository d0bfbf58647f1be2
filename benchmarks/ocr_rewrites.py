"""Does EDGAR-OCR rank rightly? A set's own answers are rewritten by rule, and scored.

python -m benchmarks.ocr_rewrites SET
"""

import statistics
import sys
from pathlib import Path

from filingmill_ocr_bench.scoring import read_reply
from filingmill_ocr_bench.scoring.facts import score_facts
from filingmill_ocr_bench.sets import open_set
from tests.support.ocr_replies import RIGHT, WRONG, key_of

items = open_set(Path(sys.argv[1])).items
print("|reply|mean score|lowest|highest|\n|-|-|-|-|")
for rewrite in RIGHT + WRONG:
    scores = sorted(
        (score_facts(key_of(item.answers[0]), read_reply(rewrite(item.answers[0]))).f1, item.id)
        for item in items
    )
    ends = "|".join(f"{score:.3f} ({id})" for score, id in (scores[0], scores[-1]))
    print(f"|{rewrite.__name__}|{statistics.fmean(s for s, _ in scores):.3f}|{ends}|", flush=True)
