"""One pass over the tree that reads it as a browser lays it out."""

from typing import Final

from filingmill_builder.audit.html_claims import Claims
from filingmill_builder.base.symbol_fonts import to_unicode
from filingmill_builder.model.blocks import BULLET, Block, PageBreak
from filingmill_builder.parse.html import Tree
from filingmill_builder.readers.html import css, tags
from filingmill_builder.readers.html.flow import Flow
from filingmill_builder.readers.html.grid import Grid
from filingmill_builder.readers.html.leaves import add_input, add_picture, link_of
from filingmill_builder.readers.html.lists import Numbering
from filingmill_builder.readers.html.look import Look
from filingmill_builder.readers.html.placed import Canvas
from filingmill_builder.readers.html.tags import Tag

_DEEPEST_TABLE: Final = 24
_SMALLEST_GAP: Final = 1.5
_PAGE_RULE_WIDTHS: Final = ("", "100%")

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


class _Frame:
    """An open element. Frames are kept for reuse, one for each depth, and so are their flows."""

    def __init__(self, tag: Tag) -> None:
        self.start = 0
        self.tag = tag
        self.look = Look()
        self.ends = _ENDS_NOTHING
        self.flow = self.outer_flow = Flow()


class Walker:
    """Reads one tree. `claims` holds the nodes that the audit is asked to treat specially."""

    def __init__(self, tree: Tree, all_tags: list[Tag], quirks: bool) -> None:
        self.claims = Claims()
        self._tree = tree
        self._tags = all_tags
        self._quirks = quirks
        self._flow = Flow()
        self._grids: list[Grid] = []
        self._flat_tables = 0
        self._lists: list[Numbering] = []
        self._canvas = Canvas()

    def read(self) -> list[Block]:
        nodes = self._tree.nodes
        parent = _Frame(self._tags[0])
        frames = [parent]
        depth = index = 0
        while index < len(nodes):
            node = nodes[index]
            if node is None:
                self._leave(parent)
                depth -= 1
                parent = frames[depth]
            elif isinstance(node, str):
                self._add_text(node, index, parent.look)
            else:
                tag = self._tags[node.number]
                if tag.style.display == css.NONE:
                    self.claims.hidden.append(index)
                    index = self._tree.end_of(index)
                elif tag.kind == tags.CELL and (end := self._start_cell(tag, index)):
                    index = end
                else:
                    depth += 1
                    if depth == len(frames):
                        frames.append(_Frame(tag))
                    frame = frames[depth]
                    self._enter(frame, tag, index, parent)
                    parent = frame
            index += 1
        self._end_block()
        return self._flow.blocks

    def _add_text(self, text: str, index: int, look: Look) -> None:
        if look.fixed and look.visible:
            self._flow.add_fixed(text)
            return
        if text.isspace():
            self._flow.add_spaces(text, look)
            return
        if not look.visible:
            self.claims.hidden.append(index)
            return
        if self._canvas.is_due():
            self._canvas.empty_into(self._flow)
        if look.font:
            shown = to_unicode(text, look.font)
            if shown != text:
                self.claims.symbols.append(index)
                text = shown
        if look.preformatted:
            for number, line in enumerate(text.split("\n")):
                if number:
                    self._flow.break_line()
                self._flow.add_text(line, look)
        else:
            self._flow.add_text(text, look)

    def _start_cell(self, tag: Tag, index: int) -> int:
        """Place a cell on the grid. Most cells are blank: for one that is, give where it ends."""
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
            self._break_page(index)
        frame.start = index
        frame.tag = tag
        frame.look.inherit(parent.look, tag.style)
        if tags.TABLE <= tag.kind <= tags.CELL:
            frame.ends = self._open_table_part(frame, tag.kind)
        elif tag.kind == tags.PRE:
            self._end_block()
            frame.look.fixed = True
            frame.ends = _ENDS_FIXED
        elif tag.kind >= tags.BREAK:
            self._add_leaf(frame, tag)
            frame.ends = _ENDS_NOTHING
        else:
            frame.ends = self._open(frame, tag, parent)

    def _open(self, frame: _Frame, tag: Tag, parent: _Frame) -> int:
        style = tag.style
        if tag.kind == tags.LINK:
            frame.look.link = link_of(tag.attributes) or frame.look.link
        if frame.look.fixed:
            return self._open_in_fixed(style)
        if style.position == css.ABSOLUTE and (
            style.sets_top or (style.sets_bottom and style.sets_left)
        ):
            self._start_own_flow(frame)
            self._canvas.enter(style.left, style.top)
            frame.look.margin = 0.0
            return _ENDS_PLACED
        if style.display == css.INLINE or style.display == css.INLINE_BLOCK:
            return self._open_inline(frame, style, parent)
        if parent.tag.style.display == css.ROW_OF_BLOCKS:
            self._flow.add_gap(style.margin_left + style.padding_left)
            return _ENDS_GAP
        self._open_block(frame, style)
        if tag.kind == tags.LIST:
            numbers = (tag.attributes.get("type") or "1") if tag.name == "ol" else BULLET
            first = tag.attributes.get("start")
            self._lists.append(Numbering("" if style.unmarked else numbers, first))
            return _ENDS_LIST
        if tag.kind == tags.ITEM and not style.unmarked:
            value = tag.attributes.get("value")
            self._flow.marker = self._lists[-1].next_marker(value) if self._lists else BULLET
        return _ENDS_BLOCK

    def _open_in_fixed(self, style: css.Style) -> int:
        if style.display == css.INLINE or style.display == css.INLINE_BLOCK:
            return _ENDS_NOTHING
        self._flow.end_paragraph()
        return _ENDS_BLOCK

    def _open_inline(self, frame: _Frame, style: css.Style, parent: _Frame) -> int:
        frame.look.set_inline(parent.look, style)
        boxed = (
            style.display == css.INLINE_BLOCK
            or style.position == css.ABSOLUTE
            or parent.tag.style.display == css.ROW_OF_BLOCKS
        )
        room = style.margin_left + style.padding_left
        if room >= _SMALLEST_GAP:
            self._flow.add_gap(room)
        if boxed and (style.width > 0.0 or style.display != css.INLINE_BLOCK):
            self._flow.add_gap(0.0)
            return _ENDS_GAP
        return _ENDS_GAP if style.space_right >= _SMALLEST_GAP else _ENDS_NOTHING

    def _open_block(self, frame: _Frame, style: css.Style) -> None:
        self._flow.end_paragraph()
        frame.look.margin += style.margin_left + style.padding_left
        if style.border_top and self._grids and not self._flow.blocks:
            self._grids[-1].rule_above()
        if style.position == css.RELATIVE:
            self._end_block()

    def _start_own_flow(self, frame: _Frame) -> None:
        frame.outer_flow = self._flow
        self._flow = frame.flow
        self._flow.restart()

    def _open_table_part(self, frame: _Frame, kind: int) -> int:
        if kind == tags.TABLE:
            self._end_block()
            if self._flat_tables or len(self._grids) == _DEEPEST_TABLE:
                self._flat_tables += 1  # unclosed tables pile up; their rows become lines
            else:
                self._grids.append(Grid())
            frame.look.reset_in_table(frame.tag.style, self._quirks)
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

    def _add_leaf(self, frame: _Frame, tag: Tag) -> None:
        if tag.kind == tags.BREAK:
            self._flow.break_line()
        elif tag.kind == tags.PICTURE:
            add_picture(self._flow, tag.attributes, frame.look)
        elif tag.kind == tags.INPUT:
            add_input(self._flow, tag.attributes, frame.look)
        elif self._grids:
            self._flow.end_paragraph()
            if self._flow.blocks:
                self._flow.ruled = True
            else:
                self._grids[-1].rule_above()
        elif (tag.attributes.get("width") or "") in _PAGE_RULE_WIDTHS:
            self._break_page(frame.start)
        else:
            self._flow.end_paragraph()

    def _leave(self, frame: _Frame) -> None:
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
        elif ends == _ENDS_GAP:
            self._flow.add_gap(frame.tag.style.width)
        elif ends == _ENDS_SECTION:
            if frame.tag.kind == tags.SECTION:
                self._grids[-1].end_section(frame.tag.name)
        elif ends == _ENDS_TABLE:
            self._end_table()
        elif ends == _ENDS_FIXED:
            self._flow.end_paragraph()
            self._flow.end_fixed()
        else:
            self._flow.end_paragraph()
            self._canvas.leave(self._flow.blocks)
            self._flow = frame.outer_flow
        if frame.tag.breaks_after:
            self._break_page(frame.start)

    def _end_cell(self, frame: _Frame) -> None:
        self._end_block()
        ruled = self._flow.ruled or frame.tag.style.border_bottom
        if self._flow.blocks:
            self._grids[-1].end_cell(self._flow.blocks, ruled)
        elif ruled:
            self._grids[-1].rule_above()
        self._flow = frame.outer_flow

    def _end_table(self) -> None:
        if self._flat_tables:
            self._flat_tables -= 1
            self._flow.end_paragraph()
        else:
            table = self._grids.pop().finish()
            if table is not None:
                self._flow.add_block(table)

    def _end_block(self) -> None:
        self._flow.end_paragraph()
        if self._canvas.is_due():
            self._canvas.empty_into(self._flow)

    def _break_page(self, index: int) -> None:
        self._end_block()
        self.claims.page_breaks.append(index)
        self._flow.add_block(PageBreak())
