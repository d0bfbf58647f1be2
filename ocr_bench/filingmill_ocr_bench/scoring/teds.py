"""TEDS, the tree-edit-distance similarity of Zhong, ShafieiBavani and Jimeno Yepes (2019).

Each table is a tree of rows and cells, with no `thead`, `tbody` or styles. Such a tree is only two
levels deep, so the exact distance can be had a row of the matrix at a time.
"""

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from filingmill_builder.model.blocks import Cell, Table
from filingmill_ocr_bench.tables import filled

type _Costs = NDArray[np.float64]


def teds(key: Table, prediction: Table) -> tuple[float, float]:
    """TEDS and TEDS-S, which looks at the rows, cells and spans and not at the text."""
    rows, other_rows = filled(key), filled(prediction)
    cells, others = [c for row in rows for c in row], [c for row in other_rows for c in row]
    spans, other_spans = (
        np.array([c.colspan + 1j * c.rowspan for c in x]) for x in (cells, others)
    )
    structure = (spans[:, None] != other_spans).astype(float)
    text = cdist(_texts(cells), _texts(others), scorer=Levenshtein.normalized_distance)
    widths, other_widths = [len(row) for row in rows], [len(row) for row in other_rows]
    nodes = 1 + max(len(rows) + len(cells), len(other_rows) + len(others))
    whole, shape = (
        max(0.0, 1 - _distance(costs, widths, other_widths) / nodes)
        for costs in (np.maximum(structure, text), structure)
    )
    return whole, shape


def _texts(cells: list[Cell]) -> list[str]:
    return [" ".join(cell.text.split()) for cell in cells]


def _distance(renames: _Costs, widths: list[int], other_widths: list[int]) -> float:
    """Zhang and Shasha's recurrence, over the nodes in postorder: a row comes after its cells."""
    sizes = np.array(other_widths)
    row_nodes = np.cumsum(sizes + 1) - 1
    count = row_nodes[-1] + 1
    is_cell = np.ones(count, bool)
    is_cell[row_nodes] = False
    children = np.zeros(count)
    children[row_nodes] = sizes
    leftmost = np.arange(count) - children.astype(int)

    def following(last: _Costs, before_subtree: _Costs, subtrees: _Costs) -> _Costs:
        costs = last + 1
        costs[1:] = np.minimum(costs[1:], before_subtree[leftmost] + subtrees)
        return _with_insertions(costs)

    forest = np.arange(count + 1.0)
    start = 0
    for width in widths:
        before_row, own = forest, renames[start : start + width]
        for cell in own:
            subtrees = 1 + children
            subtrees[is_cell] = cell
            forest = following(forest, forest, subtrees)
        subtrees = np.full(count, 1.0 + width)
        subtrees[row_nodes] = _row_distances(own, sizes)
        forest = following(forest, before_row, subtrees)
        start += width
    return float(forest[-1])


def _row_distances(renames: _Costs, sizes: NDArray[np.int_]) -> _Costs:
    """The edit distance from one row's cells to those of each row of the other table."""
    steps = np.arange(sizes.max() + 1)
    places = np.minimum((np.cumsum(sizes) - sizes)[:, None] + steps[:-1], sizes.sum() - 1)
    costs = np.tile(steps.astype(float), (len(sizes), 1))
    for cell in renames:
        last, costs = costs, costs + 1
        costs[:, 1:] = np.minimum(costs[:, 1:], last[:, :-1] + cell[places])
        costs = _with_insertions(costs)
    return costs[np.arange(len(sizes)), sizes]


def _with_insertions(costs: _Costs) -> _Costs:
    steps = np.arange(costs.shape[-1])
    return np.minimum.accumulate(costs - steps, axis=-1) + steps
