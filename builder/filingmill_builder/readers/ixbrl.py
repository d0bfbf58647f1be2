"""A bare document's metadata, from the cover facts of its inline XBRL."""

import re
from datetime import date
from typing import TYPE_CHECKING

from filingmill_builder.model.metadata import Filer, Metadata
from filingmill_builder.readers.submission.metadata import ten_digit_cik

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

_FACTS = ("DocumentType", "EntityRegistrantName", "EntityCentralIndexKey", "DocumentPeriodEndDate")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MOST_CONTINUATIONS = 4
_ID = re.compile(r"[\w.-]+")
_DATE_PARTS = re.compile(r"[a-z]{3,}|\d{1,4}", re.A)


def cover_metadata(cover_facts: list[LexborNode]) -> Metadata:
    if not cover_facts:
        return Metadata()
    facts: dict[str, list[LexborNode]] = {name: [] for name in _FACTS}
    for node in cover_facts:
        name = (node.attrs.get("name") or "").removeprefix("dei:")
        if name in facts:
            facts[name].append(node)
    types, names, keys, periods = facts.values()
    filers = _filers(names, keys, _context(types[0]) if types else "")
    return Metadata(
        source="edgar",
        form_type=(_text(types[0]).upper() or None) if types else None,
        company=filers[0].name if filers else None,
        cik=filers[0].cik if filers else None,
        filers=filers,
        period=_date(_text(periods[0]), periods[0].attrs.get("format") or "") if periods else None,
    )


def _filers(names: list[LexborNode], keys: list[LexborNode], main: str) -> tuple[Filer, ...]:
    """A combined report names each registrant in a context of its own; the parent's comes first."""
    name_in = {_context(node): _text(node) for node in reversed(names)}
    key_in = {_context(node): ten_digit_cik(_text(node)) for node in reversed(keys)}
    if len(name_in) == len(key_in) == 1:
        return (Filer("filer", *name_in.values(), *key_in.values()),)
    contexts = sorted(dict.fromkeys(map(_context, [*names, *keys])), key=lambda each: each != main)
    filers = [Filer("filer", name_in.get(context), key_in.get(context)) for context in contexts]
    return tuple(dict.fromkeys(filers))


def _context(node: LexborNode) -> str:
    return node.attrs.get("contextref") or ""


def _text(node: LexborNode) -> str:
    """A fact may go on elsewhere, as where a cover sets the year apart from the day."""
    texts = [node.text()]
    for _ in range(_MOST_CONTINUATIONS):
        target = node.attrs.get("continuedat") or ""
        rest = node.parser.css_first(f'[id="{target}"]') if _ID.fullmatch(target) else None
        if rest is None:
            break
        node = rest
        texts.append(node.text())
    return " ".join(" ".join(texts).split())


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
