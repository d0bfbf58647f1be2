"""The audit's count of words and numbers, for text that is not found line for line."""

import re
from collections import Counter
from itertools import product
from typing import Final

from filingmill_builder.audit.witness import JOINT
from filingmill_builder.base.characters import single_spaced

# What symbol fonts draw, as in `TNFα`, is no part of the word beside it.
SIGNS: Final = "Α-ϖƒॐℑ-ℵ①-⓿❶-➓"
_TOKEN: Final = re.compile(rf"[^\W\d_{SIGNS}]+|[{SIGNS}]|\d+(?:[,.]\d+)*|[$€£¥₩%()☐☑☒]")
_UNSEEN: Final = re.compile("[\u00ad\u200c-\u200f\u202a-\u202e\u2060-\u2063\ufeff]")
_MOST_JOINTS: Final = 6
_CONTEXT: Final = 60


def spaced(text: str) -> str:
    """`text` with its joints closed and one space between its words."""
    return single_spaced(text if text.isascii() else text.replace(JOINT, ""))


def squeezed(text: str) -> str:
    """`text` with no spaces at all, which folding and joining cells leave unchanged."""
    return spaced(text).replace(" ", "")


def tokens(text: str) -> list[str]:
    """Words, whole numbers, and the signs that give a number its meaning."""
    found: list[str] = _TOKEN.findall(text if text.isascii() else _UNSEEN.sub("", text))
    return found


def lost_words(source_lines: list[str], written: str) -> tuple[int, list[str]]:
    """How many tokens of `source_lines` are not in `written`, and a description for each line."""
    supply = Counter(tokens(written.replace(JOINT, "")))
    lost: dict[int, list[str]] = {}
    jointed: list[tuple[int, str]] = []
    for number, line in enumerate(source_lines):
        if JOINT in line:
            words = line.split()
            jointed.extend([(number, word) for word in words if JOINT in word])
            line = " ".join([word for word in words if JOINT not in word])
        absent = _take(tokens(line), supply)
        if absent:
            lost[number] = absent
    # These go last, so that a wrong reading of one cannot take a token from a certain word.
    for number, word in jointed:
        absent = _take_jointed([piece for piece in word.split(JOINT) if piece], supply)
        if absent:
            lost.setdefault(number, []).extend(absent)
    descriptions = [_describe(lost[number], source_lines[number]) for number in sorted(lost)]
    return sum([len(absent) for absent in lost.values()]), descriptions


def _take(wanted: list[str], supply: Counter[str]) -> list[str]:
    absent: list[str] = []
    for token in wanted:
        left = supply.get(token, 0)
        if left:
            supply[token] = left - 1
        else:
            absent.append(token)
    return absent


def _take_jointed(pieces: list[str], supply: Counter[str]) -> list[str]:
    for reading in _readings(pieces):
        wanted = tokens(reading)
        if all(supply.get(token, 0) >= wanted.count(token) for token in wanted):
            return _take(wanted, supply)
    return _take(tokens("".join(pieces)), supply)


def _readings(pieces: list[str]) -> list[str]:
    """The ways to write `pieces` together or apart, the closest first."""
    if not 1 < len(pieces) <= _MOST_JOINTS + 1:
        cuts = range(1, len(pieces)) if len(pieces) < 100 else range(0)
        halves = ["".join(pieces[:cut]) + " " + "".join(pieces[cut:]) for cut in cuts]
        return ["".join(pieces), *halves, " ".join(pieces)]
    return [
        pieces[0] + "".join([gap + piece for gap, piece in zip(gaps, pieces[1:], strict=True)])
        for gaps in product(("", " "), repeat=len(pieces) - 1)
    ]


def _describe(absent: list[str], line: str) -> str:
    line = spaced(line)
    start = max(line.find(absent[0]) - _CONTEXT // 2, 0)
    more = f" and {len(absent) - 8} more" if len(absent) > 8 else ""
    return f'lost "{" ".join(absent[:8])}"{more} from "{line[start : start + 2 * _CONTEXT]}"'
