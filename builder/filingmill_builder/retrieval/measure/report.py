"""The result of measuring: every document's score, and those that moved since an earlier run."""

from dataclasses import asdict, dataclass
from typing import Any

from filingmill_builder.retrieval.measure.files import FORMAT_VERSION, REPORT
from filingmill_builder.retrieval.measure.scoring import MEASURES, Score, total


@dataclass(frozen=True, slots=True)
class Move:
    """A document whose share in one measure changed."""

    document: str
    measure: str
    before: float
    after: float


@dataclass(frozen=True, slots=True)
class Report:
    """`failures` gives the cause for each original or output that could not be read.

    A document with no output scores nothing. `skipped` lists the files with no real table.
    """

    documents: dict[str, Score]
    failures: dict[str, str]
    skipped: tuple[str, ...]
    before: dict[str, Score] | None = None

    @property
    def total(self) -> Score:
        return total(self.documents.values())

    @property
    def moved(self) -> list[Move]:
        """The changes since `before`, worst first."""
        moves = []
        for name, earlier in (self.before or {}).items():
            for measure in MEASURES if name in self.documents else ():
                old, new = earlier.shares[measure].value, self.documents[name].shares[measure].value
                if old is not None and new is not None and old != new:
                    moves.append(Move(name, measure, old, new))
        return sorted(moves, key=lambda move: (move.after - move.before, move.document))

    def as_json(self) -> dict[str, Any]:
        return {
            "kind": REPORT,
            "format_version": FORMAT_VERSION,
            **{name: share.value for name, share in self.total.shares.items()},
            "moved": None if self.before is None else [asdict(move) for move in self.moved],
            "failures": self.failures,
            "skipped": self.skipped,
            "documents": {name: asdict(score) for name, score in self.documents.items()},
        }
