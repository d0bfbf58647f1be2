"""The lines of a source that may be left out: page numbers, navigation links and running titles.

It is decided from the source alone, and in doubt a line must stay.
"""

import re
from string import punctuation
from typing import Final

from filingmill_builder.audit.witness import JOINT, Piece, Witness
from filingmill_builder.base.characters import single_spaced
from filingmill_builder.model.omissions import Reason

_HEAD_LINES: Final = 9
_FOOT_LINES: Final = 6
_LONGEST_LINE: Final = 200
_LONGEST_NUMBER: Final = 28
_MOST_CELLS: Final = 6
_FEWEST_PAGES: Final = 3
_WIDEST_GAP: Final = 4
_LONG_RUN: Final = 10
# A running line that stays is written after the sentence that it cuts.
_DRIFT: Final = _HEAD_LINES + _FOOT_LINES

_FOLIO: Final = r"(?:[a-z]{1,4}\.?(?: ?[-–.] ?\d{1,2})? ?[-–—.] ?)?(\d{1,4}|[ivxl]{1,7})"
_PAGE_NUMBER: Final = re.compile(
    rf"[-–—\[|~ ]*(?:page:? ?)?\(?(?:\d{{1,2}}[-–])?{_FOLIO}\)?"
    r"(?: ?(?:of|/) ?\d+)?(?: pages)?[-–—\]|.~ ]*"
)
_FOLIO_AFTER_PAGE: Final = re.compile(rf"\bpage:? {_FOLIO}\b(?: ?(?:of|/) ?\d+)?")
_FOLIO_AT_END: Final = re.compile(rf"(?<![^ |])[-–]? ?{_FOLIO}(?: ?(?:of|/) ?\d+)? ?[-–.]?$")
_FOLIO_AT_START: Final = re.compile(rf"^{_FOLIO}(?![^ |])")
_NAVIGATION: Final = re.compile(
    r"(?:\W*(?:(?:back|return|link|go|jump) to (?:the )?)?(?:main |financial )?"
    r"(?:table of contents?|contents|toc|top|index(?: to(?: [a-z]+){1,4})?))+\W*"
)
_CONTINUED: Final = re.compile(r"\bcont(?:inued|['’]d|\.)|\bconcluded|계속")
_TITLE_NUMBER: Final = re.compile(r"(?:note |item )?\(?(?:\d{1,2}[a-z]?|[a-z]|[ivx]{2,4})[.):]")
_TURN_OVER: Final = re.compile(r"(?:table)?(?:(?:on|from|to)(?:the)?[a-z]{4,9}page)?")
_NOT_SHAPE: Final = str.maketrans("", "", punctuation + " –—‑’“”•·")
_NAMES_THE_DOCUMENT: Final = re.compile(
    r"\b(?:inc|incorporated|corp|corporation|company|companies|co|ltd|limited|llc|l\.?l?\.?p|plc"
    r"|n\.?v|s\.?a|ag|bancorp|holdings|group|subsidiaries|form|10-?[kq]|20-f|report|statements?"
    r"|prospectus|proxy|notes to|discussion and analysis|agreement|release|exhibit|page)\b"
    r"|주식회사|㈜|\(주\)|보고서|전자공시시스템|재무제표"
)
_SAYS_SOMETHING: Final = re.compile(
    r"^\W*(?:none|nil|n/?a|not applicable|yes|no|for|against|omitted|reserved)\W*$"
    r"|^\(?[*†‡]|^\(\w{1,2}\) |[$%☐☑☒]|\d,\d{3}|\b(?:thousands|millions|billions|redacted)\b|단위"
    r"|^see |\bintegral part\b|\bconfidential treatment\b|\bomitted\b"
)
_LOWER_CASE_WORD: Final = re.compile(r"(?<![\w'’.-])(?!from|with|under|ended)[a-z]{4}")
_LATIN: Final = re.compile(r"[A-Za-z]{2}")
_ROMAN: Final = {"i": 1, "v": 5, "x": 10, "l": 50}


