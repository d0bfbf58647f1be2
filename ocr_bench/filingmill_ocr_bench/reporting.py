"""The leaderboard of some runs, and each picture beside its key and what each model read."""

import base64
import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.resources import files
from itertools import pairwise
from pathlib import Path

from filingmill_bench_core.intervals import Comparison, bootstrap, mean_by_repeat
from filingmill_bench_core.leaderboard import (
    Point,
    Report,
    Scatter,
    Section,
    comparison_section,
    write_report,
)
from filingmill_bench_core.runs import open_run, refuse_mix
from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.files import write_bytes
from filingmill_builder.model.blocks import Cell, Table
from filingmill_ocr_bench.predictions import STOPS
from filingmill_ocr_bench.scoring import MEASURES
from filingmill_ocr_bench.sets import KIND, MANIFEST, TableSet, open_set
from filingmill_ocr_bench.tables import cell_html, filled
from filingmill_ocr_bench.totals import Scores, score_set, stops_in_words

_BESIDE = ("teds", "teds_s", "weighted_recall", "adjusted_recall")
_HEADERS = [
    *("Model", "Score", *(MEASURES[measure] for measure in _BESIDE)),
    *("Median seconds", "Tables", "No table", "Not scored"),
]
# With more left out than this, a model could gain by giving up on the hard tables.
_MOST_UNSCORED = 0.05
_MOST_ROWS_SHOWN = 300


def compare_runs(set_folder: Path, paths: Sequence[Path]) -> Comparison:
    refuse_mix([open_run(path, KIND) for path in paths if path.is_dir()])
    first, second = _scored(open_set(set_folder), paths)
    comparison = first.against(second)
    if not comparison.tasks:
        raise SetupError(f"{paths[0]} and {paths[1]} have no scored table in common")
    return comparison


