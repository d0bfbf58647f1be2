"""The leaderboard of some runs, and each picture beside its answer, coloured by credit."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from filingmill_bench_core.leaderboard import Point, Report, Scatter, Section, write_report
from filingmill_bench_core.runs import open_run, refuse_mix
from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.files import write_bytes
from filingmill_ocr_bench.scoring.totals import MEASURES, Scores, score_set
from filingmill_ocr_bench.sets import KIND, MANIFEST, TableSet, open_set
from filingmill_ocr_bench.sheet import spans_html

_HEADERS = ["Model", *MEASURES.values(), "Median seconds", "Tables", "Missing", "Unreadable"]


def report(paths: Sequence[Path], set_folder: Path | None, folder: Path) -> Report:
    tables = _common_set(paths, set_folder)
    if (folder / MANIFEST).exists():
        raise SetupError(f"{folder}: holds a set or a dataset: name another folder for the report")
    scored = _named_apart([score_set(tables, path) for path in paths], paths)
    scored.sort(key=lambda scores: -sum(s.f1 for s in scores.tables.values()) / len(scores.tables))
    finished = [scores for scores in scored if not scores.pending]
    unfinished = [scores for scores in scored if scores.pending]
    sections = [_ranking(finished, tables)] if finished else []
    if unfinished:
        note = "These have not been through the whole set, so they are not ranked."
        sections.append(Section("Unfinished runs", _HEADERS, [*map(_row, unfinished)], note))
    sections.append(_by_tag(finished + unfinished, tables))
    for number, item in enumerate(tables.items, 1):
        write_bytes(folder / "pictures" / f"{number}.png", tables.image(item), durable=False)
    return write_report(
        folder,
        "EDGAR-OCR",
        sections,
        "filingmill_ocr_bench",
        items=tables.items,
        scored=finished + unfinished,
        spans_html=spans_html,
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


def _named_apart(scored: list[Scores], paths: Sequence[Path]) -> list[Scores]:
    counts = Counter(scores.model for scores in scored)
    return [
        replace(scores, model=f"{scores.model} ({path.name})")
        if counts[scores.model] > 1
        else scores
        for scores, path in zip(scored, paths, strict=True)
    ]


def _ranking(finished: list[Scores], tables: TableSet) -> Section:
    points = [
        Point(scores.model, scores.median_seconds, scores.interval("f1"))
        for scores in finished
        if scores.median_seconds is not None
    ]
    return Section(
        "Leaderboard",
        ["Rank", *_HEADERS],
        [[str(rank), *_row(scores)] for rank, scores in enumerate(finished, 1)],
        f"Ranked by F1 on set {tables.hash[:12]}. Brackets hold 95% bootstrap intervals over its "
        "tables. These totals are filingmill's own, and not comparable with the paper's.",
        Scatter("Median seconds for a table", "F1", points),
    )


def _row(scores: Scores) -> list[str]:
    seconds = scores.median_seconds
    return [
        scores.model,
        *(scores.interval(measure).percent() for measure in MEASURES),
        "" if seconds is None else f"{seconds:.2f}",
        str(len(scores.tables)),
        str(scores.faults("missing")),
        str(scores.faults("unreadable")),
    ]


def _by_tag(scored: list[Scores], tables: TableSet) -> Section:
    counts = Counter(tag for item in tables.items for tag in item.tags)
    columns = [scores.f1_by_tag() for scores in scored]
    rows = [
        [tag, str(count), *(f"{f1[tag]:.1%}" if tag in f1 else "" for f1 in columns)]
        for tag, count in counts.most_common()
    ]
    return Section("F1 by tag", ["Tag", "Tables", *(scores.model for scores in scored)], rows)
