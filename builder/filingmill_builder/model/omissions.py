"""The closed list of what a conversion may leave out on purpose."""

from dataclasses import dataclass
from enum import StrEnum


class Reason(StrEnum):
    HIDDEN = "hidden"
    FURNITURE = "page furniture"
    REPEATED_HEADER = "repeated header"
    COMPANION = "companion file"
    GRAPHIC = "graphic"


@dataclass(frozen=True, slots=True)
class Omission:
    """Something left out: its text, a line for each line or table row, or the name of a file."""

    reason: Reason
    text: str
