"""Which rows at the top of a table are its header, where no `<th>` says so."""

import re
from typing import Final

from filingmill_builder.layout.draft import KOREAN
from filingmill_builder.layout.tables.pieces import Piece, TableDraft, has_line_under, style_of
from filingmill_builder.model.blocks import BOLD, CENTER, UNDERLINE, Paragraph
from filingmill_builder.model.numbers import NIL, TEXT, VALUE, YEAR

_MOST_HEADER_ROWS: Final = 12
_MOST_TEXT_HEADER_ROWS: Final = 5
_LONGEST_PLAIN_HEADER: Final = 60
_MOST_TITLE_ROWS: Final = 2
_PERIOD_WORDS: Final = re.compile(
    r"\b(?:end(?:ed|ing)|as (?:of|at)|fiscal|months?|quarters?|weeks|years|[qh][1-4]|period"
    r"|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|thousands|millions|billions|dollars"
    r"|(?:january|february|march|april|june|july|august|september|october|november|december))\b",
    re.IGNORECASE,
)
_DATED_EVENT: Final = re.compile(
    r"\b(?:built|renovated|founded|since|matur|expir|acquired|opened|vintage|constructed|elected"
    r"|appointed|joined|established|incorporated|completed|installed|issued)",
    re.IGNORECASE,
)


def find_header(draft: TableDraft) -> None:
    """Decide how many rows at the top name the columns. No cell is left spanning out of them."""
    declared = draft.header_rows
    if draft.language == KOREAN and not declared:
        return
    draft.header_rows = _count_header_rows(draft.rows, declared)


def further_headers(draft: TableDraft) -> list[int]:
    """The rows at which another table starts: a header as full as the first, among figures."""
    rows, count = draft.rows, draft.header_rows
    depth = _depth(rows[:count])
    cuts: list[int] = []
    last_figures = -1
    spanned_until = 0
    for number in range(count if depth else len(rows), len(rows)):
        row = rows[number]
        if _is_data(row):
            if (
                last_figures >= 0
                and number - last_figures > 1
                and spanned_until <= last_figures + 1
            ):
                cuts += _start_of_table(rows, last_figures + 1, number, depth)
            last_figures = number
            spanned_until = max(spanned_until, number + max([p.cell.rowspan for p in row]))
    return cuts


def _depth(header: list[list[Piece]]) -> int:
    """How many levels a header has, where the lines of one name are one level."""
    levels = [[(p.cell.column, p.cell.colspan) for p in row if p.cell.column] for row in header]
    ends = [{column + span for column, span in level} for level in levels if level]
    spans = [max([span for _, span in level]) for level in levels if level]
    return sum(
        [at == 0 or (spans[at - 1] > 1 and ends[at] != ends[at - 1]) for at in range(len(ends))]
    )


def _start_of_table(rows: list[list[Piece]], start: int, stop: int, depth: int) -> list[int]:
    """Where, in the rows without figures from `start` to `stop`, a whole header begins."""
    named = [at for at in range(start, stop) if rows[at][-1].cell.column > 0]
    if not named or stop - start > _MOST_HEADER_ROWS:
        return []
    heads = [piece for at in named for piece in rows[at] if piece.cell.column > 0]
    if not all(_stands_out(piece) or piece.kind == YEAR for piece in heads):
        return []
    if not any(_stands_out(piece) for piece in heads) or _is_plain_text_row(rows, named[0], stop):
        return []
    columns = {piece.cell.column + at for piece in heads for at in range(piece.cell.colspan)}
    singles = {piece.cell.column for piece in heads}
    figures = {piece.cell.column for piece in rows[stop] if piece.cell.column and piece.text}
    # A band over all the columns, such as a period, still needs the header above it.
    if len(figures - columns) > 0 or 2 * len(figures - singles) > len(figures) - (len(figures) > 1):
        return []
    if _depth([rows[at] for at in named]) < depth:
        return []
    first = named[0]
    while first > max(start, named[0] - _MOST_TITLE_ROWS) and _is_title_row(rows[first - 1]):
        first -= 1
    return [first]


def _stands_out(piece: Piece) -> bool:
    return piece.cell.ruled or style_of(piece) & (BOLD | UNDERLINE) != 0


def _is_plain_text_row(rows: list[list[Piece]], number: int, figures: int) -> bool:
    """A labelled row of words in the style of the figures, such as `Rating|AA|A`, is data too."""
    row = rows[number]
    if row[0].cell.column > 0 or _are_years_or_units(row[1:]):
        return False
    has_rule = _is_closed(row) and not _is_closed(rows[figures])
    return not has_rule and not (_is_bold(row[1:]) and not _is_bold(rows[figures][1:]))


