"""One pass over the tree that reads it as a browser lays it out."""

import re
from typing import Final

from filingmill_builder.base.symbol_fonts import to_unicode
from filingmill_builder.model.blocks import CENTER, LOWERED, MIDDLE, RAISED, Block, PageBreak
from filingmill_builder.model.grid import Grid
from filingmill_builder.parse.html.css import TRANSPARENT, UNKNOWN, points
from filingmill_builder.parse.html.tree import Element, Tree
from filingmill_builder.readers.html import style as css
from filingmill_builder.readers.html import tags
from filingmill_builder.readers.html.flow import Flow, Place
from filingmill_builder.readers.html.look import NO_SIZE, Look, Unseen
from filingmill_builder.readers.html.placed import Canvas
from filingmill_builder.readers.html.style import Style
from filingmill_builder.readers.html.tags import Tag

_DEEPEST: Final = 24
_SMALLEST_GAP: Final = 1.5
_SPACER_POINTS: Final = 3.0
_ICON_POINTS: Final = 75.0
_PAGE_RULE_WIDTHS: Final = ("", "100%")
_PAGE_WIDTH: Final = points("100.5%")
_SHORT_NODES: Final = 16
_SHORT_TEXT: Final = 120
_FRACTION: Final = re.compile(r"\d{1,3}[/⁄]\d")

# What has to be done when an element ends.
_ENDS_NOTHING: Final = 0
_ENDS_GAP: Final = 1
_ENDS_BLOCK: Final = 2
_ENDS_LIST: Final = 3
_ENDS_TABLE: Final = 4
_ENDS_SECTION: Final = 5
_ENDS_CELL: Final = 6
_ENDS_PLACED: Final = 7
_ENDS_FIXED: Final = 8
_ENDS_LEADING_FLOAT: Final = 9


class _Frame:
    """An open element. Frames are kept for reuse, one for each depth, and so are their flows."""

    def __init__(self, tag: Tag, flow: Flow) -> None:
        self.start = 0
        self.tag = tag
        self.look = Look()
        self.ends = _ENDS_NOTHING
        self.flow: Flow | None = None
        self.outer_flow = flow
        self.valign = MIDDLE
        self.first_anchor = 0
        self.next_number = 1
        self.step = 1


