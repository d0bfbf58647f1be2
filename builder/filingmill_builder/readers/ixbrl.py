"""A bare document's metadata, from the cover facts of its inline XBRL."""

import re
from datetime import date
from typing import NamedTuple

from filingmill_builder.model.metadata import Filer, Metadata
from filingmill_builder.parse.html import Element, Tree
from filingmill_builder.readers.submission import ten_digit_cik

_NAMES = (
    "dei:DocumentType",
    "dei:EntityRegistrantName",
    "dei:EntityCentralIndexKey",
    "dei:DocumentPeriodEndDate",
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MOST_CONTINUATIONS = 4
_MOST_FACTS = 1_000
_DATE_PARTS = re.compile(r"[a-z]{3,}|\d{1,4}", re.A)


class _Fact(NamedTuple):
    text: str
    context: str
    format: str


def cover_metadata(tree: Tree) -> Metadata:
    facts = _cover_facts(tree)
    if not any(facts.values()):
        return Metadata()
    types, names, keys, periods = facts.values()
    filers = _filers(names, keys, types[0].context if types else "")
    return Metadata(
        source="edgar",
        form_type=(types[0].text.upper() or None) if types else None,
        company=filers[0].name if filers else None,
        cik=filers[0].cik if filers else None,
        filers=filers,
        period=_date(periods[0].text, periods[0].format) if periods else None,
    )


def _cover_facts(tree: Tree) -> dict[str, list[_Fact]]:
    facts: dict[str, list[_Fact]] = {name: [] for name in _NAMES}
    for element in tree.elements_with("name", _NAMES)[:_MOST_FACTS]:
        if parts := _parts(element, tree):
            attributes = element.attributes
            text = " ".join(" ".join(parts).split())
            fact = _Fact(text, attributes.get("contextref", ""), attributes.get("format", ""))
            facts[attributes["name"]].append(fact)
    return facts


def _parts(element: Element, tree: Tree) -> list[str]:
    """A fact may go on elsewhere, as where a cover sets the year apart from the day."""
    texts: list[str] = []
    while len(texts) <= _MOST_CONTINUATIONS and (start := tree.start_of(element)) >= 0:
        texts.append(tree.text_of(start, ""))
        target = element.attributes.get("continuedat")
        if not (rest := tree.elements_with("id", (target,)) if target else []):
            break
        element = rest[-1]
    return texts


def _filers(names: list[_Fact], keys: list[_Fact], main: str) -> tuple[Filer, ...]:
    """A combined report names each registrant in a context of its own; the parent's comes first."""
    name_in = {fact.context: fact.text for fact in reversed(names)}
    key_in = {fact.context: ten_digit_cik(fact.text) for fact in reversed(keys)}
    if len(name_in) == len(key_in) == 1:
        return (Filer("filer", *name_in.values(), *key_in.values()),)
    contexts = dict.fromkeys(fact.context for fact in [*names, *keys])
    filers = [
        Filer("filer", name_in.get(context), key_in.get(context))
        for context in sorted(contexts, key=lambda each: each != main)
    ]
    return tuple(dict.fromkeys(filers))


def _date(text: str, transformation: str) -> date | None:
    """A date as the page shows it. Where it is all digits, the fact's format gives their order."""
    parts = _DATE_PARTS.findall(text.lower())
    numbers = [int(part) for part in parts if part.isdigit()]
    months = [_MONTHS.index(part[:3]) + 1 for part in parts if part[:3] in _MONTHS]
    if len(months) == 1 and len(numbers) == 2:
        month, (day, year) = months[0], sorted(numbers) if max(numbers) > 31 else numbers
    elif len(numbers) == 3 and numbers[0] > 31:
        year, month, day = numbers
    elif len(numbers) == 3 and re.search("day-?month|slasheu|doteu", transformation):
        day, month, year = numbers
    elif len(numbers) == 3:
        month, day, year = numbers
    else:
        return None
    try:
        return date(year + 2000 if year < 100 else year, month, day)
    except ValueError:
        return None
