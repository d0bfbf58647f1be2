"""Symbol fonts, in which a Latin letter draws a box, a bullet or a Greek letter."""

from typing import Final

ORDINARY: Final = 0
FRACTION_BAR: Final = "⎯"
_SYMBOL: Final = 1
_EQUATION: Final = 7
"""Hancom's font for equations, whose glyphs all have private-use codes."""
_FONTS: Final = {
    "symbol": _SYMBOL,
    "symbolmt": _SYMBOL,
    "wingdings": 2,
    "wingdings2": 3,
    "wingdings3": 4,
    "webdings": 5,
    "zapfdingbats": 6,
    "hyhwpeq": _EQUATION,
}
_LONGEST: Final = 3
_UNKNOWN_PICTURE: Final = "▪"
_PRIVATE_USE: Final = 0xF000


def _glyphs(*ranges: tuple[int, str]) -> dict[int, str]:
    return {first + at: glyph for first, glyphs in ranges for at, glyph in enumerate(glyphs)}


_GLYPHS: Final = {
    _SYMBOL: _glyphs(
        (0x22, "∀#∃"),
        (0x27, "∋"),
        (0x40, "≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ"),
        (0x7F, "☐"),
        (0xA1, "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…│—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑"),
        (0xF0, "☐〉∫"),
    ),
    2: _glyphs(
        (0x21, "✏✂✁👓🕭🕮🕯☎✆✉"),
        (0x3E, "✇✍"),
        (0x41, "✌👌👍👎☜☞☝☟✋☺😐☹💣☠⚐⚑✈☼💧❄✝✞✝✠✡☪☯ॐ☸"),
        (0x6C, "●❍■☐☐☐☐⬧⧫◆❖⬥☒⍓⌘❀✿❝❞☐⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿"),
        (0x9E, "·•▪○○○◉◎○▪☐✦✦★✶✴✹✵"),
        (0xD5, "⌫⌦⮘➢⮙⮛"),
        (0xDF, "←→↑↓↖↗↙↘←➔↑↓↖↗↙↘⇦⇨⇧⇩⇔⇕⬁⬀⬃⬂▫▫✗✓☒☑"),
    ),
    3: _glyphs(
        (0x2A, "☐"),
        (0x4F, "✗✓☒☑☒☒⊗⊗⊘⊘"),
        (0x69, "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿"),
        (0x95, "•••●○○○◉◉▪■■■☐☐☐☐"),
        (0xAB, "◆◆◆◆◆◇"),
        (0xEA, "★"),
    ),
    4: _glyphs((0x21, "←→↑↓↖↗↙↘"), (0x66, "←→↑↓↖↗↙↘↔↕▲▼△▽◀▶◁▷◣◢◤◥◂▸▴▾▲▼◀▶")),
    5: _glyphs(
        (0x31, "☐❐◀▶▲▼"),
        (0x3C, "■●"),
        (0x61, "✓"),
        (0x63, "☐"),
        (0x67, "■"),
        (0x6E, "●"),
        (0x72, "✗"),
    ),
    6: _glyphs((0x33, "✓✔✕✖✗✘"), (0x48, "★"), (0x6C, "●❍■❏❐❑❒▲▼◆❖")),
    _EQUATION: _glyphs(
        (0xE000, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"),
        (0xE034, "1234567890"),
        (0xE042, "%"),
        (0xE044, "()−=+[]{}|"),
        (0xE052, ",./<>"),
        (0xE06D, FRACTION_BAR),
        (0xE0E5, "abcdefghijklmnopqrstuvwxyz"),
        (0xE100, "[ ]   "),
    ),
}


def symbol_font(families: str) -> int:
    """Which symbol font a lower-case list of families starts with, or ORDINARY."""
    if "ding" not in families and "symbol" not in families and "hwpeq" not in families:
        return ORDINARY
    return _FONTS.get("".join(filter(str.isalnum, families.split(",")[0])), ORDINARY)


def to_unicode(text: str, font: int) -> str:
    """What `text` shows in a symbol font. More than a few letters are words in a mistaken font."""
    if len(text.strip()) > _LONGEST:
        return text
    return "".join([_glyph(character, font) for character in text])


def pdf_glyph(character: str, font: int, unnamed: bool) -> str:
    """What a character of a PDF shows in `font`, or nothing if the font's name does not tell.

    A PDF may name its symbols rightly, so only bare codes are looked up. `unnamed` marks one.
    """
    code = ord(character)
    if font == _EQUATION:
        return _GLYPHS[font].get(code, "")
    if font == ORDINARY:
        return ""
    is_bare = code <= 0xFF and (unnamed or font != _SYMBOL)
    is_private = _PRIVATE_USE + 0x20 <= code <= _PRIVATE_USE + 0xFF
    return _glyph(character, font) if is_private or (is_bare and code >= 0x20) else ""


def _glyph(character: str, font: int) -> str:
    code = ord(character)
    if _PRIVATE_USE <= code <= _PRIVATE_USE + 0xFF:
        code -= _PRIVATE_USE
    elif code > 0xFF:
        # Positions 128 to 159 reach us as the characters that Windows-1252 has there.
        encoded = character.encode("cp1252", "ignore")
        if not encoded or font == _SYMBOL:
            return character
        code = encoded[0]
    if character.isspace() or code == 0x20:
        return character if character.isspace() else " "
    return _GLYPHS[font].get(code, chr(code) if font == _SYMBOL else _UNKNOWN_PICTURE)
