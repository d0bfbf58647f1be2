"""A reference corpus as parts that can be scanned apart, whether it is files or on the Hub."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.hub_names import hub_name
from filingmill_dedup.pages import Part
from filingmill_dedup.reference_files import file_parts, is_data_file, reference_files

_WITH_CONFIG = re.compile(r"(.+):([\w.-]+)")
_NUMBERED = re.compile(r"(.*?)[-._]?(\d{3,})-of-(\d{3,})(.*)")


@dataclass(frozen=True)
class Reference:
    """`name` holds no path of this machine. `gaps` tells of files that are known to be absent.

    `revisions` has the commit of each dataset that is on the Hub.
    """

    name: str
    parts: list[Part]
    gaps: list[str]
    revisions: dict[str, str]


def find_reference(inputs: Sequence[str], config: str | None, column: str) -> Reference:
    if not inputs:
        raise SetupError("name a reference: files, folders, or a Hub dataset such as allenai/c4")
    names: list[str] = []
    files: list[Path] = []
    parts: list[Part] = []
    revisions: dict[str, str] = {}
    for given in dict.fromkeys(inputs):
        named = _WITH_CONFIG.fullmatch(given)
        repository, own_config = named.groups() if named else (given, None)
        if (hub := hub_name(repository)) and not (hub == given and is_data_file(given)):
            from filingmill_dedup.reference_hub import hub_parts

            name, revisions[hub], found = hub_parts(hub, own_config or config, column)
            names.append(name)
            parts += found
        else:
            names.append(_NUMBERED.sub(r"\1", Path(given).resolve().name) or "numbered files")
            files += reference_files(Path(given))
    if config and not parts:
        raise SetupError("a config belongs to a Hub dataset, and the reference is files")
    files = list(dict.fromkeys(files))
    parts += [part for file in files for part in file_parts(file, column)]
    first, *others = sorted(set(names))
    name = f"{first} and {len(others)} more" if others else first
    return Reference(name, parts, _gaps(files), revisions)


def _gaps(files: list[Path]) -> list[str]:
    """Names such as `c4-train.00007-of-01024.json.gz` say how many files there should be."""
    seen: dict[tuple[str, int], set[int]] = defaultdict(set)
    for file in files:
        if match := _NUMBERED.fullmatch(file.name):
            seen[match[1], int(match[3])].add(int(match[2]))
    return [
        f"{stem or 'the reference'}: only {len(numbers):,} of its {total:,} files were given"
        for (stem, total), numbers in seen.items()
        if len(numbers) < total
    ]
