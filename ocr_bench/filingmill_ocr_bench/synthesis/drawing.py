"""A table in the house style of a filing agent: as its HTML, or typed as fixed-width text."""

import html
import re
import string
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from random import Random

from filingmill_builder.figures.arithmetic.relations import (
    Amounts,
    Relation,
    Sum,
)
from filingmill_builder.model.blocks import RAISED, Cell, Run, Table, text_of
from filingmill_builder.model.numbers import PREFIX, kind_of
from filingmill_ocr_bench.sets import DENSE, FIXED_WIDTH, KOREAN
from filingmill_ocr_bench.tables import (
    Placed,
    body_of,
    cells_of,
    changed,
    columns_of,
    edited,
    filled,
    header_of,
    indent_of,
    runs_html,
    runs_of,
    sliced,
    span_attributes,
    table_of,
    unmarked,
)

ALPHABET = string.ascii_letters + string.digits + string.punctuation + "–—‘’“”€£¥¢§†‡•®™©½¼¾±×é"
"""The characters that every font is checked for. A table with others is not used."""

KOREAN_SIGNS = "△▲▽▼㈜·※○□ⅠⅡⅢⅣⅤⅥⅦⅧⅨⅩ①②③④⑤‘’“”"
"""With Hangul and ASCII, the same for Korean fonts."""

FONTS = {
    "times": ("Liberation Serif", "Times New Roman"),
    "arial": ("Liberation Sans", "Arial"),
    "courier": ("Liberation Mono", "Courier New"),
    "georgia": ("DejaVu Serif", "Georgia"),
    "verdana": ("DejaVu Sans", "Verdana"),
}
"""For each kind of type, the fonts that will do, in order."""
KOREAN_FONTS = {
    "gothic": ("NanumGothic", "Noto Sans CJK KR", "Malgun Gothic", "Apple SD Gothic Neo"),
    "myeongjo": ("NanumMyeongjo", "Noto Serif CJK KR", "Batang", "AppleMyungjo"),
}

_FONT_SHARES = {"times": 50, "arial": 30, "courier": 4, "georgia": 7, "verdana": 9}
_SHADES = ("#cceeff", "#cceeff", "#cceeff", "#ccffcc", "#e6e6e6", "#dbe5f1", "#eeeeee", "", "", "")
_BANDS = ("#1f3864", "#00467f", "#404040", "#005a4e")
_SIGN = re.compile(r"[^\d\s(.—–-]+\s*")
_CLOSING = re.compile(r"(?<=[\d—–-])\s*[%)][%)\s]*$|(?<=[\d—–-])\s+$")
_WRAPS_FROM = 32
_SCRIPT = ' style="font-size:70%;line-height:0"'
_MONTH_AND_DAY = re.compile(r"(?<=[a-z.]) (?=\d\d?(?:,|$))")
_TABLE = "border-collapse:collapse;min-width:{width}px;font:{points}pt/1.2 '{font}'"
# Agents repeat their styles on every cell, and converters that read no style sheet need that.
_ROLES = {
    "cell": "padding:{padding}px 0;vertical-align:bottom;white-space:nowrap",
    "head": "border-bottom:1px solid;text-align:{align};padding-left:2px;padding-right:2px",
    "label": "text-align:left;padding-right:6px",
    "figure": "text-align:right;padding-left:{gap}px",
    "text": "text-align:center",
    "long": "white-space:normal;min-width:{label}em;max-width:32em",
    "tall": "vertical-align:top",
    "gap": "width:{gap}px;min-width:{gap}px",
    "narrow": "width:1px",
    "total": "border-top:1px solid",
    "final": "border-bottom:3px double",
    "shaded": "background-color:{shade}",
    "band": "background-color:{band};color:white",
    "rows": "border-bottom:1px solid #999",
    "grid": "border:1px solid #333;padding-left:5px;padding-right:5px",
}
_WIDEST_TYPED = 150
_LONGEST_TYPED_CELL = 70


