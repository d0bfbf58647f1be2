"""When two cells have the same text, and when the same formatting."""

import re
import unicodedata
from functools import lru_cache

from filingmill_builder.model.blocks import RAISED
from filingmill_ocr_bench.sheet import Span

_LOOKALIKES = str.maketrans(
    {
        **dict.fromkeys("‐‑‒–—―−", "-"),
        **dict.fromkeys("‘’‚′`", "'"),
        **dict.fromkeys("“”„", '"'),
        **dict.fromkeys("\u00ad\u200b\u200c\u200d\u2060\ufeff"),
    }
)
_SUPERSCRIPTS = re.compile("([⁰¹²³⁴-⁹ᵃᵇᶜᵈᵉᶠᵍ]+)")
_DASHES = re.compile("--+")
_LOOSE_SPACE = re.compile(r"(?<=[^\W\d_]) (?![^\W\d_])|(?<=\d) (?!\d)|(?<![^\W_]) ")


@lru_cache(maxsize=1 << 14)
def reading(spans: tuple[Span, ...]) -> tuple[str, bytes]:
    """A cell's text as it is compared, and the style of each of its letters and digits.

    Only a space between two letters or two digits counts, so `$ 1,204` is `$1,204`.
    """
    plain = [
        (unicodedata.normalize("NFKC", part).translate(_LOOKALIKES), style | RAISED * (number % 2))
        for text, style in spans
        for number, part in enumerate(_SUPERSCRIPTS.split(text))
    ]
    words = "".join([text for text, _ in plain]).split()
    text = _LOOSE_SPACE.sub("", _DASHES.sub("-", " ".join(words)))
    styles = bytes([style for part, style in plain for letter in part if letter.isalnum()])
    # Nobody can see whether a lone dash is italic, and a dash is all that many cells have.
    return text, styles
