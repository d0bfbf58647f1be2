"""Markdown read back as the text that a reader sees: MultiMarkdown, GFM and HTML tables."""

import re
from html import unescape
from string import punctuation
from typing import Final

ABOVE: Final = "\ufffe"
"""Stands in a cell that continues the cell above it."""
LIST_MARK: Final = "•"

# What a line is.
PROSE: Final = 0
HEADING: Final = 1
FENCED: Final = 2
HEADER_ROW: Final = 3
BODY_ROW: Final = 4

# While markup is taken out, a noncharacter stands for each mark that is escaped or in code.
_HIDDEN: Final = {mark: chr(0xFDD0 + at) for at, mark in enumerate(punctuation)}
_HIDDEN_MARK: Final = re.compile("[\ufdd0-\ufdef]")
_LITERAL: Final = re.compile(r"\\([!-/:-@\[-`{-~])|`([^`|\t]++)`")
_ENTITY: Final = re.compile(r"&#?\w+;")
_LINK: Final = re.compile(
    r"(!?)\[((?:[^\[\]\t]|\[[^\[\]\t]*+\])*+)\]"
    r"""\((?:<[^<>\t]*+>|(?:[^\s()]|\([^\s()]*+\))*+)(?: +"[^"\t]*+")?\)"""
)
_STARRED: Final = re.compile(r"\*(?! )((?:[^*\t]|(?<= )\*(?= ))++)\*")
_SCRIPT: Final = re.compile(r"([\^~])([^\s^~]++)\1")
_UNDERSCORED: Final = re.compile(r"(?<![\w_])(__?)(?=[^\s_])([^_\t]++)(?<! )\1(?![\w_])")
_TAG: Final = re.compile(
    r"<(?:/?(br|p|div|li|[uo]l|h[1-6r]|center|blockquote|caption)"
    r"|/?(?:[abius]|su[pb]|em|strong|span|font|del|ins|strike|small|big|code|mark|img|html|body"
    r"|thead|tbody|tfoot|col|colgroup|ix:\w+))(?:[\s/][^<>]*+)?>|<!--[^<>]*+>"
    r"|<((?:https?://|mailto:)[^\s<>]++)>",
    re.IGNORECASE,
)
_MARKS: Final = r"(?:[*\[]|</?[bius]>|\]\([^\s()]*+\)){0,12}+"
_AFTER_A_DIGIT: Final = re.compile(rf"(?<=\d)(?={_MARKS}(?:[\^~]|<su[pb]>){_MARKS}\d)")
_BEFORE_A_PICTURE: Final = re.compile(r"(?<!\\)(?=!\[)")
_DIVIDER: Final = re.compile(r" {0,3}\|?(?: *+:?-++:? *+\|)++(?: *+:?-++:?)? *")
_FENCE: Final = re.compile(r" {0,3}(`{3,}(?!.*`)|~{3,})")
_LINE_START: Final = re.compile(r"(?: *+>)*+ *+(?:(#{1,6})(?: +|$)|([-*+]) +)?")
_RULE: Final = re.compile(r" *+(?:(?:- *+){3,}|(?:\* *+){3,}|=+ *+)")
_TABLE_TAG: Final = re.compile(r"<(/?)(table|tr|td|th)(\s[^<>]*+)?>", re.IGNORECASE)
_SPAN: Final = re.compile(r"""(col|row)span\s*=\s*["']?(\d{1,3})""", re.IGNORECASE)


class Plain:
    """A text without its markup, line for line, but for HTML tables, which get a line a row.

    Each cell of a row is followed by a tab. An empty cell is a space, and one that continues the
    cell to its left is nothing. For each line, `tables` has the first line of its table or -1, and
    `numbers` has its number in the Markdown, from 1.
    """

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.kinds: list[int] = []
        self.tables: list[int] = []
        self.numbers: list[int] = []

    def add(self, line: str, kind: int, table: int, number: int) -> None:
        self.lines.append(line)
        self.kinds.append(kind)
        self.tables.append(table)
        self.numbers.append(number + 1)


