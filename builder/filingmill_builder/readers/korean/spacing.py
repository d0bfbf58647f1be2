"""Text as typed to text as read: Korean writers indent and align with runs of spaces."""

import re
from typing import Final

from filingmill_builder.model.blocks import IMAGE, Run
from filingmill_builder.parse.hancom import standard

_SPACES: Final = re.compile(r"[^\S\n]+")
_BREAK: Final = re.compile(r" ?\n[ \n]*")
_UNSEEN: Final = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u00ad\u200b\ufeff]")
_TAB_WIDTH: Final = 4


def tidy(text: str) -> str:
    """`text` with single spaces and standard characters. Its ends are not trimmed."""
    if text.isprintable():
        return _SPACES.sub(" ", text) if "  " in text else text
    return _BREAK.sub("\n", _SPACES.sub(" ", _UNSEEN.sub("", standard(text))))


def tidy_runs(runs: list[Run]) -> list[Run]:
    """Runs with tidy text, merged where their style is the same, and with no space at the ends."""
    merged: list[Run] = []
    parts: list[list[str]] = []
    for run in runs:
        if merged and not run.style & IMAGE and _continues(merged[-1], run):
            parts[-1].append(run.text)
        elif run.text:
            merged.append(run)
            parts.append([run.text])
    kept: list[Run] = []
    after_space = True
    for index, run in enumerate(merged):
        text = tidy("".join(parts[index]))
        run.text = text.lstrip(" ") if after_space else text
        if not kept:
            run.text = run.text.lstrip()
        if run.text:
            kept.append(run)
            after_space = run.text[-1] in " \n"
    while kept and kept[-1].text.isspace():
        kept.pop()
    if kept:
        kept[-1].text = kept[-1].text.rstrip()
    return kept


def _continues(last: Run, run: Run) -> bool:
    return last.style == run.style and last.link == run.link


def leading_width(runs: list[Run]) -> int:
    """How far typed spaces push the first line in, in half-widths of a character."""
    width = 0
    for run in runs:
        for character in run.text:
            if not character.isspace():
                return width
            if character == "\n":
                width = 0
            else:
                width += _TAB_WIDTH if character == "\t" else 2 if character == "\u3000" else 1
    return width


def split_lines(runs: list[Run]) -> list[list[Run]]:
    lines: list[list[Run]] = [[]]
    for run in runs:
        for number, text in enumerate(run.text.split("\n")):
            if number:
                lines.append([])
            lines[-1].append(Run(text, run.style, run.link))
    return lines


def stanzas(runs: list[Run]) -> list[list[Run]]:
    """Cut at blank lines, with an empty list for each. `a¶b¶¶c` gives `a¶b`, nothing and `c`."""
    if not any("\n" in run.text for run in runs):
        return [runs]
    found: list[list[Run]] = []
    for line in split_lines(runs):
        if not any(run.style & IMAGE or run.text.strip() for run in line):
            found.append([])
        elif found and found[-1]:
            found[-1] += [Run("\n", found[-1][-1].style, found[-1][-1].link), *line]
        else:
            found.append(line)
    return found


def is_set_vertically(lines: list[str]) -> bool:
    return len(lines) > 1 and all(len(line) == 1 and "가" <= line <= "힣" for line in lines)
