"""Telling names from ordinary words, and inventing others.

A capitalised word is a name unless something vouches for it: labels.txt, an ending that names lack,
or the filing's own use of it in lower case. Those in prose.txt are trusted only at the start of a
sentence, since many a name is such a word.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from random import Random

_LEGAL_FORM = r"(?:Inc|Corp|Corporation|Company|Co|LLC|L\.?P|Ltd|Limited|plc|PLC|N\.[AV]|S\.A|AG)\b"
_FORM = re.compile(rf" {_LEGAL_FORM}")
_NAME_BEFORE = re.compile(r"(?:\b[A-Z][\w'’]*+,? (?:& |of )?){1,4}$")
_FILER_TAIL = re.compile(rf"(?:[\s,.&]+(?:{_LEGAL_FORM}|holdings?|group|/.*))*\W*$", re.IGNORECASE)
_NO_NAME_STARTS = {"the", "total", "our", "of", "to", "by", "in", "and", "parent", "a", "an"}
_PREFIXES = ("", "non", "un", "re", "pre", "sub", "inter", "over", "under")
_ENDINGS = (
    *[(ending, "") for ending in ("", "s", "es", "d", "ed", "ing", "ly", "ment", "ments")],
    *[("ies", "y"), ("ied", "y"), ("ing", "e"), ("ion", "e"), ("ions", "e")],
)
_STARTS = (
    "Al Bren Cal Cor Dal Dun El Fen Gar Hal Ith Kel Lor Mar Nor Os Pem Quin Ral Sel Tal Ul Ver Wex"
)
_MIDDLES = "  a e i o ber der len ter va"
_ENDS = "dane vick mere holt wyn rand stead ton nix via ley croft lund more tis ra den by"
_SYLLABLES = "가나다라마보소오주한미래청솔누리온빛새강"
_ORDINARY_ENDING = re.compile(
    r"..(?:[st]ions?|ments?|it(?:y|ies)|ness|[ai]ble|i[sz](?:ed|ing)|ated|ating|ional|ically|ously)$"
)
_WORD = re.compile(r"(?<=[a-z,] )[A-Za-z][a-z]+\b(?![.@]\w)")
_KOREAN_FORM = r"(?:\(주\)|㈜|주식회사|유한회사)"
_KOREAN_COMPANY = re.compile(
    rf"(?<![가-힣])(?:{_KOREAN_FORM} ?([가-힣]{{2,12}})|([가-힣]{{2,12}}){_KOREAN_FORM})"
)
_INITIALS = re.compile("[A-Z]{1,4}|[^AEIOUa-z]{5,6}")
HANGUL = re.compile("[가-힣]")


def is_label_word(word: str) -> bool:
    return _is_listed(word.lower(), "labels") or bool(_ORDINARY_ENDING.search(word.lower()))


def is_prose_word(word: str) -> bool:
    return _is_listed(word.lower(), "prose") or is_label_word(word)


def ordinary_words(text: str) -> frozenset[str]:
    """The words that a filing writes in lower case, unless it mostly gives them a capital."""
    counts = Counter(_WORD.findall(text))
    return frozenset(w for w, n in counts.items() if w.islower() and 5 * n >= counts[w.title()])


def korean_names(filers: Iterable[str], text: str) -> list[str]:
    """The filer, and each company that `text` names with its legal form, such as (주)."""
    names = {re.sub(_KOREAN_FORM, "", filer).strip() for filer in filers if HANGUL.search(filer)}
    return sorted(names | {before or after for before, after in _KOREAN_COMPANY.findall(text)})


def hidden_names(filers: Iterable[str], text: str, ordinary: frozenset[str]) -> list[str]:
    """The names in a filing that consist of trusted words, such as General Electric."""
    names = set()
    for filer in filers:
        words = _FILER_TAIL.sub("", filer).split()
        words = words[1:] if words and words[0].lower() == "the" else words
        names.update([" ".join(words), " ".join(words[:2])] if words else [])
    for form in _FORM.finditer(text):
        before = _NAME_BEFORE.search(text, max(0, form.start() - 60), form.start() + 1)
        words = before[0].split() if before else []
        while words and words[0].lower() in _NO_NAME_STARTS:
            del words[0]
        bare = [word.strip(",").lower() for word in words if word != "&"]
        if bare and all(is_label_word(word) or word in ordinary for word in bare):
            name = " ".join(words)
            names.add(name.rstrip(",") if len(words) > 1 else name + form[0])
    return sorted(names)


class Namer:
    """Invents a word for each name, the same each time, and none that `source` has."""

    def __init__(self, random: Random, source: str) -> None:
        self._random = random
        self._source = source.lower()
        self._given: dict[str, str] = {}

    def __call__(self, word: str) -> str:
        if HANGUL.search(word):
            return self._given.setdefault(word, "".join(self._random.sample(_SYLLABLES, 4)))
        while word.lower() not in self._given:
            name = self._letters(len(word)) if _INITIALS.fullmatch(word) else self._name()
            if name.lower() != word.lower() and (len(name) < 3 or name.lower() not in self._source):
                self._given[word.lower()] = name
        name = self._given[word.lower()]
        return name.upper() if word.isupper() else name

    def _letters(self, count: int) -> str:
        return "".join(self._random.choices("BCDGHKLMNPRSTVW", k=count))

    def _name(self) -> str:
        return "".join(self._random.choice(part.split(" ")) for part in (_STARTS, _MIDDLES, _ENDS))


def _is_listed(word: str, name: str) -> bool:
    words = _words(name)
    if word in words:
        return True
    stems = (
        word[len(prefix) : len(word) - len(ending)] + restored
        for prefix in _PREFIXES
        if word.startswith(prefix)
        for ending, restored in _ENDINGS
        if word.endswith(ending)
    )
    return any(len(stem) > 2 and stem in words for stem in stems)


@cache
def _words(name: str) -> frozenset[str]:
    return frozenset((files(__package__) / "data" / f"{name}.txt").read_text("utf-8").split())