def read_back(markdown: str) -> Plain:
    """Any converter's Markdown. Blank lines, fences and dividers get no line."""
    if "\r" in markdown:
        markdown = markdown.replace("\r\n", "\n").replace("\r", "\n")
    if "\t" in markdown:
        markdown = markdown.expandtabs()
    lines = markdown.removeprefix("\ufeff").split("\n")
    plain = Plain()
    number = no_table_before = 0
    while number < len(lines):
        line = lines[number]
        if not line:
            number += 1
            continue
        first = ord(line[0])
        if number >= no_table_before and "|" in line and first != ord("#"):
            no_table_before = _end_of_rows(lines, number)
            if _add_table(plain, lines, number, no_table_before):
                number = no_table_before
                continue
        if (first == ord("`") or first == ord("~") or first == ord(" ")) and _FENCE.match(line):
            number = _add_fenced(plain, lines, number)
        elif (first == ord("<") or first == ord(" ")) and "<table" in line[:80].lower():
            number = _add_html_table(plain, lines, number)
        else:
            _add_prose(plain, line, number)
            number += 1
    return plain


def _add_prose(plain: Plain, line: str, number: int) -> None:
    kind, mark = PROSE, ""
    first = line[0]
    if first in "#>-+= " or (first == "*" and not line.startswith("**")) or line == "***":
        if _RULE.fullmatch(line):
            return
        start = _LINE_START.match(line)
        assert start is not None
        line = line[start.end() :]
        if start[1]:
            kind = HEADING
        elif start[2]:
            mark = LIST_MARK + " "
    line = _inline(_with_joints(line)).strip()
    if line or mark:
        plain.add(mark + line if mark else line, kind, -1, number)


def _add_fenced(plain: Plain, lines: list[str], start: int) -> int:
    opening = lines[start].lstrip()
    fence = opening[: len(opening) - len(opening.lstrip(opening[0]))]
    for number in range(start + 1, len(lines)):
        line = lines[number]
        if fence in line and fence in line[: len(fence) + 3] and not line.strip(" " + fence[0]):
            return number + 1
        if line:
            plain.add(line, FENCED, -1, number)
    return len(lines)


def _end_of_rows(lines: list[str], start: int) -> int:
    end = start + 1
    while end < len(lines) and "|" in lines[end]:
        end += 1
    return end


def _add_table(plain: Plain, lines: list[str], start: int, stop: int) -> bool:
    """Lines with pipes are a table only if one of them is a divider."""
    divider = start
    while divider < stop and not ("-" in lines[divider][:8] and _DIVIDER.fullmatch(lines[divider])):
        divider += 1
    if divider == stop:
        return False
    table = len(plain.lines)
    for number in range(start, stop):
        if number != divider:
            kind = HEADER_ROW if number < divider else BODY_ROW
            plain.add(_row(_with_joints(lines[number]), ABOVE), kind, table, number)
    return True


def _add_html_table(plain: Plain, lines: list[str], start: int) -> int:
    """A table inside a cell becomes that cell's text, with a pipe between its own cells."""
    stop = start
    depth = 0
    while stop < len(lines) and (stop == start or depth > 0):
        lower = lines[stop].lower()
        depth += lower.count("<table") - lower.count("</table")
        stop += 1
    html = "\n".join(lines[start:stop])
    rows = _HtmlRows(plain)
    number, done, depth = start, 0, 0
    for tag in _TABLE_TAG.finditer(html):
        rows.add_text(html[done : tag.start()], number)
        number += html.count("\n", done, tag.end())
        done = tag.end()
        name, closes = tag[2].lower(), bool(tag[1])
        if name == "table" and not closes:
            depth += 1
        if depth > 1:
            rows.add_text(" | " if name in ("td", "th") and not closes else " ", number)
        elif name == "tr" or name == "table":
            rows.end_row(name == "table")
        elif not closes:
            rows.start_cell(name == "th", tag[3] or "", number)
        if name == "table" and closes:
            depth -= 1
    rows.add_text(html[done:], number)
    rows.end_row(True)
    return stop


class _HtmlRows:
    """Writes the rows of an HTML table as MultiMarkdown would have them."""

    def __init__(self, plain: Plain) -> None:
        self._plain = plain
        self._table = -1
        self._cells: list[str] = []
        self._open = -1
        self._number = 0
        self._kind = HEADER_ROW
        self._row = 0
        self._spans: dict[int, tuple[int, int]] = {}

    def add_text(self, html: str, number: int) -> None:
        text = _inline(_with_joints(html.replace("\n", " ")))
        if self._open >= 0:
            self._cells[self._open] += text
        elif text.strip():
            self._plain.add(text.strip(), PROSE, -1, number)

    def start_cell(self, is_header: bool, attributes: str, number: int) -> None:
        spans = {axis.lower(): max(int(count), 1) for axis, count in _SPAN.findall(attributes)}
        if not self._cells:
            self._number = number
        self._continue_spans()
        self._open = len(self._cells)
        self._cells += [" "] + [""] * (spans.get("col", 1) - 1)
        self._spans[self._open] = self._row + spans.get("row", 1), spans.get("col", 1)
        if not is_header and self._open:
            self._kind = BODY_ROW

    def end_row(self, ends_table: bool) -> None:
        if self._cells:
            self._continue_spans()
            if self._table < 0:
                self._table = len(self._plain.lines)
            line = "".join([(cell and (cell.strip() or " ")) + "\t" for cell in self._cells])
            self._plain.add(line, self._kind, self._table, self._number)
            self._row += 1
        self._cells, self._open = [], -1
        if ends_table:
            self._table, self._kind, self._spans = -1, HEADER_ROW, {}

    def _continue_spans(self) -> None:
        while (span := self._spans.get(len(self._cells))) is not None and span[0] > self._row:
            self._cells += [ABOVE] + [""] * (span[1] - 1)


