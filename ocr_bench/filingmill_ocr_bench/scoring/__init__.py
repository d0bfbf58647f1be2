"""Scoring one reply against the answers of one picture."""

from collections.abc import Sequence
from dataclasses import dataclass

from filingmill_builder.base.errors import InputError
from filingmill_builder.model.blocks import Table
from filingmill_builder.ocr.markup import plain_reply
from filingmill_builder.readback.tables import read_tables
from filingmill_ocr_bench.scoring.cells import score_cells
from filingmill_ocr_bench.scoring.facts import FactScore, score_facts
from filingmill_ocr_bench.scoring.teds import teds
from filingmill_ocr_bench.tables import cells_of, flat

MAX_CHARACTERS = 2_000_000
MAX_SLOTS = 20_000
MEASURES = frozendict(
    score="Score",
    teds="TEDS",
    teds_s="TEDS-S",
    weighted_recall="Weighted recall",
    adjusted_recall="Adjusted recall",
    precision="Cell precision",
    f1="Cell F1",
    exact_shape="Exact shape",
)


@dataclass(frozen=True, slots=True)
class TableScore:
    """Each of MEASURES for one reply, and the tables to show it with.

    `fault` is `missing` or `unreadable` where the reply has no table, and then all are 0.
    """

    measures: dict[str, float]
    key: Table
    parts: list[Table]
    facts: FactScore
    fault: str = ""


def score_table(answers: Sequence[str], output: str | None) -> TableScore:
    """Score a model's `output` against the HTML `answers` of one picture, the main one first."""
    key, parts = _answer(answers[0]), read_reply(output or "")
    facts = score_facts(key, parts)
    if not parts:
        fault = "unreadable" if output and output.strip() else "missing"
        return TableScore(dict.fromkeys(MEASURES, 0.0), key, parts, facts, fault)
    prediction = flat(*parts)
    cells = score_cells([key, *map(_answer, answers[1:])], prediction)
    similarity, of_structure = teds(cells.answer, prediction)
    measures = {
        "score": facts.f1,
        "teds": similarity,
        "teds_s": of_structure,
        "weighted_recall": cells.weighted_recall,
        "adjusted_recall": cells.adjusted_recall,
        "precision": cells.precision,
        "f1": cells.f1,
        "exact_shape": float(cells.exact_shape),
    }
    return TableScore(measures, key, parts, facts)


def read_reply(text: str) -> list[Table]:
    """The tables in a reply that have any text, flat. There are none if it is past the limits."""
    try:
        tables = read_tables(plain_reply(text)) if len(text) <= MAX_CHARACTERS else []
    except InputError:
        return []
    width = max((table.width for table in tables), default=0)
    if width * sum(len(table.rows) for table in tables) > MAX_SLOTS:
        return []
    return [part for part in map(flat, tables) if cells_of(part)]


def _answer(html: str) -> Table:
    table = flat(*read_tables(html))
    if not cells_of(table):
        raise InputError("has an answer that is no table")
    return table
