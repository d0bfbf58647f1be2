"""GFM writes a merged cell again in every slot that it covers. This takes the copies out.

Korean forms merge most of their cells, and often beside equal ones, so a copy cannot be told from
its neighbour by the text alone. The source's row with the same texts tells.
"""

import re
from typing import Final

from filingmill_builder.audit.inner_tables import InnerGrid
from filingmill_builder.audit.witness import Grid, Piece, Witness
from filingmill_builder.readback.plain import ABOVE, BODY_ROW, Plain

_SPACING: Final = re.compile("[\\s\u200b|]")


class _Cell:
    def __init__(self, place: Piece) -> None:
        self.place = place
        self.text = ""


def take_out_copies(witness: Witness, plain: Plain) -> None:
    """Mark copies as MultiMarkdown does. A text that marks its spans already is left alone."""
    if any(ABOVE in line or "\t\t" in line for line in plain.lines):
        return
    rows = _source_rows(witness)
    above: list[str] = []
    columns: dict[int, int] = {}
    for number, line in enumerate(plain.lines if rows else []):
        cells = line.split("\t")[:-1]
        keys = [_key(cell) for cell in cells]
        if plain.tables[number] == number:
            columns = {}
        if alike := rows.get(_without_repeats(keys)):
            row, source = alike.pop() if len(alike) > 1 else alike[0]
            for cell, slots in _deal(keys, source, columns):
                first = slots[0]
                if cell.place.row < row and above[first : first + 1] == [cell.text]:
                    cells[first] = ABOVE
                for slot in slots[1:] if cell.place.right - cell.place.left > 1 else []:
                    cells[slot] = ""
            plain.lines[number] = "\t".join(cells) + "\t"
        above = keys if plain.kinds[number] == BODY_ROW else []


def _deal(
    keys: list[str], source: list[_Cell], columns: dict[int, int]
) -> list[tuple[_Cell, range]]:
    """Give each cell its slots. `columns` has the slot of each source column in the rows above."""
    dealt: list[tuple[_Cell, range]] = []
    start = 0
    for index, cell in enumerate(source):
        while start < len(keys) and not keys[start]:
            start += 1
        stop = start
        while stop < len(keys) and keys[stop] == cell.text:
            stop += 1
        if stop == start:
            break
        if index + 1 < len(source) and source[index + 1].text == cell.text:
            stop = min(max(columns.get(source[index + 1].place.left, 0), start + 1), stop)
        columns.setdefault(cell.place.left, start)
        dealt.append((cell, range(start, stop)))
        start = stop
    return dealt


def _source_rows(witness: Witness) -> dict[tuple[str, ...], list[tuple[int, list[_Cell]]]]:
    """The rows of all tables, last first, by their texts. A tall cell is in each."""
    tables: dict[Grid, dict[tuple[int, int], _Cell]] = {}
    for piece in witness.pieces:
        place = piece
        while isinstance(place.grid, InnerGrid) and place.grid.nested:
            place = place.grid.cell
        if place.grid is not None:
            cells = tables.setdefault(place.grid, {})
            cells.setdefault((place.row, place.left), _Cell(place)).text += piece.text
    found: dict[tuple[str, ...], list[tuple[int, list[_Cell]]]] = {}
    for cells in reversed(tables.values()):
        rows: dict[int, list[_Cell]] = {row: [] for row, _ in cells}
        last = max(rows)
        for cell in cells.values():
            cell.text = _key(cell.text)
            for row in range(cell.place.row, min(cell.place.bottom, last + 1)):
                if row in rows and cell.text:
                    rows[row].append(cell)
        for row, inside in reversed(rows.items()):
            inside.sort(key=lambda cell: cell.place.left)
            key = _without_repeats([cell.text for cell in inside])
            if key:
                found.setdefault(key, []).append((row, inside))
    return found


def _key(text: str) -> str:
    """A list's dash is written as a bullet."""
    return _SPACING.sub("", text).replace("•", "-")


def _without_repeats(keys: list[str]) -> tuple[str, ...]:
    shown = [key for key in keys if key]
    return tuple([key for at, key in enumerate(shown) if at == 0 or key != shown[at - 1]])
