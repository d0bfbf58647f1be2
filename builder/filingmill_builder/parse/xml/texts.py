"""The text of an element as a value: its spaces, its lines and any HTML in it."""

from typing import Final

BLOCK_MARKUP: Final = frozenset({"p", "br", "div", "ul", "ol", "li"})
MARKUP: Final = BLOCK_MARKUP | {"a", "b", "i", "u", "em", "strong", "span", "font", "sup", "sub"}
_FULL_LINE: Final = 40


def tidy(text: str) -> str:
    """`text` with single spaces, and a newline only where the filer meant a line to end."""
    if "\n" not in text:
        return " ".join(text.split())
    pieces: list[str] = []
    before = ""
    for line in text.split("\n"):
        words = line.split()
        if words:
            pieces.append(" " if before and _runs_on(before, line) else "\n")
            pieces.append(" ".join(words))
        before = line.strip()
    return "".join(pieces[1:])


def _runs_on(before: str, line: str) -> bool:
    """Whether `line` was wrapped from the one before, and is no row, heading or list item."""
    first = line.lstrip()[0]
    if before[-1] in ".:;" or "\t" in before or "   " in before:
        return False
    if first.islower() or before[-1] == "," or (line[0].isspace() and first.isalpha()):
        return True
    return first.isalpha() and len(before) >= _FULL_LINE and before[-1].islower()
