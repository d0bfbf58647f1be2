"""The audit of a submission's envelope: its header's values, and the files that were left out."""

import binascii
import re
from typing import Final

from filingmill_builder.base.body import Body
from filingmill_builder.model.audit import Audit, Finding, audit_with
from filingmill_builder.model.omissions import Omission, Reason
from filingmill_builder.parse.submission.header import parse_header
from filingmill_builder.readback.plain import HEADING, read_back

type _Value = tuple[str, list[str]]

_FIELD: Final = re.compile(
    r"^\]?+[ \t]*+(?:<(?:(?:SEC|IMS)-(?:DOCUMENT|HEADER)|CCC|PASSWORD)>.*+"
    r"|(<[^<>\n]++>|[A-Z][A-Z0-9 _/&().-]*+:)?+[ \t]*+(.*))",
    re.M,
)
_LETTERS: Final = re.compile(r"[a-z]+")
# Words for labels that the header itself does not use.
_OUR_LABELS: Final = """
abroad accepted and changed cik class contract documents effective filed filer form formerly group
id in incorporated irs item items member office owner period phone reporting sec series sic ticker
until
"""
_LABELS: Final = frozenset(_OUR_LABELS.split())
_SAID_ONCE: Final = re.compile(r"TYPE|STREET|CITY|STATE|ZIP|COUNTRY|NON.US")
_NEARBY: Final = 60

_FIRST_UU_LINE: Final = rb"\s*(?:<\w+>\s*)*begin \d+ .*[\r\n]+(?:- (?=-)|\.(?=\.))?.(.{1,40})"
_PICTURE_MARKS: Final = (
    *(b"\xff\xd8", b"GIF8", b"\x89PNG", b"BM", b"II*", b"MM\0", b"RIFF", b"\0\0\x01", b"\xd7\xcd"),
    *(b"<svg", b"<?xml", b"<!DOCTYPE svg"),
)
_PACKAGE_MARKS: Final = (b"PK", b"\xd0\xcf", b"MIME", b"<?xml", b"<html", b"\xef\xbb\xbf")
_FIRST_TAG: Final = rb"(?s)<!--.*?-->|<(?:[\w.-]+:)?(\w+)"
_XBRL_TAGS: Final = (
    b"xbrl linkbase schema FilingSummary InstanceReport ElementInfo DefinitionAndReference".split()
)
_CODE: Final = rb'\W{0,8}?(?:/[*/]|var Show|\.report|[{\[]\s*["{\[\]}])'


def audit_header(header: str, markdown: str) -> Audit:
    """The header's values stand in order in the Markdown, with only labels between them.

    A title may repeat some. A date may gain hyphens, and a form's type or an address that the
    header gives twice may be written once.
    """
    sections = parse_header(header)
    fields = [field for section in sections for field in section.fields]
    # What the parser missed is owed all the same.
    parsed = {value for _, value in fields}
    fields += [field for field in _FIELD.findall(header) if field[1].strip() not in parsed]
    keys = {key for key, _ in fields} | {section.title for section in sections}
    labels = _LABELS.union(_LETTERS.findall(" ".join(keys).lower()))
    values = [(key, words) for key, value in fields if value != "[]" and (words := _words(value))]
    written = _HeaderText(markdown, labels, values)
    findings: list[Finding] = []
    said: set[tuple[str, ...]] = set()
    words_lost = values_lost = 0
    for key, words in values:
        is_known = tuple(words) in said or _stands_in(words, written.title)
        may_be_absent = is_known and _SAID_ONCE.search(key) is not None
        said.add(tuple(words))
        if not written.take(words, may_be_absent, findings) and not may_be_absent:
            place = f"the header's {key.strip('<>:')}".strip()
            findings.append(Finding("lost", " ".join(words), "", place, written.line()))
            words_lost, values_lost = words_lost + len(words), values_lost + 1
    written.pass_to(len(written.words), findings)
    total = sum([len(words) for _, words in values])
    codes = [Omission(Reason.HIDDEN, tag) for tag in ("<CCC>", "<PASSWORD>") if tag in header]
    kept = len(values) - values_lost
    return audit_with(findings, total, total - words_lost, len(values), kept, codes)


