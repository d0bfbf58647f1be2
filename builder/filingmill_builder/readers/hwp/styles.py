"""A document's character shapes, paragraph shapes, lists and pictures, by their numbers."""

from typing import Final

from filingmill_builder.model.blocks import LEFT
from filingmill_builder.readers.hwp.numbering import Level

NO_HEAD: Final = 0
OUTLINE: Final = 1
NUMBERED: Final = 2
BULLETED: Final = 3

UNITS_PER_POINT: Final = 100


class CharShape:
    """The model's style flags, and the size in points."""

    __slots__ = ("size", "style")

    def __init__(self, style: int = 0, size: float = 10.0) -> None:
        self.style = style
        self.size = size


class ParaShape:
    """`offset` is where the first line starts, in points. `head` is the kind of its label."""

    __slots__ = ("align", "head", "level", "list_id", "offset")

    def __init__(
        self,
        align: int = LEFT,
        offset: float = 0.0,
        head: int = NO_HEAD,
        list_id: int = 0,
        level: int = 0,
    ) -> None:
        self.align = align
        self.offset = offset
        self.head = head
        self.list_id = list_id
        self.level = level


PLAIN_CHARACTERS: Final = CharShape()
PLAIN_PARAGRAPH: Final = ParaShape()


class Styles:
    def __init__(self) -> None:
        self.characters: dict[int, CharShape] = {}
        self.paragraphs: dict[int, ParaShape] = {}
        self.numberings: dict[int, list[Level]] = {}
        self.bullets: dict[int, str] = {}
        self.shaded_fills: set[int] = set()
        self.pictures: dict[str, str] = {}

    def labelled(self) -> set[int]:
        """The paragraph shapes that show a bullet or a number which is not in the text."""
        return {key for key, shape in self.paragraphs.items() if shape.head}


def first_line_offset(left: int, indent: int) -> float:
    """Margins are stored doubled. A negative indent hangs, so it moves only the later lines."""
    return max(left + max(indent, 0), 0) / (2 * UNITS_PER_POINT)
