"""Audit the forms that came before XML: N-SAR's answer files and financial data schedules.

Source and Markdown are each read as a list of entries, and the two lists must be the same.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple
lazy from difflib import SequenceMatcher

from filingmill_builder.audit.xml_owed import Span, Tally, audit_values, is_foreign
from filingmill_builder.model.audit import Audit
from filingmill_builder.model.omissions import Omission, Reason
from filingmill_builder.parse.xml.description import read_description
from filingmill_builder.readback.plain import plain_lines

_PAGE_TAG = re.compile(r"(?im)^[ \t]*<PAGE>(?:\s*(?:PAGE[ \t]+)?\d+)?[ \t]*$")
_KEY = re.compile(r"\d{3}[ A-Z]{2}\d\d\w\w\d\d(?!\S)")
_LAYOUT_TAG = re.compile(r"</?(?:TABLE|CAPTION|S|C|FN|SERIES|PAGE|LEGEND)>", re.IGNORECASE)
_NOTE_TAG = re.compile(r"<(F\d+)>", re.IGNORECASE)
_LINE_TAG = re.compile(r"\s*<(/?[A-Z][A-Z0-9&/.-]*)>", re.IGNORECASE)
_FIGURE = re.compile(r"\S+(?: \(F\d+\))*", re.IGNORECASE)
_ABOUT = frozenset({"ARTICLE", "RESTATED", "CIK", "NAME", "NUMBER", "MULTIPLIER", "CURRENCY"})


class _Owed(NamedTuple):
    """An entry as it should be written, with its line in the source and what that line says."""

    text: str
    line: int
    value: str = ""


def audit_answers(source: str, markdown: str) -> Audit:
    """Each answer must be a row beside its question. Answers move only to join their series."""
    tally = Tally(markdown)
    source = "\n".join(source.splitlines())
    tally.omissions = [Omission(Reason.FURNITURE, x.strip()) for x in _PAGE_TAG.findall(source)]
    lines = _PAGE_TAG.sub(lambda tag: "\n" * tag[0].count("\n"), source).split("\n")
    series: dict[str, list[_Owed]] = {}
    titles = {"00": "Registrant", "AA": "All series"}
    others = []
    for number, line in enumerate(map(str.strip, lines), 1):
        whole = " ".join(line.split())
        if _KEY.match(line):
            key, answer, scope = " ".join(line[:11].split()), " ".join(line[11:].split()), line[7:9]
            row = f"{key}\t{_question(line)}\t{answer or ' '}\t"
            series.setdefault(scope, []).append(_Owed(row, number, whole))
            if line[:7].replace(" ", "") == "007C02" and scope not in ("00", "AA"):
                titles[scope] = f"Series {scope.lstrip('0')}: {answer}".strip()
        elif line:
            others.append(_Owed(whole, number, whole))
    owed = [_Owed("# " + read_description("n-sar")["titles"]["*"], 1)]
    for scope, rows in series.items():
        title = titles.get(scope) or f"Series {scope.lstrip('0')}"
        owed += [_Owed(x, rows[0].line) for x in (f"# {title}", "Key\tItem\tAnswer\t", "\t")]
        owed += rows
    if series and is_foreign(markdown):
        return audit_values([(line, False) for line in lines], markdown)
    return _compare([*owed, *others], list(_lines(markdown)), tally)


def _question(key: str) -> str:
    """`074 T000102` asks item 74T, for the second time."""
    number, part, occurrence = str(int(key[:3])), int(key[5:7]), int(key[9:11])
    lettered = number + key[3:5].strip()
    item = f"{lettered}{part or ''}"
    questions = read_description("n-sar")["items"]
    asked = [f"{item}. {questions[x]}" for x in (item, lettered, number) if x in questions]
    return (asked[0] if asked else item) + (f" #{occurrence}" if occurrence else "")


def audit_schedule(source: str, markdown: str) -> Audit:
    """Tags and words must come in the source's order, each figure in a column of its own."""
    tally = Tally(markdown)
    meanings = read_description("ex-27")["tags"]
    owed: list[_Owed] = []
    for number, line in enumerate(source.splitlines(), 1):
        line = _NOTE_TAG.sub(r" (\1) ", _LAYOUT_TAG.sub(" ", line))
        if tag := _LINE_TAG.match(line):
            owed.append(_Owed(f"{tag[1]}\t{meanings.get(tag[1].upper(), ' ')}", number))
        owed += [_Owed(word, number, word) for word in line[tag.end() if tag else 0 :].split()]
    if is_foreign(markdown) and not all(entry.value for entry in owed):
        return audit_values([(entry.value, False) for entry in owed], markdown)
    return _compare(owed, list(_schedule_entries(markdown, tally)), tally)


