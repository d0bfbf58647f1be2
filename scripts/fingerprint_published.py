"""Fingerprint published benchmark tables, so that `ocr generate` never chooses them.

python scripts/fingerprint_published.py FOLDER > published.jsonl
"""

import json
import sys
from pathlib import Path

from filingmill_builder.base.decoding import decode
from filingmill_builder.readback.tables import read_tables
from filingmill_ocr_bench.synthesis.candidates import fingerprint
from filingmill_ocr_bench.tables import flat

for path in sorted(Path(sys.argv[1]).iterdir()):
    tables = read_tables(decode(path.read_bytes()))
    print(json.dumps(fingerprint(flat(*tables)), separators=(",", ":")))
