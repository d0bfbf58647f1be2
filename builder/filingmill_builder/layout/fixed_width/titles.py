"""The lines of fixed-width text that may be the title of a Part, an Item or a Note.

These are only offered: the heading detector decides, and gives the levels.
"""

import re
from bisect import bisect_left
from typing import Final

from filingmill_builder.model.blocks import BOLD, CENTER, LEFT, Paragraph, Run

_START: Final = re.compile(
    r" *(?:(?P<part>part +(?:[ivx]{1,4}|[12])\b)"
    r"|(?P<item>items? *\d{1,2}(?:\.\d\d|\.?[a-k]\b| ?\([a-z]\))?)"
    r"|(?P<note>note +(?:\d{1,2}|[a-z])\b)"
    r"|(?P<notes>notes +to +(?:[a-z]+ +){0,5}financial +statements)"
    r"|(?P<closing>(?:signatures?|exhibit +index|index +to +exhibits)$)"
    r"|\(?(?P<number>\d{1,2})[.)] )[ .:-]*",
    re.IGNORECASE,
)
_FIRST_CHARACTERS: Final = frozenset("PINSEpinse(0123456789")
_UNDERLINE: Final = re.compile(r"[-=_ ]*[-=_]{3}[-=_ ]*")
_PAGE_REFERENCE: Final = re.compile(
    r"(?:\.\.|\. \.|   )[ .]*(?:(?:[A-Z]{1,3}-)?\d{1,3}(?: ?- ?\d{1,3})?|(?i:page(?: no\.)?))$"
    r"|\.{5}"
)
_GOES_ON: Final = re.compile(
    r"(?:[,;&-]|\b(?:of|and|or|for|to|the|on|with|about|in))$", re.IGNORECASE
)
_CONTINUED: Final = re.compile(r"\bcont(?:inued|'d|\.)", re.IGNORECASE)
_RUN_IN: Final = re.compile(r"[a-zA-Z]{3}(?:[.:]| ?--| -) +(?=[A-Z])")
_MOST_LINES: Final = 4
_FURTHEST_ENTRY: Final = 24
_WRAPS_AT: Final = 56


class Title:
    """Lines `start` to `end`. If a paragraph runs on from the title, it starts at column `cut`."""

    def __init__(self, start: int, end: int, cut: int = 0) -> None:
        self.start = start
        self.end = end
        self.cut = cut


class TitleFinder:
    """Reads a document's pages in order, since a bare `2.` is a title only among the notes."""

    def __init__(self) -> None:
        self._last_note = -1

    def titles_in(self, lines: list[str]) -> list[Title]:
        titles: list[Title] = []
        listed: list[int] = []
        done = 0
        for at, line in enumerate(lines):
            if at < done or line.lstrip()[:1] not in _FIRST_CHARACTERS:
                continue
            found = _START.match(line)
            if found is None or (found["number"] and int(found["number"]) != self._last_note + 1):
                continue
            if found["item"] and _is_contents_entry(lines, at):
                listed.append(at)
            elif at == done or _starts_afresh(lines, at):
                title = _title_at(lines, at, found)
                if title is not None:
                    titles.append(title)
                    done = title.end
                    self._count(found)
        return [title for title in titles if not _is_among(title, listed, lines)]

    def _count(self, found: re.Match[str]) -> None:
        if found["number"]:
            self._last_note += 1
        elif found["notes"]:
            self._last_note = max(self._last_note, 0)
        else:
            self._last_note = -1


def as_paragraph(text: str) -> Paragraph:
    """A typed title as the heading detector reads it. Standing alone is a typewriter's bold."""
    lines = [line for line in text.split("\n") if not _UNDERLINE.fullmatch(line)]
    is_centred = len(lines[0]) - len(lines[0].lstrip()) >= 15
    runs = [Run(" ".join(" ".join(lines).split()), BOLD)]
    return Paragraph(runs, align=CENTER if is_centred else LEFT)


