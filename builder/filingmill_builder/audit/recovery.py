"""Finding the place again after a fault, at a cost in step with the size of the fault."""

from typing import Final

from filingmill_builder.audit.cursor import Cursor
from filingmill_builder.audit.matching import is_space, match
from filingmill_builder.audit.witness import BULLETS, JOINT, Piece

SURE_RUN: Final = 24
"""So many characters in a row are the same on both sides only where the two are in step."""
_PROBES: Final = 24
_FIRST_REACH: Final = 2048
_LONGEST_RUN: Final = 60


def end_of_run(pieces: list[Piece], cursor: Cursor, index: int, start: int, enough: int) -> int:
    """How far the text from `start` follows the pieces from `index`, up to `enough`."""
    text = cursor.text
    end = start
    for at in range(index, min(index + _LONGEST_RUN, len(pieces))):
        piece = pieces[at]
        place = end
        while place < cursor.limit and is_space(ord(text[place])):
            place += 1
        further = match(piece.text, text, place) if piece.start < 0 else -1
        if further >= 0:
            end = further
            if end - start >= enough:
                break
        elif not piece.optional and piece.drift == 0 and piece.start < 0:
            break
    return end


def find_the_place(pieces: list[Piece], cursor: Cursor, index: int, stop: int) -> int:
    """Go on at the nearest piece from `index` that starts a sure run, and return its index.

    What the cursor passes is an addition. If that piece is past `stop`, the cursor stays.
    """
    best, start = _nearest_run(pieces, cursor, index)
    while best > index and (earlier := _start_before(pieces[best - 1], cursor, start)) >= 0:
        best, start = best - 1, earlier
    if best == index and start == cursor.at:
        return index + 1
    if best <= stop:
        cursor.pass_over(start, index)
    return min(best, stop)


def _nearest_run(pieces: list[Piece], cursor: Cursor, index: int) -> tuple[int, int]:
    """Search both sides ever further, trying the first pieces and a few spread over the rest."""
    best, best_start, least = len(pieces), cursor.limit, 1 << 60
    count, reach = _PROBES, _FIRST_REACH
    while cursor.at < cursor.limit:
        skipped = 0
        probe, step = index, count // _PROBES
        for at in range(index, min(index + count, len(pieces))):
            if skipped >= least:
                break
            if at >= probe or at < index + _PROBES:
                probe = at + step
                start = _sure_start(pieces, cursor, at, cursor.at + min(reach, least - skipped))
                if start >= 0 and (at > index or start > cursor.at):
                    best, best_start, least = at, start, skipped + start - cursor.at
            skipped += len(pieces[at].text)
        has_seen_all = index + count >= len(pieces) and cursor.at + reach >= cursor.limit
        if least <= reach or has_seen_all:
            break
        count, reach = 4 * count, 4 * reach
    return best, best_start


def _sure_start(pieces: list[Piece], cursor: Cursor, index: int, stop: int) -> int:
    """Where before `stop` a sure run begins with the piece at `index`, or -1."""
    piece, text = pieces[index], cursor.text
    if piece.start >= 0:
        return -1
    opening = piece.text[:SURE_RUN].lstrip(BULLETS + " ").partition(JOINT)[0] or piece.text
    start = cursor.at
    for _ in range(_PROBES):
        end = end_of_run(pieces, cursor, index, start, SURE_RUN)
        is_long = end - start >= SURE_RUN or (end > start and end >= cursor.limit - 2)
        if is_long and (start == 0 or not text[start - 1].isalnum()):
            return start
        start = text.find(opening, start + 1, stop + len(opening))
        if start < 0:
            break
    return -1


def _start_before(piece: Piece, cursor: Cursor, end: int) -> int:
    """Where a piece starts if it stands just before `end`, or -1."""
    text = cursor.text
    while end > cursor.at and is_space(ord(text[end - 1])):
        end -= 1
    start = end - len(piece.text)
    if start < cursor.at or piece.start >= 0 or not text.startswith(piece.text, start):
        return -1
    return start if start == 0 or not text[start - 1].isalnum() else -1
