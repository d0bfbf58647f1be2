"""The records of an HWP 5 stream: a tag, a level of nesting and some bytes each."""

from typing import Final

from filingmill_builder.base.errors import InputError

DOCUMENT_PROPERTIES: Final = 16
BIN_DATA: Final = 18
BORDER_FILL: Final = 20
CHAR_SHAPE: Final = 21
NUMBERING: Final = 23
BULLET: Final = 24
PARA_SHAPE: Final = 25
DISTRIBUTION_KEY: Final = 28
PARAGRAPH: Final = 66
TEXT: Final = 67
TEXT_SHAPES: Final = 68
CONTROL: Final = 71
LIST: Final = 72
TABLE: Final = 77
PICTURE: Final = 85
EQUATION: Final = 88
TEXT_ART: Final = 90
FORM: Final = 91
MEMO: Final = 93

DEEPEST: Final = 120
_LONG: Final = 0xFFF


class Cursor:
    """The current record, which is `data[start:end]`. After the last one, `level` is -1.

    A field beyond a record's end reads as zero, because older versions write shorter records.
    """

    __slots__ = ("data", "end", "level", "size", "start", "tag")

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.size = len(data)
        self.tag = self.level = self.start = self.end = 0
        self.advance()

    def advance(self) -> None:
        data, at = self.data, self.end
        if at + 4 > self.size:
            if at < self.size:
                raise InputError("is truncated: a record ends early")
            self.tag, self.level, self.start = 0, -1, at
            return
        second, third = data[at + 1], data[at + 2]
        self.tag = data[at] | (second & 3) << 8
        self.level = second >> 2 | (third & 15) << 6
        length = third >> 4 | data[at + 3] << 4
        at += 4
        if length == _LONG:
            length = int.from_bytes(data[at : at + 4], "little")
            at += 4
        self.start = at
        self.end = at + length
        if self.end > self.size:
            raise InputError("is truncated: a record ends early")
        if self.tag < DOCUMENT_PROPERTIES or self.level > DEEPEST:
            raise InputError("is damaged: a record has an impossible tag or depth")

    def word(self, offset: int) -> int:
        at = self.start + offset
        return self.data[at] | self.data[at + 1] << 8 if at + 2 <= self.end else 0

    def long(self, offset: int) -> int:
        return self.word(offset) | self.word(offset + 2) << 16

    def signed(self, offset: int) -> int:
        value = self.long(offset)
        return value - (1 << 32) if value >> 31 else value

    def character(self, offset: int) -> str:
        code = self.word(offset)
        return chr(code) if code >= 32 and not 0xD800 <= code < 0xE000 else ""

    def string(self, offset: int) -> str:
        """The text that follows its length at `offset`."""
        at = self.start + offset + 2
        return self.data[at : min(at + 2 * self.word(offset), self.end)].decode(
            "utf-16le", "replace"
        )

    def control_id(self) -> bytes:
        return self.data[self.start : min(self.start + 4, self.end)][::-1]
