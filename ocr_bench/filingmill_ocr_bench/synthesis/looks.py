"""The house styles of filing agents, one of which each picture is drawn in."""

import string
from dataclasses import dataclass
from random import Random

ALPHABET = string.ascii_letters + string.digits + string.punctuation + "–—‘’“”€£¥¢§†‡•®™©½¼¾±×é"
"""The characters that every font is checked for. A table with others is not used."""

FONTS = {
    "times": ("Liberation Serif", "Times New Roman"),
    "arial": ("Liberation Sans", "Arial"),
    "courier": ("Liberation Mono", "Courier New"),
    "georgia": ("DejaVu Serif", "Georgia"),
    "verdana": ("DejaVu Sans", "Verdana"),
}
"""For each kind of type, the fonts that will do, in order."""

_FONT_SHARES = {"times": 50, "arial": 30, "courier": 4, "georgia": 7, "verdana": 9}
_SHADES = ("#cceeff", "#cceeff", "#cceeff", "#ccffcc", "#e6e6e6", "#dbe5f1", "#eeeeee", "", "", "")
_BANDS = ("#1f3864", "#00467f", "#404040", "#005a4e")


@dataclass(frozen=True, slots=True)
class Look:
    """`rules` is `totals`, `rows` or `grid`. `band` is the colour behind a header in white.

    With `hanging`, currency signs stand at the left of their column and closing marks hang out
    at the right, as they do where each has a cell of its own. A `padded` table keeps a sign's cell
    where there is no sign and fills its spacers, while others let the number span both cells.
    """

    font: str
    points: float
    shade: str
    band: str
    rules: str
    hanging: bool
    padded: bool
    centred: bool
    padding: float
    gap: int
    header_letters: int
    page_width: int


def choose_look(random: Random) -> Look:
    font = random.choices(list(_FONT_SHARES), list(_FONT_SHARES.values()))[0]
    rules = random.choices(("totals", "rows", "grid"), (76, 14, 10))[0]
    return Look(
        font=font,
        points=random.choice((9, 10, 10) if font == "times" else (8, 8.5, 9)),
        shade=random.choice(_SHADES),
        band=random.choice(_BANDS) if random.random() < 0.08 else "",
        rules=rules,
        hanging=rules != "grid" and random.random() < 0.85,
        padded=random.random() < 0.5,
        centred=random.random() < 0.75,
        padding=random.choice((0, 1, 1, 2, 3)),
        gap=random.choice((6, 8, 10, 14)),
        header_letters=random.choice((12, 14, 18)),
        page_width=random.choice((680, 720, 780)),
    )
