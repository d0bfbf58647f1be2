"""A second classical engine for EDGAR-OCR: RapidOCR's text, arranged by RapidTable.

python benchmarks/ocr_rapidocr.py SET [LIMIT] > rapidocr.jsonl

Run it in an environment of its own, with rapidocr, onnxruntime and rapid-table 0.3.0. That release
ships its model, which later ones download. It also shows how to make a file of predictions.
"""

import json
import os
import sys
import time
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
from PIL import Image
from rapid_table import RapidTable
from rapidocr import RapidOCR

folder = Path(sys.argv[1])
limit = int(sys.argv[2]) if len(sys.argv) > 2 else None
read_text = RapidOCR(params={"EngineConfig.onnxruntime.intra_op_num_threads": 1})
arrange = RapidTable()
for line in (folder / "metadata.jsonl").read_text("utf-8").splitlines()[:limit]:
    item = json.loads(line)
    start = time.perf_counter()
    picture = np.asarray(Image.open(folder / item["file_name"]).convert("RGB"))[..., ::-1].copy()
    found = read_text(picture)
    lines = list(zip(found.boxes, found.txts, found.scores, strict=True)) if found.txts else []
    output = arrange(picture, lines)[0] if lines else None
    record = {"id": item["id"], "output": output, "seconds": time.perf_counter() - start}
    print(json.dumps(record), flush=True)
