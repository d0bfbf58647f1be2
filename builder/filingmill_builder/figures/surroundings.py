"""What stands around a table: its title, the words that lead to it, and its footnotes."""

import re
from collections.abc import Sequence
from typing import Final

from filingmill_builder.figures.dates import When, when_in
from filingmill_builder.figures.scales import Scale, scale_in
from filingmill_builder.model.blocks import (
    RAISED,
    Block,
    Fixed,
    Heading,
    Paragraph,
    Records,
    Table,
    block_text,
)
from filingmill_builder.model.wording import is_period

_REACH: Final = 12
_LONGEST_TITLE: Final = 160
_LONGEST_LEAD: Final = 600
_SENTENCE_END: Final = re.compile(r"(?<=[a-z)\d”])\.\s+(?=[A-Z])|(?<=다)\.\s*")
_LEADS_IN: Final = re.compile(r"(?i)\b(?:follow(?:s|ing)|below|tables?)\b|다음|아래")
_FOOTNOTE: Final = re.compile(
    r"\s*(\(\w{1,2}\)|\(?[*†‡※#]+\d?\)?|\(?주 ?\d{0,2}[):]|\[\w{1,2}\])\s*(?=\S)"
)
_RULE: Final = re.compile(r"[-_=—\s]*")


class Surroundings:
    """`lines` are the titles and the leading sentence over a table, the nearest first.

    `follows` is the place of a table that stands right over it, with no words of its own between.
    """

    def __init__(self, blocks: Sequence[Block], index: int) -> None:
        self.lines: list[str] = []
        self.title: str | None = None
        self.follows = -1
        self._lead = ""
        self._look_up(blocks, index)

    def _look_up(self, blocks: Sequence[Block], index: int) -> None:
        for at in range(index - 1, max(index - _REACH, 0) - 1, -1):
            block = blocks[at]
            if is_table(block):
                self.follows = -1 if self._lead or self.title else at
                if isinstance(block, Table) and len(block.rows) == 1:
                    self.lines.append(block_text(block)[:_LONGEST_TITLE])
                    continue
                break
            if not block.in_margin and not self._take(block):
                break

    def scale(self) -> Scale | None:
        for line in self.lines:
            if (scale := scale_in(line)) is not None:
                return scale
        return None

    def whens(self) -> list[When]:
        return [when for line in self.lines if (when := when_in(line)) is not None]

    def _take(self, block: Block) -> bool:
        """Take in a block, and say whether to look further up."""
        text = block_text(block).strip()
        words = " ".join(text.split())
        is_sentence = len(words) > _LONGEST_TITLE or (
            words.endswith((":", ".", ":)")) and " " in words[12:]
        )
        if not isinstance(block, Heading) and _mark_of(block) and not words.endswith(":"):
            return not self._lead and self.title is None  # a note of the table before
        if not is_sentence or isinstance(block, Heading):
            lines = [line.strip() for line in text.split("\n") if not _RULE.fullmatch(line)]
            self.lines += reversed(lines)
            for line in reversed(lines):
                is_caption = line.startswith("(") or is_period(line) or scale_in(line) is not None
                if not is_caption and (self.title is None or isinstance(block, Heading)):
                    self.title = self.title or " ".join(line.split())
            return not isinstance(block, Heading) or self.title is None
        if self._lead:
            return False
        sentences: list[str] = _SENTENCE_END.split(words[-3 * _LONGEST_LEAD :])
        leading = [each for each in sentences if _LEADS_IN.search(each)]
        if words.endswith((":", ":)")) or scale_in(sentences[-1]) is not None:
            leading.append(sentences[-1])
        self._lead = leading[-1] if leading else "."
        self.lines += [each[-_LONGEST_LEAD:] for each in dict.fromkeys(reversed(leading))]
        return self.title is None

    def title_or_lead(self) -> str | None:
        """The nearest title or, under a sentence that leads to the table, that sentence."""
        return self._lead if len(self._lead) > 1 and self.title is None else self.title


def is_table(block: Block) -> bool:
    return isinstance(block, Table | Records) or (isinstance(block, Fixed) and block.is_table)


def footnotes_under(blocks: Sequence[Block], index: int) -> dict[str, str]:
    """The notes right under a table, each by its mark."""
    notes: dict[str, str] = {}
    for block in blocks[index + 1 : index + 60]:
        if is_table(block) or isinstance(block, Heading):
            break
        text = " ".join(block_text(block).split())
        if mark := _mark_of(block):
            if mark in notes:
                break
            notes[mark] = text.removeprefix(mark).strip()
        elif not block.in_margin and not _RULE.fullmatch(text):
            break
    return notes


def _mark_of(block: Block) -> str:
    if isinstance(block, Paragraph) and len(block.runs) > 1 and block.runs[0].style & RAISED:
        return block.runs[0].text.strip()
    found = _FOOTNOTE.match(block_text(block)[:200])
    return "" if found is None else str(found.group(1))
