"""Escaping of the source text that Markdown would read as markup, and of no other."""

import re
from typing import Final

_SUSPECTS: Final = list("\\*_^~`]<&\t\r\n")
_SUSPECT: Final = re.compile(f"[{re.escape(''.join(_SUSPECTS))}]")
_SHORT: Final = 40
_MARKUP: Final = re.compile(
    r"""[\^~`|\t\r\n]
    | \\(?![^\W_]|\ )              # a backslash escapes only punctuation
    | \*(?:(?<!\ \*)|(?!\ ))       # a star between spaces is no emphasis,
    | \*(?:(?<=^\ \*)|(?=\ $))     # unless a marker takes the place of one
    | \]\(
    | <(?=[A-Za-z/!?]|[^\s<>@]{1,64}@)
    | &(?=\#?\w{1,32};)
    | _+""",
    re.VERBOSE,
)
_UNDERSCORES: Final = re.compile(r"_+")
_BLOCK_START: Final = re.compile(
    r"""[>|] | \#{1,6}(?:\ |$) | [-+*](?:\ |$) | [-=:+|_\ ]+$ | \[[^\]]*\]:
    | \d{1,9}(?=(?P<dot>[.)])(?:\ |$))""",
    re.VERBOSE,
)
_URL_UNSAFE: Final = re.compile(r"[\s()<>\\|`\[\]\"]|&(?=#?\w+;)")


def may_need_escape(text: str) -> bool:
    """Whether `text` has a character, other than a pipe, that can be markup."""
    if len(text) < _SHORT:
        return _SUSPECT.search(text) is not None
    for character in _SUSPECTS:
        if character in text:
            return True
    return False


def escape(text: str, in_cell: bool = True, alone: bool = False) -> str:
    """`text` on one line, safe in a cell or paragraph. It is `alone` if nothing shares its line."""
    if not may_need_escape(text) and "|" not in text:
        return text
    pieces: list[str] = []
    done = 0
    # One blank to fill in, as on a signature line, has no other to pair with.
    spare_blank = alone and "_" in text and len(_UNDERSCORES.findall(text)) == 1
    for match in _MARKUP.finditer(text):
        start, end = match.span()
        mark = text[start:end]
        if mark[0] == "_":
            if spare_blank or not _may_close_emphasis(text, start, end):
                continue
            written = "\\_" * len(mark)
        elif mark == "|" and not in_cell:
            continue
        elif mark == "](":
            written = "]\\("
        elif mark == "\\" and end == len(text):
            written = "&#92;"  # table readers take `\\|` for an escaped pipe
        else:
            written = " " if mark.isspace() else "\\" + mark
        pieces.append(text[done:start])
        pieces.append(written)
        done = end
    pieces.append(text[done:])
    return "".join(pieces)


def _may_close_emphasis(text: str, start: int, end: int) -> bool:
    if start == 0:
        return True
    within_word = text[start - 1].isalnum() and end < len(text) and text[end].isalnum()
    return text[start - 1] != " " and not within_word


def escape_line_start(line: str) -> str:
    """A written line, changed so that it cannot open a list, heading, quote, rule or table."""
    if not line or line[0].isalpha():
        return line
    match = _BLOCK_START.match(line)
    if match is None:
        return line
    at = match.end() if match["dot"] else 0
    return line[:at] + "\\" + line[at:]


def escape_url(url: str) -> str:
    return _URL_UNSAFE.sub(_percent_encoded, url)


def _percent_encoded(match: re.Match[str]) -> str:
    return "".join([f"%{byte:02X}" for byte in match[0].encode()])
