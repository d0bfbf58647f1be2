"""Our Markdown read back as the text that a reader sees."""

import re
from html import unescape
from typing import Final

_ENTITY: Final = re.compile(r"&#?\w+;")
_LABEL: Final = r"\[((?:[^\[\]\\]|\\.)*)\]\([^\s()]*\)"
_MARKUP: Final = re.compile(
    r"\\[!-/:-@\[-`{-~]|\*(?:(?<! \*)|(?! ))\**|[\^~]|</?(?:[ubis]|su[pb]|br)>|&#?\w+;|"
    + f"!{_LABEL}|{_LABEL}"
)
_PIPE: Final = re.compile(r"(?<!\\)\|")
_DIVIDER: Final = re.compile(r"\|(?:-\|)+")
_LINE_START: Final = re.compile(r"#{1,6} | *- | +")


def plain_text(markdown: str) -> str:
    """The text without its markup, line for line, with a tab between cells."""
    return "\n".join(plain_lines(markdown))


def plain_lines(markdown: str) -> list[str]:
    """Each line's text. Every cell of a table row is followed by a tab.

    An empty cell is a space, and a slot that continues the cell to its left is nothing. A divider
    is a lone tab, and a fence is blank.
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
            lines[number] = _row(line)
        elif line.startswith("```"):
            fence = line
            lines[number] = ""
        else:
            start = _LINE_START.match(line) if line[0] in "#- " else None
            lines[number] = _inline(line if start is None else line[start.end() :]).strip()
    return lines


def _row(line: str) -> str:
    if line.startswith("|-|") and _DIVIDER.fullmatch(line):
        return "\t"
    cells = _PIPE.sub("\t", line[1:]) if "\\" in line else line[1:].replace("|", "\t")
    if "^^\t" in cells:
        cells = "\t".join([" " if cell == "^^" else cell for cell in cells.split("\t")])
    return _inline(cells)


def _inline(text: str) -> str:
    if "\\" not in text and "]" not in text:
        # Nothing is escaped or linked, so the commonest marks go without a search.
        if "*" in text:
            text = text.replace("**", "")
        if "^" in text:
            text = text.replace("^", "")
        if "<" in text:
            text = text.replace("<u>", "").replace("</u>", "").replace("<br>", " ")
        if "&" in text:
            text = text.replace("&emsp;", "")
        if not _may_have_markup(text):
            return text
    return _MARKUP.sub(_shown, text)


def _may_have_markup(text: str) -> bool:
    if "*" in text or "~" in text or "<" in text:
        return True
    return "&" in text and _ENTITY.search(text) is not None


def _shown(match: re.Match[str]) -> str:
    mark = match.group()
    first = mark[0]
    if first == "\\":
        return mark[1]
    if first == "&":
        return "" if mark == "&emsp;" else unescape(mark)
    if first == "[":
        return _inline(match.group(2))
    return " " if mark == "<br>" else ""
