"""The tables of a filing that could make a fair and hard picture."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from filingmill_builder.base.progress import progress_bar
from filingmill_builder.convert import NotAFilingError, convert_input
from filingmill_builder.convert.result import Filing
from filingmill_builder.inputs import Input
from filingmill_builder.model.reading import Options
from filingmill_builder.readback.tables import read_tables
from filingmill_builder.workers import Failure, Pool
from filingmill_ocr_bench.sheet import Box, Sheet, characters, joined, sheet_of
from filingmill_ocr_bench.synthesis.figures import find_figures, is_figure
from filingmill_ocr_bench.synthesis.hardness import tags_of
from filingmill_ocr_bench.synthesis.looks import ALPHABET
from filingmill_ocr_bench.synthesis.names import hidden_names
from filingmill_ocr_bench.synthesis.published import is_published
from filingmill_ocr_bench.synthesis.wording import name_words, names_pattern

_ROWS = range(4, 56)
_COLUMNS = range(3, 15)
_MOST_HEADER_ROWS = 4
_LONGEST_CELL = 220
_FEWEST_FIGURES = 6
_MOST_STRANGE_WORDS = 3
_PAGES = re.compile(r"pages?\b", re.IGNORECASE)
_DRAWN = frozenset(ALPHABET + " \n")
_LOOKALIKES = str.maketrans({"−": "-", "‑": "-", "‐": "-", "‒": "–", "―": "—", "\u200b": None})


@dataclass(frozen=True, slots=True)
class Candidate:
    """A real table. `key` is a hash of its text, and `names` are those in it that look ordinary."""

    sheet: Sheet
    key: str
    filer: str
    tags: tuple[str, ...]
    names: tuple[str, ...]

    @property
    def labels(self) -> frozenset[str]:
        """Its wording, which the same table of another quarter shares."""
        texts = (" ".join(re.findall(r"[a-z]{3,}", box.text.lower())) for box in self.sheet.boxes)
        return frozenset(filter(None, texts))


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
        conversion = convert_input(found, Options())
    except NotAFilingError:
        return []
    sheets = [sheet for sheet in _sheets(conversion) if _is_fit(sheet) and not is_published(sheet)]
    if not sheets:
        return []
    metadata = conversion.metadata
    filers = [metadata.company, *(filer.name for filer in metadata.filers)]
    names = hidden_names(filter(None, filers), conversion.markdown)
    pattern = names_pattern(names)
    filer = metadata.cik or _key(sheets[0])
    return [
        Candidate(
            sheet,
            _key(sheet),
            filer,
            tuple(tags_of(sheet)),
            tuple(name for box in sheet.boxes for name in pattern.findall(box.unmarked)),
        )
        for sheet in sheets
    ]


def _sheets(conversion: Filing) -> Iterator[Sheet]:
    """The tables that a filer laid out. Those of XML forms are of our own making."""
    for document in conversion.documents:
        if document.source_format in ("html", "pdf"):
            text = conversion.markdown[document.start : document.end]
            for table in read_tables(text, strict=True):
                if len(table.rows) in _ROWS and table.width in _COLUMNS:
                    sheet = sheet_of(table)
                    yield sheet.with_boxes(map(_tidy, sheet.boxes))


def _tidy(box: Box) -> Box:
    """The cell on one line, since the picture breaks its lines anew."""
    if len(box.spans) == 1:
        text, style = box.spans[0]
        return replace(box, spans=((" ".join(text.translate(_LOOKALIKES).split()), style),))
    kept: list[tuple[str, int]] = []
    for character, style in characters(box.spans):
        if not character.isspace():
            kept.append((character.translate(_LOOKALIKES), style))
        elif kept and kept[-1][0] != " ":
            kept.append((" ", style))
    return replace(box, spans=joined(kept[:-1] if kept and kept[-1][0] == " " else kept))


def _is_fit(sheet: Sheet) -> bool:
    texts = [box.text for box in sheet.boxes]
    body = [box for box in sheet.boxes if box.row >= sheet.header_rows]
    if not (
        1 <= sheet.header_rows <= _MOST_HEADER_ROWS
        and all(0 < len(text) <= _LONGEST_CELL for text in texts)
        and _DRAWN.issuperset("".join(texts))
        # A picture cannot show a row or a column that has nothing of its own.
        and len({box.row for box in sheet.boxes}) == sheet.height
        and len({box.column for box in body if box.colspan == 1}) == sheet.width
        and all(b.rows[-1] < sheet.header_rows for b in sheet.boxes if b.row < sheet.header_rows)
    ):
        return False
    if any(_PAGES.match(box.text) for box in sheet.boxes if box.row < sheet.header_rows):
        return False  # a table of contents
    # Amounts in the first column are taken for labels, and their arithmetic would be lost.
    if sum(1 for box in body if not box.column and is_figure(box)) > 2:
        return False
    figures = find_figures(sheet)
    if sum(1 for figure in figures.values() if figure.units) < _FEWEST_FIGURES:
        return False
    words = [word for box in sheet.boxes if box.place not in figures for word in name_words(box)]
    strange = {word for word, is_name in words if is_name and word.islower()}
    return len(strange) <= _MOST_STRANGE_WORDS and 2 * sum(n for _, n in words) < len(words)


def _key(sheet: Sheet) -> str:
    return hashlib.sha256("|".join(box.text for box in sheet.boxes).encode("utf-8")).hexdigest()
