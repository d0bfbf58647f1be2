"""Searching a question and the visible filings' text for a target's truth."""

import re
from collections.abc import Iterator
from decimal import Decimal

from builder.markdown.plain import plain_text
from forecast_bench.figures import digits, printed_numbers, states
from forecast_bench.generate.wording import keywords

_DIGIT = re.compile(r"\d")
_DIVIDER = re.compile(r"\|[-:|]+")
# So many digits do not recur by chance, whatever the words around them.
_UNMISTAKABLE_DIGITS = 6
_LONGEST_QUOTE = 300


def reveals(text: str, truth: Decimal, percentage: bool) -> bool:
    return any(states(printed, truth, percentage) for printed in printed_numbers(text))


class VisibleText:
    """The paragraphs and table rows that hold a number, from each filing's Markdown by name."""

    def __init__(self, filings: dict[str, str]) -> None:
        first_seen: dict[tuple[str, str], str] = {}
        for name, markdown in filings.items():
            for passage in _passages(markdown):
                first_seen.setdefault(passage, name)
        self._places = [(name, line) for (line, _), name in first_seen.items()]
        self._words = [f"{lead} {line}".lower() for line, lead in first_seen]
        self._holding: dict[str, set[int]] = {}

    def statement(self, truth: Decimal, percentage: bool, names: tuple[str, ...]) -> str:
        """Where a passage that uses one of `names` states `truth`, or nothing."""
        passages = set().union(*(self._naming(keywords(name)) for name in names))
        if len(digits(truth)) >= _UNMISTAKABLE_DIGITS:
            passages |= self._containing(quoted(truth))
        for index in sorted(passages):
            name, line = self._places[index]
            if reveals(line, truth, percentage):
                return f"{name}: {' '.join(line.split())[:_LONGEST_QUOTE]}"
        return ""

    def _naming(self, words: set[str]) -> set[int]:
        """The passages with all the words of a short name, or all but one of a long one."""
        holding = [self._containing(word) for word in words]
        if len(holding) <= 2:
            return set.intersection(*holding) if holding else set()
        others = (holding[:spare] + holding[spare + 1 :] for spare in range(len(holding)))
        return set().union(*(set.intersection(*rest) for rest in others))

    def _containing(self, word: str) -> set[int]:
        if word not in self._holding:
            self._holding[word] = {at for at, words in enumerate(self._words) if word in words}
        return self._holding[word]


def quoted(value: Decimal) -> str:
    """The digits of `value` as they are printed in the largest scale that keeps them whole."""
    value = abs(value)
    while value and not value % 1000:
        value /= 1000
    return f"{value.normalize():,f}"


def _passages(markdown: str) -> Iterator[tuple[str, str]]:
    """Each line with a digit, and what leads up to it: a row's header, or the line above."""
    header: list[str] = []
    lead = ""
    for source, line in zip(markdown.split("\n"), plain_text(markdown).split("\n"), strict=False):
        if _DIVIDER.fullmatch(source):
            lead = " ".join(header)
            continue
        if _DIGIT.search(line):
            yield line, lead
        if source.startswith("|"):
            header.append(line)
        else:
            header, lead = [], line