def _schedule_entries(markdown: str, tally: Tally) -> Iterator[tuple[str, Span]]:
    """Each tag with its meaning, and each word. Headers and columns are checked on the way."""
    lines = list(_lines(markdown))
    stated: dict[str, str] = {}
    header: list[str] = []
    for (line, span), (following, _) in zip(lines, [*lines[1:], ("", (0, 0))], strict=False):
        cells = line.split("\t")[:-1]
        if following == "\t":
            header = cells
        elif line == "\t":
            continue
        elif len(cells) < 3 or not line.endswith("\t"):
            header = []
            yield from ((word, span) for word in line.split())
        else:
            tag, meaning, *values = cells
            about = tag.upper() in _ABOUT
            if about:
                stated[tag.upper()] = values[0]
            single = about or all(map(_FIGURE.fullmatch, values)) or "".join(values).isspace()
            if not single or header != _header(len(values), {} if about else stated):
                tally.find("misplaced", " ".join(values), tag, span)
            yield f"{tag}\t{meaning}", span
            yield from ((word, span) for value in values for word in value.split())


def _header(columns: int, stated: dict[str, str]) -> list[str]:
    scale = f"{stated.get('ARTICLE')} {stated.get('MULTIPLIER', '').replace(',', '')}"
    unit = read_description("ex-27")["units"].get(scale)
    names = [f"Period {n + 1}" for n in range(columns)] if columns > 1 else ["Value"]
    return ["Tag", "Item", *[f"{name} ({unit})" if unit else name for name in names]]


def _lines(markdown: str) -> Iterator[tuple[str, Span]]:
    """Each line's text and range. A heading keeps a mark, and a divider out of place is a word."""
    start, raws = 0, ["", *markdown.split("\n"), ""]
    for at, line in enumerate(plain_lines(markdown), 1):
        before, raw, after = raws[at - 1 : at + 2]
        if line == "\t" and (raws[at - 2] or not before[:1] == after[:1] == "|"):
            line = raw
        elif "\t" in line and not before.startswith("|") and not after.startswith("|-|"):
            line = raw  # A row with no table.
        elif raw[:1] not in "|#" and "|" in (before[:1], after[:1]):
            line = f"|{raw}"  # A paragraph that has become a row.
        if line:
            yield f"# {line}" if raw.startswith("#") else line, (start, start + len(raw))
        start += len(raw) + 1


def _compare(owed: list[_Owed], found: list[tuple[str, Span]], tally: Tally) -> Audit:
    tally.count([entry.value for entry in owed if entry.value])
    ours, theirs = [entry.text for entry in owed], [text for text, _ in found]
    if ours == theirs:
        return tally.audit()
    changes = [x for x in SequenceMatcher(None, ours, theirs).get_opcodes() if x[0] != "equal"]
    gone = Counter(text for _, start, end, _, _ in changes for text in ours[start:end])
    come = Counter(text for _, _, _, start, end in changes for text in theirs[start:end])
    for _, start, end, found_start, found_end in changes:
        at = found[found_start - 1][1][1] if found_start else 0
        for entry in owed[start:end]:
            moved = come[entry.text] > 0
            come[entry.text] -= 1
            if entry.value and not moved:
                tally.lose([entry.value])
            text = " ".join(entry.text.split())
            tally.find("moved" if moved else "lost", text, f"line {entry.line}", (at, at))
        for text, span in found[found_start:found_end]:
            gone[text] -= 1
            if gone[text] < 0:
                line = owed[min(start, len(owed) - 1)].line if owed else 1
                tally.find("added", " ".join(text.split()), f"line {line}", span)
    return tally.audit()
