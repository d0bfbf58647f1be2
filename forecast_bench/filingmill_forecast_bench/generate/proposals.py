"""Targets that a model proposes from all of an instance's filings, checked against their text."""

from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from filingmill_bench_core.records import Record
from filingmill_builder.readback.plain import plain_text
from filingmill_forecast_bench.agents.conversation import Conversation
from filingmill_forecast_bench.agents.loop import Agent, Task
from filingmill_forecast_bench.agents.tools import Files, Tool, ToolError, tidy
from filingmill_forecast_bench.figures import SCALE_WORDS
from filingmill_forecast_bench.generate import measures, wording
from filingmill_forecast_bench.generate.candidates import (
    Candidate,
    Reason,
    Rejection,
    history_fault,
)
from filingmill_forecast_bench.generate.evidence import FilingText, prints
from filingmill_forecast_bench.generate.facts import Period
from filingmill_forecast_bench.generate.filings import Store
from filingmill_forecast_bench.generate.instances import company_of, with_true_quarter
from filingmill_forecast_bench.generate.plans import Plan

HIDDEN = "hidden.md"
_INSTRUCTIONS = (
    f"You write questions for a forecasting test. {HIDDEN} is a company's next 10-Q, which those "
    "tested will not see; they will see the files in filings/. Propose up to four figures that "
    f"{HIDDEN} prints for its own quarter, and that are forecast only by reading several earlier "
    "filings together: operating metrics, backlog, margins or volumes from the notes and the "
    "management's discussion. Each must have moved, and must be printed for earlier quarters in at "
    "least two earlier filings. Quote each table row or sentence exactly. End by calling `submit`."
)
_QUARTER = timedelta(weeks=13)
_TEXT = {"type": "string"}
_QUOTED = {"value": {"type": "number"}, "quote": _TEXT}


def _objects(properties: Record) -> Record:
    items = {"type": "object", "properties": properties, "required": list(properties)}
    return {"type": "array", "items": items}


_TARGETS = _objects(
    {
        "measure": _TEXT | {"description": "What it is, with no date, and no hint of its value."},
        "kind": {"type": "string", "enum": list(measures.KINDS)},
        "unit": _TEXT | {"description": "USD, USD/shares, percent, or a plural such as stores."},
        "scale": {"type": "integer", "enum": [0, *SCALE_WORDS], "description": "6 for millions."},
        "at_quarter_end": {"type": "boolean", "description": "A level, not a quarter's total."},
        **_QUOTED,
        "history": _objects({"period_end": _TEXT | {"format": "date"}, "file": _TEXT, **_QUOTED}),
    }
)


def propose(agent: Agent, store: Store, plan: Plan) -> tuple[Candidate | Rejection, ...]:
    plan, quarter = with_true_quarter(plan, store.statement(plan.hidden.number))
    if quarter is None:
        return ()
    filings = plan.file_names() | {HIDDEN: plan.hidden}
    files = Files({name: store.text_path(filing.number) for name, filing in filings.items()})
    company = company_of(plan)
    submissions: list[tuple[Candidate | Rejection, ...]] = []

    def submit(targets: Any) -> str:
        try:
            submissions.append(tuple(_verdict(each, company, quarter, files) for each in targets))
        except (LookupError, TypeError, ValueError, ArithmeticError, AttributeError) as error:
            raise ToolError(f"a target does not follow the schema: {error!r}") from None
        return "Submitted."

    tool = Tool("submit", "Give the proposals.", {"targets": _TARGETS}, ("targets",), submit)
    prompt = f"The company is {company}, and the quarter runs from {wording.dates(quarter)}."
    task = Task(_INSTRUCTIONS, prompt, files.tools(), tool, lambda: bool(submissions))
    agent.work(task, Conversation())
    return submissions[-1] if submissions else ()


def _verdict(given: Record, company: str, quarter: Period, files: Files) -> Candidate | Rejection:
    measure, unit = (" ".join(str(given[key]).split()) for key in ("measure", "unit"))
    percentage = unit.lower() in ("percent", "%")
    if given["scale"] not in (0, *SCALE_WORDS):
        raise ValueError("scale")
    scale = -2 if percentage else int(given["scale"])
    truth = _value(given, scale)
    if not _is_quoted(given, HIDDEN, scale, files):
        return Rejection(measure, truth, Reason.NOT_FOUND, f"the model quoted: {given['quote']}")
    period = Period(None, quarter.end) if given.get("at_quarter_end") else quarter
    known = given["kind"] in measures.KINDS and given["kind"] != measures.PERCENTAGE
    kind = given["kind"] if known else measures.OTHER
    candidate = Candidate(
        measure=measure,
        question=f'What will {company} report as "{measure}" {wording.when(period)}? '
        + wording.how_to_answer(unit, scale),
        kind=measures.PERCENTAGE if percentage else kind,
        unit=unit,
        scale=scale,
        period=period,
        truth=truth,
        history={},
        names=(measure,),
        hidden_names=(plain_text(given["quote"]),),
        origin="model",
    )
    points = [point for point in given["history"] if _is_visible(point, candidate, files)]
    if len({tidy(point["file"]) for point in points}) < 2:
        return candidate.rejection(Reason.NO_HISTORY, "two visible filings must print it")
    history = dict(sorted((date.fromisoformat(p["period_end"]), _value(p, scale)) for p in points))
    if fault := history_fault(truth, quarter.end, history):
        return candidate.rejection(*fault)
    quotes = (plain_text(point["quote"]) for point in points)
    return replace(candidate, history=history, names=(measure, *quotes))


def _is_visible(point: Record, candidate: Candidate, files: Files) -> bool:
    """Whether a visible filing prints this point of the history, with its sign, for its period."""
    file, end = tidy(point["file"]), date.fromisoformat(point["period_end"])
    if file == HIDDEN or end >= candidate.period.end:
        return False
    earlier = replace(
        candidate,
        truth=_value(point, candidate.scale),
        period=Period(candidate.period.start and end - _QUARTER, end),
        hidden_names=(plain_text(point["quote"]),),
    )
    quoted = _is_quoted(point, file, candidate.scale, files)
    return quoted and bool(FilingText(files.text(file)).evidence(earlier))


def _value(given: Record, scale: int) -> Decimal:
    value = Decimal(str(given["value"]))
    if not value.is_finite():
        raise ValueError(value)
    return value.scaleb(scale)


def _is_quoted(given: Record, file: str, scale: int, files: Files) -> bool:
    """Whether the file has the quote, apart from its markup, and the quote has the value."""
    quote = plain_text(str(given["quote"]))
    try:
        text = plain_text(files.text(file))
    except ToolError:
        return False
    found = "".join(quote.split()) in "".join(text.split())
    return found and prints(quote, _value(given, scale), scale == -2)
