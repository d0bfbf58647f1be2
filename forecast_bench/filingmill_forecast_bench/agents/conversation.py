"""An agent's conversation: what the model still sees, all that was said, and what it cost."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Self

from filingmill_bench_core.records import Record, read_record
from filingmill_builder.base.files import json_bytes, write_bytes
from filingmill_forecast_bench.agents.service import Usage

DROPPED = "[Dropped to make room. Call again if you need it.]"
_CUT = "\n[Cut to make room.]"
_SHORTEST_RESULT = 1000


@dataclass(slots=True)
class Call:
    id: str
    name: str
    arguments: str
    result: str = ""


@dataclass(slots=True)
class Turn:
    """A reply, as `items` in its API's own form, and our `remark` after its calls' results."""

    items: list[Record]
    text: str
    calls: list[Call]
    remark: str = ""

    def size(self) -> int:
        return len(json.dumps(self.items)) + sum(len(call.result) for call in self.calls)


@dataclass(slots=True)
class Conversation:
    """`turns` shrinks when the context fills, and `transcript` never does.

    `seconds` leaves out the waits for a server that was down. `file` is where it is kept.
    """

    turns: list[Turn] = field(default_factory=list)
    transcript: list[Record] = field(default_factory=list)
    submitted: Record = field(default_factory=dict)
    usage: Usage = field(default_factory=Usage)
    replies: int = 0
    seconds: float = 0.0
    file: Path | None = None

    @classmethod
    def kept_in(cls, file: Path) -> Self:
        """The conversation that was cut off there, or a new one."""
        if not file.exists():
            return cls(file=file)
        record = read_record(file)
        turns = [
            Turn(**turn | {"calls": [Call(**call) for call in turn["calls"]]})
            for turn in record["turns"]
        ]
        return replace(cls(**record), turns=turns, usage=Usage(*record["usage"]), file=file)

    def keep(self) -> None:
        """Between turns, so that whatever stops the run, no turn is paid for twice."""
        if self.file:
            write_bytes(self.file, json_bytes(asdict(self) | {"file": None}))

    def count(self, usage: Usage, seconds: float) -> None:
        """Take account of one more reply."""
        self.replies += 1
        self.usage = self.usage.plus(usage)
        self.seconds += seconds

    def result(self, ended: str) -> Record:
        return {
            "predictions": self.submitted,
            "ended": ended,
            "turns": self.replies,
            "seconds": round(self.seconds, 3),
            "usage": self.usage._asdict(),
            "transcript": self.transcript,
        }

    def make_room(self) -> bool:
        """Halve what the model sees, keeping its own words longest. False if nothing can go."""
        before = self._size()
        excess = before // 2
        for call in (call for turn in self.turns[:-1] for call in turn.calls):
            if excess > 0 and len(call.result) > len(DROPPED):
                excess -= len(call.result) - len(DROPPED)
                call.result = DROPPED
        if self._size() == before and not self._cut_last_results():
            del self.turns[: (len(self.turns) + 1) // 2]
        self.transcript.append({"role": "context", "characters": [before, self._size()]})
        return self._size() < before

    def _cut_last_results(self) -> bool:
        last = self.turns[-1].calls if self.turns else []
        long = [call for call in last if len(call.result) > 2 * _SHORTEST_RESULT]
        for call in long:
            call.result = call.result[: len(call.result) // 2] + _CUT
        return bool(long)

    def _size(self) -> int:
        return sum(turn.size() for turn in self.turns)