def _starts_afresh(lines: list[str], at: int) -> bool:
    """Whether the line is not the next line of a sentence."""
    above = lines[at - 1].strip()
    if not above or _UNDERLINE.fullmatch(above):
        return True
    if lines[at].isupper() and not above.isupper() and not _GOES_ON.search(above):
        return True
    return len(above) < _WRAPS_AT and (above.endswith(".") or lines[at - 1].startswith(" " * 15))


def _title_at(lines: list[str], at: int, found: re.Match[str]) -> Title | None:
    words = lines[at][found.end() :]
    if words[:1].islower() or words[:1] in (",", ")") or _PAGE_REFERENCE.search(words):
        return None
    run_in = _RUN_IN.search(words)
    if (
        run_in
        and _is_title_case(words[: run_in.end()])
        and not _is_title_case(words[run_in.end() :])
    ):
        return (
            Title(at, at + 1, found.end() + run_in.end())
            if found["item"] or found["note"]
            else None
        )
    end = at + 1
    while end - at < 2 * _MOST_LINES:
        following = end + _is_underline(lines, end)
        if not _wraps(
            lines, end - 1, following, not words and bool(found["item"] or found["note"])
        ):
            break
        words += " " + lines[following].strip()
        end = following + 1
    if _CONTINUED.search(words) or "      " in words or _GOES_ON.search(words):
        return None
    is_underlined = _is_underline(lines, end)
    stands_alone = end == len(lines) or not lines[end]
    if not (is_underlined or _is_title_case(words) or (stands_alone and _is_short(words, found))):
        return None
    if found["notes"] and words[:1] not in ("", "("):
        return None
    return Title(at, end + is_underlined)


def _is_short(words: str, found: re.Match[str]) -> bool:
    """A title in sentence case has no full stop, unless it is an Item's and short."""
    if words.endswith("."):
        return bool(found["item"]) and len(words) < _WRAPS_AT and found[0].rstrip()[-1] in ".:-"
    return not words.endswith(":")


def _is_underline(lines: list[str], at: int) -> bool:
    return at < len(lines) and _UNDERLINE.fullmatch(lines[at]) is not None


def _wraps(lines: list[str], at: int, following: int, lacks_name: bool) -> bool:
    """Whether the title on line `at` goes on in the line `following`."""
    if following >= len(lines) or not lines[following] or _is_underline(lines, following):
        return False
    line, below = lines[at], lines[following].strip()
    if _START.match(below) and not _GOES_ON.search(line):
        return False
    if _GOES_ON.search(line):
        return True
    if not lacks_name and (len(line) < _WRAPS_AT or line.endswith(".")):
        return False
    if following > at + 1 and not _is_underline(lines, following + 1):
        return False
    if line.isupper() and not lacks_name:
        return below.isupper() and not below.startswith(("(", "NONE", "NOT ", "N/A"))
    return _is_title_case(below) and not below.startswith(("(", "None", "Not ", "N/A"))


def _is_title_case(text: str) -> bool:
    words = [
        word for word in text.split() if len(word) > 3 and word not in ("with", "about", "from")
    ]
    return 4 * sum([word[0].islower() for word in words]) <= len(words) - 1 or not words


def _is_contents_entry(lines: list[str], at: int) -> bool:
    for number in range(at, min(at + _MOST_LINES, len(lines))):
        line = lines[number]
        if not line or (number > at and _START.match(line)):
            return False
        found = _START.match(line)
        if _PAGE_REFERENCE.search(line, found.end("item") + 1 if found and found["item"] else 0):
            return number == at or bool(_GOES_ON.search(lines[at])) or len(lines[at]) > 45
    return False


def _is_among(title: Title, listed: list[int], lines: list[str]) -> bool:
    """Whether a title belongs to a table of contents, whose Items are on the `listed` lines."""
    at = bisect_left(listed, title.end)
    if at == len(listed) or listed[at] - title.end > _FURTHEST_ENTRY:
        return False
    return not any(_is_sentence(line) for line in lines[title.end : listed[at]])


def _is_sentence(line: str) -> bool:
    return line.endswith(".") and not _PAGE_REFERENCE.search(line) and not _is_title_case(line)
