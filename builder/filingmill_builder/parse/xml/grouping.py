"""Groups that a flat list of fields implies."""

from typing import Final

from filingmill_builder.parse.xml.description import Node
from filingmill_builder.parse.xml.tree import NO_SLOT, Part

_RECORDS: Final = "records"


def divide(node: Node, parts: list[Part]) -> list[Part]:
    """Group a flat list as the printed form does. A new field stays with its neighbours."""
    divided: list[Part] = []
    groups: list[tuple[str, list[Part]]] = []
    for part in parts:
        name = node.child(part.name).starts
        if name and not (groups and groups[-1][0] == name):
            groups.append((name, []))
        (groups[-1][1] if groups else divided).append(part)
    return divided + [Part(name, NO_SLOT).adopt(members) for name, members in groups]


def group_repeats(parts: list[Part]) -> list[Part]:
    """Fields that take turns, as in `name amount name amount`, as a record for each turn."""
    last: dict[str, int] = {}
    recurring: set[str] = set()
    for at, part in enumerate(parts):
        if part.size == 1:
            if last.get(part.name, at - 1) < at - 1:
                recurring.add(part.name)
            last[part.name] = at
    if len(recurring) < 2:
        return parts
    start = next(at for at, part in enumerate(parts) if part.name in recurring)
    end = max([last[name] for name in recurring]) + 1
    turns: list[dict[str, Part]] = [{}]
    for part in parts[start:end]:
        if part.name in turns[-1] or (turns[-1] and part.name == parts[start].name):
            turns.append({})
        turns[-1][part.name] = part
    records = [Part(_RECORDS, NO_SLOT).adopt(list(turn.values())) for turn in turns]
    return parts[:start] + records + parts[end:]
