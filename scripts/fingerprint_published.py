"""Fingerprint published benchmark tables, so that `ocr generate` never chooses them.

python scripts/fingerprint_published.py FOLDER > ocr_bench/synthesis/data/published.jsonl
"""

import json
import sys
from pathlib import Path

from builder.decoding import decode
from builder.markdown.reader import read_tables
from ocr_bench.sheet import sheet_of
from ocr_bench.synthesis.published import fingerprint

for path in sorted(Path(sys.argv[1]).iterdir()):
    tables = read_tables(decode(path.read_bytes()))
    print(json.dumps(fingerprint(sheet_of(*tables)), separators=(",", ":")))
