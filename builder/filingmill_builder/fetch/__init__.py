"""Downloading filings from EDGAR and DART, and the result of a download."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(slots=True)
class Fetched:
    """The files that were `saved`, were `present` already, are `absent` at the source or `failed`.

    `failed` gives each file's cause.
    """

    saved: list[Path] = field(default_factory=list)
    present: list[Path] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)

    @property
    def paths(self) -> list[Path]:
        """Every file that was asked for and is now on disk."""
        return sorted(self.saved + self.present)
