"""Making one instance: its targets, and the folder that a model may see."""

import shutil
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

import msgspec

from filingmill_bench_core.records import Record
from filingmill_builder.base.files import write_text
from filingmill_builder.base.tokens import load_tokenizer
from filingmill_builder.convert import convert_body
from filingmill_builder.inputs import Input
from filingmill_builder.model.blocks import Heading, Paragraph, Records, Run
from filingmill_builder.model.reading import Options
from filingmill_builder.writers.markdown import write
from filingmill_forecast_bench.generate.candidates import Candidate, Rejection, candidates
from filingmill_forecast_bench.generate.filings import QUARTERLY, Filing, Plan
from filingmill_forecast_bench.generate.leaks import Passage, Visible, VisibleText, passages_of
from filingmill_forecast_bench.generate.rows import Row, quarter_end, rows_of
from filingmill_forecast_bench.generate.selection import select
from filingmill_forecast_bench.generate.series import Report
from filingmill_forecast_bench.sets import INSTANCES, Instance, Point, Target, filings_hash
lazy from filingmill_forecast_bench.generate.proposals import Proposal, checked

_QUARTER_DAYS = range(80, 120)


@dataclass(frozen=True, slots=True)
class Store:
    """Where converted filings wait, by number, so that memory holds one issuer's at a time."""

    folder: Path

    def text_path(self, number: int) -> Path:
        return self.folder / f"{number}.md"

    def rows(self, number: int) -> list[Row]:
        return msgspec.msgpack.decode(self._read(number, "rows"), type=list[Row])

    def visible(self, file: str, filing: Filing) -> Visible:
        passages = msgspec.msgpack.decode(self._read(filing.number, "said"), type=list[Passage])
        text = self._read(filing.number, "md").decode("utf-8")
        return Visible(file, filing.filed, filing.is_periodic, passages, text)

    def keep(self, task: tuple[Filing, Input]) -> tuple[int, str]:
        """Convert a filing. The result is its tokens, and what its text lacks, if anything."""
        filing, found = task
        with found.open() as body:
            converted = convert_body(body, found.name, Options())
        reported = filing.period if filing.is_periodic else None
        for suffix, data in {
            "md": converted.markdown.encode("utf-8"),
            "rows": msgspec.msgpack.encode(rows_of(converted) if filing.is_periodic else []),
            "said": msgspec.msgpack.encode(passages_of(converted, reported)),
        }.items():
            (self.folder / f"{filing.number}.{suffix}").write_bytes(data)
        losses = converted.audit.missing
        flaw = f"failed its audit: {losses[0]}" if losses else ""
        return load_tokenizer().count(converted.markdown), flaw

    def _read(self, number: int, suffix: str) -> bytes:
        return (self.folder / f"{number}.{suffix}").read_bytes()


@dataclass(frozen=True, slots=True)
class Job:
    """A plan whose filings are converted. `tokens` has the size of each, by number."""

    plan: Plan
    tokens: dict[int, int]
    proposed: tuple[Proposal, ...] = ()


@dataclass(frozen=True, slots=True)
class Made:
    """`instance` is None where no target stood."""

    instance: Instance | None
    targets: list[Target]
    answers: list[Record]
    rejected: list[Record]


def company_of(plan: Plan) -> str:
    """The name in the last visible report: a new name in the hidden one is news."""
    own = [each for each in plan.visible if each.is_periodic and each.cik == plan.hidden.cik]
    return own[-1].company if own else plan.hidden.company


def job_for(plan: Plan, store: Store, tokens: dict[int, int]) -> Job:
    """The plan with the filings that could be read, and with its quarter's true end."""
    read = tuple(filing for filing in plan.visible if filing.number in tokens)
    end = quarter_end(store.rows(plan.hidden.number), plan.end)
    return Job(replace(plan, end=end, filings=read), {f.number: tokens[f.number] for f in read})


