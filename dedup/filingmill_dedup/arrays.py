"""Working files: named arrays with a JSON record, written whole or not at all."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from filingmill_builder.base.files import replacing
from filingmill_dedup.reports import Record


def save(path: Path, record: Record, **arrays: Any) -> None:
    with replacing(path) as file:
        np.savez(file, record=np.frombuffer(json.dumps(record).encode(), np.uint8), **arrays)


def load(path: Path) -> tuple[Record, dict[str, NDArray[Any]]]:
    with np.load(path) as stored:
        arrays = dict(stored)
    return json.loads(arrays.pop("record").tobytes()), arrays
