"""The audit of one document: a witness against any Markdown, and what differs between them."""

import re
from collections import Counter
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Final

from filingmill_builder.audit.alignment import Alignment
from filingmill_builder.audit.cursor import Addition
from filingmill_builder.audit.furniture import mark_furniture
from filingmill_builder.audit.inner_tables import follow_inner_tables
from filingmill_builder.audit.witness import AMOUNT, ANY, JOINT, SOFT_HYPHEN, Fault, Piece, Witness
from filingmill_builder.model.audit import Audit, Finding, Kind, audit_with
from filingmill_builder.model.omissions import Omission, Reason
from filingmill_builder.readback.plain import ABOVE, FENCED, LIST_MARK, read_back

_TOKEN: Final = re.compile(r"\d+(?:[,.]\d+)*|[^\W\d_]+|\S")
_NOT_SHOWN: Final = re.compile(f"[{JOINT}{SOFT_HYPHEN}{ANY}{ABOVE}]")
_NOT_WRITTEN: Final = re.compile(f"[{JOINT}{ABOVE}]|^{LIST_MARK}(?= )", re.MULTILINE)
_HAS_COLUMNS: Final = re.compile(r"[\w)%](?: {3,}|\.{3,} *)[$(]* *-?[\d,.]*\d[)%]*(?: {2}|$)")
_NOT_A_SPACE: Final = re.compile(r"\S")
_MOST_COMPARED: Final = 300
_SHORTEST_MOVE: Final = 3
_QUOTED: Final = 200


def check(witness: Witness, markdown: str) -> Audit:
    """Compare what a source shows with `markdown`. A witness serves for one check."""
    audit = verdict(witness, align(witness, markdown))
    for piece in witness.pieces:
        piece.grid = None  # a grid holds its pieces, and the cycle collector is paused
    return audit


def align(witness: Witness, markdown: str) -> Alignment:
    """Find the witness's pieces in `markdown`. Each then knows its line and its cell."""
    plain = read_back(markdown)
    mark_furniture(witness)
    if witness.has_inner_tables:
        follow_inner_tables(witness, plain)
    return Alignment(witness, plain)


def verdict(witness: Witness, alignment: Alignment) -> Audit:
    """The audit of an alignment, to whose `faults` a format may have added its own."""
    report = _Report(alignment)
    report.omissions.extend(witness.omissions)
    report.count()
    report.describe()
    return audit_with(
        report.findings,
        report.words,
        max(report.words - report.words_lost, 0),
        report.cells,
        max(report.cells - report.cells_lost, 0),
        report.omissions,
    )


class _Gap:
    """Pieces that were not found, and what is written in their place. Either may be empty."""

    def __init__(self, index: int) -> None:
        self.index = index
        self.pieces: list[Piece] = []
        self.additions: list[Addition] = []