def make_instance(store: Store, folder: Path, seed: int, job: Job) -> Made:
    plan = job.plan
    names = plan.file_names()
    # A joint report's first tables are its first registrant's.
    own = [(n, f) for n, f in names.items() if f.is_periodic and f.cik == plan.hidden.cik]
    reports = [Report(store.rows(f.number), at, n, plan.end) for at, (n, f) in enumerate(own)]
    quarterly = [r for r in reports if r.lines and own[r.order][1].form in QUARTERLY]
    if not quarterly:
        return Made(None, [], [], [])
    last, rows = quarterly[-1], store.rows(plan.hidden.number)
    hidden = Report(rows, len(reports), "", plan.end)
    verdicts = list(candidates(company_of(plan), plan.end, last, reports, hidden))
    if job.proposed:
        verdicts[:0] = list(checked(job.proposed, verdicts, rows, plan.end))
    visible = VisibleText([store.visible(*each) for each in names.items()], plan.end)
    in_last = [line.row for line in last.lines]
    picked, refused = select(verdicts, in_last, visible, f"{seed} {plan.id}")
    rejected = [_rejected(plan.id, rejection) for rejection in refused]
    if not picked:
        return Made(None, [], [], rejected)
    chosen = {f"{plan.id}-{n}": each for n, each in enumerate(picked, 1)}
    return Made(
        _write_folder(store, folder / INSTANCES / plan.id, plan, job.tokens),
        [_target(id, plan, each) for id, each in chosen.items()],
        [_answer(id, plan, each) for id, each in chosen.items()],
        rejected,
    )


def _write_folder(store: Store, folder: Path, plan: Plan, tokens: dict[int, int]) -> Instance:
    names = plan.file_names()
    (folder / "filings").mkdir(parents=True, exist_ok=True)
    for name, filing in names.items():
        shutil.copyfile(store.text_path(filing.number), folder / name)
    write_text(folder / "index.md", _index(plan, names, tokens), durable=False)
    return Instance(
        id=plan.id,
        cik=plan.hidden.cik,
        company=company_of(plan),
        period_end=plan.end,
        filed=plan.hidden.filed,
        filed_is_estimated=plan.hidden.estimated,
        filings=len(names),
        tokens=sum(tokens[filing.number] for filing in names.values()),
        sha256=filings_hash(folder),
    )


def _index(plan: Plan, names: dict[str, Filing], tokens: dict[int, int]) -> str:
    rows = [
        [
            name,
            filing.form,
            str(filing.period or ""),
            f"{filing.filed} (estimated)" if filing.estimated else str(filing.filed),
            f"{tokens[filing.number]:,}",
        ]
        for name, filing in reversed(names.items())
    ]
    cik = plan.hidden.cik
    about = f"Filings dated up to {plan.end}, the end of the quarter to forecast, newest first."
    return write(
        [
            Heading(1, [Run(company_of(plan) + f" (CIK {cik})" * cik.isdecimal())]),
            Paragraph([Run(about)]),
            Records(["File", "Form", "Period", "Filed", "Tokens"], rows),
        ]
    )


def _target(id: str, plan: Plan, candidate: Candidate) -> Target:
    return Target(
        id=id,
        instance=plan.id,
        question=candidate.question,
        kind=candidate.kind,
        unit=candidate.row.unit or "units",
        scale=max(candidate.scale, 0),
        period_start=None if candidate.row.is_balance else _quarter_start(plan),
        period_end=plan.end,
        origin=candidate.origin,
        measure=candidate.measure,
        history=tuple(Point(day, _scaled(v, candidate)) for day, v in candidate.history.items()),
    )


def _quarter_start(plan: Plan) -> date:
    """The day after the last report's period or, if that report is missing, 13 weeks back."""
    ends = [each.period for each in plan.visible if each.is_periodic and each.period]
    before = [end for end in ends if (plan.end - end).days in _QUARTER_DAYS]
    return max(before, default=plan.end - timedelta(weeks=13)) + timedelta(1)


def _answer(id: str, plan: Plan, candidate: Candidate) -> Record:
    answer = _scaled(candidate.truth, candidate)
    source = {"filing": plan.hidden.key, "evidence": candidate.evidence}
    return {"id": id, "instance": plan.id, "answer": answer} | source


def _rejected(instance: str, rejection: Rejection) -> Record:
    return {
        "instance": instance,
        "measure": rejection.measure,
        "value": None if rejection.value is None else float(rejection.value),
        "reason": rejection.reason.value,
        "detail": rejection.detail,
    }


def _scaled(value: Decimal, candidate: Candidate) -> float:
    return float(value.scaleb(-candidate.scale)) or 0.0
