"""From one real table to a new one with the same shape and arithmetic, its drawing and answers."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import Any

from filingmill_bench_core.records import Record
from filingmill_builder.figures.arithmetic import discover
from filingmill_builder.figures.arithmetic.ratios import possible_ratios, ratio_of
from filingmill_builder.figures.arithmetic.relations import (
    Amounts,
    Place,
    Ratio,
    Relation,
    Sum,
    amount_of,
    holds,
    name,
)
from filingmill_builder.model.blocks import Table
from filingmill_ocr_bench.sets import FIXED_WIDTH
from filingmill_ocr_bench.synthesis.answers import answers_of, header_lines_apart
from filingmill_ocr_bench.synthesis.candidates import Candidate, tags_of
from filingmill_ocr_bench.synthesis.drawing import (
    choose_look,
    draw,
    stack_headers,
    typed,
    without_styles,
)
from filingmill_ocr_bench.synthesis.values import renew
from filingmill_ocr_bench.synthesis.wording import Rewriter, distinctive_figures, with_amount
from filingmill_ocr_bench.tables import (
    body_of,
    cells_of,
    table_of,
    unmarked,
)
lazy from filingmill_builder.ocr.chat import Chat

_PROMPT = """\
Below are the cells of a table from a company's filing, each after its place. Reply with JSON only:
{"names": [...], "relations": [...]}
"names": every name of a company, person, product or place, spelled as in the table.
"relations": the table's arithmetic, each in one of these forms:
"r5c2 = r2c2 + r3c2 - r4c2", "r6c2 = r5c2 / r2c2", "r2c4 = (r2c2 - r2c3) / r2c3".
A figure in brackets is negative. Leave out factors of 100 or 1,000.

"""
_PLACE = r"r(\d{1,3})c(\d{1,3})"
_SUM = re.compile(rf"{_PLACE}=[-+]?{_PLACE}(?:[-+]{_PLACE})*")
_RATIO = re.compile(rf"{_PLACE}=(?:{_PLACE}|\({_PLACE}-{_PLACE}\))/{_PLACE}")
_ATTEMPTS = 3


@dataclass(frozen=True, slots=True)
class Made:
    """`drawing` is the HTML to photograph, and `record` what the set says of the picture.

    `seed` decides what happens to the picture afterwards.
    """

    drawing: str
    record: Record
    relation_kinds: list[str]
    seed: int


def make(
    seed: int, model: str | None, fonts: dict[str, str], task: tuple[str, Candidate]
) -> Made | None:
    tier, source = task
    # With the source's hash in the seed, only those who hold the source can undo the changes.
    random = Random(f"{seed} {source.key}")
    names: list[str] = []
    known: list[Relation] = []
    if model:
        names, known = propose(model.removeprefix("openai:"), source.table, source.amounts)
    disguised = disguise(source, random, names, known)
    if disguised is None:
        return None
    table, amounts, relations = disguised
    look = choose_look(random, tier)
    font = fonts[look.font]
    if tier == FIXED_WIDTH:
        table = stack_headers(without_styles(table), look)
        drawing = typed(
            header_lines_apart(table), table.header_rows, amounts, relations, look, font
        )
    else:
        table = stack_headers(table, look)
        drawing = draw(table, amounts, relations, look, font)
    record = {
        "tier": tier,
        "answers": answers_of(table, look),
        "tags": tags_of(table, amounts),
        "rows": len(table.rows),
        "columns": table.width,
        "font": font,
        "relations": [str(relation) for relation in relations],
    }
    return Made(drawing, record, [relation.kind for relation in relations], random.getrandbits(32))


def disguise(
    source: Candidate, random: Random, names: Sequence[str] = (), known: Sequence[Relation] = ()
) -> tuple[Table, Amounts, list[Relation]] | None:
    """The new table, its amounts and its relations, or None if those cannot all be kept.

    The checks read the finished text afresh, so they do not depend on how it was made.
    """
    old = source.table
    relations = _relations(source.amounts, known)
    taken = distinctive_figures(old)
    for _ in range(_ATTEMPTS):
        renewed = renew(source.amounts, relations, taken, random)
        if renewed is None:
            return None
        new, warp = renewed
        rewrite = Rewriter(old, [*source.names, *names], source.ordinary, warp, random)
        cells = [
            (row, with_amount(cell, new[row, cell.column]))
            if (row, cell.column) in new
            else (row, rewrite(cell, not cell.column or row < old.header_rows))
            for row, cell in cells_of(old)
        ]
        table = table_of(cells, old.header_rows)
        if _shows(table, new) and taken.isdisjoint(distinctive_figures(table)):
            return table, new, relations
    return None


def _relations(amounts: Amounts, known: Sequence[Relation]) -> list[Relation]:
    """A percentage that may follow from its neighbours is made to, though that be chance."""
    relations = discover(amounts, known)
    worked_out = {relation.result for relation in relations if isinstance(relation, Ratio)}
    loose = {
        place
        for place, amount in amounts.items()
        if amount.percent and amount.units and abs(amount.value) != 100 and place not in worked_out
    }
    return [*relations, *possible_ratios(loose, amounts)]


def _shows(table: Table, amounts: Amounts) -> bool:
    texts = {(row, cell.column): unmarked(cell).strip() for row, cell in body_of(table)}
    return all(
        amount_of(texts.get(place, ""), amount.percent) == amount or not amount.units
        for place, amount in amounts.items()
    )


@cache
def _chat(model: str) -> Chat:
    return Chat(model)


def propose(model: str, table: Table, figures: Amounts) -> tuple[list[str], list[Relation]]:
    """Further names and relations from a model, but only those that stand or hold in the table."""
    cells = "\n".join(f"{name((row, c.column))}: {c.text}" for row, c in cells_of(table))
    text = _chat(model).ask(_PROMPT + cells).pages[0]
    try:
        reply = json.loads(text[text.find("{") : text.rfind("}") + 1])
    except ValueError, RecursionError:
        return [], []
    names = [
        proposed
        for proposed in _texts(reply, "names")
        if proposed[:1].isupper() and any(proposed in cell.text for _, cell in cells_of(table))
    ]
    relations = (_relation("".join(text.split()), figures) for text in _texts(reply, "relations"))
    return names, [relation for relation in relations if relation and holds(relation, figures)]


def _texts(reply: dict[str, Any], key: str) -> list[str]:
    values = reply.get(key)
    return [value for value in values if isinstance(value, str)] if isinstance(values, list) else []


def _relation(text: str, figures: Amounts) -> Relation | None:
    terms: list[tuple[Place, int]] = [
        ((int(row) - 1, int(column) - 1), -1 if sign == "-" else 1)
        for sign, row, column in re.findall(rf"(-?){_PLACE}", text)
    ]
    places = [place for place, _ in terms]
    if _SUM.fullmatch(text) and len(set(places)) == len(places):
        return Sum(places[0], tuple(terms[1:]))
    if _RATIO.fullmatch(text):
        return ratio_of((places[0], places[1], places[-1]), "(" in text, figures)
    return None
