"""Labels for the elements that a description does not name."""

import re
from functools import lru_cache
from typing import Final

from filingmill_builder.parse.xml.forms import read_description

_WORD: Final = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_QUESTION: Final = re.compile(r"(?:is|are|has|have|did|does|was)[A-Z]")
_SENTENCE: Final = re.compile(r"[A-Z][a-z]|A ")
_ENDING: Final = re.compile(r"(?:ies|y|(?<=ss)es|(?<!s)s)$")
_PLAIN: Final = frozenset({"Address", "Name", "Date"})
_FILLER: Final = frozenset(
    {"info", "information", "detail", "list", "data", "type", "conditional", "of", "the", "and"}
)


@lru_cache(maxsize=8192)
def label_for(name: str) -> str:
    """`rptOwnerCik` as `Reporting owner CIK`."""
    spellings = read_description("words")["words"]
    words = [
        spellings.get(word.lower(), word if word[:2].isupper() else word.lower())
        for word in _WORD.findall(name)
    ]
    label = " ".join(filter(None, words)) or name
    if _QUESTION.match(name):
        label += "?"
    return label[:1].upper() + label[1:]


def join_labels(labels: tuple[str, ...]) -> str:
    """A field's label after those of its groups, less any that adds nothing to the others."""
    joined = ""
    for label in filter(None, reversed(labels)):
        if not joined or (joined in _PLAIN and joined.lower() in label.lower().split()):
            joined = label
        elif not _stems(label) <= _stems(joined):
            inner = joined[0].lower() + joined[1:] if _SENTENCE.match(joined) else joined
            joined = f"{label}: {inner}"
    return joined


@lru_cache(maxsize=8192)
def _stems(label: str) -> frozenset[str]:
    words = re.findall(r"\w+", label.lower())
    return frozenset(_ENDING.sub("", word) for word in words) - _FILLER
