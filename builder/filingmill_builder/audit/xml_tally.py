"""The count of a form's values and words, and of those that are not where they belong."""

from filingmill_builder.audit.xml_expected import Owed, shown
from filingmill_builder.audit.xml_written import BLANK
from filingmill_builder.model.audit import MOST_MISSING


class Tally:
    def __init__(self) -> None:
        self.values = self.values_lost = self.words = self.words_lost = 0
        self.hidden: set[str] = set()
        self.faults: list[str] = []

    def count(self, values: list[str]) -> None:
        self.values += len(values)
        self.words += _words(values)

    def excuse(self, owed: Owed, values: list[str]) -> None:
        for name, slot in owed.hidden:
            self.hidden.add(name)
            self.values -= 1
            self.words -= _words([values[slot]])

    def fault(self, text: str) -> None:
        if len(self.faults) < MOST_MISSING:
            self.faults.append(text[:300])

    def compare(
        self, where: str, owed: Owed, values: list[str], found: dict[str, str], bare: list[str]
    ) -> None:
        """Check that `found` is what is owed and no more. Codes under `bare` labels have a key."""
        for label, sources in owed.fields.items():
            text, node = shown(sources, values), sources[0][0]
            if node.codes and label not in bare:
                text = node.explain(text)
            if found.pop(label, None) != text:
                self.values_lost += len(sources)
                self.words_lost += _words([values[slot] for _, slot in sources])
                self.fault(f"{where}, {label}: {text}")
        for label, text in found.items():
            if text != BLANK:
                self.fault(f"{where}, {label}: the source has no {text}")


def _words(values: list[str]) -> int:
    joined = " ".join(values)
    return joined.count(" ") + joined.count("\n") + 1 if joined else 0