class _Wording:
    """What a line says, worked out once for all its copies.

    `folios` are the numbers in it that may be a page's, and `shapes` the line without each.
    """

    def __init__(self, text: str) -> None:
        lower = text.lower()
        self.text = text
        self.lower = lower
        self.folios: list[int] = []
        self.shapes: list[str] = []
        self.shape = ""
        self.continues = False
        self.is_navigation = False
        number = _PAGE_NUMBER.fullmatch(lower) if len(lower) < _LONGEST_NUMBER else None
        self.is_number = number is not None
        if number is not None:
            self.folios.append(_value(number[1]))
            self.shapes.append("")
            return
        # Most lines are none of these things, and plain searches tell so sooner than patterns.
        if "content" in lower or "index" in lower or lower.endswith(("top", "toc")):
            self.is_navigation = _NAVIGATION.fullmatch(lower) is not None
        if "cont" in lower or "concluded" in lower or "계속" in lower:
            lower = _CONTINUED.sub("", lower)
            self.continues = len(lower) < len(self.lower)
        self.shape = lower.translate(_NOT_SHAPE)
        if "page" in lower:
            self._add_folio(_FOLIO_AFTER_PAGE.search(lower))
        end = lower.rstrip(" -–.")[-1:]
        if end.isdigit() or end in "ivxl":
            self._add_folio(_FOLIO_AT_END.search(lower, max(len(lower) - _LONGEST_NUMBER, 0)))
        self._add_folio(_FOLIO_AT_START.match(lower))

    def _add_folio(self, number: re.Match[str] | None) -> None:
        if number is not None:
            self.folios.append(_value(number[1]))
            rest = number.string[: number.start()] + number.string[number.end() :]
            self.shapes.append(rest.translate(_NOT_SHAPE))

    def stands_anywhere(self) -> bool:
        """Whether it says what it is, so that it need not be outermost on the page."""
        return self.is_navigation or self.continues or (self.is_number and "page" in self.lower)

    def names_the_document(self) -> bool:
        return self.continues or _NAMES_THE_DOCUMENT.search(self.lower) is not None

    def may_be_a_title(self) -> bool:
        """Answers, footnotes, units, values and sentences are never titles."""
        if _SAYS_SOMETHING.search(self.lower):
            return False
        lower_case = len(_LOWER_CASE_WORD.findall(self.text))
        if self.names_the_document():
            return lower_case < 3 or not self.text.endswith(".")
        return lower_case == 0 and self.text[0] != "(" and _LATIN.search(self.text) is not None


class _Line:
    """A short line near the head or the foot of a page."""

    def __init__(self, pieces: list[Piece], wording: _Wording, page: int, at_foot: bool) -> None:
        self.pieces = pieces
        self.wording = wording
        self.page = page
        self.at_foot = at_foot
        self.recurs = False
        self.may_go = wording.is_navigation


def mark_furniture(witness: Witness) -> None:
    """Make optional what may go from each edge of each page."""
    sides = _sides(witness)
    lines = [line for side in sides for line in side]
    _mark_page_numbers(lines)
    _mark_running_titles(lines)
    for line in lines:
        if line.wording.continues and not line.may_go:
            line.may_go = _was_said(line, line.wording.shape, witness.pieces)
    for side in sides:
        _join_numbers_to_titles(side, witness.pieces)
        at_edge = True
        has_number = False
        for line in side:
            wording = line.wording
            if line.may_go and (at_edge or wording.stands_anywhere()):
                if wording.is_number and has_number:
                    break
                has_number = has_number or wording.is_number
                for piece in line.pieces:
                    piece.optional = True
                    piece.left_out_as = Reason.FURNITURE
                    piece.drift = max(piece.drift, _DRIFT)
            elif line.recurs and at_edge:
                for piece in line.pieces:
                    piece.drift = max(piece.drift, _DRIFT)
            else:
                at_edge = False


def _sides(witness: Witness) -> list[list[_Line]]:
    """The short lines from each edge of each page inward. Blank pages are not counted."""
    pieces = witness.pieces
    known: dict[str, _Wording] = {}
    sides: list[list[_Line]] = []
    start = 0
    for stop in [*witness.page_starts, len(pieces)]:
        if start < stop:
            page = len(sides) // 2
            sides.append(_side(pieces, start, stop, page, known))
            sides.append(_side(pieces, stop - 1, start - 1, page, known))
        start = stop
    return sides


def _side(
    pieces: list[Piece], at: int, stop: int, page: int, known: dict[str, _Wording]
) -> list[_Line]:
    at_foot = stop < at
    step = -1 if at_foot else 1
    side: list[_Line] = []
    while at != stop and len(side) < (_FOOT_LINES if at_foot else _HEAD_LINES):
        first = pieces[at]
        if first.optional:
            at += step
            continue
        row = [first]
        length = len(first.text)
        at += step
        while at != stop and first.grid is not None and len(row) <= _MOST_CELLS:
            other = pieces[at]
            if other.grid is not first.grid or other.row != first.row or other.left == first.left:
                break
            row.insert(0 if at_foot else len(row), pieces[at])
            length += len(pieces[at].text)
            at += step
        if length > _LONGEST_LINE or len(row) > _MOST_CELLS or _is_data(first):
            break
        text = first.text if len(row) == 1 else " ".join([piece.text for piece in row])
        wording = known.get(text)
        if wording is None:
            wording = known[text] = _Wording(single_spaced(text.replace(JOINT, "")) or "-")
        side.append(_Line(row, wording, page, at_foot))
    return side


