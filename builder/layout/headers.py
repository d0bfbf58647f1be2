"""A table's header rows: finding them without `<th>`, and joining headers cut across rows."""

from typing import Final

from builder.layout.pieces import MARK, NIL, TEXT, VALUE, YEAR, Piece
from builder.layout.runs import joined, on_one_line, shared_style
from builder.model import BOLD, CENTER, UNDERLINE, Block, Paragraph

_MOST_HEADER_ROWS: Final = 12
_MOST_TEXT_HEADER_ROWS: Final = 5
_LONGEST_PLAIN_HEADER: Final = 60


def count_header_rows(rows: list[list[Piece]], declared: int) -> int:
    """How many rows at the top name the columns. No cell is left spanning out of them."""
    data = [_is_data(row) for row in rows]
    if declared:
        count = declared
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
    for number, row in enumerate(rows[:_MOST_HEADER_ROWS]):
        heads = [piece for piece in row if piece.cell.column > 0]
        if not heads:
            continue
        unlabelled = len(heads) == len(row)
        if data[number]:
            if not _is_header_of_figures(heads, unlabelled, count, data[number + 1 :]):
                break
        elif not (
            unlabelled
            or all(piece.kind == YEAR or _looks_like_header(piece) for piece in heads)
            or (count == 0 and all(len(piece.text) <= _LONGEST_PLAIN_HEADER for piece in heads))
        ) or (count and not unlabelled and _is_closed(rows[count - 1]) and not _is_closed(row)):
            break
        count = number + 1
    return count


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
    return unlabelled and all(piece.cell.ruled and _style(piece) & BOLD for piece in heads)


def _is_closed(row: list[Piece]) -> bool:
    return all(_has_line_under(piece) for piece in row if piece.cell.column > 0)


def _above_text(rows: list[list[Piece]], data: list[bool]) -> int:
    """Without figures to go by, a header is the top rows that look unlike the rest."""
    for looks in (_is_bold, _is_underscored):
        count = 0
        while count < len(rows) and not data[count] and looks(rows[count]):
            count += 1
        while count and len(rows[count - 1]) == 1 and rows[count - 1][0].cell.column == 0:
            count -= 1
        if 0 < count <= _MOST_TEXT_HEADER_ROWS and count < len(rows):
            closed = [_is_underscored(row) for row in rows[:count]]
            return count if closed[-1] or True not in closed else _last(closed) + 1
    return 0


def _last(flags: list[bool]) -> int:
    return max([at for at, flag in enumerate(flags) if flag])


def _is_bold(row: list[Piece]) -> bool:
    return all(_style(piece) & BOLD or not piece.text for piece in row)


def _is_underscored(row: list[Piece]) -> bool:
    return len(row) > 1 and all(_has_line_under(piece) for piece in row)


def _style(piece: Piece) -> int:
    block = piece.cell.blocks[0]
    return shared_style(block.runs) if isinstance(block, Paragraph) else 0


def _has_line_under(piece: Piece) -> bool:
    return piece.cell.ruled or _style(piece) & UNDERLINE != 0


def _looks_like_header(piece: Piece) -> bool:
    block = piece.cell.blocks[0]
    centred = isinstance(block, Paragraph) and block.align == CENTER
    return centred or piece.cell.ruled or _style(piece) & (BOLD | UNDERLINE) != 0


def join_headers(rows: list[list[Piece]], count: int) -> int:
    """Join cells that stand over the same columns with no line between, and give the rows left.

    |Weighted|Number|
    |price   |of shares|    becomes    |Weighted price|Number of shares|
    """
    for row in rows[:count]:
        for piece in row:
            _unwrap_lines(piece)
    for number in range(1, count):
        above = rows[number - 1]
        if not any(piece.kind == VALUE or piece.kind == MARK for piece in above):
            below = {piece.cell.column: piece for piece in rows[number]}
            rows[number - 1] = [top for top in above if not _joins(top, below.get(top.cell.column))]
    for number in range(count - 1, -1, -1):
        if not rows[number]:
            for top in range(number):
                for piece in rows[top]:
                    piece.cell.rowspan -= top + piece.cell.rowspan > number
            del rows[number]
            count -= 1
    return count


def _joins(top: Piece, bottom: Piece | None) -> bool:
    if bottom is None or top.line is None or bottom.line is None or _has_line_under(top):
        return False
    if top.cell.colspan != bottom.cell.colspan or top.cell.rowspan > 1 or bottom.kind == VALUE:
        return False
    if top.cell.column == 0 and (top.text.endswith((":", ")")) or _style(top) != _style(bottom)):
        return False
    bottom.line.runs = joined(top.line.runs, " ", bottom.line.runs)
    bottom.text = top.text + " " + bottom.text
    bottom.kind = TEXT
    return True


def _unwrap_lines(piece: Piece) -> None:
    """A header's lines are broken only to keep its column narrow."""
    lines: list[Paragraph] = []
    for block in piece.cell.blocks:
        if not isinstance(block, Paragraph) or block.marker:
            return
        lines.append(block)
    first = lines[0]
    for line in lines[1:]:
        first.runs = joined(first.runs, " ", line.runs)
    first.runs = on_one_line(first.runs)
    blocks: list[Block] = [first]
    piece.cell.blocks = blocks
    piece.line = first
