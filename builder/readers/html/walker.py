"""One pass over the tree that reads it as a browser lays it out."""

from typing import Final

from selectolax.lexbor import LexborHTMLParser, LexborNode

from builder.audit.html import Claims
from builder.errors import InputError
from builder.model import BOLD, BULLET, ITALIC, LEFT, LOWERED, RAISED, UNDERLINE, Block, PageBreak
from builder.readers.html import css, tags
from builder.readers.html.css import Style
from builder.readers.html.flow import Flow, Look
from builder.readers.html.grid import Grid
from builder.readers.html.leaves import add_input, add_picture, add_preformatted, link_of
from builder.readers.html.lists import Numbering
from builder.readers.html.placed import Placed, in_reading_order
from builder.readers.html.stylesheet import Stylesheet
from builder.readers.html.symbols import to_unicode
from builder.readers.html.tags import Tag

DEEPEST: Final = 20_000
_DEEPEST_TABLE: Final = 24
_TEXT: Final[int] = LexborHTMLParser("x").css("body")[0].child.tag_id  # type: ignore[union-attr]
_SCRIPTS: Final = RAISED | LOWERED
_FONT_SIZES: Final = {
    "1": "7.5",
    "2": "10",
    "3": "12",
    "4": "13.5",
    "5": "18",
    "6": "24",
    "7": "36",
}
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

Attributes = dict[str, str | None]


class _Frame:
    """An open element. Frames are kept for reuse, one for each depth."""

    def __init__(self, node: LexborNode, tag: Tag, flow: Flow) -> None:
        self.node = node
        self.tag = tag
        self.style = tag.style("")
        self.look = Look()
        self.ends = _ENDS_NOTHING
        self.outer_flow = flow
        self.outer_ruled = False
        self.outer_left = 0.0
        self.outer_top = 0.0


