"""Ways to damage right Markdown. Each changes what the text says, or where a figure stands.

A kind changes `Text.lines` in place. It raises NoPlaceError if the text has nothing for it.
"""

import re
from collections.abc import Callable, Sequence
from itertools import groupby, pairwise
from random import Random

_AMOUNT = re.compile(r"(?<![\w.,/&#(-])\d{1,3}(?:,\d{3})+(?:\.\d+)?|(?<![\w.,/-])\d+\.\d+(?![.\w])")
_FIGURE = re.compile(r"[*$( -]*\d[\d,.]*[)%*]*")
_WORD = re.compile(r"(?<= )(?:[A-Za-z]{3,}|[가-힣]{2,})(?= )")
_DIVIDER = re.compile(r"\|(?:-\|)+")
_NOT_TEXT = re.compile(r"!\[[^\]]*\]\([^)]*\)|\]\([^)]*\)|</?\w+>|&emsp;|[\W_]")

type Kind = Callable[[Text], None]
KINDS: dict[str, Kind] = {}


class NoPlaceError(Exception):
    pass


def _said(markdown: str) -> str:
    return _NOT_TEXT.sub("", markdown)


class Text:
    """Markdown as lines, with random picks among its paragraphs, rows and cells."""

    def __init__(self, markdown: str, random: Random) -> None:
        self.lines = markdown.split("\n")
        self.random = random
        self.prose: list[int] = []
        self.typed: list[int] = []
        self.tables: list[range] = []
        fenced, start = False, 0
        for is_row, group in groupby(self.lines, lambda line: line.startswith("|")):
            numbers = range(start, start := start + len(list(group)))
            if is_row and not fenced:
                self.tables.append(numbers)
                continue
            for at in numbers:
                line = self.lines[at]
                fenced ^= line.startswith("```")
                if "](" not in line and not line.startswith("*[") and _said(line):
                    self.prose.append(at)
                    self.typed += [at] * fenced

    def pick[T](self, choices: Sequence[T]) -> T:
        if not choices:
            raise NoPlaceError
        return self.random.choice(choices)

    def replace(self, pattern: str | re.Pattern[str], new: str, among: list[int]) -> None:
        """Replace one match in one of the lines `among`."""
        at = self.pick([at for at in among if re.search(pattern, self.lines[at])])
        line = self.lines[at]
        found = self.pick(list(re.finditer(pattern, line)))
        self.lines[at] = line[: found.start()] + found.expand(new) + line[found.end() :]

    def paragraph(self, least: int = 30, most: int = 1 << 30) -> int:
        return self.pick([at for at in self.prose if least <= len(_said(self.lines[at])) <= most])

    def divider(self, table: range) -> int:
        return next((at for at in table if _DIVIDER.fullmatch(self.lines[at])), table.start)

    def body(self, table: range) -> range:
        return range(self.divider(table) + 1, table.stop)

    def rows(self) -> list[int]:
        return [
            at for table in self.tables for at in self.body(table) if "](" not in self.lines[at]
        ]

    def cells(self, at: int) -> list[str]:
        return re.split(r"(?<!\\)\|", self.lines[at])[1:-1]

    def put(self, at: int, cells: list[str]) -> None:
        self.lines[at] = f"|{'|'.join(cells)}|"

    def figures(self, at: int) -> list[int]:
        return [n for n, cell in enumerate(self.cells(at)) if n and _FIGURE.fullmatch(cell)]

    def change_cell(self, pattern: str, new: str) -> None:
        self.replace(rf"(?<=[^\\]\|){pattern}(?=\|)", new, self.rows())

    def table_of_figures(self, headed: bool = False) -> range:
        return self.pick(
            [
                table
                for table in self.tables
                if sum(bool(self.figures(at)) for at in self.body(table)) > 1
                and (not headed or any(map(_said, self.cells(self.divider(table) - 1)[1:])))
                and (not headed or self.divider(table) > table.start)
            ]
        )

    def neighbouring_rows(self) -> tuple[int, int]:
        """Two rows of figures that differ."""
        pairs = [pair for table in self.tables for pair in pairwise(self.body(table))]
        return self.pick(
            [
                (one, other)
                for one, other in pairs
                if self.figures(one)
                and self.figures(other)
                and _said("".join(self.cells(one)[1:])) != _said("".join(self.cells(other)[1:]))
            ]
        )

    def swap_in_row(self, places: list[tuple[int, int, int]]) -> None:
        at, one, other = self.pick(places)
        cells = self.cells(at)
        cells[one], cells[other] = cells[other], cells[one]
        self.put(at, cells)

    def unlike_neighbours(self, at: int, columns: list[int]) -> list[tuple[int, int, int]]:
        cells = self.cells(at)
        return [(at, a, b) for a, b in pairwise(columns) if _said(cells[a]) != _said(cells[b])]


