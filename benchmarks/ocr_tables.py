"""The real tables that `ocr generate` would take from the corpus, for the OCR benchmarks."""

from collections.abc import Iterator

from benchmarks.common import corpus
from filingmill_builder.inputs import find_inputs
from filingmill_builder.workers import Pool
from filingmill_ocr_bench.synthesis.candidates import Candidate, all_candidates
from filingmill_ocr_bench.synthesis.choosing import in_order


def chosen_tables(inputs: list[str], count: int, seed: int) -> Iterator[Candidate]:
    with Pool() as pool:
        found = list(all_candidates(pool, find_inputs(inputs or [str(corpus("edgar"))]), []))
    return in_order(found, count, seed)