class Walker:
    """Reads one tree. `claims` holds the nodes that the audit is asked to treat specially."""

    def __init__(self, tree: LexborHTMLParser, quirks: bool) -> None:
        self.claims = Claims()
        self._tree = tree
        self._quirks = quirks
        self._sheet = Stylesheet(tree)
        self._tags: dict[int, Tag] = {}
        self._flow = Flow()
        self._grids: list[Grid] = []
        self._flat_tables = 0
        self._ruled = False
        self._lists: list[Numbering] = []
        self._placed: list[Placed] = []
        self._placed_depth = 0
        self._left = 0.0
        self._top = 0.0

    def read(self) -> list[Block]:
        node = self._tree.body
        if node is None:
            return []
        parent = _Frame(node, Tag(""), self._flow)
        frames = [parent]
        depth = 0
        while True:
            if node is None:
                if depth == 0:
                    break
                self._leave(parent)
                node = parent.node.next if depth > 1 else None
                depth -= 1
                parent = frames[depth]
                continue
            tag_id = node.tag_id
            if tag_id == _TEXT:
                if parent.ends != _ENDS_SECTION:
                    self._add_text(node, parent.look)
            else:
                if depth + 1 == len(frames):
                    frames.append(self._new_frame(parent, depth))
                frame = frames[depth + 1]
                child = self._enter(node, tag_id, parent, frame)
                if child is not None:
                    node, parent = child, frame
                    depth += 1
                    continue
            node = node.next if depth else None
        self._end_block()
        return self._flow.blocks

    def _new_frame(self, parent: _Frame, depth: int) -> _Frame:
        if depth > DEEPEST:
            raise InputError(f"has elements nested more than {DEEPEST:,} deep")
        return _Frame(parent.node, parent.tag, self._flow)

    def _add_text(self, node: LexborNode, look: Look) -> None:
        text = node.text_content
        if not text:
            return
        if text.isspace():
            self._flow.add_spaces(text, look)
            return
        if not look.visible:
            self.claims.hidden.append(node)
            return
        if self._placed and not self._placed_depth:
            self._end_placed()
        if look.font:
            shown = to_unicode(text, look.font)
            if shown != text:
                self.claims.symbols.append(node)
                text = shown
        if look.preformatted:
            for number, line in enumerate(text.split("\n")):
                if number:
                    self._flow.break_line()
                self._flow.add_text(line, look)
        else:
            self._flow.add_text(text, look)

    def _enter(
        self, node: LexborNode, tag_id: int, parent: _Frame, frame: _Frame
    ) -> LexborNode | None:
        """Open an element and give its first child, or deal with it whole and give None."""
        tag = self._tags.get(tag_id)
        if tag is None:
            tag = self._tags[tag_id] = Tag(node.tag or "")
        kind = tag.kind
        if kind == tags.UNSEEN:
            return None
        attributes = node.attributes
        style = self._style(node, tag, attributes)
        if style.display == css.NONE:
            self.claims.hidden.append(node)
            return None
        child = node.first_child
        if kind == tags.CELL and self._grids and not self._flat_tables:
            grid = self._grids[-1]
            grid.start_cell(attributes.get("colspan"), attributes.get("rowspan"))
            if style.border_top:
                grid.rule_above()
            if child is None:
                if style.border_bottom:
                    grid.rule_above()
                return None
        if style.break_before and not tags.SECTION <= kind <= tags.CELL:
            self._break_page(node)
        frame.node = node
        frame.tag = tag
        frame.style = style
        _inherit(frame.look, parent.look, style)
        frame.ends = self._open(frame, parent, attributes)
        if child is None or kind == tags.PRE:
            self._leave(frame)
            return None
        return child

    def _style(self, node: LexborNode, tag: Tag, attributes: Attributes) -> Style:
        """Attributes, then style sheets, then the element's own declarations."""
        own = attributes.get("style")
        if self._sheet.is_empty and len(attributes) == (0 if own is None else 1):
            return tag.style(own or "")
        declarations = own or ""
        if not self._sheet.is_empty:
            declarations = self._sheet.declarations(node, tag.name, attributes) + declarations
        if tag.kind == tags.FONT:
            size = attributes.get("size")
            if size in _FONT_SIZES:
                declarations = f"font-size:{_FONT_SIZES[size]}pt;{declarations}"
            face = attributes.get("face")
            if face:
                declarations = f"font-family:{face};{declarations}"
        elif tag.kind != tags.TABLE:
            align = attributes.get("align")
            if align:
                declarations = f"text-align:{align};{declarations}"
        if "hidden" in attributes:
            declarations = "display:none;" + declarations
        return tag.style(declarations)

    def _open(self, frame: _Frame, parent: _Frame, attributes: Attributes) -> int:
        kind = frame.tag.kind
        style = frame.style
        if tags.TABLE <= kind <= tags.CELL:
            return self._open_table_part(frame, kind)
        if kind >= tags.BREAK:
            return self._open_leaf(frame, attributes)
        if kind == tags.LINK:
            frame.look.link = link_of(attributes) or frame.look.link
        if style.position == css.ABSOLUTE and (
            style.sets_top or (style.sets_bottom and style.sets_left)
        ):
            return self._open_placed(frame)
        if style.display == css.INLINE or style.display == css.INLINE_BLOCK:
            return self._open_inline(frame, parent)
        if parent.style.display == css.ROW_OF_BLOCKS:
            self._flow.add_gap(style.margin_left + style.padding_left)
            return _ENDS_GAP
        self._open_block(frame)
        if kind == tags.LIST:
            numbers = (attributes.get("type") or "1") if frame.tag.name == "ol" else BULLET
            self._lists.append(
                Numbering("" if style.unmarked else numbers, attributes.get("start"))
            )
            return _ENDS_LIST
        if kind == tags.ITEM and not style.unmarked:
            value = attributes.get("value")
            self._flow.marker = self._lists[-1].next_marker(value) if self._lists else BULLET
        return _ENDS_BLOCK

    def _open_inline(self, frame: _Frame, parent: _Frame) -> int:
        style = frame.style
        look = frame.look
        script = style.script
        if style.position == css.RELATIVE and look.size <= parent.look.size:
            script = css.script_of(-style.top) or script
        elif style.top_aligned and look.size < 0.9 * parent.look.size:
            script = RAISED
        if script:
            look.flags = look.flags & ~_SCRIPTS | script
        if style.border_bottom and not style.border_top:
            look.flags |= UNDERLINE
        boxed = (
            style.display == css.INLINE_BLOCK
            or style.position == css.ABSOLUTE
            or parent.style.display == css.ROW_OF_BLOCKS
        )
        room = style.margin_left + style.padding_left
        if room >= _SMALLEST_GAP:
            self._flow.add_gap(room)
        if boxed and (style.width > 0.0 or style.display != css.INLINE_BLOCK):
            self._flow.add_gap(0.0)
            return _ENDS_GAP
        return _ENDS_GAP if style.space_right >= _SMALLEST_GAP else _ENDS_NOTHING

    def _open_block(self, frame: _Frame) -> None:
        style = frame.style
        self._flow.end_paragraph()
        frame.look.margin += style.margin_left + style.padding_left
        if style.border_top and self._grids and not self._flow.blocks:
            self._grids[-1].rule_above()
        if style.position == css.RELATIVE:
            self._end_block()

    def _open_placed(self, frame: _Frame) -> int:
        frame.outer_flow, frame.outer_left, frame.outer_top = self._flow, self._left, self._top
        self._flow = Flow()
        self._left += frame.style.left
        self._top += frame.style.top
        self._placed_depth += 1
        frame.look.margin = 0.0
        return _ENDS_PLACED

    def _open_table_part(self, frame: _Frame, kind: int) -> int:
        look = frame.look
        if kind == tags.TABLE:
            self._end_block()
            if self._flat_tables or len(self._grids) == _DEEPEST_TABLE:
                self._flat_tables += 1  # unclosed tables pile up; their rows become lines
            else:
                self._grids.append(Grid())
            self._reset_in_table(look, frame.style)
            return _ENDS_TABLE
        if self._flat_tables or not self._grids:
            return _ENDS_GAP if kind == tags.CELL else _ENDS_BLOCK
        if kind == tags.CELL:
            frame.outer_flow, frame.outer_ruled = self._flow, self._ruled
            self._flow = Flow()
            self._ruled = False
            look.margin = frame.style.padding_left
            return _ENDS_CELL
        if kind == tags.ROW:
            self._flow.end_paragraph()
            self._grids[-1].start_row()
        return _ENDS_SECTION

    def _reset_in_table(self, look: Look, style: Style) -> None:
        if not style.sets_text_indent:
            look.text_indent = 0.0
        if style.align == css.INHERIT:
            look.align = LEFT
        if self._quirks:
            look.flags &= style.adds | ~(BOLD | ITALIC)

    def _open_leaf(self, frame: _Frame, attributes: Attributes) -> int:
        kind = frame.tag.kind
        if kind == tags.BREAK:
            self._flow.break_line()
        elif kind == tags.PICTURE:
            add_picture(self._flow, attributes, frame.look)
        elif kind == tags.INPUT:
            add_input(self._flow, attributes, frame.look)
        elif kind == tags.PRE:
            self._end_block()
            add_preformatted(self._flow, frame.node, self.claims)
        elif self._grids:
            self._flow.end_paragraph()
            if self._flow.blocks:
                self._ruled = True
            else:
                self._grids[-1].rule_above()
        elif (attributes.get("width") or "") in _PAGE_RULE_WIDTHS:
            self._break_page(frame.node)
        else:
            self._flow.end_paragraph()
        return _ENDS_NOTHING

    def _leave(self, frame: _Frame) -> None:
        ends = frame.ends
        if ends == _ENDS_NOTHING:
            pass
        elif ends == _ENDS_CELL:
            self._end_cell(frame)
        elif ends == _ENDS_BLOCK or ends == _ENDS_LIST:
            self._flow.end_paragraph()
            if frame.style.border_bottom:
                self._ruled = True
            if frame.style.position == css.RELATIVE:
                self._end_block()
            if ends == _ENDS_LIST:
                self._lists.pop()
                self._flow.marker = ""
        elif ends == _ENDS_GAP:
            self._flow.add_gap(frame.style.width)
        elif ends == _ENDS_SECTION:
            if frame.tag.kind == tags.SECTION:
                self._grids[-1].end_section(frame.tag.name)
        elif ends == _ENDS_TABLE:
            self._end_table()
        else:
            self._leave_placed(frame)
        if frame.style.break_after and not tags.SECTION <= frame.tag.kind <= tags.CELL:
            self._break_page(frame.node)

    def _end_cell(self, frame: _Frame) -> None:
        self._end_block()
        ruled = self._ruled or frame.style.border_bottom
        if self._flow.blocks:
            self._grids[-1].end_cell(self._flow.blocks, ruled)
        elif ruled:
            self._grids[-1].rule_above()
        self._flow, self._ruled = frame.outer_flow, frame.outer_ruled

    def _end_table(self) -> None:
        if self._flat_tables:
            self._flat_tables -= 1
            self._flow.end_paragraph()
        else:
            table = self._grids.pop().finish()
            if table is not None:
                self._flow.add_block(table)

    def _leave_placed(self, frame: _Frame) -> None:
        self._flow.end_paragraph()
        if self._flow.blocks:
            self._placed.append(Placed(self._flow.blocks, self._left, self._top))
        self._flow, self._left, self._top = frame.outer_flow, frame.outer_left, frame.outer_top
        self._placed_depth -= 1

    def _end_block(self) -> None:
        self._flow.end_paragraph()
        if self._placed and not self._placed_depth:
            self._end_placed()

    def _end_placed(self) -> None:
        for block in in_reading_order(self._placed):
            self._flow.add_block(block)
        self._placed = []

    def _break_page(self, node: LexborNode) -> None:
        self._end_block()
        self.claims.page_breaks.append(node)
        self._flow.add_block(PageBreak())


def _inherit(look: Look, parent: Look, style: Style) -> None:
    look.flags = parent.flags & ~style.removes | style.adds
    look.size = style.size if style.size > 0.0 else parent.size * style.scale
    look.font = parent.font if style.font == css.INHERIT else style.font
    look.align = parent.align if style.align == css.INHERIT else style.align
    look.margin = parent.margin
    sets_indent = style.sets_text_indent and style.display != css.INLINE
    look.text_indent = style.text_indent if sets_indent else parent.text_indent
    look.link = parent.link
    look.visible = parent.visible if style.visibility == css.INHERIT else style.visibility == 1
    inherits = style.preformatted == css.INHERIT
    look.preformatted = parent.preformatted if inherits else style.preformatted == 1
