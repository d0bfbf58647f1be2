"""How deep each title lies: Parts hold Items, Notes stand side by side, and the rest go by look."""

import re
from typing import Final

from filingmill_builder.layout.numbering import Numbering, place_in_count
from filingmill_builder.layout.titles import Title

_PART: Final = 3000.0
_ITEM: Final = 2000.0
_SUBDIVISION: Final = 1990.0
_NEAR: Final = 3
_CLOSES_ITEMS: Final = re.compile(r"signatures?|exhibit index|index to exhibits", re.IGNORECASE)
_FOLLOWS_NOTES: Final = re.compile(
    r"(?:management.s )?report of|independent auditor|schedule (?:[ivx]+|\d)\b"
    r"|management.s (?:report|discussion)|signatures?$|exhibit",
    re.IGNORECASE,
)


def set_levels(titles: list[Title]) -> list[Title]:
    """The titles that open a section, with their `level`s. An open Item's twin opens none."""
    outline = _Outline(titles)
    return [title for title in titles if outline.add(title)]


class _Outline:
    def __init__(self, titles: list[Title]) -> None:
        self._open: list[Title] = []
        self._part: str | None = None
        self._items: tuple[str, ...] = ()
        self._last_item = max(
            [t.index for t in titles if t.numbering and t.numbering.items], default=0
        )
        self._note: Title | None = None
        self._goes_on = _notes_that_others_follow(titles)

    def add(self, title: Title) -> bool:
        numbering = title.numbering
        if numbering is not None and numbering.note is None:
            if not self._rank_part_or_item(title, numbering):
                return False
        elif _CLOSES_ITEMS.fullmatch(title.text) and title.index > self._last_item:
            self._open = []
        note = self._note if self._note in self._open else None
        if numbering is not None and numbering.note is not None:
            self._close_before_note(title, note)
        elif note is not None and self._is_within(title, note):
            self._close(title.rank, self._open.index(note) + 1)
        else:
            self._close_at(note)
            if title.opens_notes:
                # The notes stand beside the statements, in whatever type they are set.
                outer = [each.rank for each in self._open if each.rank < _SUBDIVISION]
                title.rank = max([title.rank, *outer[:1]])
            self._close(title.rank, 0)
        self._open.append(title)
        title.level = len(self._open)
        return True

    def _rank_part_or_item(self, title: Title, numbering: Numbering) -> bool:
        is_new_part = numbering.part is not None and numbering.part != self._part
        ranks = [each.rank for each in self._open]
        if not numbering.items:
            if not is_new_part and _PART in ranks and _ITEM in ranks:
                return False
            title.rank = _PART
        elif not is_new_part and numbering.items[0] in self._items and _ITEM in ranks:
            opened = self._open[ranks.index(_ITEM)]
            # So near, the first may be an entry of the contents.
            is_far = title.index - opened.index > _NEAR
            if is_far and not numbering.is_subdivision and _words(title) == _words(opened):
                return False
            title.rank = _SUBDIVISION if numbering.is_subdivision else _ITEM
            numbering.items = () if numbering.is_subdivision else numbering.items
            return True
        else:
            title.rank = _ITEM
            if is_new_part:
                self._close(_PART, 0)
        self._part = numbering.part or self._part
        self._items = numbering.items
        return True

    def _is_within(self, title: Title, note: Title) -> bool:
        """All titles between two Notes are the first's. After the last, look and words decide."""
        if title.rank >= _SUBDIVISION:
            return False
        if note.index in self._goes_on:
            return True
        is_larger = title.paragraph.size > note.paragraph.size or title.rank > note.rank + 4.0
        return not (is_larger or title.opens_notes or _FOLLOWS_NOTES.match(title.text))

    def _close_before_note(self, title: Title, last: Title | None) -> None:
        parents = [at for at, each in enumerate(self._open) if each.opens_notes]
        if last is not None:
            self._close_at(last)
        elif parents:
            del self._open[parents[-1] + 1 :]
        else:
            self._close(title.rank + 0.1, 0)
        self._note = title

    def _close_at(self, title: Title | None) -> None:
        if title is not None:
            del self._open[self._open.index(title) :]

    def _close(self, rank: float, keep: int) -> None:
        while len(self._open) > keep and self._open[-1].rank <= rank:
            self._open.pop()


def _notes_that_others_follow(titles: list[Title]) -> set[int]:
    """The index of each Note after which the count goes on."""
    followed: set[int] = set()
    last: Title | None = None
    last_place = 0
    for title in titles:
        numbering = title.numbering
        if numbering is None:
            continue
        place = -1 if numbering.note is None else place_in_count(numbering.note)
        if last is not None and 0 <= place - last_place <= 2:
            followed.add(last.index)
        last, last_place = (title if place > 0 else None), place
    return followed


def _words(title: Title) -> str:
    start = title.numbering.end if title.numbering is not None else 0
    return "".join(filter(str.isalpha, title.text[start:].lower()))[:12]
