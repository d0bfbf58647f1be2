"""Making one instance: its targets, and the folder that a model may see."""

import shutil
from collections import Counter
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

from filingmill_bench_core.records import Record
from filingmill_builder.base.files import write_text
from filingmill_builder.model.blocks import Heading, Paragraph, Records, Run
from filingmill_builder.writers.markdown import write
from filingmill_forecast_bench.generate.candidates import Candidate, Rejection, candidates
from filingmill_forecast_bench.generate.evidence import FilingText
from filingmill_forecast_bench.generate.facts import Period
from filingmill_forecast_bench.generate.filings import Filing, Store
from filingmill_forecast_bench.generate.leaks import VisibleText
from filingmill_forecast_bench.generate.ledger import Ledger, Statement
from filingmill_forecast_bench.generate.measures import PERCENTAGE
from filingmill_forecast_bench.generate.plans import Plan
from filingmill_forecast_bench.generate.selection import select
from filingmill_forecast_bench.sets import INSTANCES, Instance, Target, filings_hash

_NEAR_DAYS = 10


@dataclass(frozen=True, slots=True)
class Job:
    """A plan whose filings are converted. `tokens` has the size of each, by number."""

    plan: Plan
    tokens: dict[int, int]
    proposed: tuple[Candidate | Rejection, ...] = ()


@dataclass(frozen=True, slots=True)
class Made:
    """`instance` is None where no target stood."""

    instance: Instance | None
    targets: list[Target]
    answers: list[Record]
    rejected: list[Record]


def with_true_quarter(plan: Plan, hidden: Statement) -> tuple[Plan, Period | None]:
    """A cover may say September 30 where a year of 52 weeks ends its quarter on the 27th."""
    quarters = Counter(
        period
        for facts in hidden.facts.values()
        for period in facts
        if period.is_quarter and abs((period.end - plan.end).days) <= _NEAR_DAYS
    )
    if not quarters:
        return plan, None
    quarter = quarters.most_common(1)[0][0]
    converted = tuple(plan.visible)
    return replace(plan, end=quarter.end, filings=converted), quarter


def company_of(plan: Plan) -> str:
    """The name in the last visible report: a new name in the hidden one is news."""
    own = [each for each in plan.visible if each.is_periodic and each.cik == plan.hidden.cik]
    return own[-1].company if own else plan.hidden.company


def make_instance(store: Store, folder: Path, seed: int, job: Job) -> Made:
    hidden = store.statement(job.plan.hidden.number)
    plan, _ = with_true_quarter(job.plan, hidden)
    names = plan.file_names()
    ledger = Ledger()
    for name, filing in names.items():
        # In a joint report, facts with no entity named are the first registrant's.
        if filing.cik == plan.hidden.cik:
            ledger.add(store.statement(filing.number), name)
    selection = select(
        [*job.proposed, *candidates(company_of(plan), plan.end, hidden, ledger)],
        VisibleText({name: store.text(filing.number) for name, filing in names.items()}),
        FilingText(store.text(plan.hidden.number)),
        f"{seed} {plan.id}",
    )
    rejected = [_rejected(plan.id, rejection) for rejection in selection.rejected]
    if not selection.chosen:
        return Made(None, [], [], rejected)
    chosen = {f"{plan.id}-{n}": each for n, each in enumerate(selection.chosen, 1)}
    return Made(
        _write_folder(store, folder / INSTANCES / plan.id, plan, job.tokens),
        [_target(id, plan.id, each) for id, each in chosen.items()],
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
    about = f"Filings dated up to {plan.end}, the end of the quarter to forecast, newest first."
    return write(
        [
            Heading(1, [Run(f"{company_of(plan)} (CIK {plan.hidden.cik})")]),
            Paragraph([Run(about)]),
            Records(["File", "Form", "Period", "Filed", "Tokens"], rows),
        ]
    )


def _target(id: str, instance: str, candidate: Candidate) -> Target:
    percentage = candidate.kind == PERCENTAGE
    return Target(
        id=id,
        instance=instance,
        question=candidate.question,
        kind=candidate.kind,
        unit="percent" if percentage else candidate.unit,
        scale=0 if percentage else candidate.scale,
        period_start=candidate.period.start,
        period_end=candidate.period.end,
        origin=candidate.origin,
        measure=candidate.measure,
        history=tuple((day, _scaled(value, candidate)) for day, value in candidate.history.items()),
    )


def _answer(id: str, plan: Plan, candidate: Candidate) -> Record:
    answer = _scaled(candidate.truth, candidate)
    source = {"filing": plan.hidden.key, "evidence": candidate.evidence}
    return {"id": id, "instance": plan.id, "answer": answer} | source


def _rejected(instance: str, rejection: Rejection) -> Record:
    return {
        "instance": instance,
        "measure": rejection.measure,
        "value": float(rejection.value),
        "reason": rejection.reason.value,
        "detail": rejection.detail,
    }


def _scaled(value: Decimal, candidate: Candidate) -> float:
    return float(value.scaleb(-candidate.scale))