def _is_title_row(row: list[Piece]) -> bool:
    return _is_bold(row) or _is_bracketed(row[0]) or _PERIOD_WORDS.search(row[0].text) is not None


def _count_header_rows(rows: list[list[Piece]], declared: int) -> int:
    data = [_is_data(row) for row in rows]
    if declared and sum(data[max(declared - 2, 0) : declared]) < 2:
        count = declared
    elif _is_captions(rows[-1]) and len(rows) > 1:
        count = 0
    elif True in data[: _MOST_HEADER_ROWS + 1] and _is_mostly_figures(rows, data):
        count = _above_figures(rows, data)
    else:
        count = _above_text(rows, data)
    top = 0
    while top < count < len(rows):
        for piece in rows[top]:
            bottom = top + piece.cell.rowspan
            if count < bottom < len(rows) and True not in data[count:bottom]:
                count = bottom
        top += 1
    if count >= len(rows):
        return 0
    for top in range(count):
        if any(top + piece.cell.rowspan > count for piece in rows[top]):
            return _clip_spans(rows, count)
    return count


def _clip_spans(rows: list[list[Piece]], count: int) -> int:
    """A label that spans down into figures is theirs, so the header ends above it."""
    for top in range(count):
        for piece in rows[top]:
            if top + piece.cell.rowspan > count:
                return _clip_spans(rows, top)
    return count


def _is_data(row: list[Piece]) -> bool:
    for piece in row:
        if (piece.kind == VALUE or piece.kind == NIL) and piece.cell.column > 0:
            return True
    return False


def _is_mostly_figures(rows: list[list[Piece]], data: list[bool]) -> bool:
    first = data.index(True)
    if 2 * data.count(True) < sum([len(row) > 1 for row in rows[first:]]):
        return False
    return not any(len(row) == 2 and row[0].text.endswith(":") for row in rows[:1])


def _above_figures(rows: list[list[Piece]], data: list[bool]) -> int:
    """Rows above the first figure, less section labels and rows that are data in words."""
    count = 0
    figures = [row for number, row in enumerate(rows[: 2 * _MOST_HEADER_ROWS]) if data[number]]
    is_grid = len(figures) > 2 and all(_is_closed(row) for row in figures)
    for number, row in enumerate(rows[:_MOST_HEADER_ROWS]):
        heads = [piece for piece in row if piece.cell.column > 0]
        if not heads:
            continue
        if count and is_grid and not _goes_on_in_grid(heads, rows[count - 1]):
            break
        if _has_years_as_values(row, heads, rows[count - 1] if count else []):
            break
        if data[number]:
            if not _is_header_of_figures(
                heads, len(heads) == len(row), count, data[number + 1 : number + 50]
            ):
                break
        elif not count:
            if not _may_be_header(row, heads, True):
                break
        elif not (
            _may_be_header(row, heads, False) or _name_parts_of(heads, rows[count - 1], figures)
        ) or _is_body(row, heads, rows[count - 1], number > count, figures):
            break
        count = number + 1
    return count


def _has_years_as_values(row: list[Piece], heads: list[Piece], above: list[Piece]) -> bool:
    """`Year built|1987|1994` is data, while `Fiscal year|2024|2023` names the columns."""
    years = [int(piece.text[:4]) for piece in heads if piece.kind == YEAR]
    if not years or len(heads) == len(row) or _is_bracketed(row[0]):
        return False
    if _PERIOD_WORDS.search(row[0].text) or _is_bold(heads):
        return False
    if _DATED_EVENT.search(row[0].text):
        return True
    names = [piece for piece in above if piece.cell.column > 0]
    if _is_closed(heads) and not (names and _is_closed(names)):
        return False
    if any(piece.cell.colspan > 1 or _PERIOD_WORDS.search(piece.text) for piece in names):
        return False
    distinct = sorted(set(years))
    return distinct[-1] - distinct[0] >= len(distinct) or (len(names) > 0 and len(distinct) > 1)


def _goes_on_in_grid(heads: list[Piece], above: list[Piece]) -> bool:
    """Where every row is ruled, a rule is no sign of a header."""
    return (
        _is_bold(heads)
        or any(piece.cell.colspan > 1 or piece.cell.rowspan > 1 for piece in above)
        or not _is_closed(above)
        or _are_years_or_units(heads)
    )


def _may_be_header(row: list[Piece], heads: list[Piece], is_first: bool) -> bool:
    return (
        len(heads) == len(row)
        or all(piece.kind == YEAR or _looks_like_header(piece) for piece in heads)
        or (is_first and all(len(piece.text) <= _LONGEST_PLAIN_HEADER for piece in heads))
    )