class _Report:
    def __init__(self, alignment: Alignment) -> None:
        self.pieces = alignment.pieces
        self.cursor = alignment.cursor
        self.additions = alignment.cursor.additions
        self.faults = alignment.faults
        self.findings: list[Finding] = []
        self.omissions: list[Omission] = []
        self.words = 0
        self.words_lost = 0
        self.cells = 0
        self.cells_lost = 0
        self._lost: list[Piece] = []

    def count(self) -> None:
        left_out: Piece | None = None
        drifted: list[Piece] = []
        for piece in self.pieces:
            if piece.start < 0 and (piece.optional or piece.twin is not None):
                self._note_omission(piece, left_out)
                left_out = piece
                continue
            text = piece.text
            self.words += len(text.split()) if piece.indent >= 0 else text.count(" ") + 1
            self.cells += _is_figure(piece)
            if piece.start < 0:
                self._lost.append(piece)
            elif piece.drift > 0:
                drifted.append(piece)
            else:
                if piece.indent >= 0:
                    self._check_typed(piece)
                while drifted:
                    self._check_drift(drifted.pop(), piece)

    def _note_omission(self, piece: Piece, last: Piece | None) -> None:
        twin, reason = piece.twin, piece.left_out_as
        if twin is not None and twin.page != piece.page:
            reason = Reason.REPEATED_HEADER
        if reason is None:
            return
        text = _shown(piece.text)
        if last is not None and last.index + 1 == piece.index and piece.grid is not None:
            goes_on = last.grid is piece.grid and len(self.omissions) > 0
            if goes_on and self.omissions[-1].reason is reason:
                text = self.omissions.pop().text + (" " if last.row == piece.row else "\n") + text
        self.omissions.append(Omission(reason, text))

    def _check_typed(self, piece: Piece) -> None:
        """A typed line with figures in columns keeps them to the character."""
        cursor = self.cursor
        line = cursor.plain.lines[piece.line]
        is_as_typed = len(line) == piece.indent + len(piece.text) and line.endswith(piece.text)
        if is_as_typed and cursor.plain.kinds[piece.line] == FENCED:
            return
        last = cursor.line_of(piece.end - 1)
        if cursor.plain.kinds[last] == FENCED:
            line = cursor.plain.lines[last]
            # A title that became a heading leaves the rest of its line where it was.
            typed, written = _blanked(" " * piece.indent + piece.text), _blanked(line).rstrip()
            is_kept = len(written) == len(typed) and typed.endswith(written.lstrip())
            # Styles within the line add markers and gaps.
            is_kept = is_kept or JOINT in piece.text or "^" in line or "~" in line
        else:
            is_kept = cursor.plain.tables[piece.line] >= 0 or not _HAS_COLUMNS.search(piece.text)
        if not is_kept:
            self.faults.append(Fault(piece, "is not in the columns in which it was typed"))

    def _check_drift(self, piece: Piece, following: Piece) -> None:
        if piece.line - following.line > piece.drift:
            self.faults.append(Fault(piece, "is written far from its place", True))

    def describe(self) -> None:
        lost: list[Finding] = []
        added: list[Finding] = []
        for gap in self._gaps():
            self._compare(gap, lost, added)
        self._pair_moves(lost, added)
        blamed = {piece.index for piece in self._lost}
        for fault in self.faults:
            piece = fault.piece
            if piece.index not in blamed:
                blamed.add(piece.index)
                kind: Kind = "moved" if fault.is_moved else "misplaced"
                text = _shown(piece.text)[:_QUOTED]
                self.findings.append(
                    self._finding(kind, text, fault.cause, piece, piece, piece.start)
                )
        self.cells_lost = sum([_is_figure(self.pieces[index]) for index in blamed])
        self.findings.sort(key=_line)

    def _gaps(self) -> list[_Gap]:
        """Runs of lost pieces. An addition joins the run that it stands in or next to."""
        gaps: list[_Gap] = []
        gap_at: dict[int, _Gap] = {}
        for piece in self._lost:
            gap = gap_at.get(piece.index)
            if gap is None:
                gap = _Gap(piece.index)
                gaps.append(gap)
            gap.pieces.append(piece)
            gap_at[piece.index] = gap_at[piece.index + 1] = gap
        for addition in self.additions:
            gap = gap_at.get(addition.index)
            if gap is None:
                gap = gap_at[addition.index] = _Gap(addition.index)
                gaps.append(gap)
            gap.additions.append(addition)
        return gaps

    def _compare(self, gap: _Gap, lost: list[Finding], added: list[Finding]) -> None:
        """Say word by word how the two sides of a gap differ."""
        text = self.cursor.text
        source = _Words()
        for piece in gap.pieces:
            source.extend(_shown(piece.text), piece.index, 0)
        written = _Words()
        for addition in gap.additions:
            written.extend(
                _NOT_WRITTEN.sub(" ", text[addition.start : addition.end]), addition.start, 1
            )
        nearest = min(gap.index, len(self.pieces) - 1)
        differences = _differences(source.words, written.words)
        if not differences and gap.pieces:
            differences = [(0, len(source.words), 0, len(written.words))]
        for first, stop, written_first, written_stop in differences:
            place = self.pieces[source.place(first, nearest)] if self.pieces else None
            at = written.place(written_first, -1 if written.words else self._end_before(gap.index))
            if stop > first:
                last = self.pieces[source.place(stop - 1, nearest)]
                cause = (
                    f'from "{source.around(first, stop)}"'
                    if len(source.words) > stop - first
                    else ""
                )
                lost.append(
                    self._finding("lost", source.quote(first, stop), cause, place, last, at)
                )
            if written_stop > written_first:
                quote = written.quote(written_first, written_stop)
                added.append(self._finding("added", quote, "", place, place, at))

    def _end_before(self, index: int) -> int:
        for at in range(min(index, len(self.pieces)) - 1, -1, -1):
            if self.pieces[at].start >= 0:
                return self.pieces[at].end
        return 0

    def _pair_moves(self, lost: list[Finding], added: list[Finding]) -> None:
        """What is lost here and added there has moved. Its words are not lost."""
        missing: Counter[str] = Counter()
        elsewhere: dict[str, list[Finding]] = {}
        for finding in lost:
            missing.update(_TOKEN.findall(finding.text))
        for finding in reversed(added):
            missing.subtract(_TOKEN.findall(finding.text))
            elsewhere.setdefault(" ".join(finding.text.split()), []).append(finding)
        counts = [count for word, count in missing.items() if count > 0 and word[0].isalnum()]
        self.words_lost = sum(counts)
        for finding in lost:
            others = elsewhere.get(" ".join(finding.text.split()))
            if others and len(finding.text) >= _SHORTEST_MOVE:
                finding = replace(finding, kind="moved", cause="", line=others.pop().line)
            self.findings.append(_shortened(finding))
        for others in elsewhere.values():
            self.findings.extend([_shortened(finding) for finding in others])

    def _finding(
        self, kind: Kind, text: str, cause: str, first: Piece | None, last: Piece | None, at: int
    ) -> Finding:
        line = self.cursor.plain.numbers[self.cursor.line_of(max(at, 0))]
        if first is None or last is None:
            return Finding(kind, text, cause, line=line)
        place = f"page {first.page}"
        if first.grid is not None and not first.grid.placed:
            place += f', row "{self._row_of(first)}"'
        return Finding(kind, text, cause, place, line, first.page, first.origin, last.origin + 1)

    def _row_of(self, piece: Piece) -> str:
        near = self.pieces[max(piece.index - 40, 0) : piece.index + 12]
        texts = [
            each.text[:60] for each in near if each.grid is piece.grid and each.row == piece.row
        ]
        return _shown(" | ".join(texts))[:120]


