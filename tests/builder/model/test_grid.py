"""The grid builder places cells around the spans from rows above."""

import pytest

from filingmill_builder.base.errors import InputError
from filingmill_builder.model.blocks import Cell, Paragraph, Run
from filingmill_builder.model.grid import Grid


def blocks(text):
    return [Paragraph([Run(text)])]


def test_cells_that_follow_one_another_pass_a_span_which_ends_with_the_table():
    grid = Grid()
    for row in [[("a", 1, 9), ("b", 2, 1)], [("", 1, 1), ("c", 1, 1)]]:
        grid.start_row()
        for text, colspan, rowspan in row:
            grid.start_cell(colspan, rowspan)
            if text:
                grid.end_cell(blocks(text), False)
    table = grid.finish()
    assert table.grid() == [["a", "b", "b"], ["a", "", "c"]]
    assert table.rows[0][0].rowspan == 2


def test_a_cell_that_states_a_taken_place_covers_no_other():
    grid = Grid()
    grid.add(0, Cell(blocks("a"), 1, rowspan=2))
    grid.add(1, Cell(blocks("b"), 0, colspan=3))
    grid.add(1, Cell(blocks("c"), 1))
    assert grid.finish().grid() == [["", "a", ""], ["b", "a", "c"]]


def test_a_place_far_beyond_the_cells_is_refused():
    with pytest.raises(InputError, match="is damaged"):
        Grid().add(60_000, Cell(blocks("a"), 0))
