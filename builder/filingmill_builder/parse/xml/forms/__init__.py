"""The descriptions of forms, a file for each. docs/forms.md gives their syntax."""

import os
from functools import cache

Lists = dict[str, dict[str, str]]


@cache
def read_description(name: str) -> Lists:
    """Each `[list]` of a file. In `fields`, a name maps to the rest of every line that has it."""
    with open(os.path.join(os.path.dirname(__file__), f"{name}.form"), encoding="utf-8") as file:
        lines = file.read().splitlines()
    lists: Lists = {"fields": {}}
    entries = lists["fields"]
    for line in lines:
        if line.startswith("["):
            entries = lists.setdefault(line[1:-1], {})
        elif line.startswith("include "):
            for title, included in read_description(line[8:]).items():
                lists.setdefault(title, {}).update(included)
        elif line and not line.startswith("#"):
            names, _, rest = line.replace(" =", " | label", 1).partition(" | ")
            if entries is lists["fields"]:
                for key in names.split():
                    entries[key] = f"{entries[key]} | {rest}" if key in entries else rest
            else:
                entries[names] = rest.removeprefix("label").strip()
    return lists
