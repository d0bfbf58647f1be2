"""How far figures read from the page agree with what filers state apart from it.

python -m benchmarks.figures [--show]

Fixed-width reports are compared with their financial data schedules (Exhibit 27), and DART's audit
reports with the totals in each file's own SUMMARY. A stated total counts if some figure has its
digits. It is right if one of those has its value too, and wrong if those with a value all differ.
Many schedules give a multiplier of 1 for amounts in millions, so those are counted apart.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime
from decimal import Decimal
from typing import NamedTuple
from zipfile import ZipFile, is_zipfile

import filingmill
from benchmarks.common import corpus
from filingmill_builder.base.decoding import decode

BALANCES = (
    "CASH",
    "RECEIVABLES",
    "INVENTORY",
    "CURRENT-ASSETS",
    "TOTAL-ASSETS",
    "CURRENT-LIABILITIES",
)
FLOWS = ("SALES", "TOTAL-REVENUES", "CGS", "INCOME-PRETAX", "INCOME-TAX", "NET-INCOME")
DART_TOTALS = {"TOT_ASSETS": "자산총계", "TOT_DEBTS": "부채총계", "TOT_SALES": "매출액"}


class Total(NamedTuple):
    name: str
    value: Decimal
    end: date | None = None
    months: int | None = None
    is_scaled: bool = True


def schedule_totals(text: str) -> Iterator[Total]:
    """The totals of a submission's first schedule, which is the one for its own period."""
    schedule = text.partition("<TYPE>EX-27")[2].partition("</DOCUMENT>")[0]
    tags = dict(reversed(re.findall(r"<([A-Z-]+)>[ \t]*([^\s<]+)", schedule)))
    try:
        end = datetime.strptime(tags["PERIOD-END"], "%b-%d-%Y").date()
        months = (
            12 if tags["PERIOD-TYPE"] == "YEAR" else int(tags["PERIOD-TYPE"].removesuffix("-MOS"))
        )
    except KeyError, ValueError:
        return
    scale = int(tags.get("MULTIPLIER", "1").replace(",", ""))
    for name in BALANCES + FLOWS:
        if digits := re.sub(r"\D", "", tags.get(name, "")).lstrip("0"):
            yield Total(
                name, Decimal(digits) * scale, end, months if name in FLOWS else None, scale > 1
            )


def summary_totals(text: str) -> Iterator[Total]:
    """DART's summary is in millions of won."""
    for code, digits in re.findall(r'<EXTRACTION ACODE="(\w+)"[^>]*>(\d+)<', text):
        if code in DART_TOTALS and int(digits):
            yield Total(code, Decimal(digits) * 10**6)


def judge_schedule(total: Total, figures: list[filingmill.Figure]) -> Iterator[str]:
    digits = str(total.value).rstrip("0")
    found = [
        x for x in figures if len(digits) > 2 and re.sub(r"\D", "", x.text).strip("0") == digits
    ]
    if found:
        yield "found"
        yield from verdicts(
            "value" if total.is_scaled else "value, with a multiplier of 1,",
            [abs(x.value) == total.value for x in found if x.value is not None],
        )
        dated = [x for x in found if x.period_end]
        yield from verdicts(
            "period",
            [abs((x.period_end - total.end).days) <= 7 and x.months == total.months for x in dated],
        )


def judge_summary(total: Total, figures: list[filingmill.Figure]) -> Iterator[str]:
    label = DART_TOTALS[total.name]
    found = [x for x in figures if re.sub(r"\(.*|[^가-힣]", "", x.label or "") == label]
    if found:
        yield "found"
        yield from verdicts(
            "value", [abs(x.value - total.value) <= 10**6 for x in found if x.value is not None]
        )


def verdicts(name: str, agreements: list[bool]) -> list[str]:
    return [f"{name} {'right' if any(agreements) else 'wrong' if agreements else 'null'}"]


def main() -> None:
    schedules, summaries = Counter(), Counter()
    folders = ("edgar/legacy", "edgar/long-history", "korea/dart")
    for path in sorted(path for folder in folders for path in corpus(folder).iterdir()):
        if is_zipfile(path):
            with ZipFile(path) as archive:
                text = decode(archive.read(min(archive.namelist(), key=len)))
        else:
            text = decode(path.read_bytes())
        for totals, judge, tally in (
            (list(schedule_totals(text)), judge_schedule, schedules),
            (list(summary_totals(text)), judge_summary, summaries),
        ):
            if not totals:
                continue
            filing = filingmill.convert(path)
            limit = next(
                (x.start for x in filing.documents if x.type.startswith("EX-27")),
                len(filing.markdown),
            )
            figures = [x for table in filing.tables if table.start < limit for x in table.figures]
            tally.update(filings=1, stated=len(totals))
            for total in totals:
                outcome = list(judge(total, figures))
                tally.update(outcome)
                if "--show" in sys.argv and any(x.endswith(("wrong", "null")) for x in outcome):
                    print(path.name, *total, *outcome[1:])
    print("EX-27:", dict(sorted(schedules.items())))
    print("DART:", dict(sorted(summaries.items())))


if __name__ == "__main__":
    main()
