"""Finding social security, resident registration and bank account numbers in a filing's text.

The search runs on the text's outline, which is its UTF-8 in lower case with every digit as `0`.
"""

import re
from collections.abc import Iterator
from datetime import date
from string import ascii_lowercase, ascii_uppercase, digits
from typing import NamedTuple

SOCIAL_SECURITY = "social security number"
RESIDENT = "resident registration number"
ACCOUNT = "bank account number"

OUTLINE = bytes.maketrans(
    (digits + ascii_uppercase).encode(), ("0" * 10 + ascii_lowercase).encode()
)
_MASK = bytes.maketrans(digits.encode(), b"X" * 10)
_BEFORE, _STRETCH = 400, 600


def _pattern(source: str) -> re.Pattern[bytes]:
    """A pattern for the outline, in which `~` is any dash."""
    return re.compile(source.replace("~", r"(?:-|\xe2\x80[\x90-\x93])").encode())


_LONG_NUMBER = _pattern("000(?:(?: ?~ ?| )?0){3,}")
_ENDS = "(?![0a-z%]|[-.,/]0)"
_DASHED = _pattern(f"000(?<![0a-z$]000)(?<![0a-z][-./]000)(?:~00~0000|(000 ?~ ?0{{7}})){_ENDS}")
_LABEL_HINTS = tuple(
    hint.encode()
    for hint in ("soc", "ssn", "s.s", "ss#", "ss #", "acc", "a/c", "iban", "주민", "계좌")
)
_SOCIAL_LABEL = r"social\s+security|soc\.? ?sec\b|\bssn\b|\bs\.s\.|\bss ?#"
_LABEL = _pattern(
    f"({_SOCIAL_LABEL})|(주민 ?(?:등록)? ?번호)|(\\biban\\b)"
    r"|(?:\b(?:account|acct\.?|a/c)(?=[\s*\\]*(?:n(?:o|um|br)|[#:0]))|계좌)"
)
_KINDS = frozendict({1: SOCIAL_SECURITY, 2: RESIDENT, 3: ACCOUNT, None: ACCOUNT})
# Between a label and its number: marks, a few small words and, in Korean, the bank's name.
_GAP = _pattern(
    r"(?:[\s*_:#.()|\\=-]|\xc2\xa0|<br>|</?u>|numbers?|num|nbr|nos?\b|is\b|ssn|번호"
    r"|[\x80-\xff]{0,18}(?:은행|농협|뱅크)){0,60}+"
)
_NUMBERS = frozendict(
    {
        SOCIAL_SECURITY: _pattern(f"000(?:000000| 00 0000){_ENDS}"),
        RESIDENT: _pattern(f"0{{6}} ?0{{7}}{_ENDS}"),
        ACCOUNT: _pattern(f"0(?:(?:~| )?0){{5,19}}+{_ENDS}"),
    }
)
_IBAN = _pattern(r"[a-z]{2}00(?: ?[0a-z]{4}){2,7}(?: ?[0a-z]{0,2}0)?\b")
_SOCIAL = _pattern(_SOCIAL_LABEL)
_OTHER_NUMBER = _pattern(
    r"\b(?:cusip|ein|employer|file|part|item|model|order|invoice|serial|patent|ref(?:erence)?"
    r"|contract|policy|loan|parcel|apn|tel(?:ephone)?|phone|fax|case|docket|registration|permit"
    r"|licen[sc]e|account|acct|product|catalog|sku)\b(?:[\s*:#.|\\]|no\b|number|id\w*)*+\Z"
)
_BANK = _pattern(r"bank|\baba\b|routing|checking|savings|\bwire|swift|deposit|계좌")
_DIVIDER = re.compile(rb"\n\|(?::?-+:?\|)+\n")
_DIGIT = re.compile(rb"\d")


class Find(NamedTuple):
    """A number at bytes `start` to `end` of the text."""

    start: int
    end: int
    kind: str


def personal_numbers(text: bytes, outline: bytes | None = None) -> list[Find]:
    """The personal numbers in UTF-8 `text`, in order.

    >>> personal_numbers(b"EIN 12-3456789, SSN 219-09-9999")
    [Find(start=20, end=31, kind='social security number')]
    """
    outline = outline or text.translate(OUTLINE)
    finds: dict[int, Find] = {}
    at = labels_read = 0
    # Long numbers are rare, so labels are looked for only around them.
    while number := _LONG_NUMBER.search(outline, at):
        start, at = max(number.start() - _BEFORE, 0), number.end() + _STRETCH
        found = [*_by_shape(text, outline, number.start(), at)]
        around = outline[start:at]
        if any(hint in around for hint in _LABEL_HINTS):
            for label in _LABEL.finditer(outline, max(start, labels_read), at + _BEFORE):
                labels_read = label.end()
                found += _by_label(text, outline, label)
        finds.update((find.start, find) for find in found)
    return sorted(finds.values())


def masked(text: bytes) -> bytes:
    """`text` with an X for each digit of its personal numbers. Its length stays the same."""
    result = bytearray(text)
    for start, end, _ in personal_numbers(text):
        result[start:end] = result[start:end].translate(_MASK)
    return bytes(result)


