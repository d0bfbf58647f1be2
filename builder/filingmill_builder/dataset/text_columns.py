"""The columns that trainers filter on, which are worked out from a row's text alone."""

import re
from typing import Any

from filingmill_builder.dataset.personal import OUTLINE, personal_numbers

_FIGURE_STARTS = bytes.maketrans(b"$(", b"00")
_SAMPLES, _SAMPLE_BYTES = 4, 500
_COMMON_WORDS = frozendict(
    {
        "en": "the of and to in for is are that with by this or as on was were not at from"
        " date name total number shares filed value type",
        "es": "el los las del y que por para con una es se su al como más fue sus en de la",
        "fr": "le les des du et que pour dans une est sur au aux par qui été en de la",
        "de": "der die das und den von zu mit für ist des im auf eine nicht werden wurde",
        "pt": "os do da dos das e que em para com uma não ao pela pelo foi são de",
        "it": "il di della del e che per con una non dei delle nel alla sono gli la",
    }
)
_WORDS = {name: frozenset(words.encode().split()) for name, words in _COMMON_WORDS.items()}
_NOT_LATIN = bytes(set(range(256)) - set(b"abcdefghijklmnopqrstuvwxyz"))
_NOT_HANGUL = bytes(set(range(256)) - set(range(0xEA, 0xEE)))  # by the first byte in UTF-8
_NOT_HAN = bytes(set(range(256)) - set(range(0xE4, 0xEA)))
_KANA = re.compile(rb"\xe3[\x81-\x83]")


def text_columns(text: bytes) -> dict[str, Any]:
    """The language, the three shares and the flag for personal data. Shares count UTF-8 bytes."""
    outline = text.translate(OUTLINE)
    lines = text.split(b"\n")
    size = len(text) + 1 - len(lines)
    counts = {
        "table_share": _in_tables(lines, outline),
        "digit_share": outline.count(b"0"),
        "repeated_line_share": size - sum(map(len, set(lines))),
    }
    return {
        "language": _language(outline),
        **{name: round(count / size, 4) if size else 0.0 for name, count in counts.items()},
        "has_personal_data": bool(personal_numbers(text, outline)),
    }


def _in_tables(lines: list[bytes], outline: bytes) -> int:
    """The bytes in tables' rows, and in typed lines that have a gap before a figure."""
    size = sum([len(line) for line in lines if line.startswith(b"|")])
    first = outline.find(b"```") if b"`" in outline else -1
    if first < 0:
        return size
    typed = outline[first:].translate(_FIGURE_STARTS).split(b"\n")
    gapped = [line for line in typed if b"   0" in line.lstrip()]
    return size + sum([len(line) for line in gapped if not line.startswith(b"|")])


def _language(outline: bytes) -> str | None:
    """Told by script or by common words, in a few stretches from all over the text."""
    step = max(len(outline) // _SAMPLES, _SAMPLE_BYTES)
    starts = range((step - _SAMPLE_BYTES) // 2, len(outline), step)
    sample = b" ".join([outline[at : at + _SAMPLE_BYTES] for at in starts])
    if not sample.isascii():
        hangul, han = (len(sample.translate(None, rest)) for rest in (_NOT_HANGUL, _NOT_HAN))
        if 3 * (hangul + han) > len(sample.translate(None, _NOT_LATIN)):
            return "ko" if hangul > han // 4 else "ja" if _KANA.search(sample) else "zh"
    words = set(sample.replace(b"|", b" ").split())
    count, language = max((len(words & common), name) for name, common in _WORDS.items())
    if count >= 5 and count > len(words & _WORDS["en"]):
        return language
    return "en" if _WORDS["en"] & {*words, *outline[:_SAMPLE_BYTES].split()} else None
