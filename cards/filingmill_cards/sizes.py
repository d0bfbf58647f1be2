"""The sections of a card that count tokens: by kind of filing, and in the whole archive."""

from filingmill_builder.base.errors import SetupError
from filingmill_cards import charts
from filingmill_cards.draft import Draft, Record
from filingmill_cards.extrapolation import Archive, extrapolate
from filingmill_cards.markup import counted, percent, short, size, table, text

_FORMS_SHOWN = 15
_FEW_FILINGS = 1000


def contents(draft: Draft, stats: Record) -> dict[str, list[str]]:
    """Sections by name."""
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
        if kind == "year" and (years := _years(stats)):
            svg = charts.stacks(f"{title} and source format", years)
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
    """An axis of time: it has the years in which nothing was filed, and no undated filings."""
    filed = stats["by_year_and_source_format"]
    years = [int(year) for year in filed if year.isdigit()]
    span = map(str, range(min(years), max(years) + 1) if years else ())
    return {year: _tokens(filed.get(year, {})) for year in span}


def _row(name: str, group: Record, total: int) -> tuple[str, ...]:
    filings, tokens = group["filings"], group["tokens"]
    mean = round(tokens / filings) if filings else 0
    return text(name), f"{filings:,}", f"{tokens:,}", percent(tokens, total), f"{mean:,}"
