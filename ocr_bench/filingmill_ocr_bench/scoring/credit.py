"""The credit that each cell of an answer earns from a prediction, and a table's scores."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from filingmill_builder.base.errors import InputError
from filingmill_builder.readback.tables import read_tables
from filingmill_ocr_bench.scoring.alignment import Pairing, align
from filingmill_ocr_bench.scoring.text import reading
from filingmill_ocr_bench.sheet import Box, Place, Sheet, sheet_of

EXACT = 1.0
UNFORMATTED = 0.5
ELSEWHERE = 0.25
MAX_CHARACTERS = 2_000_000
MAX_SLOTS = 20_000
_TITLE_ROWS = 3
_REACH, _REACH_BEYOND = 4, 20
_ROWS, _COLUMNS = 0, 1


@dataclass(frozen=True, slots=True)
class TableScore:
    """A prediction against `answer`, the one that suits it best. `credits` follow its boxes.

    `claimed` is the number of cells that precision is taken over.
    `fault` is `missing` or `unreadable` where there was no table to score.
    """

    answer: Sheet
    credits: tuple[float, ...]
    claimed: int = 0
    exact_shape: bool = False
    fault: str = ""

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
    def credit_at(self) -> dict[Place, float]:
        return {box.place: c for box, c in zip(self.answer.boxes, self.credits, strict=True)}

    @property
    def f1(self) -> float:
        return 2 * sum(self.credits) / (len(self.credits) + self.claimed)


def score_table(answers: Sequence[str], output: str | None) -> TableScore:
    """Score a model's `output` against the HTML `answers` of one picture."""
    prediction = read_sheet(output or "")
    if prediction is None:
        main = _answer(answers[0])
        fault = "unreadable" if output and output.strip() else "missing"
        return TableScore(main, (0.0,) * len(main.boxes), fault=fault)
    sheets = [_answer(answer) for answer in answers]
    shape = (prediction.height, prediction.width)
    exact_shape = any((sheet.height, sheet.width) == shape for sheet in sheets)
    scores = (_Comparison(sheet, prediction).score(exact_shape) for sheet in sheets)
    return max(scores, key=lambda score: (score.weighted_recall, score.f1))


@lru_cache(maxsize=32)
def _answer(html: str) -> Sheet:
    sheet = read_sheet(html)
    if sheet is None:
        raise InputError("has an answer that is no table")
    return sheet


def read_sheet(text: str) -> Sheet | None:
    """All the tables in `text` as one grid, unless it has no text or is past the limits."""
    if len(text) > MAX_CHARACTERS:
        return None
    try:
        sheet = sheet_of(*read_tables(text))
    except InputError:
        return None
    return sheet if sheet.boxes and sheet.height * sheet.width <= MAX_SLOTS else None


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
    def __init__(self, answer: Sheet, prediction: Sheet) -> None:
        self._answer = answer
        self._prediction = prediction
        self._texts = [reading(box.spans)[0] for box in answer.boxes]
        self._given: defaultdict[str, list[int]] = defaultdict(list)
        for number, box in enumerate(prediction.boxes):
            self._given[reading(box.spans)[0]].append(number)
        counts = Counter(self._texts)
        # A model that is stuck repeats one row for pages, and each copy would be weighed.
        self._height = min(prediction.height, _REACH * answer.height + _REACH_BEYOND)
        self._width = min(prediction.width, _REACH * answer.width + _REACH_BEYOND)
        near = {
            text: [n for n in self._given[text] if self._is_near(prediction.boxes[n])]
            for text in counts
        }
        self._twins = [
            _twin(wanted, box, given, prediction.boxes[given], counts[text], len(self._given[text]))
            for wanted, (box, text) in enumerate(zip(answer.boxes, self._texts, strict=True))
            for given in near[text]
        ]

    def _is_near(self, box: Box) -> bool:
        return box.row < self._height and box.column < self._width

    def score(self, exact_shape: bool) -> TableScore:
        scores = (
            TableScore(self._answer, self._credits(rows, columns), self._claimed(rows), exact_shape)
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
        due = self._answer.boxes
        if self._prediction.height < self._answer.height:
            due = tuple(box for box in due if box.row in rows)
        return max(len(self._prediction.boxes), len(due))


def _twin(wanted: int, box: Box, given: int, other: Box, *counts: int) -> _Twin:
    credit = EXACT if reading(box.spans) == reading(other.spans) else UNFORMATTED
    lines = (box.rows, box.columns), (other.rows, other.columns)
    return _Twin(wanted, given, *lines, credit, 1 / max(counts))
