"""A reference corpus as parts that can be scanned apart, whether it is files or on the Hub."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from builder.errors import SetupError
from dedup.pages import Part
from dedup.reference_files import file_parts, is_data_file, reference_files

_HUB_ID = re.compile(
    r"(?P<named>hf://datasets/)?(?P<id>\w[\w.-]*/[\w.-]+)(?::(?P<config>[\w.-]+))?"
)
_NUMBERED = re.compile(r"(.*?)[-._]?(\d{3,})-of-(\d{3,})(.*)")


@dataclass(frozen=True)
class Reference:
    """`name` holds no path of this machine. `gaps` tells of files that are known to be absent."""

    name: str
    parts: list[Part]
    gaps: list[str]


def find_reference(inputs: Sequence[str], config: str | None, column: str) -> Reference:
    if not inputs:
        raise SetupError("name a reference: files, folders, or a Hub dataset such as allenai/c4")
    names: list[str] = []
    files: list[Path] = []
    parts: list[Part] = []
    for given in inputs:
        if hub := _hub_id(given):
            from dedup.reference_hub import hub_parts

            name, found = hub_parts(hub["id"], hub["config"] or config, column)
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
    return Reference(f"{first} and {len(others)} more" if others else first, parts, _gaps(files))


def _hub_id(given: str) -> re.Match[str] | None:
    """A mistyped path must not be sent to the Hub."""
    match = _HUB_ID.fullmatch(given)
    if (
        match
        and not match["named"]
        and (os.path.exists(given.split("/")[0]) or is_data_file(given))
    ):
        return None
    return match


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