@dataclass(frozen=True, slots=True)
class Look:
    """`rules` is `totals`, `rows` or `grid`. `band` is the colour behind a header in white.

    With `hanging`, currency signs stand at the left of their column and closing marks hang out
    at the right, as they do where each has a cell of its own. A `padded` table keeps a sign's cell
    where there is no sign and fills its spacers, while others let the number span both cells.
    """

    font: str
    points: float
    shade: str
    band: str
    rules: str
    hanging: bool
    padded: bool
    centred: bool
    padding: float
    gap: int
    header_letters: int
    page_width: int


def choose_look(random: Random, tier: str) -> Look:
    font = random.choices(list(_FONT_SHARES), list(_FONT_SHARES.values()))[0]
    rules = random.choices(("totals", "rows", "grid"), (76, 14, 10))[0]
    look = Look(
        font=font,
        points=random.choice((9, 10, 10) if font == "times" else (8, 8.5, 9)),
        shade=random.choice(_SHADES),
        band=random.choice(_BANDS) if random.random() < 0.08 else "",
        rules=rules,
        hanging=rules != "grid" and random.random() < 0.85,
        padded=random.random() < 0.5,
        centred=random.random() < 0.75,
        padding=random.choice((0, 1, 1, 2, 3)),
        gap=random.choice((6, 8, 10, 14)),
        header_letters=random.choice((12, 14, 18)),
        page_width=random.choice((680, 720, 780)),
    )
    if tier == DENSE:
        return replace(look, points=7.5 if font == "times" else 6.5, padding=0, gap=3)
    if tier == FIXED_WIDTH:
        return replace(
            look, font="courier", rules="totals", hanging=True, gap=random.choice((2, 3))
        )
    if tier == KOREAN:
        font, shade = random.choice(list(KOREAN_FONTS)), random.choice(("", "", "#eeeeee"))
        return replace(
            look, font=font, points=9, rules="grid", hanging=False, shade=shade, padding=2
        )
    return look


