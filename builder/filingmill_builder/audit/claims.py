"""The audit's check of page furniture and repeated headers, which the converter only claims."""

import re
from collections import Counter
from typing import Final

from filingmill_builder.audit.words import squeezed
from filingmill_builder.model.omissions import Omission, Reason

_LINES_AFTER_EDGE: Final = 24
_LINES_BEFORE_EDGE: Final = 12
_LONGEST_FURNITURE: Final = 200
_PAGE_NUMBER: Final = re.compile(
    r"\W*(?:page)?(?:[a-z]{1,5}\W)?(?:\d{1,4}|[ivxl]{1,7})(?:(?:of|/)\d+)?\W*", re.IGNORECASE
)
_VARYING: Final = re.compile(r"continued|cont['’]d|[\W\d]|^[ivxl]+|[ivxl]+$")


class Excuses:
    """The source lines that may be absent, further text that may be, and the false claims."""

    def __init__(self) -> None:
        self.lines: set[int] = set()
        self.texts: list[str] = []
        self.refused: list[str] = []


def check_claims(source: list[str], page_starts: list[int], omissions: list[Omission]) -> Excuses:
    """Excuse text that stands at a page's edge and is a page number or stands elsewhere too."""
    excuses = Excuses()
    claims = [o for o in omissions if o.reason in (Reason.FURNITURE, Reason.REPEATED_HEADER)]
    if not claims:
        return excuses
    edges = _Edges(source, page_starts)
    for claim in claims:
        for text in claim.text.split("\n"):
            key = squeezed(text)
            if not key:
                continue
            if claim.reason is Reason.FURNITURE:
                credible = edges.is_furniture(key)
            else:
                credible = edges.is_repeated(key)
            lines = edges.lines.get(key)
            if credible and lines:
                excuses.lines.add(lines.pop())
            elif credible and edges.take_part(key):
                excuses.texts.append(text)
            else:
                excuses.refused.append(f'"{text[:120]}" was left out but is no {claim.reason}')
    return excuses


class _Edges:
    """The lines near the edges of a source's pages."""

    def __init__(self, source: list[str], page_starts: list[int]) -> None:
        self.source = source
        self.lines: dict[str, list[int]] = {}
        self.keys: list[str] = []
        self.taken: Counter[str] = Counter()
        self.known: dict[str, bool] = {}
        self.text = ""
        self.shapes = ""
        self.shaped = 0
        self.whole = ""
        count = len(source)
        done = 0
        for start in [0, *page_starts, count]:
            stop = min(start + _LINES_AFTER_EDGE, count)
            for number in range(max(start - _LINES_BEFORE_EDGE, done), stop):
                if len(source[number]) < 2 * _LONGEST_FURNITURE:
                    key = source[number].replace(" ", "")
                    self.lines.setdefault(key, []).append(number)
                    self.keys.append(key)
            done = max(done, stop)
        self.repeated = {key for key, lines in self.lines.items() if len(lines) > 1}

    def is_furniture(self, key: str) -> bool:
        if len(key) > _LONGEST_FURNITURE:
            return False
        if key in self.repeated or _PAGE_NUMBER.fullmatch(key):
            return True
        shape = _VARYING.sub("", key.lower())
        if shape not in self.known:
            self.known[shape] = self._recurs(shape)
        return self.known[shape]

    def _recurs(self, shape: str) -> bool:
        """Whether two lines at the edges have these letters. The search ends with the second."""
        while not _occurs_twice(shape, self.shapes):
            if self.shaped >= len(self.keys):
                return False
            more = self.keys[self.shaped : 2 * self.shaped + 200]
            self.shapes += "".join(filter(str.isalpha, "".join(more).lower()))
            self.shaped += len(more)
        return True

    def is_repeated(self, key: str) -> bool:
        """A header's first showing may be anywhere on its page."""
        if key not in self.repeated and not _occurs_twice(key, self._joined()):
            self.whole = self.whole or "".join(self.source).replace(" ", "")
            if not _occurs_twice(key, self.whole):
                return False
        self.repeated.add(key)
        return True

    def take_part(self, key: str) -> bool:
        """Find text that the witness has in other lines than the converter, once for each claim."""
        if key not in self.taken:
            self.taken[key] = self._joined().count(key)
        self.taken[key] -= 1
        return self.taken[key] >= 0

    def _joined(self) -> str:
        self.text = self.text or "".join(self.keys)
        return self.text


def _occurs_twice(part: str, text: str) -> bool:
    first = text.find(part)
    return bool(part) and first >= 0 and text.find(part, first + len(part)) >= 0