class _Words:
    """One side of a gap. Each word has a place: its piece's index, or its offset in the text."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self._places: list[int] = []
        self._spaced: list[bool] = []

    def extend(self, text: str, place: int, step: int) -> None:
        end = -1
        for word in _TOKEN.finditer(text):
            self.words.append(word[0])
            self._places.append(place + step * word.start())
            self._spaced.append(word.start() != end)
            end = word.end()

    def place(self, at: int, default: int) -> int:
        return self._places[min(at, len(self._places) - 1)] if self._places else default

    def quote(self, first: int, stop: int) -> str:
        spaced = [" " * self._spaced[at] + self.words[at] for at in range(first, stop)]
        return "".join(spaced).strip()

    def around(self, first: int, stop: int) -> str:
        return self.quote(max(first - 6, 0), min(stop + 6, first + 14, len(self.words)))


def _differences(source: list[str], written: list[str]) -> list[tuple[int, int, int, int]]:
    """The ranges in which two lists differ. A long middle is one range, to bound the time."""
    head = tail = 0
    shorter = min(len(source), len(written))
    while head < shorter and source[head] == written[head]:
        head += 1
    while tail < shorter - head and source[-1 - tail] == written[-1 - tail]:
        tail += 1
    stop, written_stop = len(source) - tail, len(written) - tail
    if head == stop == written_stop:
        return []
    if not min(stop, written_stop) - head > 0 or max(stop, written_stop) - head > _MOST_COMPARED:
        return [(head, stop, head, written_stop)]
    matcher = SequenceMatcher(None, source[head:stop], written[head:written_stop], autojunk=False)
    return [
        (head + first, head + last, head + written_first, head + written_last)
        for change, first, last, written_first, written_last in matcher.get_opcodes()
        if change != "equal"
    ]


def _blanked(line: str) -> str:
    """A typed line with each word as one letter, repeated, so that only its columns are left."""
    return _NOT_A_SPACE.sub("x", line)


def _is_figure(piece: Piece) -> bool:
    grid = piece.grid
    return piece.kind == AMOUNT and grid is not None and piece.left > grid.first_column


def _shown(text: str) -> str:
    return text if text.isascii() else _NOT_SHOWN.sub("", text)


def _shortened(finding: Finding) -> Finding:
    if len(finding.text) <= _QUOTED:
        return finding
    return replace(finding, text=f"{finding.text[: _QUOTED - 50]} … {finding.text[-47:]}")


def _line(finding: Finding) -> int:
    return finding.line or 0
