"""The tables of a filing that could make a fair and hard picture, and what makes each hard."""

import hashlib
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from filingmill_builder.base.progress import progress_bar
from filingmill_builder.convert import NotAFilingError, convert_input
from filingmill_builder.convert.formats import KEYED_TEXT
from filingmill_builder.convert.result import Filing
from filingmill_builder.figures.arithmetic import amounts_of
from filingmill_builder.figures.arithmetic.relations import (
    Amounts,
)
from filingmill_builder.inputs import Input
from filingmill_builder.model.blocks import RAISED, Cell, Fixed, Run, Table
from filingmill_builder.model.numbers import TEXT, YEAR, kind_of
from filingmill_builder.model.reading import Options
from filingmill_builder.workers import Failure, Pool
from filingmill_ocr_bench.synthesis.drawing import ALPHABET, KOREAN_SIGNS
from filingmill_ocr_bench.synthesis.names import HANGUL, hidden_names, korean_names, ordinary_words
from filingmill_ocr_bench.synthesis.wording import names_pattern, words_of
from filingmill_ocr_bench.tables import (
    body_of,
    cells_of,
    changed,
    columns_of,
    flat,
    header_of,
    indent_of,
    merged,
    runs_of,
    table_of,
    unmarked,
)

_ROWS = range(4, 71)
_COLUMNS = range(3, 17)
_HEADER_ROWS = range(1, 5)
_LONGEST_CELL = 220
_FEWEST_FIGURES = 6
_WIDE = 8
_LONG = 25
# Indexes, and Korean lists of people, whose names no rule can tell from words.
_UNFIT_HEADER = re.compile(
    r"(?:pages?|exhibit)\b|.*(?:성 ?명|이 ?름|대표자|주주명|보고자)", re.IGNORECASE
)
_DRAWN = re.compile(f"[{re.escape(ALPHABET)} ]*")
_DRAWN_IN_KOREAN = re.compile(f"[ -~가-힣{KOREAN_SIGNS}]*")
_LOOKALIKES = str.maketrans({"−": "-", "‑": "-", "‐": "-", "‒": "–", "―": "—", "\u200b": None})
_PIECES = frozendict(
    figures=re.compile(r"\d+(?:[,.]\d+)+|\b\d{3}\b|\d{5,}"), words=re.compile(r"[^\W\d_]+")
)
_HASHES_KEPT = 48
_ENOUGH_WITH_FIGURES = 3


@dataclass(frozen=True, slots=True)
class Candidate:
    """A real table, and the `amounts` in it.

    `names` are those in it that look ordinary, and `ordinary` the words that look like names and
    are none. It `was_typed` if it was filed as fixed-width text.
    """

    table: Table
    amounts: Amounts
    filer: str
    names: tuple[str, ...] = ()
    ordinary: frozenset[str] = frozenset()
    was_typed: bool = False

    @property
    def text(self) -> str:
        return _text(self.table)

    @property
    def key(self) -> str:
        return hashlib.sha256(self.text.encode("utf-8")).hexdigest()

    @property
    def is_korean(self) -> bool:
        return bool(HANGUL.search(self.text))


def all_candidates(
    pool: Pool, inputs: Iterable[Input], failures: list[str], progress: bool = False
) -> Iterator[Candidate]:
    """The fit tables of all `inputs`. Each input that cannot be read is added to `failures`."""
    with progress_bar(None, "filings", progress) as bar:
        for found, result in pool.map(candidates_in, inputs, lambda found: found.size):
            found.discard()
            bar.update()
            if isinstance(result, Failure):
                failures.append(f"{found.origin}: {result.cause}")
            else:
                yield from result
    failures.sort()


def candidates_in(found: Input) -> list[Candidate]:
    try:
        return candidates_of(convert_input(found, Options()))
    except NotAFilingError:
        return []


def candidates_of(filing: Filing) -> list[Candidate]:
    fit = list(_fit_tables(filing))
    if not fit:
        return []
    metadata, text = filing.metadata, filing.markdown
    filers = [name for name in (metadata.company, *(f.name for f in metadata.filers)) if name]
    ordinary = ordinary_words(text)
    is_korean = any(HANGUL.search(_text(table)) for table, _, _ in fit)
    names = korean_names(filers, text) if is_korean else []
    pattern = names_pattern(names + hidden_names(filers, text, ordinary))
    filer = metadata.cik or metadata.company or _text(fit[0][0])[:200]
    candidates = []
    for table, amounts, was_typed in fit:
        cells = [cell for row, cell in cells_of(table) if (row, cell.column) not in amounts]
        words = [word for cell in cells for word in words_of(cell, ordinary)]
        # A list of names would come out as a list of nonsense.
        if 2 * sum(is_name for _, is_name in words) < max(len(words), 8 * is_korean):
            named = tuple(name for cell in cells for name in pattern.findall(unmarked(cell)))
            vouched = ordinary.intersection(word.lower() for word, _ in words)
            candidates.append(Candidate(table, amounts, filer, named, vouched, was_typed))
    return candidates


