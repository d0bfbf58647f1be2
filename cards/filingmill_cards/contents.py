"""The sections of a card that count tokens: by kind of filing, and in the whole archive."""

import math
import re
from dataclasses import dataclass

from filingmill_builder.base.errors import SetupError
from filingmill_cards import charts
from filingmill_cards.draft import Draft, Record
from filingmill_cards.markup import counted, percent, short, size, table, text

CHARTS = tuple(
    f"charts/tokens-by-{kind}.svg" for kind in ("form-type", "source-format", "year", "length")
)
_FORMS_SHOWN = 15
_FEW_FILINGS = 1000
_SIZE = re.compile(r"(\d{1,3}(?:,\d{3})+|\d+(?:\.\d+)?) ?(?:([kmgtp])(b)?)?")
# Student's t for a 95% interval, by the least degrees of freedom that each value serves.
_T = {1: 12.71, 2: 4.31, 3: 3.19, 4: 2.78, 5: 2.58, 7: 2.37, 10: 2.23, 20: 2.09, 60: 2.0}


@dataclass(frozen=True)
class Archive:
    """The size of the archive that a dataset is a random sample of, in filings or bytes."""

    size: int
    in_bytes: bool

    @classmethod
    def parse(cls, stated: str) -> Archive:
        match = _SIZE.fullmatch(stated.strip().lower())
        if not match or ("." in match[1] and not match[2]):
            raise SetupError(
                f"the archive's size is a number of filings, such as 18.5M, or of raw bytes,"
                f" such as 20TB, and not {stated!r}"
            )
        scale = 1000 ** ("kmgtp".index(match[2]) + 1) if match[2] else 1
        return cls(round(float(match[1].replace(",", "")) * scale), bool(match[3]))

    def sampled(self, stats: Record) -> int:
        """How much of the archive the dataset is, in the archive's unit."""
        return int(stats["source_bytes" if self.in_bytes else "filings"])


def contents(draft: Draft, stats: Record) -> dict[str, list[str]]:
    """Return a section with a chart and a table for each way to group the filings."""
    if not stats["filings"]:
        return {}
    kinds = {
        "form type": largest(stats["by_form_type"], _FORMS_SHOWN),
        "source format": largest(stats["by_source_format"], _FORMS_SHOWN),
        "year": stats["by_year"],
        "length": stats["by_length"],
    }
    note = "A filing's source format is that of its first document. Lengths are in tokens."
    sections = {"contents": ["## Contents", note]}
    for kind, groups in kinds.items():
        title = f"Tokens by {kind}"
        if kind == "year":
            svg = charts.stacks(f"{title} and source format", _years(stats))
        else:
            svg = charts.bars(title, _tokens(groups))
        rows = [_row(name, group, stats["tokens"]) for name, group in groups.items()]
        sections[kind] = [
            f"### {title}",
            draft.chart(title.lower().replace(" ", "-"), title, svg),
            table([kind.capitalize(), "Filings", "Tokens", "Share", "Mean tokens"], rows),
        ]
    return sections


def largest(groups: Record, shown: int) -> Record:
    """The groups with the most tokens, and the sum of the others."""
    ranked = sorted(groups.items(), key=lambda item: -item[1]["tokens"])
    rest = [group for _, group in ranked[shown:]]
    if len(rest) < 2:
        return dict(ranked)
    others = {key: sum(group[key] for group in rest) for key in rest[0]}
    return dict(ranked[:shown]) | {f"{len(rest)} others": others}


def whole_archive(stats: Record, stated: str | None) -> list[str]:
    if not stated:
        return []
    archive = Archive.parse(stated)
    whole = (
        f"{size(archive.size)} of raw filings" if archive.in_bytes else f"{archive.size:,} filings"
    )
    if problem := archive_problem(stats, archive):
        return ["## The whole archive", f"There is no estimate for {whole}: {problem}."]
    rows = []
    for name, group in ({"All": stats} | largest(stats["by_form_type"], _FORMS_SHOWN)).items():
        estimate, low, high = map(short, extrapolate(group, stats, archive))
        rows.append((text(name), f"{group['filings']:,}", estimate, f"{low} to {high}"))
    caution = (
        f" A few very long filings hold much of an archive, so with only"
        f" {counted(stats['filings'], 'filing')} the truth may well lie above the interval."
    )
    return [
        "## The whole archive",
        f"This dataset is {percent(archive.sampled(stats), archive.size)} of an archive of {whole}."
        f" **If it is a random sample of them**, the archive holds about {rows[0][2]} tokens."
        f"{caution if stats['filings'] < _FEW_FILINGS else ''}",
        table(["Form type", "Filings sampled", "Estimated tokens", "95% interval"], rows),
    ]


def extrapolate(group: Record, stats: Record, archive: Archive) -> tuple[float, float, float]:
    """The archive's tokens in filings like those of `group`, and their 95% interval.

    This is the ratio estimator. Its interval is taken on a log scale, as lengths have a long tail.
    """
    filings, tokens, sampled = stats["filings"], group["tokens"], archive.sampled(stats)
    if not tokens:
        return 0, 0, 0
    rate = tokens / sampled
    squares = stats["source_bytes_squared"] if archive.in_bytes else filings
    products = group["tokens_times_source_bytes"] if archive.in_bytes else tokens
    residuals = max(group["tokens_squared"] - 2 * rate * products + rate**2 * squares, 0)
    variance = residuals * filings / (filings - 1) * (1 - sampled / archive.size)
    t = next(_T[least] for least in reversed(_T) if least < filings)
    factor = math.exp(t * math.sqrt(variance) / tokens)
    estimate = rate * archive.size
    return estimate, max(estimate / factor, tokens), estimate * factor


def archive_problem(stats: Record, archive: Archive) -> str | None:
    if archive.sampled(stats) > archive.size:
        return "the dataset is larger than that"
    if stats["filings"] < 2 or not archive.sampled(stats):
        return "a sample needs two filings or more"
    return None


def check_archive(stats: Record, stated: str) -> None:
    if problem := archive_problem(stats, Archive.parse(stated)):
        raise SetupError(f"cannot extrapolate to an archive of {stated}: {problem}")


def _tokens(groups: Record) -> dict[str, int]:
    return {name: group["tokens"] for name, group in groups.items()}


def _years(stats: Record) -> dict[str, dict[str, int]]:
    """Return tokens by format for every year of the range, empty ones too, then for "undated"."""
    filed = stats["by_year_and_source_format"]
    years = [int(year) for year in filed if year.isdigit()]
    span = [str(year) for year in range(min(years), max(years) + 1)] if years else []
    span += [name for name in filed if not name.isdigit()]
    return {year: _tokens(filed.get(year, {})) for year in span}


def _row(name: str, group: Record, total: int) -> tuple[str, ...]:
    filings, tokens = group["filings"], group["tokens"]
    mean = round(tokens / filings) if filings else 0
    return text(name), f"{filings:,}", f"{tokens:,}", percent(tokens, total), f"{mean:,}"
