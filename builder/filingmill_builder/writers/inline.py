"""Styled runs as inline Markdown, with an HTML tag wherever a marker would not parse."""

from typing import Final
from unicodedata import category

from filingmill_builder.model.blocks import (
    BOLD,
    IMAGE,
    ITALIC,
    LOWERED,
    MATH,
    RAISED,
    STRUCK,
    UNDERLINE,
    Run,
)
from filingmill_builder.writers.escaping import escape, escape_url

__all__ = ["escape", "write_lines"]

_EMPHASIS: Final = BOLD | ITALIC
_STARS: Final = ("", "**", "*", "***")
_OPENING_TAGS: Final = ("", "<b>", "<i>", "<b><i>")
_CLOSING_TAGS: Final = ("", "</b>", "</i>", "</i></b>")
_LINES: Final = UNDERLINE | STRUCK


def write_lines(runs: list[Run], in_cell: bool, dialect: str) -> list[str]:
    """The Markdown of each line of `runs` that is not blank. Every style ends with its line."""
    if len(runs) == 1:
        run = runs[0]
        if run.style <= _EMPHASIS and not run.link and "\n" not in run.text:
            text = escape(run.text.strip(), in_cell, True)
            if not text:
                return []
            return [_STARS[run.style] + text + _STARS[run.style] if run.style else text]
    lines = [_with_links(line, in_cell, dialect).strip() for line in _split_lines(runs)]
    return [line for line in lines if line]


def _split_lines(runs: list[Run]) -> list[list[Run]]:
    lines: list[list[Run]] = [[]]
    for run in runs:
        if "\n" in run.text and not run.style & IMAGE:
            for number, text in enumerate(run.text.split("\n")):
                if number:
                    lines.append([])
                _append(lines[-1], Run(text, run.style, run.link))
        else:
            _append(lines[-1], run)
    return lines


def _append(line: list[Run], run: Run) -> None:
    """Add a run to a line. A bare space has no style of its own, so that it splits no run."""
    if run.style & IMAGE:
        line.append(run)
    elif not run.text:
        return
    elif not line or line[-1].style & (IMAGE | MATH):
        line.append(run)
    elif run.text.isspace() or (line[-1].style == run.style and line[-1].link == run.link):
        line[-1] = Run(line[-1].text + run.text, line[-1].style, line[-1].link)
    else:
        line.append(run)


def _with_links(runs: list[Run], in_cell: bool, dialect: str) -> str:
    pieces: list[str] = []
    start = 0
    while start < len(runs):
        first = runs[start]
        end = start + 1
        if first.style & IMAGE:
            label = _escape_brackets(escape(first.text.strip(), in_cell))
            pieces.append(f"![{label}]({escape_url(first.link)})")
        else:
            while end < len(runs) and runs[end].link == first.link and not runs[end].style & IMAGE:
                end += 1
            text = _with_emphasis(runs[start:end], in_cell, dialect)
            if first.link:
                text = _wrap("[", _escape_brackets(text), f"]({escape_url(first.link)})")
                if pieces and pieces[-1].endswith("!") and text[0] == "[":
                    pieces[-1] = pieces[-1][:-1] + "\\!"
            pieces.append(text)
        start = end
    return "".join(pieces)


def _escape_brackets(text: str) -> str:
    return text.replace("[", "\\[").replace("]", "\\]")


def _group_end(runs: list[Run], start: int, styles: int) -> int:
    """The end of the runs from `start` on that agree in `styles`."""
    style = runs[start].style & styles
    end = start + 1
    while end < len(runs) and runs[end].style & styles == style:
        end += 1
    return end


def _with_emphasis(runs: list[Run], in_cell: bool, dialect: str) -> str:
    texts: list[str] = []
    styles: list[int] = []
    start = 0
    while start < len(runs):
        end = _group_end(runs, start, _EMPHASIS)
        texts.append(_with_lines(runs, start, end, in_cell, dialect))
        styles.append(runs[start].style & _EMPHASIS)
        start = end
    for index, style in enumerate(styles):
        if style:
            before = texts[index - 1][-1] if index else " "
            after = texts[index + 1][0] if index + 1 < len(texts) else " "
            if _stars_parse(before, texts[index], after):
                texts[index] = _wrap(_STARS[style], texts[index], _STARS[style])
            else:
                texts[index] = _wrap(_OPENING_TAGS[style], texts[index], _CLOSING_TAGS[style])
    return "".join(texts)


def _stars_parse(before: str, text: str, after: str) -> bool:
    """CommonMark's flanking rule: stars fail between a letter outside and punctuation inside."""
    opens = text[0].isspace() or (before != "*" and (text[0].isalnum() or _is_gap(before)))
    return opens and (text[-1].isspace() or text[-1].isalnum() or _is_gap(after))


def _is_gap(character: str) -> bool:
    if character.isascii():
        return character.isprintable() and not character.isalnum()
    return category(character)[0] == "P" or category(character) == "Zs"


def _with_lines(runs: list[Run], start: int, stop: int, in_cell: bool, dialect: str) -> str:
    pieces: list[str] = []
    while start < stop:
        end = min(_group_end(runs, start, _EMPHASIS | _LINES), stop)
        text = "".join([_with_script(runs[at], in_cell, dialect) for at in range(start, end)])
        if runs[start].style & STRUCK:
            text = _wrap("<s>", text, "</s>")
        if runs[start].style & UNDERLINE:
            text = _wrap("<u>", text, "</u>")
        pieces.append(text)
        start = end
    return "".join(pieces)


def _with_script(run: Run, in_cell: bool, dialect: str) -> str:
    if run.style & MATH:
        return _wrap("$`", run.text, "`$")
    text = escape(run.text, in_cell)
    if not run.style & (RAISED | LOWERED):
        return text
    bare = text.strip()
    # The markers take no spaces, and a bracket or an entity inside them is read otherwise.
    if dialect == "mmd" and len(bare.split()) == 1 and "[" not in bare and "&#" not in bare:
        marker = "^" if run.style & RAISED else "~"
        return _wrap(marker, text, marker)
    return _wrap("<sup>", text, "</sup>") if run.style & RAISED else _wrap("<sub>", text, "</sub>")


def _wrap(opening: str, text: str, closing: str) -> str:
    """`text` between two marks, with the spaces at its ends left outside."""
    bare = text.strip()
    if len(bare) == len(text):
        return opening + text + closing
    if not bare:
        return " "
    before = " " if text[0].isspace() else ""
    after = " " if text[-1].isspace() else ""
    return before + opening + bare + closing + after