def _fit_tables(filing: Filing) -> Iterator[tuple[Table, Amounts, bool]]:
    """Of the tables that a filer laid out. Those of data forms are of our own making."""
    laid_out = {
        id(block.table if isinstance(block, Fixed) else block): isinstance(block, Fixed)
        for document in filing.documents
        if document.source_format not in ("xml", *KEYED_TEXT)
        for block in document.blocks
    }
    for source in filing.tables if laid_out else ():
        is_in_range = len(source.rows) in _ROWS and source.width in _COLUMNS
        if is_in_range and source.header_rows in _HEADER_ROWS and id(source.block) in laid_out:
            cells = ((row, _on_one_line(cell)) for row, cell in cells_of(flat(source.block)))
            table = table_of(cells, source.header_rows)
            if _can_be_drawn(table):
                amounts = amounts_of(source.figures)
                if _is_one_table_of_figures(table, amounts) and not is_published(table):
                    yield table, amounts, laid_out[id(source.block)]


def _on_one_line(cell: Cell) -> Cell:
    """The picture breaks its lines anew."""
    text = cell.text
    if text.isascii() and text == " ".join(text.split()):
        return cell
    runs: list[Run] = []
    for run in runs_of(cell):
        text = re.sub(r"\s+", " ", run.text.translate(_LOOKALIKES))
        if text := text if runs and not runs[-1].text.endswith(" ") else text.lstrip():
            runs.append(Run(text, run.style))
    if runs:
        runs[-1].text = runs[-1].text.rstrip()
    return changed(cell, merged(runs))


def _can_be_drawn(table: Table) -> bool:
    text, header = _text(table), header_of(table)
    return (
        all(len(cell.text) <= _LONGEST_CELL for _, cell in cells_of(table))
        and bool((_DRAWN_IN_KOREAN if HANGUL.search(text) else _DRAWN).fullmatch(text))
        # A picture cannot show a row or a column that has nothing of its own.
        and len({row for row, _ in cells_of(table)}) == len(table.rows)
        and len({cell.column for _, cell in body_of(table) if cell.colspan == 1}) == table.width
        and all(row + cell.rowspan <= table.header_rows for row, cell in header)
        and not any(_UNFIT_HEADER.match(cell.text) for _, cell in header)
    )


def _is_one_table_of_figures(table: Table, amounts: Amounts) -> bool:
    """Labels at the left, a header over each column of figures, and no second header below."""
    columns = {column for _, column in amounts}
    rows = {row for row, _ in amounts}
    headed = {column for _, cell in header_of(table) for column in columns_of(cell)}
    words_in_columns = [
        row
        for row, cell in body_of(table)
        if cell.column and columns.intersection(columns_of(cell))
        if row not in rows and kind_of(unmarked(cell).strip()) in (TEXT, YEAR)
    ]
    return (
        sum(1 for amount in amounts.values() if amount.units) >= _FEWEST_FIGURES
        and 0 not in columns
        and columns <= headed
        and not words_in_columns
        # Brackets around a minus hold a rate, of figures that are seldom all shown.
        and "(△" not in _text(table)
    )


def _text(table: Table) -> str:
    return "|".join(cell.text for _, cell in cells_of(table))


def tags_of(table: Table, amounts: Amounts) -> list[str]:
    """What makes a table hard to read from a picture."""
    header, body = [cell for _, cell in header_of(table)], [cell for _, cell in body_of(table)]
    slots = (len(table.rows) - table.header_rows) * (table.width - 1)
    present = {
        "stacked headers": table.header_rows > 1 or any("\n" in cell.text for cell in header),
        "spanning headers": any(cell.colspan > 1 for cell in header),
        "row spans": any(cell.rowspan > 1 for cell in header + body),
        "indents": any(map(indent_of, body)),
        "negatives": any(amount.units < 0 for amount in amounts.values()),
        "footnote marks": any(run.style & RAISED for c in header + body for run in runs_of(c)),
        "styled cells": any(run.style & ~RAISED for cell in body for run in runs_of(cell)),
        "sparse": sum(cell.colspan for cell in body if cell.column) < 0.7 * slots,
        "wide": table.width >= _WIDE,
        "long": len(table.rows) >= _LONG,
    }
    return [tag for tag, found in present.items() if found]


def fingerprint(table: Table) -> dict[str, list[int]]:
    """A sample of the hashes of each three figures in a row, and of each three words."""
    return {kind: sorted(hashes)[:_HASHES_KEPT] for kind, hashes in _shingles(table).items()}


def is_published(table: Table) -> bool:
    """Whether `table` shares figures with one that the paper published, or most of its wording."""
    shingles = _shingles(table)
    return any(
        len(shingles["figures"].intersection(known["figures"])) >= _ENOUGH_WITH_FIGURES
        or len(shingles["words"].intersection(known["words"])) > 0.8 * len(known["words"])
        for known in _fingerprints()
    )


def _shingles(table: Table) -> dict[str, set[int]]:
    """Neither kind depends on how signs, spacers and header rows were laid out."""
    text = " ".join(unmarked(cell) for _, cell in cells_of(table)).lower()
    return {kind: _hashed_threes(pattern.findall(text)) for kind, pattern in _PIECES.items()}


def _hashed_threes(pieces: list[str]) -> set[int]:
    threes = zip(pieces, pieces[1:], pieces[2:], strict=False)
    return {zlib.crc32(" ".join(three).encode("utf-8")) for three in threes}


@cache
def _fingerprints() -> list[dict[str, list[int]]]:
    lines = (files(__package__) / "data" / "published.jsonl").read_text("utf-8").splitlines()
    return [json.loads(line) for line in lines]
