"""The audit of a PDF: each written paragraph and cell is traced to its place on a page.

What is left over on either side is lost or added. The places then show whether the text is in
reading order, and each cell in its row and column.
"""

import re
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Final

from filingmill_builder.audit.pdf_cells import (
    Misplaced,
    Placed,
    Row,
    cost_in_table,
    level_cells,
    misplaced_cells,
    parted_from_above,
    rows_in_prose,
)
from filingmill_builder.audit.pdf_pages import strip_of
from filingmill_builder.audit.pdf_tracing import (
    COLUMN_JUMP,
    NOWHERE,
    PAGE,
    Chain,
    Cost,
    Mark,
    key_of,
    spelled_length,
)
from filingmill_builder.audit.witness import AMOUNT, kind_of
from filingmill_builder.model.audit import Audit, Finding, Kind, audit_with
from filingmill_builder.model.omissions import Omission, Reason
from filingmill_builder.parse.pdf.page import ORIGINS_A_PAGE, Pdf, origin_of
from filingmill_builder.readback.plain import ABOVE, HEADER_ROW, LIST_MARK, read_back

_NOTICE: Final = re.compile(r"\[(?:(?:page \d+|each of pages \d+ to \d+) )?(.*)\]")
_INNER_TABLE: Final = re.compile(r"\[내부 표 \d+\]")
_TAKEN_OUT: Final = "\0"
_BY_OCR: Final = "was read by OCR and is not audited"
_WORD: Final = re.compile(r"(?:[A-Za-z]+|\d+(?:[.,]\d+)*|[다)](?=\.))(?:\.(?! ?[.…]))?")
_LIST_DASHES: Final = "-–*o§"
_DOUBTFUL: Final = 40.0
"""A cost from which another place is looked for."""
_LONGEST_CUT: Final = 70
_SHORTEST_MOVE: Final = 15
_HEADER_ROWS: Final = 4
_MOST_SHEETS_TRIED: Final = 12
_QUOTED: Final = 200


def audit_pdf(pdf: Pdf, markdown: str) -> Audit:
    return _Audit(pdf, markdown).verdict()


