"""How the text at hand looks, and whether a reader of the page sees it at all."""

import re
from typing import Final

from filingmill_builder.base.characters import single_spaced
from filingmill_builder.model.blocks import BOLD, ITALIC, LEFT, LOWERED, RAISED, UNDERLINE
from filingmill_builder.model.omissions import Omission, Reason
from filingmill_builder.parse.html.css import TRANSPARENT, WHITE, contrast
from filingmill_builder.parse.html.tree import Element, Tree
from filingmill_builder.readers.html import style as css
from filingmill_builder.readers.html.style import INHERIT, Style

SEEN: Final = 0
FAINT: Final = 1
"""Barely drawn. Words are kept, but bare digits and signs are filler that lines up a column."""
UNSEEN: Final = 2

NO_SIZE: Final = 0.5
_FAINT_SIZE: Final = 1.0
_NO_CONTRAST: Final = 1.1
_FAINT_CONTRAST: Final = 1.3
_SMALLEST_SCALED: Final = 4.5
_SCRIPTS: Final = RAISED | LOWERED

_RECORDED: Final = 200
_MOST_BETWEEN: Final = 40
_FEWEST_WORDS: Final = 3
_WORD: Final = re.compile(r"[^\W\d_]{2,}")


class Look:
    """The computed style of an open element. A walk keeps one for each depth, and refills it."""

    def __init__(self) -> None:
        self.flags = 0
        self.size = 12.0
        self.font = 0
        self.monospace = False
        self.white_space = css.KEEPS_NOTHING
        self.fixed = False
        self.align = 0
        self.margin = 0.0
        self.text_indent = 0.0
        self.link = ""
        self.target = ""
        self.list_style = "disc"
        self.color = 0
        self.background = WHITE
        self.paint = SEEN
        self.visible = True
        self.outlined = False
        self.clear = False
        self.clipped = False

    def inherit(self, parent: Look, style: Style) -> None:
        self.flags = parent.flags & ~style.removes | style.adds
        if style.size >= 0.0:
            self.size = style.size
        else:
            # A browser stops scaling text down while it can still be read.
            self.size = max(parent.size * style.scale, min(parent.size, _SMALLEST_SCALED))
        if style.font == INHERIT:
            self.font, self.monospace = parent.font, parent.monospace
        else:
            self.font, self.monospace = style.font, style.monospace
        self.white_space = parent.white_space if style.white_space == INHERIT else style.white_space
        self.fixed = parent.fixed
        self.align = parent.align if style.align == INHERIT else style.align
        self.margin = parent.margin
        sets_indent = style.sets_text_indent and style.display != css.INLINE
        self.text_indent = style.text_indent if sets_indent else parent.text_indent
        self.link = parent.link
        self.target = parent.target
        self.list_style = style.list_style or parent.list_style
        self.color = parent.color
        self.background = parent.background
        self.paint = parent.paint
        if style.color != INHERIT or style.background != TRANSPARENT:
            self.repaint(style.color, style.background)
        self.visible = parent.visible if style.visibility == INHERIT else style.visibility == 1
        self.outlined = parent.outlined or style.is_outlined
        self.clear = parent.clear or style.is_clear
        self.clipped = parent.clipped or style.is_clipped

    def repaint(self, color: int, background: int) -> None:
        color = self.color if color == INHERIT else color
        background = self.background if background == TRANSPARENT else background
        if color != self.color or background != self.background:
            self.color, self.background = color, background
            ratio = 1.0 if color == TRANSPARENT else contrast(color, background)
            self.paint = SEEN if ratio >= _FAINT_CONTRAST else FAINT
            if ratio < _NO_CONTRAST:
                self.paint = UNSEEN

    def shows(self, text: str) -> bool:
        paint = SEEN if self.outlined else self.paint
        if not self.visible or self.clear or self.clipped or paint == UNSEEN:
            return False
        if self.text_indent + self.margin <= css.OFF_THE_PAGE or self.size < NO_SIZE:
            return False
        return (paint == SEEN and self.size > _FAINT_SIZE) or _has_letter(text)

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

    def reset_in_table(self, style: Style, body: Look, quirks: bool) -> None:
        """A table inherits less than other elements do, and still less in quirks mode."""
        if not style.sets_text_indent:
            self.text_indent = 0.0
        if style.align == INHERIT:
            self.align = LEFT
        if quirks:
            self.flags &= style.adds | ~(BOLD | ITALIC)
            if style.white_space == INHERIT:
                self.white_space = css.KEEPS_NOTHING
            if style.color == INHERIT:
                self.repaint(body.color, TRANSPARENT)
            if style.size < 0.0 and self.size <= _FAINT_SIZE:
                self.size = 12.0


def _has_letter(text: str) -> bool:
    return any(character.isalpha() for character in text)


class Unseen:
    """The nodes that a walk left out, and which of them are the words of a picture.

    A slide or a scan is filed as a picture with its words in white beside it. That is a word with
    no seen text between it and the picture, or several words with next to none.
    """

    def __init__(self, tree: Tree) -> None:
        self.nodes: list[int] = []
        self.seen_characters = 0
        self._tree = tree
        # For each node left out and each picture: how many characters were seen before it.
        self._places: list[int] = []
        self._pictures: list[int] = []

    def add(self, index: int) -> None:
        self.nodes.append(index)
        self._places.append(self.seen_characters)

    def add_picture(self) -> None:
        self._pictures.append(self.seen_characters)

    def words_of_pictures(self) -> set[int]:
        """Return the indexes of the nodes to read after all, with all that is inside them."""
        stretches: dict[int, list[int]] = {}
        for index, place in zip(self.nodes, self._places, strict=True):
            stretches.setdefault(place, []).append(index)
        kept: set[int] = set()
        pictures = set(self._pictures) if stretches else set()
        reach = range(-_MOST_BETWEEN, _MOST_BETWEEN + 1)
        for place in {picture + step for picture in pictures for step in reach} & stretches.keys():
            nodes = [index for index in stretches[place] if not self._is_data(index)]
            text = " ".join([self._tree.text_of(index) for index in nodes])
            words = len(_WORD.findall(text))
            touches = place in pictures and (words > 0 or len(text.split()) >= _FEWEST_WORDS)
            if touches or words >= _FEWEST_WORDS:
                for index in nodes:
                    kept.update(range(index, self._tree.end_of(index) + 1))
        return kept

    def _is_data(self, index: int) -> bool:
        """Return True if the node holds inline XBRL's header, which describes no picture."""
        inside = self._tree.nodes[index : self._tree.end_of(index)]
        return any(isinstance(node, Element) and node.name == "ix:header" for node in inside)

    def omissions(self) -> list[Omission]:
        """Return a record of each text that was left out, by its first words."""
        texts = [self._tree.text_of(index).replace("\u200b", "") for index in self.nodes]
        texts = [text.lstrip()[:_RECORDED] for text in texts]
        return [Omission(Reason.HIDDEN, single_spaced(text)) for text in texts if text]