class _HeaderText:
    """The words written for a header, taken one value after another."""

    def __init__(self, markdown: str, labels: frozenset[str], values: list[_Value]) -> None:
        self.title: list[str] = []
        self.words: list[str] = []
        self._lines: list[int] = []
        self._ends: set[int] = set()
        self._labels = labels
        self._at = 0
        plain = read_back(markdown)
        for text, kind, number in zip(plain.lines, plain.kinds, plain.numbers, strict=True):
            words = _words(text)
            if kind == HEADING and not self.words and not self.title and _is_title(text, values):
                self.title = words
            elif not text.removeprefix("*").startswith("[Not read: "):
                for phrase in text.replace(";", ",").split(","):
                    self.words += _words(phrase)
                    self._ends.add(len(self.words))
                self._lines += [number] * len(words)

    def line(self) -> int:
        return self._lines[min(self._at, len(self._lines) - 1)] if self._lines else 1

    def take(self, value: list[str], only_next: bool, findings: list[Finding]) -> bool:
        """Go past `value` if it stands next or, unless `only_next`, nearby."""
        words, dated = self.words, _as_date(value)
        for at in range(self._at, min(self._at + _NEARBY, len(words))):
            for spelling in (value, dated):
                end = at + len(spelling)
                is_here = words[at] == spelling[0] and words[at:end] == spelling
                # The city `NEW YORK`, said before, is not the start of `NEW YORK MILLS`.
                if is_here and (not only_next or end in self._ends):
                    self.pass_to(at, findings)
                    self._at = end
                    return True
            if only_next and not self._is_label(words[at]):
                break
        return False

    def pass_to(self, stop: int, findings: list[Finding]) -> None:
        if added := [word for word in self.words[self._at : stop] if not self._is_label(word)]:
            findings.append(Finding("added", " ".join(added)[:200], "", "the header", self.line()))
        self._at = stop

    def _is_label(self, word: str) -> bool:
        lower = word.lower()
        if lower in self._labels:
            return True
        is_numbered = any(map(str.isdigit, lower.removesuffix("1").removesuffix("2")))
        letters = _LETTERS.findall(lower)
        is_mark = not any(map(str.isalnum, lower))
        return is_mark or (not is_numbered and bool(letters) and self._labels.issuperset(letters))


def _words(text: str) -> list[str]:
    return text.replace(",", " ").replace(";", " ").replace(":", " ").split()


def _stands_in(part: list[str], whole: list[str]) -> bool:
    return whole[-len(part) :] == part


def _is_title(text: str, values: list[_Value]) -> bool:
    """Whether a line is made of whole values, as `ACME CORP: Form 4` is."""
    name, _, form = text.rpartition(": ")
    known = [words for _, words in values]
    parts = [_words(name), _words(form.removeprefix("Form "))]
    return all(part in known for part in parts if part)


def _as_date(value: list[str]) -> list[str]:
    digits = value[0]
    if len(value) > 1 or len(digits) not in (8, 14) or not digits.isdigit():
        return value
    day = f"{digits[:4]}-{digits[4:6]}-{digits[6:8]}"
    return [day] if len(digits) == 8 else [day, digits[8:10], digits[10:12], digits[12:]]


def audit_left_out(body: Body, omission: Omission) -> Audit:
    """The file has the marks of what it is said to be. Its type and name are not asked."""
    head = body.head(1 << 15)
    if encoded := re.match(_FIRST_UU_LINE, head.replace(b"\r", b"\n")):
        try:
            start = binascii.a2b_uu(b">" + encoded[1])
        except binascii.Error:
            start = b""
        holds = start.startswith(
            _PICTURE_MARKS if omission.reason is Reason.GRAPHIC else _PACKAGE_MARKS
        )
    elif omission.reason is Reason.GRAPHIC:
        holds = head.startswith(_PICTURE_MARKS)
    else:
        holds = omission.reason is Reason.COMPANION and _is_made_from_xbrl(head)
    if holds:
        return Audit(omissions=(omission,))
    return audit_with(
        [Finding("lost", omission.text, f"was left out as {omission.reason}, but is none")]
    )


def _is_made_from_xbrl(head: bytes) -> bool:
    """XBRL itself, or the pages, scripts, styles and JSON that the SEC's renderer makes of it."""
    first = next((tag[1] for tag in re.finditer(_FIRST_TAG, head) if tag[1]), b"")
    if first in _XBRL_TAGS or re.match(_CODE, head.lstrip()):
        return True
    return b"report.css" in head or b"Show.js" in head