def _is_body(
    row: list[Piece],
    heads: list[Piece],
    above: list[Piece],
    after_label: bool,
    figures: list[list[Piece]],
) -> bool:
    """Whether a row of words, between the header so far and the first figure, is a row of data."""
    is_open_and_labelled = len(heads) < len(row) and not _is_closed(row)
    if is_open_and_labelled and _is_closed(above) and not _name_parts_of(heads, above, figures):
        return True
    if _are_years_or_units(heads):
        return False
    if any(_recurs(piece, figures) for piece in heads):
        return True
    # Only a header that spans columns still needs another under it.
    if any(piece.cell.colspan > 1 for piece in above if piece.cell.column > 0):
        return False
    if after_label and _is_closed(above):
        return not _is_closed(row)
    is_bold = _is_bold(heads)
    return (
        is_open_and_labelled
        and is_bold != _is_bold(above[-1:])
        and is_bold == _is_bold(figures[0][-1:])
    )


def _name_parts_of(heads: list[Piece], above: list[Piece], figures: list[list[Piece]]) -> bool:
    """Whether words stand over the figures of several columns that one header above them spans."""
    amounts = {piece.cell.column for row in figures for piece in row if piece.kind == VALUE}
    for group in above:
        start, end = group.cell.column, group.cell.column + group.cell.colspan
        if (
            start > 0
            and sum([start <= p.cell.column < end and p.cell.column in amounts for p in heads]) > 1
        ):
            return True
    return False


def _recurs(piece: Piece, figures: list[list[Piece]]) -> bool:
    """Whether the same words stand in the same column in a row of data."""
    if piece.kind != TEXT or not piece.text:
        return False
    column = piece.cell.column
    return any(
        one.cell.column == column and one.text == piece.text for row in figures for one in row
    )


def _are_years_or_units(heads: list[Piece]) -> bool:
    return all(piece.kind == YEAR or _is_bracketed(piece) for piece in heads)


def _is_bracketed(piece: Piece) -> bool:
    return piece.kind == TEXT and piece.text.startswith("(") and piece.text.endswith(")")


def _is_captions(row: list[Piece]) -> bool:
    """`(Address)|(Zip Code)` ends a form, whose fields stand over their names."""
    return (
        all(_is_bracketed(piece) for piece in row)
        and any(len(p.text) > 8 for p in row)
        and len(row) > 1
    )


def _is_header_of_figures(
    heads: list[Piece], unlabelled: bool, count: int, later: list[bool]
) -> bool:
    """`-10%|+10%` or `1|2|3` in bold over a rule can only be told from data by its look."""
    if True not in later or not (unlabelled or count == 0):
        return False
    if any(piece.kind == NIL or (piece.kind == VALUE and "," in piece.text) for piece in heads):
        return False
    if 2 * sum([piece.kind == VALUE for piece in heads]) <= len(heads):
        return all(_looks_like_header(piece) for piece in heads) and _is_closed(heads)
    return unlabelled and all(piece.cell.ruled and style_of(piece) & BOLD for piece in heads)


def _is_closed(row: list[Piece]) -> bool:
    return all(has_line_under(piece) for piece in row if piece.cell.column > 0)


def _above_text(rows: list[list[Piece]], data: list[bool]) -> int:
    """Without figures to go by, a header is the top rows that look unlike the rest."""
    for by_rules in (False, True):
        looks = _is_underscored if by_rules else _is_bold
        count = 0
        while count < len(rows) and not data[count] and looks(rows[count]):
            count += 1
        while count and len(rows[count - 1]) == 1 and rows[count - 1][0].cell.column == 0:
            count -= 1
        if 0 < count <= _MOST_TEXT_HEADER_ROWS and count < len(rows):
            if by_rules and _is_underscored(rows[count]):
                return 1  # every row is ruled
            closed = [_is_underscored(row) for row in rows[:count]]
            return count if closed[-1] or True not in closed else _last(closed) + 1
    return 0


def _last(flags: list[bool]) -> int:
    return max([at for at, flag in enumerate(flags) if flag])


def _is_bold(row: list[Piece]) -> bool:
    return all(style_of(piece) & BOLD or not piece.text for piece in row)


def _is_underscored(row: list[Piece]) -> bool:
    return len(row) > 1 and all(has_line_under(piece) for piece in row)


def _looks_like_header(piece: Piece) -> bool:
    block = piece.cell.blocks[0]
    centred = isinstance(block, Paragraph) and block.align == CENTER
    return centred or piece.cell.ruled or style_of(piece) & (BOLD | UNDERLINE) != 0
