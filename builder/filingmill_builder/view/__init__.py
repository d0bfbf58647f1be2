"""One self-contained page with a filing's source and its conversion side by side.

A place on the page is an offset in the filing's Markdown. Each side has *stops*, elements whose
`data-at` is such an offset, and the page's script keeps equal offsets level.
"""

import base64
import hashlib
import os
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

lazy from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from filingmill_builder.base import limits
from filingmill_builder.base.files import write_bytes
from filingmill_builder.base.outputs import output_file
from filingmill_builder.convert import read_filing
from filingmill_builder.convert.batch import outcome_of
from filingmill_builder.convert.filing import FilingDraft, Piece
from filingmill_builder.convert.result import Filing
from filingmill_builder.inputs import Input
from filingmill_builder.model.blocks import Heading
from filingmill_builder.model.document import Document
from filingmill_builder.model.reading import Options
from filingmill_builder.readers.submission.summary import document_heading
from filingmill_builder.view.drawing import Drawing, markdown_html, page_label
from filingmill_builder.view.figures import figures_by_table
from filingmill_builder.view.places import Fault, Side
from filingmill_builder.view.sources import Shown, header_source, source_of

_OPENING = b"<!DOCTYPE html>\n<html lang="
_MOST_LISTED = 200


@dataclass(frozen=True, slots=True)
class View:
    """The page at `path`, which shows `conversion`."""

    path: Path
    conversion: Filing


class _Pair(NamedTuple):
    """A document's two sides. `drawn` and `raw` are HTML."""

    title: str
    is_sound: bool
    side: Side
    source: Shown
    drawn: str
    raw: str

    @property
    def outline(self) -> list[tuple[Heading, int]]:
        """Each heading, and how far it lies below the outermost."""
        headings = [block for block in self.side.blocks if isinstance(block, Heading)]
        top = min((heading.level for heading in headings), default=0)
        return [(heading, heading.level - top) for heading in headings]


def write_view(found: Input, output: str | os.PathLike[str] | None, options: Options) -> View:
    name = found.name.rpartition("/")[2] or "filing"
    path = Path(output_file(output or ".", [found.location], f"{name}.view.html", (_OPENING,)))
    with found.open() as body:
        limits.check_size(len(body), limits.VIEW_BYTES)
        draft = read_filing(body, found.name, options)
        filing = draft.conversion()
        page = _page(name, draft, filing)
    write_bytes(path, page.encode("utf-8", "replace"), durable=False)
    return View(path, filing)


@cache
def _template() -> Template:
    style, script = (
        files(__name__).joinpath(file).read_text("utf-8") for file in ("page.css", "page.js")
    )
    environment = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        style=style,
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        most_listed=_MOST_LISTED,
        page_label=page_label,
    )
    return environment.get_template("page.html")


def _page(name: str, draft: FilingDraft, filing: Filing) -> str:
    pairs = list(_pairs(draft, filing))
    left_out = Counter(f"{each.reason}: {each.text[:200]}" for each in filing.audit.omissions)
    return _template().render(
        name=name,
        status=outcome_of("", filing).status,
        audit=filing.audit,
        pairs=pairs,
        first=int(bool(filing.header) and len(pairs) > 1),
        findings=_findings(filing, [pair.side for pair in pairs]),
        plain=[
            (f"{pair.title}: {filing.markdown[block.start : block.end][:80]}", block.start)
            for pair in pairs
            for block in pair.side.blocks
            if block.plain
        ],
        unread=[(cause, None) for cause in filing.unread],
        omitted=[(f"{text} (×{n:,})" if n > 1 else text, None) for text, n in left_out.items()],
    )


def _findings(filing: Filing, sides: list[Side]) -> list[tuple[str, int | None]]:
    """Each of the audit's findings in words, with its place."""
    placed: list[tuple[str, int | None]] = [
        (str(fault.finding), fault.at) for side in sides for fault in side.faults
    ]
    listed = {text for text, _ in placed}
    return placed + [(text, None) for text in filing.audit.missing if text not in listed]


def _pairs(draft: FilingDraft, filing: Filing) -> Iterator[_Pair]:
    figures = figures_by_table(filing)
    pieces: list[Piece | None] = [None, *draft.pieces] if filing.header else [*draft.pieces]
    for piece, side in zip(pieces, _sides(filing), strict=True):
        is_sound = not side.faults
        if piece is None:
            title, source = "Header", header_source(draft.header_source, side)
        else:
            title, written = _title(piece), piece.written
            source = source_of(written, draft.pictures, side)
            is_sound = bool(written and written.audit.passed and not written.reading.unread)
            is_sound = is_sound and not piece.causes
        drawn = Drawing(side, figures).html()
        yield _Pair(title, is_sound, side, source, drawn, markdown_html(side))


def _title(piece: Piece) -> str:
    """Such as `EX-21: Subsidiaries (ex21.htm)`."""
    title, name = document_heading(piece.part).text, piece.part.file_name
    return f"{title} ({name})" if name and name != title else title


def _sides(filing: Filing) -> list[Side]:
    """The header, if there is one, and each document."""
    documents, markdown = list(filing.documents), filing.markdown
    if filing.header:
        end = documents[0].start - 1 if documents else len(markdown)
        documents.insert(0, Document("", "", "header", 0, end, filing.header))
    sides = [Side(markdown, each.start, each.end, each.blocks, [], []) for each in documents]
    for page in filing.pages:
        sides[page.document + bool(filing.header)].pages.append(page)
    if filing.audit.findings:
        lines = [0, *accumulate(len(line) + 1 for line in markdown.split("\n"))]
        starts = [side.start for side in sides]
        named = {each.file_name or each.type: each.start for each in documents}
        for finding in filing.audit.findings:
            at = named.get(finding.document, 0)
            if finding.line:
                at = lines[min(finding.line, len(lines)) - 1]
            side = sides[bisect_right(starts, at) - 1]
            side.faults.append(Fault(finding, min(at, side.end)))
    return sides
