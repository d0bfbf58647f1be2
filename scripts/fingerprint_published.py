"""Fingerprint published benchmark tables, so that `ocr generate` never chooses them.

python scripts/fingerprint_published.py FOLDER > ocr_bench/synthesis/data/published.jsonl
"""

import json
import sys
from pathlib import Path

import filingmill
from builder.markdown.reader import read_tables
from ocr_bench.sheet import sheet_of
from ocr_bench.synthesis.published import fingerprint

for path in sorted(Path(sys.argv[1]).iterdir()):
    tables = filingmill.convert(path).tables or read_tables(path.read_text("utf-8"))
    print(json.dumps(fingerprint(sheet_of(*tables)), separators=(",", ":")))
