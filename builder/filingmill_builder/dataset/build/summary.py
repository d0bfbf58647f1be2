"""What a build tells its caller."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Problem:
    """An input that `failed`, was `quarantined`, gave `no text` or is `incomplete`."""

    input: str
    outcome: str
    cause: str


@dataclass(frozen=True, slots=True)
class Summary:
    """`stats` is the whole dataset's `stats.json`. The rest is about the inputs of this build.

    `processed` inputs were read now, and `reused` ones by an earlier build. `outcomes` counts both,
    `problems` has the first few of each kind, and `skipped` counts what was no filing, by kind.
    `unknown` lists the ids to withdraw that the dataset has never had, and `lost` counts the
    filings whose shard someone deleted and whose inputs were not named again.
    """

    stats: dict[str, Any]
    added: int
    processed: int
    reused: int
    outcomes: Mapping[str, int]
    problems: tuple[Problem, ...]
    skipped: Mapping[str, int]
    unknown: tuple[str, ...]
    lost: int
    seconds: float

    def succeeded(self, strict: bool = False) -> bool:
        """No input failed, was quarantined or gave no text; if `strict`, none is incomplete."""
        bad = ["failed", "quarantined", "no text", *(["incomplete"] if strict else [])]
        return not any(self.outcomes.get(outcome) for outcome in bad)
