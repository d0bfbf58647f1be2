"""How a document writes its words within lines, which tells how to mend those cut between lines."""

import re
from typing import Final

from filingmill_builder.geometry.shapes import Box
from filingmill_builder.model.blocks import text_of

_BROKEN: Final = re.compile(r"([a-z]{2,})-\n([a-z]{2,})")
_HEAD: Final = re.compile(r"[A-Za-z]{2,}(?=-$)")
_TAIL: Final = re.compile(r"[a-z]{2,}")
_WORD: Final = re.compile(r"(?<=[ (])[a-z]+(?=[ ,.;)])")
_LEAST_HYPHENATED: Final = 3
_KOREAN_ENDING: Final = re.compile(
    r"[가-힣][은는을를며]$|[가-힣]{2}[에의로고서도와과여된할될]$|(?:^| )[및등]$"
)
_PARTICLES: Final = "은는을를의도서와과에로만게써"


class Usage:
    """The text of some pages, in the order drawn. It is put together when first asked."""

    def __init__(self, boxes: list[Box]) -> None:
        self._boxes = boxes
        self._text = ""
        self._words: set[str] | None = None

    def parts_words(self, before: str, after: str) -> bool:
        """Whether a space stood where a line of Hangul broke, as it may in mid-word too."""
        text = self._whole()
        head, tail = before[-2:], after[:2]
        for pairs in ([(head, tail[0]), (head[-1], tail)], [(head[-1], tail[0])]):
            joined = sum([text.count(one + other) for one, other in pairs])
            spaced = sum([text.count(f"{one} {other}") for one, other in pairs])
            if joined != spaced:
                return spaced > joined
        if _KOREAN_ENDING.search(before[-3:]) is not None:
            return after[0] not in _PARTICLES
        return text.count(f"{head} ") > text.count(head) / 2 and f" {tail}" in text

    def is_hyphenated(self, before: str, after: str) -> bool:
        """Whether the hyphen that ends `before` only breaks a word: `es-` and `tablished`."""
        head, tail = _HEAD.search(before[-30:]), _TAIL.match(after)
        if head is None or tail is None or not (words := self._words_if_hyphenating()):
            return False
        one, other = head[0].lower(), tail[0]
        if f"{one}-{other}" in self._text:
            return False
        return one + other in words or not (one in words and other in words)

    def _words_if_hyphenating(self) -> set[str]:
        """The whole words, or none if the hyphens at the ends of lines belong to their words."""
        if self._words is None:
            text = self._whole()
            words = set(_WORD.findall(text))
            broken = _BROKEN.findall(text)
            known = sum([one + other in words for one, other in broken])
            hyphenating = known >= max(_LEAST_HYPHENATED, 0.3 * len(broken))
            self._words = words if hyphenating else set()
        return self._words

    def _whole(self) -> str:
        if not self._text and self._boxes:
            pieces = []
            before = self._boxes[0]
            for box in self._boxes:
                gap = (box.left - before.right) / box.size
                if abs(box.bottom - before.bottom) > 0.5 * box.size or gap > 1:
                    pieces.append("\n")
                elif gap > 0.2 and not before.runs[-1].text.endswith(" "):
                    pieces.append(" ")
                pieces.append(text_of(box.runs))
                before = box
            self._text = "".join(pieces).lower()
        return self._text