def kind(function: Kind) -> Kind:
    KINDS[function.__name__.replace("_", " ")] = function
    return function


def _in_prose(pattern: str | re.Pattern[str], new: str) -> Kind:
    return lambda text: text.replace(pattern, new, text.prose)


def _in_cell(pattern: str, new: str) -> Kind:
    return lambda text: text.change_cell(pattern, new)


KINDS |= {
    "word lost": _in_prose(_WORD, ""),
    "word doubled": _in_prose(_WORD, r"\g<0> \g<0>"),
    "word replaced": _in_prose(_WORD, "rarely"),
    "word cut short": _in_prose(r"(?<= )([a-z]{4,})[a-z](?= )", r"\1"),
    '"not" added': _in_prose(_WORD, r"not \g<0>"),
    '"not" lost': _in_prose(r" not(?= )", ""),
    "two words swapped": _in_prose(r"(?<= )([a-z]{3,}) (?!\1 )([a-z]{3,})(?= )", r"\2 \1"),
    "two words glued": _in_prose(r"(?<= )([a-z]{2,}) ([a-z]{2,})(?= )", r"\1\2"),
    "digit added in prose": _in_prose(_AMOUNT, r"1\g<0>"),
    "decimal point lost": _in_prose(r"(?<=[ $]\d)\.(?=\d)", ""),
    "number split": _in_prose(r"(?<=\d),(?=\d{3})", ", "),
    "currency or percent lost": _in_prose(r"\$(?=\d)|(?<=\d)%", ""),
    "full stop lost": _in_prose(r"(?<=[a-z]{3})\.(?= [A-Z])", ""),
    "amounts swapped in prose": _in_prose(
        r"(?<=[ $])(\d[\d,.]+\d)( .*?[ $])(?!\1)(\d[\d,.]+\d)(?= |$)", r"\3\2\1"
    ),
    "boxes swapped": lambda text: text.replace(
        r"([☒☑])([^☒☑☐]*)☐", r"☐\2\1", text.prose + text.rows()
    ),
    "box ticked": lambda text: text.replace("☐", "☒", text.prose + text.rows()),
    "note's mark joined to a figure": lambda text: text.replace(
        r"(?<=\d)\^(\d)\^", r"\1", text.prose + text.rows()
    ),
    "typed figure shifted": lambda text: text.replace(
        r"(?<=\S) {12}( {2,}\d[\d,.]+)", r"\1" + " " * 12, text.typed
    ),
    "typed columns closed up": lambda text: text.replace(r"(?<=\S) {4,}(?=\d)", " ", text.typed),
    "digit changed in a cell": _in_cell(r"([^|\]]*?)[0-8]([\d,.)%*]*)", r"\g<1>9\2"),
    "brackets added": _in_cell(r"(\d[\d,.]*)", r"(\1)"),
    "brackets lost": _in_cell(r"(\$?)\((\d[\d,.]*)\)", r"\1\2"),
    "minus added": _in_cell(r"(\d[\d,.]*)", r"-\1"),
    "minus lost": _in_cell(r"\\?[-−△](\d[\d,.]*)", r"\1"),
    "figure lost": _in_cell(r"\$?\d[\d,.]*", " "),
    "dash made zero": _in_cell(r"\$?[—–-]", "0"),
    "dash lost": _in_cell(r"[—–]", " "),
    "empty cell filled": _in_cell(" ", "120"),
    "figure moved right": _in_cell(r"(\$?\d[\d,.]*)\| (?!\|\|)", r" |\1"),
    "figure moved left": _in_cell(r" \|(\$?\d[\d,.]*)", r"\1| "),
    "figure copied right": _in_cell(r"(\$?\d[\d,.]*)\| (?!\|\|)", r"\1|\1"),
    "two figures in one cell": _in_cell(r"(\d[\d,.]*)\|(\d[\d,.]*)", r"\1 \2| "),
    "sign moved to the next cell": _in_cell(r"(\(?\d[\d,.]*)([)%])\|(\d[\d,.]*)", r"\1|\2\3"),
    "row span lost": lambda text: text.replace(r"(?<=\|)\^\^(?=\|[^|])", " ", text.rows()),
    "word lost in a cell": lambda text: text.replace(_WORD, "", text.rows()),
}


