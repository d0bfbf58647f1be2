"""A leaderboard as Markdown and as a page. Whatever is put in it stays text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

lazy from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from filingmill_bench_core.intervals import Comparison, Interval
from filingmill_builder.base.files import write_text
from filingmill_builder.model.blocks import Block, Heading, Paragraph, Records, Run
from filingmill_builder.writers.markdown import write


@dataclass(frozen=True, slots=True)
class Point:
    label: str
    cost: float
    score: Interval


@dataclass(frozen=True, slots=True)
class Scatter:
    """Scores from 0 to 1 up the side, and costs from 0 along the bottom."""

    cost_label: str
    score_label: str
    points: list[Point]

    @property
    def ticks(self) -> list[float]:
        """Round costs, from 0 to just past the largest."""
        largest = max((point.cost for point in self.points), default=0.0) or 1.0
        power = 10.0 ** math.floor(math.log10(largest / 5))
        step = next(power * size for size in (1, 2, 5, 10) if power * size * 6 > largest)
        return [round(step * n, 9) for n in range(math.floor(largest / step) + 2)]


@dataclass(frozen=True, slots=True)
class Section:
    """A table under a title, with a `note` below it, and on the page a `plot`."""

    title: str
    headers: list[str]
    rows: list[list[str]]
    note: str = ""
    plot: Scatter | None = None


@dataclass(frozen=True, slots=True)
class Report:
    """A leaderboard's Markdown, and the files that it was written to."""

    markdown: str
    markdown_file: Path
    page_file: Path


def comparison_section(comparisons: Sequence[Comparison], unit: str) -> Section:
    """Paired comparisons as a table. `unit` names the tasks, such as "tables"."""
    return Section(
        "Paired comparisons",
        ["Model", "Against", "Difference in points", "Higher on", "Lower on", "Of", "Verdict"],
        [
            [c.first, c.second, c.points(), str(c.better), str(c.worse), str(c.tasks), c.verdict()]
            for c in comparisons
        ],
        f"Each difference is taken on the {unit} that both were scored on, with its 95% interval.",
    )


def write_report(
    folder: Path, title: str, sections: Sequence[Section], package: str, **context: Any
) -> Report:
    """Write leaderboard.md and leaderboard.html.

    The page is `templates/report.html` of `package`, which extends `leaderboard.html`, fills its
    blocks `style` and `details`, and is given `context`.
    """
    loader = ChoiceLoader([PackageLoader(package), PackageLoader("filingmill_bench_core")])
    templates = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("report.html").render(title=title, sections=sections, **context)
    report = Report(
        _markdown(title, sections), folder / "leaderboard.md", folder / "leaderboard.html"
    )
    write_text(report.markdown_file, report.markdown)
    # A reply may hold half of a surrogate pair, which UTF-8 cannot.
    write_text(report.page_file, page.encode("utf-8", "replace").decode("utf-8"))
    return report


def _markdown(title: str, sections: Sequence[Section]) -> str:
    blocks: list[Block] = [Heading(1, [Run(title)])]
    for section in sections:
        blocks += [Heading(2, [Run(section.title)]), Records(section.headers, section.rows)]
        if section.note:
            blocks.append(Paragraph([Run(section.note)]))
    return write(blocks, "gfm")
