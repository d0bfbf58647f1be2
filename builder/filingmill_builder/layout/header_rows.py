"""Which rows at the top of a table are its header, where no `<th>` says so."""

from typing import Final

from filingmill_builder.layout.pieces import Piece, has_line_under, style_of
from filingmill_builder.model.blocks import BOLD, CENTER, UNDERLINE, Paragraph
from filingmill_builder.model.numbers import NIL, TEXT, VALUE, YEAR

_MOST_HEADER_ROWS: Final = 12
_MOST_TEXT_HEADER_ROWS: Final = 5
_LONGEST_PLAIN_HEADER: Final = 60


def count_header_rows(rows: list[list[Piece]], declared: int) -> int:
    """How many rows at the top name the columns. No cell is left spanning out of them."""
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
        if data[number]:
            if not _is_header_of_figures(
                heads, len(heads) == len(row), count, data[number + 1 : number + 50]
            ):
                break
        elif not _may_be_header(row, heads, count == 0) or (
            count and _is_body(row, heads, rows[count - 1], number > count, figures)
        ):
            break
        count = number + 1
    return count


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
    if is_open_and_labelled and _is_closed(above):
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
