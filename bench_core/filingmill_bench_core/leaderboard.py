"""A leaderboard as Markdown and as a page. Whatever is put in it stays text."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from filingmill_bench_core.scatter import Scatter
from filingmill_builder.base.files import write_text
from filingmill_builder.model.blocks import Block, Heading, Paragraph, Records, Run
from filingmill_builder.writers.markdown import write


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