def plain_text(markdown: str) -> str:
    """Our Markdown without its markup, line for line, with a tab between cells."""
    return "\n".join(plain_lines(markdown))


def plain_lines(markdown: str) -> list[str]:
    """Each line of our own Markdown, or of a part of it, with rows as `Plain` has them.

    A divider is a lone tab, and a fence is blank.
    """
    lines = markdown.split("\n")
    fence = ""
    for number, line in enumerate(lines):
        if not line:
            continue
        if fence:
            if line == fence:
                fence = ""
                lines[number] = ""
        elif line[0] == "|":
            is_divider = line.startswith("|-|") and _DIVIDER.fullmatch(line)
            lines[number] = "\t" if is_divider else _row(line, " ")
        elif line.startswith("```"):
            fence = line
            lines[number] = ""
        else:
            start = _LINE_START.match(line) if line[0] in "#- " else None
            lines[number] = _inline(line if start is None else line[start.end() :]).strip()
    return lines


def _row(line: str, above: str) -> str:
    if "\\" in line:
        line = _LITERAL.sub(_hide, line)
        return _HIDDEN_MARK.sub(_reveal, _row(line.replace("\\", _HIDDEN["\\"]), above))
    if line[0] != "|" or line[len(line) - 1] != "|":
        line = "|" + line.strip().removeprefix("|").removesuffix("|") + "|"
    cells = line[1:].replace("|", "\t")
    if "^^" in cells:
        cells = "\t".join([above if cell.strip() == "^^" else cell for cell in cells.split("\t")])
    return _inline(cells)


def _with_joints(text: str) -> str:
    """Put a zero-width space before a picture, and between a digit and a raised or lowered one."""
    if "]" in text:
        text = _BEFORE_A_PICTURE.sub("\u200b", text)
    if "^" in text or "~" in text or "<su" in text:
        return _AFTER_A_DIGIT.sub("\u200b", text)
    return text


def _inline(text: str) -> str:
    if "\\" in text or "`" in text:
        return _HIDDEN_MARK.sub(_reveal, _without_markup(_LITERAL.sub(_hide, text)))
    return _without_markup(text)


def _without_markup(text: str) -> str:
    if "]" in text:
        text = _LINK.sub(_label, text)
    if "*" in text:
        text = text.replace("**", "")
        if "*" in text:
            text = _STARRED.sub(_first_group, text)
    if "^" in text or "~" in text:
        text = _SCRIPT.sub(_second_group, text.replace("~~", ""))
    if "_" in text:
        text = _UNDERSCORED.sub(_second_group, text)
    if "<" in text:
        text = text.replace("<u>", "").replace("</u>", "").replace("<br>", " ")
        if "<" in text:
            text = _TAG.sub(_in_place_of_tag, text)
    if "&" in text:
        text = text.replace("&emsp;", "")
        if "&" in text:
            text = _ENTITY.sub(_character, text)
    return text


def _hide(literal: re.Match[str]) -> str:
    return "".join([_HIDDEN.get(character, character) for character in literal[1] or literal[2]])


def _reveal(hidden: re.Match[str]) -> str:
    return punctuation[ord(hidden[0]) - 0xFDD0]


def _label(link: re.Match[str]) -> str:
    """A picture's description is not on the page."""
    return "" if link[1] else _LINK.sub(_label, link[2])


def _first_group(match: re.Match[str]) -> str:
    return match[1]


def _second_group(match: re.Match[str]) -> str:
    return match[2]


def _in_place_of_tag(tag: re.Match[str]) -> str:
    return " " if tag[1] else tag[2] or ""


def _character(entity: re.Match[str]) -> str:
    character = unescape(entity[0])
    return " " if character.isspace() else character
