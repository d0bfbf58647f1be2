"""A real table made into a new one with the same shape and arithmetic."""

import re
from collections.abc import Sequence
from random import Random

from filingmill_ocr_bench.sheet import Sheet
from filingmill_ocr_bench.synthesis.discovery import discover
from filingmill_ocr_bench.synthesis.figures import (
    NUMBER,
    YEAR,
    find_figures,
    read_number,
    with_units,
)
from filingmill_ocr_bench.synthesis.relations import Relation, holds
from filingmill_ocr_bench.synthesis.values import DISTINCTIVE_DIGITS, renew
from filingmill_ocr_bench.synthesis.wording import Rewriter

_ATTEMPTS = 3


def disguise(
    source: Sheet, names: Sequence[str], known: Sequence[Relation], random: Random
) -> tuple[Sheet, list[Relation]] | None:
    """The new table and its relations, or None if they cannot all be kept.

    The checks read the finished text afresh, so they do not depend on how it was made.
    """
    figures = find_figures(source)
    relations = discover(figures, known)
    taken = distinctive_figures(source)
    for _ in range(_ATTEMPTS):
        renewed = renew(figures, relations, taken, random)
        if renewed is None:
            return None
        new, warp = renewed
        rewrite = Rewriter(source, names, warp, random)
        sheet = source.with_boxes(
            with_units(box, new[box.place].units) if box.place in new else rewrite(box)
            for box in source.boxes
        )
        shown = find_figures(sheet)
        true = all(holds(relation, shown) for relation in relations)
        if true and taken.isdisjoint(distinctive_figures(sheet)):
            return sheet, relations
    return None


def distinctive_figures(sheet: Sheet) -> frozenset[str]:
    """The significant digits of each number that is long enough to search for."""
    numbers = (number for box in sheet.boxes for number in re.findall(NUMBER, box.unmarked))
    digits = (read_number(n).significant for n in numbers if not re.fullmatch(YEAR, n))
    return frozenset(number for number in digits if len(number) >= DISTINCTIVE_DIGITS)