def _by_shape(text: bytes, outline: bytes, start: int, end: int) -> Iterator[Find]:
    """Numbers whose dashes say what they are, unless their digits or their context deny it."""
    for match in _DASHED.finditer(outline, start, end + _BEFORE):
        if match.start() >= end:
            return
        number = _digits(text[match.start() : match.end()])
        if match[1] and _is_resident(number, outline[max(match.start() - 200, 0) : match.start()]):
            yield Find(*match.span(), RESIDENT)
        elif not match[1] and _is_social(number, outline, match.start()):
            yield Find(*match.span(), SOCIAL_SECURITY)


def _by_label(text: bytes, outline: bytes, label: re.Match[bytes]) -> Iterator[Find]:
    """The number after a label, and those under it if it heads a table's column."""
    kind = _KINDS[label.lastindex]
    context = outline[max(label.start() - _BEFORE, 0) : label.end() + _BEFORE]
    if label.lastindex is None and not _BANK.search(context):
        return
    for start in (label.end(), *_cells_below(outline, label.start())):
        gap = _GAP.match(outline, start)
        pattern = _IBAN if label.lastindex == 3 else _NUMBERS[kind]
        if gap and (match := pattern.match(outline, gap.end())):
            if start != label.end() and b"|" in gap[0]:
                continue  # The cell is empty, and this number is its neighbour's.
            written = text[match.start() : match.end()]
            if _is_iban(written) if pattern is _IBAN else _could_be(kind, written):
                yield Find(*match.span(), kind)


def _cells_below(outline: bytes, at: int) -> Iterator[int]:
    """Where each cell starts that is under the header cell at `at`."""
    line = outline.rfind(b"\n", max(at - 2000, 0), at) + 1
    divider = next((m.start() for m in _DIVIDER.finditer(outline, at, at + 2000)), -1)
    if not outline.startswith(b"|", line) or divider < 0 or b"\n\n" in outline[at : divider + 1]:
        return
    cell = re.compile(rb"\|(?:[^|\n]*+\|){%d}" % (outline.count(b"|", line, at) - 1))
    below = outline.find(b"\n", divider + 1) + 1
    while below and outline.startswith(b"|", below) and not _DIVIDER.match(outline, below - 1):
        if match := cell.match(outline, below):
            yield match.end()
        below = outline.find(b"\n", below) + 1


def _could_be(kind: str, written: bytes) -> bool:
    number = _digits(written)
    if kind == SOCIAL_SECURITY:
        return _is_issued(number)
    if kind == RESIDENT:
        return _has_birthday(number)
    is_day = re.fullmatch(rb"(?:19|20)\d\d[- ]\d\d[- ]\d\d|(?:19|20)\d\d[- ](?:19|20)\d\d", written)
    return len(set(number)) > 1 and not is_day


def _is_social(number: list[int], outline: bytes, at: int) -> bool:
    if not _is_issued(number):
        return False
    if _SOCIAL.search(outline, max(at - 60, 0), at):
        return True
    if _OTHER_NUMBER.search(outline, max(at - 60, 0), at):
        return False
    # Some lists of holdings put the same dashes in a CUSIP.
    return not (_is_cusip(number) and outline.rfind(b"cusip", max(at - 50_000, 0), at) >= 0)


def _is_issued(number: list[int]) -> bool:
    """No social security number has a group of zeros, or starts with 666 or 9."""
    area, group, serial = number[:3], number[3:5], number[5:]
    return any(area) and any(group) and any(serial) and area != [6, 6, 6] and area[0] != 9


def _is_resident(number: list[int], before: bytes) -> bool:
    """A company's registration number has the same shape, and a check digit of its own.

    Numbers issued since October 2020 have no check digit, and only their label tells them.
    """
    if not _has_birthday(number):
        return False
    person, company = before.rfind("주민".encode()), before.rfind("법인".encode())
    both = min(person, company) >= 0 and abs(person - company) < 24
    if not both and person != company:
        return person > company
    weights = (2, 3, 4, 5, 6, 7, 8, 9, 2, 3, 4, 5)
    check = (11 - sum(a * b for a, b in zip(number, weights, strict=False)) % 11) % 10
    of_company = -sum(digit * (1 + at % 2) for at, digit in enumerate(number[:12])) % 10
    return number[12] != of_company if both and number[12] != check else number[12] == check


def _has_birthday(number: list[int]) -> bool:
    year, month, day = (10 * number[at] + number[at + 1] for at in (0, 2, 4))
    try:
        date(2000 + year, month, day)
    except ValueError:
        return False
    return 1 <= number[6] <= 8


def _is_iban(written: bytes) -> bool:
    code = written.replace(b" ", b"").decode()
    return int("".join(str(int(char, 36)) for char in code[4:] + code[:4])) % 97 == 1


def _is_cusip(number: list[int]) -> bool:
    return sum(sum(divmod(digit * (1 + at % 2), 10)) for at, digit in enumerate(number)) % 10 == 0


def _digits(written: bytes) -> list[int]:
    return [int(digit) for digit in _DIGIT.findall(written)]
