"""What the witnesses of HWP and DART share: paragraphs and cells, gathered into rows."""

from filingmill_builder.audit.witness import JOINT, Slot, Witness
from filingmill_builder.readers.hwp.composing import IN_LINE
from filingmill_builder.readers.korean.spacing import is_set_vertically, tidy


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

    def add_table(self, rows: Rows) -> None:
        self.items.append(rows)
        self.whole = False

    def extend(self, inner: Lines) -> None:
        self.items.extend(inner.items)
        self.whole = False

    def texts(self) -> list[str]:
        return [item for item in self.items if isinstance(item, str)]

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
    """A table. Those inside its cells are told apart, as are the lines of a row's only cell."""

    def __init__(self) -> None:
        self._rows: list[list[Slot]] = []
        self._inner: list[Rows] = []
        self._row = -1

    def add(self, row: int, column: int, colspan: int, lines: Lines) -> None:
        items = lines.items
        if not items:
            return
        if row != self._row:
            self._row = row
            self._rows.append([])
        slots, end, first = self._rows[-1], column + max(colspan, 1), items[0]
        if len(items) == 1 and isinstance(first, str):
            slots.append(Slot(column, end, first))
        elif lines.whole:
            texts = lines.texts()
            slots.append(
                Slot(column, end, (JOINT if is_set_vertically(texts) else "\n").join(texts))
            )
        else:
            slots.extend([Slot(column, end, text) for text in lines.texts()])
            self._inner.extend([item for item in items if isinstance(item, Rows)])

    def tell(self, witness: Witness) -> None:
        rows: list[list[Slot]] = []
        for row in self._rows:
            is_frame = len(row) > 1 and row[0].start == row[-1].start
            if is_frame or (len(row) == 1 and len(self._rows) == 1):
                for slot in row:
                    for line in slot.text.split("\n"):
                        witness.add_text(line)
            else:
                rows.append(row)
        witness.add_table(rows)
        for inner in self._inner:
            inner.tell(witness)