@kind
def paragraph_lost(text: Text) -> None:
    del text.lines[text.paragraph()]


@kind
def short_line_lost(text: Text) -> None:
    del text.lines[text.paragraph(1, 29)]


@kind
def paragraph_doubled(text: Text) -> None:
    at = text.paragraph()
    text.lines[at] += "\n\n" + text.lines[at]


@kind
def sentence_invented(text: Text) -> None:
    text.lines[text.paragraph()] += "\n\nThe board expects a better year."


@kind
def paragraphs_swapped(text: Text) -> None:
    lines = text.lines
    pairs = [(a, b) for a, b in pairwise(text.prose) if _said(lines[a]) != _said(lines[b])]
    one, other = text.pick(pairs)
    lines[one], lines[other] = lines[other], lines[one]


@kind
def paragraph_moved_far(text: Text) -> None:
    at = text.paragraph()
    place = text.pick([other for other in text.prose if abs(other - at) > 8])
    text.lines[place] += "\n\n" + text.lines[at]
    text.lines[at] = ""


@kind
def end_cut_off(text: Text) -> None:
    del text.lines[text.pick((text.prose + text.rows())[-20:]) :]


@kind
def row_lost(text: Text) -> None:
    del text.lines[text.pick([at for at in text.rows() if _said(text.lines[at])])]


@kind
def row_doubled(text: Text) -> None:
    at = text.pick([at for at in text.rows() if _said(text.lines[at])])
    text.lines.insert(at, text.lines[at])


@kind
def row_invented(text: Text) -> None:
    at = text.pick(text.rows())
    text.lines.insert(at, "|Other" + "|120" * (len(text.cells(at)) - 1) + "|")


@kind
def rows_swapped(text: Text) -> None:
    one, other = text.neighbouring_rows()
    text.lines[one], text.lines[other] = text.lines[other], text.lines[one]


@kind
def rows_merged(text: Text) -> None:
    one, other = text.neighbouring_rows()
    pairs = zip(text.cells(one), text.cells(other), strict=False)
    text.put(one, [f"{upper}<br>{lower}" for upper, lower in pairs])
    del text.lines[other]


@kind
def row_broken_in_two(text: Text) -> None:
    at = text.pick([at for at in text.rows() if len(text.figures(at)) > 1])
    cells, cut = text.cells(at), text.figures(at)[-1]
    upper, lower = cells[:cut] + [" "] * (len(cells) - cut), [" "] * cut + cells[cut:]
    text.lines[at] = f"|{'|'.join(upper)}|\n|{'|'.join(lower)}|"


@kind
def labels_swapped(text: Text) -> None:
    one, other = text.neighbouring_rows()
    upper, lower = text.cells(one), text.cells(other)
    if _said(upper[0]) == _said(lower[0]) or "^^" in (upper[0], lower[0]):
        raise NoPlaceError
    text.put(one, [lower[0], *upper[1:]])
    text.put(other, [upper[0], *lower[1:]])


@kind
def figures_swapped_in_a_column(text: Text) -> None:
    one, other = text.neighbouring_rows()
    upper, lower = text.cells(one), text.cells(other)
    shared = sorted(set(text.figures(one)) & set(text.figures(other)))
    column = text.pick([at for at in shared if _said(upper[at]) != _said(lower[at])])
    upper[column], lower[column] = lower[column], upper[column]
    text.put(one, upper)
    text.put(other, lower)


