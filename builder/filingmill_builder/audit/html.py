"""The witness of an HTML document: a second walk of the tree, which reads no layout."""

import re
from bisect import bisect_left
from typing import Final

from filingmill_builder.audit import html_styles as styles
from filingmill_builder.audit.check import check
from filingmill_builder.audit.html_styles import INHERITED, Look, Tag, count_in, tags_of
from filingmill_builder.audit.inner_tables import InnerGrid
from filingmill_builder.audit.matching import is_word
from filingmill_builder.audit.witness import ANY, JOINT, Box, Grid, Piece, Witness
from filingmill_builder.base.characters import single_spaced
from filingmill_builder.base.symbol_fonts import to_unicode
from filingmill_builder.model.audit import Audit
from filingmill_builder.model.omissions import Omission, Reason
from filingmill_builder.parse.html import Element, Tree
from filingmill_builder.parse.html.css import UNKNOWN, points

_NEAR_A_PICTURE: Final = 200
_SMALLEST_PICTURE: Final = 30.0
_WORD: Final = re.compile(r"[^\W\d_]{2,}")
_KEEPS_SPACES: Final = styles.TYPED | styles.KEEPS_LINES
_RECORDED: Final = 200
_SAME_LINE: Final = 3.0
_NUMERALS: Final = (
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"),
    (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
)  # fmt: skip


def audit_html(tree: Tree, markdown: str) -> Audit:
    return check(witness_of(tree), markdown)


def witness_of(tree: Tree) -> Witness:
    walk = _Walk(tree)
    walk.run()
    return walk.witness


class _Table:
    """An open table, and the place of its open cell."""

    def __init__(self, outer: _Table | None) -> None:
        self.grid = Grid()
        if outer is not None:
            self.grid = InnerGrid(outer.grid, outer.row, outer.bottom, outer.left, outer.right)
        self.has_painted_column = False
        self.row: int = 0
        self.bottom: int = 0
        self.left: int = 0
        self.right: int = 0
        self.in_cell = False
        self.section_start = 0
        self.footer: tuple[int, int] | None = None
        self._busy_until: dict[int, int] = {}

    def start_cell(self, tag: Tag) -> None:
        left = self.right
        while self._busy_until and self._busy_until.get(left, 0) > self.row:
            left += 1
        self.left = left
        self.right = left + tag.columns
        self.bottom = self.row + tag.rows
        if tag.rows != 1:
            for column in range(left, self.right):
                self._busy_until[column] = max(self.bottom, self._busy_until.get(column, 0))

    def end_section(self) -> None:
        """No span reaches past its section."""
        if self._busy_until:
            self._busy_until = {}
            for at in range(self.section_start, len(self.grid.pieces)):
                piece = self.grid.pieces[at]
                piece.bottom = min(piece.bottom, self.row + 1)
        self.section_start = len(self.grid.pieces)


class _List:
    def __init__(self, numbering: str, number: int, step: int) -> None:
        self.numbering = numbering
        self.number = number
        self.step = step


class _Placed:
    """The pieces of an element that has coordinates."""

    def __init__(self, left: float, top: float) -> None:
        self.left = left
        self.top = top
        self.pieces: list[Piece] = []


class _Walk:
    def __init__(self, tree: Tree) -> None:
        self.witness = Witness()
        self._nodes = tree.nodes
        self._tree = tree
        self._tags = tags_of(tree.elements)
        self._parts: list[str] = []
        self._origin = 0
        self._is_typed = False
        self._was_raised = False
        self._marker = ""
        self._table: _Table | None = None
        self._outer_tables: list[_Table | None] = []
        self._lists: list[_List] = []
        self._open_placed: list[_Placed] = []
        self._placed: list[_Placed] = []
        self._placed_from = 0
        self._pictures: list[int] | None = None
        self._last_unseen = -1
        self._body_color = 0
        self._has_blanks = False
        self._follows_picture = False

    def run(self) -> None:
        nodes, tags = self._nodes, self._tags
        if not tags:
            return
        look = Look(tags[0])
        looks = [look]
        depth = index = 0
        while index < len(nodes):
            node = nodes[index]
            if node is None:
                tag = look.tag
                if tag.role != styles.INLINE or tag.is_unusual:
                    self._leave(tag, look)
                depth -= 1
                look = looks[depth]
            elif isinstance(node, Element):
                tag = tags[node.number]
                table = self._table
                if tag.role == styles.CELL and table is not None and tag.sets & styles.REMOVED == 0:
                    table.start_cell(tag)
                    if nodes[index + 1] is None and not tag.is_unusual:
                        index += 2
                        continue
                elif tag.role == styles.NEVER_SHOWN:
                    self._omit(self._tree.text_of(index), index)
                    index = self._tree.end_of(index) + 1
                    continue
                depth += 1
                if depth == len(looks):
                    looks.append(Look(tag))
                parent, look = look, looks[depth]
                look.inherit(parent, tag)
                if tag.role != styles.INLINE or tag.is_unusual:
                    self._enter(tag, look, index)
            else:
                self._add_text(node, look, index)
            index += 1
        self._end_line()
        self._settle_placed()

    def _add_text(self, text: str, look: Look, index: int) -> None:
        parts = self._parts
        is_typed = look.flags & styles.TYPED != 0
        if text.isspace() and (look.flags & styles.REMOVED or not look.flags & _KEEPS_SPACES):
            if parts and look.flags & styles.GONE == 0:
                parts.append(" ")
            elif parts:
                parts.append(JOINT)
            return
        if look.hides(text):
            self._add_unseen(text, look, index)
            return
        self._follows_picture = False
        if look.font:
            text = to_unicode(text, look.font)
        if self._placed and not self._open_placed:
            self._settle_placed()
        is_raised = look.flags & styles.RAISED != 0
        if not parts:
            self._origin = index
            self._is_typed = is_typed
            if self._marker:
                parts.append(self._marker)
                self._marker = ""
        elif text:
            before = parts[-1]
            last, first = ord(before[len(before) - 1]), ord(text[0])
            if (
                is_raised
                and not (self._was_raised or is_typed)
                and _is_digit(last)
                and _is_digit(first)
            ):
                parts.append(" ")
            elif _may_run_together(last, first):
                parts.append(JOINT)
        self._was_raised = is_raised
        if look.flags & styles.KEEPS_LINES and not is_typed and "\n" in text:
            *lines, text = text.split("\n")
            for line in lines:
                self._parts.append(line)
                self._end_line()
        if text:
            self._parts.append(text)

    def _add_unseen(self, text: str, look: Look, index: int) -> None:
        """Words that cannot be seen are left out, unless they may be a picture's only text.

        Those that follow a picture must stay, and others near one may.
        """
        if text.isspace():
            return
        if self._is_near_a_picture(index):
            words = len(_WORD.findall(text))
            if self._parts:
                self._parts.append(JOINT)
            self._end_line()
            first = len(self.witness.pieces)
            self._parts.append(text + JOINT if words else text)
            self._origin, self._is_typed = index, False
            self._end_line()
            for piece in self.witness.pieces[first:]:
                piece.optional = (
                    words < 3 or not self._follows_picture or look.flags & styles.GONE != 0
                )
                piece.left_out_as = Reason.HIDDEN
            return
        self._omit(text, index)
        if look.flags & styles.TYPED and look.flags & styles.REMOVED == 0:
            self._is_typed = self._is_typed or not self._parts
            self._parts.append("".join([each if each.isspace() else " " for each in text]) + JOINT)
            self._has_blanks = True
        elif self._parts:
            self._parts.append(JOINT)

    def _follows_unseen(self) -> bool:
        pieces = self.witness.pieces
        return not self._parts and len(pieces) > 0 and pieces[-1].left_out_as is Reason.HIDDEN

    def _is_near_a_picture(self, index: int) -> bool:
        if self._pictures is None:
            self._pictures = [
                at
                for at, node in enumerate(self._nodes)
                if isinstance(node, Element) and self._tags[node.number].role == styles.PICTURE
            ]
        at = bisect_left(self._pictures, index - _NEAR_A_PICTURE)
        is_near = at < len(self._pictures) and self._pictures[at] < index + _NEAR_A_PICTURE
        return is_near or self._follows_unseen()

    def _omit(self, text: str, index: int) -> None:
        """Record unseen text by its first words, once for a run of it."""
        omissions = self.witness.omissions
        mark = len(self.witness.pieces) << 20 | len(
            [part for part in self._parts[:99] if part != JOINT]
        )
        if omissions and mark == self._last_unseen:
            text = omissions.pop().text + " " + text[:_RECORDED]
        self._last_unseen = mark
        text = single_spaced(text.lstrip()[:_RECORDED])
        if text:
            omissions.append(Omission(Reason.HIDDEN, text))

    def _end_line(self) -> None:
        parts = self._parts
        if not parts:
            return
        text = parts[0] if len(parts) == 1 else "".join(parts)
        parts.clear()
        table = self._table
        if self._is_typed:
            for line in text.replace("\xa0", " ").expandtabs().splitlines():
                if table is None or not table.in_cell:
                    # Unseen text in other sizes leaves no columns to check.
                    self.witness.add_typed(line + JOINT * self._has_blanks, self._origin)
                else:
                    self._add_to_cell(table, line)
            self._has_blanks = False
        elif table is None or not table.in_cell:
            self.witness.add_text(text, self._origin)
        else:
            self._add_to_cell(table, text)

    def _add_to_cell(self, table: _Table, text: str) -> None:
        self.witness.add_to_cell(
            table.grid, text, self._origin, table.row, table.bottom, table.left, table.right
        )

    def _enter(self, tag: Tag, look: Look, index: int) -> None:
        role = tag.role
        if look.flags & styles.REMOVED:
            return
        if role == styles.PICTURE or role == styles.INPUT:
            self._add_field(tag, look, index)
            return
        if role == styles.BREAK and look.flags & styles.TYPED and self._parts:
            self._parts.append("\n")
        elif role != styles.INLINE:
            self._end_line()
        if tag.breaks_before or (role == styles.RULE and self._table is None):
            self._break_page()
        if tag.style.is_placed and self._table is None:
            self._start_placed(tag)
        table = self._table
        if role == styles.CELL and table is not None:
            table.in_cell = True
            look.flags &= ~styles.TYPED
            if table.has_painted_column and tag.style.ground == INHERITED:
                look.ground = UNKNOWN
        elif role == styles.ROW and table is not None:
            table.row += 1
            table.right = 0
        elif role == styles.TABLE:
            if self._placed and not self._open_placed:
                self._settle_placed()
            self._add_lone_marker()
            self._outer_tables.append(table)
            self._table = _Table(table)
            self.witness.has_inner_tables = self.witness.has_inner_tables or table is not None
            look.reset_in_table(self._body_color, self._tree.quirks)
        elif role == styles.COLUMN and table is not None:
            table.has_painted_column = table.has_painted_column or tag.style.ground != INHERITED
        elif role == styles.LINE and tag.element.name == "body":
            self._body_color = look.color
        elif role == styles.LIST:
            self._start_list(tag, index)
        elif role == styles.ITEM:
            self._start_item(tag)

    def _leave(self, tag: Tag, look: Look) -> None:
        role = tag.role
        if role >= styles.PICTURE and not tag.is_unusual:
            return
        if look.flags & styles.REMOVED:
            return
        if role != styles.INLINE:
            self._end_line()
        table = self._table
        if table is not None:
            if role == styles.CELL:
                table.in_cell = False
            elif role == styles.SECTION:
                if tag.element.name == "tfoot" and table.footer is None:
                    table.footer = table.section_start, len(table.grid.pieces)
                table.end_section()
            elif role == styles.TABLE:
                if table.footer is not None:
                    self._move_footer(table, table.footer[0], table.footer[1])
                self._table = self._outer_tables.pop()
        if role == styles.ITEM:
            self._add_lone_marker()
        elif role == styles.LIST:
            self._lists.pop()
        if tag.style.is_placed and self._table is None and self._open_placed:
            self._end_line()
            self._gather_placed()
            self._open_placed.pop()
        if tag.style.breaks_after:
            self._break_page()

    def _break_page(self) -> None:
        self._end_line()
        if not self._open_placed:
            self._settle_placed()
            self.witness.end_page()

    def _add_field(self, tag: Tag, look: Look, index: int) -> None:
        attributes = tag.element.attributes
        if tag.role == styles.PICTURE:
            self._follows_picture = look.flags & (
                styles.GONE | styles.INVISIBLE
            ) == 0 and _is_large(tag)
        kind = attributes.get("type", "text").lower() if tag.role == styles.INPUT else ""
        if kind == "checkbox" or kind == "radio":
            self._add_text(" ☒ " if "checked" in attributes else " ☐ ", look, index)
        elif kind == "text":
            self._add_text(f" {attributes.get('value', '')} ", look, index)
        elif self._parts:
            self._parts.append(JOINT)

    def _move_footer(self, table: _Table, start: int, stop: int) -> None:
        """A footer is drawn last, wherever it was written."""
        own, pieces = table.grid.pieces, self.witness.pieces
        if start == stop or stop == len(own):
            return
        for piece in own[start:stop]:
            piece.row += table.row
            piece.bottom += table.row
        first, after = own[start].index, own[stop - 1].index + 1
        own[start:] = own[stop:] + own[start:stop]
        moved = pieces[after:] + pieces[first:after]
        del pieces[first:]
        self.witness.extend(moved)

    def _start_list(self, tag: Tag, index: int) -> None:
        attributes = tag.element.attributes
        numbering = tag.style.numbering or ("decimal" if tag.element.name == "ol" else "disc")
        if "reversed" not in attributes:
            self._lists.append(_List(numbering, count_in(attributes.get("start", ""), 1), 1))
            return
        items = depth = 0
        for node in self._nodes[index + 1 : self._tree.end_of(index)]:
            if node is None:
                depth -= 1
            elif isinstance(node, Element):
                items += depth == 0 and node.name == "li"
                depth += 1
        self._lists.append(_List(numbering, count_in(attributes.get("start", ""), items), -1))

    def _add_lone_marker(self) -> None:
        """The number of an item that has no text of its own may be left out."""
        if self._marker:
            self._parts.append(self._marker)
            self._marker, self._is_typed = "", False
            self._end_line()
            self.witness.pieces[-1].optional = True

    def _start_item(self, tag: Tag) -> None:
        if self._lists:
            counter = self._lists[-1]
            number = count_in(tag.element.attributes.get("value", ""), counter.number)
            counter.number = number + counter.step
            self._marker += _marker(tag.style.numbering or counter.numbering, number)

    def _start_placed(self, tag: Tag) -> None:
        self._end_line()
        left, top = tag.style.left, tag.style.top
        if self._open_placed:
            self._gather_placed()
            left += self._open_placed[-1].left
            top += self._open_placed[-1].top
        else:
            self._placed_from = len(self.witness.pieces)
        self._open_placed.append(_Placed(left, top))

    def _gather_placed(self) -> None:
        placed, pieces = self._open_placed[-1], self.witness.pieces
        if len(pieces) > self._placed_from:
            if not placed.pieces:
                self._placed.append(placed)
            placed.pieces.extend(pieces[self._placed_from :])
            del pieces[self._placed_from :]

    def _settle_placed(self) -> None:
        """Elements with coordinates are read from the top down. Single lines may form tables."""
        boxes: list[Box] = []
        row, top, origin = 0, 0.0, 0
        for placed in sorted(self._placed, key=_corner):
            first = placed.pieces[0]
            if len(placed.pieces) == 1 and first.grid is None and not first.optional:
                if not boxes or placed.top - top > _SAME_LINE:
                    row, top = row + 1, placed.top
                origin = min(origin, first.origin) if boxes else first.origin
                boxes.append(Box(first.text, placed.left, placed.left, row))
            else:
                self.witness.add_placed(boxes, origin)
                self.witness.extend(placed.pieces)
                boxes = []
        self.witness.add_placed(boxes, origin)
        self._placed = []


def _is_large(picture: Tag) -> bool:
    """A spacer or a rule has no words of its own."""
    element = picture.element
    sides = [element.attributes.get(side) or element.declared(side) for side in ("width", "height")]
    return all(not side or points(side) > _SMALLEST_PICTURE for side in sides)


def _corner(placed: _Placed) -> tuple[float, float]:
    return placed.top, placed.left


def _is_digit(code: int) -> bool:
    return ord("0") <= code <= ord("9")


def _may_run_together(before: int, after: int) -> bool:
    """Whether a space between two characters would part a word or a number."""
    if before == ord(",") or before == ord("."):
        return _is_digit(after)
    if after == ord(",") or after == ord("."):
        return _is_digit(before)
    return is_word(before) and is_word(after)


def _marker(numbering: str, number: int) -> str:
    """What a browser draws before a list's item, if that is more than a bullet."""
    if numbering in ("none", "disc", "circle", "square"):
        return ""
    text = ""
    if numbering.endswith(("-alpha", "-latin")):
        rest = number
        while rest > 0:
            rest, letter = divmod(rest - 1, 26)
            text = chr(ord("a") + letter) + text
    elif numbering.endswith("-roman") and number < 4000:
        rest = number
        for worth, numeral in _NUMERALS:
            text += numeral * (rest // worth)
            rest %= worth
    elif numbering != "decimal":
        return ANY + " "
    return (
        (text.upper() if numbering.startswith("upper") else text) + ". " if text else f"{number}. "
    )
