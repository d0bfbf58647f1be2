"""Standard characters for the private-use ones that only Hancom's fonts and Wingdings draw."""

import re
from typing import Final

from filingmill_builder.base.symbol_fonts import symbol_font, to_unicode


def _series(first: int, characters: str) -> dict[int, str]:
    return dict(enumerate(characters, first))


def _wingdings() -> dict[int, str]:
    """The file does not say which symbol font is meant, but it is nearly always Wingdings."""
    font = symbol_font("wingdings")
    glyphs = {code: to_unicode(chr(code), font) for code in range(0xF021, 0xF100)}
    # The table gives a small square for what it does not know, and two codes really draw one.
    return {code: sign for code, sign in glyphs.items() if sign != "▪" or code in (0xF0A0, 0xF0A7)}


_STANDARD: Final = {
    **_wingdings(),
    0xF53A: "\u1112\u119e\u11ab",  # the old syllable in the word processor's own name
    0xF003B: "↓",
    0xF00DA: "▸",
    0xF0124: "(예)",
    0xF012B: "(인)",
    # Unicode has no numbers in squares, so they become circled.
    **_series(0xF02B0, "⓪①②③④⑤⑥⑦⑧⑨"),
    **_series(0xF02CE, "❶❷❸❹❺❻❼❽❾"),
    0xF02EC: "◇",
    0xF02EF: "·",
    **_series(0xF02FB, "▸►"),
    0xF031C: "■",
    0xF03C5: "□",
    0xF03DA: "□",
    **_series(0xF0806, "┌┬┐"),
    0xF080C: "└",
    **_series(0xF080E, "┘━│"),
    **_series(0xF0852, "“”《》"),
}
_PRIVATE: Final = re.compile("[\uf020-\uf0ff\uf53a\U000f0000-\U000f0fff]")
# The halves of a two-digit number in a circle or a square, which the writer overlaps.
_HALVES: Final = {
    **_series(0xF0289, "123456789"),
    **_series(0xF0292, "0123456789"),
    **_series(0xF02BA, "123456789"),
    **_series(0xF02C3, "0123456789"),
}
_FRAMES: Final = "\u3000◯○●□■△▲☼◇◆▢"


def standard(text: str) -> str:
    """`text` in standard characters. A private-use character of unknown meaning stays."""
    return text.translate(_STANDARD) if _PRIVATE.search(text) else text


def overlapped(text: str) -> str:
    """Characters that are drawn on top of each other, most often a number in a frame."""
    inner = text.lstrip(_FRAMES).translate(_HALVES) or text
    if inner.isascii() and inner.isdigit() and len(inner) < 3:
        number = int(inner)
        return chr(0x245F + number) if 1 <= number <= 20 else f"({inner})"
    return standard(inner)
