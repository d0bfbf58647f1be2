"""A document while it is being laid out, and the language that chooses its rules."""

import re
from typing import Final

from filingmill_builder.model.blocks import Block, Paragraph, Table, block_text
from filingmill_builder.model.omissions import Omission

ENGLISH: Final = 1
"""The rules for English serve every language but Korean."""
KOREAN: Final = 2
ANY: Final = ENGLISH | KOREAN

_HANGUL: Final = re.compile("[가-힣]")
_LATIN: Final = re.compile("[A-Za-z]")
_SAMPLES: Final = 200
_LETTERS_A_SYLLABLE: Final = 10


class Draft:
    """The blocks so far. Each rule changes them, and adds what it leaves out to `omissions`."""

    def __init__(
        self, blocks: list[Block], omissions: list[Omission], declares_sections: bool = False
    ) -> None:
        self.blocks = blocks
        self.omissions = omissions
        self.declares_sections = declares_sections
        self.language = language_of(blocks)


def language_of(blocks: list[Block]) -> int:
    """KOREAN if a fair part of the text is Hangul: Korean documents hold much English too."""
    sample = "".join([_start_of(block) for block in blocks[:: len(blocks) // _SAMPLES + 1]])
    if sample.isascii() or _HANGUL.search(sample) is None:
        return ENGLISH
    syllables, letters = len(_HANGUL.findall(sample)), len(_LATIN.findall(sample))
    return KOREAN if syllables * _LETTERS_A_SYLLABLE > letters else ENGLISH


def _start_of(block: Block) -> str:
    if isinstance(block, Table):
        cells = [cell for row in block.rows[:6] for cell in row[:4] if cell.blocks]
        return "".join([_start_of(cell.blocks[0]) for cell in cells])
    return block_text(block)[:100]


def body_size(blocks: list[Block]) -> float:
    """The size of type in which most of the prose is set, or 0 if the source does not say."""
    lengths: dict[float, int] = {0.0: 0}
    for block in blocks:
        if isinstance(block, Paragraph) and block.runs:
            lengths[block.size] = lengths.get(block.size, 0) + len(block.runs[-1].text)
    return max(lengths, key=lengths.__getitem__)
