"""The paper's measure: the credit that each cell of an answer earns for its text and its place."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from filingmill_builder.model.blocks import RAISED, Table
from filingmill_ocr_bench.scoring.alignment import Pairing, align, plain_text, reach
from filingmill_ocr_bench.tables import cells_of, columns_of, runs_of

EXACT = 1.0
UNFORMATTED = 0.5
ELSEWHERE = 0.25
_TITLE_ROWS = 3
_ROWS, _COLUMNS = 0, 1
_SUPERSCRIPTS = re.compile("([⁰¹²³⁴-⁹ᵃᵇᶜᵈᵉᶠᵍ]+)")
_LOOSE_SPACE = re.compile(r"(?<=[^\W\d_]) (?![^\W\d_])|(?<=\d) (?!\d)|(?<![^\W_]) ")


@dataclass(frozen=True, slots=True)
class CellScore:
    """A prediction against `answer`, the one that suits it best. `credits` follow its cells.

    `claimed` is the number of cells that precision is taken over.
    """

    answer: Table
    credits: tuple[float, ...]
    claimed: int = 0
    exact_shape: bool = False

    @property
    def weighted_recall(self) -> float:
        return sum(self.credits) / len(self.credits)

    @property
    def adjusted_recall(self) -> float:
        return sum(EXACT if c == UNFORMATTED else c for c in self.credits) / len(self.credits)

    @property
    def precision(self) -> float:
        return sum(self.credits) / self.claimed if self.claimed else 0.0

    @property
    def f1(self) -> float:
        return 2 * sum(self.credits) / (len(self.credits) + self.claimed)


def score_cells(answers: Sequence[Table], prediction: Table) -> CellScore:
    shape = (len(prediction.rows), prediction.width)
    exact_shape = any((len(answer.rows), answer.width) == shape for answer in answers)
    given = _Grid(prediction)
    scores = (_Comparison(_Grid(answer), given).score(exact_shape) for answer in answers)
    return max(scores, key=lambda score: (score.weighted_recall, score.f1))


@lru_cache(maxsize=1 << 14)
def _reading(runs: tuple[tuple[str, int], ...]) -> tuple[str, bytes]:
    """A cell's text as it is compared, and the style of each of its letters and digits.

    Only a space between two letters or two digits counts, so `$ 1,204` is `$1,204`.
    """
    plain = [
        (plain_text(part), style | RAISED * (number % 2))
        for text, style in runs
        for number, part in enumerate(_SUPERSCRIPTS.split(text))
    ]
    text = _LOOSE_SPACE.sub("", " ".join("".join([text for text, _ in plain]).split()))
    # Nobody can see whether a lone dash is italic, and a dash is all that many cells have.
    return text, bytes([style for part, style in plain for letter in part if letter.isalnum()])


class _Grid:
    """For each cell with text: its text, its styles, and the rows and columns that it covers."""

    def __init__(self, table: Table) -> None:
        cells = cells_of(table)
        readings = [_reading(tuple((r.text, r.style) for r in runs_of(c))) for _, c in cells]
        self.table = table
        self.height, self.width = len(table.rows), table.width
        self.texts = [text for text, _ in readings]
        self.styles = [styles for _, styles in readings]
        self.lines = [(range(row, row + cell.rowspan), columns_of(cell)) for row, cell in cells]


@dataclass(frozen=True, slots=True)
class _Twin:
    """A cell of the answer and a predicted cell with its text."""

    wanted: int
    given: int
    wanted_lines: tuple[range, range]
    given_lines: tuple[range, range]
    credit: float
    rarity: float

    def agrees(self, axis: int, pairing: Pairing) -> bool:
        """Whether the predicted cell covers all the lines that stand for the answer's cell."""
        lines = [pairing[line] for line in self.wanted_lines[axis] if line in pairing]
        given = self.given_lines[axis]
        return bool(lines) and lines[0] in given and lines[-1] in given


class _Comparison:
    def __init__(self, answer: _Grid, prediction: _Grid) -> None:
        self._answer = answer
        self._prediction = prediction
        self._texts = answer.texts
        self._given: defaultdict[str, list[int]] = defaultdict(list)
        for number, text in enumerate(prediction.texts):
            self._given[text].append(number)
        counts = Counter(self._texts)
        self._height = min(prediction.height, reach(answer.height))
        self._width = min(prediction.width, reach(answer.width))
        near = {text: list(filter(self._is_near, self._given[text])) for text in counts}
        self._twins = [
            _Twin(
                wanted,
                given,
                answer.lines[wanted],
                prediction.lines[given],
                EXACT if answer.styles[wanted] == prediction.styles[given] else UNFORMATTED,
                1 / max(counts[text], len(self._given[text])),
            )
            for wanted, text in enumerate(self._texts)
            for given in near[text]
        ]

    def _is_near(self, given: int) -> bool:
        rows, columns = self._prediction.lines[given]
        return rows.start < self._height and columns.start < self._width

    def score(self, exact_shape: bool) -> CellScore:
        scores = (
            CellScore(
                self._answer.table, self._credits(rows, columns), self._claimed(rows), exact_shape
            )
            for rows, columns in self._pairings()
        )
        return max(scores, key=lambda score: (score.weighted_recall, score.f1))

    def _pairings(self) -> list[tuple[Pairing, Pairing]]:
        """Rows and columns settle each other in turn, starting from each, or pair as they stand."""
        found: list[tuple[Pairing, Pairing]] = []
        for columns in (self._align(_COLUMNS, self._align(_ROWS)), self._align(_COLUMNS)):
            if not found or columns != found[0][1]:
                rows = self._align(_ROWS, columns)
                found.append((rows, self._align(_COLUMNS, rows)))
        straight = {n: n for n in range(self._height)}, {n: n for n in range(self._answer.width)}
        return found if straight in found else [*found, straight]

    def _align(self, axis: int, across: Pairing | None = None) -> Pairing:
        weights: defaultdict[tuple[int, int], float] = defaultdict(float)
        for twin in self._twins:
            if across is None or twin.agrees(1 - axis, across):
                lines = twin.wanted_lines[axis]
                weight = twin.rarity if across is None else twin.credit - ELSEWHERE
                for line in lines:
                    for other in twin.given_lines[axis]:
                        weights[line, other] += weight / len(lines)
        if axis == _ROWS:
            return align(self._answer.height, self._height, weights, _TITLE_ROWS)
        return align(self._answer.width, self._width, weights)

    def _credits(self, rows: Pairing, columns: Pairing) -> tuple[float, ...]:
        credits = [0.0] * len(self._texts)
        used: set[int] = set()
        placed = [t for t in self._twins if t.agrees(_ROWS, rows) and t.agrees(_COLUMNS, columns)]
        for twin in sorted(placed, key=lambda twin: -twin.credit):
            if not credits[twin.wanted] and twin.given not in used:
                credits[twin.wanted] = twin.credit
                used.add(twin.given)
        spare = {text: len(set(given) - used) for text, given in self._given.items()}
        for wanted, text in enumerate(self._texts):
            if not credits[wanted] and spare[text]:
                credits[wanted] = ELSEWHERE
                spare[text] -= 1
        return tuple(credits)

    def _claimed(self, rows: Pairing) -> int:
        """A cell left blank in a row that was attempted costs as much as a wrong one."""
        due = self._answer.lines
        if self._prediction.height < self._answer.height:
            due = [lines for lines in due if lines[_ROWS].start in rows]
        return max(len(self._prediction.lines), len(due))
