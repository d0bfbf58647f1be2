"""Whether a text of the source stands at a place in the written text, and where it ends there.

Two texts are the same if they differ only in drawing (bullets, dot leaders and rules) and in spaces
that neither part nor join words.
"""

import re
from typing import Final

from filingmill_builder.audit.witness import ANY, BULLETS, JOINT, SOFT_HYPHEN
from filingmill_builder.readback.plain import ABOVE, LIST_MARK

_DRAWING: Final = re.compile(r"(?:[.·] ?){4,}|(?:… ?){2,}[.… ]*|[-=_─═━—]{4,}")
_DRAWN_WITH: Final = ".·…-=_─═━—"
_LONGEST_MARK: Final = 16
_LONGEST_TYPED: Final = 200
_MOST_MARKS: Final = 3
_UNASSIGNED: Final = (0x7F, 0x81, 0x8D, 0x8F, 0x90, 0x9D)
_TYPED_NOTE: Final = re.compile(r"<F\d{1,2}>")
_UNSEEN: Final = (
    "\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2061\u2062\u2063\ufeff"
)


def match(text: str, written: str, start: int) -> int:
    """Where `text` ends if it stands in `written` at `start`, or -1. A newline ends `written`."""
    if written.startswith(text, start):
        end = start + len(text)
        after = ord(written[end])
        if after <= ord(" ") or not _would_join(ord(text[len(text) - 1]), after):
            return end
        return -1
    wanted, found = ord(text[0]), ord(written[start])
    if wanted != found and is_word(wanted) and is_word(found):
        return -1
    if JOINT in text and written.startswith(joined := text.replace(JOINT, ""), start):
        end = start + len(joined)
        if is_space(ord(written[end])):
            return end
    return _match_loosely(text, 0, written, start)


def is_space(code: int) -> bool:
    if code < 0x7F:
        return code == ord(" ") or ord("\t") <= code <= ord("\r")
    return code == 0xA0 or 0x2000 <= code <= 0x200A or code == 0x202F or code == 0x3000


def is_unseen(code: int) -> bool:
    """Whether the character shows nothing, and parts no words."""
    if code < 0x200B:
        is_control = (code < ord(" ") and not is_space(code)) or code in _UNASSIGNED
        return is_control or code == ord(SOFT_HYPHEN)
    return code == ord(JOINT) or code == ord(ABOVE) or (code >= 0x200C and chr(code) in _UNSEEN)


def is_typed_marker(written: str, at: int) -> bool:
    """In a fence, `^raised^` and `~~struck~~` keep their markers, which come in pairs."""
    mark = written[at]
    if mark != "^" and mark != "~":
        return False
    around = written[max(at - _LONGEST_TYPED, 0) : at].rpartition("\n")[2]
    around += written[at + 1 : at + _LONGEST_TYPED].partition("\n")[0]
    return mark in around


def end_of_drawing(text: str, at: int) -> int:
    """The end of the leaders or the rule that `text[at]` is a part of, or `at` if of none."""
    if text[at] not in _DRAWN_WITH:
        return at
    first = at
    while first > 0 and at - first < 8 and (text[first - 1] == text[at] or text[first - 1] == " "):
        first -= 1
    while text[first] == " ":
        first += 1
    drawing = _DRAWING.match(text, first)
    end = at if drawing is None else max(drawing.end(), at)
    # The last dot before a digit may be a decimal point.
    return (
        end - 1 if at < end < len(text) and text[end - 1] == "." and _is_digit(text, end) else end
    )


