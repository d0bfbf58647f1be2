"""What pointing at a figure shows, and where the figures of a fixed-width table are typed."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from html import escape

from filingmill_builder.convert.result import Filing
from filingmill_builder.model.blocks import Block, Fixed, Records
from filingmill_builder.model.figure import Figure

_TYPED = re.compile(r"\.?(?<!\.\.)\d(?:[\d,]*\d)?(?:\.\d+)?|(?<![^\s$])[-–—]{1,3}(?![^\s%])")
_IN_A_COLUMN = re.compile(r"(?:\s\s|\.\.\s?|\$\s?)[-(]?\Z")


def is_bulk(block: Block) -> bool:
    """Whether it is a table so long that the model keeps no rows of it."""
    return isinstance(block, Records) and not block.rows


def figures_by_table(filing: Filing) -> dict[int, list[Figure]]:
    """Each table's figures, under the place where the table starts."""
    documents = [
        replace(each, blocks=[block for block in each.blocks if not is_bulk(block)])
        for each in filing.documents
    ]
    return {x.start: x.figures for x in replace(filing, documents=tuple(documents)).tables}


def reading_attribute(figure: Figure) -> str:
    """The attribute from which the page's script fills the card, a line for each of its fields."""
    period = figure.period_end and figure.period_end.isoformat()
    fields = (
        "" if figure.value is None else f"{figure.value:,f}",
        figure.unit,
        f"{figure.months} months to {period}" if period and figure.months else period,
        " › ".join(filter(None, [*figure.parents, figure.label])),
        " › ".join(figure.headers),
        figure.scale_from,
        figure.period_from,
        " ".join(figure.marks),
        figure.concept,
    )
    lines = "\n".join([field.replace("\n", " ") if field else "" for field in fields])
    return f' data-reading="{escape(lines)}"'


def typed_figures(block: Fixed, figures: list[Figure]) -> Iterator[tuple[int, int, Figure]]:
    """Each figure with its range in the block's text. One whose place is in doubt is left out."""
    rows = block.typed_rows()
    if rows is None or not rows.starts:
        return
    first_row = rows.table.header_rows
    alike: dict[tuple[int, str], list[Figure]] = defaultdict(list)
    for figure in figures:
        digits = _TYPED.search(figure.text)
        if digits and 0 <= figure.row - first_row < len(rows.starts):
            alike[rows.starts[figure.row - first_row], digits[0]].append(figure)
    edges = [*sorted(rows.starts), len(block.text) + 1]
    typed: dict[tuple[int, str], list[re.Match[str]]] = defaultdict(list)
    for match in _TYPED.finditer(block.text, edges[0]):
        typed[edges[bisect_right(edges, match.start()) - 1], match[0]].append(match)
    for key, same in alike.items():
        matches = typed[key]
        if len(matches) != len(same):  # the row's label has the same number
            before = [block.text[max(match.start() - 4, 0) : match.start()] for match in matches]
            matches = [m for m, x in zip(matches, before, strict=True) if _IN_A_COLUMN.search(x)]
        if len(matches) == len(same):
            for match, figure in zip(matches, same, strict=True):
                yield match.start(), match.end(), figure