class _Audit:
    def __init__(self, pdf: Pdf, markdown: str) -> None:
        self._pdf = pdf
        self._strip, self._pages = strip_of(pdf)
        self._plain = read_back(markdown)
        self._findings: list[Finding] = []
        self._omissions: list[Omission] = []
        self._last: Mark | None = None
        """The last mark of the text so far, leaving aside margins and stamps."""
        self._last_right = 0.0
        self._written: dict[int, list[Placed]] = {}
        self._outer_cells: dict[str, Mark] = {}
        self._resume: Mark | None = None
        """Where the text goes on after the tables that were taken out of a table's cells."""
        self._in_table = self._cuts_spans = False
        self._taken: Chain = []
        self._cells = self._cells_lost = 0
        self._fills_spans = "||" not in markdown and "^^" not in markdown

    def verdict(self) -> Audit:
        plain = self._plain
        above: Row = []
        for table, group in groupby(range(len(plain.lines)), plain.tables.__getitem__):
            lines, self._in_table = list(group), table >= 0
            rows = self._prose(lines) if table < 0 else self._table(lines, above)
            above = rows[-1] if rows else []
        words, lost = self._count_the_rest()
        self._findings.sort(key=lambda finding: finding.line or 0)
        kept = max(self._cells - self._cells_lost, 0)
        audit = audit_with(self._findings, words, words - lost, self._cells, kept, self._omissions)
        return replace(audit, ocr_pages=len(self._pdf.recognised))

    def _prose(self, lines: list[int]) -> list[Row]:
        paragraphs = []
        for line in lines:
            text = self._plain.lines[line].strip()
            if self._recalls_inner_table(text):
                continue
            if not self._is_notice(text) and (chain := self._place(text, line, self._cost_in_flow)):
                paragraphs.append(Placed(text, chain, line))
                self._check_order(paragraphs[-1])
                self._advance(paragraphs[-1], chain[-1])
        self._report(list(rows_in_prose(paragraphs)))
        return [[paragraph] for paragraph in paragraphs]

    def _recalls_inner_table(self, text: str) -> bool:
        """A table from inside a cell may follow its outer one, under a name that the cell has."""
        name = _INNER_TABLE.match(text)
        outer = self._outer_cells.pop(name[0], None) if name else None
        if outer is not None:
            self._resume, self._last = self._resume or self._last, outer
        elif self._resume is not None:
            self._last = self._resume
            self._resume = None
        return outer is not None

    def _is_notice(self, text: str) -> bool:
        notice = _NOTICE.fullmatch(text) if text.startswith("[") else None
        causes = *self._pdf.gaps.values(), *self._pdf.outline.unread, _BY_OCR
        return notice is not None and notice[1].startswith(causes)

    def _advance(self, placed: Placed, last: Mark) -> None:
        self._written.setdefault(placed.sheet, []).append(placed)
        is_late = self._last is not None and last.sheet < self._last.sheet
        if not last.optional and not (is_late and (last.in_margin or last.free)):
            self._last, self._last_right = last, last.right - last.size

    def _cost_in_flow(self, mark: Mark) -> float:
        """The next text stands just below the last, or at the head of the next column or page."""
        last = self._last
        if last is None:
            return mark.top
        if mark.bottom > last.top + 0.3 * last.size:
            return max(mark.top - last.bottom, 0.0) + mark.left / 30 + 30 * mark.optional
        if mark.in_margin and not self._in_table and not (mark.optional and mark.key.isdigit()):
            return _DOUBTFUL + mark.top % PAGE
        is_next_column = mark.left > self._last_right and not mark.optional
        return (COLUMN_JUMP if is_next_column else 2 * PAGE) + mark.top % PAGE

    def _place(self, text: str, line: int, cost: Cost, sheet: int = -1) -> Chain:
        """Take the chain that spells `text`, or else as much of it as the pages have."""
        key = key_of(text)
        if not key or not self._pages:
            if key:
                self._add("added", text, "", None, line)
            return []
        chain = self._find(text, key, line, cost, sheet)[0]
        if not chain:
            return self._place_partly(text, key, line, cost)
        self._take(chain, text, line)
        return chain

    def _find(self, text: str, key: str, line: int, cost: Cost, sheet: int) -> tuple[Chain, float]:
        strip = self._strip
        if sheet < 0:
            sheet = 0 if self._last is None else self._last.sheet
        near, strip.text = strip.near(sheet), text
        chain, least = strip.trace(key, near, cost)
        if text.startswith(LIST_MARK):
            for dash in _LIST_DASHES:
                dashed, outlay = strip.trace(dash + key, near, cost)
                if outlay < least + 20:
                    chain, least = dashed, outlay
        if least < _DOUBTFUL or (chain and len(key) > _LONGEST_CUT):
            return chain, least
        # A line from a margin may follow the sentence or the table that it stood in.
        is_late = least > PAGE / 2 and not (chain and self._in_table)
        others = _nearest(strip.sheets_with(key), sheet)
        for other in [other for other in others if other < sheet and is_late]:
            late = strip.trace(key, range(other, other + 1), _margins_first)[0]
            if late and (late[0].free or late[0].in_margin) and not (chain and late[0].optional):
                return late, 0.0
        most = least / 2 if least > PAGE / 2 or self._cuts_spans else 0.0
        parts, outlay = strip.trace_words(text, key, near[:2], cost, most) if most else ([], 0.0)
        if parts or chain:
            return (parts, outlay) if parts else (chain, least)
        for other in [x for x in others if len(key) > _SHORTEST_MOVE or x == sheet - 1]:
            if chain := strip.trace(key, range(other, other + 1), _margins_first)[0]:
                break
        return chain, NOWHERE

    def _take(self, chain: Chain, text: str, line: int) -> None:
        """Spaces and full stops were not compared, and must not have joined or parted anything."""
        words = ""
        self._taken += chain
        for mark in chain:
            mark.taken, mark.line = True, line
            if mark.text not in text:
                words = words or " ".join(_WORD.findall(text))
                if " ".join(_WORD.findall(mark.text)) not in words:
                    self._add(
                        "lost", mark.text, "is written with other spaces or stops", mark, line
                    )
        for mark, following in pairwise(chain):
            glued = mark.text[-3:] + following.text[:3]
            if glued.isalpha() and glued.isascii() and _is_apart(mark, following):
                whole = mark.text.rpartition(" ")[2] + following.text.partition(" ")[0]
                if len(glued) > 3 and text.count(whole) > _count_whole(whole, chain):
                    self._add("added", whole, "joins two words", mark, line)

    def _place_partly(self, text: str, key: str, line: int, cost: Cost) -> Chain:
        strip = self._strip
        near = strip.near(0 if self._last is None else self._last.sheet)[:2]
        parts: list[Chain] = []
        added: list[list[str]] = [[]]
        at = done = 0
        for word in text.split():
            start, at = at, at + len(key_of(word))
            if at <= done:
                continue
            part = strip.longest(key, start, near, cost) if done <= start < len(key) else []
            if spelled_length(part) >= at - start:
                for mark in part:
                    mark.taken, mark.line = True, line
                self._taken += part
                parts.append(part)
                added.append([])
                done = start + spelled_length(part)
            else:
                added[-1].append(word)
        chain = [mark for part in parts for mark in part]
        anchor = chain[0] if chain else self._last
        for words in filter(None, added):
            self._add("added", " ".join(words), "", anchor, line)
        if not any(added):
            self._add("moved", text, "is not in the page's order", anchor, line)
        return max(parts, key=spelled_length, default=[])

    def _check_order(self, placed: Placed) -> None:
        """Text follows all that stands above it. Only a column further right starts higher up."""
        first, last = placed.chain[0], self._last
        if (
            last is None
            or first.free
            or last.free
            or (first.in_margin and first.sheet < last.sheet)
        ):
            return
        before = self._strip.sheets[first.sheet - 1] if first.in_margin and first.sheet else []
        if first.optional or key_of(placed.text) in [x.key for x in before if x.in_margin]:
            return  # A running title that stays may follow the text that it cut.
        if first.sheet < last.sheet:
            self._add("moved", placed.text, "is written after a later page", first, placed.line)
            return
        earlier = self._written.get(first.sheet, [])
        for other in earlier[-60:]:
            start = other.chain[0]
            is_over = first.left < start.right and (
                start.left < first.right or other is earlier[-1]
            )
            if is_over and first.bottom < start.top and self._is_sure(placed, other):
                cause = f'is written after "{other.text[:40]}", which stands below it'
                self._add("moved", placed.text, cause, first, placed.line)
                return

    def _is_sure(self, *texts: Placed) -> bool:
        """Whether these texts stand only once on their page, so that their places are certain."""
        for placed in texts:
            first = placed.chain[0]
            if first.free or (len(placed.text) < _LONGEST_CUT and self._has_rival(placed)):
                return False
        return True

    def _has_rival(self, placed: Placed) -> bool:
        marks = self._strip.sheets[placed.sheet]
        if placed.spans_down and not placed.in_header:
            return "".join([mark.key for mark in marks]).count(key_of(placed.text)) > 1
        return sum([mark.key == placed.chain[0].key for mark in marks]) > 1

    def _rows(self, lines: list[int]) -> list[Row]:
        rows: list[Row] = []
        columns: dict[int, Placed] = {}
        upper: Row = []
        for line in lines:
            if row := self._row(line, upper, columns):
                rows.append(row)
                upper = level_cells(row) or upper
        self._strip.reusable = []
        self._report(list(misplaced_cells(rows, self._strip)))
        return rows

    def _best_rows(self, lines: list[int]) -> list[Row]:
        """Equal texts can be paired in several ways. One that breaks no rule is proof enough."""
        count, lost = len(self._findings), self._cells_lost
        faults: dict[bool, int] = {}
        for cuts in (False, True, None):
            self._cuts_spans = min(faults, key=faults.__getitem__) if cuts is None else cuts
            self._taken = []
            rows = self._rows(lines)
            if cuts is None or len(self._findings) == count:
                break
            faults[cuts] = len(self._findings) - count
            del self._findings[count:]
            self._cells_lost = lost
            for mark in self._taken:
                mark.taken = False
        self._cuts_spans = False
        return rows

    def _table(self, lines: list[int], above: Row) -> list[Row]:
        texts = self._plain.lines
        names = [(line, name) for line in lines for name in _INNER_TABLE.findall(texts[line])]
        for line, name in names:
            texts[line] = texts[line].replace(name, _TAKEN_OUT)
        is_inner = self._resume is not None
        rows = self._best_rows(lines)
        for line, name in names if rows else []:
            near = [row for row in rows if row[0].line <= line][-2:] or rows[:1]
            marks = [cell.chain[0] for row in near for cell in row]
            self._outer_cells[name] = min(marks, key=lambda mark: mark.top)
        if not rows:
            return rows
        if not is_inner:
            self._check_order(min(rows[0], key=lambda cell: cell.top))
        self._report(list(parted_from_above(rows[0], above)))
        self._cells += sum([cell.is_figure and cell.first > 0 for row in rows for cell in row])
        self._excuse_repeated_header(rows)
        for row in [] if is_inner else rows[:1] + rows[1:][-1:]:
            for cell in row:
                self._advance(cell, cell.chain[-1])
        ends = [cell.chain[-1] for row in rows[-2:] for cell in row]
        self._last = max(ends, key=lambda mark: mark.bottom)
        return rows

    def _excuse_repeated_header(self, rows: list[Row]) -> None:
        """A table that runs onto a further page need not repeat what its first rows say."""
        top = [row for at, row in enumerate(rows) if at < _HEADER_ROWS or row[0].in_header]
        header = "".join([key_of(cell.text) for row in top for cell in row])
        starts: dict[int, float] = {}
        for mark in [mark for row in rows for cell in row for mark in cell.chain]:
            starts[mark.sheet] = min(starts.get(mark.sheet, NOWHERE), mark.top)
        for sheet in starts.keys() - {min(starts)}:
            for mark in self._strip.sheets[sheet]:
                if not mark.optional and mark.middle < starts[sheet]:
                    mark.optional = mark.is_repeated_header = mark.key.rstrip("-") in header

    def _row(self, line: int, upper: Row, columns: dict[int, Placed]) -> Row:
        """Place a row. `upper` are the last cells that ended, and `columns` the last of each."""
        plain = self._plain
        texts = plain.lines[line].split("\t")[:-1]
        below = plain.lines[line + 1].split("\t") if line + 1 < len(plain.lines) else []
        in_header = plain.kinds[line] == HEADER_ROW
        stripped = [text.replace(ABOVE, "").strip() for text in texts]
        filled = [(column, text) for column, text in enumerate(stripped) if text]
        # A first cell that may be a copy can be judged only once the rest of its row is placed.
        if filled and self._original(*filled[0], [], columns):
            filled.append(filled.pop(0))
        row: Row = []
        self._strip.reusable = []
        for column, whole in filled:
            text, *further = [part.strip() for part in whole.split(_TAKEN_OUT)]
            spans_down = ABOVE in "".join(below[column : column + 1])
            cost: Cost = self._cost_in_flow
            if upper or level_cells(row):
                cost = cost_in_table(upper, row, column, columns.get(column), spans_down)
            sheet = min([cell.sheet for cell in level_cells(row) or upper or row], default=-1)
            original = self._original(column, text, row, columns)
            if original and not self._stands_in(row, key_of(text), cost):
                original.spans_down = original.spans_down or original.line < line
                original.last = max(original.last, column)
                columns[column] = original
            elif chain := self._place(text, line, cost, sheet):
                last = column
                while texts[last + 1 : last + 2] == [""]:
                    last += 1
                cell = columns[column] = Placed(text, chain, line, column, last)
                cell.in_header, cell.spans_down = in_header, spans_down
                row.append(cell)
                self._strip.reusable = chain if in_header and self._fills_spans else []
            for part in further:
                self._place(part, line, _from_the_top, row[-1].sheet if row else sheet)
        return sorted(row, key=lambda cell: cell.first)

    def _original(
        self, column: int, text: str, row: Row, columns: dict[int, Placed]
    ) -> Placed | None:
        """The cell to the left or above that says the same, if spans are filled as in GFM."""
        beside = [cell for cell in row[-1:] if cell.last + 1 == column]
        same = [cell for cell in (*beside, columns.get(column)) if cell and cell.text == text]
        if not same or not self._fills_spans:
            return None
        # A figure that spans columns reaches under the next one's text, or shares its ruled cell.
        over = columns.get(column)
        if over is not None and same[0] in beside and same[0].is_figure:
            walls = self._strip.uprights_across(same[0].bottom - same[0].size / 2)
            is_walled_off = any(same[0].right < at < over.right for at in walls)
            if is_walled_off or (not walls and same[0].right < over.left - over.size):
                return None
        return same[0]

    def _stands_in(self, row: Row, key: str, cost: Cost) -> bool:
        """Whether the page has this text once more, at the height of `row`."""
        self._strip.reusable = []
        if not row:
            return True
        chain, outlay = self._strip.trace(key, self._strip.near(row[0].sheet)[:1], cost)
        top, bottom = min([cell.top for cell in row]), max([cell.bottom for cell in row])
        return outlay < COLUMN_JUMP and chain[0].top < bottom and chain[-1].bottom > top

    def _report(self, misplaced: list[Misplaced]) -> None:
        causes = {
            cell: cause.format(other.text[:40])
            for cell, cause, other in misplaced
            if self._is_sure(*[each for each in (cell, other) if self._may_stray(each)])
            or (other.in_header and cell.is_figure and "column" in cause)
            or cell is other
        }
        for cell, cause in causes.items():
            self._cells_lost += cell.is_figure
            self._add("misplaced", cell.text, cause, cell.chain[0], cell.line)

    def _may_stray(self, cell: Placed) -> bool:
        """Whether a cell's row says little about its height, so that its twin may be mistaken."""
        is_tall = cell.spans_down or cell.bottom - cell.top > 3 * cell.size
        return is_tall or cell.in_header or self._resume is not None

    def _count_the_rest(self) -> tuple[int, int]:
        """Report what was not written, and count the words that were due and those lost."""
        words = lost = line = 0
        for marks in self._strip.sheets:
            for reason, group in groupby(marks, _fate):
                run = list(group)
                text = " ".join([mark.text for mark in run])
                if isinstance(reason, Reason):
                    self._omissions.append(Omission(reason, text))
                    continue
                count = (
                    0 if self._pages[run[0].sheet] in self._pdf.recognised else len(text.split())
                )
                words += count
                if reason == "lost":
                    figures = sum([kind_of(mark.text) == AMOUNT for mark in run])
                    self._cells += figures
                    self._cells_lost += figures
                    lost += count
                    self._add("lost", text, "", run[0], line)
                line = max(run[-1].line, 0) or line
        unseen = [page.unseen for page in self._pdf.pages if page.unseen]
        self._omissions += [Omission(Reason.HIDDEN, text) for text in unseen]
        return words, lost

    def _add(self, kind: Kind, text: str, cause: str, mark: Mark | None, line: int) -> None:
        numbers = self._plain.numbers
        number = numbers[line] if numbers else None
        page = self._pages[mark.sheet] if mark else 0
        place = f"page {page + 1}"
        start = page * ORIGINS_A_PAGE
        end = start + ORIGINS_A_PAGE
        if mark is not None and not mark.free:
            start = origin_of(page, mark.middle % PAGE)
            end = start + 1
        self._findings.append(
            Finding(kind, text[:_QUOTED], cause, place, number, page + 1, start, end)
        )


def _fate(mark: Mark) -> Reason | str:
    if mark.taken or not mark.optional:
        return "written" if mark.taken else "lost"
    return Reason.REPEATED_HEADER if mark.is_repeated_header else Reason.FURNITURE


def _count_whole(word: str, chain: Chain) -> int:
    """How often the page itself has `word`, with no gap in it."""
    parts = [chain[0].text]
    for mark, following in pairwise(chain):
        parts += [" " * _is_apart(mark, following), following.text]
    return "".join(parts).count(word)


def _is_apart(mark: Mark, following: Mark) -> bool:
    return abs(following.left - mark.right) > 0.2 * mark.size and not mark.text.endswith("-")


def _nearest(sheets: list[int], sheet: int) -> list[int]:
    return sorted(set(sheets), key=lambda other: abs(other - sheet))[:_MOST_SHEETS_TRIED]


def _from_the_top(mark: Mark) -> float:
    """After a table that was taken out of a cell, its text may go on any way further down."""
    return mark.top % PAGE / 50


def _margins_first(mark: Mark) -> float:
    return mark.top % PAGE - 1000 * mark.in_margin + 1000