def report_runs(paths: Sequence[Path], set_folder: Path | None, folder: Path) -> Report:
    tables = _common_set(paths, set_folder)
    if (folder / MANIFEST).exists():
        raise SetupError(f"{folder}: holds a set or a dataset: name another folder for the report")
    scored = _scored(tables, paths)
    scored.sort(key=lambda scores: (not _is_ranked(scores), -scores.interval().mean))
    ranked = list(filter(_is_ranked, scored))
    sections = [_ranking(ranked, tables)] if ranked else []
    if others := scored[len(ranked) :]:
        note = (
            "These have not been through the whole set, or more than "
            f"{_MOST_UNSCORED:.0%} of their replies were no whole answer."
        )
        sections.append(Section("Not ranked", _HEADERS, [*map(_row, others)], note))
    sections.append(_by_tier(scored, tables))
    pairs = [*pairwise(ranked), *((scored[0], other) for other in others if other is not scored[0])]
    if comparisons := [c for first, second in pairs if (c := first.against(second)).tasks]:
        sections.append(comparison_section(comparisons, "tables"))
    sections += [_settings(scored), _by_tag(scored, tables)]
    for number, item in enumerate(tables.items, 1):
        write_bytes(folder / "pictures" / f"{number}.png", tables.image(item), durable=False)
    script = (files(__package__) / "templates" / "sorting.js").read_text("utf-8")
    return write_report(
        folder,
        "EDGAR-OCR",
        sections,
        "filingmill_ocr_bench",
        items=tables.items,
        models=[(scores, scores.by_table()) for scores in scored],
        stops=STOPS,
        grid=_grid,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _common_set(paths: Sequence[Path], set_folder: Path | None) -> TableSet:
    if not paths:
        raise SetupError("name at least one run")
    runs = [open_run(path, KIND) for path in paths if path.is_dir()]
    refuse_mix(runs)
    folder = set_folder or next((run.set_folder for run in runs if run.set_folder.is_dir()), None)
    if folder is None:
        raise SetupError("the set of these predictions cannot be found: name it with --set")
    return open_set(folder)


def _scored(tables: TableSet, paths: Sequence[Path]) -> list[Scores]:
    """Runs of one model are told apart by their folders."""
    scored = [score_set(tables, path) for path in paths]
    counts = Counter(scores.model for scores in scored)
    short = len({path.name for path in paths}) == len(paths)
    return [
        replace(scores, model=f"{scores.model} ({path.name if short else path})")
        if counts[scores.model] > 1
        else scores
        for scores, path in zip(scored, paths, strict=True)
    ]


def _is_ranked(scores: Scores) -> bool:
    unscored = sum(1 for reply in scores.replies if reply.stop)
    return not scores.pending and unscored <= _MOST_UNSCORED * len(scores.replies)


def _ranking(ranked: list[Scores], tables: TableSet) -> Section:
    points = [
        Point(scores.model, scores.median_seconds, scores.interval())
        for scores in ranked
        if scores.median_seconds is not None
    ]
    return Section(
        "Leaderboard",
        ["Rank", *_HEADERS],
        [[str(rank), *_row(scores)] for rank, scores in enumerate(ranked, 1)],
        f"Ranked by score on set {tables.hash[:12]}: an F1 over facts, each a figure with its "
        "label and headers. Brackets hold 95% bootstrap intervals over the tables. The recalls "
        "are totalled in filingmill's own way, and are not comparable with the paper's.",
        Scatter("Median seconds for a table", "Score", points),
    )


def _row(scores: Scores) -> list[str]:
    seconds, counts, tables = scores.median_seconds, scores.counts(), len(scores.by_table())
    return [
        scores.model,
        scores.interval().percent() if tables else "",
        *(f"{scores.interval(measure).mean:.1%}" if tables else "" for measure in _BESIDE),
        "" if seconds is None else f"{seconds:.2f}",
        str(tables),
        str(counts["missing"] + counts["unreadable"]),
        stops_in_words(counts) or "0",
    ]


def _by_tier(scored: list[Scores], tables: TableSet) -> Section:
    counts = Counter(item.tier for item in tables.items)
    columns = [scores.by_tier() for scores in scored]

    def cell(scores: list[float], count: int) -> str:
        partly = f", on {len(scores)}" if len(scores) < count else ""
        return bootstrap(scores).percent() + partly if scores else ""

    rows = [
        [tier, str(count), *(cell(column.get(tier, []), count) for column in columns)]
        for tier, count in counts.items()
    ]
    return Section("Score by tier", ["Tier", "Tables", *(scores.model for scores in scored)], rows)


def _settings(scored: list[Scores]) -> Section:
    rows = [
        [
            scores.model,
            *(
                str(scores.predictions.settings.get(name, ""))
                for name in ("temperature", "max_tokens")
            ),
            ", ".join(f"{score:.1%}" for score in mean_by_repeat(scores.by_repeat())),
        ]
        for scores in scored
    ]
    headers = ["Model", "Temperature", "Token limit", "Score of each repeat"]
    return Section("Settings", headers, rows, "A blank setting was left to the engine.")


def _by_tag(scored: list[Scores], tables: TableSet) -> Section:
    counts = Counter(tag for item in tables.items for tag in item.tags)
    columns = [scores.by_tag() for scores in scored]
    rows = [
        [tag, str(count), *(f"{column[tag]:.1%}" if tag in column else "" for column in columns)]
        for tag, count in counts.most_common()
    ]
    return Section("Score by tag", ["Tag", "Tables", *(scores.model for scores in scored)], rows)


def _grid(table: Table, credits: Mapping[Cell, float], invented: Sequence[int] = ()) -> str:
    """A table's rows as HTML, with each fact coloured by its credit. Its text is escaped."""

    def coloured(cell: Cell) -> str:
        if cell not in credits:
            return cell_html(cell)
        kind = "right" if credits[cell] == 1 else "partly" if credits[cell] else "wrong"
        return cell_html(cell, f' class="{kind}" title="credit {credits[cell]:.2f}"')

    mark = ' class="invented" title="no row of the key has this label"'
    rows = [
        f"<tr{mark * (number in invented)}>{''.join(map(coloured, cells))}</tr>"
        for number, cells in enumerate(filled(table)[:_MOST_ROWS_SHOWN])
    ]
    left = len(table.rows) - _MOST_ROWS_SHOWN
    return "".join(rows) + (
        f"<caption>{left:,} more rows are not shown</caption>" if left > 0 else ""
    )
