"""The computed style of the text at hand."""

from typing import Final

from filingmill_builder.model.blocks import BOLD, ITALIC, LEFT, LOWERED, RAISED, UNDERLINE
from filingmill_builder.readers.html import css
from filingmill_builder.readers.html.css import Style

_SCRIPTS: Final = RAISED | LOWERED


class Look:
    """A walk keeps one for each depth, and refills it."""

    def __init__(self) -> None:
        self.flags = 0
        self.size = 12.0
        self.font = 0
        self.align = 0
        self.margin = 0.0
        self.text_indent = 0.0
        self.link = ""
        self.visible = True
        self.preformatted = False
        self.fixed = False

    def inherit(self, parent: Look, style: Style) -> None:
        self.flags = parent.flags & ~style.removes | style.adds
        self.size = style.size if style.size > 0.0 else parent.size * style.scale
        self.font = parent.font if style.font == css.INHERIT else style.font
        self.align = parent.align if style.align == css.INHERIT else style.align
        self.margin = parent.margin
        sets_indent = style.sets_text_indent and style.display != css.INLINE
        self.text_indent = style.text_indent if sets_indent else parent.text_indent
        self.link = parent.link
        self.fixed = parent.fixed
        self.visible = parent.visible if style.visibility == css.INHERIT else style.visibility == 1
        inherits = style.preformatted == css.INHERIT
        self.preformatted = parent.preformatted if inherits else style.preformatted == 1

    def set_inline(self, parent: Look, style: Style) -> None:
        """Agents raise text by moving it, and underline it with a border."""
        script = style.script
        if style.position == css.RELATIVE and self.size <= parent.size:
            script = css.script_of(-style.top) or script
        elif style.top_aligned and self.size < 0.9 * parent.size:
            script = RAISED
        if script:
            self.flags = self.flags & ~_SCRIPTS | script
        if style.border_bottom and not style.border_top:
            self.flags |= UNDERLINE

    def reset_in_table(self, style: Style, quirks: bool) -> None:
        if not style.sets_text_indent:
            self.text_indent = 0.0
        if style.align == css.INHERIT:
            self.align = LEFT
        if quirks:
            self.flags &= style.adds | ~(BOLD | ITALIC)