def _match_loosely(text: str, at: int, written: str, place: int) -> int:
    """Compare character by character, from `text[at]` and `written[place]`."""
    length, last = len(text), len(written) - 1
    begun = at > 0
    end = place
    has_gap = is_apart = is_free = False
    marker = ""
    while at < length:
        wanted, found = ord(text[at]), ord(written[place])
        if is_space(wanted):
            has_gap = True
            at += 1
        elif wanted == ord(ANY):
            return _match_mark(text, at + 1, written, end, 1)
        elif is_unseen(wanted):
            if wanted == ord(SOFT_HYPHEN) and found == ord("-") and place == end:
                place = end = place + 1
            is_free = is_free or wanted == ord(JOINT) or wanted == ord(SOFT_HYPHEN)
            at += 1
        elif place < last and is_space(found) and (found == ord(" ") or not _is_drawing(text, at)):
            is_apart = True
            place += 1
        elif wanted == found or _is_same_mark(text, at, found):
            if begun and has_gap != is_apart and not is_free and _is_in_word(written, end, place):
                return -1
            at += 1
            place = end = place + 1
            begun = True
            has_gap = is_apart = is_free = False
        elif (after := end_of_drawing(text, at)) > at:
            at = after
            is_free = True
        elif is_unseen(found) or (begun and found == ord("_")):
            is_free = is_free or found == ord(JOINT)
            place += 1
        elif is_typed_marker(written, place) and (begun or written[place + 1] != "\n"):
            marker = written[place]
            is_free = True
            place += 1
        elif not begun and found == ord(LIST_MARK) and written[place + 1] == " ":
            place += 1
            is_mark = text[at] in BULLETS or text[at] in "-–*+"
            if is_mark and not written.startswith(" " + text[at], place):
                at += 1
                end = place
        elif not begun and text[at] in BULLETS and at + 1 < length:
            at += 1
        else:
            return -1
    if marker and begun and written[end] == marker:
        end = _end_of_marked_line(written, end)
    if not is_free and end > 0 and _would_join(ord(written[end - 1]), ord(written[end])):
        return -1
    return end if begun or end == place else -1


def _end_of_marked_line(written: str, at: int) -> int:
    """A marker that ends a typed line closes that line's text, and is not the next one's."""
    end = at + 2 if written.startswith("~~", at) else at + 1
    return end if written[end] == "\n" else at


def _match_mark(text: str, at: int, written: str, place: int, marks: int) -> int:
    """Go on after the shortest mark that lets the rest of the text match."""
    while written[place] == " ":
        place += 1
    stop = place
    while stop - place < _LONGEST_MARK and not is_space(ord(written[stop])):
        stop += 1
    if not text[at:].strip(JOINT + ANY + " "):
        return stop
    following = text.find(ANY, at)
    part = JOINT + (text[at:] if following < 0 else text[at:following] + JOINT)
    for start in range(place, stop + 1):
        end = _match_loosely(part, 0, written, start)
        if end >= 0 and following < 0:
            return end
        if end >= 0:
            rest = _match_mark(text, following + 1, written, end, marks + 1)
            # Past a few marks the first fit is final, or the search would be exponential.
            if rest >= 0 or marks >= _MOST_MARKS:
                return rest
    return -1


def _is_same_mark(text: str, at: int, found: int) -> bool:
    """The note `<F1>` may be `(F1)`, and a control character the Windows-1252 that was meant."""
    wanted = ord(text[at])
    if wanted == ord("<") and found == ord("("):
        return _TYPED_NOTE.match(text, at) is not None
    if wanted == ord(">") and found == ord(")"):
        return _TYPED_NOTE.search(text, max(at - 4, 0), at + 1) is not None
    return 0x80 <= wanted <= 0x9F and bytes([wanted]).decode("cp1252", "ignore") == chr(found)


def _is_drawing(text: str, at: int) -> bool:
    return end_of_drawing(text, at) > at


def is_word(code: int) -> bool:
    """Chinese, Japanese and Korean may be spaced anywhere, so their letters do not count."""
    if code < 0x80:
        return ord("0") <= code <= ord("9") or ord("a") <= (code | 0x20) <= ord("z")
    return code < 0x2000 and chr(code).isalpha()


def _is_digit(text: str, at: int) -> bool:
    return 0 <= at < len(text) and ord("0") <= ord(text[at]) <= ord("9")


def _would_join(before: int, after: int) -> bool:
    """Whether two texts that end and begin so would read as one word or one number."""
    if not is_word(before) or not is_word(after):
        return False
    return (before <= ord("9")) == (after <= ord("9"))


def _is_in_word(written: str, end: int, place: int) -> bool:
    """Whether a space between `written[end - 1]` and `written[place]` changes what is said."""
    before, after = ord(written[end - 1]), ord(written[place])
    if before == ord(",") or before == ord("."):
        return _is_digit(written, end - 2) and _is_digit(written, place)
    if after == ord(",") or after == ord("."):
        return _is_digit(written, end - 1) and _is_digit(written, place + 1)
    return is_word(before) and is_word(after)