class Walker:
    """Reads one tree. Nodes whose indexes are in `kept` are read even if they are unseen."""

    def __init__(self, tree: Tree, all_tags: list[Tag], kept: set[int]) -> None:
        self.unseen = Unseen(tree)
        self._tree = tree
        self._tags = all_tags
        self._kept = kept
        self._place = Place()
        self._flow = Flow(self._place)
        self._frames = [_Frame(all_tags[0], self._flow)]
        self._grids: list[Grid] = []
        self._flat_tables = 0
        self._lists: list[_Frame] = []
        self._canvas = Canvas()
        self._last_size = 0.0

    def read(self) -> list[Block]:
        nodes, frames = self._tree.nodes, self._frames
        parent = frames[0]
        depth = index = 0
        while index < len(nodes):
            node = nodes[index]
            if node is None:
                self._leave(parent, index)
                depth -= 1
                parent = frames[depth]
            elif isinstance(node, str):
                self._add_text(node, index, parent.look)
            else:
                tag = self._tags[node.number]
                if tag.anchors is not None:
                    self._place.anchors.extend(tag.anchors)
                if tag.style.display == css.NONE and index not in self._kept:
                    self.unseen.add(index)
                    index = self._tree.end_of(index)
                elif tag.kind == tags.CELL and (end := self._start_cell(tag, index)):
                    index = end
                else:
                    depth += 1
                    if depth == len(frames):
                        frames.append(_Frame(tag, self._flow))
                    frame = frames[depth]
                    self._enter(frame, tag, index, parent)
                    if tag.is_fact:
                        self._place.fact = node.fact
                    parent = frame
            index += 1
        self._end_block()
        return self._flow.finish()

    def _add_text(self, text: str, index: int, look: Look) -> None:
        self._place.index = index
        if not text.isspace():
            if not look.shows(text) and index not in self._kept:
                self._add_unseen(text, index, look)
                return
            self.unseen.seen_characters += len(text)
            if self._canvas.is_due():
                self._canvas.empty_into(self._flow)
            if look.font and not look.fixed:
                text = to_unicode(text, look.font)
            if look.size < 0.9 * self._last_size and self._starts_fraction(index, look):
                text = " " + text
            self._last_size = look.size
        flow = self._flow
        if look.fixed:
            flow.add_fixed(text, look.flags)
        elif look.white_space != css.KEEPS_NOTHING and "\n" in text:
            for number, line in enumerate(text.split("\n")):
                if number:
                    flow.break_line(look)
                flow.add_text(line, look)
                flow.note_typed(line, look)
        else:
            flow.add_text(text, look)
            if look.monospace:
                flow.note_typed(text, look)

    def _add_unseen(self, text: str, index: int, look: Look) -> None:
        self.unseen.add(index)
        if look.size >= NO_SIZE and not look.clipped:
            self._flow.add_unseen(text, look)

    def _starts_fraction(self, index: int, look: Look) -> bool:
        """Return True if smaller type after a digit starts a fraction, as in `7<small>1/2`."""
        if look.flags & (RAISED | LOWERED) or not self._flow.follows_digit():
            return False
        ahead = self._tree.nodes[index : index + _SHORT_NODES]
        return _FRACTION.match("".join([one for one in ahead if isinstance(one, str)])) is not None

    def _start_cell(self, tag: Tag, index: int) -> int:
        """Place a cell on the grid. Most cells are blank: for one that is, return where it ends."""
        if self._flat_tables or not self._grids:
            return 0
        grid = self._grids[-1]
        grid.start_cell(tag.colspan, tag.rowspan)
        index += 1
        node = self._tree.nodes[index]
        if isinstance(node, str) and node.isspace():
            index += 1
            node = self._tree.nodes[index]
        if tag.style.border_top or (node is None and tag.style.border_bottom):
            grid.rule_above()
        return index if node is None else 0

    def _enter(self, frame: _Frame, tag: Tag, index: int, parent: _Frame) -> None:
        if tag.breaks_before:
            self._break_page(index, False)
        frame.start = index
        frame.tag = tag
        frame.look.inherit(parent.look, tag.style)
        if tag.kind <= tags.LIST:
            frame.ends = self._open(frame, tag, parent)
        elif tag.kind == tags.PRE:
            self._end_block()
            frame.look.fixed = True
            frame.ends = _ENDS_FIXED
        elif tag.kind <= tags.CELL:
            valign = parent.valign if tag.style.valign == css.INHERIT else tag.style.valign
            frame.valign = MIDDLE if tag.kind == tags.TABLE else valign
            frame.ends = self._open_table_part(frame, tag.kind)
        else:
            self._add_leaf(frame, tag, parent)
            frame.ends = _ENDS_NOTHING

    def _open(self, frame: _Frame, tag: Tag, parent: _Frame) -> int:
        style, look = tag.style, frame.look
        if tag.link or tag.target:
            look.link, look.target = tag.link, tag.target
        is_inline = style.display == css.INLINE or style.display == css.INLINE_BLOCK
        if look.fixed:
            if is_inline:
                look.set_inline(parent.look, style)
                if not style.floats:
                    return _ENDS_NOTHING
                self._flow.add_gap(0.0)
                return _ENDS_GAP
            self._flow.end_paragraph()
            return _ENDS_BLOCK
        if style.position == css.ABSOLUTE and (
            style.sets_top or (style.sets_bottom and style.sets_left)
        ):
            self._start_own_flow(frame)
            self._canvas.enter(style.left, style.top)
            look.margin = 0.0
            return _ENDS_PLACED
        siblings = parent.tag.style.children
        if tag.kind == tags.PLAIN and not style.is_list_item:
            if siblings == css.IN_A_ROW or (style.floats and self._is_short(frame.start)):
                return self._open_in_line(frame, style, parent)
            if is_inline and siblings == css.IN_FLOW and not style.floats:
                return self._open_inline(frame, style, parent)
        self._open_block(frame, style)
        if tag.kind == tags.LIST:
            self._open_list(frame, tag)
            return _ENDS_LIST
        if style.is_list_item:
            self._open_item(tag, look)
        return _ENDS_BLOCK

    def _open_inline(self, frame: _Frame, style: Style, parent: _Frame) -> int:
        frame.look.set_inline(parent.look, style)
        room = style.margin_left + style.padding_left
        if room >= _SMALLEST_GAP:
            self._flow.add_gap(room)
        is_boxed = style.display == css.INLINE_BLOCK and style.width > 0.0
        if is_boxed or (style.position == css.ABSOLUTE and style.display == css.INLINE):
            self._flow.add_gap(0.0)
            return _ENDS_GAP
        return _ENDS_GAP if style.space_right >= _SMALLEST_GAP else _ENDS_NOTHING

    def _open_in_line(self, frame: _Frame, style: Style, parent: _Frame) -> int:
        """Open a float or a flex item: it shares its line, but never runs into its neighbours."""
        flow = self._flow
        if style.display == css.INLINE:
            frame.look.set_inline(parent.look, style)
        if style.floats and (style.clears or flow.boxes_width + style.width > _PAGE_WIDTH):
            flow.end_paragraph()
        flow.boxes_width += style.width
        flow.add_gap(style.margin_left + style.padding_left)
        if style.floats != "left" or (flow.is_in_line() and not flow.only_floats):
            return _ENDS_GAP
        is_large = frame.look.size > 1.5 * parent.look.size
        if is_large and len(self._tree.text_of(frame.start).strip()) == 1:
            return _ENDS_NOTHING  # a large first letter is part of its word
        return _ENDS_LEADING_FLOAT

    def _is_short(self, start: int) -> bool:
        """Return True if an element holds a few words at most, and is no column of the page."""
        depth = length = 0
        for node in self._tree.nodes[start : start + _SHORT_NODES]:
            if isinstance(node, str):
                length += len(node)
            else:
                depth += -1 if node is None else 1
            if depth == 0:
                return length <= _SHORT_TEXT
        return False

    def _open_block(self, frame: _Frame, style: Style) -> None:
        flow = self._flow
        starts_line = style.clears or style.is_list_item  # an item has its marker to put first
        if flow.only_floats and frame.look.align == CENTER and flow.holds_only_a_dash():
            starts_line = True  # at the margin, it is no sign of a centred number
        if not flow.only_floats or starts_line or flow.boxes_width > 0.8 * _PAGE_WIDTH:
            flow.end_paragraph()
        frame.look.margin += style.margin_left + style.padding_left
        if style.border_top and self._grids and not flow.blocks:
            self._grids[-1].rule_above()
        if style.position == css.RELATIVE:
            self._end_block()

    def _open_list(self, frame: _Frame, tag: Tag) -> None:
        counts_down = tag.name == "ol" and "reversed" in tag.attributes
        first = self._count_items(frame.start) if counts_down and len(self._lists) < _DEEPEST else 1
        frame.next_number = tag.number("start", first) if tag.name == "ol" else 1
        frame.step = -1 if counts_down else 1
        self._lists.append(frame)

    def _count_items(self, start: int) -> int:
        count, index = 0, start + 1
        while (node := self._tree.nodes[index]) is not None:
            count += isinstance(node, Element) and self._tags[node.number].style.is_list_item
            index = self._tree.end_of(index) + 1
        return count

    def _open_item(self, tag: Tag, look: Look) -> None:
        owner = self._lists[-1] if self._lists else self._frames[0]
        number = tag.number("value", owner.next_number)
        owner.next_number = number + owner.step
        self._flow.marker = tags.list_marker(look.list_style, number)

    def _start_own_flow(self, frame: _Frame) -> None:
        frame.outer_flow = self._flow
        if frame.flow is None:
            frame.flow = Flow(self._place)
        self._flow = frame.flow
        self._flow.restart()

    def _open_table_part(self, frame: _Frame, kind: int) -> int:
        if kind == tags.TABLE:
            self._end_block()
            if self._flat_tables or len(self._grids) == _DEEPEST:
                self._flat_tables += 1  # unclosed tables pile up; their rows become lines
            else:
                self._grids.append(Grid())
            frame.first_anchor = self._place.given
            if not frame.tag.is_css_box:
                frame.look.reset_in_table(frame.tag.style, self._frames[2].look, self._tree.quirks)
            return _ENDS_TABLE
        if self._flat_tables or not self._grids:
            frame.look.fixed = False
            return _ENDS_GAP if kind == tags.CELL else _ENDS_BLOCK
        if kind == tags.CELL:
            self._start_own_flow(frame)
            frame.look.margin = frame.tag.style.padding_left
            frame.look.fixed = False
            return _ENDS_CELL
        if kind == tags.ROW:
            self._flow.end_paragraph()
            self._grids[-1].start_row()
        return _ENDS_SECTION

    def _add_leaf(self, frame: _Frame, tag: Tag, parent: _Frame) -> None:
        self._place.index = frame.start
        if tag.kind == tags.BREAK:
            self._flow.break_line(frame.look)
        elif tag.kind == tags.RULE:
            self._add_rule(tag, frame.start)
        elif tag.kind == tags.INPUT:
            self._flow.add_text(tags.input_text(tag.attributes), frame.look)
        elif tag.kind == tags.PICTURE:
            if not tag.is_thinner_than(_ICON_POINTS):
                self.unseen.add_picture()
            if not tag.is_thinner_than(_SPACER_POINTS):
                description, file = tags.picture_of(tag.attributes)
                self._flow.add_picture(description, file, frame.look)
        elif tag.style.background != TRANSPARENT or "bgcolor" in tag.attributes:
            # A painted column lies behind some of the table's cells.
            table = parent if parent.tag.kind == tags.TABLE else self._parent_of(parent)
            table.look.repaint(css.INHERIT, UNKNOWN)

    def _parent_of(self, frame: _Frame) -> _Frame:
        return self._frames[self._frames.index(frame) - 1]

    def _add_rule(self, tag: Tag, index: int) -> None:
        self._flow.end_paragraph()
        if not self._grids:
            if tag.attributes.get("width", "") in _PAGE_RULE_WIDTHS:
                self._break_page(index, not tag.breaks_before and not tag.breaks_after)
        elif self._flow.blocks:
            self._flow.ruled = True
        else:
            self._grids[-1].rule_above()

    def _leave(self, frame: _Frame, index: int) -> None:
        ends = frame.ends
        if ends == _ENDS_NOTHING:
            pass
        elif ends == _ENDS_CELL:
            self._end_cell(frame)
        elif ends == _ENDS_BLOCK or ends == _ENDS_LIST:
            self._flow.end_paragraph()
            if frame.tag.style.border_bottom:
                self._flow.ruled = True
            if frame.tag.style.position == css.RELATIVE:
                self._end_block()
            if ends == _ENDS_LIST:
                self._lists.pop()
                self._flow.marker = ""
        elif ends == _ENDS_GAP or ends == _ENDS_LEADING_FLOAT:
            self._flow.add_gap(frame.tag.style.width)
            self._flow.only_floats = ends == _ENDS_LEADING_FLOAT and self._flow.is_in_line()
        elif ends == _ENDS_SECTION:
            if frame.tag.kind == tags.SECTION:
                self._grids[-1].end_section(frame.tag.name)
        elif ends == _ENDS_TABLE:
            self._end_table(frame, index)
        elif ends == _ENDS_FIXED:
            self._flow.end_paragraph()
            self._flow.end_fixed()
        else:
            self._canvas.leave(self._flow.finish())
            self._flow = frame.outer_flow
        if frame.tag.is_fact:
            self._place.fact = ""
        if frame.tag.breaks_after:
            self._break_page(frame.start, False)

    def _end_cell(self, frame: _Frame) -> None:
        if self._canvas.is_due():
            self._canvas.empty_into(self._flow)
        blocks = self._flow.finish()
        ruled = self._flow.ruled or frame.tag.style.border_bottom
        if blocks:
            cell = self._grids[-1].end_cell(blocks, ruled)
            cell.valign, cell.blank_after = frame.valign, self._flow.blank_lines
        elif ruled:
            self._grids[-1].rule_above()
        self._flow = frame.outer_flow

    def _end_table(self, frame: _Frame, index: int) -> None:
        if self._flat_tables:
            self._flat_tables -= 1
            self._flow.end_paragraph()
        elif (table := self._grids.pop().finish()) is not None:
            table.origin, table.origin_end = frame.start, index + 1
            table.anchors = tuple(self._place.anchors[frame.first_anchor : self._place.given])
            self._flow.add_block(table)

    def _end_block(self) -> None:
        self._flow.end_paragraph()
        if self._canvas.is_due():
            self._canvas.empty_into(self._flow)

    def _break_page(self, index: int, is_rule: bool) -> None:
        self._end_block()
        page_break = PageBreak()
        page_break.origin, page_break.origin_end, page_break.is_rule = index, index + 1, is_rule
        self._flow.add_block(page_break)