def stack_headers(table: Table, look: Look) -> Table:
    """Break the long headers of narrow columns into lines, as agents do."""

    def stacked(cell: Cell) -> Cell:
        width = look.header_letters * cell.colspan + 4 * (cell.colspan - 1)
        text = _MONTH_AND_DAY.sub("_", cell.text)
        lines = textwrap.wrap(
            text, max(width, len(text) // 4), break_long_words=False, break_on_hyphens=False
        )
        end = -1
        for line in lines[:-1]:
            end += len(line) + 1
            cell = edited(cell, end, end + 1, "\n")
        return cell

    header = [(row, stacked(cell) if cell.column else cell) for row, cell in header_of(table)]
    return table_of(header + body_of(table), table.header_rows)


def split_sign(cell: Cell) -> tuple[list[Run], Cell]:
    """A figure's currency sign, if it leads, and the cell without it."""
    sign = _SIGN.match(cell.text)
    if sign is None or kind_of(sign[0].strip()) != PREFIX:
        return [], cell
    runs = runs_of(cell)
    return sliced(runs, 0, len(sign[0].strip())), changed(cell, sliced(runs, sign.end()))


def draw(
    table: Table, amounts: Amounts, relations: Sequence[Relation], look: Look, font: str
) -> str:
    """The HTML of an agent: a cell each for sign, number and closing mark, and spacers."""
    sizes = {
        **asdict(look),
        "width": min(look.page_width, 260 + 110 * table.width),
        "label": max(17, 32 - 1.5 * table.width),
        "font": font,
        "align": "center" if look.centred else "right",
    }
    styles = {role: style.format_map(sizes) for role, style in _ROLES.items()}
    drawing = _Drawing(table, amounts, relations, look, styles)
    rows = "\n".join(drawing.row(*row) for row in enumerate(filled(table)))
    return f'<table style="{_TABLE.format_map(sizes)}">\n{rows}\n</table>'


class _Drawing:
    def __init__(
        self,
        table: Table,
        amounts: Amounts,
        relations: Sequence[Relation],
        look: Look,
        styles: dict[str, str],
    ) -> None:
        self._header_rows = table.header_rows
        self._look = look
        self._styles = styles
        self._figures = amounts
        self._numeric = {column for _, column in self._figures}
        self._spaced = look.rules != "grid"
        self._parts = 3 if look.hanging else 1
        self._striped = bool(look.shade) and all(cell.rowspan == 1 for _, cell in body_of(table))
        self._totals, self._finals = _total_rows(relations)
        self._row = 0

    def row(self, number: int, cells: list[Cell]) -> str:
        self._row = number
        return f"<tr>{''.join(map(self._cells, cells))}</tr>"

    def _cells(self, cell: Cell) -> str:
        gap = self._cell(cell, (), {"gap"}) if self._spaced and cell.column else ""
        width = sum(self._parts + self._spaced if column else 1 for column in columns_of(cell))
        draw = self._figure if (self._row, cell.column) in self._figures else self._words
        return gap + draw(cell, width - bool(gap))

    def _words(self, cell: Cell, width: int) -> str:
        roles = {self._alignment(cell), *self._ruling(cell)}
        if self._row < self._header_rows and runs_of(cell):
            roles.add("head")
        if len(cell.text) > _WRAPS_FROM and "\n" not in cell.text:
            roles.add("long")
        if "label" not in roles:
            return self._cell(cell, runs_of(cell), roles, width)
        # A label's later lines hang, so that they are not taken for rows of their own.
        hang = 8 * ("long" in roles)
        indent = 10 * indent_of(cell) + hang + 4 * (not self._spaced)
        style = f";padding-left:{indent}pt;text-indent:{-hang}pt"
        return self._cell(cell, runs_of(cell), roles, width, style)

    def _figure(self, cell: Cell, width: int) -> str:
        ruling = self._ruling(cell)
        if not self._look.hanging:
            return self._cell(cell, runs_of(cell), {"figure", *ruling}, width)
        sign, cell = split_sign(cell)
        closing = _CLOSING.search(unmarked(cell))
        runs, cut = runs_of(cell), closing.start() if closing else len(cell.text)
        lead = self._cell(cell, sign, {"narrow", *ruling}) if sign or self._look.padded else ""
        return (
            lead
            + self._cell(cell, sliced(runs, 0, cut), {"figure", *ruling}, width - 1 - bool(lead))
            + self._cell(cell, sliced(runs, cut), {"narrow", *ruling})
        )

    def _cell(
        self, cell: Cell, runs: Iterable[Run], roles: set[str], width: int = 1, more: str = ""
    ) -> str:
        roles = {"cell", *roles, *self._row_roles(cell)}
        style = ";".join(style for role, style in self._styles.items() if role in roles)
        content = runs_html(runs, _SCRIPT) or "&nbsp;" * (self._look.padded and "gap" in roles)
        return f'<td{span_attributes(cell.rowspan, width)} style="{style}{more}">{content}</td>'

    def _row_roles(self, cell: Cell) -> list[str]:
        look, number = self._look, self._row - self._header_rows
        if number < 0:
            return ["band" * bool(look.band), "grid" * (look.rules == "grid")]
        shaded = self._striped and number % 2 == 0
        return ["shaded" * shaded, "tall" * (cell.rowspan > 1), look.rules]

    def _alignment(self, cell: Cell) -> str:
        if self._row < self._header_rows:
            return "label" if not cell.column and cell.colspan == 1 else "text" * (cell.colspan > 1)
        if not cell.column or (cell.column not in self._numeric and len(cell.text) > 12):
            return "label"
        return "figure" if cell.column in self._numeric and cell.colspan == 1 else "text"

    def _ruling(self, cell: Cell) -> list[str]:
        if self._row not in self._totals or cell.column not in self._numeric or not runs_of(cell):
            return []
        return ["total", "final"] if self._row in self._finals else ["total"]


def _adds_downward(relation: Sum) -> bool:
    row, column = relation.result
    above = [place[0] for place, _ in relation.terms if place[1] == column and place[0] < row]
    return len(above) == len(relation.terms) > 1 and row - max(above) <= 2


def _total_rows(relations: Sequence[Relation]) -> tuple[set[int], set[int]]:
    """The rows that add up those above them, and those of them that go into no further total."""
    down = [r for r in relations if isinstance(r, Sum) and _adds_downward(r)]
    totals = {relation.result[0] for relation in down}
    return totals, totals - {row for r in down for (row, _), _ in r.terms}


def can_be_typed(table: Table) -> bool:
    """Whether it fits a wide page of ASCII, with each row of its body on one line."""
    body = [cell for _, cell in body_of(table)]
    return (
        all(cell.rowspan == 1 and (cell.colspan == 1 or not cell.column) for cell in body)
        and all(len(cell.text) <= _LONGEST_TYPED_CELL for cell in body)
        and all(_as_typed(cell.text).isascii() for _, cell in cells_of(table))
        and sum(_widths([(0, cell) for cell in body], table.width, 3)) <= _WIDEST_TYPED
    )


def without_styles(table: Table) -> Table:
    """The table as a typewriter can show it. A raised mark gets brackets, and nothing is bold."""

    def plain(cell: Cell) -> Cell:
        texts = (
            f"({run.text.strip()})"
            if run.style & RAISED and run.text.strip().isalnum()
            else run.text
            for run in runs_of(cell)
        )
        return changed(cell, [Run(_as_typed("".join(texts)))])

    return table_of([(row, plain(cell)) for row, cell in cells_of(table)], table.header_rows)


def _as_typed(text: str) -> str:
    return text.translate(str.maketrans("–‘’“”", "-''\"\"")).replace("—", "--")


def _widths(cells: list[Placed], count: int, gap: int) -> list[int]:
    """Each column's characters, the gap before it and the place of a closing bracket included."""
    widths = [0] * count
    for _, cell in sorted(cells, key=lambda placed: placed[1].colspan):
        longest = max(map(len, cell.text.split("\n"))) + 2 * indent_of(cell) + gap + 1
        widths[cell.column] += max(0, longest - sum(widths[cell.column :][: cell.colspan]))
    return widths


def typed(
    table: Table,
    first_row: int,
    amounts: Amounts,
    relations: Sequence[Relation],
    look: Look,
    font: str,
) -> str:
    """A page of the 1990s. `table` has no styles, and each line of its header is a row.

    `amounts` and `relations` count its body's rows from `first_row`.
    """
    widths = _widths(cells_of(table), table.width, look.gap)
    totals, finals = _total_rows(relations)

    def line(pieces: Iterable[tuple[Cell, str]]) -> str:
        text = ""
        for cell, piece in pieces:
            text = text.ljust(sum(widths[: cell.column]) + look.gap * bool(cell.column)) + piece
        return text.rstrip()

    def room(cell: Cell) -> int:
        return sum(widths[cell.column :][: cell.colspan]) - look.gap * bool(cell.column)

    def placed(row: int, cell: Cell) -> str:
        if not cell.column:
            label = "  " * indent_of(cell) + cell.text
            leads = look.padded and any(place[0] == row for place in amounts)
            return label.ljust(room(cell) - 1, ".") if leads and label[-1] != "." else label
        if (row, cell.column) not in amounts:
            return cell.text.center(room(cell))
        sign, rest = split_sign(cell)
        lead = text_of(sign)
        return lead + rest.text.rjust(room(cell) - len(lead) - (rest.text[-1] not in ")%"))

    lines = []
    for cells, below in zip(
        table.rows[: table.header_rows], [*table.rows[1 : table.header_rows], []], strict=True
    ):
        lines.append(line((c, c.text.center(room(c)) if c.column else c.text) for c in cells))
        going_on = [columns_of(cell) for cell in below]
        lines.append(
            line((c, "-" * room(c)) for c in cells if c.column and columns_of(c) not in going_on)
        )
    for row, cells in enumerate(table.rows[table.header_rows :], first_row):
        figures = [cell for cell in cells if (row, cell.column) in amounts]
        if row in totals:
            lines.append(line((cell, "-" * room(cell)) for cell in figures))
        lines.append(line((cell, placed(row, cell)) for cell in cells))
        if row in finals:
            lines.append(line((cell, "=" * room(cell)) for cell in figures))
    page = html.escape("\n".join(filter(None, lines)))
    return f"""<pre style="margin:0;font:{look.points}pt/1.15 '{font}'">{page}</pre>"""
