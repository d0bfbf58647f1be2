"""A PDF's pages as the audit's marks, and which lines in their margins may be left out."""

import re
from itertools import pairwise
from typing import Final

from filingmill_builder.audit.furniture import mark_furniture
from filingmill_builder.audit.pdf_tracing import PAGE, Mark, Strip
from filingmill_builder.audit.witness import AMOUNT, NIL, Witness, kind_of
from filingmill_builder.parse.pdf.page import Pdf, Span

_VALUES: Final = (AMOUNT, NIL)
_MARGIN: Final = 0.15
_EDGE_LINES: Final = 9
_RUNNING_LINES: Final = 3
_NUMBER: Final = re.compile(r"\d{1,4}")
_HAS_VALUES: Final = re.compile(r"[$%]|\d,\d{3}|^\(\w{1,2}\) |thousands|millions|단위", re.I)

type _Line = list[Mark]


def strip_of(pdf: Pdf) -> tuple[Strip, list[int]]:
    """The strip, and the index of the page that each of its sheets is on."""
    strip, witness = Strip(), Witness()
    pages: list[int] = []
    edges: list[_Line] = []
    running: dict[tuple[str, int], list[_Line]] = {}
    for index, page in enumerate(pdf.pages):
        if index in pdf.recognised:
            words = pdf.recognised[index].text.split()
            layers, loose = [], words
        else:
            layers, loose = page.layers, page.asides
        for layer in layers:
            marks = [Mark(span, len(pages)) for span in _with_signs_attached(layer.spans)]
            for mark in marks:
                mark.in_margin = not _MARGIN < mark.middle % PAGE / layer.height < 1 - _MARGIN
            lines = _lines(marks)
            for line in lines[:_EDGE_LINES] + lines[_EDGE_LINES:][-_EDGE_LINES:]:
                witness.add_text(_text(line))
                edges.append(line)
            for line in _apart(lines) + _apart(lines[::-1]):
                shape = "".join(_NUMBER.sub("", _text(line)).split())
                running.setdefault((shape, round(line[0].span.top / 8)), []).append(line)
            witness.add_page_break()
            strip.add_sheet(marks + _free(loose, len(pages)), layer.levels, layer.uprights)
            pages.append(index)
            loose = []
        if loose:
            strip.add_sheet(_free(loose, len(pages)), [], [])
            pages.append(index)
    mark_furniture(witness)
    pairs = zip(edges, witness.pieces, strict=True)
    optional = [line for line, piece in pairs if piece.left_out_as]
    for lines in running.values():
        optional += _repeats(lines, strip)
    for line in optional:
        for mark in line:
            mark.optional = mark.in_margin = True
    return strip, pages


def _with_signs_attached(spans: list[Span]) -> list[Span]:
    """A page has many a `$`, `%` or lone letter, each of which is known only by what it touches."""
    by_height: dict[int, list[int]] = {}
    for index, each in enumerate(spans):
        by_height.setdefault(round(each.bottom), []).append(index)
    joined: list[Span | None] = list(spans)
    for indexes in by_height.values():
        indexes.sort(key=lambda index: spans[index].left)
        for at, following in pairwise(indexes):
            span, other = joined[at], spans[following]
            if span is None or min(len(spans[at].text), len(other.text)) > 3:
                continue
            text, more = span.text.strip(), other.text.strip()
            opens = text in "$€£¥₩" and kind_of(more) in _VALUES
            opens = opens and not _is_parted(span, other, spans, by_height)
            closes = more in ")%" and other.left - span.right < 2 * span.size
            if opens or (closes and kind_of(text) in _VALUES):
                whole = other._replace(text=f"{text} {other.text}", spaces=(other.left,))
                joined[at], joined[following] = None, whole._replace(left=(span, other)[opens].left)
            elif len(spans[at].text) == len(more) == 1 and _is_spelled_on(span, other):
                whole = span._replace(text=text + other.text, right=other.right)
                joined[at], joined[following] = None, whole
    return [span for span in joined if span is not None]


def _is_parted(
    sign: Span, figure: Span, spans: list[Span], by_height: dict[int, list[int]]
) -> bool:
    """Whether a sign's own figure stands before this one, a little higher or lower."""
    heights = range(round(sign.bottom - 0.7 * sign.size), round(sign.bottom + 0.7 * sign.size) + 1)
    near = [spans[index] for height in heights for index in by_height.get(height, [])]
    return any(sign.left < span.left < figure.left for span in near)


def _is_spelled_on(span: Span, other: Span) -> bool:
    return span.left < span.right and abs(other.left - span.right) < 0.1 * span.size


def _free(texts: list[str], sheet: int) -> list[Mark]:
    """Marks for text that has no place on its page."""
    marks = [Mark(Span(f"{text} ", 0, 0.0, 0.0, 0.0, 0.0, 10.0, -1), sheet) for text in texts]
    for mark in marks:
        mark.free = True
    return marks


def _lines(marks: list[Mark]) -> list[_Line]:
    lines: list[_Line] = []
    for mark in sorted(marks, key=lambda mark: mark.middle):
        if not lines or mark.middle - lines[-1][0].middle > 0.5 * max(mark.size, lines[-1][0].size):
            lines.append([])
        lines[-1].append(mark)
    return [sorted(line, key=lambda mark: mark.left) for line in lines]


def _text(line: _Line) -> str:
    text = line[0].text
    for at in range(1, len(line)):
        text += " " * (line[at].left - line[at - 1].right > 0.12 * line[at].size) + line[at].text
    return text


def _apart(lines: list[_Line]) -> list[_Line]:
    """Those of `lines`, which start at a page's edge, that a gap parts from the page's body."""
    count = 0
    for at, line in enumerate(lines[:_RUNNING_LINES]):
        if not line[0].in_margin:
            break
        inner = lines[at + 1][0].middle if at + 1 < len(lines) else PAGE / 2
        if abs(inner - line[0].middle) > 1.5 * line[0].size:
            count = at + 1
    return lines[:count]


def _repeats(lines: list[_Line], strip: Strip) -> list[_Line]:
    """The copies of a line that may go: all if it counts the pages, or else all but the first."""
    texts = [_text(line) for line in lines]
    if len(lines) < 2 or _HAS_VALUES.search(texts[0]):
        return []
    numbers = [set(map(int, _NUMBER.findall(text))) for text in texts]
    # The first may go too if the page's own text says the same.
    first = lines[0][0]
    is_said = any(x.text == texts[0] and x is not first for x in strip.sheets[first.sheet])
    gone = [lines[0]] if is_said else []
    for at in range(1, len(lines)):
        steps = {new - old for new in numbers[at] - numbers[at - 1] for old in numbers[at - 1]}
        if lines[at][0].sheet - lines[at - 1][0].sheet in steps:
            gone += lines[at - 1 : at + 1]
        elif texts[at] == texts[at - 1]:
            gone.append(lines[at])
    return gone