def _is_data(piece: Piece) -> bool:
    """Whether it is in a large table, and shares its row with another cell."""
    grid = piece.grid
    if grid is None or grid.placed or len(grid.pieces) <= 3 * _MOST_CELLS:
        return False
    ends = grid.pieces[: 2 * _HEAD_LINES] + grid.pieces[-2 * _HEAD_LINES :]
    return any(other.row == piece.row and other.left != piece.left for other in ends)


def _value(folio: str) -> int:
    if folio.isdecimal():
        return int(folio)
    worths = [_ROMAN[letter] for letter in folio] + [0]
    return sum(
        [-worth if worth < worths[at + 1] else worth for at, worth in enumerate(worths[:-1])]
    )


def _mark_page_numbers(lines: list[_Line]) -> None:
    """A number counts on from one on a page nearby. Beside words, it needs the same title twice."""
    numbered = [line for line in lines if line.wording.folios]
    shapes: dict[str, int] = {}
    for line in numbered:
        for shape in line.wording.shapes:
            shapes[shape] = shapes.get(shape, 0) + 1
    said: set[str] = set()
    on_page: dict[int, list[tuple[int, _Line]]] = {}
    for line in numbered:
        wording = line.wording
        for folio, shape in zip(wording.folios, wording.shapes, strict=True):
            if wording.is_number or _may_hold_a_folio(line, shape, shapes[shape], said):
                on_page.setdefault(line.page, []).append((folio, line))
    for page, numbers in on_page.items():
        for folio, line in numbers:
            bracketed = line.wording.text[0] == "("
            may_be_first = folio <= min(page + 2, 3) and not bracketed
            if line.wording.is_number and (may_be_first or "page" in line.wording.lower):
                line.may_go = True
            for later in range(page + 1, page + 2 * _WIDEST_GAP + 1):
                for next_folio, other in on_page.get(later, []):
                    alike = bracketed == (other.wording.text[0] == "(")
                    if alike and 0 < next_folio - folio <= later - page + 2:
                        line.may_go = other.may_go = True


def _may_hold_a_folio(line: _Line, shape: str, copies: int, said: set[str]) -> bool:
    """`Acme Inc. | Form 10-K | 23`, as against `Vans in service 12`."""
    wording = line.wording
    is_first = shape not in said
    said.add(shape)
    if copies < 2:
        return False
    if _SAYS_SOMETHING.search(wording.lower):
        return not is_first and "page " in wording.lower and "confidential" not in wording.lower
    return copies >= _LONG_RUN or wording.names_the_document() or "|" in wording.text


def _join_numbers_to_titles(side: list[_Line], pieces: list[Piece]) -> None:
    """`4.` in a box of its own is part of `Taxes (continued)`, if it stood before `Taxes` too."""
    for at in range(len(side) - 1, 0, -1):
        number, title = side[at - 1], side[at]
        if title.at_foot or not (title.wording.continues and title.may_go):
            continue
        label = number.wording.lower
        shape = label.translate(_NOT_SHAPE) + title.wording.shape
        if (
            title.wording.shape
            and _TITLE_NUMBER.fullmatch(label)
            and _was_said(number, shape, pieces)
        ):
            title.pieces = number.pieces + title.pieces
            del side[at - 1]


def _was_said(line: _Line, shape: str, pieces: list[Piece]) -> bool:
    """Whether what a line says it continues stands on a page just before, or is nothing."""
    if _TURN_OVER.fullmatch(shape):
        return True
    first = line.pieces[0]
    start = first.index
    while start > 0 and first.page - pieces[start - 1].page <= _WIDEST_GAP:
        start -= 1
    earlier = [each.text for each in pieces[start : first.index] if len(each.text) < _LONGEST_LINE]
    return shape in _CONTINUED.sub("", " ".join(earlier).lower()).translate(_NOT_SHAPE)


def _mark_running_titles(lines: list[_Line]) -> None:
    """Later copies may go, if the title runs along the same edge of several pages."""
    runs: list[list[_Line]] = []
    open_runs: dict[str, list[_Line]] = {}
    for line in lines:
        wording = line.wording
        if wording.is_number or wording.is_navigation:
            continue
        key = "_" + wording.shape if line.at_foot else wording.shape
        run = open_runs.get(key)
        if run is None or line.page - run[-1].page > _WIDEST_GAP:
            open_runs[key] = [line]
            runs.append(open_runs[key])
        elif line.page > run[-1].page:
            run.append(line)
    for run in runs:
        if len(run) < 2:
            continue
        for line in run:
            line.recurs = True
        wording = run[-1].wording
        if len(run) < _FEWEST_PAGES or not wording.may_be_a_title():
            continue
        is_named = wording.names_the_document()
        for at in range(1, len(run)):
            line = run[at]
            # Two titles that take turns, as two funds' names do, say whose page it is.
            if is_named or (not line.at_foot and line.page == run[at - 1].page + 1):
                line.may_go = True
