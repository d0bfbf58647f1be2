"""Whether an extractor left each figure under its headers, by the audit's alignment."""

from filingmill_builder.audit.check import align
from filingmill_builder.audit.witness import AMOUNT, TEXT, Grid, Piece, Witness
from filingmill_builder.retrieval.measure.truth import Text


def figures_in_place(texts: list[Text], output: str) -> list[tuple[bool, str]]:
    """For each figure that has a header in the original: whether it is in place, and its name."""
    witness, grids = _witness_of(texts)
    alignment = align(witness, output)
    misplaced = {fault.piece for fault in alignment.faults}
    table_of = alignment.cursor.plain.tables
    results: list[tuple[bool, str]] = []
    for grid in grids:
        figures = [x for x in grid.pieces if x.kind == AMOUNT and x.left > grid.first_column]
        heads = [x for x in grid.pieces if figures and x.row < figures[0].row and x.kind == TEXT]
        heads = [x for x in heads if x.left > grid.first_column and not x.optional]
        for figure in figures:
            over = [x for x in heads if x.left <= figure.left and figure.right <= x.right]
            if over:
                is_placed = figure.start >= 0 and table_of[figure.line] >= 0
                is_placed = is_placed and figure not in misplaced and all(map(_is_written, over))
                results.append((is_placed, f"{over[-1].text}: {figure.text}"))
    return results


def _is_written(header: Piece) -> bool:
    return header.start >= 0 or header.twin is not None


def _witness_of(texts: list[Text]) -> tuple[Witness, list[Grid]]:
    witness = Witness()
    grids: dict[int, Grid] = {}
    for text, table, row, bottom, left, right, nested in texts:
        if not text:
            witness.end_page()
        elif not table:
            witness.add_text(text)
        else:
            grid = grids.get(table) or grids.setdefault(table, Grid(nested=nested))
            witness.add_to_cell(grid, text, -1, row, bottom, left, right)
    return witness, list(grids.values())
