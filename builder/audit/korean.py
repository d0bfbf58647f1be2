"""What the witnesses of HWP and DART share: paragraphs and cells, gathered into rows."""

from builder.audit.witness import Slot, Witness
from builder.readers.hwp.composing import IN_LINE
from builder.readers.korean.spacing import tidy


class Lines:
    """The paragraphs and inner tables of a cell or of any other flow.

    They are `whole` unless something else, such as a generated number, is written between them.
    """

    __slots__ = ("items", "whole")

    def __init__(self) -> None:
        self.items: list[str | Rows] = []
        self.whole = True

    def add(self, text: str) -> None:
        text = tidy(text).strip()
        if text:
            self.items.append(text)

    def add_table(self, rows: "Rows") -> None:
        if rows.has_text:
            self.items.append(rows)
            self.whole = False

    def extend(self, inner: "Lines") -> None:
        self.items.extend(inner.items)
        self.whole = False

    def texts(self) -> list[str]:
        texts: list[str] = []
        for item in self.items:
            texts.extend([item] if isinstance(item, str) else item.texts())
        return texts

    def tell(self, witness: Witness) -> None:
        for item in self.items:
            if isinstance(item, str):
                witness.add_text(item)
            else:
                item.tell(witness)


class Sentence:
    """A paragraph's text, and the objects that stand above it, within it and below it."""

    def __init__(self, lines: Lines) -> None:
        self.parts: list[str] = []
        self._lines = lines
        self._below: list[tuple[int, Lines]] = []

    def anchor(self, inside: Lines, drop: int) -> None:
        if drop == IN_LINE:
            self._lines.add("".join(self.parts))
            self.parts.clear()
        if drop < 0:
            self._lines.extend(inside)
        else:
            self._below.append((drop, inside))

    def end(self) -> None:
        self._lines.add("".join(self.parts))
        if self._below:
            for _, inside in sorted(self._below, key=lambda anchored: anchored[0]):
                self._lines.extend(inside)


class Rows:
    """A table. A cell that is alone in its row is only a frame for the tables inside it."""

    def __init__(self) -> None:
        self._rows: list[list[Slot]] = []
        self._frames: dict[int, Lines] = {}
        self._row = -1
        self.has_text = False

    def add(self, row: int, column: int, colspan: int, lines: Lines) -> None:
        items = lines.items
        if not items:
            return
        first = items[0]
        is_simple = len(items) == 1 and isinstance(first, str)
        if row != self._row:
            self._row, self.has_text = row, True
            self._rows.append([])
            if not is_simple:
                self._frames[len(self._rows) - 1] = lines
        elif self._frames:
            self._frames.pop(len(self._rows) - 1, None)
        end = column + max(colspan, 1)
        if is_simple and isinstance(first, str):
            self._rows[-1].append(Slot(column, end, first))
        elif lines.whole:
            self._rows[-1].append(Slot(column, end, " ".join(lines.texts())))
        else:
            self._rows[-1].extend([Slot(column, end, text) for text in lines.texts()])

    def texts(self) -> list[str]:
        texts: list[str] = []
        for row in self._rows:
            texts.extend([slot.text for slot in row])
        return texts

    def tell(self, witness: Witness) -> None:
        frames = self._frames
        if len(self._rows) > 1:
            frames = {number: lines for number, lines in frames.items() if not lines.whole}
        witness.add_table([row for number, row in enumerate(self._rows) if number not in frames])
        for lines in frames.values():
            lines.tell(witness)
