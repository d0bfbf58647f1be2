"""Further names and relations from a model. Each is checked against the table before use."""

import json
import re
from functools import cache
from typing import Any

from filingmill_builder.figures.arithmetic.ratios import ratio_of
from filingmill_builder.figures.arithmetic.relations import (
    Amounts,
    Place,
    Relation,
    Sum,
    holds,
    name,
)
from filingmill_builder.model.blocks import Table
from filingmill_builder.ocr.chat import Chat
from filingmill_ocr_bench.tables import (
    cells_of,
)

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
_chat = cache(Chat)


def propose(model: str, table: Table, figures: Amounts) -> tuple[list[str], list[Relation]]:
    """The proposed names that stand in the table, and the proposed relations that hold in it."""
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
