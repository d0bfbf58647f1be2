"""Targets that a model proposes, each checked against its row, its column and its period."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from filingmill_forecast_bench.agents.conversation import Conversation
from filingmill_forecast_bench.agents.loop import Agent, Task
from filingmill_forecast_bench.agents.tools import Files, Tool, ToolError
from filingmill_forecast_bench.generate.candidates import Candidate, Reason, Rejection
from filingmill_forecast_bench.generate.rows import Row, words

HIDDEN = "hidden.md"
_INSTRUCTIONS = (
    f"You write questions for a forecasting test. {HIDDEN} is a company's next 10-Q, which those "
    "tested will not see; they will see the files in filings/. Propose up to eight figures that a "
    f"table in {HIDDEN} prints for its own quarter, of which five will be used. Prefer what is "
    "particular to this company and takes thought to forecast: a segment's revenue, units sold, a "
    "margin, backlog. Each must have moved, and earlier filings must print it for at least four "
    "earlier quarters. Copy each label and header exactly. End by calling `submit`."
)
_FIELDS = {
    "row": {"type": "string", "description": "The row's label."},
    "column": {"type": "string", "description": "The headers over the figure."},
    "period_end": {"type": "string", "format": "date"},
    "months": {"type": "integer", "enum": [0, 3], "description": "0 for a balance at a date."},
    "value": {"type": "number", "description": "As printed, with no scale applied."},
}
_TARGETS = {
    "type": "array",
    "items": {"type": "object", "properties": _FIELDS, "required": list(_FIELDS)},
}


class Proposal(msgspec.Struct, frozen=True):
    row: str
    column: str
    period_end: date
    months: Literal[0, 3]
    value: Decimal

    def points_to(self, row: Row) -> bool:
        """Whether `row` has this label and column, and prints this value for this period."""
        is_named = words(self.row) in (words(row.label), words(f"{row.parent} {row.label}"))
        return (
            is_named
            and words(self.column) == words(row.column)
            and any(
                (entry.end, entry.months) == (self.period_end, self.months)
                and abs(entry.value.scaleb(-entry.scale)) == abs(self.value)
                for entry in row.entries
            )
        )


def propose(agent: Agent, files: Files, company: str, end: date) -> tuple[Proposal, ...]:
    """Let the model read `files`, the hidden filing among them, and propose."""
    submissions: list[tuple[Proposal, ...]] = []

    def submit(targets: Any) -> str:
        try:
            given = msgspec.convert(targets, tuple[Proposal, ...], strict=False)
        except (msgspec.ValidationError, UnicodeError) as error:
            raise ToolError(f"a target does not follow the schema: {error}") from None
        if not all(each.value.is_finite() and abs(each.value.adjusted()) < 30 for each in given):
            raise ToolError("a value is no number that a table prints")
        submissions.append(given)
        return "Submitted."

    tool = Tool("submit", "Give the proposals.", {"targets": _TARGETS}, ("targets",), submit)
    prompt = f"The company is {company}, and the quarter ended on {end}."
    task = Task(_INSTRUCTIONS, prompt, files.tools(), tool, lambda: bool(submissions))
    agent.work(task, Conversation())
    return submissions[-1] if submissions else ()


def checked(
    proposals: Iterable[Proposal],
    verdicts: Sequence[Candidate | Rejection],
    hidden: Sequence[Row],
    end: date,
) -> Iterator[Candidate | Rejection]:
    """The model only points. The question, the truth and the history are read from the tables."""
    for proposal in proposals:
        rows = list(filter(proposal.points_to, hidden)) if proposal.period_end == end else []
        standing = [v for v in verdicts if isinstance(v, Candidate) and v.found in rows]
        refused = [v for v in verdicts if isinstance(v, Rejection) and v.found in rows]
        if standing:
            yield replace(standing[0], origin="model")
            continue
        if refused:
            reason, detail = refused[0].reason, refused[0].detail
        elif rows:
            reason, detail = Reason.NO_HISTORY, "no row of the last visible 10-Q leads to it"
        else:
            reason, detail = Reason.NOT_FOUND, "its row and column do not print it for the quarter"
        yield Rejection(proposal.row, proposal.value, reason, f"proposed by the model: {detail}")