@kind
def figures_swapped_in_a_row(text: Text) -> None:
    text.swap_in_row(
        [x for at in text.rows() for x in text.unlike_neighbours(at, text.figures(at))]
    )


@kind
def words_swapped_in_a_row(text: Text) -> None:
    places = []
    for at in text.rows():
        worded = [n for n, cell in enumerate(text.cells(at)) if _said(cell)[:1].isalpha()]
        places += text.unlike_neighbours(at, worded)
    text.swap_in_row(places)


@kind
def headers_swapped(text: Text) -> None:
    at = text.divider(text.table_of_figures(headed=True)) - 1
    named = [column for column, cell in enumerate(text.cells(at)) if column and _said(cell)]
    text.swap_in_row(text.unlike_neighbours(at, named))


@kind
def header_shifted(text: Text) -> None:
    table = text.table_of_figures(headed=True)
    at = text.divider(table) - 1
    cells = text.cells(at)
    if _said(cells[0]) or len(set(cells[1:])) < 2:
        raise NoPlaceError
    text.put(at, [*cells[1:], " "])


@kind
def header_span_narrowed(text: Text) -> None:
    table = text.table_of_figures(headed=True)
    filled = {column for at in text.body(table) for column in text.figures(at)}
    spans = [
        (at, column)
        for at in range(table.start, text.divider(table))
        for cells in [text.cells(at)]
        for column, cell in enumerate(cells)
        if column in filled and not cell and not _said(cells[0])
        if _said(next(each for each in reversed(cells[:column]) if each))
    ]
    at, column = text.pick(spans)
    text.put(at, [" " if n == column else cell for n, cell in enumerate(text.cells(at))])


@kind
def header_lost(text: Text) -> None:
    del text.lines[text.divider(text.table_of_figures(headed=True)) - 1]


@kind
def header_parted_from_its_table(text: Text) -> None:
    at = text.divider(text.table_of_figures(headed=True))
    text.lines[at] += "\n\n" + text.lines[at]


@kind
def table_cut_in_two(text: Text) -> None:
    table = text.table_of_figures(headed=True)
    at = text.pick([at for at in text.body(table) if text.figures(at)][1:])
    text.lines[at] = f"\n{text.lines[text.divider(table)]}\n{text.lines[at]}"


@kind
def columns_reversed(text: Text) -> None:
    body = text.body(text.table_of_figures())
    before = _said("".join(text.lines[at] for at in body))
    for at in body:
        cells = text.cells(at)
        text.put(at, [cells[0], *[cell or " " for cell in cells[:0:-1]]])
    if _said("".join(text.lines[at] for at in body)) == before:
        raise NoPlaceError


@kind
def column_lost(text: Text) -> None:
    table = text.table_of_figures()
    column = text.pick([column for at in text.body(table) for column in text.figures(at)])
    for at in table:
        text.put(at, [cell for n, cell in enumerate(text.cells(at)) if n != column])


@kind
def table_lost(text: Text) -> None:
    table = text.table_of_figures()
    del text.lines[table.start : table.stop]


@kind
def table_made_prose(text: Text) -> None:
    table = text.table_of_figures(headed=True)
    divider = text.divider(table)
    for at in table:
        cells = [cell for cell in text.cells(at) if cell != "^^"]
        text.lines[at] = "" if at == divider else " ".join(cells).strip() + "\n"


@kind
def document_lost(text: Text) -> None:
    starts = [at for at in text.prose if text.lines[at].startswith("# ")]
    start, stop = text.pick(list(pairwise([*starts, len(text.lines)]))[1:])
    del text.lines[start:stop]


def damaged(markdown: str, name: str, random: Random) -> str | None:
    """`markdown` with one piece of damage of this kind, or None if it has no place for it."""
    text = Text(markdown, random)
    try:
        KINDS[name](text)
    except NoPlaceError:
        return None
    result = "\n".join(text.lines)
    return None if result == markdown else result
