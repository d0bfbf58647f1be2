"""Scoring one extractor's output against the rows of its original."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from html import unescape

from filingmill_builder.retrieval.measure.columns import figures_in_place
from filingmill_builder.retrieval.measure.truth import Truth

MOST_MISSES = 20

_ENUMERATOR = re.compile("[\u2460-\u24ff\u2776-\u2793]")
_NOT_TEXT = re.compile(r"[\W_]+")
_NUMBER = re.compile(r"\d+(?:,\d{3}(?!\d))*(?:\.\d+)?")
_VALUE = re.compile(r"[-−–+$€£¥₩(△▲\s]*+(\d+(?:,\d{3})*(?:\.\d+)?)[\s%)]*")
_LABEL = re.compile(r"[^\W\d_]\s*[^\W\d_]")
_HTML_ROW = re.compile(r"<tr[\s>](?:[^<]++|<(?!/?tr[\s>]))*+", re.IGNORECASE)
_TAG = re.compile(
    r"\\([!-/:-@\[-`{-~])|\]\([^\s()]*\)|!\[[^\[\]\n]*\]\([^\s()]*\)|(\*+|</?(?:[biusa]|span|font|em|strong)\b(?:\s[^<>]*)?>)"
    r"|</?(?:br|su[pb]|t[dhr]|table|thead|tbody|p|div|img)(?:[\s/][^<>]*)?>",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Share:
    hits: int = 0
    total: int = 0

    @property
    def value(self) -> float | None:
        """From 0 to 1, or None where there was nothing to measure."""
        return self.hits / self.total if self.total else None

    def __add__(self, other: Share) -> Share:
        return Share(self.hits + other.hits, self.total + other.total)


@dataclass(frozen=True, slots=True)
class Score:
    """Cells kept, rows on one line, numbers on their label's line, and figures under headers."""

    cell_preservation: Share = Share()
    row_integrity: Share = Share()
    label_number_pairing: Share = Share()
    misses: tuple[str, ...] = ()
    column_integrity: Share = Share()

    @property
    def shares(self) -> dict[str, Share]:
        return {name: getattr(self, name) for name in MEASURES}


MEASURES = ("cell_preservation", "row_integrity", "label_number_pairing", "column_integrity")


def total(scores: Iterable[Score]) -> Score:
    sums = [Share()] * len(MEASURES)
    for each in scores:
        sums = [sum_ + share for sum_, share in zip(sums, each.shares.values(), strict=True)]
    return Score(sums[0], sums[1], sums[2], (), sums[3])


class _Wanted:
    """A cell as it is looked for: a whole number, or the letters and digits of each line."""

    __slots__ = ("keys", "number", "text")

    def __init__(self, text: str) -> None:
        self.text = " ".join(text.split())
        text = _normal(text)
        value = _VALUE.fullmatch(text)
        self.number = value[1].replace(",", "") if value else ""
        keys = [] if value else [_key(line) for line in text.split("\n")]
        self.keys = [key for key in keys if len(key) > 1]


def score(truth: Truth, output: str) -> Score:
    lines = _Lines(output)
    kept: list[tuple[bool, str]] = []
    whole: list[tuple[bool, str]] = []
    paired: list[tuple[bool, str]] = []
    for row in truth.rows:
        cells = [cell for cell in map(_Wanted, row.cells) if cell.number or cell.keys]
        intact = bool(cells) and lines.have_together(cells, row.room)
        kept += [(intact or lines.have(cell), cell.text) for cell in cells]
        if len(cells) > 1:
            whole.append((intact, " | ".join(cell.text for cell in cells)))
        label = next((cell for cell in cells if _LABEL.search(cell.text)), None)
        for cell in cells:
            if label and cell.number:
                together = intact or lines.have_together([label, cell], row.room)
                paired.append((together, f"{label.text}: {cell.text}"))
    placed = figures_in_place(truth.texts, output)
    found = {"lost": kept, "unpaired": paired, "broken row": whole, "out of its column": placed}
    misses = [
        f"{fault}: {text[:160]}"
        for fault, results in found.items()
        for text in [text for hit, text in results if not hit][:MOST_MISSES]
    ]
    return Score(_share(kept), _share(whole), _share(paired), tuple(misses), _share(placed))


def _share(results: list[tuple[bool, str]]) -> Share:
    return Share(sum(hit for hit, _ in results), len(results))


class _Lines:
    """An output's lines, indexed by their numbers and by each pair of characters."""

    def __init__(self, output: str) -> None:
        self._keys: list[str] = []
        self._numbers: list[set[str]] = []
        self._with_number: dict[str, list[int]] = defaultdict(list)
        self._with_pair: dict[str, list[int]] = defaultdict(list)
        self._known: dict[tuple[object, ...], bool] = {}
        for index, line in enumerate(filter(str.strip, _seen(output).splitlines())):
            self._keys.append(_key(line))
            self._numbers.append({found.replace(",", "") for found in _NUMBER.findall(line)})
            for number in self._numbers[-1]:
                self._with_number[number].append(index)
            for pair in set(_pairs(self._keys[-1])):
                self._with_pair[pair].append(index)
        self._text = "".join(self._keys)

    def have(self, cell: _Wanted) -> bool:
        if cell.number:
            return cell.number in self._with_number
        question = tuple(cell.keys)
        if question not in self._known:
            # A cell's text may be wrapped over several lines.
            found = self.have_together([cell], len(self._text))
            self._known[question] = found or all(key in self._text for key in cell.keys)
        return self._known[question]

    def have_together(self, cells: list[_Wanted], room: int) -> bool:
        keys = [key for cell in cells for key in cell.keys]
        numbers = {cell.number for cell in cells if cell.number}
        question = (room, *keys, *numbers)
        if question not in self._known:
            postings = [self._with_number.get(number, ()) for number in numbers]
            postings += [self._with_pair.get(pair, ()) for key in keys for pair in _pairs(key[:24])]
            self._known[question] = any(
                len(self._keys[line]) <= room
                and numbers <= self._numbers[line]
                and all(key in self._keys[line] for key in keys)
                for line in min(postings, key=len)
            )
        return self._known[question]


def _pairs(key: str) -> Iterator[str]:
    return map(str.__add__, key, key[1:], strict=False)


def _seen(output: str) -> str:
    """Markdown, HTML or plain text as it is seen, with each HTML table row on one line."""
    output = _HTML_ROW.sub(lambda row: "\n" + " ".join(row[0].split()) + "\n", output)
    return _normal(unescape(_TAG.sub(lambda tag: tag[1] or ("" if tag[2] else " "), output)))


def _normal(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", _ENUMERATOR.sub(" ", text))


def _key(text: str) -> str:
    return _NOT_TEXT.sub("", text).casefold()
